#include "lake/sample.h"

#include <errno.h>

#include "base/text.h"
#include "io/recode.h"

enum {
	MOST_INT_DIGITS = 9, /* with which every number fits */
};

/* The bytes outweigh the name. Hadoop's own formats have no mark. */
static enum codec
codec_of(const struct buf *head, enum codec named)
{
	static const struct {
		const char *magic;
		size_t len;
		enum codec codec;
	} marks[] = {
	    {"\x1f\x8b", 2, CODEC_GZIP},
	    {"\x28\xb5\x2f\xfd", 4, CODEC_ZSTD},
	    {"\x50\x2a\x4d\x18", 4, CODEC_ZSTD},
	    {"\xfd\x37zXZ", 5, CODEC_XZ},
	    {"\x04\x22\x4d\x18", 4, CODEC_LZ4_FRAME},
	    {"\xff\x06\0\0sNaPpY", 10, CODEC_SNAPPY_FRAME},
	    {"\x89LZO", 4, CODEC_LZO},
	};
	const char *start = buf_text(head);

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (head->len >= marks[i].len && memcmp(start, marks[i].magic, marks[i].len) == 0)
			return marks[i].codec;
	if (text_starts(start, "BZh") && start[3] && text_starts(start + 4, "1AY&SY"))
		return CODEC_BZIP2;
	return named;
}

static int
unpack(
    struct sample *s, enum codec codec, const struct buf *head, int64_t file_size, struct error *e)
{
	struct codec_progress progress;

	if (codec == CODEC_LZO)
		return error_set(
		    e, E_INPUT, "it is text compressed with LZO, which is not supported");
	buf_clear(&s->unpacked);
	buf_add_text(&s->unpacked, "");
	if (codec_unpack_start(
		codec, head->data, head->len, SAMPLE_MAX_TEXT, &s->unpacked, &progress, e) < 0)
		return -1;
	size_t len = s->unpacked.len;

	if (len > SAMPLE_MAX_TEXT && len / SAMPLE_MAX_GROWTH > progress.used)
		return error_set(e, E_INPUT,
		    "it looks like a compression bomb: %zu bytes of it unpack to over %d MiB",
		    progress.used, SAMPLE_MAX_TEXT >> 20);
	if (s->is_whole && !progress.is_whole && len <= SAMPLE_MAX_TEXT)
		return error_set(e, E_INPUT, "its %s data is cut short", codec_name(codec));
	s->is_whole &= progress.is_whole;
	s->whole_size = (int64_t)((double)len * (double)file_size / ((double)progress.used + 1));
	return 0;
}

static const char *
encoding_of(const struct buf *bytes, bool is_whole, const char *given)
{
	const char *start = buf_text(bytes);

	if (text_starts(start, "\xFF\xFE") || text_starts(start, "\xFE\xFF"))
		return "UTF-16";
	if (!given || text_starts(start, BYTE_ORDER_MARK))
		return NULL;
	/* A sample may end within a character, so its last line is not judged. */
	const char *end = is_whole ? start + bytes->len : memrchr(start, '\n', bytes->len);
	size_t len = end ? (size_t)(end - start) : bytes->len;

	return text_valid_len(start, len) == len ? NULL : given;
}

/* Returns 1, 0 if the bytes do not fit the encoding, or -1. */
static int
recode(struct sample *s, struct buf *bytes, const char *encoding, struct error *e)
{
	struct recoder recoder = {0};
	double before = (double)bytes->len;

	if (recoder_open(&recoder, encoding, e) < 0)
		return -1;
	buf_clear(&s->recoded);
	buf_add_text(&s->recoded, "");
	bool fits = recoder_take(&recoder, &s->recoded, bytes);

	recoder_close(&recoder);
	s->whole_size = (int64_t)((double)s->whole_size * (double)s->recoded.len / before);
	return fits && (!s->is_whole || bytes->len == 0);
}

int
sample_take(struct sample *s, struct buf *head, int64_t file_size, const char *encoding,
    struct datafile *out, struct error *e)
{
	enum codec codec = codec_of(head, s->name.codec);
	struct buf *bytes = codec ? &s->unpacked : head;

	s->is_whole = (int64_t)head->len == file_size;
	s->whole_size = file_size;
	if (codec && unpack(s, codec, head, file_size, e) < 0)
		return -1;
	out->compression =
	    codec == CODEC_GZIP && head->data[0] != '\x1f' ? "deflate" : codec_name(codec);
	out->dialect.encoding = encoding_of(bytes, s->is_whole, encoding);
	if (out->dialect.encoding) {
		int fits = recode(s, bytes, out->dialect.encoding, e);

		if (fits <= 0)
			return fits;
		bytes = &s->recoded;
	}
	size_t mark = text_mark_len(bytes->data);

	s->text = bytes->data + mark;
	s->len = bytes->len - mark;
	/* DOS marks the end so. */
	if (s->len && s->text[s->len - 1] == '\x1a')
		s->text[--s->len] = '\0';
	return strlen(s->text) == s->len;
}

int
sample_count(
    const struct sample *s, int64_t rows, size_t used, struct datafile *out, struct error *e)
{
	out->rows = rows;
	if (s->is_whole)
		return 0;
	if (rows == 0)
		return error_set(
		    e, E_INPUT, "no row ends within its first %zu KiB of text", s->len >> 10);
	out->rows = lake_estimate_rows(rows, (int64_t)used, s->whole_size);
	out->rows_are_estimated = true;
	return 0;
}

void
sample_show(struct sample *s, const struct json *row)
{
	if (s->take && !s->take(s->context, row))
		s->take = NULL;
}

void
sample_release(struct sample *s)
{
	buf_free(&s->unpacked);
	buf_free(&s->recoded);
}

const struct lake_type *
sample_integer_type(struct arena *arena, const char *text, enum lake_kind narrowest)
{
	size_t digits = strlen(text + strspn(text, "+-0"));

	if (digits <= MOST_INT_DIGITS)
		return lake_primitive(narrowest);
	errno = 0;
	long long number = strtoll(text, NULL, 10);

	if (errno == 0)
		return lake_primitive(number == (int32_t)number ? narrowest : LAKE_BIGINT);
	if (digits > LAKE_MAX_PRECISION)
		return lake_primitive(LAKE_DOUBLE);
	return lake_sized(arena, LAKE_DECIMAL, (int)digits, 0);
}
