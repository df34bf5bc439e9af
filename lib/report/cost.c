/* The report `cost`: what each table costs in 30 days, and how much use that buys. */
#include <math.h>

#include "io/json_write.h"
#include "report/need.h"
#include "report/price.h"
#include "report/ranking.h"
#include "report/reach.h"

/* Any table that is used at all is worth so many uses a month, so that small bills pass. */
#define LEAST_USES 10

enum code {
	IDLE,
	COSTLY,
	UNKNOWN,
	FAIR,
};

static const char *const codes[] = {"idle", "costly", "unknown", "fair", NULL};

struct writer {
	struct bulletin *bulletin;
	struct estate *estate;
	const struct report_options *options;
	struct demand demand;
	struct timetable timetable;
	struct needs needs;
	/* By asset, and of what is downstream of each. */
	double *queries;
	double *consumers;
	double *blind_spots;
};

/* For 30 days. */
struct bill {
	double seconds;
	double storage;
	double compute;
	double queries;
	double uses;
	enum code code;
};

/* At the rate of the days that the logs cover. */
static double
monthly_queries(const struct writer *w, uint32_t table)
{
	const struct log_cover *cover = &w->demand.covers[estate_asset(w->estate, table)->source];

	return w->demand.tables[table].queries * REPORT_MONTH_DAYS /
	    (double)(cover->days ? cover->days + cover->quiet_days : w->demand.days);
}

static double
count_queries(const struct writer *w, uint32_t asset)
{
	return estate_is(w->estate, asset, ASSET_TABLE) ? monthly_queries(w, asset) : 0;
}

/* A job with no known output hands what it reads to someone. */
static double
count_consumers(const struct writer *w, uint32_t asset)
{
	const struct estate *s = w->estate;
	double count = estate_is(s, asset, ASSET_CONSUMER) || estate_is(s, asset, ASSET_OUTLET) ||
	    estate_is(s, asset, ASSET_HIDDEN);

	LINKS_EACH(job, s, LINK_READ, asset, DOWN)
		count += estate_links(s, LINK_WRITE, job->asset, DOWN).count == 0;
	return count;
}

static double
count_blind_spots(const struct writer *w, uint32_t asset)
{
	return estate_is(w->estate, asset, ASSET_TABLE) &&
	    w->demand.covers[estate_asset(w->estate, asset)->source].days == 0;
}

static double *
add_up_downstream(const struct writer *w, double (*count)(const struct writer *, uint32_t))
{
	size_t size = w->estate->assets.count * sizeof(double);
	double *weights = mem_alloc(size);
	double *totals = mem_alloc(size);

	for (uint32_t i = 0; i < w->estate->assets.count; i++)
		weights[i] = count(w, i);
	reach_add_up(w->estate, weights, totals);
	free(weights);
	return totals;
}

static double
consumers_of(const struct writer *w, uint32_t table)
{
	return w->consumers[table] + count_consumers(w, table);
}

static enum code
judge(const struct writer *w, uint32_t table, const struct bill *bill)
{
	if (w->needs.of[table].level == NEED_NONE)
		return IDLE;
	if (bill->uses > 0 &&
	    bill->storage + bill->compute <= fmax(bill->uses, LEAST_USES) * w->options->fair_price)
		return FAIR;
	if (bill->uses <= 0 || count_blind_spots(w, table) + w->blind_spots[table] > 0)
		return UNKNOWN;
	return COSTLY;
}

/* A report or an API counts as one use a day. */
static struct bill
bill_of(const struct writer *w, uint32_t table)
{
	struct bill bill = {
	    .seconds = timetable_table_seconds(&w->timetable, w->estate, table, w->options->days),
	    .storage = price_of_storage(w->options, estate_asset(w->estate, table)->bytes),
	    .queries = monthly_queries(w, table)};

	bill.compute = price_of_compute(w->options, bill.seconds);
	bill.uses =
	    round((bill.queries + w->queries[table] + consumers_of(w, table) * REPORT_MONTH_DAYS) *
		1000) /
	    1000;
	bill.code = judge(w, table, &bill);
	return bill;
}

static void
put_jobs(struct writer *w, uint32_t table)
{
	asset_list jobs = {0};

	LINKS_EACH(job, w->estate, LINK_WRITE, table, UP)
		VEC_PUSH(&jobs, job->asset);
	bulletin_put_assets(w->bulletin, "jobs", &jobs);
	VEC_FREE(&jobs);
}

