#include "sync/load.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "store/doubt.h"
#include "sync/apply.h"
#include "sync/guard.h"
#include "sync/load_grants.h"
#include "sync/permit.h"
#include "sync/slices.h"
#include "sync/strays.h"

/* The work on one unit. */
struct attempt {
	struct load *load;
	struct unit *unit;
	int64_t began;
	struct load_entry earlier; /* of the same batch */
	int64_t missed_undo;       /* a load that was undone after this batch began, or 0 */
	struct stamps stamps;
	struct slices slices;
	struct plan plan; /* of the rest, but with the counts of the slices too */
	size_t dormant;   /* entities that it writes about, and that their source does not list */
	const char *first_dormant;
};

struct stamp_text
stamp_spell(uint64_t stamp)
{
	struct stamp_text spelt;

	snprintf(spelt.text, sizeof spelt.text, "%" PRIx64, stamp);
	return spelt;
}

static const char *
or_empty(const char *text)
{
	return text ? text : "";
}

static int
check_order(const struct attempt *a, struct error *e)
{
	const struct unit *unit = a->unit;
	struct load_entry last;

	if (!unit->source || !unit->started)
		return 0;
	if (loads_find_started(a->load->store, unit->source, &last, e) < 0)
		return -1;
	bool is_ahead = last.started > a->began;

	if (unit->started >= last.started || (is_ahead && a->load->force))
		return 0;
	error_fill(e, E_TRY_AGAIN,
	    "%s: the batch started at %s, and load %jd of \"%s\" is newer: it started at %s",
	    unit->place, timestamp_format(unit->started).text, last.revision, unit->source,
	    timestamp_format(last.started).text);
	if (is_ahead)
		return error_hint(e, "that is in the future: if a clock was wrong, use --force");
	return error_hint(e, "pull again");
}

/*
 * A batch that resumed from an offset before an undo set that back lacks what was undone, unless
 * it is the very batch that was.
 */
static int
find_missed_undo(struct attempt *a, struct error *e)
{
	const struct unit *unit = a->unit;
	bool of_events = text_equal(or_empty(unit->mode), MODE_EVENTS);
	load_entries undos = {0};
	struct load_entry undone;

	if (!unit->source || !unit->started || !json_get(unit->end, "offset") ||
	    (!of_events && !text_equal(or_empty(unit->mode), "incremental")))
		return 0;
	int result = loads_list_rewinds(a->load->store, unit->source, of_events, &undos, e);
	const struct load_entry *earliest = NULL;

	VEC_EACH(undo, &undos)
		if (undo->loaded > unit->started && (!earliest || undo->undoes < earliest->undoes))
			earliest = undo;
	if (result == 0 && earliest)
		result = loads_find(a->load->store, earliest->undoes, &undone, e);
	if (result == 0 && earliest && !(unit->id && text_equal(unit->id, undone.batch)))
		a->missed_undo = earliest->undoes;
	VEC_FREE(&undos);
	return result;
}

int
load_check_base(const struct unit *unit, const struct stamps *stamps, struct error *e)
{
	JSON_EACH(base, json_get(unit->begin, "base")) {
		if (text_equal(
			or_empty(json_text(base)), stamp_spell(stamps_get(stamps, base->key)).text))
			continue;
		error_fill(e, E_TRY_AGAIN, "%s: the diff was made against another state of \"%s\"",
		    unit->place, base->key);
		return error_hint(e, "run the pull or meta-diff again, on the same store");
	}
	return 0;
}

static void
put_counts(struct buf *out, const struct counts *counts)
{
	json_put_int(out, "added", counts->added);
	json_put_int(out, "changed", counts->changed);
	json_put_int(out, "renamed", counts->renamed);
	json_put_int(out, "deleted", counts->deleted);
	json_put_int(out, "unchanged", counts->unchanged);
	json_put_int(out, "problems", counts->problems);
	if (counts->held)
		json_put_int(out, "held", counts->held);
}

static const char *
outcome_of(const struct counts *counts)
{
	if (counts->held)
		return OUTCOME_HELD;
	return counts->problems ? OUTCOME_PROBLEMS : OUTCOME_DONE;
}

