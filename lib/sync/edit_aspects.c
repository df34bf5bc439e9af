/* The records of an edit's aspects. Each is the old manual value, with the assignments applied. */
#include "base/text.h"
#include "io/json_write.h"
#include "query/aspects.h"
#include "sync/edit.h"

/* The work on one aspect of one entity. */
struct aspect_edit {
	struct aspects *stored;
	struct arena *arena;
	const struct target *target;
	const char *label;
	struct json *value;
};

/* A node can be in one parent only. */
static struct json *
copy_node(struct arena *arena, const struct json *value)
{
	struct json *copy = arena_alloc(arena, sizeof *copy);

	*copy = *value;
	copy->next = NULL;
	return copy;
}

/* The field as readers would see it without `manual`. */
static const struct json *
others_say(const struct aspect_edit *r, const char *field)
{
	struct opinion_range all =
	    aspects_find(r->stored, r->target->entity, r->target->name.part, r->label);

	for (const struct opinion *o = all.first; o != all.end; o++) {
		const struct json *list = json_get(json_of(r->arena, o->value), field);

		if (o->rank != RANK_MANUAL && json_is(list, JSON_ARRAY))
			return list;
	}
	return NULL;
}

/* Case is ignored, as in the condition that may have found the entity. */
static bool
list_has(const struct json *list, const char *text)
{
	struct buf wanted = {0};
	struct buf each = {0};
	bool is_found = false;

	text_add_folded(&wanted, text, strlen(text));
	JSON_EACH(item, list) {
		buf_clear(&each);
		if (json_text(item))
			text_add_folded(&each, item->text, item->len);
		is_found |= text_equal(buf_text(&each), buf_text(&wanted));
	}
	buf_free(&wanted);
	buf_free(&each);
	return is_found;
}

/* A manual list hides other writers' lists, so it starts as a copy of the one that shows. */
static void
change_list(struct aspect_edit *r, const struct assignment *a)
{
	const char *field = a->heading->field;
	const struct json *old = json_get(r->value, field);
	struct json *list = json_new(r->arena, JSON_ARRAY);

	if (!json_is(old, JSON_ARRAY))
		old = r->target->entity ? others_say(r, field) : NULL;
	JSON_EACH(item, old)
		if (a->op == ASSIGN_ADD || !list_has(a->value, item->text))
			json_append(list, NULL, copy_node(r->arena, item));
	JSON_EACH(item, a->value)
		if (a->op == ASSIGN_ADD && !list_has(list, item->text))
			json_append(list, NULL, copy_node(r->arena, item));
	if (list->len != (old ? old->len : 0))
		json_set(r->value, field, list);
}

static void
assign(struct aspect_edit *r, const struct assignment *a)
{
	if (a->op != ASSIGN_SET)
		change_list(r, a);
	else if (a->value)
		json_set(r->value, a->heading->field, copy_node(r->arena, a->value));
	else
		json_remove(r->value, a->heading->field);
}

static int
read_manual(struct aspect_edit *r, struct error *e)
{
	struct opinion_range all = {0};

	if (r->target->entity)
		all = aspects_find(r->stored, r->target->entity, r->target->name.part, r->label);
	if (all.first != all.end && all.first->rank == RANK_MANUAL)
		r->value = json_parse(r->arena, all.first->value, strlen(all.first->value), e);
	else
		r->value = json_new(r->arena, JSON_OBJECT);
	return r->value ? 0 : -1;
}

static int
name_new_entity(struct aspect_edit *r, struct error *e)
{
	struct urn urn;

	if (urn_parse(r->arena, r->target->name.root, &urn, e) < 0)
		return -1;
	json_set(r->value, "name", json_new_text(r->arena, urn.parts[urn.count - 1]));
	return 0;
}

static int
revise(struct edit *edit, struct aspect_edit *r, bool is_created, struct error *e)
{
	struct buf record = {0};

	if (read_manual(r, e) < 0 ||
	    (is_created && text_equal(r->label, "properties") && name_new_entity(r, e) < 0))
		return -1;
	bool was_empty = r->value->len == 0;

	VEC_EACH(a, &edit->assignments)
		if (a->heading->field && text_equal(a->heading->aspect, r->label))
			assign(r, a);
	if (was_empty && r->value->len == 0)
		return 0;
	json_open_object(&record, NULL);
	json_put_text(&record, "kind", "aspect");
	json_put_text(&record, "op", r->value->len ? NULL : "delete");
	name_put(&record, "urn", r->target->name);
	json_put_text(&record, "aspect", r->label);
	json_put_value(&record, "value", r->value);
	json_close_object(&record);
	int result = edit_add_record(edit, &record, e);

	buf_free(&record);
	return result;
}

static int
read_stored(struct edit *edit, struct aspects *stored, const char *label, struct error *e)
{
	static const char *const prefixes[] = {NAME_FIELD, NAME_PARTITION, NULL};
	int result = 0;

	for (size_t i = 0; result == 0 && i < COUNT_OF(prefixes); i++) {
		id_list ids = {0};

		VEC_EACH(target, &edit->targets.found)
			if (target->entity &&
			    (prefixes[i] ? text_starts(target->name.part, prefixes[i])
					 : !target->name.part[0]))
				VEC_PUSH(&ids, target->entity->id);
		id_list_sort(&ids);
		result = aspects_read(stored, edit->catalog, &ids, prefixes[i], label, e);
		VEC_FREE(&ids);
	}
	return result;
}

static int
edit_aspect(struct edit *edit, const char *label, struct error *e)
{
	struct aspects stored = {0};
	struct arena arena = {0};
	int result = read_stored(edit, &stored, label, e);

	VEC_EACH(target, &edit->targets.found) {
		struct aspect_edit r = {&stored, &arena, target, label, NULL};
		size_t number = (size_t)(target - edit->targets.found.items);

		if (result == 0)
			result = revise(edit, &r, number >= edit->first_created, e);
		arena_reset(&arena);
	}
	aspects_free(&stored);
	arena_free(&arena);
	return result;
}

int
edit_aspects(struct edit *edit, struct error *e)
{
	strings labels = {0};
	int result = 0;

	if (edit->creates)
		VEC_PUSH(&labels, "properties");
	VEC_EACH(a, &edit->assignments)
		if (a->heading->field && !strings_contain(&labels, a->heading->aspect))
			VEC_PUSH(&labels, a->heading->aspect);
	VEC_EACH(label, &labels)
		if (result == 0)
			result = edit_aspect(edit, *label, e);
	VEC_FREE(&labels);
	return result;
}
