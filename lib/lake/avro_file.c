#include "lake/avro_file.h"

#include <inttypes.h>
#include <zlib.h>

#include "base/text.h"
#include "lake/avro_datum.h"
#include "lake/codec.h"
#include "lake/type.h"

enum {
	SYNC_BYTES = 16,
	LONGEST_NUMBER = 10,
	FIRST_READ = 16 << 10,
	/* Of a reader of records, which needs every byte: most manifests take one such read. */
	READ_AHEAD = 1 << 20,
	MOST_HEADER_BYTES = 16 << 20,
	MOST_BLOCK_BYTES = 256 << 20,
	/* Beyond its first so many bytes, a file may not unpack to more than this times its size.
	 */
	UNPACKED_FOR_NOTHING = 64 << 20,
	MOST_RATIO = 200,
	MOST_VALUES_A_BYTE = 64,
	MOST_VALUES_FOR_NOTHING = 4096,
};

struct avro_file {
	const struct lake_file *file;
	struct arena arena;
	struct json *properties;
	const struct json *schema;
	unsigned char sync[SYNC_BYTES];
	int64_t first_block;
	struct buf window; /* the file's bytes from window_at on */
	int64_t window_at;

	const char *const *omitted;
	const struct avro_type *type; /* NULL until the first record */
	int64_t next_block;
	int64_t rows_left; /* in the current block */
	struct buf unpacked;
	int64_t unpacked_in_all;
	struct avro_input input;
};

struct block {
	int64_t rows;
	int64_t at; /* of its data */
	int64_t size;
};

static const struct {
	const char *name;
	enum codec codec;
} codecs[] = {
    {"null", CODEC_NONE},
    {"deflate", CODEC_DEFLATE},
    {"snappy", CODEC_SNAPPY},
    {"zstandard", CODEC_ZSTD},
    {"bzip2", CODEC_BZIP2},
    {"xz", CODEC_XZ},
};

/* Gives `len` bytes, or fewer at the file's end. A read, if one is due, takes `ahead` more. */
static int
look_at(struct avro_file *f, int64_t at, int64_t len, int64_t ahead, struct avro_input *in,
    struct error *e)
{
	int64_t left = f->file->size - at;

	if (len > left)
		len = left;
	if (at < f->window_at || at + len > f->window_at + (int64_t)f->window.len) {
		buf_clear(&f->window);
		f->window_at = at;
		if (lake_file_read(f->file, at, (size_t)(len + ahead < left ? len + ahead : left),
			&f->window, e) < 0)
			return -1;
	}
	in->at = (const unsigned char *)buf_text(&f->window) + (at - f->window_at);
	in->end = in->at + len;
	return 0;
}

/* False if the header does not end within the input. */
static bool
take_header(struct avro_file *f, struct avro_input in)
{
	static const char header[] = "{\"type\":\"map\",\"values\":\"bytes\"}";
	const unsigned char *start = in.at;
	struct error ignored;

	arena_reset(&f->arena);
	const struct json *schema = json_of(&f->arena, header);
	const struct avro_type *type = avro_type_compile(&f->arena, schema, NULL, &ignored);

	in.at += strlen(AVRO_MAGIC);
	in.values_left = in.end - in.at;
	f->properties = avro_take_value(&in, type, &f->arena, &ignored);
	if (!f->properties || in.end - in.at < SYNC_BYTES)
		return false;
	memcpy(f->sync, in.at, SYNC_BYTES);
	f->first_block = f->next_block = in.at + SYNC_BYTES - start;
	return true;
}

static int
read_header(struct avro_file *f, struct error *e)
{
	struct avro_input in;

	for (int64_t len = FIRST_READ;; len *= 4) {
		if (look_at(f, 0, len, 0, &in, e) < 0)
			return -1;
		if (!text_starts(buf_text(&f->window), AVRO_MAGIC))
			return error_set(e, E_INPUT, "it does not begin as an Avro file does");
		if (take_header(f, in))
			break;
		if (len >= f->file->size)
			return error_set(e, E_INPUT, "its Avro header is cut short or malformed");
		if (len >= MOST_HEADER_BYTES)
			return error_set(e, E_INPUT, "its Avro header passes the limit of %d MiB",
			    MOST_HEADER_BYTES >> 20);
	}
	const struct json *text = json_get(f->properties, "avro.schema");

	if (!text)
		return error_set(e, E_INPUT, "its Avro header has no schema");
	f->schema = json_parse(&f->arena, text->text, text->len, e);
	return f->schema ? 0 : error_wrap(e, "its Avro schema");
}

struct avro_file *
avro_file_open(const struct lake_file *file, struct error *e)
{
	struct avro_file *f = mem_alloc(sizeof *f);

	f->file = file;
	if (read_header(f, e) == 0)
		return f;
	avro_file_close(f);
	return NULL;
}

const struct json *
avro_file_schema(const struct avro_file *f)
{
	return f->schema;
}

const char *
avro_file_property(const struct avro_file *f, const char *key)
{
	return json_get_text(f->properties, key);
}

