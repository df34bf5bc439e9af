/*
 * Compares a unit's facts with the store's, by key and hash. A writer with a wide scope has all of
 * its facts read, in the tiers that the scope bears on; otherwise only those of the entities that
 * the unit names.
 */
#include "base/text.h"
#include "store/tiers.h"
#include "sync/plan_steps.h"

enum {
	/* Past this many scopes that need a search of their own, one scan is quicker. */
	MOST_SEARCHED_SCOPES = 200,
};

struct matcher {
	struct plan *plan;
	struct writer_reach {
		unsigned whole_tiers[FACT_TABLES];
		size_t searches;
	} * writers;
	id_list anchors[FACT_TABLES];
	struct keyset parts;  /* that the unit's aspects are about, until there are too many */
	bool needs_all_parts; /* a scope lies over some of the anchors' aspects */
	bool needs_partitions;
};

/* The writer must be one of the unit's. */
static struct writer_reach *
reach_of(const struct matcher *m, const char *writer)
{
	return &m->writers[keyset_find_text(&m->plan->unit->writers, writer)];
}

static bool
covers_table(const struct scope *scope, enum fact_table table)
{
	VEC_EACH(label, &scope->covers)
		if ((dictionary_relation(*label) != NULL) == (table == FACT_RELATIONS))
			return true;
	return scope->covers_all;
}

static bool
may_list_partitions(const struct scope *scope)
{
	if (scope->only && !name_is(scope->under, "partition"))
		return false;
	return scope->types.count == 0 || strings_contain(&scope->types, "partition");
}

/* The tiers in which the scope may delete. */
static unsigned
tiers_under(const struct scope *scope, enum fact_table table)
{
	if (!covers_table(scope, table))
		return 0;
	if (table == FACT_RELATIONS)
		return TIER_ASSETS;
	return TIER_ASSETS | (scope_covers(scope, RUN_ASPECT) ? TIER_RUNS : 0) |
	    (may_list_partitions(scope) ? TIER_PARTITIONS : 0);
}

static bool
needs_search(const struct scope *scope)
{
	return !scope->only && !name_is(name_of_root(scope->under.root), "tab");
}

static void
choose_whole_scans(struct matcher *m)
{
	VEC_EACH(item, &m->plan->unit->scopes) {
		const struct scope *scope = &(*item)->scope;
		struct writer_reach *reach = reach_of(m, scope->writer);

		if (!scope->deletes)
			continue;
		bool is_wide = !scope->under.root || name_is(scope->under, "source") ||
		    (needs_search(scope) && ++reach->searches > MOST_SEARCHED_SCOPES);

		for (enum fact_table table = 0; is_wide && table < FACT_TABLES; table++)
			reach->whole_tiers[table] |= tiers_under(scope, table);
	}
}

/* Of the tiers, those that no scan of all the writer's facts reads. */
static unsigned
tiers_left(const struct matcher *m, enum fact_table table, const char *writer, unsigned tiers)
{
	return tiers & ~reach_of(m, writer)->whole_tiers[table];
}

static void
want(struct matcher *m, enum fact_table table, unsigned tiers, const struct entity *anchor)
{
	id_list *ids = &m->anchors[table];

	if (!tiers || !anchor || !anchor->row)
		return;
	m->needs_partitions |= tiers != TIER_ASSETS;
	if (ids->count == 0 || ids->items[ids->count - 1] != anchor->id)
		VEC_PUSH(ids, anchor->id);
}

/* Wants the entities that the deleting scopes lie over. */
static int
want_scopes(struct matcher *m, enum fact_table table, struct error *e)
{
	struct plan *p = m->plan;
	strings prefixes = {0};
	entity_list found = {0};
	unsigned searched = 0;

	VEC_EACH(item, &p->unit->scopes) {
		const struct scope *scope = &(*item)->scope;
		unsigned tiers = scope->deletes
		    ? tiers_left(m, table, scope->writer, tiers_under(scope, table))
		    : 0;

		if (!tiers)
			continue;
		m->needs_all_parts |= table == FACT_ASPECTS;
		want(m, table, tiers,
		    p->uses[keyset_find_text(&p->names, scope->under.root)].holder);
		if (!needs_search(scope))
			continue;
		plan_add_prefixes(p, scope->under.root, scope, &prefixes);
		searched |= tiers;
	}
	int result = entities_list_each(&p->entities, &prefixes, &found, e);

	VEC_EACH(entity, &found)
		want(m, table, searched, *entity);
	VEC_FREE(&prefixes);
	VEC_FREE(&found);
	return result;
}

