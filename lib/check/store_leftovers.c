/* What deletions and renames have left behind. */
#include "check/store_steps.h"

#include <inttypes.h>

#include "base/text.h"
#include "check/finding.h"
#include "io/json_write.h"
#include "store/tiers.h"

/* One writer's facts that lie dormant for want of one entity or column. */
struct leftover {
	const char *code;
	struct name name;
	const char *writer;
	const char *builder; /* of the first of them that has one */
	int64_t count;
	bool needs_parse; /* all of them would go with a new parse */
};

struct sweep {
	struct store_check *check;
	struct keyset keys;
	VEC(struct leftover) leftovers;
	struct keyset curated; /* the ids of entities */
	struct buf key;
};

/* Whether a command makes the fact anew from others, so that nobody's work is in it. */
static bool
is_derived(const struct catalog *c, const struct fact *fact)
{
	return sources_kind(&c->sources, fact->writer)->rank == RANK_DERIVED ||
	    (!fact_is_relation(fact) &&
		json_is_true(json_get(dictionary_aspect(fact->label), "derived")));
}

static void
note_curation(struct sweep *s, const struct entity *entity, const struct fact *fact)
{
	if (entity && fact->origin <= ORIGIN_MANUAL && !name_is_of(entity->name, fact->writer))
		keyset_add(&s->curated, &entity->id, sizeof entity->id);
}

static bool
is_curated(const struct sweep *s, const struct entity *entity)
{
	return keyset_find(&s->curated, &entity->id, sizeof entity->id) != KEYSET_NONE;
}

static struct leftover
find_missing_end(struct catalog *c, const struct entity *entity, struct name name)
{
	if (entity && !entity_is_live(entity))
		return (struct leftover){.code = "orphan", .name = name_of_root(entity->name)};
	if (entity && !catalog_allows_part(c, entity, name.part))
		return (struct leftover){.code = "gone_column", .name = name};
	return (struct leftover){0};
}

/* Its code is NULL if the fact is live. */
static struct leftover
classify(struct catalog *c, const struct stored_fact *stored)
{
	const struct fact *fact = &stored->fact;

	if (stored->ends.builder && !entity_is_live(stored->ends.builder))
		return (struct leftover){
		    .code = "dead_builder", .name = name_of_root(fact->builder)};
	struct leftover found = find_missing_end(c, stored->ends.subject, fact->subject);

	if (!found.code)
		return find_missing_end(c, stored->ends.dst, fact->dst);
	if (!fact_is_relation(fact))
		found.code = "orphan";
	return found;
}

/* A run's relations are history, and stay true of tables and jobs that have gone since. */
static bool
is_of_run(const struct stored_fact *stored)
{
	const struct entity *anchor = stored->ends.anchor;

	return fact_is_relation(&stored->fact) && entity_is_live(anchor) &&
	    name_is(name_of_root(anchor->name), "run");
}

static void
add_leftover(struct sweep *s, struct leftover found, const struct fact *fact)
{
	struct arena *arena = &s->check->arena;

	buf_clear(&s->key);
	buf_printf(
	    &s->key, "%s %s %s %s", found.code, found.name.root, found.name.part, fact->writer);
	uint32_t number = keyset_add(&s->keys, s->key.data, s->key.len);

	if (number == s->leftovers.count) {
		found.name.part = arena_strdup(arena, found.name.part);
		found.writer = arena_strdup(arena, fact->writer);
		VEC_PUSH(&s->leftovers, found);
	}
	struct leftover *leftover = &s->leftovers.items[number];

	leftover->count++;
	leftover->needs_parse &= found.needs_parse;
	if (!leftover->builder)
		leftover->builder = fact->builder;
}

static void
put_deletion(struct batch_writer *batch, struct fact fact)
{
	fact.op = OP_DELETE;
	fact_open_record(&batch->out->text, &fact);
	output_close_record(batch->out);
	batch->count++;
}

static void
take_fact(struct sweep *s, const struct stored_fact *stored)
{
	struct store_check *c = s->check;
	const struct fact *fact = &stored->fact;

	if (is_derived(&c->catalog, fact))
		return;
	note_curation(s, stored->ends.subject, fact);
	note_curation(s, stored->ends.dst, fact);
	struct leftover found = classify(&c->catalog, stored);

	if (!found.code || is_of_run(stored) || strings_contain(&c->options->skipped, found.code))
		return;
	const struct builder_parse *parse = fact->origin == ORIGIN_SQL_PARSE && stored->ends.builder
	    ? parses_find(&c->parses, stored->ends.builder, fact->writer)
	    : NULL;

	/* The SQL really names what is missing, and a new parse would make the same edge. */
	if (parse && parse->state != PARSE_STALE)
		return;
	found.needs_parse = parse != NULL;
	if (!c->options->deletions)
		add_leftover(s, found, fact);
	else if (!found.needs_parse)
		put_deletion(&c->batch, *fact);
}

