#include "check/batch_steps.h"

#include <inttypes.h>

#include "access/grant_record.h"
#include "base/control.h"
#include "base/progress.h"
#include "base/secret.h"
#include "base/text.h"
#include "check/finding.h"
#include "io/json_write.h"
#include "store/loads.h"

const char *const batch_allowable_codes[] = {
    "unknown_aspect", "unknown_field", "duplicate", "dangling", "unusual_size", NULL};

struct filter {
	struct batch_check check;
	const struct registry *registry;
	struct record_reader records;
	bool in_unit;
	struct keyset unknown_words;

	struct output *out;
	bool is_open;      /* the output has a `begin` and no `end` yet */
	struct spool held; /* records outside a batch, which no missing `end` could take back */
};

void
batch_report(
    struct batch_check *c, struct batch_place place, const char *code, const struct error *fault)
{
	struct buf *record = finding_open(&c->findings, place.name, code, "%s", fault->message);

	json_put_text(record, "hint", fault->hint[0] ? fault->hint : NULL);
	json_put_text(record, "file", place.file);
	json_put_int(record, "line", place.line);
	if (strings_contain(&c->options->allowed, code))
		json_put_bool(record, "allowed", true);
	else
		c->failures++;
	output_close_record(c->findings.out);
}

static void
report_here(struct filter *f, struct name name, const char *code, const struct error *fault)
{
	const struct input *input = &f->records.input;

	batch_report(
	    &f->check, (struct batch_place){name, input->name, input->line_number}, code, fault);
}

/* The first good name in the record. It is read anew, since fact_parse takes it apart. */
static struct name
subject_of(struct record_reader *r)
{
	static const char *const keys[] = {"urn", "dst", "src", "under"};
	struct error ignored;
	const struct json *record = input_object(&r->input, &r->arena, &ignored);
	struct name name;

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (name_parse_member(&r->arena, record, keys[i], &name, &ignored) == 0)
			return name;
	return (struct name){0};
}

/* A feed makes the same slip in each of its records, so only the first is reported. */
static bool
is_first_use(struct filter *f, const char *word)
{
	return keyset_insert(&f->unknown_words, word, strlen(word));
}

static void
check_aspect_name(struct filter *f, struct name name, const char *aspect)
{
	struct error fault;

	if (dictionary_aspect(aspect) || !is_first_use(f, aspect))
		return;
	dictionary_unknown("aspects", aspect, E_INPUT, &fault);
	if (!text_starts(fault.hint, "did you mean"))
		error_add_hint(&fault,
		    "if it is your own, add it to $META_DICTIONARY, or give --allow unknown_aspect");
	report_here(f, name, "unknown_aspect", &fault);
}

static void
check_field_names(struct filter *f, const struct fact *fact, const struct json *value)
{
	const struct json *fields = json_get(dictionary_aspect(fact->label), "fields");

	if (!json_first(fields))
		return;
	JSON_EACH(member, value) {
		if (json_get(fields, member->key))
			continue;
		const char *word =
		    arena_printf(&f->records.arena, "%s.%s", fact->label, member->key);
		struct error fault;

		if (!is_first_use(f, word))
			continue;
		dictionary_unknown_field(fact->label, member->key, &fault);
		report_here(f, fact->subject, "unknown_field", &fault);
	}
}

static uint64_t
hash_key(struct buf *key, const struct fact *fact)
{
	const char *const texts[] = {origin_name(fact->origin), fact->writer, fact->label,
	    fact->subject.root, fact->subject.part, fact->dst.root, fact->dst.part, fact->builder};

	buf_clear(key);
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		buf_add_text(key, texts[i] ? texts[i] : "");
		buf_add_char(key, '\0');
	}
	return hash_bytes(key->data, key->len);
}

static void
check_duplicate(struct filter *f, const struct fact *fact)
{
	struct batch_unit *unit = &f->check.unit;
	struct error fault;

	/* A queue may well deliver one fact twice, or two states of it. */
	if (unit->head.mode && text_equal(unit->head.mode, MODE_EVENTS))
		return;
	uint64_t hash = hash_key(&f->check.key, fact);
	uint32_t number = keyset_add(&unit->keys, &hash, sizeof hash);

	if (number == unit->lines.count) {
		VEC_PUSH(&unit->lines, (uint32_t)f->records.input.line_number);
		return;
	}
	error_fill(&fault, E_INPUT, "the %s \"%s\" is a duplicate of that on line %" PRIu32,
	    fact_is_relation(fact) ? "relation" : "aspect", fact->label, unit->lines.items[number]);
	error_add_hint(&fault, "a load would keep only the last");
	report_here(f, fact_is_relation(fact) ? fact->dst : fact->subject, "duplicate", &fault);
}

