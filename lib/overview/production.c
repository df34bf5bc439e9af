/* The jobs that write the subject, their last runs, and the baselines and checks that watch it. */
#include <strings.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "graph/lateness.h"
#include "io/json_write.h"
#include "overview/gather.h"

enum {
	LAST_RUNS = 7,
};

typedef VEC(struct run) run_list;

/* A job that writes a subject, or is one. */
struct maker {
	struct gather *subject;
	uint32_t job;
	const char *writer;
};

struct job_name {
	struct entity *entity; /* NULL if only its runs' names imply it */
	id_list runs;
	const char *told; /* what the series has kept of them, which are then not read */
};

/* A relation whose src is of the type that was looked for. */
struct pointer {
	int64_t src;
	const struct entity *dst;
};

typedef VEC(struct pointer) pointer_list;

struct workshop {
	struct sheaf *sheaf;
	VEC(struct maker) makers; /* in the order of the subjects */
	struct keyset roots;      /* of those jobs, and then of their twins */
	VEC(struct job_name) jobs;
	pointer_list watches;   /* from baselines */
	struct aspects aspects; /* of the runs and the baselines */
};

static int
compare_runs(const void *a, const void *b)
{
	const struct run *left = a;
	const struct run *right = b;

	if (left->due != right->due)
		return left->due > right->due ? -1 : 1;
	return strcmp(right->entity->name, left->entity->name);
}