/* `step` is 1 for a write, and -1 when a later record deletes it again. */
static void
count_write(struct plan *p, const struct plan_reader *r, int step)
{
	const struct entity *ends[] = {r->ends.subject, r->ends.dst, r->ends.builder};

	for (size_t i = 0; i < COUNT_OF(ends); i++)
		if (ends[i])
			plan_member(p, ends[i])->mentions += step;
	if (fact_is_own_aspect(&r->fact))
		plan_member(p, r->ends.subject)->own_aspects += step;
	if (fact_is_definition(&r->fact))
		plan_member(p, r->ends.subject)->definitions += step;
}

static void
add_entry(struct plan *p, const struct plan_reader *r)
{
	const struct fact *fact = &r->fact;
	struct fact_identity key = fact_identify(&p->scratch, fact, &r->ends);
	uint32_t number = keyset_add(&p->keys, &key, PLAN_KEY_SIZE);
	bool deletes = fact->op == OP_DELETE;

	if (number == p->entries.count)
		VEC_ADD(&p->entries)->deletes = true;
	struct entry *entry = &p->entries.items[number];

	if (entry->deletes != deletes)
		count_write(p, r, deletes ? -1 : 1);
	*entry =
	    (struct entry){.hash = fact->digest.hash, .ordinal = r->ordinal, .deletes = deletes};
	if (fact->digest.flags & RELATION_SUPPRESS)
		plan_member(p, r->ends.subject)->suppresses = true;
	if (fact->digest.identity && !deletes && fact_is_own_aspect(fact))
		plan_member(p, r->ends.subject)->identity = fact->digest.identity;
}

static int
add_entries(struct matcher *m, struct error *e)
{
	struct plan_reader r = {.plan = m->plan};
	int found;

	while ((found = plan_read(&r, e)) > 0) {
		if (!plan_find_ends(&r)) {
			m->plan->counts.unchanged++;
			continue;
		}
		add_entry(m->plan, &r);
		if (!fact_is_relation(&r.fact) && keyset_count(&m->parts) <= STORE_MOST_IDS)
			keyset_add_text(&m->parts, r.fact.subject.part);
		enum fact_table table = fact_table_of(&r.fact);

		want(m, table, tiers_left(m, table, r.fact.writer, fact_tier(&r.fact)),
		    r.ends.anchor);
	}
	plan_reader_close(&r);
	return found;
}

void
plan_remove(struct plan *p, const struct stored_fact *stored)
{
	const struct entity *ends[] = {
	    stored->ends.subject, stored->ends.dst, stored->ends.builder};
	struct removal *removal = VEC_ADD(&p->removals);

	removal->row = stored->row;
	for (size_t i = 0; i < COUNT_OF(ends); i++)
		removal->ends[i] = ends[i] ? ends[i]->number + 1 : 0;
	removal->anchor = stored->ends.anchor->number;
	removal->writer = keyset_find_text(&p->unit->writers, stored->fact.writer);
	removal->is_relation = fact_is_relation(&stored->fact);
	removal->is_definition = fact_is_definition(&stored->fact);
}

/* A deletion by a table's new name also means the fact of a stand-in that had that name. */
static struct entry *
find_entry(struct plan *p, const struct stored_fact *stored)
{
	struct fact_ends ends = stored->ends;

	if (p->renames.count == 0 || !plan_move_ends(p, &ends))
		return plan_find_entry(p, &stored->fact, &ends);
	struct entry *entry = plan_find_entry(p, &stored->fact, &ends);

	return entry && entry->deletes ? entry : NULL;
}

