#include "search/document.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "model/schema.h"
#include "query/usage.h"
#include "search/words.h"

#define NEUTRAL_QUALITY 0.5
#define MOST_HEAT 1e15

enum {
	PAGE_DOCUMENTS = 256,
};

struct reader {
	struct catalog *catalog;
	document_visitor *visit;
	void *context;

	struct aspects wholes;
	struct aspects fields;
	struct document document;
	struct arena arena; /* of the document */
	field_list columns;
	struct aspects owners; /* each owned_by as an opinion, whose writer is the owner's root */
	struct words words;
	struct buf scratch;
};

static void
add_passage(struct reader *r, struct passage passage)
{
	if (passage.text && passage.text[0])
		VEC_PUSH(&r->document.passages, passage);
}

/* Adds a text, or each of a list. */
static void
add_value(struct reader *r, struct passage passage, const struct json *value)
{
	passage.text = json_text(value);
	add_passage(r, passage);
	JSON_EACH(item, value) {
		passage.text = json_text(item);
		add_passage(r, passage);
	}
}

static const char *
first_text(const char *preferred, const char *other)
{
	if (preferred && preferred[0])
		return preferred;
	return other ? other : "";
}

static const char *
decode(struct reader *r, const char *id)
{
	buf_clear(&r->scratch);
	text_add_percent_decoded(&r->scratch, id, strlen(id));
	return arena_strdup(&r->arena, buf_text(&r->scratch));
}

static void
add_names(struct reader *r, const struct json *properties)
{
	struct document *d = &r->document;
	const char *root = d->entity->name;
	const char *given = json_get_text(properties, "name");
	const char *name = "";

	for (const char *at = strchr(root, ':'); at; at = strchr(at + 1, '.')) {
		name = decode(r, at + 1);
		VEC_PUSH(&d->names, name);
	}
	add_passage(r, (struct passage){ZONE_NAME, "name", NULL, name});
	if (d->names.count > 1)
		add_passage(r, (struct passage){ZONE_PLACE, "id", NULL, d->names.items[0]});
	if (!given || strings_contain(&d->names, given))
		return;
	VEC_PUSH(&d->names, given);
	add_passage(r, (struct passage){ZONE_NAME, "name", NULL, given});
}

/* Returns the first, or "". */
static const char *
add_related_owners(struct reader *r)
{
	struct opinion_range owners = aspects_find(&r->owners, r->document.entity, "", NULL);
	const char *first = "";

	for (const struct opinion *o = owners.first; o != owners.end; o++) {
		const char *name = decode(r, strchr(o->writer, ':') + 1);

		add_passage(r, (struct passage){ZONE_OWNER, "owner", NULL, name});
		first = first_text(first, name);
	}
	return first;
}

static void
add_business(struct reader *r, const struct json *business, const struct json *properties)
{
	struct labels *labels = &r->document.labels;
	const struct passage tag = {.zone = ZONE_TAG, .field = "tag"};
	const struct passage description = {.zone = ZONE_DESCRIPTION, .field = "description"};
	size_t first_tag = r->document.passages.count;

	add_value(r, tag, json_get(business, "tags"));
	add_value(r, tag, json_get(business, "inherited_tags"));
	buf_clear(&r->scratch);
	for (size_t i = first_tag; i < r->document.passages.count; i++) {
		buf_add_text(&r->scratch, r->document.passages.items[i].text);
		buf_add_char(&r->scratch, '\0');
	}
	labels->tags = arena_copy(&r->arena, buf_text(&r->scratch), r->scratch.len);
	labels->owner =
	    first_text(json_get_text(business, "owner"), json_get_text(properties, "owner"));
	if (!labels->owner[0])
		labels->owner = add_related_owners(r);
	else
		add_passage(r, (struct passage){ZONE_OWNER, "owner", NULL, labels->owner});
	labels->domain = first_text(json_get_text(business, "domain"), NULL);
	labels->department = first_text(json_get_text(business, "department"), NULL);
	add_value(r, description, json_get(business, "description"));
	add_value(r, description, json_get(properties, "description"));
	add_value(
	    r, (struct passage){.zone = ZONE_TAG, .field = "term"}, json_get(business, "terms"));
	add_passage(r, (struct passage){ZONE_TAG, "domain", NULL, labels->domain});
}

/* Keeps of each column the most trusted schema's word, if the table's own source allows it. */
static int
settle_columns(struct reader *r, struct error *e)
{
	const struct entity *table = r->document.entity;
	id_list ids = {&(int64_t){table->id}, 1, 1};
	struct keyset seen = {0};
	size_t kept = 0;

	if (catalog_read_fields(r->catalog, &ids, e) < 0)
		return -1;
	VEC_EACH(column, &r->columns)
		if (catalog_allows_part(r->catalog, table, column->part) &&
		    keyset_insert(&seen, column->part, strlen(column->part)))
			r->columns.items[kept++] = *column;
	r->columns.count = kept;
	keyset_free(&seen);
	return 0;
}

