#include "sync/intake.h"

#include "access/grant_record.h"
#include "base/progress.h"
#include "model/loadable.h"
#include "store/sources.h"
#include "sync/history_intake.h"

enum {
	FACT_TEXTS = 9,
};

struct reading {
	struct intake *in;
	const struct registry *registry;
	struct record_reader records;
	struct unit *unit; /* NULL between two */
	struct keyset unknown_words;
	bool has_ignored_scope;
};

/* What a spooled fact holds besides its texts. */
struct fact_head {
	struct digest digest;
	enum origin origin;
	enum op op;
};

static void
list_texts(struct fact *fact, const char **texts[FACT_TEXTS])
{
	const char **all[FACT_TEXTS] = {&fact->writer, &fact->label, &fact->subject.root,
	    &fact->subject.part, &fact->dst.root, &fact->dst.part, &fact->builder, &fact->value,
	    &fact->extra};

	memcpy(texts, all, sizeof all);
}

int
spool_fact(struct spool *spool, struct fact *fact, struct error *e)
{
	const struct fact_head head = {fact->digest, fact->origin, fact->op};
	struct cell row[1 + FACT_TEXTS] = {{(const char *)&head, sizeof head}};
	const char **texts[FACT_TEXTS];

	list_texts(fact, texts);
	for (size_t i = 0; i < FACT_TEXTS; i++)
		row[1 + i] = cell_of(*texts[i]);
	return spool_write(spool, row, COUNT_OF(row), e);
}

struct spool_reader
unit_reader(const struct unit *unit)
{
	return spool_reader(unit->spool, unit->first_fact, unit->end_fact);
}

int
unit_read_fact(struct spool_reader *r, struct fact *fact, struct error *e)
{
	struct cell row[1 + FACT_TEXTS];
	struct fact_head head;
	const char **texts[FACT_TEXTS];
	int found = spool_read(r, row, COUNT_OF(row), e);

	if (found <= 0)
		return found;
	memcpy(&head, row[0].text, sizeof head);
	*fact = (struct fact){.digest = head.digest, .origin = head.origin, .op = head.op};
	list_texts(fact, texts);
	for (size_t i = 0; i < FACT_TEXTS; i++)
		*texts[i] = row[1 + i].text;
	return 1;
}

struct unit *
intake_add_unit(struct intake *in, const char *place)
{
	struct unit *unit = arena_alloc(&in->arena, sizeof *unit);

	unit->place = place;
	unit->spool = &in->spool;
	unit->first_fact = spool_position(unit->spool);
	unit->end_fact = unit->first_fact;
	VEC_PUSH(&in->units, unit);
	return unit;
}

static void
open_unit(struct reading *r)
{
	const struct input *input = &r->records.input;

	r->unit = intake_add_unit(
	    r->in, arena_printf(&r->in->arena, "%s:%ld", input->name, input->line_number));
}

/* The current record, parsed again into memory that lasts. */
static struct json *
keep_record(const struct reading *r, struct error *e)
{
	const struct input *input = &r->records.input;

	return json_parse(&r->in->arena, input->line, input->len, e);
}

static int
take_begin(struct reading *r, const struct batch_head *head, struct error *e)
{
	struct unit *unit = r->unit;

	unit->source = head->source;
	unit->id = head->id;
	unit->mode = head->mode;
	unit->started = head->started;
	unit->begin = keep_record(r, e);
	return unit->begin ? 0 : -1;
}

static int
take_end(struct reading *r, struct error *e)
{
	struct unit *unit = r->unit;

	r->unit = NULL;
	unit->end = keep_record(r, e);
	return unit->end ? 0 : -1;
}

static void
warn(struct reading *r, struct error *warning)
{
	input_fail(&r->records.input, warning);
	notice("warning: %s%s%s", warning->message, warning->hint[0] ? "; " : "", warning->hint);
}

