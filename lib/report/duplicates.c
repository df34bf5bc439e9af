/* The rows of the report `duplicates`. */
#include "io/json_write.h"
#include "report/demand.h"
#include "report/likeness.h"
#include "report/metrics.h"
#include "report/price.h"
#include "report/ranking.h"

enum code {
	DUPLICATE_TABLE,
	POSSIBLE_DUPLICATE,
	CONFLICTING_METRIC,
};

static const char *const codes[] = {
    "duplicate_table", "possible_duplicate", "conflicting_metric", NULL};

struct writer {
	struct bulletin *bulletin;
	struct estate *estate;
	const struct report_options *options;
	struct demand demand;
	struct timetable timetable;
	struct likeness likeness;
};

/* The original is the one with more readers, and then the older. */
static double *
weigh_tables(const struct writer *w)
{
	double *standing = mem_alloc(w->estate->assets.count * sizeof *standing);

	for (uint32_t i = 0; i < w->estate->assets.count; i++)
		standing[i] = w->demand.tables[i].queries +
		    (double)(estate_links(w->estate, LINK_FLOW, i, DOWN).count *
			REPORT_MONTH_DAYS) -
		    (double)estate_asset(w->estate, i)->created / 1e18;
	return standing;
}

static double
seconds_of(const struct writer *w, uint32_t table)
{
	return timetable_table_seconds(&w->timetable, w->estate, table, REPORT_MONTH_DAYS);
}

static double
saving(const struct writer *w, uint32_t table)
{
	return price_of_storage(w->options, estate_asset(w->estate, table)->bytes) +
	    price_of_compute(w->options, seconds_of(w, table));
}

static void
put_neighbours(struct writer *w, const char *key, enum link_kind kind, uint32_t table)
{
	asset_list list = {0};

	LINKS_EACH(other, w->estate, kind, table, UP)
		VEC_PUSH(&list, other->asset);
	bulletin_put_assets(w->bulletin, key, &list);
	VEC_FREE(&list);
}

static const char *
column_name(const struct writer *w, uint32_t node)
{
	return graph_part_name(w->estate->graph, node) + strlen(NAME_FIELD);
}

/* For each column that has edges, its equal in the original, or null. */
static void
put_columns(struct writer *w, struct buf *row, const struct built *built)
{
	const struct built *original = &w->likeness.of[built->original];
	ranked_list columns = {0};
	uint32_t *equals = mem_alloc(built->features.count * sizeof *equals);

	for (uint32_t i = 0, j = 0; i < built->features.count; i++) {
		const struct feature *own = &built->features.items[i];

		while (j < original->features.count && original->features.items[j].hash < own->hash)
			j++;
		bool is_met =
		    j < original->features.count && original->features.items[j].hash == own->hash;

		equals[i] = is_met ? original->features.items[j].node : NODE_NONE;
		if (own->node != NODE_NONE)
			VEC_PUSH(&columns, ((struct ranked){i, 0, -(double)own->node}));
	}
	ranked_sort(&columns);
	json_open_object(row, "columns");
	VEC_EACH(column, &columns) {
		const char *name = column_name(w, built->features.items[column->item].node);

		if (equals[column->item] == NODE_NONE)
			json_put_raw(row, name, "null");
		else
			json_put_text(row, name, column_name(w, equals[column->item]));
	}
	json_close_object(row);
	VEC_FREE(&columns);
	free(equals);
}

static void
write_row(struct writer *w, uint32_t table, enum code code)
{
	struct bulletin *b = w->bulletin;
	const struct built *built = &w->likeness.of[table];
	struct buf *row = bulletin_open_row(b, table, "", codes[code]);

	bulletin_put_asset(b, "original", built->original);
	bulletin_put_rounded(row, "similarity", built->similarity, 2);
	bulletin_put_rounded(
	    row, "name_similarity", likeness_of_names(built, &w->likeness.of[built->original]), 2);
	if (estate_asset(w->estate, table)->bytes >= 0)
		json_put_int(row, "bytes", estate_asset(w->estate, table)->bytes);
	bulletin_put_rounded(row, "seconds", seconds_of(w, table), 0);
	bulletin_put_rounded(row, "saving", saving(w, table), 2);
	put_neighbours(w, "inputs", LINK_FLOW, table);
	put_neighbours(w, "jobs", LINK_WRITE, table);
	put_columns(w, row, built);
	bulletin_close_row(b, "has the inputs%s of %s, and %.0f%% of their %s are the same%s",
	    built->is_certain ? ", filters and grain" : "", estate_id(w->estate, built->original),
	    built->similarity * 100, built->derivations.count ? "columns" : "column names",
	    built->is_certain ? "" : "; its logic is not known in full");
}

static int
read_runs(struct writer *w, struct error *e)
{
	w->timetable.is_wanted = mem_alloc(w->estate->assets.count);
	for (uint32_t i = 0; i < w->estate->assets.count; i++)
		w->timetable.is_wanted[i] = w->likeness.of[i].original != ASSET_NONE;
	return timetable_read(&w->timetable, w->estate, w->bulletin->options->now, e);
}

static int
write_tables(struct writer *w, struct error *e)
{
	double *standing = weigh_tables(w);
	ranked_list rows = {0};

	w->likeness = (struct likeness){
	    .estate = w->estate, .standing = standing, .least = w->options->similarity};
	int result = likeness_find(&w->likeness, e) < 0 ? -1 : read_runs(w, e);

	for (uint32_t i = 0; result == 0 && i < w->estate->assets.count; i++)
		if (w->likeness.of[i].original != ASSET_NONE)
			VEC_PUSH(&rows,
			    ((struct ranked){i,
				w->likeness.of[i].is_certain ? DUPLICATE_TABLE : POSSIBLE_DUPLICATE,
				saving(w, i)}));
	ranked_sort(&rows);
	VEC_EACH(row, &rows)
		write_row(w, row->item, (enum code)row->grade);
	VEC_FREE(&rows);
	likeness_free(&w->likeness);
	free(standing);
	return result;
}

static int
write_report(struct bulletin *b, const struct report_options *options, struct error *e)
{
	struct writer w = {.bulletin = b,
	    .estate = b->estate,
	    .options = options,
	    .demand.days = REPORT_MONTH_DAYS};
	int result = -1;

	if (demand_read(&w.demand, w.estate, b->options->now, e) == 0 &&

	    write_tables(&w, e) == 0)
		result = metrics_write_conflicts(b, codes[CONFLICTING_METRIC], e);
	timetable_free(&w.timetable);
	demand_free(&w.demand);
	return result;
}

const struct report report_duplicates = {
    {.name = "duplicates",
	.title = "Tables built twice, and metrics that disagree",
	.if_empty = "no two tables or metrics are alike",
	.codes = codes,
	.shown = (const char *const[]){"code", "name", "owner", "saving", "message", NULL},
	.details = (const char *const[]){"department", "original", "similarity", "name_similarity",
	    "columns", "inputs", "jobs", "bytes", "seconds", "formula", "conflicts", "urn", NULL},
	.sums = (const char *const[]){"saving", "bytes", "seconds", NULL}},
    write_report};
