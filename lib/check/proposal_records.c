/* A proposal from the plan that meta-load would make, so a pull serves as well as its diff. */
#include "base/text.h"
#include "check/proposal.h"
#include "query/aspects.h"
#include "store/history.h"
#include "store/loads.h"
#include "sync/load.h"

struct new_schema {
	struct entity *table;
	const char *writer;
	const char *value;
};

struct reader {
	struct proposal *proposal;
	struct catalog *catalog;
	int64_t last_stored; /* higher ids are of entities that the input makes */
	struct plan plan;
	VEC(struct new_schema) schemas;
	VEC(struct fate) parsed;
};

/*
 * What a schema takes the place of: its writer's last, else the one that readers see. But what a
 * third party knows of a table changes nothing of what the table's own source has said.
 */
static const char *
old_schema(struct aspects *stored, const struct entity *table, const struct new_schema *schema)
{
	struct opinion_range range = aspects_find(stored, table, "", "schema");

	for (const struct opinion *o = range.first; o != range.end; o++)
		if (text_equal(o->writer, schema->writer))
			return o->value;
	bool is_outranked = table->flags & ENTITY_DESCRIBED &&
	    !name_is_of(table->name, schema->writer) && !text_equal(schema->writer, "manual");

	return range.first == range.end || is_outranked ? NULL : range.first->value;
}

static int
take_schemas(struct reader *r, struct error *e)
{
	struct aspects stored = {0};
	id_list ids = {0};

	VEC_EACH(schema, &r->schemas)
		VEC_PUSH(&ids, schema->table->id);
	id_list_sort(&ids);
	int result = aspects_read(&stored, r->catalog, &ids, NULL, "schema", e);

	VEC_EACH(schema, &r->schemas) {
		const struct entity *table = entities_get(&r->catalog->entities, schema->table->id);
		const char *old = table ? old_schema(&stored, table, schema) : NULL;

		if (old)
			proposal_compare(r->proposal, r->catalog, table, old, schema->value);
	}
	aspects_free(&stored);
	VEC_FREE(&ids);
	return result;
}

static void
note_aspect(struct reader *r, const struct fact *fact, struct entity *subject)
{
	struct arena *arena = &r->proposal->arena;
	struct fate fate = {.reader = subject->id};
	struct error ignored;
	bool is_new = subject->id > r->last_stored;

	if (text_equal(fact->label, "schema") && !is_new) {
		VEC_PUSH(&r->schemas,
		    ((struct new_schema){subject, arena_strdup(&r->plan.arena, fact->writer),
			arena_strdup(&r->plan.arena, fact->value)}));
	} else if (text_equal(fact->label, "sql")) {
		fate.kind = is_new ? FATE_NONE : FATE_UNRESOLVED;
		fate.sql = arena_strdup(arena, fact->value);
		proposal_set_fate(r->proposal, fate);
	} else if (text_equal(fact->label, "parse")) {
		fate.parse = json_parse(
		    arena, arena_strdup(arena, fact->value), strlen(fact->value), &ignored);
		VEC_PUSH(&r->parsed, fate);
	}
}

static void
note_edge(struct reader *r, const struct fact *fact, const struct fact_ends *ends)
{
	bool consumes = text_equal(fact->label, "consumes");

	if (fact->origin != ORIGIN_SQL_PARSE || !ends->builder ||
	    ends->builder->id > r->last_stored || !(consumes || text_equal(fact->label, "derives")))
		return;
	VEC_PUSH(&r->proposal->new_reads,
	    ((struct new_read){ends->builder->id, (consumes ? ends->dst : ends->subject)->id,
		arena_strdup(
		    &r->proposal->arena, consumes ? fact->dst.part : fact->subject.part)}));
}

/*
 * A new parse of old SQL is no new fate: it is what the change has made of that reader. A reader
 * that the input adds counts only if its parse has failed, and the catalog then knows it for a
 * while.
 */
static void
take_parses(struct reader *r)
{
	VEC_EACH(parsed, &r->parsed) {
		struct fate fate = proposal_fate(r->proposal, parsed->reader);
		const char *state = json_get_text(parsed->parse, "state");
		bool is_ok = state && text_equal(state, "ok");

		if (!fate.sql)
			continue;
		r->proposal->is_partly_read |= !is_ok;
		if (is_ok && fate.reader <= r->last_stored) {
			fate.kind = FATE_REWRITTEN;
			fate.parse = parsed->parse;
		} else if (!is_ok && fate.kind == FATE_NONE) {
			fate.kind = FATE_UNRESOLVED;
			entities_add(&r->catalog->entities, fate.reader,
			    entities_get(&r->plan.entities, fate.reader)->name);
		}
		proposal_set_fate(r->proposal, fate);
	}
}

static int
take_writes(struct reader *r, struct error *e)
{
	struct plan_reader write = {.plan = &r->plan};
	int found;

	while ((found = plan_next_write(&write, e)) > 0) {
		if (fact_is_relation(&write.fact))
			note_edge(r, &write.fact, &write.ends);
		else if (!write.fact.subject.part[0])
			note_aspect(r, &write.fact, write.ends.subject);
	}
	plan_reader_close(&write);
	take_parses(r);
	VEC_EACH(removal, &r->plan.removals)
		if (removal->is_relation)
			keyset_add(&r->proposal->withdrawn, &removal->row, sizeof removal->row);
	return found < 0 ? -1 : take_schemas(r, e);
}

