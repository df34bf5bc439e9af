#include "query/parts.h"

#include "base/text.h"
#include "io/json_write.h"

static void
make_key(struct parts *p, const struct entity *table, const char *part)
{
	buf_clear(&p->key);
	buf_add(&p->key, &table->id, sizeof table->id);
	buf_add_text(&p->key, part);
}

bool
parts_have(struct parts *p, const struct entity *table, const char *part)
{
	make_key(p, table, part);
	return keyset_find(&p->seen, p->key.data, p->key.len) != KEYSET_NONE;
}

static void
add_part(struct parts *p, struct entity *table, struct field field)
{
	make_key(p, table, field.part);
	if (!keyset_insert(&p->seen, p->key.data, p->key.len))
		return;
	field.part = arena_strdup(&p->aspects.arena, field.part);
	VEC_PUSH(
	    &p->all, ((struct part){table, field, field.name ? p->all.count : SIZE_MAX, false}));
}

static void
add_listed(struct parts *p, struct catalog *c, struct entity *table)
{
	struct opinion_range schemas = aspects_find(&p->aspects, table, "", "schema");
	struct arena *arena = &p->aspects.arena;
	field_list fields = {0};

	for (const struct opinion *o = schemas.first; o != schemas.end; o++)
		schema_fields(arena, json_of(arena, o->value),
		    sources_fold(&c->sources, table->name), &fields);
	VEC_EACH(field, &fields)
		if (catalog_allows_part(c, table, field->part))
			add_part(p, table, *field);
	VEC_FREE(&fields);
}

/* Whether its source's schema decides which fields the table has. The schemas must be read. */
static bool
is_settled(struct parts *p, const struct entity *table)
{
	struct opinion_range schemas = aspects_find(&p->aspects, table, "", "schema");

	for (const struct opinion *o = schemas.first; o != schemas.end; o++)
		if (name_is_of(table->name, o->writer))
			return table->flags & ENTITY_COVERED;
	return false;
}

static int
add_fields(struct parts *p, struct catalog *c, const id_list *tables, struct error *e)
{
	id_list disputed = {0};

	if (aspects_read(&p->aspects, c, tables, NULL, "schema", e) < 0)
		return -1;
	VEC_EACH(id, tables) {
		struct opinion_range schemas =
		    aspects_find(&p->aspects, entities_get(&c->entities, *id), "", "schema");

		if (schemas.first && schemas.end - schemas.first > 1)
			VEC_PUSH(&disputed, *id);
	}
	int result = catalog_read_fields(c, &disputed, e);

	VEC_FREE(&disputed);
	VEC_EACH(id, tables)
		add_listed(p, c, entities_get(&c->entities, *id));
	return result;
}

static int
add_ends(
    struct parts *p, struct catalog *c, struct fact_scan *scan, const char *prefix, struct error *e)
{
	int found;

	while ((found = catalog_scan_next(c, scan, e)) > 0) {
		VEC_EACH(stored, &scan->page) {
			bool is_dst = scan->key == FACTS_BY_DST;
			const char *part =
			    is_dst ? stored->fact.dst.part : stored->fact.subject.part;

			if (text_starts(part, prefix))
				add_part(p, is_dst ? stored->ends.dst : stored->ends.subject,
				    (struct field){.part = part});
		}
	}
	fact_scan_close(scan);
	return found;
}

static int
add_related(
    struct parts *p, struct catalog *c, const id_list *tables, const char *prefix, struct error *e)
{
	id_list open = {0};
	struct fact_scan from = {.table = FACT_RELATIONS, .key = FACTS_BY_SUBJECT, .ids = &open};
	struct fact_scan to = {.table = FACT_RELATIONS, .key = FACTS_BY_DST, .ids = &open};

	VEC_EACH(id, tables)
		if (!text_equal(prefix, NAME_FIELD) ||
		    !is_settled(p, entities_get(&c->entities, *id)))
			VEC_PUSH(&open, *id);
	int result = add_ends(p, c, &from, prefix, e) < 0 ? -1 : add_ends(p, c, &to, prefix, e);

	VEC_FREE(&open);
	return result;
}

static int
compare_parts(const void *a, const void *b)
{
	const struct part *left = a;
	const struct part *right = b;

	if (left->table != right->table)
		return strcmp(left->table->name, right->table->name);
	if (left->order != right->order)
		return left->order < right->order ? -1 : 1;
	return strcmp(left->field.part, right->field.part);
}

