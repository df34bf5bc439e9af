#include "store/partition_count.h"

#include "store/access.h"

static void
write_count(const struct store *s, struct statement *select, int64_t table, const char *prefix)
{
	struct buf end = {0};

	statement_add(select, "SELECT count(DISTINCT part)");
	store_add_from(s, select, "mp_aspect", prefix[0] ? "mp_aspect_sorted" : "mp_aspect_entity");
	statement_add(select, " WHERE entity = %jd AND", table);
	store_add_holds(s, select);
	if (!prefix[0]) {
		store_add_prefix(select, "part", NAME_PARTITION, NULL);
		return;
	}
	buf_printf(&end, "%s\x7f", prefix);
	statement_add(
	    select, " AND sort_key <> '' AND sort_key >= %s AND sort_key < %s", prefix, end.data);
	buf_free(&end);
}

int64_t
store_count_partitions(
    struct store *s, const struct entity *table, const char *prefix, struct error *e)
{
	struct statement select = {0};

	if (!entity_is_live(table) || store_sight(s, name_of_root(table->name)) != SIGHT_WHOLE)
		return 0;
	write_count(s, &select, table->id, prefix);
	struct db_rows *rows = store_query(s, &select, e);
	int found = store_next(s, rows, e);
	int64_t count = found > 0 ? db_int(rows, 0) : found;

	db_finish(rows);
	statement_free(&select);
	return count;
}

int
store_find_partitioned(struct store *s, const id_list *tables, id_list *found, struct error *e)
{
	struct statement select = {0};
	int result = 0;

	for (size_t next = 0; result == 0 && next < tables->count;) {
		statement_clear(&select);
		statement_add(&select, "SELECT DISTINCT entity");
		store_add_from(s, &select, "mp_aspect", "mp_aspect_sorted");
		statement_add(&select, " WHERE sort_key <> '' AND entity");
		store_add_ids(&select, tables, &next);
		result = store_query_ids(s, &select, found, e);
	}
	statement_free(&select);
	id_list_sort(found);
	return result;
}