static int
add_columns(struct reader *r, struct error *e)
{
	const struct entity *table = r->document.entity;
	struct opinion_range schemas = aspects_find(&r->wholes, table, "", "schema");

	r->columns.count = 0;
	for (const struct opinion *o = schemas.first; o != schemas.end; o++)
		schema_fields(&r->arena, json_parse(&r->arena, o->value, strlen(o->value), e),
		    sources_fold(&r->catalog->sources, table->name), &r->columns);
	if (schemas.first && schemas.end - schemas.first > 1 && settle_columns(r, e) < 0)
		return -1;
	VEC_EACH(field, &r->columns) {
		const char *column = field->part + strlen(NAME_FIELD);

		add_passage(r, (struct passage){ZONE_COLUMN, "column", column, field->name});
		add_passage(r, (struct passage){ZONE_COMMENT, "comment", column, field->comment});
	}
	return 0;
}

static void
add_curated_column(struct reader *r, const char *part)
{
	static const char *const members[][3] = {
	    {"properties", "description", "comment"},
	    {"business", "description", "description"},
	    {"business", "tags", "tag"},
	    {"business", "inherited_tags", "tag"},
	    {"business", "terms", "term"},
	};
	const struct entity *table = r->document.entity;
	const char *column = part + strlen(NAME_FIELD);
	const struct json *aspect = NULL;

	for (size_t i = 0; i < COUNT_OF(members); i++) {
		if (i == 0 || !text_equal(members[i][0], members[i - 1][0]))
			aspect = aspects_merge(&r->fields, table, part, members[i][0]);
		add_value(r, (struct passage){ZONE_COMMENT, members[i][2], column, NULL},
		    json_get(aspect, members[i][1]));
	}
}

/* Without a schema, a table has the columns that are spoken of. */
static void
add_curated_columns(struct reader *r)
{
	const struct entity *table = r->document.entity;
	const struct opinion *o = aspects_find(&r->fields, table, "", NULL).first;

	while (o && o < r->fields.opinions.items + r->fields.opinions.count && o->entity == table) {
		const char *column = o->part + strlen(NAME_FIELD);

		if (r->columns.count == 0)
			add_passage(r, (struct passage){ZONE_COLUMN, "column", column, column});
		add_curated_column(r, o->part);
		o = aspects_find(&r->fields, table, o->part, NULL).end;
	}
}

static uint8_t
shortest_units(struct reader *r, enum zone zone)
{
	size_t shortest = 0;

	VEC_EACH(passage, &r->document.passages) {
		if (passage->zone != zone)
			continue;
		words_split(&r->words, passage->text);
		if (r->words.units.count && (!shortest || r->words.units.count < shortest))
			shortest = r->words.units.count;
	}
	return shortest < UINT8_MAX ? (uint8_t)shortest : UINT8_MAX;
}

/* Heat is kept as of the logs' own day, so that a document does not change as days pass. */
static void
set_heat(struct reader *r, struct standing *standing)
{
	struct opinion_range usage = aspects_find(&r->wholes, r->document.entity, "", "usage");

	standing->heat_day = USAGE_NO_DAY;
	for (const struct opinion *o = usage.first; o != usage.end; o++) {
		const struct json *log = json_of(&r->arena, o->value);
		int32_t day = usage_day_parse(json_get_text(log, "as_of"));

		standing->heat_day = day > standing->heat_day ? day : standing->heat_day;
	}
	standing->heat = (float)fmin(fmax(usage_heat(usage, standing->heat_day), 0), MOST_HEAT);
}

static void
set_standing(struct reader *r, const struct json *business, const struct json *properties)
{
	const struct entity *entity = r->document.entity;
	struct standing *standing = &r->document.standing;
	const struct json *quality = aspects_merge(&r->wholes, entity, "", "quality");
	const char *stage =
	    json_get_text(aspects_merge(&r->wholes, entity, "", "lifecycle"), "stage");
	const char *created = json_get_text(properties, "created");
	double score = json_number(json_get(quality, "score"), NEUTRAL_QUALITY);

	*standing = (struct standing){
	    .quality = (float)fmin(fmax(score, 0), 1),
	    .name_units = shortest_units(r, ZONE_NAME),
	    .description_units = shortest_units(r, ZONE_DESCRIPTION),
	    .is_recommended = json_is_true(json_get(business, "recommended")),
	    .is_deprecated = stage && strcasecmp(stage, "deprecated") == 0,
	};
	if (created && !timestamp_parse(created, NULL, &standing->created))
		standing->created = 0;
	set_heat(r, standing);
}

