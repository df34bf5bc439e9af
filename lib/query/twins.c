#include "query/twins.h"

/* Returns its number. One that is new joins those that are still to be looked at. */
static uint32_t
add(struct twins *t, int64_t id, id_list *waiting)
{
	uint32_t number = keyset_add(&t->ids, &id, sizeof id);

	if (number == t->of.count) {
		VEC_PUSH(&t->of, ((struct twin){.next = number, .leader = number}));
		VEC_PUSH(waiting, id);
	}
	return number;
}

static uint32_t
top_of(struct twins *t, uint32_t number)
{
	struct twin *of = t->of.items;

	while (of[number].leader != number) {
		of[number].leader = of[of[number].leader].leader;
		number = of[number].leader;
	}
	return number;
}

static void
join(struct twins *t, const struct stored_fact *stored, id_list *waiting)
{
	if (!name_is(stored->fact.subject, "job") || !name_is(stored->fact.dst, "job") ||
	    stored->fact.digest.flags & RELATION_SUPPRESS ||
	    stored->ends.subject == stored->ends.dst)
		return;
	uint32_t src = add(t, stored->ends.subject->id, waiting);
	uint32_t dst = add(t, stored->ends.dst->id, waiting);
	struct twin *of = t->of.items;
	uint32_t after_src = of[src].next;

	of[src].entity = stored->ends.subject;
	of[src].points = true;
	of[dst].entity = stored->ends.dst;
	if (top_of(t, src) == top_of(t, dst))
		return;
	of[top_of(t, src)].leader = top_of(t, dst);
	of[src].next = of[dst].next;
	of[dst].next = after_src;
}

static int
join_all(struct twins *t, struct catalog *c, enum fact_key key, const id_list *ids,
    id_list *waiting, struct error *e)
{
	struct fact_scan scan = {
	    .table = FACT_RELATIONS, .key = key, .ids = ids, .label = "same_as"};
	int found;

	while ((found = catalog_scan_shown(c, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			join(t, stored, waiting);
	fact_scan_close(&scan);
	return found;
}

static bool
goes_before(const struct twin *a, const struct twin *b)
{
	return a->points != b->points ? b->points : strcmp(a->entity->name, b->entity->name) < 0;
}

static void
elect(struct twins *t, uint32_t top)
{
	struct twin *of = t->of.items;
	uint32_t best = top;

	for (uint32_t at = of[top].next; at != top; at = of[at].next)
		if (goes_before(&of[at], &of[best]))
			best = at;
	of[best].leader = best;
	for (uint32_t at = of[best].next; at != best; at = of[at].next)
		of[at].leader = best;
}

static void
elect_from(struct twins *t, size_t first)
{
	VEC(uint32_t) tops = {0};

	for (uint32_t number = (uint32_t)first; number < t->of.count; number++)
		if (t->of.items[number].entity && t->of.items[number].leader == number)
			VEC_PUSH(&tops, number);
	VEC_EACH(top, &tops)
		elect(t, *top);
	VEC_FREE(&tops);
}

static int64_t
id_at(const struct twins *t, uint32_t number)
{
	int64_t id;

	memcpy(&id, keyset_key(&t->ids, number), sizeof id);
	return id;
}

/* Copies a job's ring, if it has one that is new, and appends its ids. */
static void
copy_ring(struct twins *t, int64_t job, id_list *ids)
{
	const struct twins *outline = t->outline;
	uint32_t start = keyset_find(&outline->ids, &job, sizeof job);

	if (start == KEYSET_NONE || keyset_find(&t->ids, &job, sizeof job) != KEYSET_NONE)
		return;
	uint32_t at = start;

	do {
		const struct twin *twin = &outline->of.items[at];
		uint32_t own = add(t, id_at(outline, at), ids);
		uint32_t next = add(t, id_at(outline, twin->next), ids);
		uint32_t leader = add(t, id_at(outline, twin->leader), ids);

		t->of.items[own] = (struct twin){NULL, next, leader, twin->points};
		at = twin->next;
	} while (at != start);
}

static int
copy_rings(struct twins *t, struct catalog *c, const id_list *jobs, struct error *e)
{
	uint32_t first = (uint32_t)t->of.count;
	id_list ids = {0};

	VEC_EACH(job, jobs)
		copy_ring(t, *job, &ids);
	int result = entities_fetch(&c->entities, &ids, e);

	for (uint32_t number = first; number < t->of.count; number++)
		t->of.items[number].entity = entities_get(&c->entities, id_at(t, number));
	VEC_FREE(&ids);
	return result;
}

int
twins_read(struct twins *t, struct catalog *c, const id_list *jobs, struct error *e)
{
	size_t first = t->of.count;
	id_list waiting = {0};
	int result = 0;

	if (!c->store.has_twins)
		return 0;
	if (t->outline)
		return copy_rings(t, c, jobs, e);
	VEC_EACH(id, jobs)
		add(t, *id, &waiting);
	while (result == 0 && waiting.count) {
		id_list ids = waiting;

		waiting = (id_list){0};
		id_list_sort(&ids);
		if (join_all(t, c, FACTS_BY_SUBJECT, &ids, &waiting, e) < 0 ||
		    join_all(t, c, FACTS_BY_DST, &ids, &waiting, e) < 0)
			result = -1;
		VEC_FREE(&ids);
	}
	VEC_FREE(&waiting);
	elect_from(t, first);
	return result;
}

int
twins_read_all(struct twins *t, struct catalog *c, struct error *e)
{
	id_list met = {0};
	int result = c->store.has_twins ? join_all(t, c, FACTS_ALL, NULL, &met, e) : 0;

	VEC_FREE(&met);
	elect_from(t, 0);
	return result;
}

int
twins_read_outline(struct twins *t, struct catalog *c, struct error *e)
{
	int result = twins_read_all(t, c, e);

	VEC_EACH(twin, &t->of)
		twin->entity = NULL;
	return result;
}

struct entity *
twins_leader(const struct twins *t, int64_t job)
{
	uint32_t number = keyset_find(&t->ids, &job, sizeof job);

	return number < t->of.count ? t->of.items[t->of.items[number].leader].entity : NULL;
}

void
twins_list(const struct twins *t, int64_t job, entity_list *others)
{
	uint32_t number = keyset_find(&t->ids, &job, sizeof job);

	if (number >= t->of.count)
		return;
	for (uint32_t at = t->of.items[number].next; at != number; at = t->of.items[at].next)
		VEC_PUSH(others, t->of.items[at].entity);
}

void
twins_free(struct twins *t)
{
	keyset_free(&t->ids);
	VEC_FREE(&t->of);
}
