#include "query/filter.h"

#include "query/narrow.h"
#include "query/query.h"
#include "query/steps.h"

/* In this order, AND is the least and OR the most. */
enum truth {
	IS_FALSE,
	IS_UNKNOWN,
	IS_TRUE,
};

/* Each of these sets the truth of the subjects that are `open`, and may set the others'. */
struct question {
	struct filter *filter;
	struct sample *sample;
	const bool *open;
	uint8_t *truths;
};

static int judge(const struct question *q, const struct condition *c, struct error *e);
static const bool *judge_all(
    struct filter *f, struct sample *s, const struct condition *c, struct error *e);

static void *
one_for_each(struct sample *s)
{
	return arena_alloc(&s->arena, s->subjects.count + 1);
}

static int
judge_test(const struct question *q, const struct condition *test, struct error *e)
{
	const struct json *values = sample_values(q->sample, &test->attribute, true, e);
	bool is_never_unknown = test->kind == CONDITION_PRESENT || test->attribute.is_list;

	for (size_t i = 0; values && i < q->sample->subjects.count; i++) {
		q->truths[i] = values[i].len || is_never_unknown ? IS_FALSE : IS_UNKNOWN;
		JSON_EACH(value, q->open[i] ? &values[i] : NULL)
			if (condition_passes(test, value, &q->filter->scratch))
				q->truths[i] = IS_TRUE;
	}
	return values ? 0 : -1;
}

/* Closes the subjects that the operand decides, and says whether any is left. */
static bool
combine(const struct question *q, const struct question *operand, enum truth decisive, bool *open)
{
	bool is_any_open = false;

	for (size_t i = 0; i < q->sample->subjects.count; i++) {
		if (open[i] && (operand->truths[i] == decisive || operand->truths[i] == IS_UNKNOWN))
			q->truths[i] = operand->truths[i];
		open[i] = open[i] && q->truths[i] != decisive;
		is_any_open |= open[i];
	}
	return is_any_open;
}

/* Steps cost most, so they come last, and only for the subjects that are still open. */
static int
judge_logic(const struct question *q, const struct condition *c, struct error *e)
{
	size_t count = q->sample->subjects.count;
	enum truth decisive = c->kind == CONDITION_AND ? IS_FALSE : IS_TRUE;
	bool *open = memcpy(one_for_each(q->sample), q->open, count);
	const struct question inner = {q->filter, q->sample, open, one_for_each(q->sample)};

	memset(q->truths, (int)(IS_TRUE - decisive), count);
	for (int with_steps = 0; with_steps < 2; with_steps++) {
		for (const struct condition *each = c->operands; each; each = each->next) {
			if (condition_takes_steps(each) != with_steps)
				continue;
			if (judge(&inner, each, e) < 0)
				return -1;
			if (!combine(q, &inner, decisive, open))
				return 0;
		}
	}
	return 0;
}

/* Where the verdict on an end is kept, or NULL for a part: there are too many of those. */
static bool *
verdict_of(struct filter *f, const struct condition *some, const struct subject *end, bool *is_new)
{
	*is_new = true;
	if (!end->entity || end->name.part[0])
		return NULL;
	const int64_t key[] = {(int64_t)(intptr_t)some, end->entity->id};
	uint32_t number = keyset_add(&f->judged, key, sizeof key);

	*is_new = number == f->verdicts.count;
	if (*is_new)
		VEC_PUSH(&f->verdicts, false);
	return &f->verdicts.items[number];
}

/* Judges a sample's worth of the ends from *next on, and moves *next. */
static int
judge_ends(const struct question *q, const struct condition *some, struct links *links,
    size_t *next, bool *verdicts, struct error *e)
{
	const subject_list *ends = &links->ends;
	struct sample fresh = {.catalog = q->sample->catalog};
	VEC(size_t) places = {0};
	bool is_new;

	if (links->fields.all.count)
		sample_borrow_parts(&fresh, &links->fields);
	for (; *next < ends->count && fresh.subjects.count < SAMPLE_SIZE; ++*next) {
		const bool *kept = verdict_of(q->filter, some, &ends->items[*next], &is_new);

		verdicts[*next] = kept && *kept;
		if (is_new) {
			VEC_PUSH(&fresh.subjects, ends->items[*next]);
			VEC_PUSH(&places, *next);
		}
	}
	const bool *meets = judge_all(q->filter, &fresh, some->operands, e);

	for (size_t i = 0; meets && i < places.count; i++) {
		bool *kept = verdict_of(q->filter, some, &ends->items[places.items[i]], &is_new);

		verdicts[places.items[i]] = meets[i];
		if (kept)
			*kept = meets[i];
	}
	sample_free(&fresh);
	VEC_FREE(&places);
	return meets ? 0 : -1;
}