/* A newer feed may know more aspects than this release, so they load. It may also be a typo. */
static void
warn_of_aspect(struct reading *r, const char *aspect)
{
	struct error warning;

	if (dictionary_aspect(aspect) || !keyset_insert(&r->unknown_words, aspect, strlen(aspect)))
		return;
	dictionary_unknown("aspects", aspect, E_INPUT, &warning);
	warn(r, &warning);
}

/* Only of likely typos, and only early: a file by hand is short, and a feed repeats its slips. */
static void
warn_of_fields(struct reading *r, const struct fact *fact)
{
	const long last_line = 1000;
	struct error warning;

	if (r->records.input.line_number > last_line)
		return;
	const struct json *known = json_get(dictionary_aspect(fact->label), "fields");

	JSON_EACH(field, json_of(&r->records.arena, fact->value))
		if (known && !json_get(known, field->key) &&
		    dictionary_unknown_field(fact->label, field->key, &warning) &&
		    keyset_insert(&r->unknown_words, warning.message, strlen(warning.message)))
			warn(r, &warning);
}

int
intake_add_fact(struct intake *in, struct fact *fact, struct error *e)
{
	struct unit *unit = in->units.items[in->units.count - 1];

	if (sources_is_description(fact))
		VEC_PUSH(&unit->descriptions, fact_copy(&in->arena, fact));
	keyset_add_text(&unit->writers, fact->writer);
	if (spool_fact(&in->spool, fact, e) < 0)
		return -1;
	unit->end_fact = spool_position(unit->spool);
	return 0;
}

static int
take_fact(struct reading *r, struct fact *fact, struct error *e)
{
	if (!fact_is_relation(fact) && fact->op != OP_DELETE) {
		warn_of_aspect(r, fact->label);
		warn_of_fields(r, fact);
	}
	return intake_add_fact(r->in, fact, e);
}

static struct unit_scope *
add_scope(struct intake *in, struct unit *unit)
{
	struct unit_scope *scope = arena_alloc(&in->arena, sizeof *scope);

	scope->position = unit->end_fact;
	VEC_PUSH(&unit->scopes, scope);
	return scope;
}

static struct unit_scope *
add_deleting_scope(struct intake *in, struct unit *unit, const char *writer, struct name under)
{
	struct unit_scope *added = add_scope(in, unit);

	added->scope = (struct scope){.writer = arena_strdup(&in->arena, writer),
	    .under = under,
	    .covers_all = true,
	    .deletes = true};
	keyset_add_text(&unit->writers, writer);
	return added;
}

void
intake_cover_all(struct intake *in, struct unit *unit, const char *writer)
{
	add_deleting_scope(in, unit, writer, (struct name){0});
}

/* The unit takes over the scope's lists. */
static void
take_scope(struct reading *r, struct scope *scope)
{
	const struct input *input = &r->records.input;

	if (r->unit->begin) {
		keyset_add_text(&r->unit->writers, scope->writer);
		add_scope(r->in, r->unit)->scope = *scope;
		*scope = (struct scope){0};
	} else if (!r->has_ignored_scope) {
		notice("warning: %s:%ld: a scope outside a batch deletes nothing", input->name,
		    input->line_number);
		r->has_ignored_scope = true;
	}
}

static void
take_entity(struct reading *r, const struct entity_change *change)
{
	const struct rename rename = {change->writer, change->from.root, change->name.root};

	keyset_add_text(&r->unit->writers, change->writer);
	if (change->op == OP_RENAME)
		VEC_PUSH(&r->unit->renames, rename);
	else
		add_deleting_scope(r->in, r->unit, change->writer, change->name)->is_deletion =
		    true;
}

