#include "sync/strays.h"

#include "base/text.h"
#include "model/schema.h"

enum {
	LARGEST_UNIT = 64 << 20,
	MOST_NAMED = 10,
};

struct search {
	struct plan *plan;
	struct keyset tables; /* ids */
	VEC(strings) parts;   /* that are written about, by the id's number */
	size_t strays;
	struct arena arena;
	struct arena scratch;
};

static void
note_end(struct search *s, const char *writer, const struct entity *table, const char *part)
{
	if (!text_starts(part, NAME_FIELD) || name_is_of(table->name, writer) ||
	    !plan_is_covered(s->plan, table))
		return;
	uint32_t number = keyset_add(&s->tables, &table->id, sizeof table->id);
	strings *parts = number < s->parts.count ? &s->parts.items[number] : VEC_ADD(&s->parts);

	VEC_PUSH(parts, arena_strdup(&s->arena, part));
}

static int
list_columns(struct search *s, struct error *e)
{
	struct plan_reader r = {.plan = s->plan};
	int found;

	while ((found = plan_next_write(&r, e)) > 0) {
		const struct fact *fact = &r.fact;

		if ((fact_is_relation(fact) && fact->origin != ORIGIN_MANUAL) ||
		    sources_kind(&s->plan->sources, fact->writer)->rank == RANK_DERIVED)
			continue;
		note_end(s, fact->writer, r.ends.subject, fact->subject.part);
		if (fact_is_relation(fact))
			note_end(s, fact->writer, r.ends.dst, fact->dst.part);
	}
	plan_reader_close(&r);
	return found;
}

static void
report_stray(struct search *s, struct name name, const field_list *fields)
{
	struct suggestion nearest = {.typed = name.part + strlen(NAME_FIELD)};

	if (s->strays++ >= MOST_NAMED)
		return;
	VEC_EACH(field, fields)
		suggestion_offer(&nearest, field->part + strlen(NAME_FIELD));
	notice("facts about %s lie dormant, as its table has no such column%s",
	    name_urn(&s->scratch, name),
	    nearest.best ? arena_printf(&s->scratch, "; did you mean \"%s\"?", nearest.best) : "");
}

static void
check_table(struct search *s, const struct entity *table, const char *schema)
{
	strings *parts = &s->parts.items[keyset_find(&s->tables, &table->id, sizeof table->id)];
	struct keyset known = {0};
	field_list fields = {0};

	arena_reset(&s->scratch);
	schema_fields(&s->scratch, json_of(&s->scratch, schema),
	    sources_fold(&s->plan->sources, table->name), &fields);
	VEC_EACH(field, &fields)
		keyset_add_text(&known, field->part);
	VEC_EACH(part, parts)
		if (keyset_insert(&known, *part, strlen(*part)))
			report_stray(s, (struct name){table->name, *part}, &fields);
	keyset_free(&known);
	VEC_FREE(&fields);
}

static void
check_tables(struct search *s, struct error *e)
{
	id_list ids = {0};
	struct fact_scan scan = {.entities = &s->plan->entities,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &ids,
	    .label = "schema",
	    .part = "",
	    .with_values = true};

	for (uint32_t i = 0; i < keyset_count(&s->tables); i++)
		memcpy(VEC_ADD(&ids), keyset_key(&s->tables, i), sizeof(int64_t));
	id_list_sort(&ids);
	while (fact_scan_next(&scan, e) > 0)
		VEC_EACH(stored, &scan.page)
			if (fact_is_own_aspect(&stored->fact))
				check_table(s, stored->ends.subject, stored->fact.value);
	fact_scan_close(&scan);
	VEC_FREE(&ids);
}

void
strays_report(struct plan *p)
{
	struct search s = {.plan = p};
	struct error ignored;

	if (p->counts.added + p->counts.changed == 0 ||
	    p->unit->end_fact - p->unit->first_fact > LARGEST_UNIT)
		return;
	if (list_columns(&s, &ignored) == 0 && s.parts.items)
		check_tables(&s, &ignored);
	if (s.strays > MOST_NAMED)
		notice("and so do those about %zu more, which meta-check store lists",
		    s.strays - MOST_NAMED);
	VEC_EACH(parts, &s.parts)
		VEC_FREE(parts);
	VEC_FREE(&s.parts);
	keyset_free(&s.tables);
	arena_free(&s.arena);
	arena_free(&s.scratch);
}
