/* The steps that follow from names and schemas. */
#include "base/text.h"
#include "query/steps.h"

int
links_ascend(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e)
{
	struct arena arena = {0};

	(void)c;
	(void)e;
	for (size_t i = 0; i < from->count; i++) {
		struct subject end = from->items[i];
		bool is_found = end.name.root && name_parent(&arena, end.name, &end.name);

		while (is_found && step->label && !name_is(end.name, step->label))
			is_found = name_parent(&arena, end.name, &end.name);
		if (!is_found)
			continue;
		if (end.name.root != from->items[i].name.root)
			end.entity = NULL;
		links_add(links, i, end);
	}
	arena_free(&arena);
	return 0;
}

struct descent {
	struct links *links;
	struct catalog *catalog;
	const subject_list *from;
	struct starts starts;
	struct arena arena;
};

static void
link_to_parent(struct descent *d, struct subject child)
{
	struct name parent;

	if (name_parent(&d->arena, child.name, &parent))
		starts_link(&d->starts, parent, d->links, child);
}

/* With `is_direct`, a struct's members are that field's, and not the table's. */
static int
add_fields(struct descent *d, bool is_direct, struct error *e)
{
	struct parts parts = {0};
	id_list tables = {0};

	VEC_EACH(subject, d->from)
		if (subject->entity && name_is(name_of_root(subject->name.root), "tab"))
			VEC_PUSH(&tables, subject->entity->id);
	id_list_sort(&tables);
	int result = parts_read(&parts, d->catalog, &tables, NAME_FIELD, e);

	VEC_EACH(part, &parts.all) {
		struct subject field = {part->table, {part->table->name, part->field.part}, NULL};

		if (is_direct)
			link_to_parent(d, field);
		else
			starts_link(&d->starts, name_of_root(field.name.root), d->links, field);
	}
	if (is_direct)
		parts_free(&parts);
	else
		d->links->fields = parts;
	VEC_FREE(&tables);
	return result;
}

static int
add_children(struct descent *d, const struct entity_type *type, struct error *e)
{
	strings prefixes = {0};
	entity_list children = {0};

	VEC_EACH(subject, d->from)
		if (subject->name.root && name_is(subject->name, type->parent))
			VEC_PUSH(&prefixes,
			    arena_printf(
				&d->arena, "%s%s.", type->name, strchr(subject->name.root, ':')));
	int result = entities_list_each(&d->catalog->entities, &prefixes, &children, e);

	VEC_EACH(child, &children)
		if (entity_is_live(*child))
			link_to_parent(d, subject_of(*child));
	VEC_FREE(&children);
	VEC_FREE(&prefixes);
	return result;
}

static bool
is_wanted(const struct step *step, const struct entity_type *type)
{
	return step->kind == STEP_CHILDREN && type->parent && !text_equal(type->name, "field") &&
	    !text_equal(type->name, "partition") &&
	    (!step->label || text_equal(step->label, type->name));
}

int
links_descend(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e)
{
	struct descent d = {.links = links, .catalog = c, .from = from};
	const struct entity_type *type;

	starts_fill(&d.starts, from);
	int result = step->label ? 0 : add_fields(&d, step->kind == STEP_CHILDREN, e);

	for (size_t i = 0; result == 0 && (type = dictionary_type_at(i)); i++)
		if (is_wanted(step, type))
			result = add_children(&d, type, e);
	starts_free(&d.starts);
	arena_free(&d.arena);
	return result;
}
