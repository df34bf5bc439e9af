/* What the SQL of jobs and views needs, beyond what their edges say. */
#include "base/text.h"
#include "check/table_search.h"
#include "lineage/parse_state.h"
#include "report/need.h"
#include "report/passage.h"

struct reader {
	struct needs *needs;

	struct table_search tables;
	struct passages passages;
	struct keyset patterns; /* that have been looked for */
	id_list found;

	/* Of the script in hand. */
	uint32_t builder;
	const struct json *sql;
	enum parse_state state;
	struct arena scratch;
};

static bool
has_neighbour(struct neighbours others, uint32_t asset)
{
	VEC_EACH(other, &others)
		if (other->asset == asset)
			return true;
	return false;
}

static bool
is_linked(const struct estate *s, uint32_t builder, uint32_t table)
{
	return has_neighbour(estate_links(s, LINK_READ, builder, UP), table) ||
	    has_neighbour(estate_links(s, LINK_FLOW, builder, UP), table);
}

static void
keep_table(struct reader *r, uint32_t table, enum need_level level, enum need_reason reason)
{
	r->needs->of[table].is_open = true;
	need_raise(r->needs, table, level, reason, r->builder);
}

/* Where only some names are unresolved, the tables that the script is linked to are traced. */
static void
doubt_named(struct reader *r, const char *text)
{
	const struct estate *s = r->needs->estate;

	r->found.count = 0;
	table_search_run(&r->tables, text, strlen(text), &r->found);
	VEC_EACH(found, &r->found) {
		uint32_t table = (uint32_t)*found;
		bool is_partial = r->state == PARSE_PARTIAL;

		if (table == r->builder)
			continue;
		if (is_partial && is_linked(s, r->builder, table))
			r->needs->of[table].is_open = true;
		else if (!is_partial ||
		    !has_neighbour(estate_links(s, LINK_WRITE, r->builder, DOWN), table))
			keep_table(r, table, NEED_MAYBE, REASON_UNPARSED);
	}
}

/* A name such as dw.orders_${country} may be any table of that database that starts so. */
static void
doubt_pattern(struct reader *r, const struct token *first, const struct token *last)
{
	const char *name = last->word->lower->text;
	size_t len = strcspn(name, "${");
	const char *db = json_get_text(r->sql, "default_db");

	if (last > first)
		db = last[-2].kind == T_VARIABLE ? NULL : last[-2].word->lower->text;
	const char *key = arena_printf(&r->scratch, "%s.%.*s", db ? db : "", (int)len, name);

	if ((!db && len == 0) || !keyset_insert(&r->patterns, key, strlen(key)))
		return;
	VEC_EACH(table, &r->tables.tables)
		if (strncmp(table->name, name, len) == 0 && (!db || strcasecmp(table->db, db) == 0))
			keep_table(r, (uint32_t)table->id, NEED_MAYBE, REASON_UNPARSED);
}

static void
doubt_patterns(struct reader *r, const struct passage *passage)
{
	for (const struct token *at = passage->first; at < passage->end; at++) {
		if ((at->kind != KW_FROM && at->kind != KW_JOIN) || !token_has_word(at + 1))
			continue;
		const struct token *last = token_last_part(at + 1);

		if (strpbrk(last->word->text, "${"))
			doubt_pattern(r, at + 1, last);
	}
}

/* Rows that leave the catalog make no edge, so a job's other outputs say nothing of them. */
static void
keep_sent(struct reader *r, const struct passage *passage)
{
	uint32_t start = passage->statement->start;
	bool is_export = passage->kind == PASSAGE_EXPORT;

	r->found.count = 0;
	table_search_run(
	    &r->tables, passage->text + start, passage->end[-1].end - start, &r->found);
	VEC_EACH(table, &r->found)
		keep_table(
		    r, (uint32_t)*table, is_export ? NEED_SURE : NEED_MAYBE, REASON_BARE_QUERY);
	/* A temporary table or a variable may stand between the statement and what it reads. */
	LINKS_EACH(input, r->needs->estate, LINK_READ, r->builder, UP)
		keep_table(r, input->asset, NEED_MAYBE, REASON_BARE_QUERY);
}

static void
read_passage(void *reader, const struct passage *passage)
{
	struct reader *r = reader;
	bool fills =
	    json_get(r->sql, "target") || !estate_is(r->needs->estate, r->builder, ASSET_JOB);

	if (passage->kind == PASSAGE_EXPORT || (passage->kind == PASSAGE_QUERY && !fills))
		keep_sent(r, passage);
	if (r->state != PARSE_OK)
		doubt_patterns(r, passage);
}

