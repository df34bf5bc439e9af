#include "overview/overview.h"

#include "overview/gather.h"
#include "query/partitions.h"
#include "query/usage.h"

static const struct section {
	const char *key;
	enum json_type type;
} sections[] = {
    {"basics", JSON_OBJECT},
    {"columns", JSON_ARRAY},
    {"business", JSON_OBJECT},
    {"production", JSON_OBJECT},
    {"quality", JSON_OBJECT},
    {"notes", JSON_OBJECT},
    {"lineage", JSON_OBJECT},
    {"related", JSON_OBJECT},
    {"changes", JSON_ARRAY},
    {"cost", JSON_OBJECT},
    {"usage", JSON_OBJECT},
    {"data", JSON_OBJECT},
    {"other", JSON_OBJECT},
};

static int
read_aspects(struct sheaf *s, struct error *e)
{
	struct aspects *aspects = &s->parts.aspects;
	int result = parts_read(&s->parts, s->catalog, &s->ids, NAME_FIELD, e);

	VEC_EACH(g, &s->subjects) {
		const struct target target = {g->entity, g->name};

		if (result == 0 && g->entity && g->name.part[0])
			result = partitions_read(aspects, s->catalog, &target, &target + 1, e);
	}
	if (result == 0)
		result = aspects_read(aspects, s->catalog, &s->ids, NULL, NULL, e);
	if (s->series)
		parts_add_rival_properties(&s->parts);
	else
		parts_add_properties(&s->parts);
	return result;
}

/* Drops the lists and objects that nothing was put in, down to those within a section. */
static void
drop_empty(struct json *object, int depth)
{
	for (struct json *member = json_first(object), *next; member; member = next) {
		next = member->next;
		if (depth > 0 && member->type == JSON_OBJECT)
			drop_empty(member, depth - 1);
		if (member->type >= JSON_ARRAY && !member->first)
			json_remove(object, member->key);
	}
}

/* Returns its record, which has only empty sections yet. */
static struct json *
add_subject(struct sheaf *s, struct target target, bool with_writers)
{
	struct gather *g = VEC_ADD(&s->subjects);

	*g = (struct gather){.sheaf = s,
	    .arena = s->arena,
	    .catalog = s->catalog,
	    .entity = target.entity,
	    .name = target.name,
	    .with_writers = with_writers,
	    .record = json_new(s->arena, JSON_OBJECT)};
	if (g->entity)
		VEC_PUSH(&s->ids, g->entity->id);
	gather_put_text(g, g->record, "kind", "overview");
	gather_put_text(g, g->record, "urn", name_urn(g->arena, g->name));
	buf_add_text(&g->text, g->name.part[0] ? g->name.part : g->name.root);
	buf_set_len(&g->text, strcspn(g->text.data, ":"));
	gather_put_text(g, g->record, "type", buf_text(&g->text));
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		gather_member(g, g->record, sections[i].key, sections[i].type);
	return g->record;
}

static int
gather_all(struct sheaf *s, struct error *e)
{
	if (read_aspects(s, e) < 0 || gather_links(s, e) < 0)
		return -1;
	VEC_EACH(g, &s->subjects) {
		gather_facts(g);
		gather_columns(g);
	}
	if (gather_partitions(s, e) < 0)
		return -1;
	VEC_EACH(g, &s->subjects)
		if (gather_usage(g, e) < 0)
			return -1;
	if (gather_production(s, e) < 0 || gather_checks(s, e) < 0 || gather_changes(s, e) < 0)
		return -1;
	VEC_EACH(g, &s->subjects)
		drop_empty(g->record, 1);
	return 0;
}

/* Fills in the records, and frees the rest. */
static int
finish(struct sheaf *s, struct error *e)
{
	s->usage_day = USAGE_NO_DAY;
	id_list_sort(&s->ids);
	int result = gather_all(s, e);

	VEC_EACH(g, &s->subjects) {
		VEC_FREE(&g->links);
		keyset_free(&g->link_keys);
		buf_free(&g->text);
		buf_free(&g->parsed_text);
	}
	VEC_FREE(&s->subjects);
	VEC_FREE(&s->ids);
	parts_free(&s->parts);
	twins_free(&s->twins);
	return result;
}

struct json *
overview_make(struct arena *arena, struct catalog *c, const struct target *target,
    bool with_writers, struct error *e)
{
	struct sheaf s = {.arena = arena, .catalog = c};
	struct json *record = add_subject(&s, *target, with_writers);

	return finish(&s, e) < 0 ? NULL : record;
}

int
overview_make_many(struct arena *arena, struct catalog *c, const entity_list *entities,
    struct series *series, struct json **records, struct error *e)
{
	struct sheaf s = {
	    .arena = arena, .catalog = c, .series = series, .twins.outline = &series->twins};

	VEC_EACH(entity, entities)
		*records++ =
		    add_subject(&s, (struct target){*entity, name_of_root((*entity)->name)}, false);
	return finish(&s, e);
}
