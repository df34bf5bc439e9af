#include "query/order.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "query/column.h"

struct sort_value {
	bool is_there;
	const char *text; /* folded, or NULL for a number */
	double number;
};

static struct sort_value
sort_value_of(struct ordering *o, const struct json *value, enum value_type type)
{
	struct sort_value sorted = {.is_there = true};
	int64_t time;

	if (!value || value->type == JSON_NULL || value->type >= JSON_ARRAY)
		return (struct sort_value){0};
	if (type == VALUE_TIME && timestamp_parse(value->text, NULL, &time)) {
		sorted.number = (double)time;
		return sorted;
	}
	buf_clear(&o->scratch);
	text_add_folded(&o->scratch, value->text, value->len);
	if (type == VALUE_TEXT || !condition_read_number(buf_text(&o->scratch), &sorted.number))
		sorted.text = arena_strdup(&o->arena, buf_text(&o->scratch));
	return sorted;
}

static int
compare_values(const struct sort_value *a, const struct sort_value *b, bool is_descending)
{
	int order = (a->number > b->number) - (a->number < b->number);

	if (!a->is_there || !b->is_there)
		return b->is_there - a->is_there;
	if (a->text || b->text)
		order = a->text && b->text ? strcmp(a->text, b->text) : !b->text - !a->text;
	return is_descending ? -order : order;
}

static struct ordered_row *
add_row(struct ordering *o)
{
	struct ordered_row *row = VEC_ADD(&o->rows);

	row->arrival = o->rows.count;
	row->values = arena_alloc(&o->arena, (o->terms->count + 1) * sizeof *row->values);
	return row;
}

/* Of several values, the one that comes first counts. */
static int
fill_term(struct ordering *o, struct sample *s, size_t term, struct error *e)
{
	const struct order_term *t = &o->terms->items[term];
	size_t first = o->rows.count - s->subjects.count;
	struct column c;
	int result = column_read(&c, s, &t->path, true, e);

	for (size_t i = 0; result == 0 && i < s->subjects.count; i++) {
		struct sort_value *best = &o->rows.items[first + i].values[term];

		column_choose(&c, i);
		VEC_EACH(value, &c.cell) {
			struct sort_value next = sort_value_of(o, *value, t->path.attribute.type);

			if (compare_values(&next, best, t->is_descending) < 0)
				*best = next;
		}
	}
	column_free(&c);
	return result;
}

int
ordering_add_sample(struct ordering *o, struct sample *s, struct error *e)
{
	VEC_EACH(subject, &s->subjects) {
		struct ordered_row *row = add_row(o);

		if (subject->record)
			continue;
		row->subject = *subject;
		if (subject->name.part[0])
			row->subject.name.part = arena_strdup(&o->arena, subject->name.part);
	}
	for (size_t term = 0; term < o->terms->count; term++)
		if (fill_term(o, s, term, e) < 0)
			return -1;
	return 0;
}

void
ordering_add_line(struct ordering *o, const char *line)
{
	struct ordered_row *row = add_row(o);
	struct arena arena = {0};
	const struct json *record = json_of(&arena, line);

	row->line = arena_strdup(&o->arena, line);
	for (size_t i = 0; i < o->terms->count; i++) {
		const struct path *path = &o->terms->items[i].path;

		row->values[i] =
		    sort_value_of(o, json_get(record, path->name), path->attribute.type);
	}
	arena_free(&arena);
}

static int
compare_rows(const void *a, const void *b, void *order)
{
	const order_terms *terms = ((const struct ordering *)order)->terms;
	const struct ordered_row *left = a;
	const struct ordered_row *right = b;

	for (size_t i = 0; i < terms->count; i++) {
		int by_term = compare_values(
		    &left->values[i], &right->values[i], terms->items[i].is_descending);

		if (by_term)
			return by_term;
	}
	return (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

void
ordering_sort(struct ordering *o)
{
	if (o->rows.count)
		qsort_r(o->rows.items, o->rows.count, sizeof *o->rows.items, compare_rows, o);
}

void
ordering_free(struct ordering *o)
{
	VEC_FREE(&o->rows);
	arena_free(&o->arena);
	buf_free(&o->scratch);
}
