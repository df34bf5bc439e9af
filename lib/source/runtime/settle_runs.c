/* Merges a job's runs with the stored ones, and chooses the run whose edges are the job's. */
#include "base/text.h"
#include "io/json_write.h"
#include "model/scope.h"
#include "source/runtime/settle.h"
#include "source/runtime/ties.h"

static const char *const states[] = {NULL, "running", "success", "killed", "failed"};

/* A run gives way only to one that stands higher, or as high and is newer. */
enum standing {
	STANDS_NOWHERE, /* it names no data */
	STANDS_FAILED,
	STANDS_UNFINISHED,
	STANDS_PROVEN, /* it succeeded, or streams, or is a statement */
};

static const char *const standings[] = {"", "failed", "unfinished", "proven"};

struct witness {
	enum standing standing;
	int64_t time;
	const char *root; /* empty for a statement */
	int64_t first;    /* of the events that its edges come from */
	int64_t last;
};

static struct witness
read_witness(const struct json *lineage)
{
	const char *standing = json_get_text(lineage, "standing");
	const char *root = json_get_text(lineage, "run");
	struct witness w = {.time = json_get_time(lineage, "time", 0),
	    .root = root ? root : "",
	    .first = json_get_time(lineage, "first", 0),
	    .last = json_get_time(lineage, "last", 0)};

	for (enum standing i = 0; standing && i <= STANDS_PROVEN; i++)
		if (text_equal(standings[i], standing))
			w.standing = i;
	return w;
}

static void
put_witness(struct buf *out, const struct witness *w)
{
	json_open_object(out, "lineage");
	json_put_text(out, "standing", standings[w->standing]);
	json_put_text(out, "run", w->root[0] ? w->root : NULL);
	json_put_time(out, "time", w->time);
	json_put_time(out, "first", w->first);
	json_put_time(out, "last", w->last);
	json_close_object(out);
}

static bool
gives_way(const struct witness *old, const struct witness *new)
{
	if (old->standing != new->standing)
		return old->standing < new->standing;
	return old->time != new->time ? old->time < new->time : strcmp(old->root, new->root) <= 0;
}

static bool
is_witness(const struct witness *w, const struct journal_run *run)
{
	return run->root && text_equal(w->root, run->root);
}

/* Whether this pull has had the events that stored edges come from, and so can do without them. */
static bool
spans(const struct journal_run *run, const struct witness *w)
{
	return run->lists.count && run->first <= w->first && run->last >= w->last;
}

static void
widen(struct witness *w, const struct witness *other)
{
	w->first = other->first < w->first ? other->first : w->first;
	w->last = other->last > w->last ? other->last : w->last;
}

/* An unfinished run keeps its edges, since the event that ends it may come later and name none. */
static const struct json *
read_pending(struct settling *s, const struct journal_run *run)
{
	return run->root ? json_get(settling_stored(s, run->root, OBSERVED), "lineage") : NULL;
}

static struct witness
weigh(struct settling *s, const struct journal_run *run, const struct witness *stored)
{
	struct witness pending = read_witness(read_pending(s, run));
	struct witness w = {
	    .root = run->root ? run->root : "", .first = run->first, .last = run->last};

	if (!run->lists.count && !pending.standing && !is_witness(stored, run))
		return w;
	widen(&w,
	    &(struct witness){.first = run->started ? run->started : w.first, .last = run->ended});
	if (pending.standing)
		widen(&w, &pending);
	if (run->state == RUN_SUCCESS || (run->is_streaming && run->state < RUN_SUCCESS))
		w.standing = STANDS_PROVEN;
	else
		w.standing = run->state < RUN_SUCCESS ? STANDS_UNFINISHED : STANDS_FAILED;
	if (is_witness(stored, run)) {
		widen(&w, stored);
		w.standing = stored->standing == STANDS_PROVEN ? STANDS_PROVEN : w.standing;
	}
	w.time = run->state >= RUN_SUCCESS ? run->ended : w.last;
	return w;
}

static void
gather_ties(
    struct settling *s, const struct journal_run *run, bool only_outputs, struct run_ties *t)
{
	const struct json *pending = read_pending(s, run);
	struct witness w = read_witness(pending);

	run_ties_add_flows(t, s->journal, run, only_outputs);
	if (!spans(run, &w))
		JSON_EACH(tie, json_get(pending, "relations"))
			run_ties_add_json(t, tie);
}

static void
take_stored_run(struct journal_run *run, const struct json *stored)
{
	const char *state = json_get_text(stored, "state");
	int64_t started = json_get_time(stored, "started", 0);
	int64_t ended = json_get_time(stored, "ended", 0);
	bool is_newer = ended > run->last;

	for (enum run_state i = RUN_RUNNING; state && i <= RUN_FAILED; i++)
		if (text_equal(states[i], state))
			journal_run_advance(run, i, ended);
	if (started && (!run->started || started < run->started))
		run->started = started;
	if (!run->scheduled)
		run->scheduled = json_get_time(stored, "scheduled", 0);
	if (run->rows < 0 || is_newer)
		run->rows = (int64_t)json_number(json_get(stored, "rows"), (double)run->rows);
	if (run->bytes < 0 || is_newer)
		run->bytes = (int64_t)json_number(json_get(stored, "bytes"), (double)run->bytes);
	if (json_get_text(stored, "error") && (!run->error || is_newer))
		run->error = json_get_text(stored, "error");
}

