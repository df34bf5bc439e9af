#include "admin/amendment.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "store/doubt.h"
#include "sync/load.h"
#include "sync/plan_steps.h"

int
facts_visit(struct fact_scan *scan, fact_visitor *visit, void *context, struct error *e)
{
	int found;

	while ((found = fact_scan_next(scan, e)) > 0) {
		for (size_t i = 0; found >= 0 && i < scan->page.count; i++)
			found = visit(context, &scan->page.items[i], e);
		if (found < 0)
			break;
	}
	fact_scan_close(scan);
	return found;
}

/* A relation can be found by each of its ends. */
struct once {
	struct keyset rows;
	fact_visitor *visit;
	void *context;
};

static int
visit_once(void *context, const struct stored_fact *stored, struct error *e)
{
	struct once *once = context;

	if (!keyset_insert(&once->rows, &stored->row, sizeof stored->row))
		return 0;
	return once->visit(once->context, stored, e);
}

int
facts_visit_naming(struct entities *entities, id_list *ids, bool with_values, fact_visitor *visit,
    void *context, struct error *e)
{
	const struct fact_scan aspects = {
	    .entities = entities, .key = FACTS_BY_SUBJECT, .ids = ids, .with_values = with_values};
	struct once once = {.visit = visit, .context = context};
	struct fact_scan scan = aspects;

	id_list_sort(ids);
	int result = facts_visit(&scan, visit, context, e);

	for (enum fact_key key = FACTS_BY_SUBJECT; result == 0 && key <= FACTS_BY_ANCHOR; key++) {
		scan = aspects;
		scan.table = FACT_RELATIONS;
		scan.key = key;
		result = facts_visit(&scan, visit_once, &once, e);
	}
	keyset_free(&once.rows);
	return result;
}

static bool
is_about_writers_own(const struct fact *fact)
{
	return name_is_of(fact->subject.root, fact->writer) ||
	    (fact->dst.root && name_is_of(fact->dst.root, fact->writer)) ||
	    (fact->builder && name_is_of(fact->builder, fact->writer));
}

/* A writer of no known kind may be a team's own script, so what it says decides. */
bool
fact_is_curation(const struct sources *sources, const struct fact *fact)
{
	enum writer_rank rank = sources_kind(sources, fact->writer)->rank;

	if (rank == RANK_DERIVED || fact_is_own_aspect(fact))
		return false;
	if (rank == RANK_CURATED || text_equal(fact->writer, WRITER_MANUAL))
		return true;
	if (is_about_writers_own(fact))
		return false;
	return fact->origin == ORIGIN_MANUAL || text_equal(fact->label, "business") ||
	    text_equal(fact->label, "security") || text_equal(fact->label, "lifecycle");
}

int
amendment_open(struct amendment *a, struct error *e)
{
	struct catalog *c = a->catalog;

	if (!a->dry_run && store_lock(&c->store, e) < 0)
		return -1;
	a->began = timestamp_now();
	catalog_forget(c);
	return sources_read(&c->sources, &c->store, a->registry, e);
}

int
amendment_close(struct amendment *a, int result, struct error *e)
{
	struct store *store = &a->catalog->store;

	revision_free(&a->revision);
	coverage_free(&a->coverage);
	keyset_free(&a->writers);
	VEC_FREE(&a->touched);
	for (enum revision_table table = 0; table < REVISION_TABLES; table++)
		VEC_FREE(&a->closed[table]);
	catalog_forget(a->catalog);
	return store->is_locked ? store_unlock(store, result, e) : result;
}

struct touched *
amendment_touch(struct amendment *a, struct entity *entity)
{
	while (a->touched.count <= entity->number)
		(void)VEC_ADD(&a->touched);
	struct touched *touched = &a->touched.items[entity->number];

	if (!touched->entity)
		*touched = (struct touched){.entity = entity, .stored = *entity};
	return touched;
}

