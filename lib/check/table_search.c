#include "check/table_search.h"

#include <ctype.h>

#include "base/text.h"
#include "model/name.h"

static bool
is_in_word(char c)
{
	return c & 0x80 || c == '_' || isalnum((unsigned char)c);
}

static size_t
word_length(const char *text)
{
	size_t len = 0;

	while (is_in_word(text[len]))
		len++;
	return len;
}

static const char *
lower(struct table_search *s, const char *text)
{
	buf_clear(&s->text);
	text_add_lower(&s->text, text, strlen(text));
	return buf_text(&s->text);
}

void
table_search_add(struct table_search *s, const char *root, int64_t id)
{
	struct arena *arena = &s->arena;
	struct error ignored;
	struct urn urn;

	if (!name_is(name_of_root(root), "tab") || urn_parse(arena, root, &urn, &ignored) < 0)
		return;
	struct sought table = {.id = id};

	table.db = arena_strdup(arena, lower(s, urn.parts[1]));
	table.name = arena_strdup(arena, lower(s, urn.parts[2]));
	while (*table.name && !is_in_word(*table.name))
		table.name++;
	uint32_t number = keyset_add(&s->words, table.name, word_length(table.name));

	if (number == s->firsts.count)
		VEC_PUSH(&s->firsts, 0);
	table.next = s->firsts.items[number];
	VEC_PUSH(&s->tables, table);
	s->firsts.items[number] = (uint32_t)s->tables.count;
}

/* Whether the name at `at` follows a dot and a plain word that is not its database. */
static bool
is_of_another_db(const char *text, const char *at, const char *db)
{
	at -= at > text && strchr("`\"", at[-1]);
	if (at == text || *--at != '.')
		return false;
	at -= at > text && strchr("`\"", at[-1]);
	const char *start = at;
	size_t db_len = strlen(db);

	while (start > text && is_in_word(start[-1]))
		start--;
	if (start == at || (start > text && strchr("$}]", start[-1])))
		return false;
	return (size_t)(at - text) < db_len || strncmp(at - db_len, db, db_len) != 0 ||
	    at - db_len > start;
}

/* The word at `at` is the start of a name that a variable ends, or is empty after a database. */
static void
find_by_start(const struct table_search *s, const char *at, size_t len, id_list *found)
{
	const char *text = s->text.data;
	const char *dot = at - (at > text && strchr("`\"", at[-1]));

	if (len == 0 && (dot - text < 2 || dot[-1] != '.' || dot[-2] == '}'))
		return;
	VEC_EACH(table, &s->tables)
		if (strncmp(table->name, at, len) == 0 && !is_of_another_db(text, at, table->db))
			VEC_PUSH(found, table->id);
}

void
table_search_run(struct table_search *s, const char *sql, size_t sql_len, id_list *found)
{
	buf_clear(&s->text);
	text_add_lower(&s->text, sql, sql_len);
	const char *text = buf_text(&s->text);

	for (const char *at = text; *at;) {
		size_t len = word_length(at);
		uint32_t number = len ? keyset_find(&s->words, at, len) : KEYSET_NONE;
		uint32_t next = number == KEYSET_NONE ? 0 : s->firsts.items[number];

		for (; next; next = s->tables.items[next - 1].next) {
			const struct sought *table = &s->tables.items[next - 1];

			if (text_starts(at, table->name) && !is_of_another_db(text, at, table->db))
				VEC_PUSH(found, table->id);
		}
		if (s->takes_starts && (at[len] == '$' || at[len] == '{'))
			find_by_start(s, at, len, found);
		at += len ? len : 1;
	}
}

void
table_search_free(struct table_search *s)
{
	keyset_free(&s->words);
	VEC_FREE(&s->firsts);
	VEC_FREE(&s->tables);
	buf_free(&s->text);
	arena_free(&s->arena);
}
