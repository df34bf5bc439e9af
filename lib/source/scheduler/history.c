#include "source/scheduler/history.h"

#include "base/timestamp.h"
#include "io/json_write.h"
#include "source/scheduler/database.h"

/* A database is asked for this much more, so that its time zone does not matter. */
#define SLACK (TIMESTAMP_SECOND * 15 * 3600)

static int
read_span(const struct pull_request *request, const char *key, const char *usual, int64_t *span,
    struct error *e)
{
	const char *text = json_get_text(request->options, key);

	if (!timestamp_parse_span(text ? text : usual, span))
		return error_set(e, E_USAGE, "--%s takes a length of time such as %s, not \"%s\"",
		    key, usual, text);
	return 0;
}

static int64_t
latest(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

int
history_open(
    struct history *h, struct lister *lister, const struct pull_request *request, struct error *e)
{
	int64_t window;
	int64_t overlap;

	if (read_span(request, "runs", "7d", &window, e) < 0 ||
	    read_span(request, "overlap", "1h", &overlap, e) < 0)
		return -1;
	h->lister = lister;
	h->now = timestamp_now();
	h->oldest = latest(h->now - window, SLACK);
	h->since = request->mode == PULL_BACKFILL ? request->from : h->oldest;
	h->newest = h->oldest;
	int64_t resumed = column_time(json_get_text(request->offset, "runs"), NULL);

	if (request->mode == PULL_INCREMENTAL && resumed) {
		h->since = resumed - overlap;
		h->newest = resumed;
	}
	return 0;
}

static const char *
spell_time(struct arena *arena, int64_t time)
{
	struct timestamp_text spelt = timestamp_format(latest(time, TIMESTAMP_SECOND));

	return arena_printf(arena, "'%.10s %.8s'", spelt.text, spelt.text + strlen("yyyy-mm-ddT"));
}

static const char *
any_since(struct arena *arena, const char *const *times, int64_t since)
{
	const char *bound = spell_time(arena, since - SLACK);
	const char *condition = arena_printf(arena, "%s >= %s", times[0], bound);

	while (*++times)
		condition = arena_printf(arena, "%s OR %s >= %s", condition, *times, bound);
	return arena_printf(arena, "(%s)", condition);
}

const char *
history_condition(
    const struct history *h, struct arena *arena, const char *const *times, const char *unsettled)
{
	const struct pull_request *request = &h->lister->wiring.request;
	const char *changed = any_since(arena, times, h->since);

	if (request->mode == PULL_BACKFILL)
		return request->to > h->now
		    ? changed
		    : arena_printf(arena, "%s AND (%s IS NULL OR %s < %s)", changed, times[0],
			  times[0], spell_time(arena, request->to + SLACK));
	if (h->since <= h->oldest || !(unsettled || h->lister->has_newcomers))
		return changed;
	const char *recent = any_since(arena, times, h->oldest);

	return h->lister->has_newcomers
	    ? recent
	    : arena_printf(arena, "(%s OR ((%s) AND %s))", changed, unsettled, recent);
}

/* A job that is new to the store, perhaps by a new name, gets all the runs of the window. */
static bool
is_in_time(const struct history *h, const struct past_run *run, int64_t changed)
{
	const struct pull_request *request = &h->lister->wiring.request;
	int64_t start = run->started ? run->started : changed;

	if (request->mode == PULL_BACKFILL)
		return start >= request->from && start < request->to;
	if (changed >= h->since)
		return true;
	return changed >= h->oldest && (run->is_unsettled || lister_is_new(h->lister, run->job));
}

static bool
is_asked_for(const struct history *h, struct name job, struct name run)
{
	const struct lister *l = h->lister;

	if (l->wiring.request.mode != PULL_TARGETED)
		return patterns_admit(&l->wiring.request.patterns, job.root) &&
		    patterns_admit(&l->wiring.request.patterns, run.root);
	return lister_wants(l, job) || keyset_find_text(&l->targets, run.root) != KEYSET_NONE;
}

static struct name
name_run(struct history *h, const struct past_run *run)
{
	struct buf *text = &h->lister->text;
	struct name name;
	struct error e;

	buf_clear(text);
	buf_printf(text, "run%s.", strchr(run->job.root, ':'));
	urn_add_part(text, run->id);
	arena_reset(&h->arena);
	if (name_parse(&h->arena, buf_text(text), &name, &e) == 0)
		return name;
	error_add_place(&e, "a run of %s", run->job.root);
	batch_problem(h->lister->out, name_of_root(NULL), "bad_name", e.message);
	return name_of_root(NULL);
}

void
history_put(struct history *h, const struct past_run *run)
{
	int64_t changed = latest(latest(run->started, run->ended), run->touched);

	h->newest = latest(h->newest, changed);
	if (!run->job.root || !run->id || !is_in_time(h, run, changed))
		return;
	struct name name = name_run(h, run);

	if (!name.root || !is_asked_for(h, run->job, name))
		return;
	struct buf *value = batch_open_aspect(h->lister->out, name, "run");

	json_put_text(value, "state", run->state);
	json_put_time(value, "scheduled", run->scheduled);
	json_put_time(value, "started", run->started);
	json_put_time(value, "ended", run->ended);
	if (run->data_date)
		json_put_bytes(value, "data_date", timestamp_format(run->data_date).text,
		    strlen("yyyy-mm-dd"));
	if (run->attempts)
		json_put_int(value, "attempts", run->attempts);
	batch_close_aspect(h->lister->out);
}

/* The scheduler's own clock marks the place, unless it is ahead of ours. */
void
history_finish(const struct history *h)
{
	struct buf *offset = &h->lister->out->offset;

	json_open_object(offset, NULL);
	json_put_time(offset, "runs", h->newest < h->now ? h->newest : h->now);
	json_close_object(offset);
}
