#include "check/rules.h"

#include "base/progress.h"
#include "check/finding.h"
#include "graph/shortcut.h"
#include "io/json_write.h"
#include "lineage/downgrades.h"
#include "query/column.h"
#include "query/witnesses.h"

/* Of a list, a message names this many. */
#define MOST_NAMED 3

/* Two threads share out the rules, whose findings are written in the rules' order. */
struct audit {
	struct rules_check *check;
	struct crew *crew;
	struct shortcut shortcuts[2]; /* of the crew's first catalog and its second */
	struct batch_writer batch;
	struct path owner;
	int64_t new_ones[SEVERITIES];
	int64_t known;
};

/* One rule's work. */
struct checker {
	const struct audit *audit;
	struct catalog *catalog;
	struct batch_writer batch;
	struct spool findings;
	bool has_failed; /* to keep one */
	struct error error;
	int64_t new_ones;
	int64_t known;

	struct rule *rule;
	struct column *columns; /* of the sample at hand: one for each piece, and then the owner */
	struct buf message;
	struct arena scratch;
};

/* One subject that breaks the rule. */
struct breach {
	size_t place; /* in the sample */
	struct name name;
	const strings *related;
	const struct downgrade *downgrade; /* or NULL */
};

static void
add_list(struct buf *out, const strings *texts)
{
	for (size_t i = 0; i < texts->count && i < MOST_NAMED; i++)
		buf_printf(out, "%s%s", i ? ", " : "", texts->items[i]);
	if (texts->count > MOST_NAMED)
		buf_printf(out, " and %zu more", texts->count - MOST_NAMED);
	if (!texts->count)
		buf_add_text(out, "none");
}

static const char *
spell_value(struct checker *k, const struct json *value)
{
	struct buf spelt = {0};

	if (json_text(value))
		return value->text;
	json_put_value(&spelt, NULL, value);
	const char *text = arena_strdup(&k->scratch, buf_text(&spelt));

	buf_free(&spelt);
	return text;
}

static const char *
spell_level(struct checker *k, const char *level)
{
	return spell_value(k, json_of(&k->scratch, level));
}

static void
add_piece(struct checker *k, size_t number, const struct breach *b)
{
	const struct message_piece *piece = &k->rule->message.items[number];
	strings texts = {0};

	if (piece->kind == PIECE_PATH) {
		column_choose(&k->columns[number], b->place);
		VEC_EACH(value, &k->columns[number].cell)
			VEC_PUSH(&texts, spell_value(k, *value));
	} else if (piece->kind == PIECE_RELATED) {
		VEC_EACH(urn, b->related)
			VEC_PUSH(&texts, strrchr(*urn, ':') + 1);
	} else if (piece->kind == PIECE_TEXT) {
		VEC_PUSH(&texts, piece->text);
	} else if (b->downgrade) {
		VEC_PUSH(&texts,
		    spell_level(k,
			piece->kind == PIECE_LEVEL ? b->downgrade->level
						   : b->downgrade->origin_level));
	}
	add_list(&k->message, &texts);
	VEC_FREE(&texts);
}

static void
put_breach(struct checker *k, const struct breach *b)
{
	const struct rule *rule = k->rule;
	struct column *owner = &k->columns[rule->message.count];

	arena_reset(&k->scratch);
	buf_clear(&k->message);
	for (size_t i = 0; i < rule->message.count; i++)
		add_piece(k, i, b);
	bool is_known = known_findings_have(&k->audit->check->known, &k->scratch, rule->code,
	    name_urn(&k->scratch, b->name), b->related);
	struct buf *record =
	    finding_open(&k->batch, b->name, rule->code, "%s", buf_text(&k->message));

	json_put_text(record, "severity", severity_names[rule->severity]);
	column_choose(owner, b->place);
	if (owner->cell.count)
		column_put(owner, record, "owner");
	json_put_strings(record, "related", b->related);
	if (b->downgrade) {
		json_put_raw(record, "level", b->downgrade->level);
		json_put_raw(record, "from_level", b->downgrade->origin_level);
	}
	json_put_text(record, "hint", rule->hint);
	if (is_known)
		json_put_bool(record, "known", true);
	output_close_record(k->batch.out);
	k->known += is_known;
	k->new_ones += !is_known;
}

/* Call free_columns even after a failure. A part's owner is its table's. */
static int
read_columns(struct checker *k, struct sample *s, struct sample *wholes, struct error *e)
{
	size_t count = k->rule->message.count;

	k->columns = mem_alloc((count + 1) * sizeof *k->columns);
	for (size_t i = 0; i < count; i++) {
		const struct message_piece *piece = &k->rule->message.items[i];

		if (piece->kind == PIECE_PATH &&
		    column_read(&k->columns[i], s, &piece->path, false, e) < 0)
			return -1;
	}
	VEC_EACH(subject, &s->subjects)
		VEC_PUSH(&wholes->subjects,
		    ((struct subject){subject->entity, name_of_root(subject->name.root), NULL}));
	return column_read(&k->columns[count], wholes, &k->audit->owner, false, e);
}

static void
free_columns(struct checker *k)
{
	for (size_t i = 0; i <= k->rule->message.count; i++)
		column_free(&k->columns[i]);
	free(k->columns);
}

/* `downgrades` is NULL, or has one for each subject. */
static int
put_breaches(
    struct checker *k, struct sample *s, const struct downgrade *downgrades, struct error *e)
{
	struct sample wholes = {.catalog = k->catalog};
	strings *related = read_columns(k, s, &wholes, e) < 0
	    ? NULL
	    : witnesses_find(s, downgrades ? NULL : k->rule->own_condition, e);
	int result = related ? 0 : -1;