int
parts_read(
    struct parts *p, struct catalog *c, const id_list *tables, const char *prefix, struct error *e)
{
	if ((text_equal(prefix, NAME_FIELD) && add_fields(p, c, tables, e) < 0) ||
	    aspects_read(&p->aspects, c, tables, prefix, NULL, e) < 0 ||
	    add_related(p, c, tables, prefix, e) < 0)
		return -1;
	VEC_EACH(opinion, &p->aspects.opinions)
		if (opinion->part[0] && opinion->rank != RANK_DERIVED)
			add_part(p, entities_get(&c->entities, opinion->entity->id),
			    (struct field){.part = opinion->part});
	VEC_SORT(&p->all, compare_parts);
	return 0;
}

int
parts_read_related(
    struct parts *p, struct catalog *c, const id_list *tables, const char *prefix, struct error *e)
{
	int result = add_related(p, c, tables, prefix, e);

	VEC_SORT(&p->all, compare_parts);
	return result;
}

static struct json *
new_scalar(struct arena *arena, enum json_type type, const char *text, size_t len)
{
	struct json *value = json_new(arena, type);

	value->text = arena_copy(arena, text, len);
	value->len = (uint32_t)len;
	return value;
}

static struct json *
make_properties(struct parts *p, struct arena *arena, const struct field *field)
{
	struct json *properties = json_new(arena, JSON_OBJECT);

	json_append(properties, "name", json_new_text(arena, field->name));
	if (field->type)
		json_append(properties, "type",
		    new_scalar(arena, JSON_STRING, field->type, field->type_len));
	if (field->comment)
		json_append(properties, "description", json_new_text(arena, field->comment));
	if (field->is_partition_key)
		json_append(properties, "partition_key", json_new_bool(arena, true));
	buf_clear(&p->key);
	buf_add_int(&p->key, (int64_t)field->position);
	json_append(
	    properties, "position", new_scalar(arena, JSON_NUMBER, p->key.data, p->key.len));
	return properties;
}

struct json *
parts_implied(struct parts *p, struct arena *arena, const struct entity *table, const char *part)
{
	if (!p->places) {
		p->places = mem_alloc(p->all.count * sizeof *p->places);
		for (size_t i = 0; i < p->all.count; i++)
			if (p->all.items[i].field.name)
				p->places[p->all.items[i].order] = i + 1;
	}
	make_key(p, table, part);
	uint32_t number = keyset_find(&p->seen, p->key.data, p->key.len);
	size_t place = number < p->all.count ? p->places[number] : 0;

	return place ? make_properties(p, arena, &p->all.items[place - 1].field) : NULL;
}

static void
add_properties(struct parts *p, struct part *part)
{
	if (!part->field.name || part->has_implied)
		return;
	struct json *properties = make_properties(p, &p->aspects.arena, &part->field);

	part->has_implied = true;
	buf_clear(&p->key);
	json_put_value(&p->key, NULL, properties);
	/* It sorts after every writer, and so yields to facts about the field itself. */
	aspects_add(&p->aspects,
	    (struct opinion){part->table, part->field.part, "properties", RANK_OWN_SOURCE,
		PARTS_IMPLIED, arena_strdup(&p->aspects.arena, buf_text(&p->key)), 0, properties});
}

void
parts_add_properties(struct parts *p)
{
	VEC_EACH(part, &p->all)
		add_properties(p, part);
}

/* They are found first, because each addition has the next search sort anew. */
void
parts_add_rival_properties(struct parts *p)
{
	VEC(struct part *) rivalled = {0};

	if (p->has_rivals)
		return;
	p->has_rivals = true;
	VEC_EACH(part, &p->all) {
		struct opinion_range own =
		    aspects_find(&p->aspects, part->table, part->field.part, "properties");

		if (own.first != own.end)
			VEC_PUSH(&rivalled, part);
	}
	VEC_EACH(part, &rivalled)
		add_properties(p, *part);
	VEC_FREE(&rivalled);
}

void
parts_free(struct parts *p)
{
	VEC_FREE(&p->all);
	keyset_free(&p->seen);
	free(p->places);
	buf_free(&p->key);
	aspects_free(&p->aspects);
	*p = (struct parts){0};
}
