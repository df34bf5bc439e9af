/* A row is its size, then for each cell a length, the bytes and a NUL. Sizes take 32 bits. */
#include "io/spool.h"

#include <errno.h>
#include <unistd.h>

#include "io/output.h"
#include "io/temporary.h"

#define NULL_CELL UINT32_MAX

enum {
	MEMORY_LIMIT = 1 << 20,
	WINDOW_SIZE = 128 << 10,
};

static int
move_to_file(struct spool *s, struct error *e)
{
	if (!s->has_file && (s->fd = temporary_open(e)) < 0)
		return -1;
	s->has_file = true;
	int failure = write_fully(s->fd, s->tail.data, s->tail.len);

	if (failure)
		return temporary_fail(failure, "write", e);
	s->file_size += s->tail.len;
	buf_clear(&s->tail);
	return 0;
}

int
spool_write(struct spool *s, const struct cell *row, size_t width, struct error *e)
{
	uint32_t size = 0;

	for (size_t i = 0; i < width; i++)
		size += (uint32_t)(sizeof size + (row[i].text ? row[i].len : 0) + 1);
	buf_add(&s->tail, &size, sizeof size);
	for (size_t i = 0; i < width; i++) {
		uint32_t len = row[i].text ? (uint32_t)row[i].len : NULL_CELL;

		buf_add(&s->tail, &len, sizeof len);
		if (row[i].text)
			buf_add(&s->tail, row[i].text, row[i].len);
		buf_add_char(&s->tail, '\0');
	}
	return s->tail.len < MEMORY_LIMIT ? 0 : move_to_file(s, e);
}

size_t
spool_position(const struct spool *s)
{
	return s->file_size + s->tail.len;
}

void
spool_free(struct spool *s)
{
	if (s->has_file)
		close(s->fd);
	buf_free(&s->tail);
	*s = (struct spool){0};
}

struct spool_reader
spool_reader(const struct spool *s, size_t start, size_t end)
{
	return (struct spool_reader){.spool = s, .position = start, .end = end};
}

/* Takes the next `size` bytes. A row lies wholly in the file or wholly in the tail. */
static const char *
take(struct spool_reader *r, size_t size, struct error *e)
{
	const struct spool *s = r->spool;
	size_t start = r->position;

	r->position += size;
	if (start >= s->file_size)
		return s->tail.data + (start - s->file_size);
	if (r->position > r->window_start + r->window.len) {
		size_t ahead = r->end - start < WINDOW_SIZE ? r->end - start : WINDOW_SIZE;
		size_t wanted = size > ahead ? size : ahead;

		buf_clear(&r->window);
		ssize_t count = pread(s->fd, buf_room(&r->window, wanted), wanted, (off_t)start);

		if (count < (ssize_t)size) {
			temporary_fail(count < 0 ? errno : EIO, "read", e);
			return NULL;
		}
		buf_set_len(&r->window, (size_t)count);
		r->window_start = start;
	}
	return r->window.data + (start - r->window_start);
}

int
spool_read(struct spool_reader *r, struct cell *row, size_t width, struct error *e)
{
	uint32_t size;

	if (r->position >= r->end)
		return 0;
	const char *at = take(r, sizeof size, e);

	if (!at)
		return -1;
	memcpy(&size, at, sizeof size);
	at = take(r, size, e);
	if (!at)
		return -1;
	for (size_t i = 0; i < width; i++) {
		memcpy(&size, at, sizeof size);
		at += sizeof size;
		row[i] = size == NULL_CELL ? (struct cell){0} : (struct cell){at, size};
		at += row[i].len + 1;
	}
	return 1;
}

void
spool_reader_free(struct spool_reader *r)
{
	buf_free(&r->window);
}
