#include "access/spelling.h"

#include "base/text.h"
#include "io/json_write.h"

/* The grants that one statement makes: on one object, and on its columns. */
struct line {
	const struct grant *const *first;
	const struct grant *const *end;
	const char *object;
	unsigned privileges; /* on the object itself */
	struct arena arena;
};

/* Within backquotes, a backslash escapes only an underscore. */
static void
add_quoted(struct buf *out, const char *name)
{
	buf_add_char(out, '`');
	for (; *name; name++) {
		if (*name == '`' || text_starts(name, "\\_"))
			buf_add_char(out, *name);
		buf_add_char(out, *name);
	}
	buf_add_char(out, '`');
}

/* The part of an ID that starts there. */
static const char *
decode_part(struct arena *arena, const char *part)
{
	struct buf name = {0};

	text_add_percent_decoded(&name, part, strcspn(part, "."));
	const char *decoded = arena_strdup(arena, buf_text(&name));

	buf_free(&name);
	return decoded;
}

const char *
spell_object(struct arena *arena, const char *object)
{
	enum object_level level = object_level_of(object);
	struct buf text = {0};

	if (level == OBJECT_LEVEL_ALL)
		return "*.*";
	for (enum object_level at = OBJECT_LEVEL_SOURCE; at <= OBJECT_LEVEL_TABLE; at++) {
		if (text.len)
			buf_add_char(&text, '.');
		if (at <= level)
			add_quoted(&text, decode_part(arena, object));
		else
			buf_add_char(&text, '*');
		if (at < level)
			object += strcspn(object, ".") + 1;
	}
	const char *spelt = arena_strdup(arena, text.data);

	buf_free(&text);
	return spelt;
}

static bool
is_on_column(const struct grant *grant)
{
	return !grantee_is_role(grant->object) &&
	    object_level_of(grant->object) == OBJECT_LEVEL_COLUMN;
}

static strings
columns_with(struct line *line, unsigned privilege)
{
	strings names = {0};

	for (const struct grant *const *grant = line->first; grant < line->end; grant++)
		if (is_on_column(*grant) && (*grant)->privileges & privilege)
			VEC_PUSH(
			    &names, decode_part(&line->arena, strrchr((*grant)->object, '.') + 1));
	return names;
}

static void
add_privileges(struct buf *out, struct line *line)
{
	bool has_all = (line->privileges & PRIVILEGES_ALL) == PRIVILEGES_ALL;
	size_t start = out->len;

	if (has_all)
		buf_add_text(out, "ALL PRIVILEGES");
	for (size_t i = 0; privilege_names[i]; i++) {
		strings columns = columns_with(line, 1U << i);

		if (!has_all && line->privileges & 1U << i)
			buf_printf(out, "%s%s", out->len > start ? ", " : "", privilege_names[i]);
		if (columns.count)
			buf_printf(out, "%s%s (", out->len > start ? ", " : "", privilege_names[i]);
		for (size_t k = 0; k < columns.count; k++) {
			add_quoted(out, columns.items[k]);
			buf_add_text(out, k + 1 < columns.count ? ", " : ")");
		}
		VEC_FREE(&columns);
	}
	if (out->len == start)
		buf_add_text(out, "USAGE");
}

static void
add_statement(struct buf *out, struct line *line)
{
	const char *grantee = (*line->first)->grantee;
	bool is_of_role = grantee_is_role(line->object);

	buf_add_text(out, "GRANT ");
	if (is_of_role) {
		add_quoted(out, grantee_name(line->object));
	} else {
		add_privileges(out, line);
		buf_printf(out, " ON %s", spell_object(&line->arena, line->object));
	}
	buf_add_text(out, " TO ");
	if (text_equal(grantee, GRANTEE_PUBLIC))
		buf_add_text(out, "PUBLIC");
	else
		add_quoted(out, grantee_name(grantee));
	if (line->privileges & PRIVILEGE_GRANT)
		buf_add_text(out, is_of_role ? " WITH ADMIN OPTION" : " WITH GRANT OPTION");
}

static void
put_privileges(struct buf *record, struct line *line)
{
	json_put_text(record, "on", line->object);
	json_open_array(record, "privileges");
	for (size_t i = 0; privilege_names[i]; i++)
		if (line->privileges & 1U << i)
			json_put_text(record, NULL, privilege_names[i]);
	json_close_array(record);
	if (!is_on_column(line->end[-1]))
		return;
	json_open_object(record, "columns");
	for (size_t i = 0; privilege_names[i]; i++) {
		strings columns = columns_with(line, 1U << i);

		json_put_strings(record, privilege_names[i], &columns);
		VEC_FREE(&columns);
	}
	json_close_object(record);
}

static void
put_line(struct line *line, struct output *out)
{
	const struct grant *grant = *line->first;
	struct buf *record = output_open_record(out, "grant");
	struct buf statement = {0};

	json_put_text(record, "source", grant->writer);
	json_put_text(record, "grantee", grantee_name(grant->grantee));
	json_put_text(
	    record, "type", arena_copy(&line->arena, grant->grantee, strcspn(grant->grantee, ":")));
	if (grantee_is_role(line->object))
		json_put_text(record, "role", grantee_name(line->object));
	else
		put_privileges(record, line);
	json_put_bool(record, "grantable", line->privileges & PRIVILEGE_GRANT);
	add_statement(&statement, line);
	json_put_text(record, "statement", statement.data);
	output_close_record(out);
	buf_free(&statement);
}

static bool
joins(const struct line *line, const struct grant *grant)
{
	return is_on_column(grant) && object_level_of(line->object) == OBJECT_LEVEL_TABLE &&
	    object_is_within(grant->object, line->object) &&
	    text_equal(grant->grantee, (*line->first)->grantee) &&
	    text_equal(grant->writer, (*line->first)->writer);
}

void
spell_grants(const grant_list *grants, struct output *out)
{
	for (size_t i = 0; i < grants->count;) {
		const struct grant *grant = grants->items[i];
		struct line line = {.first = grants->items + i++, .object = grant->object};

		if (is_on_column(grant))
			line.object = arena_copy(&line.arena, grant->object,
			    (size_t)(strrchr(grant->object, '.') - grant->object));
		else
			line.privileges = grant->privileges;
		while (i < grants->count && joins(&line, grants->items[i]))
			i++;
		line.end = grants->items + i;
		put_line(&line, out);
		arena_free(&line.arena);
	}
}
