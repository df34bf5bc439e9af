#include "query/witnesses.h"

#include "base/text.h"
#include "query/steps.h"

/* Copies whether each of some subjects meets a condition. `parts` are NULL, or theirs. */
static int
judge_page(struct catalog *c, const struct condition *condition, const struct subject *subjects,
    size_t count, struct parts *parts, bool *meets, struct error *e)
{
	struct filter filter = {.condition = condition};
	struct sample sample = {.catalog = c};

	if (parts && parts->all.count)
		sample_borrow_parts(&sample, parts);
	for (size_t i = 0; i < count; i++)
		VEC_PUSH(&sample.subjects, subjects[i]);
	const bool *verdicts = filter_judge(&filter, &sample, e);

	if (verdicts)
		memcpy(meets, verdicts, count);
	sample_free(&sample);
	filter_free(&filter);
	return verdicts ? 0 : -1;
}

static int
gather_ends(struct sample *s, const struct condition *some, const bool *holds, strings *found,
    struct error *e)
{
	subject_list from = {0};
	struct links links = {0};

	for (size_t i = 0; i < s->subjects.count; i++)
		VEC_PUSH(&from, holds[i] ? s->subjects.items[i] : (struct subject){0});
	int result = links_follow(&links, s->catalog, &some->step, &from, e);
	bool *meets = arena_alloc(&s->arena, links.ends.count + 1);

	for (size_t first = 0; result == 0 && first < links.ends.count; first += SAMPLE_SIZE) {
		size_t left = links.ends.count - first;

		result = judge_page(s->catalog, some->operands, links.ends.items + first,
		    left < SAMPLE_SIZE ? left : SAMPLE_SIZE, &links.fields, meets + first, e);
	}
	VEC_EACH(link, &links.all)
		if (meets[link->to])
			VEC_PUSH(&found[link->from],
			    name_urn(&s->arena, links.ends.items[link->to].name));
	links_free(&links);
	VEC_FREE(&from);
	return result;
}

/* `holds` marks the subjects for which the condition is true, and needed. */
static int
gather(
    struct sample *s, const struct condition *c, const bool *holds, strings *found, struct error *e)
{
	if (c->kind == CONDITION_SOME)
		return gather_ends(s, c, holds, found, e);
	if (c->kind != CONDITION_AND && c->kind != CONDITION_OR)
		return 0;
	for (const struct condition *operand = c->operands; operand; operand = operand->next) {
		if (!condition_takes_steps(operand))
			continue;
		bool *both =
		    memset(arena_take(&s->arena, s->subjects.count), true, s->subjects.count);

		if (c->kind == CONDITION_OR &&
		    judge_page(s->catalog, operand, s->subjects.items, s->subjects.count, NULL,
			both, e) < 0)
			return -1;
		for (size_t i = 0; i < s->subjects.count; i++)
			both[i] &= holds[i];
		if (gather(s, operand, both, found, e) < 0)
			return -1;
	}
	return 0;
}

strings *
witnesses_find(struct sample *s, const struct condition *condition, struct error *e)
{
	size_t count = s->subjects.count;
	strings *found = mem_alloc((count + 1) * sizeof *found);
	const bool *all = memset(arena_take(&s->arena, count + 1), true, count);

	if (condition && gather(s, condition, all, found, e) < 0) {
		witnesses_free(found, s);
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		VEC_SORT_DISTINCT(&found[i], strings_compare);
	return found;
}

void
witnesses_free(strings *witnesses, const struct sample *s)
{
	for (size_t i = 0; witnesses && i < s->subjects.count; i++)
		VEC_FREE(&witnesses[i]);
	free(witnesses);
}
