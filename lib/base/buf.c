#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/mem.h"

enum {
	/* Past this, doubling would take twice the address space that a limit on input allows for.
	 */
	LARGE_BYTES = 16 << 20,
};

void
buf_grow(struct buf *buf, size_t extra)
{
	size_t growth = buf->capacity < LARGE_BYTES ? buf->capacity : buf->capacity / 4;
	size_t capacity = buf->capacity ? buf->capacity + growth : 64;

	if (capacity <= buf->len + extra)
		capacity = buf->len + extra + 1;
	buf->data = mem_resize(buf->data, capacity, 1);
	buf->capacity = capacity;
	buf->data[buf->len] = '\0';
}

/* Bulk SQL is mostly integers, and this is several times faster than printf. */
void
buf_add_int(struct buf *buf, int64_t number)
{
	char digits[20];
	size_t start = sizeof digits;
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

	do {
		digits[--start] = (char)('0' + rest % 10);
		rest /= 10;
	} while (rest);
	if (number < 0)
		buf_add_char(buf, '-');
	buf_add(buf, digits + start, sizeof digits - start);
}

void
buf_vprintf(struct buf *buf, const char *format, va_list args)
{
	char most[256]; /* most texts fit, and are formatted only once */
	va_list copy;

	va_copy(copy, args);
	size_t len = (size_t)vsnprintf(most, sizeof most, format, copy);
	va_end(copy);
	if (len < sizeof most)
		memcpy(buf_room(buf, len), most, len + 1);
	else
		vsnprintf(buf_room(buf, len), len + 1, format, args);
	buf->len += len;
}

void
buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(buf, format, args);
	va_end(args);
}

void
buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){0};
}
