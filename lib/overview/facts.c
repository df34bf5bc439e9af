/* The sections that come from the subject's own aspects, and from those of its parts. */
#include "base/text.h"
#include "overview/gather.h"

/* Where a field goes. Of those with one key, the first that has a value wins. */
static const struct place {
	const char *section;
	const char *key;
	const char *aspect;
	const char *field;
} places[] = {
    {"basics", "name", "properties", "name"},
    {"basics", "description", "business", "description"},
    {"basics", "description", "properties", "description"},
    {"basics", "comment", "properties", "description"},
    {"basics", "kind", "properties", "kind"},
    {"basics", "type", "properties", "type"},
    {"basics", "partition_key", "properties", "partition_key"},
    {"basics", "position", "properties", "position"},
    {"basics", "created", "properties", "created"},
    {"basics", "modified", "stats", "modified"},
    {"basics", "location", "properties", "location"},
    {"business", "owner", "business", "owner"},
    {"business", "owner", "properties", "owner"},
    {"business", "department", "business", "department"},
    {"business", "domain", "business", "domain"},
    {"business", "security_level", "security", "level"},
    {"business", "inherited_level", "security", "inherited_level"},
    {"business", "sensitive", "security", "sensitive"},
    {"business", "stage", "lifecycle", "stage"},
    {"business", "retention_days", "lifecycle", "days"},
    {"business", "sla", "business", "sla"},
    {"business", "recommended", "business", "recommended"},
    {"quality", "score", "quality", "score"},
    {"notes", "tags", "business", "tags"},
    {"notes", "inherited_tags", "business", "inherited_tags"},
    {"notes", "terms", "business", "terms"},
    {"notes", "rating", "business", "rating"},
    {"notes", "notes", "business", "notes"},
    {"cost", "bytes", "stats", "bytes"},
    {"cost", "rows", "stats", "rows"},
    {"cost", "files", "stats", "files"},
    {"cost", "partitions", "stats", "partitions"},
    {"cost", "partial", "stats", "partial"},
    {"cost", "format", "properties", "format"},
    {"data", "rows", "profile", "rows"},
    {"data", "sampled", "profile", "sampled"},
    {"data", "profiled", "profile", "profiled"},
    {"data", "columns", "profile", "columns"},
    {"data", "sample", "profile", "sample"},
};

/* Takes the aspects of one entity or part. */
static struct opinion_range
only(struct opinion_range all, const char *label)
{
	while (all.first != all.end && !text_equal(all.first->label, label))
		all.first++;
	while (all.first != all.end && !text_equal(all.end[-1].label, label))
		all.end--;
	return all;
}

static bool
has_place(const char *aspect, const char *field)
{
	for (size_t i = 0; i < COUNT_OF(places); i++)
		if (text_equal(places[i].aspect, aspect) && text_equal(places[i].field, field))
			return true;
	return false;
}

/* Whatever no section takes, a user's own aspects too. */
static void
put_others(struct gather *g)
{
	struct opinion_range all = gather_own(g, NULL);
	struct json *other = gather_section(g, "other");

	for (const struct opinion *o = all.first; o != all.end; o++) {
		if (text_equal(o->label, "schema") || text_equal(o->label, "usage"))
			continue;
		struct json *object = gather_member(g, other, o->label, JSON_OBJECT);

		JSON_EACH(field, json_of(g->arena, o->value))
			if (!has_place(o->label, field->key))
				gather_put(g, object, field->key,
				    gather_field(g, gather_own(g, o->label), field->key));
	}
}

/* Engines spell it orc.compress, parquet.compression, write.parquet.compression-codec... */
static void
put_compression(struct gather *g, const struct json *parameters, const char *writer)
{
	JSON_EACH(parameter, parameters) {
		const char *text = json_text(parameter);
		const char *word = parameter->key ? strcasestr(parameter->key, "compress") : NULL;

		if (text && word && !strcasestr(word, "size") && !strcasestr(word, "level") &&
		    !strcasestr(word, "strategy"))
			gather_put(g, gather_section(g, "cost"), "compression",
			    (struct known){json_new_text(g->arena, text), writer});
	}
}

static void
put_cost(struct gather *g)
{
	struct json *cost = gather_section(g, "cost");
	struct known parameters = gather_field(g, gather_own(g, "properties"), "parameters");
	struct known storage = gather_field(g, gather_own(g, "properties"), "storage");
	double partitions = json_number(json_get(cost, "partitions"), 0);
	double bytes = json_number(json_get(cost, "bytes"), 0);

	put_compression(g, parameters.value, parameters.writer);
	put_compression(g, json_get(storage.value, "parameters"), storage.writer);
	if (partitions >= 1 && bytes > 0 && bytes < 1e18 &&
	    !json_is_true(json_get(cost, "partial")))
		json_append(cost, "bytes_per_partition",
		    json_new_int(g->arena, (int64_t)(bytes / partitions)));
}

