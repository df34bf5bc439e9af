#include "check/store_overlaps.h"

void
overlaps_add(struct overlaps *o, struct row_span span)
{
	if (span.from != span.to)
		VEC_PUSH(&o->heaps[span.key % OVERLAP_HEAPS], span);
}

static int
by_key_and_row(const void *left, const void *right)
{
	const struct row_span *a = left;
	const struct row_span *b = right;

	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return (a->row > b->row) - (a->row < b->row);
}

/* A key's versions have their rows in the order of their revisions. */
void
overlaps_find(struct overlaps *o, id_list *rows)
{
	for (size_t i = 0; i < OVERLAP_HEAPS; i++) {
		const struct row_span *latest = NULL;

		VEC_SORT(&o->heaps[i], by_key_and_row);
		VEC_EACH(span, &o->heaps[i]) {
			bool is_same = latest && latest->key == span->key;

			if (is_same && span->from < latest->to && latest->from < span->to)
				VEC_PUSH(rows, span->row);
			if (!is_same || span->to > latest->to)
				latest = span;
		}
		VEC_FREE(&o->heaps[i]);
	}
	*o = (struct overlaps){0};
	id_list_sort(rows);
}