static void
write_row(struct writer *w, uint32_t table)
{
	struct bulletin *b = w->bulletin;
	const struct bill bill = bill_of(w, table);
	int64_t bytes = estate_asset(w->estate, table)->bytes;
	struct buf *row = bulletin_open_row(b, table, "", codes[bill.code]);

	bulletin_put_rounded(row, "cost", bill.storage + bill.compute, 2);
	bulletin_put_rounded(row, "storage_cost", bill.storage, 2);
	bulletin_put_rounded(row, "compute_cost", bill.compute, 2);
	if (bytes >= 0)
		json_put_int(row, "bytes", bytes);
	bulletin_put_rounded(row, "seconds", bill.seconds, 0);
	bulletin_put_rounded(row, "uses", bill.uses, 1);
	bulletin_put_rounded(row, "queries", bill.queries, 1);
	bulletin_put_rounded(row, "downstream_queries", w->queries[table], 1);
	bulletin_put_rounded(row, "consumers", consumers_of(w, table), 0);
	if (bill.uses > 0)
		bulletin_put_rounded(
		    row, "cost_per_use", (bill.storage + bill.compute) / bill.uses, 4);
	put_jobs(w, table);
	bulletin_close_row(b, "%s and %s of runs for %.*f uses a month%s",
	    bytes < 0 ? "an unknown size" : bulletin_spell_bytes(b, (double)bytes),
	    bulletin_spell_seconds(b, bill.seconds), bill.uses > 0 && bill.uses < 1, bill.uses,
	    bill.code == UNKNOWN ? "; it may have readers that the logs do not show" : "");
}

static void
write_rows(struct writer *w)
{
	ranked_list rows = {0};
	int64_t unpriced = 0;

	w->queries = add_up_downstream(w, count_queries);
	w->consumers = add_up_downstream(w, count_consumers);
	w->blind_spots = add_up_downstream(w, count_blind_spots);
	for (uint32_t i = 0; i < w->estate->assets.count; i++) {
		if (!estate_is(w->estate, i, ASSET_TABLE) || !w->bulletin->is_chosen[i])
			continue;
		const struct bill bill = bill_of(w, i);
		double cost = bill.storage + bill.compute;

		if (estate_asset(w->estate, i)->bytes < 0 && bill.seconds <= 0)
			unpriced++;
		else
			VEC_PUSH(&rows,
			    ((struct ranked){i, bill.code == FAIR, cost / fmax(bill.uses, 1)}));
	}
	ranked_sort(&rows);
	VEC_EACH(row, &rows)
		write_row(w, row->item);
	VEC_FREE(&rows);
	json_put_text(&w->bulletin->facts, "as_of", usage_day_format(w->demand.today).text);
	json_put_int(&w->bulletin->facts, "days", w->demand.days);
	json_put_number(&w->bulletin->facts, "storage_price", w->options->storage_price);
	json_put_number(&w->bulletin->facts, "compute_price", w->options->compute_price);
	json_put_int(&w->bulletin->facts, "unpriced", unpriced);
}

static int
write_report(struct bulletin *b, const struct report_options *options, struct error *e)
{
	struct writer w = {
	    .bulletin = b, .estate = b->estate, .options = options, .demand.days = options->days};
	int result = -1;

	w.needs = (struct needs){
	    .estate = w.estate, .demand = &w.demand, .missing_days = options->missing_days};
	if (needs_find(&w.needs, b->options->now, e) == 0 &&
	    timetable_read(&w.timetable, w.estate, b->options->now, e) == 0) {
		write_rows(&w);
		result = 0;
	}
	free(w.queries);
	free(w.consumers);
	free(w.blind_spots);
	needs_free(&w.needs);
	timetable_free(&w.timetable);
	demand_free(&w.demand);
	return result;
}

const struct report report_cost = {
    {.name = "cost",
	.title = "What tables cost in 30 days",
	.if_empty = "no table has a size in its stats, or a job with timed runs",
	.codes = codes,
	.shown =
	    (const char *const[]){"code", "name", "owner", "cost", "cost_per_use", "message", NULL},
	.details = (const char *const[]){"department", "storage_cost", "compute_cost", "bytes",
	    "seconds", "uses", "queries", "downstream_queries", "consumers", "jobs", "urn", NULL},
	.sums = (const char *const[]){"cost", "storage_cost", "compute_cost", "bytes", "seconds",
	    NULL}},
    write_report};
