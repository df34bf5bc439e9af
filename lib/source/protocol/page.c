#include "source/protocol/page.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/keyset.h"
#include "base/text.h"
#include "model/record.h"

enum {
	LONGEST_CURSOR = 2048,
	LONGEST_FRAME = 64 << 10,
};

bool
page_next(struct page *p)
{
	while (p->rest < p->stop) {
		const char *end = memchr(p->rest, '\n', (size_t)(p->stop - p->rest));

		end = end ? end : p->stop;
		p->line = p->rest;
		p->rest = end + 1;
		p->line_number++;
		while (end > p->line && isspace((unsigned char)end[-1]))
			end--;
		p->len = (size_t)(end - p->line);
		if (p->len)
			return true;
	}
	return false;
}

/* The current line's record, if it is of that kind. */
static const struct json *
frame_of(const struct page *p, struct arena *arena, const char *kind)
{
	struct error ignored;

	if (p->len > LONGEST_FRAME)
		return NULL;
	const struct json *record = json_parse(arena, p->line, p->len, &ignored);
	const char *found = json_get_text(record, "kind");

	return found && text_equal(found, kind) ? record : NULL;
}

/* Null and the empty string are how many programs spell "none". */
static int
take_cursor(const struct json *end, const char *key, const struct json **cursor, struct error *e)
{
	const struct json *value = json_get(end, key);

	if (!value || value->type == JSON_NULL || (value->type == JSON_STRING && value->len == 0))
		return 0;
	if ((value->type != JSON_STRING && value->type != JSON_NUMBER) ||
	    value->len > LONGEST_CURSOR || strlen(value->text) != value->len)
		return error_set(e, E_INPUT,
		    "\"%s\" must be a number, or a string of up to %d bytes", key, LONGEST_CURSOR);
	*cursor = value;
	return 0;
}

static int
take_end(struct page *p, const struct json *end, struct error *e)
{
	const struct json *count = json_get(end, "count");

	if (count && count->type != JSON_NULL && json_number(count, -1) != (double)p->count)
		return error_set(e, E_INPUT,
		    "\"count\" is not %" PRId64 ", the number of records on the page", p->count);
	if (record_word(end, "mode", &p->mode, e) < 0 || take_cursor(end, "next", &p->next, e) < 0)
		return -1;
	return take_cursor(end, "offset", &p->offset, e);
}

/* A program that writes batches for meta-load starts with `begin`. */
static int
skip_begin(struct page *p, struct arena *arena, struct error *e)
{
	struct page ahead = *p;
	const struct json *begin = page_next(&ahead) ? frame_of(&ahead, arena, "begin") : NULL;

	if (!begin)
		return 0;
	if (json_number(json_get(begin, "format"), RECORD_FORMAT) != RECORD_FORMAT)
		return error_set(e, E_INPUT, "\"format\" must be the number %d", RECORD_FORMAT);
	*p = ahead;
	return 0;
}

int
page_open(struct page *p, struct arena *arena, const struct buf *text, struct error *e)
{
	*p = (struct page){.rest = buf_text(text), .stop = buf_text(text) + text->len};
	p->rest += text_mark_len(p->rest);
	if (skip_begin(p, arena, e) < 0)
		return -1;
	struct page last = *p;
	int64_t lines = 0;

	for (struct page ahead = *p; page_next(&ahead); lines++)
		last = ahead;
	const struct json *end = lines ? frame_of(&last, arena, "end") : NULL;

	if (!end) {
		error_fill(e, E_INPUT, "the answer %s",
		    last.line ? "is cut short, or is not records" : "is empty");
		return error_hint(
		    e, "the last line of every page is a record such as {\"kind\":\"end\"}");
	}
	p->count = lines - 1;
	p->stop = last.line;
	p->hash = hash_bytes(p->rest, (size_t)(p->stop - p->rest));
	return take_end(p, end, e);
}
