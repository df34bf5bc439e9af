/* The steps that cross stored relations. */
#include "query/steps.h"

static const struct crossing lineage[][STEP_MOST_CROSSINGS] = {
    [STEP_UPSTREAM] = {{"derives", SIDE_DST, SIDE_SRC}, {"depends_on", SIDE_DST, SIDE_SRC}},
    [STEP_DOWNSTREAM] = {{"derives", SIDE_SRC, SIDE_DST}, {"depends_on", SIDE_SRC, SIDE_DST}},
    [STEP_PRODUCER] = {{"derives", SIDE_DST, SIDE_BUILDER}, {"produces", SIDE_DST, SIDE_SRC}},
    [STEP_CONSUMER] = {{"derives", SIDE_SRC, SIDE_BUILDER}, {"consumes", SIDE_DST, SIDE_SRC}},
    [STEP_INPUTS] = {{"derives", SIDE_BUILDER, SIDE_SRC}, {"consumes", SIDE_SRC, SIDE_DST}},
    [STEP_OUTPUTS] = {{"derives", SIDE_BUILDER, SIDE_DST}, {"produces", SIDE_SRC, SIDE_DST}},
};

struct crosser {
	struct links *links;
	const struct step *step;
	struct starts starts;
	struct arena arena;
};

size_t
step_crossings(const struct step *step, struct crossing crossings[STEP_MOST_CROSSINGS])
{
	if (step->kind < COUNT_OF(lineage)) {
		memcpy(crossings, lineage[step->kind], sizeof lineage[0]);
		return STEP_MOST_CROSSINGS;
	}
	if (step->kind == STEP_FORWARD)
		crossings[0] = (struct crossing){step->label, SIDE_SRC, SIDE_DST};
	else if (step->kind == STEP_REVERSE)
		crossings[0] = (struct crossing){step->label, SIDE_DST, SIDE_SRC};
	else
		return 0;
	return 1;
}

static struct subject
subject_at(const struct stored_fact *edge, enum side side)
{
	if (side == SIDE_SRC)
		return (struct subject){edge->ends.subject, edge->fact.subject, NULL};
	if (side == SIDE_DST)
		return (struct subject){edge->ends.dst, edge->fact.dst, NULL};
	return edge->ends.builder ? subject_of(edge->ends.builder) : (struct subject){0};
}

/* What a run reads or writes, its job does. */
static struct subject
job_of(struct crosser *x, struct subject doer)
{
	struct subject job = {0};

	arena_reset(&x->arena);
	if (name_is(doer.name, "run") && name_parent(&x->arena, doer.name, &job.name))
		return job;
	return doer;
}

static void
cross_edge(struct crosser *x, const struct crossing *way, const struct stored_fact *edge)
{
	enum step_kind kind = x->step->kind;
	struct subject start = subject_at(edge, way->from);
	struct subject end = subject_at(edge, way->to);
	bool is_indirect = edge->fact.digest.flags & RELATION_INDIRECT;

	if (!start.entity || !end.entity || edge->fact.digest.flags & RELATION_SUPPRESS)
		return;
	if (kind == STEP_FORWARD || kind == STEP_REVERSE) {
		starts_link(&x->starts, start.name, x->links, end);
		return;
	}
	/* A view builds its own edges, and is no producer of itself. */
	if ((kind == STEP_PRODUCER || kind == STEP_OUTPUTS) && start.entity == end.entity)
		return;
	/* An edge between parts is also one between their tables. */
	struct subject whole = subject_of(end.entity);

	if (kind == STEP_PRODUCER || kind == STEP_CONSUMER)
		end = whole = job_of(x, whole);
	if (start.name.part[0] && (!is_indirect || kind == STEP_CONSUMER))
		starts_link(&x->starts, start.name, x->links, end);
	starts_link(&x->starts, name_of_root(start.name.root), x->links, whole);
}

static int
cross(struct crosser *x, struct catalog *c, const struct crossing *way, const id_list *ids,
    struct error *e)
{
	/* A builder is its edge's anchor. */
	static const enum fact_key keys[] = {FACTS_BY_SUBJECT, FACTS_BY_DST, FACTS_BY_ANCHOR};
	struct fact_scan scan = {
	    .table = FACT_RELATIONS, .key = keys[way->from], .ids = ids, .label = way->type};
	int found;

	while ((found = catalog_scan_shown(c, &scan, e)) > 0)
		VEC_EACH(edge, &scan.page)
			cross_edge(x, way, edge);
	fact_scan_close(&scan);
	return found;
}

static bool
has_shortcut(const struct catalog *c, const struct step *step, const subject_list *from)
{
	VEC_EACH(subject, from)
		if (subject->entity && subject->name.part[0])
			return false;
	return c->list_neighbours && (step->kind == STEP_UPSTREAM || step->kind == STEP_DOWNSTREAM);
}

static int
take_shortcut(struct links *links, struct catalog *c, bool is_upstream, const subject_list *from,
    struct error *e)
{
	id_list ends = {0};
	id_list starts = {0}; /* for each end, the index of its subject */
	id_list unread = {0};
	int result = 0;

	for (size_t i = 0; result == 0 && i < from->count; i++) {
		const struct entity *start = from->items[i].entity;

		if (start)
			result = c->list_neighbours(
			    c->neighbours_context, start->id, is_upstream, &ends, e);
		while (starts.count < ends.count)
			VEC_PUSH(&starts, (int64_t)i);
	}
	VEC_EACH(id, &ends)
		VEC_PUSH(&unread, *id);
	if (result == 0)
		result = entities_fetch(&c->entities, &unread, e);
	for (size_t i = 0; result == 0 && i < starts.count; i++) {
		struct entity *end = entities_get(&c->entities, ends.items[i]);

		if (entity_is_live(end))
			links_add(links, (size_t)starts.items[i], subject_of(end));
	}
	VEC_FREE(&ends);
	VEC_FREE(&starts);
	VEC_FREE(&unread);
	return result;
}

int
links_cross(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e)
{
	struct crosser x = {.links = links, .step = step};
	struct crossing ways[STEP_MOST_CROSSINGS];
	size_t count = step_crossings(step, ways);
	id_list ids = {0};
	int result = 0;

	if (has_shortcut(c, step, from))
		return take_shortcut(links, c, step->kind == STEP_UPSTREAM, from, e);
	starts_fill(&x.starts, from);
	VEC_EACH(subject, from)
		if (subject->entity)
			VEC_PUSH(&ids, subject->entity->id);
	id_list_sort(&ids);
	for (size_t i = 0; result == 0 && i < count; i++)
		result = cross(&x, c, &ways[i], &ids, e);
	VEC_FREE(&ids);
	starts_free(&x.starts);
	arena_free(&x.arena);
	return result;
}