static int
take_page(struct sweep *s, const struct fact_scan *scan, struct error *e)
{
	id_list tables = {0};

	VEC_EACH(stored, &scan->page) {
		if (stored->fact.subject.part[0])
			VEC_PUSH(&tables, stored->ends.subject->id);
		if (stored->ends.dst && stored->fact.dst.part[0])
			VEC_PUSH(&tables, stored->ends.dst->id);
	}
	int result = catalog_read_fields(&s->check->catalog, &tables, e);

	VEC_FREE(&tables);
	if (result < 0)
		return -1;
	VEC_EACH(stored, &scan->page)
		take_fact(s, stored);
	return 0;
}

static int
sweep_scan(struct sweep *s, struct fact_scan scan, struct error *e)
{
	int found;

	scan.entities = &s->check->catalog.entities;
	while ((found = fact_scan_next(&scan, e)) > 0 && (found = take_page(s, &scan, e)) == 0)
		continue;
	fact_scan_close(&scan);
	return found;
}

/* The aspect `run` of a live run is no leftover, and there are millions. */
static int
sweep_facts(struct sweep *s, struct error *e)
{
	const struct fact_scan others = {.table = FACT_ASPECTS, .but_label = RUN_ASPECT};
	const struct fact_scan dead_runs = {.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &s->check->dead_runs,
	    .label = RUN_ASPECT};

	if (sweep_scan(s, others, e) < 0 || sweep_scan(s, dead_runs, e) < 0)
		return -1;
	return sweep_scan(s, (struct fact_scan){.table = FACT_RELATIONS}, e);
}

#define DELETE_THEM "meta-check store --deletions | meta-load"

static const char *
advice_for(const struct leftover *leftover)
{
	if (leftover->needs_parse)
		return "run: meta-lineage parse --stale | meta-load";
	if (text_equal(leftover->code, "orphan"))
		return "if it has a successor, run: meta-admin move OLD NEW; else: " DELETE_THEM;
	return "if it will not return, run: " DELETE_THEM;
}

static void
report_leftover(struct store_check *c, const struct leftover *leftover)
{
	bool is_builder = text_equal(leftover->code, "dead_builder");
	bool may_return = !leftover->needs_parse && !text_equal(leftover->writer, WRITER_MANUAL);
	struct buf *record = finding_open(&c->batch, leftover->name, leftover->code,
	    "%s, and \"%s\" still has %" PRId64 " %s%s %s; %s%s",
	    leftover->name.part[0] ? "the schema lacks this column" : "its source does not list it",
	    leftover->writer, leftover->count,
	    text_equal(leftover->code, "orphan") ? "fact" : "edge", leftover->count == 1 ? "" : "s",
	    is_builder ? "built by it" : "naming it", advice_for(leftover),
	    may_return ? "; and mend that writer, whose next load may name it again" : "");

	json_put_text(record, "writer", leftover->writer);
	json_put_int(record, "facts", leftover->count);
	if (leftover->builder && !is_builder)
		name_put(record, "builder", name_of_root(leftover->builder));
	output_close_record(c->batch.out);
}

static void
judge_reuse(struct sweep *s, const struct entity *renamed, const struct entity *holder)
{
	struct store_check *c = s->check;

	if (!entity_is_live(renamed) || !entity_is_live(holder) || !is_curated(s, renamed) ||
	    is_curated(s, holder))
		return;
	const char *from = name_urn(&c->arena, name_of_root(renamed->name));
	struct buf *record = finding_open(&c->batch, name_of_root(holder->name), "name_reused",
	    "the name is in use again, and its curation has followed a rename to %s; if that belongs"
	    " with the name, run: meta-admin move %s %s; else give the new one curation of its own",
	    from, from, name_urn(&c->arena, name_of_root(holder->name)));

	json_put_text(record, "renamed_to", from);
	output_close_record(c->batch.out);
}

static int
check_reused_names(struct sweep *s, struct error *e)
{
	struct catalog *catalog = &s->check->catalog;
	struct store *store = &catalog->store;
	struct statement select = {0};
	int found;

	statement_add(&select,
	    "SELECT DISTINCT was.id, holder.id FROM mp_entity was"
	    " JOIN mp_entity holder ON holder.name = was.name AND holder.id <> was.id"
	    " WHERE was.rev_to <= %jd AND (was.flags & %jd) <> 0"
	    " AND holder.rev_from <= %jd AND holder.rev_to > %jd ORDER BY 2, 1",
	    store->revision, (int64_t)ENTITY_WAS_DESCRIBED, store->revision, store->revision);
	struct db_rows *rows = store_query(store, &select, e);

	while ((found = store_next(store, rows, e)) > 0)
		judge_reuse(s, entities_get(&catalog->entities, db_int(rows, 0)),
		    entities_get(&catalog->entities, db_int(rows, 1)));
	db_finish(rows);
	statement_free(&select);
	return found;
}

int
store_check_leftovers(struct store_check *c, struct error *e)
{
	struct sweep s = {.check = c};
	int result = sweep_facts(&s, e);

	VEC_EACH(leftover, &s.leftovers)
		report_leftover(c, leftover);
	if (result == 0 && store_check_wants(c, "name_reused"))
		result = check_reused_names(&s, e);
	keyset_free(&s.keys);
	VEC_FREE(&s.leftovers);
	keyset_free(&s.curated);
	buf_free(&s.key);
	return result;
}
