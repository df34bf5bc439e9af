#include "model/name.h"

#include <ctype.h>
#include <stdarg.h>

#include "base/text.h"
#include "io/json_write.h"

enum {
	TABLE_PARTS = 3,
	MOST_MADE_PARTS = 8,
};

static const char *
spell(struct arena *arena, const char *type, const struct urn *urn, size_t first, size_t end)
{
	struct buf text = {0};

	buf_add_text(&text, type);
	buf_add_char(&text, ':');
	urn_add_parts(&text, urn, first, end);
	const char *spelt = arena_copy(arena, text.data, text.len);

	buf_free(&text);
	return spelt;
}

int
name_from_urn(struct arena *arena, const struct urn *urn, struct name *name, struct error *e)
{
	const char *type = urn->type->name;

	if (text_equal(type, "field") || text_equal(type, "partition")) {
		name->root = spell(arena, "tab", urn, 0, TABLE_PARTS);
		name->part = spell(arena, type, urn, TABLE_PARTS, urn->count);
	} else {
		*name = name_of_root(spell(arena, type, urn, 0, urn->count));
	}
	if (strlen(name->root) > URN_MAX_NAME || strlen(name->part) > URN_MAX_NAME)
		return error_set(
		    e, E_INPUT, "a name is longer than the limit of %d bytes", URN_MAX_NAME);
	return 0;
}

int
name_parse(struct arena *arena, const char *text, struct name *name, struct error *e)
{
	struct urn urn;

	return urn_parse(arena, text, &urn, e) < 0 ? -1 : name_from_urn(arena, &urn, name, e);
}

int
name_make(struct arena *arena, struct name *name, struct error *e, const char *type, ...)
{
	const char *parts[MOST_MADE_PARTS];
	struct urn urn = {dictionary_type(type, strlen(type)), parts, 0};
	va_list args;

	va_start(args, type);
	while (urn.count < MOST_MADE_PARTS && (parts[urn.count] = va_arg(args, const char *)))
		urn.count++;
	va_end(args);
	return urn_check(&urn, e) < 0 ? -1 : name_from_urn(arena, &urn, name, e);
}

/* The text that starts with the name's type. */
static const char *
typed_text(struct name name)
{
	return name.part[0] ? name.part : name.root;
}

static const char *
after_type(const char *text)
{
	const char *colon = strchr(text, ':');

	/* An entity that was merged or undone has an empty name. */
	return colon ? colon + 1 : text + strlen(text);
}

const struct entity_type *
name_type(struct name name)
{
	const char *text = typed_text(name);
	/* A store may hold types from a file of additions that this command was not given. */
	static const struct entity_type unknown = {.name = "", .min_parts = 1, .open_ended = true};
	const struct entity_type *type = dictionary_type(text, strcspn(text, ":"));

	return type ? type : &unknown;
}

bool
name_is(struct name name, const char *type)
{
	const char *text = typed_text(name);

	return text_starts(text, type) && text[strlen(type)] == ':';
}

void
name_add_id(struct buf *out, struct name name)
{
	buf_add_text(out, after_type(name.root));
	if (name.part[0]) {
		buf_add_char(out, '.');
		buf_add_text(out, after_type(name.part));
	}
}

void
name_add_urn(struct buf *out, struct name name)
{
	const char *text = typed_text(name);

	buf_add_text(out, URN_PREFIX);
	buf_add(out, text, (size_t)(after_type(text) - text));
	name_add_id(out, name);
}

const char *
name_urn(struct arena *arena, struct name name)
{
	struct buf text = {0};

	name_add_urn(&text, name);
	const char *urn = arena_copy(arena, text.data, text.len);

	buf_free(&text);
	return urn;
}

void
name_put(struct buf *out, const char *key, struct name name)
{
	struct buf text = {0};

	name_add_urn(&text, name);
	json_put_bytes(out, key, text.data, text.len);
	buf_free(&text);
}

void
name_put_type(struct buf *out, const char *key, struct name name)
{
	json_put_bytes(out, key, typed_text(name), strcspn(typed_text(name), ":"));
}

bool
name_add_source(struct buf *out, const char *root)
{
	const char *id = after_type(root);

	return name_type(name_of_root(root))->has_source &&
	    text_add_percent_decoded(out, id, strcspn(id, "."));
}

bool
name_is_of(const char *root, const char *source)
{
	const char *id = after_type(root);
	size_t len = strcspn(id, ".%");

	if (id[len] != '%')
		return strncmp(id, source, len) == 0 && !source[len] &&
		    name_type(name_of_root(root))->has_source;
	struct buf own = {0};
	bool same = name_add_source(&own, root) && text_equal(buf_text(&own), source);

	buf_free(&own);
	return same;
}

static size_t
count_parts(const char *id)
{
	size_t count = 1;

	for (; *id; id++)
		count += *id == '.';
	return count;
}

/* A root of that type, with the first `count` parts of the ID. */
static const char *
shorten(struct arena *arena, const char *type, const char *id, size_t count)
{
	size_t len = strcspn(id, ".");

	while (--count && id[len])
		len += 1 + strcspn(id + len + 1, ".");
	return arena_printf(arena, "%s:%.*s", type, (int)len, id);
}

bool
name_parent(struct arena *arena, struct name name, struct name *parent)
{
	const struct entity_type *type = name_type(name);
	const char *dot = strrchr(name.part, '.');
	const char *id = after_type(name.root);

	if (name.part[0]) {
		parent->root = name.root;
		parent->part = dot ? arena_copy(arena, name.part, (size_t)(dot - name.part)) : "";
		return true;
	}
	if (!type->parent)
		return false;
	const struct entity_type *outer = dictionary_type(type->parent, strlen(type->parent));
	size_t count = outer->open_ended ? count_parts(id) - 1 : outer->min_parts;

	*parent = name_of_root(shorten(arena, outer->name, id, count));
	return true;
}

bool
name_is_under(struct name name, struct name ancestor)
{
	if (ancestor.part[0])
		return text_equal(name.root, ancestor.root) &&
		    text_is_within(name.part, ancestor.part, '.');
	if (text_is_within(name.root, ancestor.root, '.'))
		return true;
	const char *id = after_type(name.root);
	const char *outer_id = after_type(ancestor.root);

	if (!text_is_within(id, outer_id, '.') || text_equal(id, outer_id))
		return false;
	const struct entity_type *type = name_type(name_of_root(name.root));

	while (!name_is(ancestor, type->name)) {
		if (!type->parent)
			return false;
		type = dictionary_type(type->parent, strlen(type->parent));
	}
	return true;
}

/* Lowers the text from `start`. Escapes keep their upper-case digits. */
static const char *
lower_from(struct arena *arena, const char *text, size_t start)
{
	const char *c = text + start;

	while (*c && !(*c & 0x80) && (*c < 'A' || *c > 'Z'))
		c++;
	if (!*c)
		return text;
	struct buf lower = {0};

	buf_add(&lower, text, start);
	text_add_lower(&lower, text + start, strlen(text + start));
	for (char *escape = lower.data; (escape = strchr(escape, '%')); escape += strlen("%XX")) {
		escape[1] = (char)toupper((unsigned char)escape[1]);
		escape[2] = (char)toupper((unsigned char)escape[2]);
	}
	text = arena_copy(arena, lower.data, lower.len);
	buf_free(&lower);
	return text;
}

struct name
name_lower(struct arena *arena, struct name name)
{
	name.root = lower_from(arena, name.root, strcspn(name.root, "."));
	if (text_starts(name.part, NAME_FIELD))
		name.part = lower_from(arena, name.part, 0);
	return name;
}
