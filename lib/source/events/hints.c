#include "source/events/hints.h"

#include <ctype.h>

#include "io/json_write.h"
#include "sql/sql.h"

/* Past these, a full pull is the quicker way, and so memory is bounded. */
enum {
	MOST_TARGETS = 100000,
	MOST_ROWS = 50000,
	MOST_ROW_BYTES = 16 << 20,
	MOST_SPELLINGS = 4,
};

bool
hints_reads_rows(const struct hints *h, const char *table)
{
	const struct connector *own = h->request->connector;

	if (own->pull)
		return own->reads_rows && own->reads_rows(table);
	/* The source's kind is unknown, so it may be any. */
	for (size_t i = 0; connectors[i]; i++)
		if (connectors[i]->reads_rows && connectors[i]->reads_rows(table))
			return true;
	return false;
}

static void
spell_row(struct buf *out, const struct json *row, const struct json *overlay)
{
	json_open_object(out, NULL);
	JSON_EACH(member, overlay)
		json_put_value(out, member->key, member);
	JSON_EACH(member, row)
		if (!json_get(overlay, member->key))
			json_put_value(out, member->key, member);
	json_close_object(out);
}

void
hints_add_row(struct hints *h, const char *database, const char *table, const struct json *row,
    const struct json *overlay)
{
	struct buf *text = &h->scratch;
	struct error ignored;

	if (h->wants_all || !json_is(row, JSON_OBJECT))
		return;
	buf_clear(text);
	spell_row(text, row, json_is(overlay, JSON_OBJECT) ? overlay : NULL);
	size_t len = text->len;

	buf_printf(text, "%s\n%s", database ? database : "", table);
	uint64_t hash = hash_bytes(text->data, text->len);

	if (!keyset_insert(&h->row_hashes, &hash, sizeof hash))
		return;
	const struct row_change change = {arena_keep(&h->arena, database),
	    arena_strdup(&h->arena, table), json_parse(&h->arena, text->data, len, &ignored)};

	VEC_PUSH(&h->request->rows, change);
	h->row_bytes += text->len;
	h->wants_all = h->request->rows.count > MOST_ROWS || h->row_bytes > MOST_ROW_BYTES;
}

bool
hints_add_name(struct hints *h, const char *database, const char *table)
{
	struct arena arena = {0};
	struct error ignored;
	struct name name;
	bool is_name = database &&
	    name_make(&arena, &name, &ignored, table ? "tab" : "db", h->request->source, database,
		table, NULL) == 0;

	if (is_name && !h->wants_all)
		pull_targets_add(&h->targets, h->request, name);
	h->wants_all |= keyset_count(&h->targets.roots) > MOST_TARGETS;
	arena_free(&arena);
	return is_name;
}

static bool
is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* The tracer folds names, and a source may keep their case: these are the ways that `sql` has. */
static strings
spellings_of(struct arena *arena, const char *name, const char *sql)
{
	size_t len = strlen(name);
	strings found = {0};

	for (const char *at = sql;
	     len && found.count < MOST_SPELLINGS && (at = strcasestr(at, name)); at += len) {
		if ((at > sql && is_in_word(at[-1])) || is_in_word(at[len]))
			continue;
		const char *spelt = arena_copy(arena, at, len);

		if (!strings_contain(&found, spelt))
			VEC_PUSH(&found, spelt);
	}
	if (found.count == 0)
		VEC_PUSH(&found, name);
	return found;
}

/* In a statement, this stands for the event's database. No real one has such a name. */
#define OWN_DATABASE "\1"

static bool
add_traced(
    struct hints *h, const char *database, const char *sql, const char *db, const char *table)
{
	struct arena arena = {0};
	bool is_own = !db || strcmp(db, OWN_DATABASE) == 0;
	strings dbs = {0};
	strings tables = {0};
	bool is_name = true;

	if (is_own)
		VEC_PUSH(&dbs, database);
	else
		dbs = spellings_of(&arena, db, sql);
	if (table)
		tables = spellings_of(&arena, table, sql);
	else
		VEC_PUSH(&tables, NULL);
	VEC_EACH(spelt_db, &dbs)
		VEC_EACH(spelt_table, &tables)
			is_name &= hints_add_name(h, *spelt_db, *spelt_table);
	VEC_FREE(&dbs);
	VEC_FREE(&tables);
	arena_free(&arena);
	return is_name;
}

static bool
add_table(struct hints *h, const char *database, const char *sql, const struct sql_table *table)
{
	return !table || add_traced(h, database, sql, table->name.db, table->name.table);
}

bool
hints_add_ddl(struct hints *h, const char *database, const char *sql)
{
	const struct sql_request request = {
	    .text = sql, .len = strlen(sql), .dialect = SQL_MYSQL, .default_db = OWN_DATABASE};

	if (!h->tracer)
		h->tracer = sql_tracer_new();
	const struct sql_lineage *traced = sql_trace(h->tracer, &request);
	bool is_whole = traced->unread_count == 0 &&
	    traced->outputs.count + traced->declarations.count + traced->changes.count > 0;

	VEC_EACH(output, &traced->outputs)
		is_whole &= add_table(h, database, sql, *output);
	VEC_EACH(declaration, &traced->declarations)
		is_whole &= add_table(h, database, sql, declaration->table);
	VEC_EACH(change, &traced->changes) {
		if (change->kind == SQL_DROP_DATABASE)
			is_whole &= add_traced(h, database, sql, change->table->name.db, NULL);
		else
			is_whole &= add_table(h, database, sql, change->table);
		is_whole &= add_table(h, database, sql, change->new_table);
	}
	return is_whole;
}

void
hints_free(struct hints *h)
{
	pull_targets_free(&h->targets);
	keyset_free(&h->row_hashes);
	if (h->tracer)
		sql_tracer_free(h->tracer);
	buf_free(&h->scratch);
	arena_free(&h->arena);
}
