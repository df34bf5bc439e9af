#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"
#include "base/progress.h"
#include "base/secret.h"
#include "base/text.h"

void
error_fill(struct error *e, enum status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(e->message, sizeof e->message, format, args);
	va_end(args);
	e->status = status;
	e->hint[0] = '\0';
}

void
error_add_place(struct error *e, const char *format, ...)
{
	char place[sizeof e->message / 2];
	struct buf whole = {0};
	va_list args;

	va_start(args, format);
	vsnprintf(place, sizeof place, format, args);
	va_end(args);
	buf_printf(&whole, "%s: %s", place, e->message);
	snprintf(e->message, sizeof e->message, "%s", buf_text(&whole));
	buf_free(&whole);
}

void
error_add_hint(struct error *e, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(e->hint, sizeof e->hint, format, args);
	va_end(args);
}

int
error_report(const struct error *e)
{
	notice("%s", e->message);
	if (e->hint[0])
		notice("hint: %s", e->hint);
	return (int)e->status;
}

void
notice(const char *format, ...)
{
	char line[2048];
	struct buf masked = {0};
	struct buf printable = {0};
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof line, format, args);
	va_end(args);
	secret_mask(&masked, line, strlen(line));
	text_add_printable(&printable, buf_text(&masked));
	progress_make_way(fileno(stderr));
	/* Commands in one pipe share standard error, so a line goes out in one write. */
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, buf_text(&printable));
	buf_free(&masked);
	buf_free(&printable);
}
