#include "sync/plan.h"

#include "base/progress.h"
#include "base/text.h"
#include "sync/permit.h"
#include "sync/plan_steps.h"

bool
fact_is_definition(const struct fact *fact)
{
	return !fact_is_relation(fact) && !fact->subject.part[0] &&
	    (text_equal(fact->label, "properties") || text_equal(fact->label, "sql"));
}

bool
fact_is_derived_for_part(const struct sources *sources, const struct fact *fact)
{
	return !fact_is_relation(fact) && fact->subject.part[0] &&
	    sources_kind(sources, fact->writer)->rank == RANK_DERIVED;
}

struct member *
plan_member(struct plan *p, const struct entity *entity)
{
	while (p->members.count <= entity->number)
		(void)VEC_ADD(&p->members);
	return &p->members.items[entity->number];
}

static bool
lists_own(const struct scope *scope, const void *root)
{
	return coverage_counts(scope) && scope_admits(scope, name_of_root(root));
}

bool
plan_is_covered(struct plan *p, const struct entity *entity)
{
	/* One that was undone or merged has no name for a scope to cover. */
	if (!entity->name[0])
		return false;
	return entity->flags & ENTITY_COVERED || coverage_has(&p->coverage, entity->name) ||
	    scope_set_any(&p->scopes, name_of_root(entity->name), lists_own, entity->name);
}

bool
plan_is_described(struct plan *p, const struct entity *entity)
{
	const struct member *member = plan_member(p, entity);

	if (member->own_aspects)
		return true;
	return member->loses_aspect ? member->keeps_own_aspect : entity->flags & ENTITY_DESCRIBED;
}

struct scope_question {
	const struct fact *fact;
	struct name place;
	size_t position;
};

static bool
deletes(const struct scope *scope, const void *context)
{
	const struct scope_question *q = context;
	const struct fact *fact = q->fact;

	return scope->deletes && text_equal(scope->writer, fact->writer) &&
	    scope_covers(scope, fact->label) &&
	    (!scope->origin || !fact_is_relation(fact) || scope->origin == fact->origin) &&
	    scope_admits(scope, q->place);
}

static bool
deletes_unfiltered(const struct scope *scope, const void *context)
{
	return patterns_are_empty(&scope->patterns) && deletes(scope, context);
}

/* A relation between other sources' entities, with no builder, lies under its writer's source. */
static bool
in_writers_scope(struct plan *p, const struct fact *fact)
{
	struct scope_question q = {.fact = fact};

	buf_clear(&p->scratch);
	buf_add_text(&p->scratch, "source:");
	urn_add_part(&p->scratch, fact->writer);
	q.place = name_of_root(buf_text(&p->scratch));
	return scope_set_any(&p->scopes, q.place, deletes_unfiltered, &q) &&
	    !scope_set_any(&p->shields, q.place, NULL, NULL);
}

bool
plan_in_scope(struct plan *p, const struct fact *fact)
{
	const struct scope_question q = {.fact = fact, .place = fact_anchor(fact)};
	bool is_foreign =
	    fact_is_relation(fact) && !fact->builder && !name_is_of(q.place.root, fact->writer);

	if (scope_set_any(&p->shields, q.place, NULL, NULL))
		return false;
	return scope_set_any(&p->scopes, q.place, deletes, &q) ||
	    (is_foreign && in_writers_scope(p, fact));
}

static bool
deletes_later(const struct scope *scope, const void *context)
{
	const struct scope_question *q = context;

	return ((const struct unit_scope *)scope)->position >= q->position && deletes(scope, q);
}

static bool
is_deleted_later(const struct plan_reader *r)
{
	if (r->plan->deletions.entries.count == 0)
		return false;
	const struct scope_question q = {&r->fact, fact_anchor(&r->fact), r->spool.position};

	return scope_set_any(&r->plan->deletions, q.place, deletes_later, &q);
}

int
plan_read(struct plan_reader *r, struct error *e)
{
	struct sources *sources = &r->plan->sources;
	struct fact *fact = &r->fact;

	if (!r->spool.spool)
		r->spool = unit_reader(r->plan->unit);
	int found = unit_read_fact(&r->spool, fact, e);

	if (found <= 0)
		return found;
	r->ordinal++;
	arena_reset(&r->arena);
	fact->subject = sources_spell(sources, &r->arena, fact->subject);
	if (fact->dst.root)
		fact->dst = sources_spell(sources, &r->arena, fact->dst);
	if (fact->builder)
		fact->builder = sources_spell(sources, &r->arena, name_of_root(fact->builder)).root;
	if (is_deleted_later(r))
		fact->op = OP_DELETE;
	return 1;
}

static struct entity *
entity_named(const struct plan *p, const char *root)
{
	return root ? p->namings.items[keyset_find_text(&p->names, root)].entity : NULL;
}

bool
plan_find_ends(struct plan_reader *r)
{
	const struct fact *fact = &r->fact;
	struct fact_ends *ends = &r->ends;
	const char *anchor = fact_anchor(fact).root;

	ends->subject = entity_named(r->plan, fact->subject.root);
	ends->dst = entity_named(r->plan, fact->dst.root);
	ends->builder = entity_named(r->plan, fact->builder);
	ends->anchor = anchor == fact->subject.root ? ends->subject : ends->dst;
	if (fact->builder)
		ends->anchor = ends->builder;
	return ends->subject && (ends->dst || !fact->dst.root) && (ends->builder || !fact->builder);
}

struct entry *
plan_find_entry(struct plan *p, const struct fact *fact, const struct fact_ends *ends)
{
	struct fact_identity key = fact_identify(&p->scratch, fact, ends);
	uint32_t number = keyset_find(&p->keys, &key, PLAN_KEY_SIZE);

	return number == KEYSET_NONE ? NULL : &p->entries.items[number];
}

