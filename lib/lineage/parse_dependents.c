#include "lineage/parse_dependents.h"

#include "base/text.h"
#include "lineage/parse_state.h"

struct search {
	struct survey *survey;
	struct stretch *stretch;
	struct entities *entities;
	id_list tables;
	id_list builders;
	id_list stale;
};

typedef void fact_step(struct search *s, const struct stored_fact *stored);

static bool
is_partial_pull(const struct stretch *stretch)
{
	static const char *const modes[] = {"incremental", "backfill", "targeted", "events"};
	const char *mode = json_get_text(stretch->begin, "mode");

	for (size_t i = 0; mode && stretch->source && i < COUNT_OF(modes); i++)
		if (text_equal(mode, modes[i]))
			return true;
	return false;
}

/* An edge from a renamed table has followed it, though the SQL still has the old name. */
static int
find_tables(struct search *s, struct error *e)
{
	struct keyset names = {0};
	int result = schemas_list_told(&s->survey->run->schemas, &names, e);
	struct name_use *uses = mem_alloc(keyset_count(&names) * sizeof *uses);

	if (result == 0)
		result = entities_look_up(s->entities, &names, uses, e);
	for (uint32_t i = 0; i < keyset_count(&names); i++)
		if (uses[i].holder || uses[i].former)
			VEC_PUSH(
			    &s->tables, (uses[i].holder ? uses[i].holder : uses[i].former)->id);
	keyset_free(&names);
	free(uses);
	return result;
}

static int
visit(struct search *s, struct fact_scan scan, id_list *ids, fact_step *step, struct error *e)
{
	int found;

	id_list_sort(ids);
	scan.entities = s->entities;
	scan.writer = s->stretch->source;
	scan.ids = ids;
	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			step(s, stored);
	fact_scan_close(&scan);
	return found;
}

static void
note_builder(struct search *s, const struct stored_fact *edge)
{
	if (edge->fact.origin == ORIGIN_SQL_PARSE)
		VEC_PUSH(&s->builders, edge->ends.anchor->id);
}

static void
note_stale(struct search *s, const struct stored_fact *stored)
{
	struct parse_run *run = s->survey->run;
	const char *value = stored->fact.value;

	if (!entity_is_live(stored->ends.subject) ||
	    survey_replaces(s->survey, s->stretch, &stored->fact))
		return;
	arena_reset(&run->arena);
	const struct json *parse = json_of(&run->arena, value);

	if (parse_state_of(&run->schemas, parse_tried_hash(parse), parse) == PARSE_STALE)
		VEC_PUSH(&s->stale, stored->ends.subject->id);
}

static void
note_sql(struct search *s, const struct stored_fact *stored)
{
	VEC_PUSH(&s->stretch->dependents, fact_copy(&s->survey->arena, &stored->fact));
}

static int
search(struct search *s, struct error *e)
{
	const struct fact_scan from = {.table = FACT_RELATIONS, .key = FACTS_BY_SUBJECT};
	const struct fact_scan to = {.table = FACT_RELATIONS, .key = FACTS_BY_DST};
	struct fact_scan own = {.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .label = "parse",
	    .part = "",
	    .with_values = true};

	if (find_tables(s, e) < 0 || visit(s, from, &s->tables, note_builder, e) < 0 ||
	    visit(s, to, &s->tables, note_builder, e) < 0 ||
	    visit(s, own, &s->builders, note_stale, e) < 0 ||
	    schemas_check(&s->survey->run->schemas, e) < 0)
		return -1;
	own.label = "sql";
	return visit(s, own, &s->stale, note_sql, e);
}

int
dependents_find(struct survey *survey, struct stretch *stretch, struct error *e)
{
	struct search s = {
	    .survey = survey, .stretch = stretch, .entities = &survey->run->catalog.entities};
	int result = is_partial_pull(stretch) ? search(&s, e) : 0;

	stretch->has_work |= stretch->dependents.count > 0;
	VEC_FREE(&s.tables);
	VEC_FREE(&s.builders);
	VEC_FREE(&s.stale);
	return result;
}
