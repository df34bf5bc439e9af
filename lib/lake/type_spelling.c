/* Types as Hive spells them, written and read. */
#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "lake/type.h"

enum {
	DEFAULT_PRECISION = 10,
	MOST_SIZE_DIGITS = 9,
};

static const char *const kind_names[] = {"void", "boolean", "tinyint", "smallint", "int", "bigint",
    "float", "double", "string", "binary", "date", "timestamp", "timestamp_ntz", "decimal", "char",
    "varchar", "", "array", "map", "struct", "uniontype"};

static bool
is_plain_word(const char *name)
{
	for (const unsigned char *c = (const unsigned char *)name; *c; c++)
		if (!isalnum(*c) && *c != '_' && *c < 0x80)
			return false;
	return *name != '\0';
}

static void
spell_name(struct buf *out, const char *name)
{
	if (is_plain_word(name))
		buf_add_text(out, name);
	else
		text_add_quoted(out, name, '`');
}

void
lake_type_spell(struct buf *out, const struct lake_type *type)
{
	buf_add_text(out, type->kind == LAKE_OTHER ? type->spelling : kind_names[type->kind]);
	if (type->kind == LAKE_DECIMAL)
		buf_printf(out, "(%d,%d)", type->precision, type->scale);
	if (type->kind == LAKE_CHAR || type->kind == LAKE_VARCHAR)
		buf_printf(out, "(%d)", type->precision);
	if (type->kind < LAKE_ARRAY)
		return;
	buf_add_char(out, '<');
	for (size_t i = 0; i < type->count; i++) {
		if (i)
			buf_add_char(out, ',');
		if (type->kind == LAKE_STRUCT) {
			spell_name(out, type->members[i].name);
			buf_add_char(out, ':');
		}
		lake_type_spell(out, type->members[i].type);
	}
	buf_add_char(out, '>');
}

const char *
lake_type_text(struct arena *arena, const struct lake_type *type)
{
	struct buf text = {0};

	lake_type_spell(&text, type);
	const char *copy = arena_strdup(arena, buf_text(&text));

	buf_free(&text);
	return copy;
}

struct type_parser {
	struct arena *arena;
	const char *at;
	bool is_too_deep;
	struct buf name;
};

static const struct lake_type *parse_type(struct type_parser *p, int depth);

static bool
accept(struct type_parser *p, char mark)
{
	p->at += strspn(p->at, " \t\r\n");
	if (*p->at != mark)
		return false;
	p->at += mark != '\0';
	return true;
}

/* Takes the text before any of the marks, less the spaces around it. */
static char *
take_until(struct type_parser *p, const char *marks)
{
	const char *start = p->at + strspn(p->at, " \t\r\n");
	size_t len = strcspn(start, marks);

	p->at = start + len;
	while (len && isspace((unsigned char)start[len - 1]))
		len--;
	return arena_copy(p->arena, start, len);
}

static const char *
parse_name(struct type_parser *p)
{
	if (!accept(p, '`'))
		return take_until(p, ":<>,");
	buf_clear(&p->name);
	for (; *p->at && (*p->at != '`' || p->at[1] == '`'); p->at += *p->at == '`' ? 2 : 1)
		buf_add_char(&p->name, *p->at);
	return accept(p, '`') ? arena_strdup(p->arena, buf_text(&p->name)) : NULL;
}

static bool
parse_members(struct type_parser *p, enum lake_kind kind, int depth, lake_members *members)
{
	if (kind == LAKE_STRUCT && accept(p, '>'))
		return true;
	do {
		struct lake_member member = {.name = kind == LAKE_STRUCT ? parse_name(p) : NULL};

		if (kind == LAKE_STRUCT && (!member.name || !accept(p, ':')))
			return false;
		member.type = parse_type(p, depth + 1);
		if (!member.type)
			return false;
		VEC_PUSH(members, member);
	} while (accept(p, ','));
	if ((kind == LAKE_ARRAY && members->count != 1) ||
	    (kind == LAKE_MAP && members->count != 2))
		return false;
	return accept(p, '>');
}

static const struct lake_type *
parse_compound(struct type_parser *p, enum lake_kind kind, int depth)
{
	const struct lake_type *type = NULL;
	lake_members members = {0};

	if (accept(p, '<') && parse_members(p, kind, depth, &members))
		type = lake_compound(p->arena, kind, members.items, members.count);
	VEC_FREE(&members);
	return type;
}

static bool
parse_size(struct type_parser *p, int *size)
{
	const char *digits = take_until(p, ",)");
	size_t len = strlen(digits);

	if (len == 0 || len > MOST_SIZE_DIGITS || strspn(digits, "0123456789") != len)
		return false;
	*size = (int)strtol(digits, NULL, 10);
	return true;
}

static const struct lake_type *
parse_sized(struct type_parser *p, enum lake_kind kind)
{
	int precision = DEFAULT_PRECISION;
	int scale = 0;

	if (!accept(p, '('))
		return kind == LAKE_DECIMAL ? lake_sized(p->arena, kind, precision, scale) : NULL;
	if (!parse_size(p, &precision))
		return NULL;
	if (kind == LAKE_DECIMAL && accept(p, ',') && !parse_size(p, &scale))
		return NULL;
	return accept(p, ')') ? lake_sized(p->arena, kind, precision, scale) : NULL;
}

static const struct lake_type *
parse_other(struct type_parser *p, const char *word)
{
	if (!accept(p, '('))
		return lake_other(p->arena, word);
	const char *arguments = take_until(p, "()<>");

	if (!accept(p, ')'))
		return NULL;
	return lake_other(p->arena, arena_printf(p->arena, "%s(%s)", word, arguments));
}

static const struct lake_type *
parse_type(struct type_parser *p, int depth)
{
	const char *word = take_until(p, "<>(),:`");

	p->is_too_deep = depth > LAKE_MAX_DEPTH;
	if (!*word || p->is_too_deep)
		return NULL;
	if (strcasecmp(word, "integer") == 0)
		return lake_primitive(LAKE_INT);
	for (enum lake_kind kind = LAKE_VOID; kind <= LAKE_UNION; kind++) {
		if (strcasecmp(word, kind_names[kind]) != 0)
			continue;
		if (kind <= LAKE_TIMESTAMP_NTZ)
			return lake_primitive(kind);
		return kind < LAKE_OTHER ? parse_sized(p, kind) : parse_compound(p, kind, depth);
	}
	return parse_other(p, word);
}

const struct lake_type *
lake_type_parse(struct arena *arena, const char *text, struct error *e)
{
	struct type_parser p = {.arena = arena, .at = text};
	const struct lake_type *type = parse_type(&p, 0);

	buf_free(&p.name);
	if (type && accept(&p, '\0'))
		return type;
	if (p.is_too_deep)
		lake_fail_too_deep(e);
	else
		error_fill(e, E_INPUT, "\"%.100s\" is not a type: see its byte %zu", text,
		    (size_t)(p.at - text) + 1);
	return NULL;
}