	for (size_t i = 0; related && i < s->subjects.count; i++) {
		if (downgrades)
			VEC_PUSH(&related[i], downgrades[i].origin);
		put_breach(k,
		    &(struct breach){i, s->subjects.items[i].name, &related[i],
			downgrades ? &downgrades[i] : NULL});
	}
	witnesses_free(related, s);
	free_columns(k);
	sample_free(&wholes);
	return result;
}

static int
take_found(void *checker, struct sample *found, struct error *e)
{
	return put_breaches(checker, found, NULL, e);
}

static int
take_downgrades(struct checker *k, const struct downgrade *first, size_t count, struct error *e)
{
	struct filter filter = {.condition = k->rule->query.where};
	struct sample all = {.catalog = k->catalog};
	struct sample kept = {.catalog = k->catalog};
	struct downgrade *of_kept = arena_alloc(&all.arena, count * sizeof *of_kept);

	for (size_t i = 0; i < count; i++)
		VEC_PUSH(&all.subjects, first[i].column);
	const bool *meets = filter_judge(&filter, &all, e);

	for (size_t i = 0; meets && i < count; i++) {
		of_kept[kept.subjects.count] = first[i];
		if (meets[i])
			VEC_PUSH(&kept.subjects, first[i].column);
	}
	int result = meets ? put_breaches(k, &kept, of_kept, e) : -1;

	sample_free(&kept);
	sample_free(&all);
	filter_free(&filter);
	return result;
}

static int
apply_to_downgrades(struct checker *k, struct error *e)
{
	struct downgrades d = {0};
	int result = downgrades_find(&d, k->catalog, &k->audit->check->levels, e);

	for (size_t first = 0; result == 0 && first < d.all.count; first += SAMPLE_SIZE) {
		size_t left = d.all.count - first;

		result = take_downgrades(
		    k, d.all.items + first, left < SAMPLE_SIZE ? left : SAMPLE_SIZE, e);
	}
	VEC_EACH(unknown, &d.unknown)
		level_put_unknown(&k->batch, unknown->level, unknown->urn);
	downgrades_free(&d);
	catalog_forget(k->catalog);
	return result;
}

static int
apply_rule(struct checker *k, struct error *e)
{
	struct rule *rule = k->rule;

	if (rule->is_of_downgrades)
		return apply_to_downgrades(k, e);
	rule->query.catalog = k->catalog;
	rule->query.is_broad = true;
	rule->query.take = take_found;
	rule->query.context = k;
	return query_run(&rule->query, e);
}

static void
keep_finding(void *checker, const char *line)
{
	struct checker *k = checker;
	const struct cell cell = cell_of(line);

	k->has_failed = k->has_failed || spool_write(&k->findings, &cell, 1, &k->error) < 0;
}

static int
prepare_rule(void *audit, struct catalog *c, size_t number, void *checker, struct error *e)
{
	struct audit *a = audit;
	struct checker *k = checker;
	struct shortcut *shortcut = &a->shortcuts[c != a->crew->catalog];
	struct output kept = {.divert = keep_finding, .context = k};

	*k = (struct checker){.audit = a,
	    .catalog = c,
	    .batch.out = &kept,
	    .rule = &a->check->book.rules.items[number]};
	if (!shortcut->catalog)
		shortcut_offer(shortcut, c);
	int result = apply_rule(k, e);

	k->batch.out = NULL;
	buf_free(&kept.text);
	if (result < 0 || !k->has_failed)
		return result;
	*e = k->error;
	return -1;
}

static int
write_findings(void *audit, void *checker, struct error *e)
{
	struct audit *a = audit;
	const struct checker *k = checker;
	struct spool_reader reader = spool_reader(&k->findings, 0, spool_position(&k->findings));
	struct cell line;
	int found;

	while ((found = spool_read(&reader, &line, 1, e)) > 0)
		batch_put_line(&a->batch, line.text);
	spool_reader_free(&reader);
	a->new_ones[k->rule->severity] += k->new_ones;
	a->known += k->known;
	a->batch.problems += k->batch.problems;
	return found;
}

static void
free_checker(void *checker)
{
	struct checker *k = checker;

	spool_free(&k->findings);
	buf_free(&k->message);
	arena_free(&k->scratch);
}

static int
finish(struct audit *a)
{
	struct buf *summary = batch_open_record(&a->batch, "summary");
	bool fails = false;

	json_put_text(summary, "of", "rules");
	json_put_int(summary, "rules", (int64_t)a->check->book.rules.count);
	for (enum severity severity = SEVERITY_ERROR; severity > SEVERITY_OFF; severity--) {
		json_put_int(summary, severity_names[severity], a->new_ones[severity]);
		fails |= severity >= a->check->fails_from && a->new_ones[severity];
	}
	json_put_int(summary, "known", a->known);
	json_put_int(summary, "problems", (int64_t)a->batch.problems);
	output_close_record(a->batch.out);
	batch_end(&a->batch, NULL);
	if (fails)
		return E_FINDINGS;
	return a->batch.problems ? E_PARTIAL : 0;
}

int
check_rules(struct rules_check *r, struct crew *crew, struct output *out, struct error *e)
{
	struct audit a = {.check = r, .crew = crew, .batch = {.out = out}};
	const struct crew_task task = {r->book.rules.count, sizeof(struct checker), &a,
	    prepare_rule, write_findings, free_checker};
	int result = path_parse(&r->book.arena, "owner", OF_ENTITIES, &a.owner, e);

	findings_begin(&a.batch);
	if (result == 0)
		result = crew_run(crew, &task, e);
	for (size_t i = 0; i < COUNT_OF(a.shortcuts); i++)
		if (a.shortcuts[i].catalog)
			shortcut_withdraw(&a.shortcuts[i]);
	return result < 0 ? -1 : finish(&a);
}
