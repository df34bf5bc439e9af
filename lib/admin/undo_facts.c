#include "admin/undo_steps.h"
#include "base/text.h"

/* A fact in one state. Its row is 0 if there was none. */
struct version {
	int64_t row;
	uint64_t hash;
};

/* A fact that the load added, changed or deleted. */
struct change {
	struct version before;
	struct version after;
	struct version now;
};

struct reversal {
	struct undo *undo;
	enum fact_table table;
	struct keyset keys;
	VEC(struct change) changes; /* by the key's number */
	id_list subjects;
	struct buf scratch;
};

typedef int change_step(
    struct reversal *r, const struct stored_fact *stored, struct change *change, struct error *e);

static bool
is_same(struct version a, struct version b)
{
	return a.row && b.row ? a.hash == b.hash : a.row == b.row;
}

static bool
is_reversible(const struct change *change)
{
	return is_same(change->now, change->after) && !is_same(change->now, change->before);
}

static bool
is_overwritten(const struct change *change)
{
	return !is_same(change->now, change->after) && !is_same(change->now, change->before);
}

/* The facts of an entity that has since been merged are with the one that took its name. */
static int
bring_forward(struct undo *u, struct entity **end, struct error *e)
{
	struct entity *now = entities_get(u->now, (*end)->id);
	struct keyset names = {0};
	struct name_use use = {0};
	int result = 0;

	if (!now->name[0] && !amendment_touch(u->amendment, now)->stored.name[0]) {
		keyset_add_text(&names, (*end)->name);
		result = entities_look_up(u->now, &names, &use, e);
		keyset_free(&names);
		now = use.holder ? use.holder : use.former;
	}
	*end = now;
	return result;
}

/* Gives a fact of the past its present entities. Returns 1, 0 if one of them is gone, or -1. */
static int
bring_fact_forward(struct undo *u, struct stored_fact *stored, struct error *e)
{
	struct fact_ends *ends = &stored->ends;
	struct entity **all[] = {&ends->subject, &ends->dst, &ends->builder, &ends->anchor};

	for (size_t i = 0; i < COUNT_OF(all); i++) {
		if (!*all[i])
			continue;
		if (bring_forward(u, all[i], e) < 0)
			return -1;
		if (!*all[i])
			return 0;
	}
	return 1;
}

static int
fetch_present(struct undo *u, const struct fact_scan *scan, struct error *e)
{
	id_list ids = {0};

	VEC_EACH(of_fact, &scan->page_ids)
		for (size_t i = 0; i < COUNT_OF(of_fact->of); i++)
			if (of_fact->of[i])
				VEC_PUSH(&ids, of_fact->of[i]);
	int result = entities_fetch(u->now, &ids, e);

	VEC_FREE(&ids);
	return result;
}

static struct change *
find_change(struct reversal *r, const struct stored_fact *stored, bool may_add)
{
	struct fact_identity key = fact_identify(&r->scratch, &stored->fact, &stored->ends);

	if (may_add && keyset_insert(&r->keys, &key, sizeof key)) {
		VEC_PUSH(&r->subjects, stored->ends.subject->id);
		return VEC_ADD(&r->changes);
	}
	uint32_t number = keyset_find(&r->keys, &key, sizeof key);

	return number == KEYSET_NONE ? NULL : &r->changes.items[number];
}

static int
visit_past(struct reversal *r, struct fact_scan scan, change_step *step, struct error *e)
{
	int found;

	scan.table = r->table;
	scan.key = FACTS_BY_ROW;
	while ((found = fact_scan_next(&scan, e)) > 0) {
		found = fetch_present(r->undo, &scan, e);
		VEC_EACH(stored, &scan.page)
			if (found >= 0 && (found = bring_fact_forward(r->undo, stored, e)) > 0)
				found = step(r, stored, find_change(r, stored, true), e);
		if (found < 0)
			break;
	}
	fact_scan_close(&scan);
	return found;
}

static struct version
version_of(const struct stored_fact *stored)
{
	return (struct version){stored->row, stored->fact.digest.hash};
}

/* Where a merge has given two facts one key, the rows' order leaves the newer. */
static int
note_before(
    struct reversal *r, const struct stored_fact *stored, struct change *change, struct error *e)
{
	(void)r;
	(void)e;
	change->before = version_of(stored);
	return 0;
}

static int
note_after(
    struct reversal *r, const struct stored_fact *stored, struct change *change, struct error *e)
{
	(void)r;
	(void)e;
	change->after = version_of(stored);
	return 0;
}

