/* Keeps links, and chains steps. */
#include "query/steps.h"

#include "base/text.h"

void
subject_key(struct buf *key, struct name name)
{
	buf_clear(key);
	buf_add(key, name.root, strlen(name.root) + 1);
	buf_add_text(key, name.part);
}

/* Returns the index of an end, and copies its texts. */
static uint32_t
links_end(struct links *links, struct subject end)
{
	subject_key(&links->key, end.name);
	uint32_t number = keyset_add(&links->seen, links->key.data, links->key.len);

	if (number < links->ends.count)
		return number;
	end.name.root = end.entity ? end.entity->name : arena_strdup(&links->arena, end.name.root);
	end.name.part = end.name.part[0] ? arena_strdup(&links->arena, end.name.part) : "";
	VEC_PUSH(&links->ends, end);
	return number;
}

void
links_add(struct links *links, size_t from, struct subject end)
{
	const struct link link = {(uint32_t)from, links_end(links, end)};

	VEC_PUSH(&links->all, link);
}

void
starts_fill(struct starts *s, const subject_list *from)
{
	for (uint32_t i = 0; i < from->count; i++) {
		VEC_PUSH(&s->previous, KEYSET_NONE);
		if (!from->items[i].name.root)
			continue;
		subject_key(&s->key, from->items[i].name);
		uint32_t number = keyset_add(&s->names, s->key.data, s->key.len);

		while (number >= s->last.count)
			VEC_PUSH(&s->last, KEYSET_NONE);
		s->previous.items[i] = s->last.items[number];
		s->last.items[number] = i;
	}
}

void
starts_link(struct starts *s, struct name name, struct links *links, struct subject end)
{
	subject_key(&s->key, name);
	uint32_t number = keyset_find(&s->names, s->key.data, s->key.len);

	if (number == KEYSET_NONE)
		return;
	for (uint32_t i = s->last.items[number]; i != KEYSET_NONE; i = s->previous.items[i])
		links_add(links, i, end);
}

void
starts_free(struct starts *s)
{
	keyset_free(&s->names);
	VEC_FREE(&s->last);
	VEC_FREE(&s->previous);
	buf_free(&s->key);
}

/* Gives their entities to the ends that have only a name. */
static int
links_look_up(struct links *links, struct catalog *c, struct error *e)
{
	struct keyset roots = {0};

	VEC_EACH(end, &links->ends)
		if (!end->entity)
			keyset_add_text(&roots, end->name.root);
	struct name_use *uses = mem_alloc((keyset_count(&roots) + 1) * sizeof *uses);
	int result = entities_look_up(&c->entities, &roots, uses, e);

	VEC_EACH(end, &links->ends) {
		if (end->entity)
			continue;
		struct entity *holder = uses[keyset_find_text(&roots, end->name.root)].holder;

		end->entity = entity_is_live(holder) ? holder : NULL;
	}
	free(uses);
	keyset_free(&roots);
	return result;
}

struct placed {
	struct subject end;
	uint32_t number;
};

static int
compare_roots(const void *a, const void *b)
{
	const struct placed *left = a;
	const struct placed *right = b;
	int order = strcmp(left->end.name.root, right->end.name.root);

	return order ? order : (left->number > right->number) - (left->number < right->number);
}

static int
compare_names(const void *a, const void *b)
{
	const struct name *left = &((const struct placed *)a)->end.name;
	const struct name *right = &((const struct placed *)b)->end.name;
	int order = strcmp(left->root, right->root);

	return order ? order : strcmp(left->part, right->part);
}

static int
compare_links(const void *a, const void *b)
{
	const struct link *left = a;
	const struct link *right = b;

	if (left->from != right->from)
		return left->from < right->from ? -1 : 1;
	return (left->to > right->to) - (left->to < right->to);
}

/* The order must not depend on the engine, which gives relations in any. */
static void
sort_ends(struct links *links, bool keeps_fields_order)
{
	VEC(struct placed) placed = {0};
	uint32_t *places = mem_alloc((links->ends.count + 1) * sizeof *places);

	for (uint32_t i = 0; i < links->ends.count; i++)
		VEC_PUSH(&placed, ((struct placed){links->ends.items[i], i}));
	VEC_SORT(&placed, keeps_fields_order ? compare_roots : compare_names);
	for (uint32_t i = 0; i < placed.count; i++) {
		links->ends.items[i] = placed.items[i].end;
		places[placed.items[i].number] = i;
	}
	VEC_EACH(link, &links->all)
		link->to = places[link->to];
	free(places);
	VEC_FREE(&placed);
}

