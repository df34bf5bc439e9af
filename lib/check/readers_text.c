/*
 * A script that has never parsed has no edges, so only its text can tell that it reads a table.
 * A hit is dismissed later if the script's lineage proves to be whole.
 */
#include "check/readers.h"
#include "check/table_search.h"

struct search {
	struct readers *readers;
	struct table_search names;
	id_list found;
	struct arena arena;
};

static void
search_aspect(struct search *s, struct entity *builder, const char *value)
{
	const char *text = json_get_text(json_of(&s->arena, value), "text");

	if (!builder)
		return;
	s->found.count = 0;
	if (text)
		table_search_run(&s->names, text, strlen(text), &s->found);
	VEC_EACH(table, &s->found)
		if (*table != builder->id)
			readers_add(s->readers, builder, *table);
	arena_reset(&s->arena);
}

static int
search_all(struct search *s, struct catalog *c, const struct proposal *p, struct error *e)
{
	struct fact_scan scan = {
	    .table = FACT_ASPECTS, .label = "sql", .part = "", .with_values = true};
	int found;

	VEC_EACH(fate, &p->fates)
		if (fate->kind == FATE_UNRESOLVED || fate->kind == FATE_REWRITTEN)
			search_aspect(s, entities_get(&c->entities, fate->reader), fate->sql);
	while ((found = catalog_scan_next(c, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (proposal_fate(p, stored->ends.subject->id).kind == FATE_NONE)
				search_aspect(s, stored->ends.subject, stored->fact.value);
	fact_scan_close(&scan);
	return found;
}

int
readers_search_sql(struct readers *r, struct catalog *c, const struct proposal *p, struct error *e)
{
	struct search s = {.readers = r, .names.takes_starts = true};
	struct keyset seen = {0};

	VEC_EACH(change, &p->changes)
		if (keyset_insert(&seen, &change->entity, sizeof change->entity))
			table_search_add(&s.names, change->name.root, change->entity);
	int result = s.names.tables.count ? search_all(&s, c, p, e) : 0;

	keyset_free(&seen);
	table_search_free(&s.names);
	VEC_FREE(&s.found);
	arena_free(&s.arena);
	return result;
}
