#include "report/timetable.h"

#include <math.h>

#include "graph/lateness.h"

enum {
	PAGE_RUNS = 500,
	SLICE_RUNS = 128 * PAGE_RUNS, /* the most whose entities are in memory */
	/* Of runs that are not wanted, the first pages and a sample tell the span of all. */
	WHOLE_PAGES = 20,
	SAMPLE_EVERY = 16,
};

struct reader {
	struct timetable *timetable;
	struct estate *estate;
	struct entities entities; /* of a slice */
	uint32_t earlier_runs;    /* in the slices before it */
	entity_list runs;         /* a page of the live ones */
	asset_list jobs;          /* of each of those */
	id_list strays;           /* those whose names imply no job */
	size_t pages;
	VEC(struct wanted_run {
		int64_t id;
		struct entity *entity;
		uint32_t job;
	})
	wanted;
	struct buf job; /* the last name that was looked up */
	uint32_t last_job;
};

static enum outcome
outcome_of(const struct run *run)
{
	if (run_has_failed(run))
		return OUTCOME_FAILED;
	if (run_has_finished(run))
		return OUTCOME_DONE;
	return run->started ? OUTCOME_RUNNING : OUTCOME_WAITING;
}

static void
add_lap(struct reader *r, const struct entity *entity, uint32_t job, const struct json *value)
{
	const struct run run = {.value = value,
	    .started = json_get_time(value, "started", 0),
	    .ended = json_get_time(value, "ended", 0)};
	int64_t scheduled = json_get_time(value, "scheduled", 0);
	int64_t begun = run.started ? run.started : run.ended;

	if (!scheduled && !begun)
		return;
	*VEC_ADD(&r->timetable->all) = (struct lap){.run = entity->id,
	    .place = r->earlier_runs + entity->number,
	    .job = job,
	    .name = (uint32_t)hash_bytes(
		entity->name, (size_t)(strrchr(entity->name, '.') - entity->name)),
	    .outcome = outcome_of(&run),
	    .is_scheduled = scheduled != 0,
	    .due = scheduled ? scheduled : begun,
	    .started = run.started,
	    .ended = run.ended};
}

static void
note_membership(void *reader, const struct stored_fact *stored)
{
	struct reader *r = reader;
	uint32_t job = estate_asset_of(r->estate, stored->ends.dst);

	for (size_t i = 0; i < r->runs.count; i++)
		if (r->runs.items[i]->id == stored->ends.subject->id &&
		    estate_is(r->estate, job, ASSET_JOB) && job < r->jobs.items[i])
			r->jobs.items[i] = job;
}

static uint32_t
implied_job(struct reader *r, const char *run)
{
	size_t len = (size_t)(strrchr(run, '.') - run);

	if (len == r->job.len &&
	    memcmp(r->job.data + strlen("job"), run + strlen("run"), len - strlen("run")) == 0)
		return r->last_job;
	buf_clear(&r->job);
	buf_add_text(&r->job, "job");
	buf_add(&r->job, run + strlen("run"), len - strlen("run"));
	r->last_job = estate_asset_named(r->estate, r->job.data);
	return r->last_job;
}

static bool
is_wanted(const struct reader *r, uint32_t job)
{
	if (job == ASSET_NONE)
		return false;
	if (!r->timetable->is_wanted || r->pages < WHOLE_PAGES || r->pages % SAMPLE_EVERY == 0)
		return true;
	LINKS_EACH(table, r->estate, LINK_WRITE, job, DOWN)
		if (r->timetable->is_wanted[table->asset])
			return true;
	return false;
}

/* A run is of the job that its name implies, else of the first that it `belongs_to`. */
static int
find_jobs(struct reader *r, struct error *e)
{
	r->jobs.count = 0;
	r->strays.count = 0;
	VEC_EACH(run, &r->runs) {
		uint32_t job = implied_job(r, (*run)->name);

		VEC_PUSH(&r->jobs, job);
		if (job == ASSET_NONE)
			VEC_PUSH(&r->strays, (*run)->id);
	}
	id_list_sort(&r->strays);
	return estate_visit_relations(
	    r->estate, "belongs_to", FACTS_BY_SUBJECT, &r->strays, note_membership, r, e);
}

static int
choose_runs(struct reader *r, struct error *e)
{
	int result = find_jobs(r, e);

	for (size_t i = 0; i < r->jobs.count; i++) {
		struct entity *run = r->runs.items[i];

		if (is_wanted(r, r->jobs.items[i]))
			VEC_PUSH(&r->wanted, ((struct wanted_run){run->id, run, r->jobs.items[i]}));
	}
	r->pages++;
	r->runs.count = 0;
	return result;
}

static void
read_run(void *reader, size_t place, struct aspects *aspects)
{
	struct reader *r = reader;
	const struct wanted_run *run = &r->wanted.items[place];

	add_lap(r, run->entity, run->job, aspects_merge(aspects, run->entity, "", "run"));
}

