#include "query/catalog.h"

#include "base/text.h"
#include "model/schema.h"
#include "store/history.h"
#include "store/loads.h"

enum {
	READ_SCHEMA = 1,
	HAS_SCHEMA = 2,
	READ_SUPPRESSIONS = 4,
};

int
catalog_open(
    struct catalog *c, const struct settings *settings, enum store_mode mode, struct error *e)
{
	c->entities.store = &c->store;
	c->registry = &settings->registry;
	if (store_open(&c->store, settings, mode, e) < 0)
		return -1;
	return sources_read(&c->sources, &c->store, &settings->registry, e);
}

int
catalog_pin(struct catalog *c, int64_t revision, struct error *e)
{
	if (revision == c->store.revision)
		return 0;
	if (history_check_kept(&c->store, revision, e) < 0)
		return -1;
	c->store.revision = revision;
	catalog_forget(c);
	sources_free(&c->sources);
	c->sources = (struct sources){0};
	return sources_read(&c->sources, &c->store, c->registry, e);
}

int
catalog_pin_time(struct catalog *c, int64_t time, struct error *e)
{
	struct load_entry load;

	return loads_find_at(&c->store, time, &load, e) < 0 ? -1 : catalog_pin(c, load.revision, e);
}

void
catalog_forget(struct catalog *c)
{
	entities_forget(&c->entities);
	keyset_free(&c->fields);
	keyset_free(&c->suppressed);
	c->known.count = 0;
}

void
catalog_close(struct catalog *c)
{
	catalog_forget(c);
	VEC_FREE(&c->known);
	buf_free(&c->key);
	sources_free(&c->sources);
	store_close(&c->store);
}

int
catalog_borrow(
    struct catalog *c, const struct store *store, const struct registry *registry, struct error *e)
{
	c->store = *store;
	c->entities.store = &c->store;
	return sources_read(&c->sources, &c->store, registry, e);
}

void
catalog_give_back(struct catalog *c, struct store *store)
{
	*store = c->store;
	c->store = (struct store){0};
	catalog_close(c);
}

void
catalog_see_all(struct catalog *c, bool sees_all)
{
	if (!c->store.is_screened)
		return;
	catalog_forget(c);
	c->entities.sees_all = sees_all;
}

void
catalog_open_whole(struct catalog *whole, struct catalog *c)
{
	*whole = (struct catalog){
	    .entities = {.store = &c->store, .sees_all = true}, .registry = c->registry};
	for (uint32_t i = 0; i < c->sources.kinds.count; i++) {
		keyset_add_text(&whole->sources.names, keyset_key(&c->sources.names, i));
		VEC_PUSH(&whole->sources.kinds, c->sources.kinds.items[i]);
	}
}

static bool
has_mark(const struct catalog *c, const struct entity *entity, uint8_t mark)
{
	return entity->number < c->known.count && c->known.items[entity->number] & mark;
}

/* Says whether the mark is new. */
static bool
set_mark(struct catalog *c, const struct entity *entity, uint8_t mark)
{
	if (has_mark(c, entity, mark))
		return false;
	while (c->known.count <= entity->number)
		VEC_PUSH(&c->known, 0);
	c->known.items[entity->number] |= mark;
	return true;
}

static void
add_to_key(struct buf *key, const struct entity *entity, const char *text)
{
	uint32_t number = entity ? entity->number : KEYSET_NONE;

	buf_add(key, &number, sizeof number);
	buf_add(key, text, strlen(text) + 1);
}

static int
learn_fields(struct catalog *c, const struct stored_fact *stored, struct error *e)
{
	const struct entity *table = stored->ends.subject;
	struct arena arena = {0};
	field_list fields = {0};
	const struct json *schema =
	    json_parse(&arena, stored->fact.value, strlen(stored->fact.value), e);

	schema_fields(&arena, schema, sources_fold(&c->sources, table->name), &fields);
	VEC_EACH(field, &fields) {
		buf_clear(&c->key);
		add_to_key(&c->key, table, field->part);
		keyset_add(&c->fields, c->key.data, c->key.len);
	}
	set_mark(c, table, HAS_SCHEMA);
	VEC_FREE(&fields);
	arena_free(&arena);
	return schema ? 0 : store_fail(&c->store, e);
}