static int
visit_entity(struct reader *r, const struct entity *entity, struct error *e)
{
	const struct json *properties = aspects_merge(&r->wholes, entity, "", "properties");
	const struct json *business = aspects_merge(&r->wholes, entity, "", "business");
	struct document *d = &r->document;

	arena_reset(&r->arena);
	d->entity = entity;
	d->labels.root = entity->name;
	d->aspects = &r->wholes;
	d->passages.count = 0;
	d->names.count = 0;
	add_names(r, properties);
	add_business(r, business, properties);
	set_standing(r, business, properties);
	if (add_columns(r, e) < 0)
		return -1;
	add_curated_columns(r);
	return r->visit(r->context, d, e);
}

static bool
has_document(const struct entity *entity)
{
	return entity_is_live(entity) && !text_starts(entity->name, "run:");
}

static int
read_owners(struct reader *r, const id_list *ids, struct error *e)
{
	struct fact_scan scan = {.table = FACT_RELATIONS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = ids,
	    .label = "owned_by",
	    .part = ""};
	int found;

	while ((found = catalog_scan_shown(r->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (!(stored->fact.digest.flags & RELATION_SUPPRESS))
				aspects_add(&r->owners,
				    (struct opinion){.entity = stored->ends.subject,
					.part = "",
					.label = "",
					.writer = stored->ends.dst->name});
	fact_scan_close(&scan);
	return found;
}

static int
visit_page(void *reader, const entity_list *page, struct error *e)
{
	struct reader *r = reader;
	id_list ids = {0};
	int result = 0;

	VEC_EACH(entity, page)
		if (has_document(*entity))
			VEC_PUSH(&ids, (*entity)->id);
	id_list_sort(&ids);
	if (read_owners(r, &ids, e) < 0 ||
	    aspects_read(&r->wholes, r->catalog, &ids, NULL, NULL, e) < 0 ||
	    aspects_read(&r->fields, r->catalog, &ids, NAME_FIELD, "business", e) < 0 ||
	    aspects_read(&r->fields, r->catalog, &ids, NAME_FIELD, "properties", e) < 0)
		result = -1;
	VEC_EACH(entity, page)
		if (result == 0 && has_document(*entity))
			result = visit_entity(r, *entity, e);
	aspects_free(&r->wholes);
	aspects_free(&r->fields);
	aspects_free(&r->owners);
	VEC_FREE(&ids);
	return result;
}

static int
visit_ids(struct reader *r, const int64_t *ids, size_t count, struct error *e)
{
	struct entities *entities = &r->catalog->entities;
	id_list unread = {0};
	entity_list page = {0};

	for (size_t i = 0; i < count; i++)
		VEC_PUSH(&unread, ids[i]);
	int result = entities_fetch(entities, &unread, e);

	for (size_t i = 0; i < count; i++)
		VEC_PUSH(&page, entities_get(entities, ids[i]));
	if (result == 0)
		result = visit_page(r, &page, e);
	catalog_forget(r->catalog);
	VEC_FREE(&unread);
	VEC_FREE(&page);
	return result;
}

/* By type, so that the runs, which may be millions, are never read. */
int
documents_list(struct catalog *c, page_visitor *visit, void *context, struct error *e)
{
	struct entities *entities = &c->entities;
	struct buf after = {0};
	entity_list next = {0};
	int result;

	while ((result = entities_list(entities, "", after.data, 1, &next, e)) == 0 && next.count) {
		const char *name = next.items[0]->name;

		next.count = 0;
		buf_clear(&after);
		buf_add(&after, name, strcspn(name, ":"));
		buf_add_char(&after, ':');
		if (name[0] && !text_equal(after.data, "run:") &&
		    (result = query_pages(c, after.data, true, visit, context, e)) < 0)
			break;
		after.data[after.len - 1] = ':' + 1;
	}
	buf_free(&after);
	VEC_FREE(&next);
	return result;
}

int
documents_visit(
    struct catalog *c, const id_list *ids, document_visitor *visit, void *context, struct error *e)
{
	struct reader r = {.catalog = c, .visit = visit, .context = context};
	int result = ids ? 0 : documents_list(c, visit_page, &r, e);

	for (size_t i = 0; ids && result == 0 && i < ids->count; i += PAGE_DOCUMENTS) {
		size_t left = ids->count - i;

		result =
		    visit_ids(&r, ids->items + i, left < PAGE_DOCUMENTS ? left : PAGE_DOCUMENTS, e);
	}
	VEC_FREE(&r.document.passages);
	VEC_FREE(&r.document.names);
	VEC_FREE(&r.columns);
	arena_free(&r.arena);
	words_free(&r.words);
	buf_free(&r.scratch);
	return result;
}

int
documents_touched(struct catalog *c, const struct milestone *since, id_list *ids, struct error *e)
{
	static const char *const aspects[] = {
	    "properties", "schema", "business", "usage", "quality", "lifecycle", NULL};

	return history_touched(&c->store, since, aspects, "owned_by", ids, e);
}
