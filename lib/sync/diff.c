#include "sync/diff.h"

#include "access/grant_record.h"
#include "base/progress.h"
#include "base/text.h"
#include "io/json_write.h"
#include "model/batch.h"
#include "model/record.h"
#include "store/loads.h"
#include "sync/changes.h"
#include "sync/load.h"
#include "sync/load_grants.h"
#include "sync/slices.h"

enum {
	PAGE_FACTS = 4096,
	PAGE_BYTES = 4 << 20,
};

struct printer {
	struct slices slices;
	struct plan plan;
	struct entities
	    screened;      /* the plan's own are not, and an old value may name what is hidden */
	strings regranted; /* the writers whose grants differ */
	struct batch_writer batch;
	/* Facts wait here, so that one query reads the old values of many. */
	VEC(struct written {
		struct fact fact;
		int64_t old_row;
		const char *old_value;
	})
	page;
	size_t page_size;
	struct arena arena;
};

static void
write_begin(const struct printer *p, const struct stamps *base)
{
	const struct unit *unit = p->plan.unit;
	struct buf *record = output_open_record(p->batch.out, "begin");

	json_put_int(record, "format", RECORD_FORMAT);
	JSON_EACH(member, unit->begin)
		if (!text_equal(member->key, "kind") && !text_equal(member->key, "format"))
			json_put_value(record, member->key, member);
	/* A diff of a diff holds only the first one's changes, so it keeps that one's base. */
	if (base && !json_get(unit->begin, "base")) {
		json_open_object(record, "base");
		for (uint32_t i = 0; i < keyset_count(&unit->writers); i++) {
			const char *writer = keyset_key(&unit->writers, i);

			json_put_text(record, writer, stamp_spell(stamps_get(base, writer)).text);
		}
		/* Even a diff with no records moves the offset, which an undo may have set back. */
		if (unit->source && keyset_find_text(&unit->writers, unit->source) == KEYSET_NONE)
			json_put_text(
			    record, unit->source, stamp_spell(stamps_get(base, unit->source)).text);
		json_close_object(record);
	}
	output_close_record(p->batch.out);
}

static void
write_rename(struct printer *p, const struct rename *rename)
{
	struct buf *record = output_open_record(p->batch.out, "entity");

	json_put_text(record, "op", "rename");
	json_put_text(record, "source", rename->writer);
	name_put(record, "urn", name_of_root(rename->to));
	name_put(record, "from", name_of_root(rename->from));
	output_close_record(p->batch.out);
	p->batch.count++;
}

static void
write_fact(struct printer *p, const struct fact *fact, const char *old_value)
{
	struct buf *record = &p->batch.out->text;

	fact_open_record(record, fact);
	if (old_value)
		changes_put(
		    record, fact, old_value, sources_fold(&p->plan.sources, fact->subject.root));
	output_close_record(p->batch.out);
	p->batch.count++;
}

/* The rows are those of the page, and `places` numbers them as `waiting` lists them. */
static int
read_old_values(struct printer *p, enum fact_table table, struct error *e)
{
	struct keyset places = {0};
	VEC(struct written *) waiting = {0};
	id_list rows = {0};
	struct fact_scan scan = {
	    .entities = p->plan.entities.store->is_screened ? &p->screened : &p->plan.entities,
	    .table = table,
	    .key = FACTS_BY_ROW,
	    .ids = &rows,
	    .with_values = true};
	int found;

	VEC_EACH(written, &p->page) {
		if (!written->old_row || fact_table_of(&written->fact) != table)
			continue;
		keyset_add(&places, &written->old_row, sizeof written->old_row);
		VEC_PUSH(&waiting, written);
		VEC_PUSH(&rows, written->old_row);
	}
	id_list_sort(&rows);
	while ((found = fact_scan_next(&scan, e)) > 0 && waiting.items)
		VEC_EACH(old, &scan.page)
			waiting.items[keyset_find(&places, &old->row, sizeof old->row)]->old_value =
			    arena_strdup(&p->arena, old->fact.value);
	fact_scan_close(&scan);
	keyset_free(&places);
	VEC_FREE(&waiting);
	VEC_FREE(&rows);
	return found < 0 ? -1 : 0;
}

