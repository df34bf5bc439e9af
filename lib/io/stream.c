#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/mem.h"
#include "base/progress.h"
#include "base/text.h"

enum {
	MAGIC_SIZE = 4,
	GZIP_WINDOW = MAX_WBITS + 16,
};

struct stream {
	stream_source *source;
	void *context;
	int fd; /* or -1 */
	z_stream *gzip;
	ZSTD_DStream *zstd;
	bool in_frame; /* a compressed frame has begun, and its end has not been seen */
	bool at_end;   /* of the file */
	size_t start;  /* the unread part of `raw` */
	size_t end;
	unsigned char raw[64 << 10];
};

static ssize_t
read_file(void *context, char *into, size_t size, struct error *e)
{
	const struct stream *s = context;
	ssize_t count = read(s->fd, into, size);

	return count < 0 ? error_set(e, E_INPUT, "cannot read: %s", strerror(errno)) : count;
}

static int
read_more(struct stream *s, struct error *e)
{
	if (s->start == s->end) {
		s->start = 0;
		s->end = 0;
	}
	ssize_t count = s->source(s->context, (char *)s->raw + s->end, sizeof s->raw - s->end, e);

	if (count < 0)
		return -1;
	s->end += (size_t)count;
	s->at_end = count == 0;
	return 0;
}

static bool
is_zstd(const unsigned char *bytes)
{
	uint32_t magic = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;

	return magic == ZSTD_MAGICNUMBER ||
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static int
choose_decoder(struct stream *s, struct error *e)
{
	while (s->end < MAGIC_SIZE && !s->at_end)
		if (read_more(s, e) < 0)
			return -1;
	if (s->raw[0] == 0x1f && s->raw[1] == 0x8b) {
		s->gzip = mem_alloc(sizeof *s->gzip);
		if (inflateInit2(s->gzip, GZIP_WINDOW) != Z_OK)
			mem_exhausted();
	} else if (is_zstd(s->raw)) {
		s->zstd = ZSTD_createDStream();
		if (!s->zstd)
			mem_exhausted();
	}
	return 0;
}

static struct stream *
start(struct stream *s, struct error *e)
{
	if (choose_decoder(s, e) == 0)
		return s;
	stream_close(s);
	return NULL;
}

struct stream *
stream_open_source(stream_source *source, void *context, struct error *e)
{
	struct stream *s = mem_alloc(sizeof *s);

	s->source = source;
	s->context = context;
	s->fd = -1;
	return start(s, e);
}

struct stream *
stream_open(const char *path, struct error *e)
{
	int fd = text_equal(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		error_fill(
		    e, errno == EACCES ? E_DENIED : E_INPUT, "cannot open: %s", strerror(errno));
		return NULL;
	}
	struct stream *s = mem_alloc(sizeof *s);

	progress_note_input(fd);
	s->source = read_file;
	s->context = s;
	s->fd = fd;
	return start(s, e);
}

static ssize_t
decode_gzip(struct stream *s, char *into, size_t size, struct error *e)
{
	z_stream *z = s->gzip;

	z->next_in = s->raw + s->start;
	z->avail_in = (uInt)(s->end - s->start);
	z->next_out = (Bytef *)into;
	z->avail_out = (uInt)size;
	int status = inflate(z, Z_NO_FLUSH);

	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
		return error_set(
		    e, E_INPUT, "damaged gzip data: %s", z->msg ? z->msg : zError(status));
	s->start = s->end - z->avail_in;
	s->in_frame = status != Z_STREAM_END;
	if (!s->in_frame)
		inflateReset(z);
	return (ssize_t)(size - z->avail_out);
}

static ssize_t
decode_zstd(struct stream *s, void *into, size_t size, struct error *e)
{
	ZSTD_inBuffer in = {s->raw, s->end, s->start};
	ZSTD_outBuffer out = {into, size, 0};
	size_t status = ZSTD_decompressStream(s->zstd, &out, &in);

	if (ZSTD_isError(status))
		return error_set(e, E_INPUT, "damaged zstd data: %s", ZSTD_getErrorName(status));
	s->start = in.pos;
	s->in_frame = status != 0;
	return (ssize_t)out.pos;
}

static ssize_t
decode(struct stream *s, char *into, size_t size, struct error *e)
{
	if (s->gzip)
		return decode_gzip(s, into, size, e);
	if (s->zstd)
		return decode_zstd(s, into, size, e);
	if (size > s->end - s->start)
		size = s->end - s->start;
	memcpy(into, s->raw + s->start, size);
	s->start += size;
	return (ssize_t)size;
}

ssize_t
stream_read(struct stream *s, char *into, size_t size, struct error *e)
{
	for (;;) {
		if (s->start == s->end && !s->at_end && read_more(s, e) < 0)
			return -1;
		bool drained = s->start == s->end;

		if (drained && !s->in_frame)
			return 0;
		ssize_t count = decode(s, into, size, e);

		if (count != 0)
			return count;
		if (drained && s->in_frame)
			return error_set(
			    e, E_INPUT, "%s data is cut short", s->gzip ? "gzip" : "zstd");
	}
}

bool
stream_is_packed(const struct stream *s)
{
	return s->gzip || s->zstd;
}

void
stream_close(struct stream *s)
{
	if (!s)
		return;
	if (s->gzip)
		inflateEnd(s->gzip);
	free(s->gzip);
	ZSTD_freeDStream(s->zstd);
	if (s->fd > STDIN_FILENO)
		close(s->fd);
	free(s);
}