/* A column has its share of its table's profile, and its table's owner. */
static void
put_from_table(struct gather *g)
{
	struct aspects *aspects = &g->sheaf->parts.aspects;
	struct opinion_range profile = aspects_find(aspects, g->entity, "", "profile");
	struct known columns = gather_field(g, profile, "columns");
	const char *name = json_get_text(gather_section(g, "basics"), "name");
	struct json *business = gather_section(g, "business");

	gather_put(g, business, "owner",
	    gather_field(g, aspects_find(aspects, g->entity, "", "business"), "owner"));
	gather_put(g, business, "owner",
	    gather_field(g, aspects_find(aspects, g->entity, "", "properties"), "owner"));
	if (!name_is(g->name, "field") || !name || strchr(g->name.part, '.') ||
	    !json_get(columns.value, name))
		return;
	struct json *own = json_new(g->arena, JSON_OBJECT);

	json_append(own, name, json_remove(columns.value, name));
	gather_copy(g, gather_section(g, "data"), profile,
	    (const char *const[]){"rows", "sampled", "profiled", NULL});
	gather_put(g, gather_section(g, "data"), "columns", (struct known){own, columns.writer});
}

void
gather_facts(struct gather *g)
{
	struct json *basics = gather_section(g, "basics");
	struct opinion_range own = gather_own(g, NULL);

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		const struct place *place = &places[i];
		struct known fact = gather_field(g, only(own, place->aspect), place->field);

		if (!fact.value)
			continue;
		if (!text_equal(place->key, "comment") ||
		    !json_equal(fact.value, json_get(basics, "description")))
			gather_put(g, gather_section(g, place->section), place->key, fact);
	}
	put_cost(g);
	put_others(g);
	if (g->name.part[0])
		put_from_table(g);
}

/* For a field that has no `properties`, not even those that its schema implies. */
static void
put_as_listed(struct gather *g, struct json *column, const struct field *field)
{
	if (field->type_len)
		gather_put_text(
		    g, column, "type", arena_copy(g->arena, field->type, field->type_len));
	if (field->comment && field->comment[0] && !json_get(column, "description"))
		gather_put_text(g, column, "description", field->comment);
	if (field->is_partition_key)
		json_append(column, "partition_key", json_new_bool(g->arena, true));
}

/* Only a table's fields have URNs. These may spell the name in another case. */
static struct json *
add_column(struct gather *g, const struct field *field)
{
	bool has_urn = text_starts(g->name.root, "tab:");
	struct name name = {has_urn && !g->sheaf->series ? g->name.root : NULL, field->part};
	struct json *column = gather_item(g, json_get(g->record, "columns"), name, NULL);
	const char *path = field->part + strlen(NAME_FIELD);

	buf_clear(&g->text);
	text_add_percent_decoded(&g->text, path, strlen(path));
	const char *id = buf_text(&g->text);
	const char *spelt = field->name && !strchr(path, '.') ? field->name : id;

	gather_put_text(g, column, "name", spelt);
	if (has_urn && g->sheaf->series && !text_equal(id, spelt))
		gather_put_text(g, column, "id", id);
	return column;
}

static void
put_column(struct gather *g, const struct field *field)
{
	struct aspects *aspects = &g->sheaf->parts.aspects;
	struct opinion_range all = aspects_find(aspects, g->entity, field->part, NULL);
	struct opinion_range business = only(all, "business");
	struct opinion_range security = only(all, "security");
	struct opinion_range properties = only(all, "properties");
	struct json *column = add_column(g, field);

	gather_put(g, column, "description", gather_field(g, business, "description"));
	gather_copy(g, column, properties,
	    (const char *const[]){"type", "description", "partition_key", NULL});
	if (properties.first == properties.end)
		put_as_listed(g, column, field);
	gather_copy(
	    g, column, business, (const char *const[]){"tags", "inherited_tags", "terms", NULL});
	gather_put(g, column, "security_level", gather_field(g, security, "level"));
	gather_copy(
	    g, column, security, (const char *const[]){"inherited_level", "sensitive", NULL});
}

/* A table has its columns, and a column the members of its struct. */
void
gather_columns(struct gather *g)
{
	const char *prefix =
	    g->name.part[0] ? arena_printf(g->arena, "%s.", g->name.part) : NAME_FIELD;

	VEC_EACH(part, &g->sheaf->parts.all)
		if (part->table == g->entity && text_starts(part->field.part, prefix))
			put_column(g, &part->field);
}
