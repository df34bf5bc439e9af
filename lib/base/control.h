/* Characters that a terminal may act on rather than show. */
#ifndef BASE_CONTROL_H
#define BASE_CONTROL_H

#include <stdbool.h>

#include "base/buf.h"

/* C0, DEL, C1, the separators of lines and paragraphs, and the overrides of direction. */
static inline bool
text_is_control(int32_t code)
{
	return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
	    (code >= 0x2066 && code <= 0x2069);
}

/* Appends text with \uNNNN for each of them but newlines and tabs, and \xNN for invalid bytes. */
void text_add_printable_lines(struct buf *out, const char *text, size_t len);
/* Appends valid JSON that another program wrote, with escapes for those that it left as they are.
 */
void json_add_line(struct buf *out, const char *json, size_t len);

#endif
