/* The report `baseline`: whether each promised time is met, by how much, and what holds it up. */
#include "graph/lateness.h"
#include "io/json_write.h"
#include "report/forecast.h"
#include "report/reports.h"

enum code {
	MISSED,
	AT_RISK,
	UNKNOWN,
	SAFE,
};

static const char *const codes[] = {"missed", "at_risk", "unknown", "safe", NULL};

/* How one job stands against a promise. */
struct outlook {
	uint32_t job;
	enum code code;
	int64_t due;
	int64_t deadline;
	int64_t slack;
	bool is_finished;
	int judged; /* of its recent runs */
	int missed;
	int64_t least_slack;
};

struct promise {
	uint32_t baseline;
	const struct json *value;
	const char *fault; /* why nothing can be said, or NULL */
	struct outlook worst;
};

struct writer {
	struct bulletin *bulletin;
	struct estate *estate;
	const struct report_options *options;
	struct timetable timetable;
	struct forecast forecast;
	VEC(struct promise) promises;
	id_list runs; /* on the critical paths, whose names the rows need */
	struct buf words;
	struct arena scratch;
	struct arena arena;
};

static int64_t
deadline_after(struct writer *w, const struct promise *p, int64_t due)
{
	arena_reset(&w->scratch);
	return baseline_next_finish(&w->scratch, p->value, due);
}

/* The run to judge is the last, until it is past and the next is due or its deadline is near. */
static int64_t
choose_due(struct writer *w, const struct promise *p, uint32_t job)
{
	const struct habit *habit = forecast_habit(&w->forecast, job);
	const struct lap *last = timetable_laps(&w->timetable, job).items;
	int64_t now = w->timetable.now;
	int64_t deadline = deadline_after(w, p, habit->due);
	int64_t next = habit->due + habit->period;

	if (last->outcome != OUTCOME_DONE || now <= deadline || now <= last->ended)
		return habit->due;
	if (next <= deadline)
		next += ((deadline - next) / habit->period + 1) * habit->period;
	while (habit_rests(habit, next))
		next += habit->period;
	return now >= next || now >= deadline_after(w, p, next) - REPORT_DAY / 2 ? next
										 : habit->due;
}

/* Of several runs before one deadline, the last that succeeded counts. */
static void
judge_history(struct writer *w, const struct promise *p, struct outlook *o)
{
	struct laps laps = timetable_laps(&w->timetable, o->job);
	int64_t previous = 0;

	VEC_EACH(lap, &laps) {
		if (lap->outcome != OUTCOME_DONE || !lap->ended)
			continue;
		int64_t deadline = deadline_after(w, p, forecast_due(&w->forecast, lap));

		if (deadline == previous)
			continue;
		previous = deadline;
		o->missed += lap->ended > deadline;
		if (o->judged == 0 || deadline - lap->ended < o->least_slack)
			o->least_slack = deadline - lap->ended;
		if (++o->judged == w->options->runs)
			break;
	}
}

static void
note_runs_on_path(struct writer *w, uint32_t last)
{
	const struct leg *legs = w->forecast.legs;

	for (uint32_t job = last; job != ASSET_NONE; job = legs[job].previous)
		if (legs[job].lap)
			VEC_PUSH(&w->runs, legs[job].lap->run);
}

static struct outlook
judge_job(struct writer *w, const struct promise *p, uint32_t job)
{
	struct outlook o = {.job = job, .due = choose_due(w, p, job), .code = SAFE};

	forecast_make(&w->forecast, job, o.due);
	note_runs_on_path(w, job);
	const struct leg *leg = &w->forecast.legs[job];

	o.deadline = deadline_after(w, p, o.due);
	o.slack = o.deadline - leg->finish;
	o.is_finished = leg->lap && leg->lap->outcome == OUTCOME_DONE;
	judge_history(w, p, &o);
	if (o.is_finished ? o.slack < 0 : w->timetable.now > o.deadline)
		o.code = MISSED;
	else if (o.slack < w->options->margin || o.missed || w->forecast.troubled.count)
		o.code = AT_RISK;
	return o;
}

/* Returns false if some of what it monitors has no runs to judge by. */
static bool
list_jobs(struct writer *w, uint32_t baseline, asset_list *jobs)
{
	bool is_whole = true;

	LINKS_EACH(watched, w->estate, LINK_WATCH, baseline, DOWN) {
		size_t before = jobs->count;

		if (timetable_laps(&w->timetable, watched->asset).count)
			VEC_PUSH(jobs, watched->asset);
		else if (!estate_is(w->estate, watched->asset, ASSET_JOB))
			forecast_list_writers(&w->forecast, watched->asset, jobs);
		is_whole &= jobs->count > before;
	}
	asset_list_settle(jobs);
	return is_whole;
}