static void
touch_fact(struct amendment *a, const struct fact *fact, const struct fact_ends *ends)
{
	keyset_add_text(&a->writers, fact->writer);
	amendment_touch(a, ends->subject);
	amendment_touch(a, ends->anchor);
	if (ends->dst)
		amendment_touch(a, ends->dst);
}

void
amendment_remove(struct amendment *a, const struct stored_fact *stored)
{
	touch_fact(a, &stored->fact, &stored->ends);
	VEC_PUSH(&a->closed[fact_table_of(&stored->fact)], stored->row);
}

static int
begin(struct amendment *a, struct error *e)
{
	return a->revision.store ? 0 : revision_begin(&a->revision, &a->catalog->store, e);
}

int
amendment_add(
    struct amendment *a, const struct fact *fact, const struct fact_ends *ends, struct error *e)
{
	if (a->dry_run)
		return 0;
	touch_fact(a, fact, ends);
	if (fact->digest.flags & RELATION_SUPPRESS)
		ends->subject->flags |= ENTITY_SUPPRESSES;
	return begin(a, e) < 0 ? -1 : revision_add_fact(&a->revision, fact, ends, e);
}

int
amendment_flush(struct amendment *a, struct error *e)
{
	if (a->dry_run)
		return 0;
	if (begin(a, e) < 0)
		return -1;
	for (enum revision_table table = 0; table < REVISION_TABLES; table++) {
		VEC_EACH(row, &a->closed[table])
			revision_close_row(&a->revision, table, *row);
		a->closed[table].count = 0;
	}
	return revision_flush(&a->revision, e);
}

static int
note_description(void *context, const struct stored_fact *stored, struct error *e)
{
	(void)e;
	if (fact_is_own_aspect(&stored->fact))
		amendment_touch(context, stored->ends.subject)->is_described = true;
	return 0;
}

static int
note_mention(void *context, const struct stored_fact *stored, struct error *e)
{
	struct amendment *a = context;
	const struct entity *ends[] = {stored->ends.subject, stored->ends.dst, stored->ends.anchor};
	bool is_inherited = fact_is_derived_for_part(&a->catalog->sources, &stored->fact);

	(void)e;
	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		if (!ends[i] || ends[i]->number >= a->touched.count)
			continue;
		a->touched.items[ends[i]->number].is_named = true;
		a->touched.items[ends[i]->number].is_mentioned |= !is_inherited;
	}
	return 0;
}

/* Whether anything but its source's own aspects can matter to what becomes of the entity. */
static bool
needs_mentions(const struct touched *t)
{
	return !t->is_described &&
	    (t->may_vanish || !t->entity->name[0] || !(t->entity->flags & ENTITY_COVERED));
}

static int
survey(struct amendment *a, struct error *e)
{
	struct entities *entities = &a->catalog->entities;
	id_list ids = {0};
	struct fact_scan scan = {
	    .entities = entities, .key = FACTS_BY_SUBJECT, .ids = &ids, .part = ""};

	VEC_EACH(t, &a->touched) {
		if (!t->entity)
			continue;
		VEC_PUSH(&ids, t->entity->id);
		if (t->entity->name[0] && coverage_has(&a->coverage, t->entity->name))
			t->entity->flags |= ENTITY_COVERED;
	}
	id_list_sort(&ids);
	int result = facts_visit(&scan, note_description, a, e);

	ids.count = 0;
	VEC_EACH(t, &a->touched)
		if (t->entity && needs_mentions(t))
			VEC_PUSH(&ids, t->entity->id);
	if (result == 0)
		result = facts_visit_naming(entities, &ids, false, note_mention, a, e);
	VEC_FREE(&ids);
	return result;
}