/* Held deletions keep the offset back, so that the next incremental pull reports them again. */
static int
log_load(const struct attempt *a, struct revision *r, int64_t now, struct error *e)
{
	const struct counts *counts = &a->plan.counts;
	struct buf counts_text = {0};
	struct buf offset = {0};

	json_open_object(&counts_text, NULL);
	put_counts(&counts_text, counts);
	json_close_object(&counts_text);
	if (!counts->held && !a->missed_undo)
		json_put_value(&offset, NULL, json_get(a->unit->end, "offset"));
	const struct load_entry entry = {
	    .source = or_empty(a->unit->source),
	    .batch = or_empty(a->unit->id),
	    .mode = or_empty(a->unit->mode),
	    .started = a->unit->started,
	    .loaded = now,
	    .duration = now - a->began,
	    .outcome = outcome_of(counts),
	    .counts = buf_text(&counts_text),
	    .offset = buf_text(&offset),
	};
	int result = loads_add(r, &entry, e);

	buf_free(&counts_text);
	buf_free(&offset);
	return result;
}

static int
publish(struct attempt *a, struct revision *r, struct error *e)
{
	struct store *store = a->load->store;

	if (a->unit->grant_writers.count == 0)
		return revision_publish(r, e);
	if (revision_flush(r, e) < 0 || store_begin_together(store, e) < 0)
		return -1;
	int result = load_grants_write(store, a->unit, a->load->is_quiet, e);

	return store_end_together(store, result < 0 ? -1 : revision_publish(r, e), e);
}

static int
apply_slice(struct plan *part, struct revision *r, struct error *e)
{
	struct stamps stamps = {0};
	int result = stamps_read(&stamps, r->store, e) < 0 ? -1 : plan_apply(part, r, &stamps, e);

	stamps_free(&stamps);
	return result < 0 ? -1 : revision_flush(r, e);
}

static void
count_dormant(struct attempt *a, struct plan *p)
{
	VEC_EACH(naming, &p->namings) {
		const struct entity *entity = naming->entity;

		if (!entity || !naming->is_written || plan_is_described(p, entity) ||
		    !plan_is_covered(p, entity))
			continue;
		if (a->dormant++ == 0)
			a->first_dormant = arena_strdup(&a->plan.arena, entity->name);
	}
}

/* Each reads what those before it wrote. With no revision they are only checked and counted. */
static int
take_slices(struct attempt *a, struct revision *r, struct error *e)
{
	struct plan part = {0};
	int result = r && a->slices.count ? revision_flush(r, e) : 0;

	while (result == 0 && (result = slices_plan_next(&a->slices, &a->plan, &part, e)) > 0) {
		if (permit_plan_changes(&part, e) < 0)
			result = error_wrap(e, "%s", a->unit->place);
		else
			result = r ? apply_slice(&part, r, e) : 0;
		count_dormant(a, &part);
	}
	plan_free(&part);
	return result;
}

static int
finish_revision(struct attempt *a, struct revision *r, struct error *e)
{
	int64_t now = timestamp_now();

	if (log_load(a, r, now, e) < 0)
		return -1;
	return publish(a, r, e) < 0 ? doubt_settle(r->store, now, e) : 0;
}

static int
write_revision(struct attempt *a, struct error *e)
{
	struct revision r;
	int result = 0;

	if (revision_begin(&r, a->load->store, e) < 0 ||
	    plan_apply(&a->plan, &r, &a->stamps, e) < 0 || take_slices(a, &r, e) < 0 ||
	    finish_revision(a, &r, e) < 0)
		result = -1;
	revision_free(&r);
	return result;
}

/* `parse --stale` found nothing to do. It tells nothing of a source, so it is not worth a row. */
static bool
is_idle(const struct unit *unit)
{
	return !unit->source && text_equal(or_empty(unit->mode), MODE_STALE) &&
	    json_number(json_get(unit->end, "count"), -1) == 0;
}

static int
permit_unit(const struct load *load, const struct unit *unit, struct error *e)
{
	struct sources sources = {0};

	if (!load->store->rights)
		return 0;
	int result = sources_read(&sources, load->store, load->registry, e);

	VEC_EACH(description, &unit->descriptions)
		sources_learn(&sources, description);
	if (result == 0)
		result = permit_names(load->store, &sources, unit, true, e);
	sources_free(&sources);
	return result < 0 ? -1 : load_grants_permit(load->store, unit, e);
}

