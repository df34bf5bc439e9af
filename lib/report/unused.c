/* The rows of the report `unused`. */
#include "io/json_write.h"
#include "report/need.h"
#include "report/price.h"
#include "report/ranking.h"

enum code {
	UNUSED_TABLE,
	UNUSED_COLUMN,
	UNKNOWN,
};

static const char *const codes[] = {"unused_table", "unused_column", "unknown", NULL};

struct writer {
	struct bulletin *bulletin;
	struct estate *estate;
	const struct report_options *options;
	struct demand demand;
	struct timetable timetable;
	struct needs needs;
	asset_list list;
	asset_list edited; /* the row's jobs that must stay, but change */
	edge_list edges;
	struct buf words;
};

static bool
is_unneeded(const struct writer *w, uint32_t asset)
{
	return asset != ASSET_NONE && w->needs.of[asset].level == NEED_NONE;
}

/* Only a job that can be stopped saves time. Its outputs share that. */
static double
saved_seconds(const struct writer *w, uint32_t table)
{
	double seconds = 0;

	LINKS_EACH(job, w->estate, LINK_WRITE, table, UP)
		if (is_unneeded(w, job->asset))
			seconds += timetable_monthly_seconds(
				       &w->timetable, w->estate, job->asset, REPORT_MONTH_DAYS) /
			    (double)estate_links(w->estate, LINK_WRITE, job->asset, DOWN).count;
	return seconds;
}

static double
saving(const struct writer *w, uint32_t table)
{
	return price_of_storage(w->options, estate_asset(w->estate, table)->bytes) +
	    price_of_compute(w->options, saved_seconds(w, table));
}

static void
add_jobs(struct writer *w, struct neighbours jobs, bool unneeded, asset_list *list)
{
	VEC_EACH(job, &jobs)
		if (is_unneeded(w, job->asset) == unneeded)
			VEC_PUSH(list, job->asset);
}

static bool
has_item(const asset_list *list, uint32_t asset)
{
	VEC_EACH(item, list)
		if (*item == asset)
			return true;
	return false;
}

/* The nearest unused tables that lead to this one, and the jobs that only feed those. */
static void
put_upstream(struct writer *w, uint32_t table)
{
	asset_list tables = {0};

	w->list.count = 0;
	for (size_t i = 0; i <= tables.count; i++) {
		uint32_t from = i ? tables.items[i - 1] : table;

		LINKS_EACH(input, w->estate, LINK_FLOW, from, UP) {
			if (tables.count == BULLETIN_MOST_LISTED || input->asset == table ||
			    !is_unneeded(w, input->asset) || has_item(&tables, input->asset))
				continue;
			VEC_PUSH(&tables, input->asset);
			add_jobs(w, estate_links(w->estate, LINK_WRITE, input->asset, UP), true,
			    &w->list);
		}
	}
	bulletin_put_assets(w->bulletin, "upstream", &tables);
	bulletin_put_assets(w->bulletin, "upstream_jobs", &w->list);
	VEC_FREE(&tables);
}

static void
put_logs(struct writer *w, struct buf *row, uint32_t table)
{
	int32_t last_used = w->demand.tables[table].last_used;
	const struct log_cover *cover = &w->demand.covers[estate_asset(w->estate, table)->source];

	json_put_text(row, "since", cover->since.text);
	json_put_int(row, "logged_days", cover->days);
	if (last_used != USAGE_NO_DAY)
		json_put_text(row, "last_used", usage_day_format(last_used).text);
}

static void
tell_of(struct writer *w, const char *before, const asset_list *assets, const char *after)
{
	if (assets->count == 0)
		return;
	buf_printf(&w->words, "%s%s", before, estate_id(w->estate, assets->items[0]));
	if (assets->count > 1)
		buf_printf(&w->words, " and %zu more", assets->count - 1);
	buf_add_text(&w->words, after);
}

static void
put_edits(struct writer *w)
{
	bulletin_put_assets(w->bulletin, "to_edit", &w->edited);
	tell_of(w, "; first take it out of ", &w->edited, "");
	w->edited.count = 0;
}