static void
take_problem(struct reading *r, const struct scope *about)
{
	const struct json *record = r->records.record;
	const char *message = json_get_text(record, "message");
	const char *urn = json_get_text(record, "urn");
	struct arena *arena = &r->in->arena;
	struct scope *shield = arena_alloc(arena, sizeof *shield);
	struct unit *unit = r->unit;

	*shield = *about;
	if (!json_is_false(json_get(record, "shield")))
		VEC_PUSH(&unit->shields, shield);
	VEC_PUSH(&unit->problems, arena_copy(arena, r->records.input.line, r->records.input.len));
	if (!unit->first_problem && message)
		unit->first_problem =
		    arena_printf(arena, "%s%s%s", urn ? urn : "", urn ? ": " : "", message);
}

int
intake_add_grants(struct intake *in, const struct json *record, struct error *e)
{
	struct unit *unit = in->units.items[in->units.count - 1];
	const char *writer;

	if (writer_parse(record, unit->source, &writer, e) < 0)
		return -1;
	if (!strings_contain(&unit->grant_writers, writer))
		VEC_PUSH(&unit->grant_writers, arena_strdup(&in->arena, writer));
	return grant_record_parse(&unit->grants, record, writer, e);
}

static int
take_parsed(struct reading *r, struct loadable *record, struct error *e)
{
	switch (r->records.kind) {
	case RECORD_BEGIN:
		return take_begin(r, &record->begin, e);
	case RECORD_END:
		return take_end(r, e);
	case RECORD_ASPECT:
	case RECORD_RELATION:
		return take_fact(r, &record->fact, e);
	case RECORD_ENTITY:
		take_entity(r, &record->entity);
		return 0;
	case RECORD_SCOPE:
		take_scope(r, &record->scope);
		return 0;
	case RECORD_GRANTS:
		return intake_add_grants(r->in, r->records.record, e);
	default:
		take_problem(r, &record->scope);
		return 0;
	}
}

static int
take_record(struct reading *r, struct error *e)
{
	struct loadable record;

	if (r->records.kind == RECORD_SUMMARY)
		return 0;
	if (r->records.kind == RECORD_BEGIN || !r->unit)
		open_unit(r);
	int result =
	    loadable_parse(&r->in->arena, &r->records, r->unit->source, r->registry, &record, e);

	if (result == 0)
		result = take_parsed(r, &record, e);
	scope_free(&record.scope);
	return result;
}

int
intake_read(struct intake *in, char *const *paths, const struct registry *registry, struct error *e)
{
	struct reading r = {
	    .in = in, .registry = registry, .records = {.paths = paths, .shown = in->shown}};
	int found;

	progress_stage("reading", PROGRESS_LINES_READ);
	r.records.allow_history = in->history != NULL;
	while ((found = record_next(&r.records, e)) > 0) {
		if (r.records.is_history) {
			open_unit(&r);
			found = history_intake_read(in->history, in, &r.records, e);
			break;
		}
		if (take_record(&r, e) < 0) {
			found = e->status == E_INPUT ? input_fail(&r.records.input, e) : -1;
			break;
		}
	}
	record_reader_close(&r.records);
	keyset_free(&r.unknown_words);
	if (found == 0 && in->units.count == 0)
		return error_set(e, E_INPUT, "the input holds nothing but summaries");
	return found;
}

const struct unit *
intake_broken_batch(const struct intake *in)
{
	const struct unit *last = in->units.count ? in->units.items[in->units.count - 1] : NULL;

	return last && last->source && last->begin && !last->end ? last : NULL;
}

static void
free_unit(struct unit *unit)
{
	VEC_EACH(scope, &unit->scopes)
		scope_free(&(*scope)->scope);
	keyset_free(&unit->writers);
	VEC_FREE(&unit->scopes);
	VEC_FREE(&unit->shields);
	VEC_FREE(&unit->renames);
	VEC_FREE(&unit->descriptions);
	VEC_FREE(&unit->problems);
	grants_free(&unit->grants);
	VEC_FREE(&unit->grant_writers);
}

void
intake_free(struct intake *in)
{
	VEC_EACH(unit, &in->units)
		free_unit(*unit);
	VEC_FREE(&in->units);
	spool_free(&in->spool);
	arena_free(&in->arena);
}
