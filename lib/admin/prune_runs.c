/*
 * There are millions of runs, so they are judged a page of whole jobs at a time. Names give the
 * pages, but rows lie in the order in which they were loaded: a day after a day. So a page is
 * large, and is read and changed in the order of its ids, which meets each part of the file once.
 */
#include "admin/prune.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "store/tiers.h"

enum {
	PAGE_RUNS = 1 << 19,
	SLICE_RUNS = 4096, /* whose entities are held at once */
};

struct aged_run {
	int64_t id;
	int64_t time;  /* the last that its aspects give, or 0 */
	uint64_t hash; /* of its `run` aspect */
	uint32_t job;
	uint32_t place; /* in the order of names */
	bool has_succeeded;
	bool stays;
};

struct survey {
	struct amendment *amendment;
	int64_t time;
	long last_runs;
	struct keyset tables; /* the ids of those that runs produce */
	VEC(struct maker {
		int64_t run;
		int64_t time;
	})
	makers; /* the last run of each */
	VEC(struct old_run {
		int64_t id;
		uint64_t hash;
	})
	old;                  /* these go, unless they are makers */
	struct buf last_name; /* that has been listed */
	struct arena scratch;

	/* The rest is of one page. */
	VEC(struct aged_run) runs;
	struct keyset jobs;
	struct buf shared; /* how the names start of the runs that may still join a job in it */
	struct entities entities;
};

static int
by_id(const void *left, const void *right)
{
	const struct aged_run *a = left;
	const struct aged_run *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static struct aged_run *
find_run(const struct survey *s, const struct entity *entity)
{
	const struct aged_run key = {.id = entity->id};

	return bsearch(&key, s->runs.items, s->runs.count, sizeof key, by_id);
}

static void
add_run(struct survey *s, const struct entity *entity)
{
	struct name job;

	buf_clear(&s->last_name);
	buf_add_text(&s->last_name, entity->name);
	arena_reset(&s->scratch);
	if (!entity_is_live(entity) || !name_parent(&s->scratch, name_of_root(entity->name), &job))
		return;
	size_t len = strlen(job.root) + 1;
	const struct aged_run run = {.id = entity->id,
	    .job = keyset_add_text(&s->jobs, job.root),
	    .place = (uint32_t)s->runs.count};

	VEC_PUSH(&s->runs, run);
	if (s->shared.len && s->shared.len <= len && text_starts(entity->name, s->shared.data))
		return;
	buf_clear(&s->shared);
	buf_add(&s->shared, entity->name, len);
}

/* Returns 1 if runs are left for another page, else 0, or -1. */
static int
list_page(struct survey *s, struct error *e)
{
	entity_list listed = {0};
	int result;

	do {
		listed.count = 0;
		result = entities_list(&s->entities,
		    "run:", s->last_name.len ? s->last_name.data : NULL, SLICE_RUNS, &listed, e);
		for (size_t i = 0; result == 0 && i < listed.count; i++) {
			if (s->runs.count < PAGE_RUNS ||
			    text_starts(listed.items[i]->name, buf_text(&s->shared)))
				add_run(s, listed.items[i]);
			else
				result = 1;
		}
		entities_forget(&s->entities);
	} while (result == 0 && listed.count == SLICE_RUNS);
	VEC_FREE(&listed);
	return result;
}

static int
note_times(struct survey *s, struct aged_run *run, const struct fact *fact, struct error *e)
{
	static const char *const keys[] = {"scheduled", "started", "ended"};

	arena_reset(&s->scratch);
	const struct json *value = json_parse(&s->scratch, fact->value, strlen(fact->value), e);
	const char *state = json_get_text(value, "state");

	if (!value)
		return -1;
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *text = json_get_text(value, keys[i]);
		int64_t time;

		if (text && timestamp_parse(text, NULL, &time) && time > run->time)
			run->time = time;
	}
	run->has_succeeded |= state && text_equal(state, "success");
	if (!run->hash || name_is_of(fact->subject.root, fact->writer))
		run->hash = fact->digest.hash;
	return 0;
}

/* A person's note keeps a run. Edges do not, as a feed that names no origin writes manual ones. */
static int
note_aspect(void *context, const struct stored_fact *stored, struct error *e)
{
	struct survey *s = context;
	struct aged_run *run = find_run(s, stored->ends.subject);

	if (text_equal(stored->fact.label, RUN_ASPECT))
		return note_times(s, run, &stored->fact, e);
	run->stays |= fact_is_curation(&s->amendment->catalog->sources, &stored->fact);
	return 0;
}

static int
note_output(void *context, const struct stored_fact *stored, struct error *e)
{
	struct survey *s = context;
	const struct aged_run *run = find_run(s, stored->ends.subject);

	(void)e;
	if (!entity_is_live(stored->ends.dst))
		return 0;
	uint32_t number = keyset_add(&s->tables, &stored->ends.dst->id, sizeof(int64_t));
	struct maker *maker =
	    number < s->makers.count ? &s->makers.items[number] : VEC_ADD(&s->makers);

	if (!maker->run || run->time > maker->time ||
	    (run->time == maker->time && run->id < maker->run))
		*maker = (struct maker){run->id, run->time};
	return 0;
}