static void
write_table(struct writer *w, uint32_t table)
{
	const struct estate *s = w->estate;
	const struct table_demand *demand = &w->demand.tables[table];
	struct buf *row = bulletin_open_row(w->bulletin, table, "", codes[UNUSED_TABLE]);

	buf_clear(&w->words);
	buf_printf(&w->words, "no query in %ld days%s", w->demand.days,
	    demand->has_own_queries ? " but jobs' own" : "");
	if (estate_asset(s, table)->bytes >= 0)
		json_put_int(row, "bytes", estate_asset(s, table)->bytes);
	bulletin_put_rounded(row, "seconds", saved_seconds(w, table), 0);
	bulletin_put_rounded(row, "saving", saving(w, table), 2);
	put_logs(w, row, table);
	w->list.count = 0;
	LINKS_EACH(flow, s, LINK_FLOW, table, DOWN)
		if (flow->asset != table && estate_is(s, flow->asset, ASSET_TABLE))
			VEC_PUSH(&w->list, flow->asset);
	bulletin_put_assets(w->bulletin, "feeds", &w->list);
	tell_of(w, "; it feeds only ", &w->list, ", unused too");
	w->list.count = 0;
	add_jobs(w, estate_links(s, LINK_WRITE, table, UP), true, &w->list);
	bulletin_put_assets(w->bulletin, "jobs", &w->list);
	tell_of(w, "; the job ", &w->list, " can stop");
	add_jobs(w, estate_links(s, LINK_WRITE, table, UP), false, &w->edited);
	add_jobs(w, estate_links(s, LINK_READ, table, DOWN), false, &w->edited);
	put_edits(w);
	put_upstream(w, table);
	bulletin_close_row(w->bulletin, "%s", buf_text(&w->words));
}

/* Returns how many edges it has seen. With `row`, it writes where those lead. */
static size_t
follow(
    struct writer *w, const struct need_column *column, enum direction direction, struct buf *row)
{
	struct graph *g = w->estate->graph;
	struct keyset seen = {0};

	w->edges.count = 0;
	for (uint32_t node = column->node; node != NODE_NONE; node = w->needs.next_node[node])
		graph_edges(g, node, direction, &w->edges);
	VEC_EACH(edge, &w->edges) {
		uint32_t by = estate_asset_at(w->estate, edge->label.builder);
		uint32_t other = estate_asset_at(w->estate, edge->node);

		if (by != ASSET_NONE && !is_unneeded(w, by))
			VEC_PUSH(&w->edited, by);
		if (row && other != ASSET_NONE && estate_asset(w->estate, other)->entity &&
		    keyset_count(&seen) < BULLETIN_MOST_LISTED &&
		    keyset_insert(&seen, &edge->node, sizeof edge->node))
			name_put(row, NULL, graph_name(g, edge->node));
	}
	keyset_free(&seen);
	return w->edges.count;
}

static void
write_column(struct writer *w, uint32_t table, const struct need_column *column)
{
	struct buf *row = bulletin_open_row(w->bulletin, table, column->part, codes[UNUSED_COLUMN]);

	put_logs(w, row, table);
	json_open_array(row, "feeds");
	bool feeds = follow(w, column, DOWN, row) > 0;

	json_close_array(row);
	follow(w, column, UP, NULL);
	LINKS_EACH(job, w->estate, LINK_WRITE, table, UP)
		VEC_PUSH(&w->edited, job->asset);
	buf_clear(&w->words);
	put_edits(w);
	bulletin_close_row(w->bulletin, "no query in %ld days names it, and %s%s", w->demand.days,
	    feeds ? "it feeds only what is unused too" : "nothing is made from it",
	    buf_text(&w->words));
}

static void
write_columns(struct writer *w, uint32_t table)
{
	VEC_EACH(number, &w->needs.judged[table])
		if (!w->needs.columns.items[*number].is_needed)
			write_column(w, table, &w->needs.columns.items[*number]);
}

static void
write_unknown(struct writer *w, uint32_t table)
{
	static const struct {
		const char *name;
		const char *before; /* the other asset's name */
		const char *after;
	} reasons[] = {
	    [REASON_NO_LOG] = {"no_log", "no query log names its source", ""},
	    [REASON_SHORT_LOG] = {"short_log", "", ""},
	    [REASON_UNPARSED] = {"unparsed", "the SQL of ",
		" may read it, and its lineage is not whole or is stale"},
	    [REASON_BARE_QUERY] = {"bare_query", "the job ",
		" reads it, and gives rows to its caller or a file"},
	    [REASON_WAITED_FOR] = {"waited_for", "the job ",
		" waits for it, and what that reads is not known"},
	    [REASON_PROMISED] = {"promised", "the baseline ", " promises it"},
	    [REASON_KEYS] = {"referenced", "the keys of ", " refer to it"},
	    [REASON_FEEDS] = {"feeds", "it feeds ", ", which is young or may be read"},
	    [REASON_TWIN] = {"same_as", "it is the same as ", ", which is young or may be read"},
	};
	const struct need *need = &w->needs.of[table];
	struct buf *row = bulletin_open_row(w->bulletin, table, "", codes[UNKNOWN]);

	json_put_text(row, "reason", reasons[need->reason].name);
	bulletin_put_asset(w->bulletin, "because", need->other);
	put_logs(w, row, table);
	if (need->reason == REASON_SHORT_LOG)
		bulletin_close_row(w->bulletin, "the logs cover only %ld of the last %ld days",
		    w->demand.covers[estate_asset(w->estate, table)->source].days, w->demand.days);
	else
		bulletin_close_row(w->bulletin, "%s%s%s", reasons[need->reason].before,
		    need->reason == REASON_NO_LOG ? "" : estate_id(w->estate, need->other),
		    reasons[need->reason].after);
}

