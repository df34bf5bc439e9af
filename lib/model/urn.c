#include "model/urn.h"

#include <ctype.h>
#include <utf8proc.h>

#include "base/control.h"
#include "base/text.h"

enum {
	TABLE_PARTS = 3,
	LONGEST_TEXT = 2 * URN_MAX_NAME + 64,
};

/* The size of the character at `text`, negated if it must be escaped. */
static int
measure(const char *text)
{
	unsigned char c = (unsigned char)*text;
	utf8proc_int32_t code;

	if (c < 0x80)
		return c <= ' ' || c == 0x7f || c == '.' || c == '%' || c == ':' || c == '*' ? -1
											     : 1;
	int size = (int)utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);

	if (size < 0)
		return -1;
	return text_is_control(code) || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS ? -size
											: size;
}

void
urn_add_part(struct buf *out, const char *part)
{
	const char *copied = part;

	while (*part) {
		int size = measure(part);

		if (size > 0) {
			part += size;
			continue;
		}
		buf_add(out, copied, (size_t)(part - copied));
		for (; size < 0; size++)
			buf_printf(out, "%%%02X", (unsigned char)*part++);
		copied = part;
	}
	buf_add(out, copied, (size_t)(part - copied));
}

void
urn_add_parts(struct buf *out, const struct urn *urn, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		if (i > first)
			buf_add_char(out, '.');
		urn_add_part(out, urn->parts[i]);
	}
}

void
urn_add(struct buf *out, const struct urn *urn)
{
	buf_printf(out, URN_PREFIX "%s:", urn->type->name);
	urn_add_parts(out, urn, 0, urn->count);
}

int
urn_check(const struct urn *urn, struct error *e)
{
	const struct entity_type *type = urn->type;

	if (urn->count < type->min_parts || (urn->count > type->min_parts && !type->open_ended)) {
		error_fill(e, E_INPUT, "the ID of a %s is %s, but this has %zu part%s", type->name,
		    type->id, urn->count, urn->count == 1 ? "" : "s");
		return urn->count < type->min_parts ? -1
						    : error_hint(e, "a dot within a name is %%2E");
	}
	for (size_t i = 0; i < urn->count; i++) {
		size_t len = strlen(urn->parts[i]);

		if (len == 0)
			return error_set(e, E_INPUT, "part %zu is empty", i + 1);
		if (text_valid_len(urn->parts[i], len) < len)
			return error_set(e, E_INPUT, "part %zu is not UTF-8", i + 1);
	}
	return 0;
}

static int
decode_part(struct arena *arena, const char **part, struct error *e)
{
	struct buf decoded = {0};
	bool valid = text_add_percent_decoded(&decoded, *part, strlen(*part));

	*part = arena_strdup(arena, buf_text(&decoded));
	buf_free(&decoded);
	if (valid)
		return 0;
	error_fill(e, E_INPUT, "a %% is not followed by two hex digits above 00");
	return error_hint(e, "a percent sign within a name is %%25");
}

static int
split_id(struct arena *arena, char *id, struct urn *urn, struct error *e)
{
	urn->count = 1;
	for (const char *c = id; *c; c++) {
		if (*c == '*' || iscntrl((unsigned char)*c))
			return error_set(e, E_INPUT, "\"%c\" within a name is %%%02X", *c, *c);
		urn->count += *c == '.';
	}
	urn->parts = arena_alloc(arena, urn->count * sizeof *urn->parts);
	for (size_t i = 0; i < urn->count; i++) {
		urn->parts[i] = strsep(&id, ".");
		if (strchr(urn->parts[i], '%') && decode_part(arena, &urn->parts[i], e) < 0)
			return -1;
	}
	return 0;
}

static int
parse_short(struct arena *arena, char *id, struct urn *urn, struct error *e)
{
	if (text_starts(id, "urn:"))
		return error_set(e, E_INPUT, "a URN starts with \"" URN_PREFIX "\"");
	if (split_id(arena, id, urn, e) < 0)
		return -1;
	if (urn->count < TABLE_PARTS)
		return error_set(e, E_INPUT, "expected a URN, TYPE:ID or SOURCE.DB.TABLE");
	const char *type = urn->count == TABLE_PARTS ? "tab" : "field";

	urn->type = dictionary_type(type, strlen(type));
	return urn_check(urn, e);
}

static int
parse(struct arena *arena, char *text, struct urn *urn, struct error *e)
{
	bool whole = text_starts(text, URN_PREFIX);
	char *type = whole ? text + strlen(URN_PREFIX) : text;
	size_t len = strcspn(type, whole ? ":" : ":.");

	if (!whole && (type[len] != ':' || text_starts(text, "urn:")))
		return parse_short(arena, text, urn, e);
	if (!type[len])
		return error_set(e, E_INPUT, "expected " URN_PREFIX "TYPE:ID");
	type[len] = '\0';
	urn->type = dictionary_type(type, len);
	if (!urn->type)
		return dictionary_unknown("types", type, E_INPUT, e);
	return split_id(arena, type + len + 1, urn, e) < 0 ? -1 : urn_check(urn, e);
}

int
urn_parse(struct arena *arena, const char *text, struct urn *urn, struct error *e)
{
	text += strspn(text, " \t");
	size_t len = strlen(text);

	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	if (len > LONGEST_TEXT)
		return error_set(
		    e, E_INPUT, "a name is longer than the limit of %d bytes", URN_MAX_NAME);
	if (parse(arena, arena_copy(arena, text, len), urn, e) < 0)
		return error_wrap(e, "bad name \"%.300s\"", text);
	return 0;
}
