/*
 * Logs keep each day's count for a table, but only heats for its columns and for jobs' own queries.
 * One query since some day leaves at least a known heat, so less than that proves that there was
 * none. More may be left by older queries, and counts as use.
 */
#include "report/demand.h"

#include <math.h>

#include "base/text.h"

/* Stored heats have seven digits, and lose a little with each load. */
#define ROUNDING 1e-4

enum {
	/* The days by which a log may trail today, and the days looked at then end with it. */
	MOST_LAG = 2,
	WEEKEND = 2,
	LONG_WEEKEND = 3,
	/* A week off with both its weekends, and a day more. */
	HOLIDAY = 10,
	/* A log that skips so many weekends is one of people, who also take holidays. */
	LEAST_RESTS = 3,
};

struct reader {
	struct demand *demand;
	struct estate *estate;
	VEC(struct logged {
		uint32_t source;
		int32_t day;
	})
	days;
};

static void
note_days(struct reader *r, const char *name, const struct json *days)
{
	struct buf spelt = {0};

	urn_add_part(&spelt, name);
	uint32_t source = keyset_find_text(&r->estate->sources, buf_text(&spelt));

	buf_free(&spelt);
	if (source == KEYSET_NONE)
		return;
	r->demand->covers[source].is_logged = true;
	JSON_EACH(text, days) {
		int32_t day = usage_day_parse(json_text(text));

		if (day != USAGE_NO_DAY && day <= r->demand->today)
			VEC_PUSH(&r->days, ((struct logged){source, day}));
	}
}

static void
note_log(void *reader, uint32_t asset, struct aspects *aspects)
{
	struct reader *r = reader;
	const struct json *log =
	    aspects_merge(aspects, estate_asset(r->estate, asset)->entity, "", "querylog");

	JSON_EACH(source, json_get(log, "sources"))
		if (json_text(source))
			note_days(r, source->text, json_get(log, "days"));
}

static int
compare_days(const void *left, const void *right)
{
	const struct logged *a = left;
	const struct logged *b = right;

	if (a->source != b->source)
		return a->source < b->source ? -1 : 1;
	return (a->day < b->day) - (a->day > b->day);
}

static int32_t
gap_after(const struct logged *older)
{
	return older[-1].day - older->day - 1;
}

/* Takes the days of one source, the newest first. */
static void
count_quiet_days(struct log_cover *cover, const struct logged *first, const struct logged *end)
{
	int32_t before_oldest = end[-1].day - cover->first_day;
	int rests = 0;

	for (const struct logged *older = first + 1; older < end; older++)
		rests += gap_after(older) > 0 && gap_after(older) <= LONG_WEEKEND;
	int32_t longest = rests >= LEAST_RESTS ? HOLIDAY : LONG_WEEKEND;

	for (const struct logged *older = first + 1; older < end; older++) {
		int32_t gap = gap_after(older);
		int32_t within = older[-1].day - cover->first_day;

		if (gap > 0 && gap <= longest && within > 0)
			cover->quiet_days += gap < within ? gap : within;
	}
	if (rests >= LEAST_RESTS && before_oldest > 0 && before_oldest <= WEEKEND)
		cover->quiet_days += before_oldest;
	if (cover->quiet_days > cover->days)
		cover->quiet_days = 0;
}

static void
count_days(struct reader *r)
{
	struct demand *d = r->demand;
	const struct logged *newest = NULL;

	for (uint32_t i = 0; i < keyset_count(&r->estate->sources); i++)
		d->covers[i].first_day = d->today - (int32_t)d->days + 1;
	VEC_SORT(&r->days, compare_days);
	VEC_EACH(logged, &r->days) {
		struct log_cover *cover = &d->covers[logged->source];
		bool is_newest = logged == r->days.items || logged[-1].source != logged->source;

		if (is_newest && d->today - logged->day <= MOST_LAG)
			cover->first_day -= d->today - logged->day;
		cover->days +=
		    logged->day >= cover->first_day && (is_newest || logged[-1].day != logged->day);
		newest = is_newest ? logged : newest;
		if (logged + 1 == r->days.items + r->days.count ||
		    logged[1].source != logged->source)
			count_quiet_days(cover, newest, logged + 1);
	}
	for (uint32_t i = 0; i < keyset_count(&r->estate->sources); i++)
		d->covers[i].since = usage_day_format(d->covers[i].first_day);
}

/* What one query on the first day has left in a log's heats. */
static double
least_heat(const struct json *usage, int32_t first_day)
{
	int32_t as_of = usage_day_parse(json_get_text(usage, "as_of"));

	return as_of == USAGE_NO_DAY ? 0 : usage_decay(first_day, as_of) * (1 - ROUNDING);
}