static int
settle(struct amendment *a, const struct touched *t, struct error *e)
{
	struct entity *entity = t->entity;

	if (!entity->name[0] && t->is_named) {
		error_fill(e, E_INPUT,
		    "later loads have facts about %s, and another needs its name", t->stored.name);
		return error_hint(e, "undo those loads first");
	}
	entity->flags &= ~(unsigned)(ENTITY_LIVE | ENTITY_DESCRIBED);
	if (t->is_described)
		entity->flags |= ENTITY_LIVE | ENTITY_DESCRIBED | ENTITY_WAS_DESCRIBED;
	else if (t->is_mentioned && !(entity->flags & ENTITY_COVERED))
		entity->flags |= ENTITY_LIVE;
	else if (t->may_vanish && !t->is_named)
		entity->name = "";
	if (!entity->name[0]) {
		entity->flags = 0;
		entity->identity = 0;
	}
	if (entity->flags == t->stored.flags && entity->identity == t->stored.identity &&
	    text_equal(entity->name, t->stored.name))
		return 0;
	return revision_put_entity(&a->revision, entity, e);
}

static int
advance_stamps(struct amendment *a, struct error *e)
{
	struct stamps stamps = {0};
	int result = stamps_read(&stamps, &a->catalog->store, e);

	for (uint32_t i = 0; result == 0 && i < keyset_count(&a->writers); i++)
		result = stamps_advance(
		    &stamps, &a->revision, keyset_key(&a->writers, i), (uint64_t)a->began, e);
	stamps_free(&stamps);
	return result;
}

static int
settle_touched(struct amendment *a, struct error *e)
{
	if (amendment_flush(a, e) < 0 || survey(a, e) < 0)
		return -1;
	VEC_EACH(touched, &a->touched)
		if (touched->entity && settle(a, touched, e) < 0)
			return -1;
	return 0;
}

int
amendment_forget(struct amendment *a, struct error *e)
{
	if (!a->dry_run && (settle_touched(a, e) < 0 || amendment_flush(a, e) < 0))
		return -1;
	a->touched.count = 0;
	catalog_forget(a->catalog);
	return 0;
}

static int
write_revision(struct amendment *a, struct load_entry *entry, struct error *e)
{
	if (settle_touched(a, e) < 0 || advance_stamps(a, e) < 0 ||
	    coverage_write(&a->coverage, &a->revision, e) < 0)
		return -1;
	entry->loaded = timestamp_now();
	entry->duration = entry->loaded - a->began;
	entry->outcome = a->problems ? OUTCOME_PROBLEMS : OUTCOME_DONE;
	a->published = a->catalog->store.revision;
	if (loads_add(&a->revision, entry, e) < 0)
		return -1;
	if (revision_publish(&a->revision, e) < 0)
		return doubt_settle(a->revision.store, entry->loaded, e);
	return 0;
}

int
amendment_publish(struct amendment *a, struct load_entry entry, struct error *e)
{
	const char **texts[] = {&entry.source, &entry.batch, &entry.offset};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (!*texts[i])
			*texts[i] = "";
	return a->dry_run ? 0 : write_revision(a, &entry, e);
}

void
amendment_put_summary(const struct amendment *a, const char *command, const char *counts)
{
	struct buf *record = output_open_record(a->out, "summary");

	json_put_text(record, "of", command);
	if (a->published)
		json_put_int(record, "load", a->published);
	else
		json_put_raw(record, "load", "null");
	json_put_members(record, counts);
	load_close_summary(a->out, a->dry_run);
}

void
amendment_show(struct amendment *a, const struct fact *fact, enum op op)
{
	struct fact shown = *fact;

	if (!a->dry_run)
		return;
	shown.op = op;
	fact_open_record(&a->out->text, &shown);
	output_close_record(a->out);
}

void
amendment_put_problem(struct amendment *a, struct name about, const struct fact *fact,
    const char *code, const char *message)
{
	struct buf *record = output_open_record(a->out, "problem");

	json_put_text(record, "source", fact ? fact->writer : NULL);
	name_put(record, "urn", about);
	json_put_text(record, "code", code);
	json_put_text(record, "message", message);
	if (fact)
		json_put_text(record, fact_is_relation(fact) ? "type" : "aspect", fact->label);
	if (fact && fact_is_relation(fact)) {
		name_put(record, "src", fact->subject);
		name_put(record, "dst", fact->dst);
	}
	output_close_record(a->out);
	a->problems++;
}