static const char *
last_name(struct undo *u, struct entity *entity)
{
	if (!entity)
		return NULL;
	return entity->name[0] ? entity->name : amendment_touch(u->amendment, entity)->stored.name;
}

/* The fact, with the names that its entities will have, or had last. */
static struct fact
as_shown(struct undo *u, const struct stored_fact *stored)
{
	struct fact fact = stored->fact;

	fact.subject.root = last_name(u, stored->ends.subject);
	fact.dst.root = last_name(u, stored->ends.dst);
	fact.builder = last_name(u, stored->ends.builder);
	return fact;
}

static void
keep(struct undo *u, const struct stored_fact *stored, const char *why)
{
	const struct fact fact = as_shown(u, stored);
	const int64_t *id = &stored->ends.subject->id;

	if (fact_is_own_aspect(&fact) && text_equal(fact.label, "properties"))
		keyset_add(&u->kept, id, sizeof *id);
	amendment_put_problem(u->amendment, fact_anchor(&fact), &fact, "overwritten", why);
}

static int
take_away(void *context, const struct stored_fact *stored, struct error *e)
{
	struct reversal *r = context;
	struct undo *u = r->undo;
	struct change *change = find_change(r, stored, false);

	(void)e;
	if (!change)
		return 0;
	change->now = version_of(stored);
	if (is_overwritten(change))
		keep(u, stored, "a later load has written it again");
	if (!is_reversible(change))
		return 0;
	amendment_remove(u->amendment, stored);
	if (!change->before.row) {
		const struct fact fact = as_shown(u, stored);

		amendment_show(u->amendment, &fact, OP_DELETE);
		u->counts.deleted++;
	}
	return 0;
}

/* One aspect of its source's would bring an entity back to life. Returns 1, 0, or -1. */
static int
was_dropped_since(struct undo *u, const struct stored_fact *stored, struct error *e)
{
	struct entity *now = stored->ends.subject;
	id_list ids = {0};

	if (!fact_is_own_aspect(&stored->fact) || now->flags & ENTITY_DESCRIBED)
		return 0;
	VEC_PUSH(&ids, now->id);
	int result = entities_fetch(&u->after.entities, &ids, e);
	const struct entity *after = entities_get(&u->after.entities, now->id);

	VEC_FREE(&ids);
	return result < 0 ? -1 : after && after->flags & ENTITY_DESCRIBED;
}

static int
put_back(
    struct reversal *r, const struct stored_fact *stored, struct change *change, struct error *e)
{
	struct undo *u = r->undo;

	if (stored->row != change->before.row || (change->now.row && !is_reversible(change)))
		return 0;
	int is_gone = is_overwritten(change) ? 1 : was_dropped_since(u, stored, e);

	if (is_gone > 0)
		keep(u, stored, "a later load has deleted it");
	if (is_gone)
		return is_gone;
	const struct fact fact = as_shown(u, stored);

	amendment_show(u->amendment, &fact, change->now.row ? OP_CHANGE : OP_ADD);
	*(change->now.row ? &u->counts.changed : &u->counts.added) += 1;
	return amendment_add(u->amendment, &stored->fact, &stored->ends, e);
}

static int
reverse(struct reversal *r, id_list *added, id_list *closed, struct error *e)
{
	struct undo *u = r->undo;
	struct fact_scan before = {.entities = &u->before.entities, .ids = closed};
	const struct fact_scan after = {.entities = &u->after.entities, .ids = added};
	struct fact_scan now = {
	    .entities = u->now, .table = r->table, .key = FACTS_BY_SUBJECT, .ids = &r->subjects};

	if (history_rows(&u->after.store, &u->start, r->table, added, closed, e) < 0 ||
	    visit_past(r, before, note_before, e) < 0 || visit_past(r, after, note_after, e) < 0)
		return -1;
	id_list_sort(&r->subjects);
	if (facts_visit(&now, take_away, r, e) < 0)
		return -1;
	before.with_values = true;
	return visit_past(r, before, put_back, e);
}

int
undo_facts(struct undo *u, enum fact_table table, struct error *e)
{
	struct reversal r = {.undo = u, .table = table};
	id_list added = {0};
	id_list closed = {0};
	int result = reverse(&r, &added, &closed, e);

	VEC_FREE(&added);
	VEC_FREE(&closed);
	keyset_free(&r.keys);
	VEC_FREE(&r.changes);
	VEC_FREE(&r.subjects);
	buf_free(&r.scratch);
	return result;
}
