/* Targets are judged a page at a time, so only the edges into one page are ever in memory. */
#include "check/lineage.h"

#include "base/progress.h"
#include "base/text.h"
#include "check/lineage_report.h"
#include "check/parses.h"
#include "model/schema.h"
#include "query/aspects.h"
#include "query/query.h"

/* What is known of a target. The first bits say at which levels it has runtime edges. */
enum {
	IS_PARSED = 1 << LEVELS,
	IS_PRODUCED = IS_PARSED << 1,
	IS_CHOSEN = IS_PARSED << 2, /* a chosen job writes it */
};

/* An edge at one level, whoever builds or writes it. */
struct edge {
	struct disagreement shown;
	const struct entity *target;
	bool is_runtime;
};

struct survey {
	const struct lineage_check_options *options;
	struct catalog catalog;
	struct keyset chosen; /* roots, with all that lies under them */
	VEC(uint8_t) marks;   /* by the entity's number */
	struct lineage_report report;

	/* Of the present page. */
	id_list ids;
	struct keyset edge_keys;
	VEC(struct edge) edges;
	struct keyset traced; /* columns that have an origin */
	struct arena arena;
	struct buf key;
};

static uint8_t *
marks_of(struct survey *s, const struct entity *entity)
{
	while (s->marks.count <= entity->number)
		VEC_PUSH(&s->marks, 0);
	return &s->marks.items[entity->number];
}

static bool
is_chosen(struct survey *s, const struct entity *entity)
{
	struct name name = name_of_root(entity->name);

	if (!s->options->is_narrowed || *marks_of(s, entity) & IS_CHOSEN)
		return true;
	for (;;) {
		const char *dot = strrchr(name.root, '.');

		if (keyset_find_text(&s->chosen, name.root) != KEYSET_NONE)
			return true;
		/* A flow's tasks extend its name. */
		if (dot && name_is(name, "job") && dot != strchr(name.root, '.'))
			name.root = arena_copy(&s->arena, name.root, (size_t)(dot - name.root));
		else if (!name_parent(&s->arena, name, &name))
			return false;
	}
}

/* Begins a page with those of the entities that are chosen. */
static void
choose(struct survey *s, const entity_list *page)
{
	s->ids.count = 0;
	s->edges.count = 0;
	keyset_free(&s->edge_keys);
	keyset_free(&s->traced);
	arena_reset(&s->arena);
	VEC_EACH(entity, page)
		if (is_chosen(s, *entity))
			VEC_PUSH(&s->ids, (*entity)->id);
}

