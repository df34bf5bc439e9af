#include "query/aspects.h"

#include "base/text.h"
#include "io/json_write.h"

enum writer_rank
rank_of(const struct catalog *c, const struct fact *fact)
{
	enum writer_rank rank = sources_kind(&c->sources, fact->writer)->rank;

	if (text_equal(fact->writer, WRITER_MANUAL))
		return RANK_MANUAL;
	return rank > RANK_OWN_SOURCE && name_is_of(fact->subject.root, fact->writer)
	    ? RANK_OWN_SOURCE
	    : rank;
}

void
aspects_add(struct aspects *a, struct opinion opinion)
{
	VEC_PUSH(&a->opinions, opinion);
	a->is_sorted = false;
}

void
aspects_add_fact(struct aspects *a, const struct catalog *c, const struct stored_fact *stored)
{
	struct fact fact = fact_copy(&a->arena, &stored->fact);

	aspects_add(a,
	    (struct opinion){stored->ends.subject, fact.subject.part, fact.label, rank_of(c, &fact),
		fact.writer, fact.value, fact.digest.hash, NULL});
}

int
aspects_take(struct aspects *a, struct catalog *c, struct fact_scan *scan, struct error *e)
{
	int found;

	while ((found = catalog_scan_next(c, scan, e)) > 0)
		VEC_EACH(stored, &scan->page)
			aspects_add_fact(a, c, stored);
	fact_scan_close(scan);
	return found;
}

int
aspects_read(struct aspects *a, struct catalog *c, const id_list *ids, const char *part_prefix,
    const char *label, struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = ids,
	    .label = label,
	    .part = part_prefix ? NULL : "",
	    .part_prefix = part_prefix,
	    .with_values = true};

	return aspects_take(a, c, &scan, e);
}

/* A key without a label equals every label. */
static int
compare_place(const struct opinion *key, const struct opinion *other)
{
	if (key->entity != other->entity)
		return key->entity->id < other->entity->id ? -1 : 1;
	int order = strcmp(key->part, other->part);

	return order || !key->label ? order : strcmp(key->label, other->label);
}

static int
compare_opinions(const void *a, const void *b)
{
	const struct opinion *left = a;
	const struct opinion *right = b;
	int order = compare_place(left, right);

	if (order)
		return order;
	if (left->rank != right->rank)
		return left->rank < right->rank ? -1 : 1;
	return strcmp(left->writer, right->writer);
}

static void
sort_opinions(struct aspects *a)
{
	if (!a->is_sorted)
		VEC_SORT(&a->opinions, compare_opinions);
	a->is_sorted = true;
}

struct opinion_range
aspects_find(struct aspects *a, const struct entity *entity, const char *part, const char *label)
{
	const struct opinion key = {.entity = entity, .part = part, .label = label};
	size_t first = 0;

	if (!entity || a->opinions.count == 0)
		return (struct opinion_range){0};
	sort_opinions(a);
	for (size_t high = a->opinions.count; first < high;) {
		size_t middle = (first + high) / 2;

		if (compare_place(&key, &a->opinions.items[middle]) > 0)
			first = middle + 1;
		else
			high = middle;
	}
	size_t end = first;

	while (end < a->opinions.count && compare_place(&key, &a->opinions.items[end]) == 0)
		end++;
	return (struct opinion_range){a->opinions.items + first, a->opinions.items + end};
}

struct json *
aspects_value(struct aspects *a, const struct opinion *opinion)
{
	struct json *tree = opinion->tree;

	if (!tree)
		return json_of(&a->arena, opinion->value);
	a->opinions.items[opinion - a->opinions.items].tree = NULL;
	return tree;
}

void
aspects_parse_ahead(struct aspects *a)
{
	sort_opinions(a);
	VEC_EACH(opinion, &a->opinions)
		opinion->tree = aspects_value(a, opinion);
}

/* A null says nothing, so the next writer's field shows through it. */
static void
fill_gaps(struct json *merged, struct json *value)
{
	for (struct json *field; (field = json_first(value));) {
		const struct json *held = json_get(merged, field->key);

		json_remove(value, field->key);
		if (!held || held->type == JSON_NULL)
			json_set(merged, field->key, field);
	}
}

static struct json *
merge(struct aspects *a, struct opinion_range range)
{
	struct json *merged = NULL;
	struct error ignored; /* values were checked when they were loaded */

	for (const struct opinion *o = range.first; o != range.end; o++) {
		struct json *value = aspects_value(a, o);

		if (!merged)
			merged = value;
		else if (merged->type == JSON_OBJECT && json_is(value, JSON_OBJECT))
			fill_gaps(merged, value);
	}
	if (merged && range.end - range.first > 1)
		json_normalize(&a->arena, merged, &ignored);
	return merged;
}

struct json *
aspects_merge(struct aspects *a, const struct entity *entity, const char *part, const char *label)
{
	return merge(a, aspects_find(a, entity, part, label));
}

void
aspects_put(struct aspects *a, struct buf *out, const struct entity *entity, const char *part)
{
	struct opinion_range all = aspects_find(a, entity, part, NULL);

	json_open_object(out, "aspects");
	while (all.first != all.end) {
		struct opinion_range same = {all.first, all.first + 1};

		while (same.end != all.end && text_equal(same.end->label, same.first->label))
			same.end++;
		if (same.end - same.first == 1)
			json_put_raw(out, same.first->label, same.first->value);
		else
			json_put_value(out, same.first->label, merge(a, same));
		all.first = same.end;
	}
	json_close_object(out);
}

void
aspects_free(struct aspects *a)
{
	VEC_FREE(&a->opinions);
	arena_free(&a->arena);
	*a = (struct aspects){0};
}
