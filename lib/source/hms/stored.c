#include "source/hms/stored.h"

#include "store/facts.h"

enum {
	PARTITIONS_AT_ONCE = 20000, /* as the source counts them, unless one table has more */
};

static int
compare_aspects(const void *left, const void *right)
{
	const struct stored_aspect *a = left;
	const struct stored_aspect *b = right;

	if (a->entity != b->entity)
		return a->entity < b->entity ? -1 : 1;
	int order = strcmp(a->part, b->part);

	return order ? order : strcmp(a->label, b->label);
}

static void
choose_tables(struct hms_stored *s, const struct metastore *m, int64_t entity, id_list *ids)
{
	int64_t partitions = m->table.partitions.count;

	VEC_PUSH(ids, entity);
	for (; s->next < s->coming.count && ids->count < STORE_MOST_IDS; s->next++) {
		const struct coming_table *table = &s->coming.items[s->next];

		if (table->id <= m->table.object.id)
			continue;
		partitions += metastore_count_partitions(m, table->id);
		if (partitions > PARTITIONS_AT_ONCE)
			break;
		VEC_PUSH(ids, table->entity);
	}
	id_list_sort(ids);
}

static void
add_aspect(struct hms_stored *s, const struct stored_fact *stored)
{
	const struct stored_aspect aspect = {.entity = stored->ends.subject->id,
	    .part = arena_strdup(&s->arena, stored->fact.subject.part),
	    .label = arena_strdup(&s->arena, stored->fact.label),
	    .hash = stored->fact.digest.hash};

	VEC_PUSH(&s->aspects, aspect);
}

static int
read_ahead(struct hms_stored *s, const struct metastore *m, struct sieve *sieve, int64_t entity,
    struct error *e)
{
	id_list ids = {0};
	struct fact_scan scan = {.entities = &sieve->roster.entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &ids,
	    .writer = sieve->request->source,
	    .part_prefix = NAME_PARTITION};
	int found;

	keyset_free(&s->entities);
	arena_reset(&s->arena);
	s->aspects.count = 0;
	choose_tables(s, m, entity, &ids);
	VEC_EACH(id, &ids)
		keyset_add(&s->entities, id, sizeof *id);
	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			add_aspect(s, stored);
	VEC_SORT(&s->aspects, compare_aspects);
	fact_scan_close(&scan);
	VEC_FREE(&ids);
	return found;
}

/* The place of the first aspect whose entity is not below that one. */
static size_t
find_start(const struct hms_stored *s, int64_t entity)
{
	size_t low = 0;
	size_t high = s->aspects.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (s->aspects.items[middle].entity < entity)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int
hms_stored_take(struct hms_stored *s, const struct metastore *m, struct sieve *sieve,
    int64_t entity, struct error *e)
{
	if (keyset_find(&s->entities, &entity, sizeof entity) == KEYSET_NONE &&
	    read_ahead(s, m, sieve, entity, e) < 0)
		return -1;
	size_t start = find_start(s, entity);

	s->count = find_start(s, entity + 1) - start;
	s->first = s->count ? &s->aspects.items[start] : NULL;
	return 0;
}

struct stored_aspect *
hms_stored_find(const struct hms_stored *s, const char *part, const char *label)
{
	if (s->count == 0)
		return NULL;
	const struct stored_aspect key = {.entity = s->first->entity, .part = part, .label = label};

	return bsearch(&key, s->first, s->count, sizeof key, compare_aspects);
}

void
hms_stored_free(struct hms_stored *s)
{
	VEC_FREE(&s->coming);
	keyset_free(&s->entities);
	VEC_FREE(&s->aspects);
	arena_free(&s->arena);
}