static int
read_slice(struct survey *s, size_t first, struct error *e)
{
	id_list ids = {0};
	struct fact_scan aspects = {.entities = &s->entities, .key = FACTS_BY_SUBJECT, .ids = &ids};
	struct fact_scan outputs = aspects;

	aspects.with_values = true;
	outputs.table = FACT_RELATIONS;
	outputs.label = "produces";
	for (size_t i = first; i < first + SLICE_RUNS && i < s->runs.count; i++)
		VEC_PUSH(&ids, s->runs.items[i].id);
	int result = facts_visit(&aspects, note_aspect, s, e);

	if (result == 0)
		result = facts_visit(&outputs, note_output, s, e);
	entities_forget(&s->entities);
	VEC_FREE(&ids);
	return result;
}

static int
by_job_newest_first(const void *left, const void *right)
{
	const struct aged_run *a = *(struct aged_run *const *)left;
	const struct aged_run *b = *(struct aged_run *const *)right;

	if (a->job != b->job)
		return a->job < b->job ? -1 : 1;
	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return a->place > b->place ? -1 : 1;
}

/* Besides a job's last runs, its last success stays. */
static void
choose(struct survey *s)
{
	VEC(struct aged_run *) order = {0};
	uint32_t job = KEYSET_NONE;
	bool has_success = false;
	long newer = 0;

	VEC_EACH(run, &s->runs)
		VEC_PUSH(&order, run);
	VEC_SORT(&order, by_job_newest_first);
	VEC_EACH(item, &order) {
		struct aged_run *run = *item;

		if (run->job != job) {
			job = run->job;
			has_success = false;
			newer = 0;
		}
		run->stays |= newer++ < s->last_runs || !run->time || run->time >= s->time ||
		    (s->last_runs && run->has_succeeded && !has_success);
		has_success |= run->has_succeeded;
	}
	VEC_FREE(&order);
}

static int
judge_page(struct survey *s, struct error *e)
{
	VEC_SORT(&s->runs, by_id);
	for (size_t first = 0; first < s->runs.count; first += SLICE_RUNS)
		if (read_slice(s, first, e) < 0)
			return -1;
	choose(s);
	VEC_EACH(run, &s->runs)
		if (!run->stays)
			VEC_PUSH(&s->old, ((struct old_run){run->id, run->hash}));
	return 0;
}

static int
judge_all(struct survey *s, struct error *e)
{
	int more;

	do {
		more = list_page(s, e);
		if (more >= 0 && judge_page(s, e) < 0)
			more = -1;
		s->runs.count = 0;
		keyset_free(&s->jobs);
	} while (more > 0);
	return more;
}

/* Each table's last run stays too. */
static void
spare_makers(struct survey *s)
{
	struct keyset makers = {0};
	size_t kept = 0;

	VEC_EACH(maker, &s->makers)
		keyset_add(&makers, &maker->run, sizeof maker->run);
	VEC_EACH(run, &s->old)
		if (keyset_find(&makers, &run->id, sizeof run->id) == KEYSET_NONE)
			s->old.items[kept++] = *run;
	s->old.count = kept;
	keyset_free(&makers);
}

static int
remove_fact(void *context, const struct stored_fact *stored, struct error *e)
{
	(void)e;
	amendment_remove(context, stored);
	return 0;
}

static int
remove_slice(struct survey *s, size_t first, struct error *e)
{
	struct entities *entities = &s->amendment->catalog->entities;
	size_t end = first + SLICE_RUNS < s->old.count ? first + SLICE_RUNS : s->old.count;
	id_list ids = {0};

	for (size_t i = first; i < end; i++)
		VEC_PUSH(&ids, s->old.items[i].id);
	int result = entities_fetch(entities, &ids, e);

	ids.count = 0;
	for (size_t i = first; result == 0 && i < end; i++) {
		struct entity *entity = entities_get(entities, s->old.items[i].id);

		amendment_touch(s->amendment, entity);
		entity->flags |= ENTITY_PRUNED;
		entity->identity = s->old.items[i].hash;
		VEC_PUSH(&ids, entity->id);
	}
	id_list_sort(&ids);
	if (result == 0)
		result = facts_visit_naming(entities, &ids, false, remove_fact, s->amendment, e);
	VEC_FREE(&ids);
	return result;
}

static int
remove_old(struct survey *s, struct error *e)
{
	for (size_t first = 0; first < s->old.count; first += SLICE_RUNS)
		if ((first && amendment_forget(s->amendment, e) < 0) ||
		    remove_slice(s, first, e) < 0)
			return -1;
	return 0;
}

int
prune_runs(struct amendment *a, int64_t time, long last_runs, int64_t *count, struct error *e)
{
	struct survey s = {.amendment = a,
	    .time = time,
	    .last_runs = last_runs,
	    .entities.store = &a->catalog->store};
	int result = judge_all(&s, e);

	if (last_runs)
		spare_makers(&s);
	if (result == 0 && !a->dry_run)
		result = remove_old(&s, e);
	*count = (int64_t)s.old.count;
	keyset_free(&s.tables);
	VEC_FREE(&s.makers);
	VEC_FREE(&s.old);
	VEC_FREE(&s.runs);
	buf_free(&s.last_name);
	buf_free(&s.shared);
	arena_free(&s.scratch);
	return result;
}