static uint32_t
find_table(struct reader *r, const struct json *urn, struct name *name)
{
	struct error ignored;

	if (!json_text(urn) || name_parse(&r->scratch, urn->text, name, &ignored) < 0)
		return ASSET_NONE;
	return estate_asset_named(r->needs->estate, name->root);
}

/* Edges follow a renamed table, but the SQL goes on reading whichever has the name. */
static void
check_read(struct reader *r, const struct json *read)
{
	const struct estate *s = r->needs->estate;
	bool has_urn = read->key && text_starts(read->key, URN_PREFIX);
	uint32_t table =
	    has_urn ? estate_asset_named(s, read->key + strlen(URN_PREFIX)) : ASSET_NONE;

	if (table == ASSET_NONE || table == r->builder)
		return;
	struct need *need = &r->needs->of[table];
	uint64_t hash = json_text(read) ? strtoull(read->text, NULL, 16) : 0;

	if (!is_linked(s, r->builder, table)) {
		if (!has_neighbour(estate_links(s, LINK_WRITE, r->builder, DOWN), table))
			keep_table(r, table, NEED_MAYBE, REASON_UNPARSED);
		return;
	}
	need->is_open |= hash == 0 || (need->parsed_schema && need->parsed_schema != hash);
	need->parsed_schema = hash;
}

static void
read_parse(struct reader *r, const struct json *parse)
{
	struct name name;

	JSON_EACH(read, json_get(parse, "reads"))
		check_read(r, read);

	JSON_EACH(mention, json_get(parse, "mentions")) {
		uint32_t table = find_table(r, mention, &name);

		if (table != ASSET_NONE)
			need_field(r->needs, table, name.part);
	}
	JSON_EACH(star, json_get(parse, "stars")) {
		uint32_t from = find_table(r, json_get(star, "from"), &name);
		uint32_t to = find_table(r, json_get(star, "to"), &name);

		if (from != ASSET_NONE)
			VEC_PUSH(&r->needs->stars, ((struct asset_link){{from, to}, r->builder}));
	}
}

static const struct json *
find_parse(const struct opinion *sql, struct aspects *aspects)
{
	struct opinion_range range = aspects_find(aspects, sql->entity, "", "parse");

	for (const struct opinion *o = range.first; o != range.end; o++)
		if (text_equal(o->writer, sql->writer))
			return aspects_value(aspects, o);
	return NULL;
}

static void
read_script(struct reader *r, const struct opinion *sql, struct aspects *aspects)
{
	arena_reset(&r->scratch);
	r->builder = estate_asset_of(r->needs->estate, sql->entity);
	r->sql = aspects_value(aspects, sql);
	const char *text = json_get_text(r->sql, "text");
	const struct json *parse = find_parse(sql, aspects);

	if (r->builder == ASSET_NONE || !text)
		return;
	r->state = parse_state_of(NULL, sql->hash, parse);
	r->needs->of[r->builder].is_parsed |= r->state == PARSE_OK;
	if (r->state != PARSE_OK)
		doubt_named(r, text);
	read_parse(r, parse);
	if (r->state != PARSE_OK || passages_may_send(text))
		passages_visit(
		    &r->passages, text, json_get_text(r->sql, "dialect"), read_passage, r);
}

static void
read_scripts(void *reader, uint32_t asset, struct aspects *aspects)
{
	struct reader *r = reader;
	struct opinion_range scripts =
	    aspects_find(aspects, estate_asset(r->needs->estate, asset)->entity, "", "sql");

	for (const struct opinion *sql = scripts.first; sql != scripts.end; sql++)
		read_script(r, sql, aspects);
}

int
needs_read_sql(struct needs *n, struct error *e)
{
	static const char *const labels[] = {"sql", "parse", NULL};
	struct estate *s = n->estate;
	struct reader r = {.needs = n};

	for (uint32_t i = 0; i < s->assets.count; i++)
		if (estate_is(s, i, ASSET_TABLE))
			table_search_add(&r.tables, estate_asset(s, i)->entity->name, i);
	int result = estate_visit(
	    s, ~(1U << ASSET_LABEL | 1U << ASSET_WATCHER), labels, read_scripts, &r, e);

	table_search_free(&r.tables);
	passages_free(&r.passages);
	keyset_free(&r.patterns);
	VEC_FREE(&r.found);
	arena_free(&r.scratch);
	return result;
}