static void
rank_tables(struct writer *w, ranked_list *rows)
{
	static const enum code by_level[] = {
	    [NEED_NONE] = UNUSED_TABLE, [NEED_MAYBE] = UNKNOWN, [NEED_SURE] = UNUSED_COLUMN};
	int64_t young = 0;
	int64_t used = 0;
	int64_t open = 0;

	for (uint32_t i = 0; i < w->estate->assets.count; i++) {
		const struct need *need = &w->needs.of[i];
		enum code code = by_level[need->level];

		if (!estate_is(w->estate, i, ASSET_TABLE) || !w->bulletin->is_chosen[i])
			continue;
		young += need->is_young;
		used += !need->is_young && need->level == NEED_SURE;
		open += !need->is_young && need->level == NEED_SURE && need->is_open;
		if (!need->is_young && bulletin_wants(w->bulletin, i, codes[code]))
			VEC_PUSH(rows, ((struct ranked){i, code, saving(w, i)}));
	}
	ranked_sort(rows);
	json_put_text(&w->bulletin->facts, "as_of", usage_day_format(w->demand.today).text);
	json_put_int(&w->bulletin->facts, "days", w->demand.days);
	json_put_int(&w->bulletin->facts, "used", used);
	json_put_int(&w->bulletin->facts, "columns_unjudged", open);
	json_put_int(&w->bulletin->facts, "young", young);
}

static int
read_runs(struct writer *w, struct error *e)
{
	w->timetable.is_wanted = mem_alloc(w->estate->assets.count);
	for (uint32_t i = 0; i < w->estate->assets.count; i++)
		w->timetable.is_wanted[i] = is_unneeded(w, i);
	return timetable_read(&w->timetable, w->estate, w->bulletin->options->now, e);
}

static void
tell_of_short_logs(const struct writer *w, const ranked_list *rows)
{
	VEC_EACH(row, rows) {
		if (row->grade != UNKNOWN || w->needs.of[row->item].reason != REASON_SHORT_LOG)
			continue;
		notice("some tables are unknown, as the logs lack days: load those, look back fewer"
		       " --days, or allow for them with --missing-days");
		return;
	}
}

static int
write_report(struct bulletin *b, const struct report_options *options, struct error *e)
{
	static void (*const writers[])(struct writer *, uint32_t) = {
	    write_table, write_columns, write_unknown};
	struct writer w = {
	    .bulletin = b, .estate = b->estate, .options = options, .demand.days = options->days};
	ranked_list rows = {0};
	int result = -1;

	w.needs = (struct needs){
	    .estate = w.estate, .demand = &w.demand, .missing_days = options->missing_days};
	if (needs_find(&w.needs, b->options->now, e) == 0 && needs_find_columns(&w.needs, e) == 0 &&
	    read_runs(&w, e) == 0) {
		rank_tables(&w, &rows);
		result = 0;
	}
	if (result == 0 && !b->options->now && timestamp_now() / REPORT_DAY - w.demand.today > 7)
		notice("the newest query log ends on %s, so this is as of that day",
		    usage_day_format(w.demand.today).text);
	if (result == 0)
		tell_of_short_logs(&w, &rows);
	VEC_EACH(row, &rows)
		writers[row->grade](&w, row->item);
	VEC_FREE(&rows);
	VEC_FREE(&w.list);
	VEC_FREE(&w.edited);
	VEC_FREE(&w.edges);
	buf_free(&w.words);
	needs_free(&w.needs);
	timetable_free(&w.timetable);
	demand_free(&w.demand);
	return result;
}

const struct report report_unused = {
    {.name = "unused",
	.title = "Unused tables and columns",
	.if_empty = "each table is read, or is younger than --days",
	.codes = codes,
	.shown = (const char *const[]){"code", "name", "owner", "saving", "bytes", "seconds",
	    "message", NULL},
	.details = (const char *const[]){"department", "jobs", "to_edit", "feeds", "upstream",
	    "upstream_jobs", "reason", "because", "since", "logged_days", "last_used", "urn", NULL},
	.sums = (const char *const[]){"saving", "bytes", "seconds", NULL}},
    write_report};
