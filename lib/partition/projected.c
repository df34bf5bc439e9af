/*
 * A rule's values are halved until every test of the key goes one way within each stretch. Values
 * for which all tests go alike are then counted by one example, and never listed to be refused.
 */
#include "partition/projected.h"

/* Whether the values from one to the other ascend or descend as the literal sees them. */
static bool
is_in_order(const struct rule *rule, enum value_type type, const struct binding *ends)
{
	if (rule->type == RULE_DATE)
		return type == VALUE_TIME || rule->format.is_sortable;
	if (rule->type != RULE_INTEGER || type == VALUE_TIME)
		return false;
	return type == VALUE_NUMBER ||
	    (strlen(ends[0].text) == strlen(ends[1].text) &&
		(ends[0].text[0] == '-') == (ends[1].text[0] == '-'));
}

static int
sign_of(int order)
{
	return (order > 0) - (order < 0);
}

static bool
is_like_steady(const struct condition *test, const struct binding *ends, struct buf *prefix)
{
	buf_clear(prefix);
	bool admits_all = selection_like_prefix(test, prefix);
	int first = sign_of(strncmp(ends[0].text, buf_text(prefix), prefix->len));
	int last = sign_of(strncmp(ends[1].text, buf_text(prefix), prefix->len));

	return first == last && (first != 0 || admits_all);
}

static int
side_of(const struct binding *value, const struct literal *l)
{
	int order;

	return binding_compare(value, l, &order) ? sign_of(order) : 2;
}

/* Whether each test of the key is bound to go one way for all from `ends[0]` to `ends[1]`. */
static bool
is_steady(struct projection *p, size_t key, const struct binding *ends)
{
	const struct rule *rule = &p->rules->of[key];

	VEC_EACH(test, &p->rules->selection->keys[key].tests) {
		/* An enum may have a null, which comes first. */
		if (!ends[0].text)
			return false;
		for (const struct literal *l = (*test)->literals; l; l = l->next) {
			if (!is_in_order(rule, l->type, ends))
				return false;
			if ((*test)->kind == CONDITION_LIKE
				? !is_like_steady(*test, ends, &p->texts[2])
				: side_of(&ends[0], l) != side_of(&ends[1], l))
				return false;
		}
	}
	return true;
}

static void
add_stretch(struct projection *p, size_t key, struct stretch stretch, struct binding example)
{
	struct selection *s = p->rules->selection;
	struct axis *axis = &p->axes[key];
	struct buf *outcome = &p->texts[2];

	buf_clear(outcome);
	VEC_EACH(test, &s->keys[key].tests)
		buf_add_char(outcome, (char)selection_test(s, *test, &example));
	stretch.outcome = keyset_add(&axis->outcomes, buf_text(outcome), outcome->len);
	if (stretch.outcome == axis->alike.count) {
		example.text = arena_keep(&p->arena, example.text);
		VEC_ADD(&axis->alike)->example = example;
	}
	axis->alike.items[stretch.outcome].count += stretch.count;
	size_t count = axis->stretches.count;

	if (count && axis->stretches.items[count - 1].outcome == stretch.outcome)
		axis->stretches.items[count - 1].count += stretch.count;
	else
		VEC_PUSH(&axis->stretches, stretch);
}

static int
refuse_work(struct error *e)
{
	error_fill(e, E_INPUT,
	    "the condition needs more than the limit of %d values tested one by one",
	    PROJECTION_MOST_TESTS);
	return error_hint(e, "compare numbers with numbers, and give LIKE a fixed start");
}

static int
sort_out(struct projection *p, size_t key, uint64_t first, uint64_t count, struct error *e)
{
	const struct rule *rule = &p->rules->of[key];
	struct binding ends[2] = {rule_value(rule, first, &p->texts[0])};

	if (count > 1) {
		ends[1] = rule_value(rule, first + count - 1, &p->texts[1]);
		if (!is_steady(p, key, ends))
			return sort_out(p, key, first, count / 2, e) < 0
			    ? -1
			    : sort_out(p, key, first + count / 2, count - count / 2, e);
	}
	add_stretch(p, key, (struct stretch){.first = first, .count = count}, ends[0]);
	return --p->tests_left < 0 ? refuse_work(e) : 0;
}

