/* The nodes of a map, with what the catalog says of them and of their columns. */
#include "io/json_write.h"
#include "model/schema.h"
#include "query/aspects.h"
#include "render/map_steps.h"

struct describer {
	struct map *map;
	struct aspects aspects; /* of one batch */
	size_t columns;         /* written so far */
	bool with_schemas;
	const struct entity *entity; /* of the box in hand, or NULL */
	struct error *error;
};

static const struct json *
aspect_of(struct describer *d, const char *part, const char *label)
{
	return d->entity ? aspects_merge(&d->aspects, d->entity, part, label) : NULL;
}

static void
put_joined(struct map *m, const char *key, const struct urn *urn, size_t first, size_t end)
{
	buf_clear(&m->text);
	for (size_t i = first; i < end; i++)
		buf_printf(&m->text, "%s%s", i > first ? "." : "", urn->parts[i]);
	json_put_text(&m->json, key, m->text.data);
}

/* A report is known by its title, since its id is often a number. */
static int
put_names(struct describer *d, struct name name, const char *title)
{
	struct map *m = d->map;
	struct urn urn;

	if (map_is_hidden(name.root)) {
		json_put_text(&m->json, "type", "hidden");
		json_put_text(&m->json, "name", "Not shown to you");
		return 0;
	}
	if (urn_parse(&d->aspects.arena, name_urn(&d->aspects.arena, name), &urn, d->error) < 0)
		return -1;
	size_t place =
	    name_is(name, "tab") || name_is(name, "partition") ? urn.count - 1 : urn.count > 1;

	name_put(&m->json, "urn", name);
	name_put_type(&m->json, "type", name);
	if (place)
		put_joined(m, "place", &urn, 0, place);
	if (title && name_is(name, "report"))
		json_put_text(&m->json, "name", title);
	else
		put_joined(m, "name", &urn, place, urn.count);
	return 0;
}

static const char *
either_text(const struct json *first, const struct json *second, const char *key)
{
	const char *text = json_get_text(first, key);

	return text ? text : json_get_text(second, key);
}

static void
copy_member(struct buf *out, const struct json *object, const char *key, enum json_type type)
{
	const struct json *value = json_get(object, key);

	if (json_is(value, type))
		json_put_value(out, key, value);
}

static void
put_facts(struct describer *d, const struct map_box *box, const struct json *properties)
{
	const struct json *business = aspect_of(d, "", "business");
	const struct json *stats = aspect_of(d, "", "stats");
	const char *owner = either_text(business, properties, "owner");
	struct buf *out = &d->map->json;

	if (!owner && box->findings.count)
		owner = box->findings.items[0]->owner;
	copy_member(out, properties, "kind", JSON_STRING);
	json_put_text(out, "description", either_text(business, properties, "description"));
	json_put_text(out, "owner", owner);
	copy_member(out, business, "domain", JSON_STRING);
	copy_member(out, business, "department", JSON_STRING);
	copy_member(out, business, "tags", JSON_ARRAY);
	copy_member(out, stats, "rows", JSON_NUMBER);
	copy_member(out, stats, "bytes", JSON_NUMBER);
}

static void
put_marks(struct describer *d, const struct drawn_node *node)
{
	const char *details = node->details ? node->details : "{}";
	const struct json *value =
	    json_parse(&d->aspects.arena, details, strlen(details), d->error);

	copy_member(&d->map->json, value, "marks", JSON_ARRAY);
	json_put_text(&d->map->json, "run",
	    node->run_state ? node->run_state : json_get_text(value, "state"));
}

/* Counts the neighbours that --depth has cut off. */
static void
put_more(struct map *m, const struct drawn_node *node)
{
	struct walk *w = m->drawing->walk;
	struct keyset beyond = {0};
	edge_list steps = {0};

	if (m->drawing->group_name || node->node == NODE_NONE || node->depth != w->rules.depth)
		return;
	walk_steps(w, node->node, &steps);
	VEC_EACH(step, &steps) {
		const char *root = graph_name(w->graph, step->node).root;

		if (keyset_find_text(&m->roots, root) == KEYSET_NONE)
			keyset_add_text(&beyond, root);
	}
	if (keyset_count(&beyond)) {
		json_open_object(&m->json, "more");
		json_put_int(
		    &m->json, w->rules.direction == UP ? "up" : "down", keyset_count(&beyond));
		json_close_object(&m->json);
	}
	keyset_free(&beyond);
	VEC_FREE(&steps);
}