/* No source speaks for a table written by hand, so to lose its schema is to lose its definition. */
static int
take_removed_schemas(struct reader *r, struct error *e)
{
	id_list rows = {0};
	struct fact_scan scan = {.entities = &r->plan.entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_ROW,
	    .ids = &rows,
	    .label = "schema"};
	int found;

	VEC_EACH(removal, &r->plan.removals)
		if (!removal->is_relation)
			VEC_PUSH(&rows, removal->row);
	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(old, &scan.page)
			plan_member(&r->plan, old->ends.subject)->undefined_by = "";
	fact_scan_close(&scan);
	VEC_FREE(&rows);
	return found;
}

static bool
is_dropped(struct plan *plan, const struct entity *entity)
{
	if (!entity_is_live(entity) || plan_is_described(plan, entity))
		return false;
	const struct member *member = plan_member(plan, entity);

	return plan_is_covered(plan, entity) || entity->flags & ENTITY_DESCRIBED ||
	    (member->undefined_by && !member->keeps_definition && !member->definitions);
}

/* The catalog has a renamed entity under the name that its readers know. */
static int
take_entities(struct reader *r, struct error *e)
{
	struct entities *stored = &r->catalog->entities;
	id_list renamed = {0};

	VEC_EACH(entity, &r->plan.entities.all)
		if (plan_member(&r->plan, *entity)->is_renamed)
			VEC_PUSH(&renamed, (*entity)->id);
	int result = entities_fetch(stored, &renamed, e);

	VEC_FREE(&renamed);
	VEC_EACH(entity, &r->plan.entities.all) {
		bool is_renamed = plan_member(&r->plan, *entity)->is_renamed;
		const struct entity *old = entities_get(stored, (*entity)->id);

		if (is_renamed && old)
			proposal_add(r->proposal, CHANGE_RENAMED, old, "",
			    arena_printf(
				&r->plan.arena, "to %s", strchr((*entity)->name, ':') + 1));
		else if (!is_renamed && is_dropped(&r->plan, *entity))
			proposal_add(r->proposal, CHANGE_DROPPED, *entity, "", NULL);
	}
	return result;
}

static int
take_unit(struct proposal *p, struct catalog *c, const struct registry *registry, struct unit *unit,
    int64_t last_stored, struct counts *total, struct error *e)
{
	struct reader r = {.proposal = p, .catalog = c, .last_stored = last_stored};
	struct stamps stamps = {0};
	int result = -1;

	if (stamps_read(&stamps, &c->store, e) == 0 && load_check_base(unit, &stamps, e) == 0 &&
	    plan_make(&r.plan, unit, &c->store, registry, e) == 0 && take_writes(&r, e) == 0 &&
	    take_removed_schemas(&r, e) == 0)
		result = take_entities(&r, e);
	const struct counts *counts = &r.plan.counts;

	/* One builder's failure is part of the change only with new SQL, which take_parses sees. */
	VEC_EACH(shield, &unit->shields)
		p->is_partly_read |= !(*shield)->only;
	total->problems += counts->problems;
	total->changed +=
	    counts->added + counts->changed + counts->renamed + counts->deleted + counts->held;
	stamps_free(&stamps);
	plan_free(&r.plan);
	VEC_FREE(&r.schemas);
	VEC_FREE(&r.parsed);
	return result;
}

static int
go_before_loads(struct catalog *c, const struct intake *in, struct error *e)
{
	int64_t newest = c->store.revision;
	struct load_entry load;

	VEC_EACH(item, &in->units) {
		const struct unit *unit = *item;

		/* A batch whose deletions were held has several loads. */
		for (load.revision = unit->id != NULL; load.revision;) {
			if (loads_find_batch(&c->store, unit->source ? unit->source : "", unit->id,
				&load, e) < 0)
				return -1;
			if (!load.revision)
				break;
			if (history_check_kept(&c->store, load.revision - 1, e) < 0)
				return error_wrap(e, "the input was load %jd", load.revision);
			c->store.revision = load.revision - 1;
		}
	}
	if (c->store.revision < newest) {
		notice("the input was load %jd: it is judged against the catalog before that",
		    c->store.revision + 1);
		catalog_forget(c);
	}
	return 0;
}

int
proposal_read_records(struct proposal *p, struct catalog *c, const struct registry *registry,
    char *const *paths, struct error *e)
{
	struct intake in = {0};
	struct counts total = {0};
	int64_t last_row = c->store.last_row;
	int result = intake_read(&in, paths, registry, e) < 0 ? -1 : go_before_loads(c, &in, e);

	VEC_EACH(unit, &in.units)
		if (result == 0)
			result = take_unit(p, c, registry, *unit, last_row, &total, e);
	/* A plan draws ids for the entities that it would make. */
	c->store.last_row = last_row;
	if (result == 0 && total.problems)
		notice("the input reports %jd problem%s: what could not be read is not judged",
		    total.problems, total.problems == 1 ? "" : "s");
	if (result == 0 && total.changed == 0)
		notice("the input changes nothing in the catalog as it is now");
	intake_free(&in);
	return result;
}
