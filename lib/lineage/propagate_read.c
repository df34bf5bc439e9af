#include "lineage/propagate_read.h"

#include "base/text.h"
#include "io/json_write.h"
#include "model/schema.h"
#include "query/aspects.h"

/* Tables whose schemas are in memory at once. */
enum {
	SCHEMAS_AT_ONCE = 500
};

static void
make_key(struct heritage *h, const struct entity *table, const char *part, size_t len)
{
	buf_clear(&h->key);
	buf_add(&h->key, &table->number, sizeof table->number);
	buf_add(&h->key, part, len);
}

static uint32_t
find_column(struct heritage *h, const struct entity *table, const char *part, size_t len)
{
	make_key(h, table, part, len);
	return keyset_find(&h->keys, h->key.data, h->key.len);
}

static uint32_t
add_column(struct heritage *h, const struct entity *table, const char *part)
{
	make_key(h, table, part, strlen(part));
	uint32_t column = keyset_add(&h->keys, h->key.data, h->key.len);

	if (column == h->heirs.count) {
		(void)VEC_ADD(&h->heirs);
		(void)VEC_ADD(&h->flow.columns);
	}
	return column;
}

struct entity *
heritage_table(const struct heritage *h, uint32_t column)
{
	uint32_t number;

	memcpy(&number, keyset_key(&h->keys, column), sizeof number);
	return h->catalog->entities.all.items[number];
}

struct name
heritage_name(const struct heritage *h, uint32_t column)
{
	return (struct name){
	    heritage_table(h, column)->name, keyset_key(&h->keys, column) + sizeof(uint32_t)};
}

/* Whether a stored value has that member, and with that text unless it is NULL. */
static bool
has_member(const char *value, const char *key, const char *text)
{
	struct arena arena = {0};

	if (!strstr(value, text ? text : key))
		return false;
	const struct json *member = json_get(json_of(&arena, value), key);
	bool has = text ? json_text(member) && text_equal(member->text, text) : member != NULL;

	arena_free(&arena);
	return has;
}

bool
heritage_is_inherited(const struct fact *fact)
{
	return has_member(fact->value, INHERITED_FROM, NULL);
}

static void
take_edge(struct heritage *h, const struct stored_fact *stored)
{
	const struct fact *fact = &stored->fact;

	if (fact->digest.flags & (RELATION_INDIRECT | RELATION_SUPPRESS) ||
	    !text_starts(fact->dst.part, NAME_FIELD))
		return;
	uint32_t from = add_column(h, stored->ends.subject, fact->subject.part);
	uint32_t to = add_column(h, stored->ends.dst, fact->dst.part);
	bool is_identity = has_member(fact->value, "transform", "identity");

	flow_add_arc(&h->flow, from, to, is_identity ? ARC_IDENTITY : ARC_DERIVES);
	h->heirs.items[from].is_on_identity_edge |= is_identity;
	h->heirs.items[to].is_on_identity_edge |= is_identity;
}