static int
take_fact(struct filter *f, struct fact *fact, const struct json *value, struct error *e)
{
	struct batch_check *c = &f->check;
	struct sources *sources = &c->catalog.sources;
	struct arena *arena = &f->records.arena;

	if (sources_is_description(fact))
		sources_learn(sources, fact);
	fact->subject = sources_spell(sources, arena, fact->subject);
	if (fact->dst.root)
		fact->dst = sources_spell(sources, arena, fact->dst);
	if (fact->builder)
		fact->builder = sources_spell(sources, arena, name_of_root(fact->builder)).root;
	if (fact->op != OP_DELETE) {
		c->unit.facts++;
		check_duplicate(f, fact);
	}
	if (fact->op != OP_DELETE && !fact_is_relation(fact)) {
		check_aspect_name(f, fact->subject, fact->label);
		check_field_names(f, fact, value);
	}
	return batch_note_fact(c, fact, value, f->records.input.line_number, e);
}

/* Takes over the scope's lists. */
static void
keep_scope(struct batch_check *c, struct scope_set *set, struct scope *scope)
{
	struct scope *kept = arena_alloc(&c->arena, sizeof *kept);

	*kept = *scope;
	*scope = (struct scope){0};
	if (kept->under.root)
		kept->under = sources_spell(&c->catalog.sources, &c->arena, kept->under);
	VEC_PUSH(&c->scopes, kept);
	scope_set_add(set, kept);
}

static void
take_scope(struct filter *f, struct scope *scope)
{
	struct batch_check *c = &f->check;

	VEC_EACH(label, &scope->covers)
		if (!dictionary_relation(*label))
			check_aspect_name(f, scope->under, *label);
	/* A diff's scope holds what the diff leaves out, which only its store can tell. */
	if (c->unit.is_batch && coverage_counts(scope) &&
	    (scope->deletes || !c->catalog.store.is_missing))
		keep_scope(c, &c->unit.listings, scope);
}

static void
take_entity(struct batch_check *c, const struct entity_change *change)
{
	struct sources *sources = &c->catalog.sources;
	struct name name = sources_spell(sources, &c->arena, change->name);

	if (change->op == OP_RENAME) {
		batch_mention(c, name.root)->is_renamed = true;
		batch_mention(c, sources_spell(sources, &c->arena, change->from).root)->is_renamed =
		    true;
	} else if (!name.part[0] && name_is_of(name.root, change->writer)) {
		batch_mention(c, name.root)->described_in = 0;
		keep_scope(c, &c->deletions, &(struct scope){.under = name});
	}
}

static int
take_parsed(struct filter *f, struct loadable *record, const struct json *value, struct error *e)
{
	struct batch_check *c = &f->check;
	const struct record_reader *r = &f->records;

	if (r->kind == RECORD_ASPECT || r->kind == RECORD_RELATION)
		return take_fact(f, &record->fact, value, e);
	if (r->kind == RECORD_BEGIN) {
		c->unit.head = record->begin;
		c->unit.is_diff = json_get(r->record, "base") != NULL;
	} else if (r->kind == RECORD_SCOPE) {
		take_scope(f, &record->scope);
	} else if (r->kind == RECORD_ENTITY) {
		take_entity(c, &record->entity);
	} else if (r->kind == RECORD_PROBLEM && !json_is_false(json_get(r->record, "shield"))) {
		keep_scope(c, &c->unit.shields, &record->scope);
	}
	return 0;
}

static int
check_grants(const struct filter *f, struct error *fault)
{
	const struct json *record = f->records.record;
	struct grants grants = {0};
	const char *writer;

	if (f->records.kind != RECORD_GRANTS)
		return 0;
	int result = writer_parse(record, f->check.unit.head.source, &writer, fault);

	if (result == 0)
		result = grant_record_parse(&grants, record, writer, fault);
	grants_free(&grants);
	return result;
}

static int
check_record(struct filter *f, struct error *e)
{
	struct batch_check *c = &f->check;
	struct record_reader *r = &f->records;
	const struct json *value = json_get(r->record, "value");
	struct loadable record;
	struct error fault;
	int result = 0;

	if (loadable_parse(&c->arena, r, c->unit.head.source, f->registry, &record, &fault) < 0 ||
	    check_grants(f, &fault) < 0)
		report_here(f, subject_of(r), "bad_record", &fault);
	else
		result = take_parsed(f, &record, value, e);
	scope_free(&record.scope);
	return result;
}

static void
free_unit(struct batch_unit *unit)
{
	spool_free(&unit->ends);
	keyset_free(&unit->keys);
	VEC_FREE(&unit->lines);
	scope_set_free(&unit->listings);
	scope_set_free(&unit->shields);
}

static void
open_unit(struct filter *f)
{
	struct batch_check *c = &f->check;
	uint32_t number = c->unit.number + 1;

	free_unit(&c->unit);
	c->unit = (struct batch_unit){.file = f->records.input.name,
	    .line = f->records.input.line_number,
	    .number = number,
	    .is_batch = f->records.kind == RECORD_BEGIN};
	f->in_unit = true;
}

