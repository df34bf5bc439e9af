/*
 * An ORC file: its postscript, footer and schema. An input that lacks the mark at its start is the
 * number of a codec and then a footer alone, so that a mutation may change its length.
 */
#include "base/text.h"
#include "fuzz.h"

/* The tags of the postscript's fields. */
enum {
	FOOTER_LENGTH = 1 << 3,
	COMPRESSION = 2 << 3,
	CODECS = 6,
};

static void
wrap_footer(struct buf *file, unsigned codec, const char *footer, size_t len)
{
	buf_add_text(file, "ORC");
	/* The head of one packed chunk. */
	if (codec)
		buf_add(file, (char[]){(char)(len << 1), (char)(len >> 7), (char)(len >> 15)}, 3);
	buf_add(file, footer, len);
	size_t end = file->len;

	buf_add_char(file, FOOTER_LENGTH);
	fuzz_add_varint(file, end - strlen("ORC"));
	buf_add_char(file, COMPRESSION);
	fuzz_add_varint(file, codec);
	buf_add_char(file, (char)(file->len - end));
}

void
fuzz_orc(const char *data, size_t len)
{
	struct buf file = {0};
	struct memory_file m;

	if (len == 0 || text_starts(data, "ORC"))
		buf_add(&file, data, len);
	else
		wrap_footer(&file, (unsigned char)data[0] % CODECS, data + 1, len - 1);
	memory_file_init(&m, "a.orc", file.data, file.len);
	fuzz_datafile(&m.file);
	buf_free(&file);
}
