/* The report `quality`: a score for each table, from its parts, and the mean for each source. */
#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "io/json_write.h"
#include "model/schema.h"
#include "report/ranking.h"
#include "report/reports.h"
#include "report/timetable.h"

enum part_kind {
	PART_CHECKS,
	PART_RUNS,
	PART_FRESHNESS,
	PART_OWNER,
	PART_DESCRIPTION,
	PART_COMMENTS,
	PART_LINEAGE,
	PARTS,
};

enum {
	JUDGED_RUNS = 10,
	/* A table is stale once its jobs have let so many of their usual intervals pass. */
	STALE_INTERVALS = 2,
};

static const struct {
	const char *name;
	double weight;
	const char *lack; /* after the number of those that fall short, if they are counted */
	bool is_counted;
} kinds[PARTS] = {
    {"checks", 3, "checks fail or warn", true},
    {"runs", 2, "recent runs failed", true},
    {"freshness", 2, "stale", false},
    {"owner", 2, "no owner", false},
    {"description", 1, "no description", false},
    {"comments", 1, "columns have no comment", true},
    {"lineage", 1, "no lineage", false},
};

static const char *const codes[] = {"table", "source", NULL};

/* A part that has nothing to judge has a count of 0, and no weight. */
struct share {
	float points;
	uint32_t count;
	uint32_t faults;
};

struct card {
	struct share parts[PARTS];
	double score;
	uint32_t tables; /* of a source */
};

struct scorer {
	struct estate *estate;
	struct timetable timetable;
	struct card *cards;      /* by asset */
	struct keyset described; /* fields, by table and part, that people have described */
	struct buf key;
};

static void
tally(struct card *card, enum part_kind kind, double points)
{
	card->parts[kind].points += (float)points;
	card->parts[kind].count++;
	card->parts[kind].faults += points < 1;
}

static const struct buf *
field_key(struct scorer *r, const struct entity *table, const char *part)
{
	buf_clear(&r->key);
	buf_add(&r->key, &table->id, sizeof table->id);
	buf_add_text(&r->key, part);
	return &r->key;
}