int
plan_next_write(struct plan_reader *r, struct error *e)
{
	const struct counts *counts = &r->plan->counts;
	int found = 0;

	while (counts->added + counts->changed > 0 && (found = plan_read(r, e)) > 0) {
		if (r->fact.op == OP_DELETE || !plan_find_ends(r))
			continue;
		r->entry = plan_find_entry(r->plan, &r->fact, &r->ends);
		if (r->entry->ordinal == r->ordinal && !r->entry->is_unchanged)
			break;
	}
	return found;
}

void
plan_reader_close(struct plan_reader *r)
{
	spool_reader_free(&r->spool);
	arena_free(&r->arena);
}

static bool
can_lie_under(const struct entity_type *type, struct name ancestor)
{
	while (!name_is(ancestor, type->name) && type->parent)
		type = dictionary_type(type->parent, strlen(type->parent));
	return name_is(ancestor, type->name);
}

void
plan_add_prefixes(struct plan *p, const char *root, const struct scope *scope, strings *prefixes)
{
	const struct entity_type *type;

	if (name_is(name_of_root(root), "tab"))
		return;
	for (size_t i = 0; (type = dictionary_type_at(i)); i++)
		if (can_lie_under(type, name_of_root(root)) &&
		    (!type->listed_by || scope_covers(scope, type->listed_by)))
			VEC_PUSH(prefixes,
			    arena_printf(&p->arena, "%s%s.", type->name, strchr(root, ':')));
}

static void
spell_name(struct plan *p, struct name *name)
{
	if (name->root)
		*name = sources_spell(&p->sources, &p->arena, *name);
}

static void
index_scopes(struct plan *p)
{
	VEC_EACH(item, &p->unit->scopes) {
		struct scope *scope = &(*item)->scope;

		spell_name(p, &scope->under);
		scope_set_add(&p->scopes, scope);
		if ((*item)->is_deletion)
			scope_set_add(&p->deletions, scope);
	}
	VEC_EACH(shield, &p->unit->shields) {
		spell_name(p, &(*shield)->under);
		scope_set_add(&p->shields, *shield);
	}
}

/*
 * Reads the entities that come under a scope for the first time, so that their flags are set. A
 * scope over one entity is not worth a row: that entity's flag says all.
 */
static int
extend_coverage(struct plan *p, struct error *e)
{
	strings prefixes = {0};
	entity_list found = {0};

	VEC_EACH(item, &p->unit->scopes) {
		const struct scope *scope = &(*item)->scope;

		if (!coverage_counts(scope) || (*item)->is_deletion || scope->only ||
		    name_is(scope->under, "tab") || !coverage_add(&p->coverage, scope))
			continue;
		plan_add_prefixes(p, scope->under.root, scope, &prefixes);
	}
	int result = entities_list_each(&p->entities, &prefixes, &found, e);

	VEC_FREE(&prefixes);
	VEC_FREE(&found);
	return result;
}

void
counts_add(struct counts *total, const struct counts *counts)
{
	total->added += counts->added;
	total->changed += counts->changed;
	total->renamed += counts->renamed;
	total->deleted += counts->deleted;
	total->unchanged += counts->unchanged;
	total->problems += counts->problems;
	total->held += counts->held;
}

static void
count_entries(struct plan *p)
{
	struct counts *counts = &p->counts;
	double dropped_by_diff = json_number(json_get(p->unit->end, "unchanged"), 0);

	VEC_EACH(entry, &p->entries) {
		if (entry->is_unchanged || (entry->deletes && !entry->old_row))
			counts->unchanged++;
		else if (!entry->deletes)
			*(entry->old_row ? &counts->changed : &counts->added) += 1;
	}
	if (dropped_by_diff > 0 && dropped_by_diff < UINT32_MAX)
		counts->unchanged += (int64_t)dropped_by_diff;
	counts->renamed = (int64_t)p->renames.count;
	counts->deleted = (int64_t)p->removals.count;
	counts->problems = (int64_t)(p->unit->problems.count + p->refusals.count);
}

int
plan_make(struct plan *p, struct unit *unit, struct store *store, const struct registry *registry,
    struct error *e)
{
	progress_stage("comparing with the store", PROGRESS_ROWS_READ);
	*p = (struct plan){.unit = unit,
	    .entities = {.store = store, .sees_all = true},
	    .coverage.sees_all = true};
	if (sources_read(&p->sources, store, registry, e) < 0 ||
	    coverage_read(&p->coverage, store, e) < 0)
		return -1;
	VEC_EACH(description, &unit->descriptions)
		sources_learn(&p->sources, description);
	if (permit_names(store, &p->sources, unit, false, e) < 0)
		return -1;
	index_scopes(p);
	if (plan_resolve_names(p, e) < 0 || extend_coverage(p, e) < 0 || plan_match(p, e) < 0 ||
	    plan_follow_removals(p, e) < 0)
		return -1;
	count_entries(p);
	return permit_plan_sight(p, e) < 0 ? error_wrap(e, "%s", unit->place) : 0;
}

void
plan_free(struct plan *p)
{
	entities_forget(&p->entities);
	sources_free(&p->sources);
	coverage_free(&p->coverage);
	scope_set_free(&p->scopes);
	scope_set_free(&p->shields);
	scope_set_free(&p->deletions);
	keyset_free(&p->names);
	keyset_free(&p->keys);
	free(p->uses);
	VEC_FREE(&p->namings);
	VEC_FREE(&p->members);
	VEC_FREE(&p->entries);
	VEC_FREE(&p->renames);
	VEC_FREE(&p->removals);
	VEC_FREE(&p->refusals);
	arena_free(&p->arena);
	buf_free(&p->scratch);
}
