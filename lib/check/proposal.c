#include "check/proposal.h"

#include "base/text.h"
#include "io/json_write.h"
#include "model/widening.h"
#include "sync/changes.h"

void
proposal_add(struct proposal *p, enum change_kind kind, const struct entity *entity,
    const char *part, const char *detail)
{
	const struct name name = {
	    arena_strdup(&p->arena, entity->name), arena_strdup(&p->arena, part)};

	VEC_PUSH(
	    &p->changes, ((struct change){kind, entity->id, name, arena_keep(&p->arena, detail)}));
	if (kind == CHANGE_DROPPED)
		proposal_set_fate(p, (struct fate){.kind = FATE_DROPPED, .reader = entity->id});
}

void
proposal_add_column(struct proposal *p, struct catalog *c, enum change_kind kind,
    const struct entity *table, const char *column, const char *detail)
{
	struct buf part = {0};

	buf_add_text(&part, NAME_FIELD);
	urn_add_part(&part, column);
	struct name name =
	    sources_spell(&c->sources, &p->arena, (struct name){table->name, part.data});

	proposal_add(p, kind, table, name.part, detail);
	buf_free(&part);
}

void
proposal_retype(struct proposal *p, struct catalog *c, const struct entity *table,
    const char *column, const char *from, const char *to)
{
	if (from && to && !type_fits_in(from, to))
		proposal_add_column(p, c, CHANGE_COLUMN_NARROWED, table, column,
		    arena_printf(&p->arena, "from %s to %s", from, to));
}

static void
take_column_change(
    struct proposal *p, struct catalog *c, const struct entity *table, const struct json *change)
{
	static const struct {
		const char *word;
		enum change_kind kind;
	} kinds[] = {{"dropped", CHANGE_COLUMN_DROPPED}, {"added", CHANGE_COLUMN_ADDED},
	    {"moved", CHANGE_COLUMN_MOVED}};
	const char *word = json_get_text(change, "change");
	const char *column = json_get_text(change, "column");

	if (!word || !column)
		return;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (text_equal(word, kinds[i].word))
			proposal_add_column(p, c, kinds[i].kind, table, column, NULL);
	if (text_equal(word, "retyped"))
		proposal_retype(p, c, table, column, json_get_text(change, "from"),
		    json_get_text(change, "to"));
}

void
proposal_compare(struct proposal *p, struct catalog *c, const struct entity *table,
    const char *old_schema, const char *new_schema)
{
	const struct fact fact = {.label = "schema", .value = new_schema};
	struct arena arena = {0};
	struct buf text = {0};
	struct error ignored;

	json_open_object(&text, NULL);
	changes_put(&text, &fact, old_schema, sources_fold(&c->sources, table->name));
	json_close_object(&text);
	JSON_EACH(change, json_get(json_parse(&arena, text.data, text.len, &ignored), "changes"))
		take_column_change(p, c, table, change);
	buf_free(&text);
	arena_free(&arena);
}

void
proposal_set_fate(struct proposal *p, struct fate fate)
{
	uint32_t number = keyset_add(&p->readers, &fate.reader, sizeof fate.reader);

	if (number == p->fates.count)
		VEC_PUSH(&p->fates, fate);
	p->fates.items[number] = fate;
}

struct fate
proposal_fate(const struct proposal *p, int64_t reader)
{
	uint32_t number = keyset_find(&p->readers, &reader, sizeof reader);

	return number == KEYSET_NONE ? (struct fate){0} : p->fates.items[number];
}

static int
drop_root(struct proposal *p, struct catalog *c, const char *root, const struct entity *entity,
    struct error *e)
{
	struct name name = name_of_root(root);
	entity_list held = {0};
	int result = 0;

	if (entity)
		proposal_add(p, CHANGE_DROPPED, entity, "", NULL);
	if (name_is(name, "db") || name_is(name, "source"))
		result = catalog_children(c, root, &held, e);
	if (result == 0 && name_is(name, "source"))
		result = entities_list(&c->entities,
		    arena_printf(&p->arena, "tab%s.", strchr(root, ':')), NULL, INT32_MAX, &held,
		    e);
	VEC_EACH(each, &held)
		if (entity_is_live(*each))
			proposal_add(p, CHANGE_DROPPED, *each, "", NULL);
	VEC_FREE(&held);
	return result;
}

int
proposal_drop(struct proposal *p, struct catalog *c, const struct targets *targets, struct error *e)
{
	VEC_EACH(target, &targets->found) {
		if (name_is(target->name, "partition"))
			return error_set(
			    e, E_USAGE, "lineage does not say which partitions a job reads");
		if (target->name.part[0])
			proposal_add(
			    p, CHANGE_COLUMN_DROPPED, target->entity, target->name.part, NULL);
		else if (drop_root(p, c, target->name.root, target->entity, e) < 0)
			return -1;
	}
	return 0;
}

void
proposal_free(struct proposal *p)
{
	VEC_FREE(&p->changes);
	VEC_FREE(&p->fates);
	VEC_FREE(&p->new_reads);
	keyset_free(&p->readers);
	keyset_free(&p->withdrawn);
	arena_free(&p->arena);
}