/* Appends each such relation to the entities, if its src is of that type. */
static int
find_pointers(struct catalog *c, id_list *ids, const char *relation, const char *type,
    pointer_list *pointers, struct error *e)
{
	struct fact_scan scan = {
	    .table = FACT_RELATIONS, .key = FACTS_BY_DST, .ids = ids, .label = relation};
	int found;

	id_list_sort(ids);
	while ((found = catalog_scan_shown(c, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (name_is(stored->fact.subject, type) &&
			    !(stored->fact.digest.flags & RELATION_SUPPRESS))
				*VEC_ADD(pointers) =
				    (struct pointer){stored->ends.subject->id, stored->ends.dst};
	fact_scan_close(&scan);
	return found;
}

static uint32_t
add_job(struct workshop *w, const char *root, struct entity *entity)
{
	uint32_t number = keyset_add_text(&w->roots, root);

	if (number == w->jobs.count)
		*VEC_ADD(&w->jobs) = (struct job_name){
		    .entity = entity, .told = series_recall_runs(w->sheaf->series, root)};
	return number;
}

static void
add_makers(struct workshop *w, struct gather *g)
{
	struct keyset seen = {0};

	if (name_is(g->name, "job"))
		*VEC_ADD(&w->makers) = (struct maker){g, add_job(w, g->name.root, NULL), NULL};
	VEC_EACH(link, &g->links) {
		struct name job = link->name;

		if (!text_equal(link->role, "written_by") ||
		    (name_is(job, "run") && !name_parent(g->arena, link->name, &job)))
			continue;
		if (name_is(job, "job") && keyset_insert(&seen, job.root, strlen(job.root)))
			*VEC_ADD(&w->makers) =
			    (struct maker){g, add_job(w, job.root, NULL), link->writer};
	}
	keyset_free(&seen);
}

/* Gives the jobs their entities, and adds their twins. It appends the ids of all. */
static int
look_up_jobs(struct workshop *w, id_list *ids, struct error *e)
{
	struct sheaf *s = w->sheaf;
	struct name_use *uses = mem_alloc((w->jobs.count + 1) * sizeof *uses);
	entity_list others = {0};
	int result = entities_look_up(&s->catalog->entities, &w->roots, uses, e);

	for (size_t i = 0; i < w->jobs.count; i++) {
		if (!entity_is_live(uses[i].holder))
			continue;
		w->jobs.items[i].entity = uses[i].holder;
		VEC_PUSH(ids, uses[i].holder->id);
	}
	if (result == 0)
		result = twins_read(&s->twins, s->catalog, ids, e);
	VEC_EACH(id, ids)
		twins_list(&s->twins, *id, &others);
	VEC_EACH(other, &others) {
		add_job(w, (*other)->name, *other);
		VEC_PUSH(ids, (*other)->id);
	}
	VEC_FREE(&others);
	free(uses);
	return result;
}

static void
add_run(struct workshop *w, const char *job, int64_t run, id_list *all)
{
	uint32_t number = keyset_find_text(&w->roots, job);

	if (number >= w->jobs.count)
		return;
	VEC_PUSH(&w->jobs.items[number].runs, run);
	VEC_PUSH(all, run);
}

/* Appends the start of their runs' names, and their ids. */
static void
list_untold(struct workshop *w, strings *prefixes, id_list *ids)
{
	for (uint32_t i = 0; i < w->jobs.count; i++) {
		const struct job_name *job = &w->jobs.items[i];
		const char *id = strchr(keyset_key(&w->roots, i), ':');

		if (job->told)
			continue;
		VEC_PUSH(prefixes, arena_printf(w->sheaf->arena, "run%s.", id));
		if (job->entity)
			VEC_PUSH(ids, job->entity->id);
	}
}

/* A run is its job's by its name, or by `belongs_to`. */
static int
read_runs(struct workshop *w, struct error *e)
{
	struct sheaf *s = w->sheaf;
	strings prefixes = {0};
	entity_list listed = {0};
	pointer_list members = {0};
	id_list ids = {0};
	id_list jobs = {0};
	struct name job;

	list_untold(w, &prefixes, &jobs);
	int result = entities_list_each(&s->catalog->entities, &prefixes, &listed, e);

	if (result == 0)
		result = find_pointers(s->catalog, &jobs, "belongs_to", "run", &members, e);
	VEC_EACH(run, &listed)
		if (entity_is_live(*run) && name_parent(s->arena, name_of_root((*run)->name), &job))
			add_run(w, job.root, (*run)->id, &ids);
	VEC_EACH(member, &members)
		add_run(w, member->dst->name, member->src, &ids);
	id_list_sort(&ids);
	if (result == 0)
		result = aspects_read(&w->aspects, s->catalog, &ids, NULL, "run", e);
	VEC_FREE(&prefixes);
	VEC_FREE(&listed);
	VEC_FREE(&members);
	VEC_FREE(&jobs);
	VEC_FREE(&ids);
	return result;
}

/* `watched` holds the jobs. */
static int
read_baselines(struct workshop *w, id_list *watched, struct error *e)
{
	struct catalog *c = w->sheaf->catalog;
	id_list ids = {0};

	VEC_EACH(id, &w->sheaf->ids)
		VEC_PUSH(watched, *id);
	int result = find_pointers(c, watched, "monitors", "baseline", &w->watches, e);

	VEC_EACH(watch, &w->watches)
		VEC_PUSH(&ids, watch->src);
	id_list_sort(&ids);
	if (result == 0)
		result = aspects_read(&w->aspects, c, &ids, NULL, "baseline", e);
	VEC_FREE(&ids);
	return result;
}

/* The newest first. */
static void
list_runs(struct workshop *w, id_list *ids, run_list *runs)
{
	id_list_sort(ids);
	VEC_EACH(id, ids) {
		struct run *run = VEC_ADD(runs);

		run->entity = entities_get(&w->sheaf->catalog->entities, *id);
		run->value = aspects_merge(&w->aspects, run->entity, "", "run");
		run->started = json_get_time(run->value, "started", 0);
		run->ended = json_get_time(run->value, "ended", 0);
		run->due = run->started ? run->started
					: json_get_time(run->value, "scheduled", run->ended);
	}
	VEC_SORT(runs, compare_runs);
}

static bool
has_succeeded(const struct run *run)
{
	static const char *const states[] = {
	    "success", "succeeded", "complete", "completed", "finished"};
	const char *state = json_get_text(run->value, "state");

	for (size_t i = 0; state && i < COUNT_OF(states); i++)
		if (strcasecmp(state, states[i]) == 0)
			return true;
	return false;
}

/* Negative if it is unknown. */
static double
seconds_of(const struct run *run)
{
	return run->started && run->ended ? (double)(run->ended - run->started) / TIMESTAMP_SECOND
					  : -1;
}

static void
put_run(struct workshop *w, struct gather *g, struct json *list, const struct run *run)
{
	struct name name = g->sheaf->series ? (struct name){0} : name_of_root(run->entity->name);
	struct json *item = gather_item(g, list, name, NULL);

	gather_copy(g, item, aspects_find(&w->aspects, run->entity, "", "run"),
	    (const char *const[]){"state", "started", "data_date", "rows", "error", NULL});
	if (has_succeeded(run) || run_has_failed(run))
		json_append(item, "succeeded", json_new_bool(g->arena, has_succeeded(run)));
	if (seconds_of(run) >= 0)
		gather_put_number(g, item, "seconds", seconds_of(run));
}

/* The rate is of the runs that succeeded or failed, and the duration of those that succeeded. */
static void
put_runs(struct workshop *w, struct gather *g, struct json *job, const run_list *runs)
{
	int succeeded = 0;
	int failed = 0;
	int timed = 0;
	double seconds = 0;

	for (size_t i = 0; i < runs->count && i < LAST_RUNS; i++) {
		const struct run *run = &runs->items[i];

		put_run(w, g, gather_member(g, job, "runs", JSON_ARRAY), run);
		succeeded += has_succeeded(run);
		failed += run_has_failed(run);
		if (has_succeeded(run) && seconds_of(run) >= 0) {
			timed++;
			seconds += seconds_of(run);
		}
	}
	if (succeeded + failed)
		gather_put_number(g, job, "success_rate", (double)succeeded / (succeeded + failed));
	if (timed)
		gather_put_number(g, job, "mean_seconds", seconds / timed);
}

/* `roots` are those of a job and its twins. Returns an object. */
static struct json *
tell_runs(struct workshop *w, struct gather *g, const strings *roots)
{
	struct json *told = json_new(g->arena, JSON_OBJECT);
	id_list ids = {0};
	run_list runs = {0};

	VEC_EACH(root, roots) {
		const struct job_name *job = &w->jobs.items[keyset_find_text(&w->roots, *root)];

		if (job->told) {
			VEC_FREE(&ids);
			return json_of(g->arena, job->told);
		}
		VEC_EACH(run, &job->runs)
			VEC_PUSH(&ids, *run);
	}
	list_runs(w, &ids, &runs);
	put_runs(w, g, told, &runs);
	if (w->sheaf->series) {
		buf_clear(&g->text);
		json_put_value(&g->text, NULL, told);
		series_keep_runs(w->sheaf->series, roots, buf_text(&g->text));
	}
	VEC_FREE(&ids);
	VEC_FREE(&runs);
	return told;
}

/* Adds the ids of the job and its twins to `watched`. */
static void
put_job(struct workshop *w, const struct maker *maker, id_list *watched)
{
	struct gather *g = maker->subject;
	struct json *jobs = gather_member(g, gather_section(g, "production"), "jobs", JSON_ARRAY);
	const struct entity *job = w->jobs.items[maker->job].entity;
	const char *root = keyset_key(&w->roots, maker->job);
	entity_list others = {0};
	strings roots = {0};

	VEC_PUSH(&roots, root);
	if (job) {
		VEC_PUSH(watched, job->id);
		twins_list(&w->sheaf->twins, job->id, &others);
	}
	VEC_EACH(other, &others) {
		VEC_PUSH(watched, (*other)->id);
		VEC_PUSH(&roots, (*other)->name);
	}
	struct json *told = tell_runs(w, g, &roots);

	if (json_first(told) || !name_is(g->name, "job")) {
		struct json *item = gather_item(g, jobs, name_of_root(root), maker->writer);

		for (struct json *member; (member = json_first(told));)
			json_append(item, member->key, json_remove(told, member->key));
	}
	VEC_FREE(&others);
	VEC_FREE(&roots);
}

static void
put_baselines(struct workshop *w, struct gather *g, const id_list *watched)
{
	struct json *list =
	    gather_member(g, gather_section(g, "production"), "baselines", JSON_ARRAY);
	id_list baselines = {0};

	VEC_EACH(watch, &w->watches)
		VEC_EACH(id, watched)
			if (watch->dst->id == *id)
				VEC_PUSH(&baselines, watch->src);
	id_list_sort(&baselines);
	VEC_EACH(id, &baselines) {
		const struct entity *baseline = entities_get(&g->catalog->entities, *id);

		gather_copy(g, gather_item(g, list, name_of_root(baseline->name), NULL),
		    aspects_find(&w->aspects, baseline, "", "baseline"),
		    (const char *const[]){"finish_by", "timezone", NULL});
	}
	VEC_FREE(&baselines);
}

static void
put_production(struct workshop *w)
{
	id_list watched = {0};
	size_t next = 0;

	VEC_EACH(g, &w->sheaf->subjects) {
		watched.count = 0;
		while (next < w->makers.count && w->makers.items[next].subject == g)
			put_job(w, &w->makers.items[next++], &watched);
		if (g->entity)
			VEC_PUSH(&watched, g->entity->id);
		put_baselines(w, g, &watched);
	}
	VEC_FREE(&watched);
}

int
gather_production(struct sheaf *s, struct error *e)
{
	struct workshop w = {.sheaf = s};
	id_list jobs = {0};
	int result = 0;

	VEC_EACH(g, &s->subjects)
		add_makers(&w, g);
	if (look_up_jobs(&w, &jobs, e) < 0 || read_runs(&w, e) < 0 ||
	    read_baselines(&w, &jobs, e) < 0)
		result = -1;
	else
		put_production(&w);
	VEC_EACH(job, &w.jobs)
		VEC_FREE(&job->runs);
	VEC_FREE(&w.jobs);
	VEC_FREE(&w.makers);
	VEC_FREE(&w.watches);
	keyset_free(&w.roots);
	aspects_free(&w.aspects);
	VEC_FREE(&jobs);
	return result;
}

static bool
is_check(const struct link *link)
{
	return text_equal(link->role, "monitored_by") && name_is(link->name, "check");
}

static void
put_checks(struct gather *g, struct aspects *checks)
{
	struct json *list = gather_member(g, gather_section(g, "quality"), "checks", JSON_ARRAY);

	VEC_EACH(link, &g->links) {
		if (!is_check(link))
			continue;
		struct json *check = gather_item(g, list, link->name, link->writer);

		if (link->own_part[0])
			gather_put_text(g, check, "on",
			    name_urn(g->arena, (struct name){g->name.root, link->own_part}));
		gather_copy(g, check, aspects_find(checks, link->entity, "", "check"),
		    (const char *const[]){"rule", "state", "checked", "message", NULL});
	}
}

int
gather_checks(struct sheaf *s, struct error *e)
{
	struct aspects checks = {0};
	id_list ids = {0};

	VEC_EACH(g, &s->subjects)
		VEC_EACH(link, &g->links)
			if (is_check(link))
				VEC_PUSH(&ids, link->entity->id);
	id_list_sort(&ids);
	int result = aspects_read(&checks, s->catalog, &ids, NULL, "check", e);

	VEC_EACH(g, &s->subjects)
		put_checks(g, &checks);
	aspects_free(&checks);
	VEC_FREE(&ids);
	return result;
}
