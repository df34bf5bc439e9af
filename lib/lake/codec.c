/* Bare blocks, and the frames that Hadoop and snappy put around them. */
#include "lake/codec.h"

#include <endian.h>
#include <lz4.h>
#include <lzo/lzo1x.h>
#include <snappy-c.h>

#include "base/library.h"
#include "lake/codec_stream.h"

enum {
	LENGTH_SIZE = 4,
	CHECKSUM_SIZE = 4,
	MOST_GROWTH = 256, /* of a block of any of the three kinds */
	MOST_FRAMED_BLOCK = 64 << 20,
	SNAPPY_PLAIN_CHUNK = 1, /* a packed one is 0 */
	SNAPPY_FIRST_SKIPPABLE_CHUNK = 0x80,
};

/* Packed bytes, and where they go. */
struct unpacker {
	const char *bytes;
	size_t len;
	size_t most; /* the length of `out` past which it stops */
	struct buf *out;
	struct codec_progress *progress;
};

const char *
codec_name(enum codec codec)
{
	static const char *const names[] = {NULL, "gzip", "deflate", "zstd", "bzip2", "xz", "lz4",
	    "snappy", "snappy", "lz4", "snappy", "lz4", "lzo"};

	return names[codec];
}

/* LZO's licence is the GPL, so it is not linked: it is used where the system has it. */
static struct {
	LIBRARY_MEMBER(lzo1x_decompress_safe)
} lzo;

static int
load_lzo(struct error *e)
{
	static const char *const names[] = {LIBRARY_NAME(lzo1x_decompress_safe) NULL};

	if (lzo.lzo1x_decompress_safe || library_load("liblzo2.so.2", names, &lzo, e) == 0)
		return 0;
	return error_wrap(e, "it is compressed with LZO");
}

/* False if the block is damaged, or holds more than `limit` bytes. */
static bool
unpack_block(enum codec codec, const char *bytes, size_t len, size_t limit, struct buf *out)
{
	size_t size = len < limit / MOST_GROWTH ? len * MOST_GROWTH : limit;
	size_t claimed;
	bool is_sound;

	if (len > LZ4_MAX_INPUT_SIZE || size > LZ4_MAX_INPUT_SIZE)
		return false;
	if (codec == CODEC_SNAPPY) {
		is_sound = snappy_uncompressed_length(bytes, len, &claimed) == SNAPPY_OK &&
		    claimed <= size &&
		    snappy_uncompress(bytes, len, buf_room(out, claimed), &claimed) == SNAPPY_OK;
		size = is_sound ? claimed : 0;
	} else if (codec == CODEC_LZ4) {
		int count = LZ4_decompress_safe(bytes, buf_room(out, size), (int)len, (int)size);

		is_sound = count >= 0;
		size = (size_t)count;
	} else {
		lzo_uint count = size;

		is_sound = lzo.lzo1x_decompress_safe((const unsigned char *)bytes, len,
			       (unsigned char *)buf_room(out, size), &count, NULL) == LZO_E_OK;
		size = count;
	}
	buf_set_len(out, out->len + (is_sound ? size : 0));
	return is_sound;
}

static uint32_t
word_at(const char *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof word);
	return word;
}

/* A run is its plain length, and then blocks, each behind its packed length. */
static bool
unpack_hadoop(const struct unpacker *u, enum codec codec)
{
	size_t at = 0;
	size_t due = 0; /* plain bytes that the run still lacks */

	while (u->len - at >= LENGTH_SIZE && u->out->len <= u->most) {
		size_t size = be32toh(word_at(u->bytes + at));
		size_t before = u->out->len;

		if (size > MOST_FRAMED_BLOCK)
			return false;
		if (due == 0) {
			due = size;
			at += LENGTH_SIZE;
			continue;
		}
		if (size > u->len - at - LENGTH_SIZE)
			break;
		if (!unpack_block(codec, u->bytes + at + LENGTH_SIZE, size, due, u->out))
			return false;
		due -= u->out->len - before;
		at += LENGTH_SIZE + size;
	}
	*u->progress = (struct codec_progress){at, at == u->len && due == 0};
	return true;
}

/* A chunk is a byte for its kind, three for its length, a checksum and data. */
static bool
unpack_snappy_frames(const struct unpacker *u)
{
	size_t at = 0;

	while (u->len - at >= LENGTH_SIZE && u->out->len <= u->most) {
		uint32_t head = le32toh(word_at(u->bytes + at));
		uint32_t kind = head & 0xff;
		size_t size = head >> 8;

		if (size > u->len - at - LENGTH_SIZE)
			break;
		at += LENGTH_SIZE + size;
		if (kind >= SNAPPY_FIRST_SKIPPABLE_CHUNK)
			continue;
		if (kind > SNAPPY_PLAIN_CHUNK || size < CHECKSUM_SIZE)
			return false;
		size -= CHECKSUM_SIZE;
		if (kind == SNAPPY_PLAIN_CHUNK)
			buf_add(u->out, u->bytes + at - size, size);
		else if (!unpack_block(
			     CODEC_SNAPPY, u->bytes + at - size, size, MOST_FRAMED_BLOCK, u->out))
			return false;
	}
	*u->progress = (struct codec_progress){at, at == u->len};
	return true;
}

static bool
unpack(const struct unpacker *u, enum codec codec, size_t limit)
{
	*u->progress = (struct codec_progress){0};
	if (codec == CODEC_SNAPPY_FRAME)
		return unpack_snappy_frames(u);
	if (codec == CODEC_HADOOP_SNAPPY || codec == CODEC_HADOOP_LZ4)
		return unpack_hadoop(u, codec == CODEC_HADOOP_LZ4 ? CODEC_LZ4 : CODEC_SNAPPY);
	if (codec != CODEC_NONE && codec <= CODEC_LZ4_FRAME)
		return codec_unpack_stream(codec, u->bytes, u->len, limit, u->out, u->progress);
	*u->progress = (struct codec_progress){u->len, true};
	if (codec != CODEC_NONE)
		return unpack_block(codec, u->bytes, u->len, limit, u->out);
	buf_add(u->out, u->bytes, u->len);
	return true;
}

int
codec_unpack_start(enum codec codec, const void *bytes, size_t len, size_t limit, struct buf *out,
    struct codec_progress *progress, struct error *e)
{
	const struct unpacker u = {len ? bytes : "", len, out->len + limit, out, progress};

	if (codec == CODEC_LZO && load_lzo(e) < 0)
		return -1;
	if (unpack(&u, codec, limit))
		return 0;
	return error_set(e, E_INPUT, "its %s data is damaged%s", codec_name(codec),
	    codec >= CODEC_SNAPPY ? ", or unpacks to too much" : "");
}

int
codec_unpack(
    enum codec codec, const void *bytes, size_t len, size_t limit, struct buf *out, struct error *e)
{
	struct codec_progress progress;
	size_t start = out->len;

	if (codec_unpack_start(codec, bytes, len, limit, out, &progress, e) < 0)
		return -1;
	if (out->len - start > limit)
		return error_set(e, E_INPUT, "it unpacks to over the limit of %zu bytes", limit);
	if (!progress.is_whole)
		return error_set(e, E_INPUT, "its %s data is cut short", codec_name(codec));
	return 0;
}