int
catalog_read_fields(struct catalog *c, id_list *tables, struct error *e)
{
	struct fact_scan scan = {.entities = &c->entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = tables,
	    .label = "schema",
	    .part = "",
	    .with_values = true};
	size_t kept = 0;
	int found = 0;

	VEC_EACH(id, tables) {
		const struct entity *table = entities_get(&c->entities, *id);

		if (table->flags & ENTITY_COVERED && set_mark(c, table, READ_SCHEMA))
			tables->items[kept++] = *id;
	}
	tables->count = kept;
	while (found >= 0 && (found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (found >= 0 &&
			    name_is_of(stored->fact.subject.root, stored->fact.writer))
				found = learn_fields(c, stored, e);
	fact_scan_close(&scan);
	return found;
}

/* Whether the entity's own source decides which fields it has. */
static bool
catalog_knows_fields(const struct catalog *c, const struct entity *entity)
{
	return has_mark(c, entity, HAS_SCHEMA);
}

bool
catalog_allows_part(struct catalog *c, const struct entity *entity, const char *part)
{
	if (!catalog_knows_fields(c, entity) || !text_starts(part, NAME_FIELD))
		return true;
	buf_clear(&c->key);
	add_to_key(&c->key, entity, part);
	return keyset_find(&c->fields, c->key.data, c->key.len) != KEYSET_NONE;
}

static void
want_fields(const struct catalog *c, const struct entity *table, const char *part, id_list *tables)
{
	if (table && text_starts(part, NAME_FIELD) && table->flags & ENTITY_COVERED &&
	    !has_mark(c, table, READ_SCHEMA))
		VEC_PUSH(tables, table->id);
}

static bool
is_live(struct catalog *c, const struct stored_fact *stored, bool needs_dst)
{
	const struct fact_ends *ends = &stored->ends;

	if (!entity_is_live(ends->subject) ||
	    !catalog_allows_part(c, ends->subject, stored->fact.subject.part))
		return false;
	if (ends->builder && !needs_dst)
		return entity_is_live(ends->builder);
	return !ends->dst ||
	    (entity_is_live(ends->dst) && entity_is_live(ends->anchor) &&
		catalog_allows_part(c, ends->dst, stored->fact.dst.part));
}

static int
scan_live(struct catalog *c, struct fact_scan *scan, bool needs_dst, struct error *e)
{
	id_list tables = {0};
	size_t kept = 0;

	scan->entities = &c->entities;
	int found = fact_scan_next(scan, e);

	if (found <= 0)
		return found;
	VEC_EACH(stored, &scan->page) {
		want_fields(c, stored->ends.subject, stored->fact.subject.part, &tables);
		want_fields(c, stored->ends.dst, stored->fact.dst.part, &tables);
	}
	found = catalog_read_fields(c, &tables, e) < 0 ? -1 : 1;
	VEC_FREE(&tables);
	VEC_EACH(stored, &scan->page)
		if (is_live(c, stored, needs_dst))
			scan->page.items[kept++] = *stored;
	scan->page.count = kept;
	return found;
}

int
catalog_scan_next(struct catalog *c, struct fact_scan *scan, struct error *e)
{
	return scan_live(c, scan, true, e);
}

static void
make_edge_key(struct catalog *c, const struct stored_fact *edge, bool with_parts, bool with_builder)
{
	buf_clear(&c->key);
	add_to_key(&c->key, edge->ends.subject, with_parts ? edge->fact.subject.part : "");
	add_to_key(&c->key, edge->ends.dst, with_parts ? edge->fact.dst.part : "");
	add_to_key(&c->key, with_builder ? edge->ends.builder : NULL, edge->fact.label);
}

static int
read_suppressions(struct catalog *c, const id_list *sources, struct error *e)
{
	struct fact_scan scan = {.entities = &c->entities,
	    .table = FACT_RELATIONS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = sources};
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			if (!(stored->fact.digest.flags & RELATION_SUPPRESS))
				continue;
			make_edge_key(c, stored, true, true);
			keyset_add(&c->suppressed, c->key.data, c->key.len);
		}
	}
	fact_scan_close(&scan);
	return found;
}

/* One without a builder hides every builder's edge, and one between tables their columns' too. */
static bool
is_suppressed(struct catalog *c, const struct stored_fact *edge)
{
	if (!(edge->ends.subject->flags & ENTITY_SUPPRESSES) ||
	    edge->fact.digest.flags & RELATION_SUPPRESS)
		return false;
	for (int form = 0; form < 4; form++) {
		make_edge_key(c, edge, form & 1, form & 2);
		if (keyset_find(&c->suppressed, c->key.data, c->key.len) != KEYSET_NONE)
			return true;
	}
	return false;
}

static int
scan_unsuppressed(struct catalog *c, struct fact_scan *scan, bool needs_dst, struct error *e)
{
	int found = scan_live(c, scan, needs_dst, e);
	id_list sources = {0};
	size_t kept = 0;

	if (found <= 0)
		return found;
	VEC_EACH(stored, &scan->page) {
		const struct entity *src = stored->ends.subject;

		if (src->flags & ENTITY_SUPPRESSES && set_mark(c, src, READ_SUPPRESSIONS))
			VEC_PUSH(&sources, src->id);
	}
	found = read_suppressions(c, &sources, e) < 0 ? -1 : 1;
	VEC_FREE(&sources);
	VEC_EACH(stored, &scan->page)
		if (!is_suppressed(c, stored))
			scan->page.items[kept++] = *stored;
	scan->page.count = kept;
	return found;
}

int
catalog_scan_shown(struct catalog *c, struct fact_scan *scan, struct error *e)
{
	return scan_unsuppressed(c, scan, true, e);
}

int
catalog_scan_read(struct catalog *c, struct fact_scan *scan, struct error *e)
{
	return scan_unsuppressed(c, scan, false, e);
}