/* Checks the marker that ends the header or block before `at`, and reads the head of the next. */
static int
find_block(struct avro_file *f, int64_t at, int64_t ahead, struct block *block, struct error *e)
{
	struct avro_input in;

	if (look_at(f, at - SYNC_BYTES, SYNC_BYTES + 2 * LONGEST_NUMBER, ahead, &in, e) < 0)
		return -1;
	if (memcmp(in.at, f->sync, SYNC_BYTES) != 0)
		return error_set(
		    e, E_INPUT, "the Avro block before byte %" PRId64 " lacks its end marker", at);
	if (at == f->file->size)
		return 0;
	const unsigned char *start = in.at += SYNC_BYTES;

	if (!avro_take_long(&in, &block->rows) || !avro_take_long(&in, &block->size) ||
	    block->rows < 0 || block->rows > INT32_MAX || block->size < 0 ||
	    block->size > f->file->size - at - (in.at - start) - SYNC_BYTES)
		return error_set(
		    e, E_INPUT, "the Avro block at byte %" PRId64 " is cut short or malformed", at);
	block->at = at + (in.at - start);
	return 1;
}

int
avro_file_count(struct avro_file *f, size_t most_blocks, int64_t *rows, struct error *e)
{
	struct block block;
	int64_t at = f->first_block;
	int64_t ahead = 0;
	int found;

	*rows = 0;
	while ((found = find_block(f, at, ahead, &block, e)) > 0) {
		if (most_blocks-- == 0) {
			*rows = lake_estimate_rows(
			    *rows, at - f->first_block, f->file->size - f->first_block);
			return 1;
		}
		*rows += block.rows;
		at = block.at + block.size + SYNC_BYTES;
		ahead = block.size < FIRST_READ ? FIRST_READ * 4 : 0;
	}
	return found;
}

void
avro_file_omit(struct avro_file *f, const char *const *names)
{
	f->omitted = names;
}

static int
find_codec(const struct avro_file *f, enum codec *codec, struct error *e)
{
	const char *name = avro_file_property(f, "avro.codec");

	for (size_t i = 0; i < COUNT_OF(codecs); i++) {
		*codec = codecs[i].codec;
		if (!name || text_equal(name, codecs[i].name))
			return 0;
	}
	return error_set(e, E_INPUT, "unknown Avro codec \"%.100s\"", name);
}

/* A snappy block ends with the CRC-32 of its plain bytes, high byte first. */
static int
unpack_block(struct avro_file *f, struct avro_input in, struct error *e)
{
	size_t len = (size_t)(in.end - in.at);
	enum codec codec;
	uLong sum = 0;

	if (find_codec(f, &codec, e) < 0)
		return -1;
	size_t sum_len = codec == CODEC_SNAPPY && len >= 4 ? 4 : 0;

	buf_clear(&f->unpacked);
	if (codec_unpack(codec, in.at, len - sum_len, MOST_BLOCK_BYTES, &f->unpacked, e) < 0)
		return -1;
	f->unpacked_in_all += (int64_t)f->unpacked.len;
	if ((f->unpacked_in_all - UNPACKED_FOR_NOTHING) / MOST_RATIO > f->file->size)
		return error_set(
		    e, E_INPUT, "the file unpacks to over %d times its size", MOST_RATIO);
	f->input.at = (const unsigned char *)buf_text(&f->unpacked);
	f->input.end = f->input.at + f->unpacked.len;
	f->input.values_left += (int64_t)f->unpacked.len * MOST_VALUES_A_BYTE;
	for (size_t i = len - sum_len; i < len; i++)
		sum = sum << 8 | in.at[i];
	if (sum_len && sum != crc32(0, f->input.at, (uInt)f->unpacked.len))
		return error_set(e, E_INPUT, "its checksum is wrong");
	return 0;
}

static int
load_block(struct avro_file *f, struct error *e)
{
	struct block block;
	struct avro_input in;
	int found = find_block(f, f->next_block, READ_AHEAD, &block, e);

	if (found <= 0)
		return found;
	if (block.size > MOST_BLOCK_BYTES)
		return error_set(
		    e, E_INPUT, "an Avro block passes the limit of %d MiB", MOST_BLOCK_BYTES >> 20);
	if (look_at(f, block.at, block.size, READ_AHEAD, &in, e) < 0 || unpack_block(f, in, e) < 0)
		return error_wrap(e, "the Avro block at byte %" PRId64, f->next_block);
	f->rows_left = block.rows;
	f->next_block = block.at + block.size + SYNC_BYTES;
	return 1;
}

int
avro_file_next(struct avro_file *f, struct arena *arena, struct json **record, struct error *e)
{
	if (!f->type) {
		f->type = avro_type_compile(&f->arena, f->schema, f->omitted, e);
		if (!f->type)
			return error_wrap(e, "its Avro schema");
		f->input.values_left = MOST_VALUES_FOR_NOTHING;
	}
	while (f->rows_left == 0) {
		if (f->input.at != f->input.end)
			return error_set(e, E_INPUT, "an Avro block holds more than its records");
		int loaded = load_block(f, e);

		if (loaded <= 0)
			return loaded;
	}
	f->rows_left--;
	*record = avro_take_value(&f->input, f->type, arena, e);
	return *record ? 1 : -1;
}

void
avro_file_close(struct avro_file *f)
{
	if (!f)
		return;
	arena_free(&f->arena);
	buf_free(&f->window);
	buf_free(&f->unpacked);
	free(f);
}