static int
take_jobs(void *context, const entity_list *page, struct error *e)
{
	struct survey *s = context;
	struct fact_scan scan = {.table = FACT_RELATIONS, .key = FACTS_BY_ANCHOR, .ids = &s->ids};
	int found = 0;

	choose(s, page);
	s->report.jobs.total += (int64_t)s->ids.count;
	while (s->options->is_narrowed && (found = catalog_scan_shown(&s->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (text_equal(stored->fact.label, "derives") ||
			    text_equal(stored->fact.label, "produces"))
				*marks_of(s, stored->ends.dst) |= IS_CHOSEN;
	fact_scan_close(&scan);
	return found;
}

static int
count_parses(struct survey *s, struct error *e)
{
	struct parses parses = {0};
	struct keyset counted = {0};
	int result = parses_read(&parses, &s->catalog, e);

	VEC_EACH(parse, &parses.all) {
		const struct entity *builder = parse->builder;
		bool is_job = name_is(name_of_root(builder->name), "job");
		struct builder_counts *counts = is_job ? &s->report.jobs : &s->report.views;

		if (!parse->has_sql || !is_chosen(s, builder) ||
		    !keyset_insert(&counted, &builder->id, sizeof builder->id))
			continue;
		counts->with_sql++;
		counts->states[parse->state]++;
	}
	s->report.views.total = s->report.views.with_sql;
	keyset_free(&counted);
	parses_free(&parses);
	return result;
}

/* The length of the part that names a column, less any members of a struct; 0 if it names none. */
static size_t
column_len(const char *part)
{
	return text_starts(part, NAME_FIELD) ? strcspn(part, ".") : 0;
}

static void
add_to_key(struct buf *key, const struct entity *entity, const char *part, size_t len)
{
	buf_add(key, &entity->number, sizeof entity->number);
	buf_add(key, part, len);
	buf_add_char(key, '\0');
}

static void
add_edge(struct survey *s, const struct stored_fact *stored, enum edge_level level)
{
	const struct fact *fact = &stored->fact;
	size_t src_len = level == LEVEL_TABLE ? 0 : column_len(fact->subject.part);
	size_t dst_len = level == LEVEL_COLUMN ? column_len(fact->dst.part) : 0;

	buf_clear(&s->key);
	add_to_key(&s->key, stored->ends.subject, fact->subject.part, src_len);
	add_to_key(&s->key, stored->ends.dst, fact->dst.part, dst_len);
	uint32_t number = keyset_add(&s->edge_keys, s->key.data, s->key.len);

	if (number == s->edges.count)
		*VEC_ADD(&s->edges) = (struct edge){.target = stored->ends.dst,
		    .shown = {.level = level,
			.src = {fact->subject.root,
			    arena_copy(&s->arena, fact->subject.part, src_len)},
			.dst = {fact->dst.root, arena_copy(&s->arena, fact->dst.part, dst_len)},
			.builder = fact->builder}};
	if (fact->origin == ORIGIN_SQL_PARSE) {
		s->edges.items[number].shown.is_parsed = true;
		return;
	}
	s->edges.items[number].is_runtime = true;
	*marks_of(s, stored->ends.dst) |= (uint8_t)(1 << level);
}

static void
make_column_key(struct survey *s, const struct entity *table, const char *part)
{
	buf_clear(&s->key);
	add_to_key(&s->key, table, part, column_len(part));
}

static void
take_relation(struct survey *s, const struct stored_fact *stored)
{
	const struct fact *fact = &stored->fact;
	bool is_indirect = fact->digest.flags & RELATION_INDIRECT;
	bool into_column = !is_indirect && column_len(fact->dst.part);

	if (fact->digest.flags & RELATION_SUPPRESS)
		return;
	*marks_of(s, stored->ends.dst) |=
	    IS_PRODUCED | (fact->origin == ORIGIN_SQL_PARSE ? IS_PARSED : 0);
	if (!text_equal(fact->label, "derives"))
		return;
	if (into_column) {
		make_column_key(s, stored->ends.dst, fact->dst.part);
		keyset_add(&s->traced, s->key.data, s->key.len);
	}
	if (fact->origin != ORIGIN_SQL_PARSE && fact->origin != ORIGIN_RUNTIME)
		return;
	add_edge(s, stored, LEVEL_TABLE);
	if (column_len(fact->subject.part) && (is_indirect || into_column))
		add_edge(s, stored, is_indirect ? LEVEL_INDIRECT : LEVEL_COLUMN);
}

static int
read_relations(struct survey *s, const char *type, struct error *e)
{
	struct fact_scan scan = {
	    .table = FACT_RELATIONS, .key = FACTS_BY_DST, .ids = &s->ids, .label = type};
	int found;

	while ((found = catalog_scan_shown(&s->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			take_relation(s, stored);
	fact_scan_close(&scan);
	return found;
}

static bool
is_judged(struct survey *s, const struct entity *target, enum edge_level level)
{
	uint8_t marks = *marks_of(s, target);

	return marks & IS_PARSED && marks & 1 << level;
}

static int
compare_disagreements(const void *a, const void *b)
{
	const struct disagreement *left = &((const struct edge *)a)->shown;
	const struct disagreement *right = &((const struct edge *)b)->shown;
	int order = strcmp(left->dst.root, right->dst.root);

	order = order ? order : (int)left->level - (int)right->level;
	order = order ? order : strcmp(left->dst.part, right->dst.part);
	order = order ? order : strcmp(left->src.root, right->src.root);
	return order ? order : strcmp(left->src.part, right->src.part);
}

static void
judge_edges(struct survey *s)
{
	size_t kept = 0;

	VEC_EACH(edge, &s->edges) {
		struct accuracy *accuracy = &s->report.accuracy[edge->shown.level];

		if (!is_judged(s, edge->target, edge->shown.level))
			continue;
		accuracy->agreed += edge->is_runtime && edge->shown.is_parsed;
		accuracy->only_parsed += !edge->is_runtime;
		accuracy->only_runtime += !edge->shown.is_parsed;
		if (edge->is_runtime != edge->shown.is_parsed)
			s->edges.items[kept++] = *edge;
	}
	s->edges.count = kept;
	VEC_SORT(&s->edges, compare_disagreements);
	VEC_EACH(edge, &s->edges)
		lineage_report_add(&s->report, &edge->shown);
}

static void
count_table(struct survey *s, const struct entity *table, const struct json *schema)
{
	struct lineage_report *r = &s->report;
	bool is_produced = *marks_of(s, table) & IS_PRODUCED;
	field_list fields = {0};

	r->tables++;
	r->produced_tables += is_produced;
	schema_fields(&s->arena, schema, sources_fold(&s->catalog.sources, table->name), &fields);
	VEC_EACH(field, &fields) {
		if (strchr(field->part, '.'))
			continue;
		make_column_key(s, table, field->part);
		r->columns++;
		r->produced_columns += is_produced;
		r->traced_columns +=
		    keyset_find(&s->traced, s->key.data, s->key.len) != KEYSET_NONE;
	}
	VEC_FREE(&fields);
}

static int
count_targets(struct survey *s, struct error *e)
{
	struct aspects schemas = {0};
	int result = aspects_read(&schemas, &s->catalog, &s->ids, NULL, "schema", e);

	VEC_EACH(id, &s->ids) {
		const struct entity *target = entities_get(&s->catalog.entities, *id);
		uint8_t marks = *marks_of(s, target);

		for (enum edge_level level = 0; level < LEVELS; level++)
			s->report.accuracy[level].targets += is_judged(s, target, level);
		s->report.unparsed_targets += marks & 1 << LEVEL_TABLE && !(marks & IS_PARSED);
		if (name_is(name_of_root(target->name), "tab"))
			count_table(s, target, aspects_merge(&schemas, target, "", "schema"));
	}
	aspects_free(&schemas);
	return result;
}

static int
take_targets(void *context, const entity_list *page, struct error *e)
{
	struct survey *s = context;

	choose(s, page);
	if (read_relations(s, "derives", e) < 0 || read_relations(s, "produces", e) < 0)
		return -1;
	judge_edges(s);
	return count_targets(s, e);
}

static int
survey_all(struct survey *s, struct error *e)
{
	static const char *const targets[] = {"tab:", "topic:", "path:"};

	if (query_pages(&s->catalog, "job:", false, take_jobs, s, e) < 0 || count_parses(s, e) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(targets); i++)
		if (query_pages(&s->catalog, targets[i], false, take_targets, s, e) < 0)
			return -1;
	return 0;
}

static int
run_survey(
    struct survey *s, const struct settings *settings, struct targets *named, struct error *e)
{
	lineage_report_begin(&s->report);
	progress_stage("checking", PROGRESS_ROWS_READ);
	if (catalog_open(&s->catalog, settings, STORE_READ, e) < 0 ||
	    targets_resolve(named, &s->catalog, &s->options->names, e) < 0)
		return -1;
	VEC_EACH(target, &named->found)
		keyset_add_text(&s->chosen, target->name.root);
	if (survey_all(s, e) < 0)
		return -1;
	lineage_report_end(&s->report);
	if (named->unknown)
		return E_INPUT;
	return s->report.disagreements ? E_FINDINGS : 0;
}

int
check_lineage(const struct settings *settings, const struct lineage_check_options *options,
    struct output *out, struct error *e)
{
	struct survey s = {
	    .options = options, .report = {.batch.out = out, .as_table = options->as_table}};
	struct targets named = {0};
	int result = run_survey(&s, settings, &named, e);

	targets_free(&named);
	keyset_free(&s.chosen);
	VEC_FREE(&s.marks);
	VEC_FREE(&s.ids);
	keyset_free(&s.edge_keys);
	VEC_FREE(&s.edges);
	keyset_free(&s.traced);
	arena_free(&s.arena);
	buf_free(&s.key);
	catalog_close(&s.catalog);
	return result;
}