static int
follow_ends(struct links *links, const char *member, const subject_list *from, struct error *e)
{
	for (size_t i = 0; i < from->count; i++) {
		const char *urn = json_get_text(from->items[i].record, member);
		struct subject end = {0};

		if (urn && name_parse(&links->arena, urn, &end.name, e) < 0)
			return -1;
		if (urn)
			links_add(links, i, end);
	}
	return 0;
}

static int
follow(struct links *links, struct catalog *c, const struct step *step, const subject_list *from,
    struct error *e)
{
	bool is_containment = step->label && text_equal(step->label, "contains");

	if (step->kind == STEP_END)
		return follow_ends(links, step->label, from, e);
	if (step->kind == STEP_PARENT || step->kind == STEP_ANCESTOR)
		return links_ascend(links, c, step, from, e);
	if (step->kind == STEP_CHILDREN || step->kind == STEP_FIELDS)
		return links_descend(links, c, step, from, e);
	if (links_cross(links, c, step, from, e) < 0)
		return -1;
	if (is_containment && step->kind == STEP_FORWARD)
		return links_descend(links, c, &(struct step){.kind = STEP_CHILDREN}, from, e);
	if (is_containment)
		return links_ascend(links, c, &(struct step){.kind = STEP_PARENT}, from, e);
	return 0;
}

static int
follow_from_twins(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e)
{
	subject_list all = {0};
	owner_list owners = {0};

	VEC_EACH(subject, from)
		VEC_PUSH(&all, *subject);
	int result = subjects_add_twins(&all, c, &owners, e);

	if (result == 0)
		result = follow(links, c, step, &all, e);
	VEC_EACH(link, &links->all)
		if (link->from < owners.count)
			link->from = owners.items[link->from];
	VEC_FREE(&all);
	VEC_FREE(&owners);
	return result;
}

int
links_follow(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e)
{
	if ((step_starts_at_jobs(step) ? follow_from_twins : follow)(links, c, step, from, e) < 0 ||
	    links_look_up(links, c, e) < 0)
		return -1;
	if (step_leads_to_jobs(step) && links_add_twins(links, c, e) < 0)
		return -1;
	sort_ends(links, step->kind == STEP_FIELDS || step->kind == STEP_CHILDREN);
	VEC_SORT_DISTINCT(&links->all, compare_links);
	return 0;
}

/* Makes `next`, which starts at the ends of `links`, start where those do. */
static void
chain(const struct links *links, struct links *next)
{
	struct links chained = {0};
	size_t *first = mem_alloc((links->ends.count + 1) * sizeof *first);
	uint32_t *reached_by = mem_alloc((next->ends.count + 1) * sizeof *reached_by);

	VEC_EACH(link, &next->all)
		first[link->from + 1]++;
	for (size_t i = 0; i < links->ends.count; i++)
		first[i + 1] += first[i];
	VEC_EACH(link, &links->all) {
		for (size_t i = first[link->to]; i < first[link->to + 1]; i++) {
			uint32_t to = next->all.items[i].to;

			if (reached_by[to] != link->from + 1)
				VEC_PUSH(&chained.all, ((struct link){link->from, to}));
			reached_by[to] = link->from + 1;
		}
	}
	VEC_FREE(&next->all);
	next->all = chained.all;
	VEC_SORT_DISTINCT(&next->all, compare_links);
	free(first);
	free(reached_by);
}

int
links_follow_all(struct links *links, struct catalog *c, const struct step *steps, size_t count,
    const subject_list *from, struct error *e)
{
	int result = 0;

	for (uint32_t i = 0; i < from->count; i++) {
		VEC_PUSH(&links->ends, from->items[i]);
		VEC_PUSH(&links->all, ((struct link){i, i}));
	}
	for (size_t i = 0; result == 0 && i < count; i++) {
		struct links next = {0};

		result = links_follow(&next, c, &steps[i], &links->ends, e);
		if (result == 0)
			chain(links, &next);
		links_free(links);
		*links = next;
	}
	return result;
}

void
links_free(struct links *links)
{
	VEC_FREE(&links->ends);
	VEC_FREE(&links->all);
	parts_free(&links->fields);
	keyset_free(&links->seen);
	buf_free(&links->key);
	arena_free(&links->arena);
	*links = (struct links){0};
}