/* A query is a job's own if it only fills a table that the lineage makes from this one. */
static double
own_heat(const struct estate *s, uint32_t table, const struct json *usage)
{
	const struct json *fills = json_get(usage, "fills");
	double heat = 0;

	if (!fills)
		return 0;
	uint32_t previous = ASSET_NONE;

	LINKS_EACH(filled, s, LINK_FLOW, table, DOWN) {
		const struct entity *entity = estate_asset(s, filled->asset)->entity;

		if (entity && filled->asset != previous)
			heat += json_number(json_get(fills, usage_mark(entity->name).text), 0);
		previous = filled->asset;
	}
	return heat;
}

/* Where a writer gives no days, or no counts, there may have been a query. */
static double
count_queries(const struct json *usage, int32_t first_day)
{
	int32_t day = usage_day_parse(json_get_text(usage, "last_used"));
	double queries = 0;

	if (day == USAGE_NO_DAY)
		return json_number(json_get(usage, "heat"), 0) > 0;
	if (day < first_day)
		return 0;
	JSON_EACH(count, json_get(usage, "daily")) {
		if (day-- < first_day)
			break;
		queries += fmax(json_number(count, 0), 0);
	}
	return fmax(queries, 1);
}

static void
add_log(struct reader *r, uint32_t asset, const struct json *usage)
{
	struct table_demand *table = &r->demand->tables[asset];
	int32_t first_day = r->demand->covers[estate_asset(r->estate, asset)->source].first_day;
	int32_t last_used = usage_day_parse(json_get_text(usage, "last_used"));
	double queries = count_queries(usage, first_day);
	double own = queries > 0 ? own_heat(r->estate, asset, usage) : 0;
	double heat = json_number(json_get(usage, "heat"), 0);

	table->last_used = last_used > table->last_used ? last_used : table->last_used;
	table->has_own_queries |= own > 0;
	if (own <= 0)
		table->queries += queries;
	else if (heat - own >= least_heat(usage, first_day) - fmin(heat * 1e-6, ROUNDING * 10))
		table->queries += fmax(round(queries * (heat - own) / heat), 1);
}

static void
note_usage(void *reader, uint32_t asset, struct aspects *aspects)
{
	struct reader *r = reader;
	struct opinion_range logs =
	    aspects_find(aspects, estate_asset(r->estate, asset)->entity, "", "usage");

	r->demand->tables[asset].last_used = USAGE_NO_DAY;
	for (const struct opinion *log = logs.first; log != logs.end; log++)
		add_log(r, asset, aspects_value(aspects, log));
}

int
demand_read(struct demand *d, struct estate *s, int64_t now, struct error *e)
{
	static const char *const logs[] = {"querylog", NULL};
	static const char *const usage[] = {"usage", NULL};
	struct reader r = {.demand = d, .estate = s};
	int result = now ? 0 : usage_newest_day(&s->catalog, &d->today, e);

	if (now)
		d->today = (int32_t)(now / REPORT_DAY);
	d->covers = mem_alloc(keyset_count(&s->sources) * sizeof *d->covers);
	d->tables = mem_alloc(s->assets.count * sizeof *d->tables);
	if (result == 0)
		result = estate_visit(s, 1U << ASSET_LABEL, logs, note_log, &r, e);
	count_days(&r);
	if (result == 0)
		result = estate_visit(s, 1U << ASSET_TABLE, usage, note_usage, &r, e);
	VEC_FREE(&r.days);
	return result;
}

void
demand_free(struct demand *d)
{
	free(d->covers);
	free(d->tables);
}

static void
add_columns(const struct json *usage, int32_t first_day, struct keyset *columns)
{
	struct heats heats = {0};
	struct buf folded = {0};
	double least = least_heat(usage, first_day);

	JSON_EACH(department, json_get(usage, "departments"))
		JSON_EACH(column, json_get(department, "columns"))
			if (column->key)
				heats_add(&heats, column->key, json_number(column, 0));
	for (uint32_t i = 0; i < heats.of.count; i++) {
		buf_clear(&folded);
		text_add_lower(
		    &folded, keyset_key(&heats.names, i), keyset_key_len(&heats.names, i));
		if (heats.of.items[i] >= least)
			keyset_add_text(columns, buf_text(&folded));
	}
	heats_free(&heats);
	buf_free(&folded);
}

void
demand_columns(const struct demand *d, const struct asset *table, struct aspects *usage,
    struct keyset *columns)
{
	struct opinion_range logs = aspects_find(usage, table->entity, "", "usage");
	int32_t first_day = d->covers[table->source].first_day;

	for (const struct opinion *log = logs.first; log != logs.end; log++) {
		const struct json *value = aspects_value(usage, log);

		if (count_queries(value, first_day) > 0)
			add_columns(value, first_day, columns);
	}
}