static void
judge_promise(struct writer *w, struct promise *p)
{
	asset_list jobs = {0};
	bool is_whole = list_jobs(w, p->baseline, &jobs);

	if (!deadline_after(w, p, w->timetable.now))
		p->fault = BASELINE_FAULT;
	for (size_t i = 0; !p->fault && i < jobs.count; i++) {
		struct outlook o = judge_job(w, p, jobs.items[i]);

		if (i == 0 || o.code < p->worst.code ||
		    (o.code == p->worst.code && o.slack < p->worst.slack))
			p->worst = o;
	}
	if (!p->fault && !is_whole && (jobs.count == 0 || p->worst.code == SAFE))
		p->fault = "no run is known of something that it monitors";
	else if (!p->fault && jobs.count == 0)
		p->fault = "it monitors nothing";
	if (p->fault)
		p->worst = (struct outlook){.code = UNKNOWN};
	VEC_FREE(&jobs);
}

static void
read_promise(void *writer, uint32_t asset, struct aspects *aspects)
{
	struct writer *w = writer;
	const struct entity *entity = estate_asset(w->estate, asset)->entity;
	struct buf text = {0};
	struct error ignored;

	if (!name_is(name_of_root(entity->name), "baseline") || !w->bulletin->is_chosen[asset])
		return;
	json_put_value(&text, NULL, aspects_merge(aspects, entity, "", "baseline"));
	VEC_PUSH(&w->promises,
	    ((struct promise){.baseline = asset,
		.value = json_parse(
		    &w->arena, arena_strdup(&w->arena, buf_text(&text)), text.len, &ignored)}));
	judge_promise(w, &w->promises.items[w->promises.count - 1]);
	buf_free(&text);
}

static void
put_seconds(struct buf *row, const char *key, int64_t span)
{
	json_put_int(row, key, span / TIMESTAMP_SECOND);
}

static void
put_leg(struct writer *w, struct buf *row, uint32_t job)
{
	static const char *const states[] = {"waiting", "running", "finished", "failed"};
	const struct leg *leg = &w->forecast.legs[job];
	const struct entity *run =
	    leg->lap ? entities_get(&w->estate->catalog.entities, leg->lap->run) : NULL;

	json_open_object(row, NULL);
	bulletin_put_asset(w->bulletin, "job", job);
	if (run)
		name_put(row, "run", name_of_root(run->name));
	json_put_text(row, "state", states[leg->lap ? leg->lap->outcome : OUTCOME_WAITING]);
	json_put_text(row, "start", timestamp_format(leg->start).text);
	json_put_text(row, "finish", timestamp_format(leg->finish).text);
	put_seconds(row, "usual_seconds", forecast_habit(&w->forecast, job)->duration);
	json_close_object(row);
}

/* Returns the job on it that takes the longest. */
static uint32_t
put_path(struct writer *w, struct buf *row, uint32_t last)
{
	const struct leg *legs = w->forecast.legs;
	asset_list path = {0};
	uint32_t longest = last;

	for (uint32_t job = last; job != ASSET_NONE; job = legs[job].previous) {
		VEC_PUSH(&path, job);
		if (legs[job].finish - legs[job].start > legs[longest].finish - legs[longest].start)
			longest = job;
	}
	json_open_array(row, "path");
	while (path.count)
		put_leg(w, row, path.items[--path.count]);
	json_close_array(row);
	VEC_FREE(&path);
	return longest;
}

/* The reports, APIs and metrics that are made from what it monitors. */
static void
put_affected(struct writer *w, uint32_t baseline)
{
	const struct estate *s = w->estate;
	struct keyset seen = {0};
	asset_list consumers = {0};

	keyset_add(&seen, &baseline, sizeof baseline);
	for (uint32_t i = 0; i < keyset_count(&seen) && consumers.count < BULLETIN_MOST_LISTED;
	     i++) {
		static const enum link_kind kinds[] = {LINK_WATCH, LINK_WRITE, LINK_FLOW};
		uint32_t asset;

		memcpy(&asset, keyset_key(&seen, i), sizeof asset);
		if (estate_is(s, asset, ASSET_CONSUMER))
			VEC_PUSH(&consumers, asset);
		for (size_t k = 0; k < COUNT_OF(kinds); k++)
			LINKS_EACH(other, s, kinds[k], asset, DOWN)
				keyset_add(&seen, &other->asset, sizeof other->asset);
	}
	bulletin_put_assets(w->bulletin, "affected", &consumers);
	keyset_free(&seen);
	VEC_FREE(&consumers);
}

