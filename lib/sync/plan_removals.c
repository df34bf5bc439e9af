/*
 * What goes with the facts that a unit removes. When a source's verdict ends an entity, the rest
 * lies dormant and stays. Without such a verdict, the relations that would keep it alive go too.
 */
#include "base/text.h"
#include "sync/plan_steps.h"

typedef void fact_step(struct plan *p, const struct stored_fact *stored);

static int
compare_rows(const void *a, const void *b)
{
	int64_t left = ((const struct removal *)a)->row;
	int64_t right = ((const struct removal *)b)->row;

	return (left > right) - (left < right);
}

static int
visit(struct plan *p, enum fact_table table, enum fact_key key, id_list *ids, fact_step *step,
    struct error *e)
{
	/* Of aspects, only an entity's own matter here, and not those of its million partitions. */
	struct fact_scan scan = {.entities = &p->entities,
	    .table = table,
	    .key = key,
	    .ids = ids,
	    .part = table == FACT_ASPECTS ? "" : NULL};
	int found;

	id_list_sort(ids);
	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			step(p, stored);
	fact_scan_close(&scan);
	return found;
}

static void
note_kept_aspect(struct plan *p, const struct stored_fact *stored)
{
	const struct removal key = {.row = stored->row};
	struct member *member = plan_member(p, stored->ends.subject);

	if (bsearch(&key, p->removals.items, p->removals.count, sizeof key, compare_rows))
		return;
	member->keeps_own_aspect |= fact_is_own_aspect(&stored->fact);
	member->keeps_definition |= fact_is_definition(&stored->fact);
}

static int
survey_aspects(struct plan *p, struct error *e)
{
	id_list ids = {0};

	VEC_EACH(removal, &p->removals) {
		const struct entity *entity = p->entities.all.items[removal->anchor];
		struct member *member = plan_member(p, entity);

		if (removal->is_relation)
			continue;
		member->loses_aspect = true;
		if (removal->is_definition)
			member->undefined_by = keyset_key(&p->unit->writers, removal->writer);
		VEC_PUSH(&ids, entity->id);
	}
	int result = visit(p, FACT_ASPECTS, FACTS_BY_SUBJECT, &ids, note_kept_aspect, e);

	VEC_FREE(&ids);
	return result;
}

static void
remove_unless_written(struct plan *p, const struct stored_fact *stored)
{
	if (!plan_find_entry(p, &stored->fact, &stored->ends))
		plan_remove(p, stored);
}

static void
remove_if_built(struct plan *p, const struct stored_fact *stored)
{
	const struct entity *anchor = stored->ends.anchor;

	if (text_equal(stored->fact.writer, plan_member(p, anchor)->undefined_by) &&
	    (stored->ends.builder || name_is(name_of_root(anchor->name), "job")))
		remove_unless_written(p, stored);
}

/* The writer that takes away the last definition of a job or view takes its own edges with it. */
static int
remove_built_edges(struct plan *p, struct error *e)
{
	id_list ids = {0};

	VEC_EACH(entity, &p->entities.all) {
		const struct member *member = plan_member(p, *entity);

		if (member->undefined_by && !member->keeps_definition && !member->definitions &&
		    !plan_is_covered(p, *entity))
			VEC_PUSH(&ids, (*entity)->id);
	}
	int result = visit(p, FACT_RELATIONS, FACTS_BY_ANCHOR, &ids, remove_if_built, e);

	VEC_FREE(&ids);
	return result;
}

static bool
is_by(const struct scope *scope, const void *writer)
{
	return text_equal(scope->writer, writer);
}

static void
remove_if_deleted(struct plan *p, const struct stored_fact *stored)
{
	const struct fact *fact = &stored->fact;

	if (scope_set_any(&p->deletions, fact->subject, is_by, fact->writer) ||
	    scope_set_any(&p->deletions, fact->dst, is_by, fact->writer))
		remove_unless_written(p, stored);
}

/* A writer that deletes another source's entity takes back its own relations to it. */
static int
remove_mentions(struct plan *p, struct error *e)
{
	id_list ids = {0};

	VEC_EACH(item, &p->unit->scopes) {
		const struct scope *scope = &(*item)->scope;

		if (!(*item)->is_deletion || coverage_counts(scope))
			continue;
		const struct name_use *use =
		    &p->uses[keyset_find_text(&p->names, scope->under.root)];

		if (use->holder)
			VEC_PUSH(&ids, use->holder->id);
	}
	int result = visit(p, FACT_RELATIONS, FACTS_BY_SUBJECT, &ids, remove_if_deleted, e);

	if (result == 0)
		result = visit(p, FACT_RELATIONS, FACTS_BY_DST, &ids, remove_if_deleted, e);
	VEC_FREE(&ids);
	return result;
}

int
plan_follow_removals(struct plan *p, struct error *e)
{
	VEC_SORT_DISTINCT(&p->removals, compare_rows);
	size_t count = p->removals.count;

	if (survey_aspects(p, e) < 0 || remove_built_edges(p, e) < 0 || remove_mentions(p, e) < 0)
		return -1;
	if (p->removals.count > count)
		VEC_SORT_DISTINCT(&p->removals, compare_rows);
	return 0;
}