static void
put_run(struct settling *s, const struct journal_run *run)
{
	struct name name = name_of_root(run->root);
	struct buf *value = batch_open_aspect(s->out, name, "run");

	json_put_text(value, "state", states[run->state]);
	json_put_time(value, "scheduled", run->scheduled);
	json_put_time(value, "started", run->started);
	json_put_time(value, "ended", run->ended);
	if (run->rows >= 0)
		json_put_int(value, "rows", run->rows);
	if (run->bytes >= 0)
		json_put_int(value, "bytes", run->bytes);
	json_put_text(value, "error", run->state == RUN_SUCCESS ? NULL : run->error);
	batch_close_aspect(s->out);
	if (run->parent)
		journal_put_relation(s->journal, "belongs_to", name, name_of_root(run->parent));
}

static void
put_scope(struct settling *s, const char *root)
{
	const char *covers[] = {"derives", "consumes", "produces"};
	struct scope scope = {.writer = s->out->source,
	    .under = name_of_root(root),
	    .covers = {covers, COUNT_OF(covers), COUNT_OF(covers)},
	    .origin = ORIGIN_RUNTIME,
	    .deletes = true,
	    .only = true};

	buf_clear(&s->key);
	scope_put(&s->key, &scope);
	batch_put_line(s->out, buf_text(&s->key));
}

static void
put_products(struct settling *s, const struct journal_run *run, const struct run_ties *t)
{
	VEC_EACH(tie, &t->all)
		if (tie->type == FLOW_PRODUCES)
			journal_put_relation(
			    s->journal, "produces", name_of_root(run->root), tie->dst);
	if (s->has_renames && t->all.count)
		put_scope(s, run->root);
}

static void
put_pending(struct settling *s, const struct witness *w, const struct run_ties *t)
{
	struct buf text = {0};

	json_open_object(&text, NULL);
	json_put_text(&text, "standing", standings[STANDS_UNFINISHED]);
	json_put_time(&text, "first", w->first);
	json_put_time(&text, "last", w->last);
	json_open_array(&text, "relations");
	VEC_EACH(tie, &t->all) {
		json_open_object(&text, NULL);
		run_tie_put(&text, tie);
		json_close_object(&text);
	}
	json_close_array(&text);
	json_close_object(&text);
	if (text.len < FACT_MAX_VALUE - URN_MAX_NAME) {
		json_put_raw(batch_open_aspect(s->out, name_of_root(w->root), OBSERVED), "lineage",
		    buf_text(&text));
		batch_close_aspect(s->out);
	}
	buf_free(&text);
}

static struct witness
settle_run(
    struct settling *s, const char *job, struct journal_run *run, const struct witness *stored)
{
	if (!run->root)
		return weigh(s, run, stored);
	take_stored_run(run, settling_stored(s, run->root, "run"));
	put_run(s, run);
	struct witness w = weigh(s, run, stored);
	struct run_ties t = {.job = job};

	if (run->state <= RUN_SUCCESS)
		gather_ties(s, run, run->state == RUN_SUCCESS, &t);
	if (run->state == RUN_SUCCESS)
		put_products(s, run, &t);
	if (run->state < RUN_SUCCESS && t.all.count)
		put_pending(s, &w, &t);
	else if (read_pending(s, run))
		batch_put_deletion(s->out, run->root, OBSERVED);
	run_ties_free(&t);
	return w;
}

static int
add_stored_ties(struct settling *s, struct run_ties *t, struct error *e)
{
	int64_t id = settling_entity(s, t->job)->id;
	struct fact_scan scan = {.entities = &s->entities,
	    .table = FACT_RELATIONS,
	    .key = FACTS_BY_ANCHOR,
	    .ids = &(id_list){&id, 1, 1},
	    .writer = s->out->source,
	    .with_values = true};
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (stored->fact.origin == ORIGIN_RUNTIME)
				run_ties_add_fact(t, &stored->fact);
	fact_scan_close(&scan);
	return found;
}

static int
put_edges(struct settling *s, const char *job, const struct journal_run *run,
    const struct witness *stored, struct error *e)
{
	struct run_ties t = {.job = job};
	int result = is_witness(stored, run) && !spans(run, stored) ? add_stored_ties(s, &t, e) : 0;

	gather_ties(s, run, false, &t);
	if (!run_ties_pair_tables(&t))
		batch_problem(s->out, (struct name){0}, "limit",
		    arena_printf(&s->arena,
			"%s: its inputs and outputs make more pairs than the limit of %d", job,
			RUN_MOST_PAIRS));
	VEC_EACH(tie, &t.all) {
		struct buf *record = batch_open_record(s->out, "relation");

		run_tie_put(record, tie);
		name_put(record, "builder", name_of_root(job));
		json_put_text(record, "origin", origin_name(ORIGIN_RUNTIME));
		output_close_record(s->out->out);
	}
	put_scope(s, job);
	run_ties_free(&t);
	return result;
}

int
settle_runs(struct settling *s, const char *job, struct journal_run *runs, size_t count,
    struct buf *observed, struct error *e)
{
	struct witness stored =
	    read_witness(json_get(settling_stored(s, job, OBSERVED), "lineage"));
	struct witness best = stored;
	const struct journal_run *chosen = NULL;

	/* The stored witness is weighed afresh if it has new events. */
	for (size_t i = 0; i < count; i++)
		if (is_witness(&stored, &runs[i]))
			best = (struct witness){.root = ""};
	for (size_t i = 0; i < count; i++) {
		struct witness w = settle_run(s, job, &runs[i], &stored);

		if (w.standing && gives_way(&best, &w)) {
			best = w;
			chosen = &runs[i];
		}
	}
	if (best.standing)
		put_witness(observed, &best);
	return chosen ? put_edges(s, job, chosen, &stored, e) : 0;
}