static void
tell_outlook(struct writer *w, const struct outlook *o, uint32_t longest)
{
	const struct forecast *f = &w->forecast;

	buf_printf(&w->words, "%s %s %s", o->is_finished ? "finished" : "likely to finish",
	    bulletin_spell_seconds(w->bulletin, (double)llabs(o->slack) / TIMESTAMP_SECOND),
	    o->slack < 0 ? "late" : "early");
	if (f->troubled.count) {
		uint32_t job = f->troubled.items[0];
		bool has_failed =
		    timetable_laps(&w->timetable, job).items->outcome == OUTCOME_FAILED;

		buf_printf(&w->words, "; %s %s", estate_id(w->estate, job),
		    has_failed ? "has failed" : "is running long");
	}
	if (o->missed)
		buf_printf(&w->words, "; %d of the last %d runs were late", o->missed, o->judged);
	if (o->code != SAFE)
		buf_printf(&w->words, "; the longest step is %s", estate_id(w->estate, longest));
}

static void
put_outlook(struct writer *w, struct buf *row, const struct outlook *o)
{
	forecast_make(&w->forecast, o->job, o->due);
	json_put_text(row, "deadline", timestamp_format(o->deadline).text);
	json_put_text(row, "finish", timestamp_format(o->deadline - o->slack).text);
	json_put_bool(row, "finished", o->is_finished);
	put_seconds(row, "slack", o->slack);
	json_put_int(row, "recent_runs", o->judged);
	json_put_int(row, "recent_misses", o->missed);
	if (o->judged)
		put_seconds(row, "least_slack", o->least_slack);
	bulletin_put_assets(w->bulletin, "troubled", &w->forecast.troubled);
	tell_outlook(w, o, put_path(w, row, o->job));
}

static void
write_row(struct writer *w, const struct promise *p)
{
	struct buf *row = bulletin_open_row(w->bulletin, p->baseline, "", codes[p->worst.code]);
	asset_list watched = {0};

	json_put_text(row, "finish_by", json_get_text(p->value, "finish_by"));
	json_put_text(row, "timezone", json_get_text(p->value, "timezone"));
	LINKS_EACH(other, w->estate, LINK_WATCH, p->baseline, DOWN)
		VEC_PUSH(&watched, other->asset);
	bulletin_put_assets(w->bulletin, "monitors", &watched);
	VEC_FREE(&watched);
	buf_clear(&w->words);
	if (!p->fault)
		put_outlook(w, row, &p->worst);
	if (p->worst.code <= AT_RISK)
		put_affected(w, p->baseline);
	bulletin_close_row(w->bulletin, "%s", p->fault ? p->fault : buf_text(&w->words));
}

static int
compare_promises(const void *left, const void *right)
{
	const struct promise *a = left;
	const struct promise *b = right;

	if (a->worst.code != b->worst.code)
		return a->worst.code < b->worst.code ? -1 : 1;
	if (a->worst.slack != b->worst.slack)
		return a->worst.slack < b->worst.slack ? -1 : 1;
	return (a->baseline > b->baseline) - (a->baseline < b->baseline);
}

static int
write_report(struct bulletin *b, const struct report_options *options, struct error *e)
{
	static const char *const labels[] = {"baseline", NULL};
	struct writer w = {.bulletin = b, .estate = b->estate, .options = options};
	int result = timetable_read(&w.timetable, w.estate, b->options->now, e);

	w.forecast = (struct forecast){
	    .estate = w.estate, .timetable = &w.timetable, .runs = (size_t)options->runs};
	if (result == 0)
		result = estate_visit(w.estate, 1U << ASSET_WATCHER, labels, read_promise, &w, e);
	if (result == 0)
		result = entities_fetch(&w.estate->catalog.entities, &w.runs, e);
	VEC_SORT(&w.promises, compare_promises);
	for (size_t i = 0; result == 0 && i < w.promises.count; i++)
		write_row(&w, &w.promises.items[i]);
	json_put_text(&b->facts, "as_of", timestamp_format(w.timetable.now).text);
	forecast_free(&w.forecast);
	timetable_free(&w.timetable);
	VEC_FREE(&w.promises);
	VEC_FREE(&w.runs);
	buf_free(&w.words);
	arena_free(&w.scratch);
	arena_free(&w.arena);
	return result;
}

const struct report report_baseline = {
    {.name = "baseline",
	.title = "Promised finishing times",
	.if_empty =
	    "the catalog has no baseline; meta-report-baseline(1) shows how to promise a time",
	.codes = codes,
	.shown =
	    (const char *const[]){"code", "name", "owner", "deadline", "slack", "message", NULL},
	.details = (const char *const[]){"department", "finish_by", "timezone", "finish",
	    "finished", "monitors", "path", "troubled", "affected", "recent_runs", "recent_misses",
	    "least_slack", "urn", NULL},
	.sums = (const char *const[]){NULL}},
    write_report};