static int
compare_wanted(const void *left, const void *right)
{
	const struct wanted_run *a = left;
	const struct wanted_run *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static int
read_wanted(struct reader *r, struct error *e)
{
	static const char *const labels[] = {"run", NULL};

	VEC_SORT(&r->wanted, compare_wanted);
	VEC_EACH(run, &r->wanted)
		VEC_PUSH(&r->runs, run->entity);
	int result = crew_visit_aspects(&r->estate->crew, &r->runs, labels, read_run, r, e);

	r->wanted.count = 0;
	r->runs.count = 0;
	return result;
}

/* Reads the runs that follow the name in `last`, and moves that on, or empties it at the end. */
static int
read_slice(struct reader *r, struct buf *last, struct error *e)
{
	entity_list listed = {0};
	int result = entities_list(
	    &r->entities, "run:", last->len ? last->data : NULL, SLICE_RUNS, &listed, e);

	for (size_t i = 0; result == 0 && i < listed.count; i++) {
		if (entity_is_live(listed.items[i]))
			VEC_PUSH(&r->runs, listed.items[i]);
		if (r->runs.count == PAGE_RUNS || i + 1 == listed.count)
			result = choose_runs(r, e);
	}
	if (result == 0)
		result = read_wanted(r, e);
	buf_clear(last);
	if (listed.count == SLICE_RUNS)
		buf_add_text(last, listed.items[listed.count - 1]->name);
	r->earlier_runs += (uint32_t)listed.count;
	entities_forget(&r->entities);
	VEC_FREE(&listed);
	return result;
}

static int
read_runs(struct timetable *t, struct estate *s, struct error *e)
{
	struct reader r = {.timetable = t,
	    .estate = s,
	    .entities = {.store = &s->catalog.store, .sees_all = s->catalog.entities.sees_all}};
	struct buf last = {0};
	int result;

	do
		result = read_slice(&r, &last, e);
	while (result == 0 && last.len);
	buf_free(&last);
	VEC_FREE(&r.wanted);
	VEC_FREE(&r.runs);
	VEC_FREE(&r.jobs);
	VEC_FREE(&r.strays);
	buf_free(&r.job);
	return result;
}

static int64_t
newest_time(const struct timetable *t)
{
	int64_t newest = 0;

	VEC_EACH(lap, &t->all) {
		newest = lap->started > newest ? lap->started : newest;
		newest = lap->ended > newest ? lap->ended : newest;
	}
	return newest ? newest : timestamp_now();
}

/* Undoes what happened after `now`. False if the run was not even due. */
static bool
turn_back(struct lap *lap, int64_t now)
{
	if (lap->ended > now) {
		lap->ended = 0;
		lap->outcome = lap->started ? OUTCOME_RUNNING : OUTCOME_WAITING;
	}
	if (lap->started > now) {
		lap->started = 0;
		lap->outcome = OUTCOME_WAITING;
	}
	return lap->due <= now;
}

static int
compare_laps(const void *left, const void *right)
{
	const struct lap *a = left;
	const struct lap *b = right;

	if (a->job != b->job)
		return a->job < b->job ? -1 : 1;
	if (a->due != b->due)
		return a->due > b->due ? -1 : 1;
	if (a->started != b->started)
		return a->started > b->started ? -1 : 1;
	return (a->place < b->place) - (a->place > b->place);
}

/* A scheduler and a feed of events each tell of the same run, under their own names for the job. */
static bool
is_same_run(const struct lap *a, const struct lap *b)
{
	if (a->job != b->job || a->name == b->name || !a->started || !b->started)
		return false;
	return (!a->ended || b->started <= a->ended) && (!b->ended || a->started <= b->ended) &&
	    llabs(a->started - b->started) < REPORT_DAY / 2;
}

static void
settle_laps(struct timetable *t)
{
	size_t count = 0;

	VEC_EACH(lap, &t->all)
		if (turn_back(lap, t->now))
			t->all.items[count++] = *lap;
	t->all.count = count;
	VEC_SORT(&t->all, compare_laps);
	count = 0;
	VEC_EACH(lap, &t->all) {
		if (count == 0 || !is_same_run(&t->all.items[count - 1], lap))
			t->all.items[count++] = *lap;
		else if (lap->ended || !t->all.items[count - 1].ended)
			t->all.items[count - 1] = *lap;
	}
	t->all.count = count;
}

int
timetable_read(struct timetable *t, struct estate *s, int64_t now, struct error *e)
{
	if (read_runs(t, s, e) < 0)
		return -1;
	t->now = now ? now : newest_time(t);
	settle_laps(t);
	t->first = mem_alloc((s->assets.count + 1) * sizeof *t->first);
	t->earliest = mem_alloc(keyset_count(&s->sources) * sizeof *t->earliest);
	VEC_EACH(lap, &t->all) {
		int64_t *earliest = &t->earliest[estate_asset(s, lap->job)->source];

		t->first[lap->job + 1]++;
		if (!*earliest || lap->due < *earliest)
			*earliest = lap->due;
	}
	for (size_t i = 0; i < s->assets.count; i++)
		t->first[i + 1] += t->first[i];
	return 0;
}

void
timetable_free(struct timetable *t)
{
	VEC_FREE(&t->all);
	free(t->is_wanted);
	free(t->first);
	free(t->earliest);
}

struct laps
timetable_laps(const struct timetable *t, uint32_t job)
{
	size_t count = t->first[job + 1] - t->first[job];

	return (struct laps){count ? t->all.items + t->first[job] : NULL, count};
}

double
timetable_monthly_seconds(
    const struct timetable *t, const struct estate *s, uint32_t job, long days)
{
	struct laps laps = timetable_laps(t, job);
	int64_t earliest = t->earliest[estate_asset(s, job)->source];
	double covered = fmin((double)days, floor((double)(t->now - earliest) / REPORT_DAY) + 1);
	double seconds = 0;

	VEC_EACH(lap, &laps)
		if (lap->started && lap->ended > lap->started &&
		    lap->due > t->now - days * REPORT_DAY)
			seconds += (double)(lap->ended - lap->started) / TIMESTAMP_SECOND;
	return seconds * REPORT_MONTH_DAYS / covered;
}

double
timetable_table_seconds(
    const struct timetable *t, const struct estate *s, uint32_t table, long days)
{
	double seconds = 0;

	LINKS_EACH(job, s, LINK_WRITE, table, UP)
		seconds += timetable_monthly_seconds(t, s, job->asset, days) /
		    (double)estate_links(s, LINK_WRITE, job->asset, DOWN).count;
	return seconds;
}