/* Counts those that go with the values that are bound, which are those before `key`. */
static uint64_t
count_from(struct projection *p, size_t key)
{
	struct selection *s = p->rules->selection;
	uint64_t sum = 0;

	if (--p->tests_left < 0 || !selection_may_hold(s, p->values))
		return 0;
	if (key == s->key_count)
		return 1;
	VEC_EACH(alike, &p->axes[key].alike) {
		uint64_t count;

		p->values[key] = alike->example;
		if (__builtin_mul_overflow(count_from(p, key + 1), alike->count, &count) ||
		    __builtin_add_overflow(sum, count, &sum))
			sum = UINT64_MAX;
	}
	p->values[key].is_bound = false;
	return sum;
}

int
projection_open(struct projection *p, const struct rules *rules, struct error *e)
{
	p->rules = rules;
	p->tests_left = PROJECTION_MOST_TESTS;
	for (size_t key = 0; key < rules->selection->key_count; key++)
		if (rules->of[key].count && sort_out(p, key, 0, rules->of[key].count, e) < 0)
			return -1;
	p->count = count_from(p, 0);
	if (p->tests_left < 0)
		return refuse_work(e);
	p->tests_left = INT64_MAX;
	return 0;
}

void
projection_add_part(const struct selection *s, const struct binding *values, struct buf *part)
{
	struct buf folders = {0};

	for (size_t i = 0; i < s->key_count; i++) {
		buf_add_text(&folders, i ? "/" : "");
		partition_add_folder(&folders, s->keys[i].name, values[i].text);
	}
	buf_add_text(part, NAME_PARTITION);
	urn_add_part(part, buf_text(&folders));
	buf_free(&folders);
}

struct visit {
	struct projection *projection;
	selection_visitor *visitor;
	void *context;
	struct arena arena;
};

static int
visit_bound(struct visit *v, struct error *e)
{
	struct projection *p = v->projection;
	struct buf *part = &p->texts[0];
	struct buf *location = &p->texts[1];

	buf_clear(part);
	buf_clear(location);
	arena_reset(&v->arena);
	projection_add_part(p->rules->selection, p->values, part);
	rules_add_location(p->rules, p->values, location);
	struct partition_name name = partition_parse(&v->arena, buf_text(part));

	return v->visitor(v->context, &name, location->len ? location->data : NULL, e);
}

static int
visit_from(struct visit *v, size_t key, struct error *e)
{
	struct projection *p = v->projection;
	const struct selection *s = p->rules->selection;
	int result = 0;

	if (key == s->key_count)
		return visit_bound(v, e);
	struct axis *axis = &p->axes[key];

	for (size_t i = 0; result == 0 && i < axis->stretches.count; i++) {
		const struct stretch *stretch =
		    &axis->stretches.items[s->is_descending ? axis->stretches.count - 1 - i : i];

		p->values[key] = axis->alike.items[stretch->outcome].example;
		if (count_from(p, key + 1) == 0)
			continue;
		for (uint64_t n = 0; result == 0 && n < stretch->count; n++) {
			uint64_t offset = s->is_descending ? stretch->count - 1 - n : n;

			p->values[key] =
			    rule_value(&p->rules->of[key], stretch->first + offset, &axis->text);
			result = visit_from(v, key + 1, e);
		}
	}
	p->values[key].is_bound = false;
	return result;
}

int
projection_visit(struct projection *p, selection_visitor *visit, void *context, struct error *e)
{
	struct visit v = {.projection = p, .visitor = visit, .context = context};
	int result = visit_from(&v, 0, e);

	arena_free(&v.arena);
	return result;
}

void
projection_free(struct projection *p)
{
	for (size_t i = 0; i < SELECTION_MOST_KEYS; i++) {
		VEC_FREE(&p->axes[i].stretches);
		VEC_FREE(&p->axes[i].alike);
		keyset_free(&p->axes[i].outcomes);
		buf_free(&p->axes[i].text);
	}
	for (size_t i = 0; i < COUNT_OF(p->texts); i++)
		buf_free(&p->texts[i]);
	arena_free(&p->arena);
	*p = (struct projection){0};
}