static int
read_descriptions(struct scorer *r, struct error *e)
{
	id_list tables = {0};
	struct fact_scan scan = {.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &tables,
	    .label = "business",
	    .part_prefix = NAME_FIELD,
	    .with_values = true};
	int found;

	estate_ids(r->estate, 1U << ASSET_TABLE, &tables);
	while ((found = catalog_scan_next(&r->estate->catalog, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const struct fact *fact = &stored->fact;
			const struct json *value =
			    json_parse(&scan.arena, fact->value, strlen(fact->value), e);
			const struct buf *key =
			    field_key(r, stored->ends.subject, fact->subject.part);

			if (!text_is_blank(json_get_text(value, "description")))
				keyset_add(&r->described, key->data, key->len);
		}
	}
	fact_scan_close(&scan);
	VEC_FREE(&tables);
	return found;
}

static void
score_comments(void *scorer, uint32_t table, struct aspects *aspects)
{
	struct scorer *r = scorer;
	const struct entity *entity = estate_asset(r->estate, table)->entity;
	field_list fields = {0};

	schema_fields(&aspects->arena, aspects_merge(aspects, entity, "", "schema"),
	    sources_fold(&r->estate->catalog.sources, entity->name), &fields);
	VEC_EACH(field, &fields) {
		if (field->is_partition_key || strchr(field->part, '.'))
			continue;
		const struct buf *key = field_key(r, entity, field->part);

		tally(&r->cards[table], PART_COMMENTS,
		    !text_is_blank(field->comment) ||
			keyset_find(&r->described, key->data, key->len) != KEYSET_NONE);
	}
	VEC_FREE(&fields);
}

static void
score_check(void *scorer, uint32_t check, struct aspects *aspects)
{
	static const struct {
		const char *start;
		double points;
	} states[] = {
	    {"pass", 1}, {"success", 1}, {"ok", 1}, {"warn", 0.5}, {"fail", 0}, {"error", 0}};
	struct scorer *r = scorer;
	const struct entity *entity = estate_asset(r->estate, check)->entity;
	const char *state = json_get_text(aspects_merge(aspects, entity, "", "check"), "state");

	for (size_t i = 0; state && i < COUNT_OF(states); i++)
		if (strncasecmp(state, states[i].start, strlen(states[i].start)) == 0)
			LINKS_EACH(table, r->estate, LINK_WATCH, check, DOWN)
				tally(&r->cards[table->asset], PART_CHECKS, states[i].points);
}

/* Returns 1 if the job's last success is recent by its own rhythm, 0 if not, or -1 if it has none.
 */
static int
score_job(struct scorer *r, struct card *card, uint32_t job)
{
	struct laps laps = timetable_laps(&r->timetable, job);
	int64_t succeeded = 0;
	int64_t interval = REPORT_DAY;

	laps.count = laps.count < JUDGED_RUNS ? laps.count : JUDGED_RUNS;
	VEC_EACH(lap, &laps) {
		if (lap->outcome == OUTCOME_DONE || lap->outcome == OUTCOME_FAILED)
			tally(card, PART_RUNS, lap->outcome == OUTCOME_DONE);
		if (lap > laps.items && lap[-1].due - lap->due > interval)
			interval = lap[-1].due - lap->due;
	}
	laps = timetable_laps(&r->timetable, job);
	VEC_EACH(lap, &laps)
		if (!succeeded && lap->outcome == OUTCOME_DONE)
			succeeded = lap->ended ? lap->ended : lap->due;
	if (laps.count < 2)
		return -1;
	return r->timetable.now - succeeded <= STALE_INTERVALS * interval;
}

static double
part_score(const struct share *share)
{
	return (double)share->points / share->count;
}

static void
score_table(struct scorer *r, uint32_t table)
{
	const struct estate *s = r->estate;
	struct card *card = &r->cards[table];
	int freshness = -1;
	double weights = 0;

	LINKS_EACH(job, s, LINK_WRITE, table, UP) {
		int fresh = score_job(r, card, job->asset);

		freshness = fresh > freshness ? fresh : freshness;
	}
	if (freshness >= 0)
		tally(card, PART_FRESHNESS, freshness);
	tally(card, PART_OWNER, estate_asset(s, table)->owner != NULL);
	tally(card, PART_DESCRIPTION, estate_asset(s, table)->has_description);
	tally(card, PART_LINEAGE,
	    estate_links(s, LINK_FLOW, table, UP).count ||
		estate_links(s, LINK_FLOW, table, DOWN).count ||
		estate_links(s, LINK_WRITE, table, UP).count ||
		estate_links(s, LINK_READ, table, DOWN).count);
	for (enum part_kind kind = 0; kind < PARTS; kind++) {
		if (card->parts[kind].count == 0)
			continue;
		card->score += kinds[kind].weight * part_score(&card->parts[kind]);
		weights += kinds[kind].weight;
	}
	card->score /= weights;
}

static void
add_to_source(struct card *source, const struct card *table)
{
	source->tables++;
	source->score += (table->score - source->score) / source->tables;
	for (enum part_kind kind = 0; kind < PARTS; kind++)
		if (table->parts[kind].count)
			tally(source, kind, part_score(&table->parts[kind]));
}

static int
score_all(struct scorer *r, int64_t now, struct error *e)
{
	static const char *const schemas[] = {"schema", NULL};
	static const char *const checks[] = {"check", NULL};
	struct estate *s = r->estate;

	r->cards = mem_alloc(s->assets.count * sizeof *r->cards);
	if (timetable_read(&r->timetable, s, now, e) < 0 || read_descriptions(r, e) < 0 ||
	    estate_visit(s, 1U << ASSET_TABLE, schemas, score_comments, r, e) < 0 ||
	    estate_visit(s, 1U << ASSET_WATCHER, checks, score_check, r, e) < 0)
		return -1;
	for (uint32_t i = 0; i < s->assets.count; i++) {
		if (!estate_is(s, i, ASSET_TABLE))
			continue;
		score_table(r, i);
		add_to_source(&r->cards[estate_source_asset(s, i)], &r->cards[i]);
	}
	return 0;
}

static void
scorer_free(struct scorer *r)
{
	timetable_free(&r->timetable);
	free(r->cards);
	keyset_free(&r->described);
	buf_free(&r->key);
}

static void
put_card(struct buf *out, const struct card *card)
{
	bulletin_put_rounded(out, "score", card->score, 2);
	json_open_object(out, "parts");
	for (enum part_kind kind = 0; kind < PARTS; kind++)
		if (card->parts[kind].count)
			bulletin_put_rounded(
			    out, kinds[kind].name, part_score(&card->parts[kind]), 2);
	json_close_object(out);
}

static void
tell_faults(struct buf *words, const struct card *card)
{
	for (enum part_kind kind = 0; kind < PARTS; kind++) {
		const struct share *share = &card->parts[kind];

		if (share->faults == 0)
			continue;
		buf_add_text(words, words->len ? "; " : "");
		if (card->tables)
			buf_printf(words, "%s: %u short", kinds[kind].name, share->faults);
		else if (kinds[kind].is_counted)
			buf_printf(
			    words, "%u of %u %s", share->faults, share->count, kinds[kind].lack);
		else
			buf_add_text(words, kinds[kind].lack);
	}
}

static void
write_row(struct bulletin *b, uint32_t asset, const struct card *card)
{
	struct buf *row = bulletin_open_row(b, asset, "", codes[card->tables > 0]);
	struct buf words = {0};

	put_card(row, card);
	if (card->tables) {
		json_put_int(row, "tables", card->tables);
		buf_printf(&words, "the mean of %u tables", card->tables);
	}
	tell_faults(&words, card);
	/* A spreadsheet wants a column for each part. */
	for (enum part_kind kind = 0; b->options->format != BULLETIN_NDJSON && kind < PARTS; kind++)
		if (card->parts[kind].count)
			bulletin_put_rounded(row,
			    arena_printf(&b->scratch, "parts.%s", kinds[kind].name),
			    part_score(&card->parts[kind]), 2);
	bulletin_close_row(b, "%s", words.len ? words.data : "nothing is wanting");
	buf_free(&words);
}

static int
write_report(struct bulletin *b, const struct report_options *options, struct error *e)
{
	struct scorer r = {.estate = b->estate};
	ranked_list rows = {0};
	int result = score_all(&r, b->options->now, e);

	(void)options;
	for (uint32_t i = 0; result == 0 && i < b->estate->assets.count; i++)
		if (estate_is(b->estate, i, ASSET_TABLE) ||
		    (r.cards[i].tables && b->options->by == BULLETIN_BY_ROW))
			VEC_PUSH(
			    &rows, ((struct ranked){i, r.cards[i].tables > 0, -r.cards[i].score}));
	ranked_sort(&rows);
	VEC_EACH(row, &rows)
		write_row(b, row->item, &r.cards[row->item]);
	json_put_text(&b->facts, "as_of", timestamp_format(r.timetable.now).text);
	VEC_FREE(&rows);
	scorer_free(&r);
	return result;
}

/* Under a real source's name, the batch would change that source's kind and outrank its facts. */
static int
check_source(struct estate *s, const char *source, struct name *self, struct error *e)
{
	const struct source_kind *kind = sources_kind(&s->catalog.sources, source);
	bool is_known = keyset_find_text(&s->catalog.sources.names, source) != KEYSET_NONE;

	if (name_make(&s->arena, self, e, "source", source, NULL) < 0)
		return error_wrap(e, "--source");
	is_known |= keyset_find_text(&s->sources, strchr(self->root, ':') + 1) != KEYSET_NONE;
	if (text_equal(source, WRITER_MANUAL) || (is_known && kind->rank != RANK_DERIVED)) {
		error_fill(e, E_USAGE, "the source \"%s\" is in use for other facts", source);
		return error_hint(e, "give another name with --source");
	}
	return 0;
}

int
quality_write_facts(struct estate *s, struct batch_writer *batch, int64_t now, struct error *e)
{
	struct scorer r = {.estate = s};
	struct name self;
	int result = check_source(s, batch->source, &self, e) < 0 ? -1 : score_all(&r, now, e);

	if (result == 0) {
		json_put_text(batch_open_aspect(batch, self, "properties"), "kind", "derived");
		batch_close_aspect(batch);
	}
	for (uint32_t i = 0; result == 0 && i < s->assets.count; i++) {
		if (!estate_is(s, i, ASSET_TABLE))
			continue;
		put_card(batch_open_aspect(
			     batch, name_of_root(estate_asset(s, i)->entity->name), "quality"),
		    &r.cards[i]);
		batch_close_aspect(batch);
	}
	scorer_free(&r);
	return result;
}

const struct report report_quality = {
    {.name = "quality",
	.title = "Quality of tables and sources",
	.if_empty = "the catalog has no tables",
	.codes = codes,
	.shown = (const char *const[]){"code", "name", "owner", "score", "message", NULL},
	.details = (const char *const[]){"department", "parts.checks", "parts.runs",
	    "parts.freshness", "parts.owner", "parts.description", "parts.comments",
	    "parts.lineage", "tables", "urn", NULL},
	.sums = (const char *const[]){NULL},
	.mean = "score"},
    write_report};