static int
write_page(struct printer *p, struct error *e)
{
	if (read_old_values(p, FACT_ASPECTS, e) < 0 || read_old_values(p, FACT_RELATIONS, e) < 0)
		return -1;
	VEC_EACH(written, &p->page)
		write_fact(p, &written->fact, written->old_value);
	p->page.count = 0;
	p->page_size = 0;
	arena_reset(&p->arena);
	return 0;
}

static int
write_writes(struct printer *p, struct error *e)
{
	struct plan_reader r = {.plan = &p->plan};
	int found;

	while ((found = plan_next_write(&r, e)) > 0) {
		r.fact.op = r.entry->old_row ? OP_CHANGE : OP_ADD;
		VEC_PUSH(&p->page,
		    ((struct written){fact_copy(&p->arena, &r.fact), r.entry->old_row, NULL}));
		p->page_size += strlen(r.fact.value);
		if ((p->page.count == PAGE_FACTS || p->page_size > PAGE_BYTES) &&
		    (found = write_page(p, e)) < 0)
			break;
	}
	plan_reader_close(&r);
	return found < 0 ? -1 : write_page(p, e);
}

static int
write_removals(struct printer *p, enum fact_table table, struct error *e)
{
	id_list rows = {0};
	struct fact_scan scan = {
	    .entities = &p->plan.entities, .table = table, .key = FACTS_BY_ROW, .ids = &rows};
	int found;

	VEC_EACH(removal, &p->plan.removals)
		if (removal->is_relation == (table == FACT_RELATIONS))
			VEC_PUSH(&rows, removal->row);
	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			stored->fact.op = OP_DELETE;
			if (!plan_is_rewritten(&p->plan, stored))
				write_fact(p, &stored->fact, NULL);
		}
	}
	fact_scan_close(&scan);
	VEC_FREE(&rows);
	return found;
}

static int
write_facts(struct printer *p, struct error *e)
{
	if (write_writes(p, e) < 0 || write_removals(p, FACT_ASPECTS, e) < 0)
		return -1;
	return write_removals(p, FACT_RELATIONS, e);
}

static void
free_printer(struct printer *p)
{
	plan_free(&p->plan);
	slices_free(&p->slices);
	entities_forget(&p->screened);
	VEC_FREE(&p->regranted);
	VEC_FREE(&p->page);
	arena_free(&p->arena);
}

static int
write_slices(struct printer *p, struct error *e)
{
	struct printer part = {.screened.store = p->screened.store, .batch = p->batch};
	int found;

	while ((found = slices_plan_next(&p->slices, &p->plan, &part.plan, e)) > 0 &&
	    (found = write_facts(&part, e)) == 0)
		entities_forget(&part.screened);
	p->batch = part.batch;
	free_printer(&part);
	return found;
}

/* A deletion by an entity's own source settles that it is gone, whoever else names it. */
static void
write_verdicts(struct printer *p)
{
	struct plan *plan = &p->plan;

	VEC_EACH(item, &plan->entities.all) {
		const struct entity *entity = *item;

		if (entity->flags & ENTITY_COVERED || !plan_is_covered(plan, entity) ||
		    !scope_set_any(&plan->deletions, name_of_root(entity->name), NULL, NULL))
			continue;
		coverage_put_one(&p->batch.out->text, entity->name);
		output_end_line(p->batch.out);
		p->batch.count++;
	}
}

/* A diff states its deletions, and keeps a scope only to say what the source has listed. */
static void
write_scopes(struct printer *p)
{
	VEC_EACH(item, &p->plan.unit->scopes) {
		struct scope listing = (*item)->scope;

		if ((*item)->is_deletion || !coverage_counts(&listing))
			continue;
		listing.deletes = false;
		scope_put(&p->batch.out->text, &listing);
		output_end_line(p->batch.out);
		p->batch.count++;
	}
	write_verdicts(p);
}

static void
write_grants(struct printer *p)
{
	VEC_EACH(writer, &p->regranted) {
		grant_record_put(&p->batch.out->text, &p->plan.unit->grants, *writer);
		output_end_line(p->batch.out);
		p->batch.count++;
	}
}

static void
write_problems(struct printer *p)
{
	VEC_EACH(line, &p->plan.unit->problems)
		batch_put_line(&p->batch, *line);
	VEC_EACH(refusal, &p->plan.refusals)
		batch_problem(&p->batch, (struct name){0}, "bad_rename", *refusal);
}