static int
judge_some(const struct question *q, const struct condition *some, struct error *e)
{
	const subject_list *subjects = &q->sample->subjects;
	subject_list from = {0};
	struct links links = {0};

	for (size_t i = 0; i < subjects->count; i++)
		VEC_PUSH(&from, q->open[i] ? subjects->items[i] : (struct subject){0});
	int result = links_follow(&links, q->sample->catalog, &some->step, &from, e);
	bool *verdicts = mem_alloc(links.ends.count + 1);

	for (size_t next = 0; result == 0 && next < links.ends.count;)
		result = judge_ends(q, some, &links, &next, verdicts, e);
	memset(q->truths, IS_FALSE, subjects->count);
	VEC_EACH(link, &links.all)
		if (verdicts[link->to])
			q->truths[link->from] = IS_TRUE;
	free(verdicts);
	links_free(&links);
	VEC_FREE(&from);
	return result;
}

static int
judge(const struct question *q, const struct condition *c, struct error *e)
{
	if (c->kind == CONDITION_AND || c->kind == CONDITION_OR)
		return judge_logic(q, c, e);
	if (c->kind == CONDITION_SOME)
		return judge_some(q, c, e);
	if (c->kind != CONDITION_NOT)
		return judge_test(q, c, e);
	int result = judge(q, c->operands, e);

	for (size_t i = 0; i < q->sample->subjects.count; i++)
		q->truths[i] = IS_TRUE - q->truths[i];
	return result;
}

/* `c` may be NULL, which all meet. */
static const bool *
judge_all(struct filter *f, struct sample *s, const struct condition *c, struct error *e)
{
	bool *meets = memset(one_for_each(s), true, s->subjects.count);
	const struct question q = {f, s, meets, one_for_each(s)};

	if (!c || !s->subjects.count)
		return meets;
	if (judge(&q, c, e) < 0)
		return NULL;
	for (size_t i = 0; i < s->subjects.count; i++)
		meets[i] = q.truths[i] == IS_TRUE;
	return meets;
}

const bool *
filter_judge(struct filter *f, struct sample *s, struct error *e)
{
	return judge_all(f, s, f->condition, e);
}

void
filter_free(struct filter *f)
{
	keyset_free(&f->judged);
	VEC_FREE(&f->verdicts);
	buf_free(&f->scratch);
	*f = (struct filter){.condition = f->condition};
}

struct search {
	struct catalog *catalog;
	struct filter filter;
	entity_list *found;
};

static int
search_page(void *search, const entity_list *page, struct error *e)
{
	struct search *s = search;
	struct sample sample = {.catalog = s->catalog};

	VEC_EACH(entity, page)
		VEC_PUSH(&sample.subjects, subject_of(*entity));
	const bool *meets = filter_judge(&s->filter, &sample, e);

	for (size_t i = 0; meets && i < page->count; i++)
		if (meets[i])
			VEC_PUSH(s->found, page->items[i]);
	sample_free(&sample);
	return meets ? 0 : -1;
}

int
filter_entities(struct catalog *c, const struct condition *condition, const strings *types,
    entity_list *found, struct error *e)
{
	struct search search = {c, {.condition = condition}, found};
	struct candidates candidates = {0};
	struct arena arena = {0};
	strings prefixes = {0};
	int result = candidates_find(&candidates, c, condition, NULL, e);

	for (size_t i = 0; types && i < types->count; i++)
		VEC_PUSH(&prefixes, arena_printf(&arena, "%s:", types->items[i]));
	if (!prefixes.count)
		VEC_PUSH(&prefixes, "");
	VEC_SORT(&prefixes, strings_compare);
	for (size_t i = 0; result == 0 && i < prefixes.count; i++)
		result = candidates_visit(
		    &candidates, c, prefixes.items[i], false, search_page, &search, e);
	VEC_FREE(&prefixes);
	arena_free(&arena);
	candidates_free(&candidates);
	filter_free(&search.filter);
	return result;
}

int
filter_entities_where(
    struct catalog *c, const char *text, const strings *types, entity_list *found, struct error *e)
{
	struct arena arena = {0};
	const struct condition *condition = condition_parse(&arena, text, OF_ENTITIES, e);
	int result = condition ? filter_entities(c, condition, types, found, e) : -1;

	arena_free(&arena);
	return result;
}