/* Returns 1 if the batch was loaded before, else 0, or -1. */
static int
attempt(struct attempt *a, struct error *e)
{
	struct load *load = a->load;
	struct unit *unit = a->unit;

	if (permit_unit(load, unit, e) < 0)
		return -1;
	if (unit->id &&
	    loads_find_batch(load->store, or_empty(unit->source), unit->id, &a->earlier, e) < 0)
		return -1;
	if (a->earlier.revision && !text_equal(a->earlier.outcome, OUTCOME_HELD))
		return 1;
	/* A batch whose deletions were held has itself moved the stamps on. */
	if (check_order(a, e) < 0 || find_missed_undo(a, e) < 0 ||
	    stamps_read(&a->stamps, load->store, e) < 0 ||
	    (!a->earlier.revision && load_check_base(unit, &a->stamps, e) < 0) ||
	    slices_make(&a->slices, unit, load->registry, e) < 0 ||
	    plan_make(&a->plan, &a->slices.rest, load->store, load->registry, e) < 0)
		return -1;
	if (permit_plan_changes(&a->plan, e) < 0)
		return error_wrap(e, "%s", unit->place);
	if (unit->begin && !load->force && guard_hold(&a->plan, load->max_delete, e) < 0)
		return -1;
	return load->dry_run || is_idle(unit) ? take_slices(a, NULL, e) : write_revision(a, e);
}

static void
report_dormant(struct attempt *a)
{
	count_dormant(a, &a->plan);
	if (a->dormant)
		notice("facts about %s%s lie dormant until its source lists it", a->first_dormant,
		    a->dormant > 1 ? arena_printf(&a->plan.arena, " (and %zu more)", a->dormant - 1)
				   : "");
}

static void
report(struct attempt *a)
{
	const struct unit *unit = a->unit;

	if (a->plan.unit)
		report_dormant(a);
	else
		notice("%s: the batch \"%s\" was load %jd, and is not loaded again", unit->place,
		    unit->id, a->earlier.revision);
	if (a->plan.unit && !a->load->dry_run)
		strays_report(&a->plan);
	if (a->missed_undo)
		notice("%s: load %jd was undone after this batch began, so the offset stays back",
		    unit->place, a->missed_undo);
	VEC_EACH(refusal, &a->plan.refusals)
		notice("%s: %s", unit->place, *refusal);
	if (unit->problems.count)
		notice("%s: the input reports %zu problem%s%s%s", unit->place, unit->problems.count,
		    unit->problems.count == 1 ? "" : "s", unit->first_problem ? ", first " : "",
		    or_empty(unit->first_problem));
}

void
load_note_failure(const struct load *load, const struct unit *unit, const struct error *why)
{
	const struct load_entry entry = {.source = or_empty(unit->source),
	    .batch = or_empty(unit->id),
	    .mode = or_empty(unit->mode),
	    .loaded = timestamp_now()};

	if (unit->source && !load->dry_run)
		loads_add_failure(load->store, &entry, why);
}

static int
load_unit(struct load *load, struct unit *unit, struct error *e)
{
	if (!load->dry_run && !load->store->is_locked && store_lock(load->store, e) < 0)
		return -1;
	struct attempt a = {.load = load, .unit = unit, .began = timestamp_now()};
	int result = attempt(&a, e);

	if (!load->dry_run)
		result = store_unlock(load->store, result, e);
	if (result > 0)
		a.plan.counts.problems = (int64_t)unit->problems.count;
	if (result >= 0) {
		load->units++;
		load->repeated += (size_t)result;
		if (!is_idle(unit))
			load->revision = result > 0 ? a.earlier.revision : load->store->revision;
		counts_add(&load->counts, &a.plan.counts);
		if (!load->is_quiet)
			report(&a);
	}
	stamps_free(&a.stamps);
	plan_free(&a.plan);
	slices_free(&a.slices);
	return result < 0 ? -1 : 0;
}

int
load_all(struct load *load, const struct intake *in, struct error *e)
{
	/* Each is checked again under the lock, but none is loaded if a later one's names are
	 * refused. */
	for (size_t i = 1; i < in->units.count; i++)
		if (permit_unit(load, in->units.items[i], e) < 0)
			return -1;
	VEC_EACH(unit, &in->units) {
		if (load_unit(load, *unit, e) < 0) {
			load_note_failure(load, *unit, e);
			return -1;
		}
	}
	return 0;
}

void
load_close_summary(struct output *out, bool dry_run)
{
	if (dry_run)
		json_put_bool(&out->text, "dry_run", true);
	output_close_record(out);
	output_flush(out);
	if (out->failure && !dry_run)
		notice("the work is done and stored, and only its summary is lost");
}

void
load_write_summary(const struct load *load, struct output *out)
{
	struct buf *record = output_open_record(out, "summary");

	json_put_text(record, "of", "load");
	if (load->dry_run || (load->units && !load->revision))
		json_put_raw(record, "load", "null");
	else
		json_put_int(record, "load", load->revision);
	put_counts(record, &load->counts);
	if (load->repeated)
		json_put_int(record, "repeated", (int64_t)load->repeated);
	load_close_summary(out, load->dry_run);
}
