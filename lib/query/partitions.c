#include "query/partitions.h"

#include "base/text.h"

enum {
	/* Tables with no more aspects of partitions than this between them share a query. */
	MOST_SHARED_ROWS = 16384,
};

struct tour {
	struct catalog *catalog;
	partition_visitor *visit;
	void *context;
	struct keyset described; /* the ids of the tables whose partitions may have aspects */
	VEC(struct described {
		size_t rows;
		bool is_read; /* they are among `shared`, from `first` on */
		size_t first;
	})
	tables; /* by the id's number */
	VEC(struct stored_fact) shared;
	struct arena arena;   /* of those */
	struct parts related; /* the partitions that relations name */
	size_t next_related;
	struct entity *table;
	struct aspects aspects; /* of one partition */
};

static struct described *
add_described(struct tour *t, int64_t id)
{
	uint32_t number = keyset_add(&t->described, &id, sizeof id);

	return number < t->tables.count ? &t->tables.items[number] : VEC_ADD(&t->tables);
}

static struct described *
described_of(const struct tour *t, const struct entity *table)
{
	uint32_t number = keyset_find(&t->described, &table->id, sizeof table->id);

	return number < t->tables.count ? &t->tables.items[number] : NULL;
}

static int
find_described(struct tour *t, const id_list *ids, struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = ids,
	    .part_prefix = NAME_PARTITION};
	int found;

	/* This pass saves a query for each table, which is not worth it for one. */
	if (ids->count == 1) {
		add_described(t, ids->items[0])->rows = MOST_SHARED_ROWS + 1;
		return 0;
	}
	while ((found = catalog_scan_next(t->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			add_described(t, stored->ends.subject->id)->rows++;
	fact_scan_close(&scan);
	return found;
}

static int
visit_one(struct tour *t, const char *part, struct error *e)
{
	const struct target partition = {t->table, {t->table->name, part}};

	return t->visit(t->context, &t->aspects, &partition, e);
}

/* Visits those before `end` that only relations name, or with NULL all that are left. */
static int
visit_related(struct tour *t, const char *end, struct error *e)
{
	int result = 0;

	for (; result == 0 && t->next_related < t->related.all.count; t->next_related++) {
		const struct part *next = &t->related.all.items[t->next_related];
		int order = end ? strcmp(next->field.part, end) : -1;

		if (next->table != t->table || order > 0)
			break;
		if (order < 0)
			result = visit_one(t, next->field.part, e);
	}
	return result;
}

/* Visits the partition whose aspects have been gathered, unless `next` is another of them. */
static int
finish_partition(struct tour *t, const char *next, struct error *e)
{
	const char *part = t->aspects.opinions.count ? t->aspects.opinions.items[0].part : NULL;

	if (!part || (next && text_equal(part, next)))
		return 0;
	int result = visit_related(t, part, e);

	if (result == 0)
		result = visit_one(t, part, e);
	t->aspects.opinions.count = 0;
	arena_reset(&t->aspects.arena);
	return result;
}

static struct fact_scan
scan_in_order(const id_list *tables)
{
	return (struct fact_scan){.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = tables,
	    .part_prefix = NAME_PARTITION,
	    .by_part = true,
	    .with_values = true};
}

static int
take_aspect(struct tour *t, const struct stored_fact *stored, struct error *e)
{
	int result = finish_partition(t, stored->fact.subject.part, e);

	aspects_add_fact(&t->aspects, t->catalog, stored);
	return result;
}

static int
visit_large(struct tour *t, struct error *e)
{
	const id_list table = {&t->table->id, 1, 1};
	struct fact_scan scan = scan_in_order(&table);
	int result = 0;
	int found = 0;

	while (result == 0 && (found = catalog_scan_next(t->catalog, &scan, e)) > 0)
		for (size_t i = 0; result == 0 && i < scan.page.count; i++)
			result = take_aspect(t, &scan.page.items[i], e);
	fact_scan_close(&scan);
	if (result == 0)
		result = found < 0 ? -1 : finish_partition(t, NULL, e);
	return result;
}

static void
keep_shared(struct tour *t, struct stored_fact stored)
{
	struct described *table = add_described(t, stored.ends.subject->id);

	if (!table->is_read)
		table->first = t->shared.count;
	table->is_read = true;
	stored.fact = fact_copy(&t->arena, &stored.fact);
	VEC_PUSH(&t->shared, stored);
}

/* Reads the aspects of as many small tables as may share a query, from the one at `first` on. */
static int
read_shared(struct tour *t, const entity_list *tables, size_t first, struct error *e)
{
	id_list ids = {0};
	struct fact_scan scan = scan_in_order(&ids);
	size_t rows = 0;
	int found;

	VEC_EACH(table, &t->tables)
		table->is_read = false;
	t->shared.count = 0;
	arena_reset(&t->arena);
	for (size_t i = first; i < tables->count; i++) {
		const struct described *table = described_of(t, tables->items[i]);

		if (!table || table->rows > MOST_SHARED_ROWS)
			continue;
		if ((rows += table->rows) > MOST_SHARED_ROWS)
			break;
		VEC_PUSH(&ids, tables->items[i]->id);
	}
	id_list_sort(&ids);
	while ((found = catalog_scan_next(t->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			keep_shared(t, *stored);
	fact_scan_close(&scan);
	VEC_FREE(&ids);
	return found;
}

static int
visit_shared(struct tour *t, const struct described *table, struct error *e)
{
	int result = 0;

	for (size_t i = table->first; result == 0 && i < t->shared.count &&
	     t->shared.items[i].ends.subject->id == t->table->id;
	     i++)
		result = take_aspect(t, &t->shared.items[i], e);
	return result == 0 ? finish_partition(t, NULL, e) : result;
}

int
partitions_visit(struct catalog *c, const entity_list *tables, partition_visitor *visit,
    void *context, struct error *e)
{
	struct tour t = {.catalog = c, .visit = visit, .context = context};
	id_list ids = {0};

	VEC_EACH(table, tables)
		VEC_PUSH(&ids, (*table)->id);
	id_list_sort(&ids);
	int result = parts_read_related(&t.related, c, &ids, NAME_PARTITION, e);

	if (result == 0)
		result = find_described(&t, &ids, e);
	for (size_t i = 0; result == 0 && i < tables->count; i++) {
		t.table = tables->items[i];
		const struct described *table = described_of(&t, t.table);

		if (table && table->rows > MOST_SHARED_ROWS)
			result = visit_large(&t, e);
		else if (table && !table->is_read && read_shared(&t, tables, i, e) < 0)
			result = -1;
		else if (table)
			result = visit_shared(&t, table, e);
		if (result == 0)
			result = visit_related(&t, NULL, e);
	}
	VEC_FREE(&ids);
	keyset_free(&t.described);
	VEC_FREE(&t.tables);
	VEC_FREE(&t.shared);
	arena_free(&t.arena);
	parts_free(&t.related);
	aspects_free(&t.aspects);
	return result;
}

static int
read_named(
    struct aspects *a, struct catalog *c, int64_t table, const strings *parts, struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &(id_list){&table, 1, 1},
	    .parts = parts,
	    .with_values = true};

	return aspects_take(a, c, &scan, e);
}

int
partitions_read(struct aspects *a, struct catalog *c, const struct target *first,
    const struct target *end, struct error *e)
{
	strings parts = {0};
	int result = 0;

	for (const struct target *t = first; result == 0 && t < end; t++) {
		bool is_last = t + 1 == end || t[1].entity != t->entity;

		if (text_starts(t->name.part, NAME_PARTITION))
			VEC_PUSH(&parts, t->name.part);
		if (!is_last && parts.count < STORE_MOST_IDS)
			continue;
		if (t->entity && parts.count)
			result = read_named(a, c, t->entity->id, &parts, e);
		parts.count = 0;
	}
	VEC_FREE(&parts);
	return result;
}