static void
match(struct plan *p, const struct stored_fact *stored)
{
	struct entry *entry = find_entry(p, stored);

	if (entry) {
		entry->old_row = stored->row;
		entry->is_unchanged = !entry->deletes && entry->hash == stored->fact.digest.hash;
	}
	if (entry ? entry->deletes : plan_in_scope(p, &stored->fact))
		plan_remove(p, stored);
}

static int
match_scan(const struct matcher *m, struct fact_scan *scan, struct error *e)
{
	int found;

	scan->entities = &m->plan->entities;
	while ((found = fact_scan_next(scan, e)) > 0) {
		VEC_EACH(stored, &scan->page) {
			uint32_t writer =
			    keyset_find_text(&m->plan->unit->writers, stored->fact.writer);

			if (writer != KEYSET_NONE &&
			    (scan->key == FACTS_ALL ||
				!(m->writers[writer].whole_tiers[scan->table] &
				    fact_tier(&stored->fact))))
				match(m->plan, stored);
		}
	}
	fact_scan_close(scan);
	return found;
}

/* Lists the parts to search for, if that is quicker than to read all of the anchors' aspects. */
static strings
few_parts(const struct matcher *m)
{
	size_t count = keyset_count(&m->parts);
	bool are_few = count == 1 || count * m->anchors[FACT_ASPECTS].count <= STORE_MOST_IDS;
	strings parts = {0};

	for (uint32_t i = 0; are_few && !m->needs_all_parts && i < count; i++)
		VEC_PUSH(&parts, keyset_key(&m->parts, i));
	return parts;
}

static struct fact_scan
scan_of_writer(enum fact_table table, const char *writer, unsigned tiers)
{
	struct fact_scan scan = {.table = table, .writer = writer};

	if (table == FACT_ASPECTS && !(tiers & TIER_RUNS))
		scan.but_label = RUN_ASPECT;
	if (table == FACT_ASPECTS && !(tiers & TIER_PARTITIONS))
		scan.part_prefix = BUT_PARTITIONS;
	return scan;
}

static int
match_table(struct matcher *m, enum fact_table table, struct error *e)
{
	const struct keyset *writers = &m->plan->unit->writers;
	struct fact_scan named = {.table = table,
	    .key = FACTS_BY_ANCHOR,
	    .ids = &m->anchors[table],
	    .part_prefix = table == FACT_ASPECTS && !m->needs_partitions ? BUT_PARTITIONS : NULL,
	    .writer = keyset_count(writers) == 1 ? keyset_key(writers, 0) : NULL};

	for (uint32_t i = 0; i < keyset_count(writers); i++) {
		unsigned tiers = m->writers[i].whole_tiers[table];
		struct fact_scan whole = scan_of_writer(table, keyset_key(writers, i), tiers);

		if (tiers && match_scan(m, &whole, e) < 0)
			return -1;
	}
	id_list_sort(&m->anchors[table]);
	strings parts = few_parts(m);

	if (table == FACT_ASPECTS && parts.count)
		named.parts = &parts;
	int result = match_scan(m, &named, e);

	VEC_FREE(&parts);
	return result;
}

static void
want_stand_ins(struct matcher *m)
{
	VEC_EACH(entity, &m->plan->entities.all)
		if (plan_member(m->plan, *entity)->merged_into)
			for (enum fact_table table = 0; table < FACT_TABLES; table++)
				want(m, table, ALL_TIERS, *entity);
}

static int
match_all(struct matcher *m, struct error *e)
{
	choose_whole_scans(m);
	want_stand_ins(m);
	if (add_entries(m, e) < 0 || want_scopes(m, FACT_ASPECTS, e) < 0 ||
	    want_scopes(m, FACT_RELATIONS, e) < 0)
		return -1;
	return match_table(m, FACT_ASPECTS, e) < 0 ? -1 : match_table(m, FACT_RELATIONS, e);
}

int
plan_match(struct plan *p, struct error *e)
{
	struct matcher m = {
	    .plan = p, .writers = mem_alloc(keyset_count(&p->unit->writers) * sizeof *m.writers)};
	int result = match_all(&m, e);

	free(m.writers);
	keyset_free(&m.parts);
	VEC_FREE(&m.anchors[FACT_ASPECTS]);
	VEC_FREE(&m.anchors[FACT_RELATIONS]);
	return result;
}
