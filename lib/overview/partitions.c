/* The first and last partitions of a table, and a partition's own values. */
#include "query/partitions.h"
#include "overview/gather.h"
#include "partition/listing.h"
#include "partition/stored.h"
#include "store/partition_count.h"

enum {
	LAST_PARTITIONS = 3,
	/* Where a table has no totals of its own, at most this many partitions are added up. */
	MOST_SUMMED = 2000,
};

struct tally {
	struct gather *gather;
	struct json *list;
	int64_t count;
	int64_t sized;
	double bytes;
};

static int
put_listed(void *tally, const struct listed_partition *p, struct error *e)
{
	struct tally *t = tally;
	struct gather *g = t->gather;
	struct json *item =
	    gather_item(g, t->list, (struct name){g->name.root, p->name.part}, NULL);
	struct target target = {g->entity, {g->name.root, p->name.part}};
	struct aspects aspects = {0};
	int result = partitions_read(&aspects, g->catalog, &target, &target + 1, e);

	gather_copy(g, item, aspects_find(&aspects, g->entity, p->name.part, "stats"),
	    (const char *const[]){"bytes", "rows", "files", "modified", NULL});
	aspects_free(&aspects);
	return result;
}

static int
add_up(void *tally, const struct listed_partition *p, struct error *e)
{
	struct tally *t = tally;
	double bytes = json_number(json_get(p->stats, "bytes"), -1);

	(void)e;
	t->count++;
	t->sized += bytes >= 0;
	t->bytes += bytes >= 0 ? bytes : 0;
	return 0;
}

static int
put_totals(struct gather *g, struct selection *s, struct json *cost, struct error *e)
{
	struct tally t = {0};

	if (json_get(cost, "partitions"))
		return 0;
	if (listing_visit(s, MOST_SUMMED + 1, add_up, &t, e) < 0)
		return -1;
	bool is_whole = t.count <= MOST_SUMMED;

	if (t.count)
		json_append(cost, is_whole ? "partitions" : "partitions_at_least",
		    json_new_int(g->arena, t.count));
	if (!t.sized || t.bytes > 1e18 || json_get(cost, "bytes"))
		return 0;
	json_append(cost, "bytes", json_new_int(g->arena, (int64_t)t.bytes));
	if (!is_whole || t.sized < t.count)
		json_set(cost, "partial", json_new_bool(g->arena, true));
	return 0;
}

/* A null sorts first, and is not the oldest. */
static int
put_first(struct gather *g, struct selection *s, struct json *cost, struct error *e)
{
	struct tally t = {g, json_new(g->arena, JSON_ARRAY), 0, 0, 0};

	s->is_descending = false;
	if (!strchr(s->keys[0].name, '"') &&
	    selection_narrow(s, arena_printf(g->arena, "\"%s\" IS NOT NULL", s->keys[0].name), e) <
		0)
		return -1;
	if (listing_visit(s, 1, put_listed, &t, e) < 0)
		return -1;
	if (t.list->first)
		json_append(cost, "first_partition", t.list->first);
	return 0;
}

static int
put_ends(struct gather *g, struct selection *s, struct error *e)
{
	struct json *cost = gather_section(g, "cost");
	struct tally t = {g, gather_member(g, cost, "last_partitions", JSON_ARRAY), 0, 0, 0};

	s->is_descending = true;
	if (listing_visit(s, LAST_PARTITIONS, put_listed, &t, e) < 0)
		return -1;
	return put_totals(g, s, cost, e) < 0 ? -1 : put_first(g, s, cost, e);
}

static void
put_values(struct gather *g)
{
	struct partition_name name = partition_parse(g->arena, g->name.part);
	struct json *values = gather_member(g, gather_section(g, "basics"), "values", JSON_OBJECT);

	for (size_t i = 0; i < name.count; i++) {
		const struct key_value *value = &name.values[i];

		json_set(values, partition_unescape(g->arena, value->key, strlen(value->key)),
		    value->text ? json_new_text(g->arena, value->text) : json_of(g->arena, "null"));
	}
}

static int
put_stored(struct gather *g, struct error *e)
{
	struct selection s = {0};
	int result = stored_partitions_exist(g->catalog, g->entity, e);

	if (result > 0)
		result = selection_open(&s, g->catalog, g->entity, e) < 0 ? -1 : put_ends(g, &s, e);
	selection_free(&s);
	return result;
}

int
gather_partitions(struct sheaf *s, struct error *e)
{
	/* This saves a query for each table that has none, which is not worth it for one. */
	bool is_sifted = s->ids.count > 1;
	id_list ids = {0};
	struct keyset partitioned = {0};
	int result = is_sifted ? store_find_partitioned(&s->catalog->store, &s->ids, &ids, e) : 0;

	VEC_EACH(id, &ids)
		keyset_add(&partitioned, id, sizeof *id);
	VEC_EACH(g, &s->subjects) {
		if (name_is(g->name, "partition"))
			put_values(g);
		if (result < 0 || !g->entity || !name_is(g->name, "tab"))
			continue;
		if (!is_sifted ||
		    keyset_find(&partitioned, &g->entity->id, sizeof(int64_t)) != KEYSET_NONE)
			result = put_stored(g, e);
	}
	VEC_FREE(&ids);
	keyset_free(&partitioned);
	return result < 0 ? -1 : 0;
}
