/* Moves the `usage` of each table by its change. */
#include <math.h>

#include "io/json_write.h"
#include "source/querylog/log.h"

/* A heat below this is forgotten: one query's is, after 300 days. */
#define LEAST_HEAT 1e-3
/* What is left of a stored heat, below this share, is only its rounding. */
#define ROUNDING 1e-5

/* Fills in the queries by their age in days, and returns the least age that has any, or -1. */
static int
count_daily(const struct log *log, const struct used_table *table, const struct json *stored,
    int64_t *daily)
{
	int64_t age =
	    (int64_t)log->newest_day - usage_day_parse(json_get_text(stored, "last_used"));

	JSON_EACH(count, json_get(stored, "daily")) {
		if (age >= 0 && age < USAGE_WINDOW)
			daily[age] = llround(json_number(count, 0));
		age++;
	}
	VEC_EACH(change, &table->days)
		daily[log->newest_day - change->day] += change->queries;
	for (int least = 0; least < USAGE_WINDOW; least++)
		if (daily[least] > 0)
			return least;
	return -1;
}

static void
put_daily(struct buf *out, const int64_t *daily, int least)
{
	int most = USAGE_WINDOW - 1;

	while (daily[most] <= 0)
		most--;
	json_open_array(out, "daily");
	for (int age = least; age <= most; age++)
		json_put_int(out, NULL, daily[age] > 0 ? daily[age] : 0);
	json_close_array(out);
}

/* Heats stand as of the table's own last change, so that other tables' days leave it as it is. */
static void
put_heats(struct buf *out, const struct log *log, const struct used_table *table,
    const struct json *stored)
{
	int32_t before = usage_day_parse(json_get_text(stored, "as_of"));
	int32_t as_of = before;
	struct heats heats = {0};

	VEC_EACH(change, &table->days)
		as_of = change->day > as_of ? change->day : as_of;
	tally_add_json(&heats, stored, "heat", usage_decay(before, as_of));
	double scale = usage_decay(log->newest_day, as_of);

	for (uint32_t i = 0; i < table->change.of.count; i++) {
		const char *key = keyset_key(&table->change.names, i);
		double old = heats_get(&heats, key);
		double change = scale * table->change.of.items[i];

		heats_add(&heats, key, old + change < old * ROUNDING ? -old : change);
	}
	VEC_EACH(heat, &heats.of)
		*heat = *heat < LEAST_HEAT ? 0 : *heat;
	json_put_text(out, "as_of", usage_day_format(as_of).text);
	tally_put(out, &heats, "heat");
	heats_free(&heats);
}

static void
put_usage(struct log *log, struct used_table *table, const struct json *stored)
{
	struct name name = name_of_root(table->entity->name);
	int64_t daily[USAGE_WINDOW] = {0};
	int least = count_daily(log, table, stored, daily);

	if (least >= 0) {
		struct buf *value = batch_open_aspect(log->out, name, "usage");

		put_heats(value, log, table, stored);
		json_put_text(value, "last_used", usage_day_format(log->newest_day - least).text);
		put_daily(value, daily, least);
		batch_close_aspect(log->out);
	} else if (stored) {
		batch_put_deletion(log->out, name.root, "usage");
	}
	table->days.count = 0;
}

int
log_put_heat(struct log *log, struct error *e)
{
	id_list ids = {0};
	/* Not through the catalog: the usage of a table that has been dropped must stay true too.
	 */
	struct fact_scan scan = {.entities = &log->catalog.entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &ids,
	    .writer = log->request->source,
	    .label = "usage",
	    .part = "",
	    .with_values = true};
	int found;

	VEC_EACH(table, &log->tables)
		if (table->days.count)
			VEC_PUSH(&ids, table->entity->id);
	id_list_sort(&ids);
	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const char *value = stored->fact.value;
			uint32_t number = log_table(log, stored->ends.subject);

			put_usage(log, &log->tables.items[number],
			    json_parse(&scan.arena, value, strlen(value), e));
		}
	}
	VEC_EACH(table, &log->tables)
		if (found == 0 && table->days.count)
			put_usage(log, table, NULL);
	fact_scan_close(&scan);
	VEC_FREE(&ids);
	return found;
}
