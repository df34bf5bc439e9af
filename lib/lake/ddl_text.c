#include "lake/ddl_text.h"

#include <ctype.h>
#include <utf8proc.h>

#include "base/text.h"

enum {
	MOST_PRECISION = 38,
	LONGEST_CHAR = 255,
	LONGEST_VARCHAR = 65535,
};

/* Clients cut a script at semicolons, and engines replace ${NAME}, before any quote is read. */
static bool
is_active(const char *at)
{
	return (unsigned char)*at < ' ' || *at == '\x7f' || *at == ';' || text_starts(at, "${");
}

static void
add_quoted(struct buf *out, const char *text, size_t len)
{
	buf_add_char(out, '\'');
	for (const char *at = text; at < text + len; at++) {
		if (*at == '\n' || *at == '\t')
			buf_add_text(out, *at == '\n' ? "\\n" : "\\t");
		else if (is_active(at))
			buf_printf(out, "\\%03o", *at);
		else if (*at == '\'' || *at == '\\')
			buf_printf(out, "\\%c", *at);
		else
			buf_add_char(out, *at);
	}
	buf_add_char(out, '\'');
}

void
ddl_add_string(struct buf *out, const char *text)
{
	add_quoted(out, text, strlen(text));
}

void
ddl_add_comment(struct buf *out, const char *text, size_t most)
{
	size_t units = 0;
	size_t len = 0;

	for (; text[len]; len++) {
		unsigned char byte = (unsigned char)text[len];

		units += byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80;
		if (units > most)
			break;
	}
	buf_add_text(out, "COMMENT ");
	add_quoted(out, text, len);
}

const char *
ddl_column_name(struct arena *arena, const char *name)
{
	char *safe = arena_strdup(arena, name);

	for (char *at = safe; *at; at++)
		if (is_active(at))
			*at = '_';
	return safe;
}

const char *
ddl_table_name(struct arena *arena, const char *name)
{
	struct buf plain = {0};

	while (*name) {
		utf8proc_int32_t code;
		utf8proc_ssize_t len = utf8proc_iterate((const utf8proc_uint8_t *)name, -1, &code);

		if (len > 1)
			buf_printf(&plain, "u%04x", code);
		else
			buf_add_char(&plain, len == 1 && isalnum(code) ? (char)tolower(code) : '_');
		name += len > 1 ? len : 1;
	}
	name = arena_strdup(arena, buf_text(&plain));
	buf_free(&plain);
	return name;
}

static int
add_member_name(struct buf *out, const char *name, bool *is_hives, struct error *e)
{
	for (const char *at = name; *at; at++) {
		if (is_active(at))
			return error_set(e, E_INPUT,
			    "no statement can quote the name of its member \"%s\"", name);
		if (!isalnum((unsigned char)*at) && *at != '_')
			*is_hives = false;
	}
	text_add_quoted(out, name, '`');
	buf_add_char(out, ':');
	return 0;
}

static int
add_compound(struct buf *out, const struct lake_type *type, enum ddl_dialect dialect,
    bool *is_hives, struct error *e)
{
	static const char *const words[] = {[LAKE_ARRAY] = "array",
	    [LAKE_MAP] = "map",
	    [LAKE_STRUCT] = "struct",
	    [LAKE_UNION] = "uniontype"};

	buf_printf(out, "%s<", words[type->kind]);
	for (size_t i = 0; i < type->count; i++) {
		const struct lake_member *member = &type->members[i];

		buf_add_text(out, i ? "," : "");
		if ((member->name && add_member_name(out, member->name, is_hives, e) < 0) ||
		    ddl_add_type(out, member->type, dialect, is_hives, e) < 0)
			return -1;
	}
	buf_add_char(out, '>');
	return 0;
}

static bool
is_known(const struct lake_type *type, enum ddl_dialect dialect)
{
	switch (type->kind) {
	case LAKE_OTHER:
		return dialect == DDL_SPARK && text_equal(type->spelling, "variant");
	case LAKE_UNION:
		return dialect == DDL_HIVE;
	case LAKE_STRUCT:
		return type->count > 0;
	case LAKE_DECIMAL:
		return type->precision > 0 && type->precision <= MOST_PRECISION &&
		    type->scale <= type->precision;
	default:
		return true;
	}
}

int
ddl_add_type(struct buf *out, const struct lake_type *type, enum ddl_dialect dialect,
    bool *is_hives, struct error *e)
{
	if (!is_known(type, dialect)) {
		struct arena arena = {0};

		error_fill(e, E_INPUT, "%s has no type %.100s",
		    dialect == DDL_HIVE ? "Hive" : "Spark", lake_type_text(&arena, type));
		arena_free(&arena);
		return -1;
	}
	if (type->kind >= LAKE_ARRAY)
		return add_compound(out, type, dialect, is_hives, e);
	if (type->kind == LAKE_VOID ||
	    (type->kind == LAKE_CHAR && type->precision > LONGEST_CHAR) ||
	    (type->kind == LAKE_VARCHAR && type->precision > LONGEST_VARCHAR))
		type = lake_primitive(LAKE_STRING);
	if (type->kind == LAKE_TIMESTAMP_NTZ && dialect == DDL_HIVE)
		type = lake_primitive(LAKE_TIMESTAMP);
	if (type->kind == LAKE_TIMESTAMP_NTZ || type->kind == LAKE_OTHER)
		*is_hives = false;
	lake_type_spell(out, type);
	return 0;
}