static int
read_edges(struct heritage *h, struct error *e)
{
	struct fact_scan scan = {.table = FACT_RELATIONS,
	    .label = "derives",
	    .part_prefix = NAME_FIELD,
	    .with_values = true};
	int found;

	while ((found = catalog_scan_shown(h->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			take_edge(h, stored);
	fact_scan_close(&scan);
	return found;
}

static void
take_opinion(struct heritage *h, struct aspects *a, const struct stored_fact *stored)
{
	enum writer_rank rank = rank_of(h->catalog, &stored->fact);

	if (text_equal(stored->fact.writer, h->options->source) ||
	    (rank == RANK_DERIVED && heritage_is_inherited(&stored->fact)))
		return;
	struct fact fact = fact_copy(&a->arena, &stored->fact);

	if (fact.subject.part[0])
		add_column(h, stored->ends.subject, fact.subject.part);
	aspects_add(a,
	    (struct opinion){stored->ends.subject, fact.subject.part, fact.label, rank, fact.writer,
		fact.value, fact.digest.hash, NULL});
}

/* Reads an aspect of every column, or of every entity. */
static int
read_opinions(
    struct heritage *h, struct aspects *a, const char *label, bool of_columns, struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS,
	    .label = label,
	    .part = of_columns ? NULL : "",
	    .part_prefix = of_columns ? NAME_FIELD : NULL,
	    .with_values = true};
	int found;

	while ((found = catalog_scan_next(h->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			take_opinion(h, a, stored);
	fact_scan_close(&scan);
	return found;
}

static void
link_members(struct heritage *h)
{
	for (uint32_t member = 0; member < h->heirs.count; member++) {
		const char *part = heritage_name(h, member).part;

		for (const char *dot = strchr(part, '.'); dot; dot = strchr(dot + 1, '.')) {
			uint32_t outer =
			    find_column(h, heritage_table(h, member), part, (size_t)(dot - part));

			if (outer == KEYSET_NONE)
				continue;
			flow_add_arc(&h->flow, outer, member, ARC_KIN);
			flow_add_arc(&h->flow, member, outer, ARC_KIN);
		}
	}
}

/* Reads what is set on a column, or on its table, as values that flow from the column. */
struct sowing {
	struct heritage *heritage;
	struct aspects *aspects;
	struct arena scratch;
	uint32_t column;
	bool of_table;
	const char *origin; /* made on first use */
	bool is_by_person;  /* of the value that was found last */
};

/* The field as readers see it, or NULL. */
static const struct json *
find_value(struct sowing *s, const char *label, const char *key)
{
	const struct heritage *h = s->heritage;
	const char *part = s->of_table ? "" : heritage_name(h, s->column).part;
	struct opinion_range range =
	    aspects_find(s->aspects, heritage_table(h, s->column), part, label);

	for (const struct opinion *o = range.first; o != range.end; o++) {
		const struct json *value = json_get(json_of(&s->scratch, o->value), key);

		s->is_by_person = o->rank <= RANK_CURATED;
		if (value && value->type != JSON_NULL)
			return value;
	}
	return NULL;
}

static bool
owns(const struct sowing *s, enum trait trait)
{
	return s->heritage->heirs.items[s->column].own & 1 << trait;
}

static void
claim(const struct sowing *s, enum trait trait, bool stops)
{
	if (s->of_table)
		return;
	s->heritage->heirs.items[s->column].own |= 1 << trait;
	s->heritage->flow.columns.items[s->column].stops |= stops << trait;
}

static void
sow(struct sowing *s, enum trait trait, const char *value, double rank)
{
	struct heritage *h = s->heritage;
	struct name name = heritage_name(h, s->column);

	if (!s->origin)
		s->origin = name_urn(&h->arena, s->of_table ? name_of_root(name.root) : name);
	VEC_PUSH(&h->flow.seeds,
	    ((struct seed){
		s->column, trait, s->of_table, rank, arena_strdup(&h->arena, value), s->origin}));
}

static void
sow_tags(struct sowing *s)
{
	const struct json *tags = find_value(s, "business", "tags");

	if (tags)
		claim(s, TRAIT_TAG, false);
	JSON_EACH(tag, tags)
		if (!text_is_blank(json_text(tag)))
			sow(s, TRAIT_TAG, tag->text, 0);
}

static void
sow_level(struct sowing *s)
{
	const struct json *level = find_value(s, "security", "level");
	struct buf *spelt = &s->heritage->key;

	if (!level || owns(s, TRAIT_LEVEL))
		return;
	bool is_empty = level->type == JSON_STRING && text_is_blank(level->text);

	claim(s, TRAIT_LEVEL, s->is_by_person && !is_empty);
	if (is_empty)
		return;
	buf_clear(spelt);
	json_put_value(spelt, NULL, level);
	sow(s, TRAIT_LEVEL, spelt->data, level_rank(&s->heritage->options->levels, level));
}

static void
sow_sensitive(struct sowing *s)
{
	const struct json *sensitive = find_value(s, "security", "sensitive");

	if (!sensitive || owns(s, TRAIT_SENSITIVE))
		return;
	claim(s, TRAIT_SENSITIVE, s->is_by_person);
	if (json_is_true(sensitive))
		sow(s, TRAIT_SENSITIVE, "", 0);
}

static void
sow_description(struct sowing *s, const char *text)
{
	if (text_is_blank(text) || owns(s, TRAIT_DESCRIPTION) ||
	    !s->heritage->heirs.items[s->column].is_on_identity_edge)
		return;
	claim(s, TRAIT_DESCRIPTION, true);
	sow(s, TRAIT_DESCRIPTION, text, 0);
}

static void
turn_to(struct sowing *s, uint32_t column, bool of_table)
{
	s->column = column;
	s->of_table = of_table;
	s->origin = NULL;
}

static void
sow_column(struct sowing *s, uint32_t column)
{
	struct heritage *h = s->heritage;

	arena_reset(&s->scratch);
	turn_to(s, column, false);
	h->flow.columns.items[column].is_closed =
	    json_is_false(find_value(s, "business", "inherit"));
	sow_description(s, json_text(find_value(s, "business", "description")));
	sow_description(s, json_text(find_value(s, "properties", "description")));
	sow_tags(s);
	sow_level(s);
	sow_sensitive(s);
	if (!h->options->from_tables || h->flow.columns.items[column].is_closed)
		return;
	turn_to(s, column, true);
	sow_tags(s);
	sow_level(s);
	sow_sensitive(s);
}

static void
sow_schema(struct sowing *s, const struct opinion *schema)
{
	struct heritage *h = s->heritage;
	field_list fields = {0};

	arena_reset(&s->scratch);
	schema_fields(&s->scratch, json_of(&s->scratch, schema->value),
	    sources_fold(&h->catalog->sources, schema->entity->name), &fields);
	VEC_EACH(field, &fields) {
		uint32_t column = find_column(h, schema->entity, field->part, strlen(field->part));

		if (column == KEYSET_NONE)
			continue;
		turn_to(s, column, false);
		sow_description(s, field->comment);
	}
	VEC_FREE(&fields);
}

static int
sow_schemas(struct sowing *s, const id_list *tables, struct error *e)
{
	struct catalog *c = s->heritage->catalog;
	struct aspects schemas = {0};
	int result = aspects_read(&schemas, c, tables, NULL, "schema", e);

	VEC_EACH(id, tables) {
		struct opinion_range range =
		    aspects_find(&schemas, entities_get(&c->entities, *id), "", "schema");

		for (const struct opinion *o = range.first; o != range.end; o++)
			sow_schema(s, o);
	}
	aspects_free(&schemas);
	return result;
}

static int
sow_comments(struct sowing *s, struct error *e)
{
	const struct heritage *h = s->heritage;
	id_list tables = {0};
	int result = 0;

	for (uint32_t column = 0; column < h->heirs.count; column++)
		if (h->heirs.items[column].is_on_identity_edge)
			VEC_PUSH(&tables, heritage_table(h, column)->id);
	id_list_sort(&tables);
	for (size_t first = 0; result == 0 && first < tables.count; first += SCHEMAS_AT_ONCE) {
		size_t left = tables.count - first;
		const id_list some = {.items = tables.items + first,
		    .count = left < SCHEMAS_AT_ONCE ? left : SCHEMAS_AT_ONCE};

		result = sow_schemas(s, &some, e);
	}
	VEC_FREE(&tables);
	return result;
}

static int
read_all(struct heritage *h, struct sowing *s, struct error *e)
{
	if (read_edges(h, e) < 0 || read_opinions(h, s->aspects, "business", true, e) < 0 ||
	    read_opinions(h, s->aspects, "security", true, e) < 0 ||
	    read_opinions(h, s->aspects, "properties", true, e) < 0)
		return -1;
	if (h->options->from_tables &&
	    (read_opinions(h, s->aspects, "business", false, e) < 0 ||
		read_opinions(h, s->aspects, "security", false, e) < 0))
		return -1;
	link_members(h);
	for (uint32_t column = 0; column < h->heirs.count; column++)
		sow_column(s, column);
	return h->options->skips_comments ? 0 : sow_comments(s, e);
}

int
heritage_read(struct heritage *h, struct error *e)
{
	struct aspects aspects = {0};
	struct sowing s = {.heritage = h, .aspects = &aspects};
	int result = read_all(h, &s, e);

	arena_free(&s.scratch);
	aspects_free(&aspects);
	return result;
}

void
heritage_free(struct heritage *h)
{
	flow_free(&h->flow);
	keyset_free(&h->keys);
	VEC_FREE(&h->heirs);
	buf_free(&h->key);
	arena_free(&h->arena);
}