static int
write_plan(struct printer *p, const struct stamps *base, struct error *e)
{
	const struct unit *unit = p->plan.unit;

	write_begin(p, base);
	VEC_EACH(rename, &p->plan.renames)
		write_rename(p, rename);
	if (write_facts(p, e) < 0 || write_slices(p, e) < 0 ||
	    store_check_spared(p->screened.store, e) < 0)
		return -1;
	write_scopes(p);
	write_grants(p);
	write_problems(p);
	struct json *end = unit->end ? unit->end : json_new(&p->plan.arena, JSON_OBJECT);

	json_set(end, "unchanged", json_new_int(&p->plan.arena, p->plan.counts.unchanged));
	batch_end(&p->batch, end);
	json_remove(end, "unchanged");
	return 0;
}

static int
diff_unit(struct diff *d, struct unit *unit, const struct stamps *base, struct error *e)
{
	struct printer p = {
	    .screened.store = d->store, .batch = {.out = d->out, .source = unit->source}};
	const struct counts *counts = &p.plan.counts;
	int result = slices_make(&p.slices, unit, d->registry, e) < 0
	    ? -1
	    : plan_make(&p.plan, &p.slices.rest, d->store, d->registry, e);

	progress_stage("writing the differences", PROGRESS_LINES_WRITTEN);
	if (result == 0)
		result = load_grants_compare(d->store, unit, &p.regranted, e) < 0
		    ? -1
		    : write_plan(&p, base, e);
	d->has_differences |= p.regranted.count ||
	    counts->added + counts->changed + counts->renamed + counts->deleted > 0;
	free_printer(&p);
	return result;
}

/* Each unit is compared with the store as it is, so none may build on another. */
static int
check_writers(const struct intake *in, struct error *e)
{
	struct keyset seen = {0};
	int result = 0;

	VEC_EACH(unit, &in->units) {
		for (uint32_t i = 0; result == 0 && i < keyset_count(&(*unit)->writers); i++) {
			const char *writer = keyset_key(&(*unit)->writers, i);

			if (keyset_insert(&seen, writer, strlen(writer)))
				continue;
			error_fill(e, E_INPUT, "%s: a second batch writes as \"%s\"",
			    (*unit)->place, writer);
			result =
			    error_hint(e, "diff and load them in turn, or load them with no diff");
		}
	}
	keyset_free(&seen);
	return result;
}

static int
diff_units(struct diff *d, const struct intake *in, const struct stamps *base, struct error *e)
{
	if (check_writers(in, e) < 0)
		return -1;
	VEC_EACH(unit, &in->units)
		if (diff_unit(d, *unit, base, e) < 0)
			return -1;
	return 0;
}

int
diff_store(struct diff *d, const struct intake *in, struct error *e)
{
	struct stamps stamps = {0};
	int result = stamps_read(&stamps, d->store, e);

	if (result == 0)
		result = diff_units(d, in, &stamps, e);
	stamps_free(&stamps);
	return result;
}

void
diff_pass_failure(struct diff *d, const struct intake *in)
{
	const struct unit *broken = intake_broken_batch(in);

	if (!broken)
		return;
	json_put_value(&d->out->text, NULL, broken->begin);
	output_end_line(d->out);
	if (broken->problems.count) {
		buf_add_text(&d->out->text, broken->problems.items[broken->problems.count - 1]);
		output_end_line(d->out);
	}
}

/* Between two files, an export is a full listing: what it lacks has gone. */
static int
complete_exports(struct store *store, struct intake *in, struct error *e)
{
	struct stamps stamps = {0};
	int result = stamps_read(&stamps, store, e);

	VEC_EACH(unit, &in->units)
		if ((*unit)->mode && text_equal((*unit)->mode, "export"))
			for (uint32_t i = 0; i < keyset_count(&stamps.writers); i++)
				intake_cover_all(in, *unit, keyset_key(&stamps.writers, i));
	stamps_free(&stamps);
	return result;
}

int
diff_inputs(struct diff *d, const struct intake *old, struct intake *new, struct error *e)
{
	struct load load = {
	    .store = d->store, .registry = d->registry, .force = true, .is_quiet = true};

	if (load_all(&load, old, e) < 0 || complete_exports(d->store, new, e) < 0)
		return -1;
	return diff_units(d, new, NULL, e);
}