static int
release_held(struct filter *f, struct error *e)
{
	struct spool_reader reader = spool_reader(&f->held, 0, spool_position(&f->held));
	struct cell line;
	int found;

	while ((found = spool_read(&reader, &line, 1, e)) > 0) {
		json_add_line(&f->out->text, line.text, line.len);
		output_end_line(f->out);
	}
	spool_reader_free(&reader);
	spool_free(&f->held);
	f->held = (struct spool){0};
	return found;
}

static int
close_unit(struct filter *f, struct error *e)
{
	struct batch_check *c = &f->check;

	if (!f->in_unit)
		return 0;
	f->in_unit = false;
	if (batch_check_size(c, e) < 0 || batch_check_ends(c, e) < 0)
		return -1;
	VEC_EACH(entry, &c->unit.listings.entries)
		if (!entry->scope->only)
			coverage_add(&c->coverage, entry->scope);
	return c->failures ? 0 : release_held(f, e);
}

static int
pass_on(struct filter *f, struct error *e)
{
	const struct record_reader *r = &f->records;

	if (!f->check.unit.is_batch)
		return spool_write(&f->held, &(struct cell){r->input.line, r->input.len}, 1, e);
	json_add_line(&f->out->text, r->input.line, r->input.len);
	output_end_line(f->out);
	f->is_open = r->kind != RECORD_END;
	if (r->kind == RECORD_BEGIN || r->kind == RECORD_END)
		output_flush(f->out);
	return 0;
}

static int
take_record(struct filter *f, struct error *e)
{
	enum record_kind kind = f->records.kind;
	/* A finding names one file, so a run of plain records ends with its file. */
	bool is_apart = kind == RECORD_BEGIN || f->records.input.name != f->check.unit.file;

	if (is_apart && close_unit(f, e) < 0)
		return -1;
	if (!f->in_unit)
		open_unit(f);
	if (check_record(f, e) < 0 || (kind == RECORD_END && close_unit(f, e) < 0))
		return -1;
	return f->check.failures ? 0 : pass_on(f, e);
}

static int
run_filter(struct filter *f, const struct settings *settings, struct error *e)
{
	struct batch_check *c = &f->check;
	int found;

	progress_stage("checking", PROGRESS_LINES_READ);
	if (catalog_open(&c->catalog, settings, STORE_READ_OR_EMPTY, e) < 0 ||
	    coverage_read(&c->coverage, &c->catalog.store, e) < 0)
		return -1;
	while ((found = record_next(&f->records, e)) > 0)
		if (take_record(f, e) < 0)
			return -1;
	if (found < 0 && e->status == E_INPUT && f->records.input.line_number &&
	    !f->records.is_history)
		report_here(f, (struct name){0}, "not_whole", e);
	if (found < 0 || close_unit(f, e) < 0)
		return -1;
	return c->failures ? E_FINDINGS : 0;
}

static void
free_check(struct batch_check *c)
{
	free_unit(&c->unit);
	keyset_free(&c->roots);
	VEC_FREE(&c->mentions);
	keyset_free(&c->fields);
	scope_set_free(&c->deletions);
	VEC_EACH(scope, &c->scopes)
		scope_free(*scope);
	VEC_FREE(&c->scopes);
	coverage_free(&c->coverage);
	catalog_close(&c->catalog);
	arena_free(&c->arena);
	buf_free(&c->key);
}

void
batch_abandon(struct output *out, bool has_begun, const struct error *why)
{
	struct batch_writer batch = {.out = out};
	struct buf reason = {0};
	struct buf message = {0};

	if (!has_begun)
		batch_begin(&batch, "check");
	struct buf *record = batch_open_record(&batch, "problem");

	/* The hint may hold why an earlier command of the pipe has failed. */
	buf_printf(&reason, "%s%s%s",
	    why ? why->message : "meta-check has findings on standard error",
	    why && why->hint[0] ? "; " : "", why ? why->hint : "");
	secret_mask(&message, reason.data, reason.len);
	json_put_text(record, "code", "failed");
	json_put_text(record, "message", buf_text(&message));
	output_close_record(out);
	buf_free(&reason);
	buf_free(&message);
}

int
check_batch(char *const *paths, const struct settings *settings,
    const struct batch_options *options, struct output *out, struct error *e)
{
	struct output errors = {.is_stderr = true};
	struct filter f = {.check = {.options = options, .findings.out = &errors},
	    .registry = &settings->registry,
	    .records.paths = paths,
	    .out = out};
	int result = run_filter(&f, settings, e);
	struct error ignored;

	output_close(&errors, 0, &ignored);
	if (result != 0)
		batch_abandon(out, f.is_open, result < 0 ? e : NULL);
	record_reader_close(&f.records);
	keyset_free(&f.unknown_words);
	spool_free(&f.held);
	free_check(&f.check);
	return result;
}