static void
put_findings(struct map *m, const struct map_box *box)
{
	json_open_array(&m->json, "findings");
	VEC_EACH(finding, &box->findings) {
		json_open_object(&m->json, NULL);
		json_put_text(&m->json, "severity", (*finding)->severity);
		json_put_text(&m->json, "message", (*finding)->message);
		map_put_column_name(m, "column", (*finding)->name.part);
		json_close_object(&m->json);
	}
	json_close_array(&m->json);
}

static void
put_column(struct describer *d, const struct field *field, bool is_start)
{
	const struct json *business = aspect_of(d, field->part, "business");
	const char *description = json_get_text(business, "description");
	struct buf *out = &d->map->json;

	json_open_object(out, NULL);
	map_put_column_name(d->map, "name", field->part);
	if (field->type)
		json_put_bytes(out, "type", field->type, field->type_len);
	json_put_text(out, "comment", description ? description : field->comment);
	copy_member(out, business, "tags", JSON_ARRAY);
	if (is_start)
		json_put_bool(out, "start", true);
	json_close_object(out);
	d->columns++;
}

/* In the schema's order, and then the drawn ones that it lacks. A member comes only if drawn. */
static void
put_columns(struct describer *d, const struct map_box *box)
{
	struct sources *sources = &d->map->drawing->walk->catalog->sources;
	const struct json *schema = aspect_of(d, "", "schema");
	field_list fields = {0};
	struct keyset drawn = {0};
	struct keyset starts = {0};
	struct keyset written = {0};

	if (schema)
		schema_fields(&d->aspects.arena, schema, sources_fold(sources, box->root), &fields);
	VEC_EACH(part, &box->parts) {
		VEC_ADD(&fields)->part = part->part;
		keyset_add_text(&drawn, part->part);
		if (part->is_start)
			keyset_add_text(&starts, part->part);
	}
	json_open_array(&d->map->json, "columns");
	VEC_EACH(field, &fields) {
		bool is_wanted = (box->is_whole && !strchr(field->part, '.')) ||
		    keyset_find_text(&drawn, field->part) != KEYSET_NONE;

		if (is_wanted && keyset_insert(&written, field->part, strlen(field->part)))
			put_column(d, field, keyset_find_text(&starts, field->part) != KEYSET_NONE);
	}
	json_close_array(&d->map->json);
	VEC_FREE(&fields);
	keyset_free(&drawn);
	keyset_free(&starts);
	keyset_free(&written);
}

static int
put_box(struct describer *d, size_t place)
{
	struct map *m = d->map;
	const struct map_box *box = &m->boxes.items[place];

	d->entity = entities_get(&m->drawing->walk->catalog->entities, box->entity);
	const struct json *properties = aspect_of(d, "", "properties");

	json_open_object(&m->json, NULL);
	json_put_int(&m->json, "id", (int64_t)place);
	if (put_names(d, name_of_root(box->root), json_get_text(properties, "name")) < 0)
		return -1;
	if (box->is_start)
		json_put_bool(&m->json, "start", true);
	put_facts(d, box, properties);
	if (box->drawn && !map_is_hidden(box->root)) {
		put_marks(d, box->drawn);
		put_more(m, box->drawn);
	}
	if (box->findings.count)
		put_findings(m, box);
	put_columns(d, box);
	json_close_object(&m->json);
	return 0;
}

static int
read_batch(struct describer *d, id_list *ids)
{
	static const char *const labels[] = {"properties", "business", "stats"};
	struct catalog *c = d->map->drawing->walk->catalog;

	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (aspects_read(&d->aspects, c, ids, NULL, labels[i], d->error) < 0)
			return -1;
	if (!d->with_schemas)
		return 0;
	if (aspects_read(&d->aspects, c, ids, NULL, "schema", d->error) < 0)
		return -1;
	return aspects_read(&d->aspects, c, ids, NAME_FIELD, "business", d->error);
}

int
map_put_nodes(struct map *m, struct error *e)
{
	struct describer d = {.map = m, .error = e};
	id_list ids = {0};
	int result = 0;

	json_open_array(&m->json, "nodes");
	for (size_t place = 0; result == 0 && place < m->boxes.count;) {
		size_t end = map_batch(m, place, &ids);

		d.with_schemas = d.columns < MAP_MOST_COLUMNS;
		if (d.with_schemas)
			m->boxes_with_columns = end;
		result = read_batch(&d, &ids);
		for (; result == 0 && place < end; place++)
			result = put_box(&d, place);
		aspects_free(&d.aspects);
		d.aspects = (struct aspects){0};
	}
	json_close_array(&m->json);
	VEC_FREE(&ids);
	return result;
}
