#include "base/control.h"

#include <utf8proc.h>

void
text_add_printable_lines(struct buf *out, const char *text, size_t len)
{
	size_t copied = 0;

	for (size_t at = 0; at < len;) {
		utf8proc_int32_t code = (unsigned char)text[at];
		utf8proc_ssize_t size = code < 0x80
		    ? 1
		    : utf8proc_iterate(
			  (const utf8proc_uint8_t *)text + at, (utf8proc_ssize_t)(len - at), &code);

		if (size > 0 && (!text_is_control(code) || code == '\n' || code == '\t')) {
			at += (size_t)size;
			continue;
		}
		buf_add(out, text + copied, at - copied);
		if (size < 0)
			buf_printf(out, "\\x%02x", (unsigned char)text[at]);
		else
			buf_printf(out, "\\u%04x", (unsigned)code);
		at += size < 0 ? 1 : (size_t)size;
		copied = at;
	}
	if (copied < len)
		buf_add(out, text + copied, len - copied);
}

void
json_add_line(struct buf *out, const char *json, size_t len)
{
	if (!memchr(json, 0x7f, len) && !memchr(json, 0xc2, len) && !memchr(json, 0xe2, len)) {
		buf_add(out, json, len);
		return;
	}
	/* A return can only stand between tokens, where an escape cannot. */
	for (const char *end = json + len, *stop; json < end; json = stop + (stop < end)) {
		stop = memchr(json, '\r', (size_t)(end - json));
		stop = stop ? stop : end;
		text_add_printable_lines(out, json, (size_t)(stop - json));
	}
}
