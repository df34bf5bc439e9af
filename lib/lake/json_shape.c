#include "lake/json_shape.h"

#include "base/text.h"
#include "lake/sample.h"

/* What has been seen at one place in the rows. As a link, 0 is none. */
struct shape_node {
	const char *name;             /* NULL for an array's items and a map's values */
	enum lake_kind container;     /* array or struct; void if it has held neither */
	const struct lake_type *type; /* of its scalars */
	uint32_t first_child;
	uint32_t next;
	uint32_t child_count;
	uint32_t usual_next; /* the member that followed it last time, which saves most look-ups */
	uint32_t usual_first;
};

static void observe(struct json_shape *s, uint32_t number, const struct json *value, int depth);

static const struct lake_type *
unite(struct arena *arena, const struct lake_type *a, const struct lake_type *b)
{
	struct error ignored; /* scalars always merge */

	return a == b ? a : lake_type_merge(arena, a, b, LAKE_RULES_JSON, &ignored);
}

/* Finds or adds a child. */
static uint32_t
child_of(struct json_shape *s, uint32_t parent, const char *name)
{
	buf_clear(&s->key);
	buf_add(&s->key, &parent, sizeof parent);
	if (name)
		text_add_folded(&s->key, name, strlen(name) + 1);
	uint32_t number = keyset_add(&s->places, s->key.data, s->key.len);

	if (number < s->nodes.count)
		return number;
	struct shape_node node = {.name = arena_keep(s->arena, name),
	    .type = lake_primitive(LAKE_VOID),
	    .next = s->nodes.items[parent].first_child};

	VEC_PUSH(&s->nodes, node);
	s->nodes.items[parent].first_child = number;
	s->nodes.items[parent].child_count++;
	s->is_too_wide |=
	    number > LAKE_MAX_MEMBERS || s->nodes.items[0].child_count > LAKE_MAX_TEXT_COLUMNS;
	return number;
}

static void
observe_members(struct json_shape *s, uint32_t parent, const struct json *object, int depth)
{
	uint32_t previous = 0;

	JSON_EACH(member, object) {
		const struct shape_node *nodes = s->nodes.items;
		uint32_t child = previous ? nodes[previous].usual_next : nodes[parent].usual_first;

		if (s->is_too_wide)
			return;
		/* Past so many, the names are data, and one child takes all further values. */
		if (parent && nodes[parent].child_count > LAKE_MOST_JSON_NAMES) {
			observe(s, child_of(s, parent, NULL), member, depth + 1);
			continue;
		}
		if (!child || !text_equal(nodes[child].name, member->key))
			child = child_of(s, parent, member->key);
		if (previous)
			s->nodes.items[previous].usual_next = child;
		else
			s->nodes.items[parent].usual_first = child;
		observe(s, child, member, depth + 1);
		previous = child;
	}
}

static const struct lake_type *
scalar_type(struct arena *arena, const struct json *value)
{
	if (value->type != JSON_NUMBER)
		return lake_primitive(value->type == JSON_BOOL ? LAKE_BOOLEAN : LAKE_STRING);
	if (strpbrk(value->text, ".eE"))
		return lake_primitive(LAKE_DOUBLE);
	return sample_integer_type(arena, value->text, LAKE_BIGINT);
}

static void
observe(struct json_shape *s, uint32_t number, const struct json *value, int depth)
{
	struct shape_node *node = &s->nodes.items[number];
	enum lake_kind container = value->type == JSON_ARRAY ? LAKE_ARRAY : LAKE_STRUCT;

	if (value->type == JSON_NULL || node->type->kind == LAKE_STRING)
		return;
	if (value->type == JSON_STRING && value->len == 0)
		return;
	if (value->type < JSON_ARRAY) {
		node->type = unite(s->arena, node->type, scalar_type(s->arena, value));
	} else if (node->container && node->container != container) {
		node->type = lake_primitive(LAKE_STRING);
	} else if (depth >= LAKE_MAX_DEPTH) {
		s->is_too_deep = true;
	} else if (container == LAKE_STRUCT) {
		node->container = container;
		observe_members(s, number, value, depth);
	} else {
		node->container = container;
		uint32_t items = node->first_child ? node->first_child : child_of(s, number, NULL);

		JSON_EACH(item, value)
			observe(s, items, item, depth + 1);
	}
}

int
json_shape_add(struct json_shape *s, const struct json *row, struct error *e)
{
	if (s->nodes.count == 0) {
		VEC_ADD(&s->nodes)->type = lake_primitive(LAKE_VOID);
		keyset_add_text(&s->places, "");
	}
	observe(s, 0, row, 0);
	if (s->is_too_wide)
		return error_set(e, E_INPUT,
		    "its rows pass the limit of %d columns or %d names in all",
		    LAKE_MAX_TEXT_COLUMNS, LAKE_MAX_MEMBERS);
	if (s->is_too_deep)
		lake_fail_too_deep(e);
	return s->is_too_deep ? -1 : 0;
}

static const struct lake_type *type_of(const struct json_shape *s, uint32_t number);

static const struct lake_type *
object_type(const struct json_shape *s, const struct shape_node *node, bool is_map)
{
	const struct lake_type *type;
	lake_members members = {0};

	for (uint32_t child = node->first_child; child; child = s->nodes.items[child].next) {
		struct lake_member member = {s->nodes.items[child].name, type_of(s, child), NULL};

		VEC_PUSH(&members, member);
	}
	if (is_map) {
		type = lake_map_of_json(s->arena, members.items, members.count);
	} else {
		VEC_SORT(&members, lake_members_compare);
		type = lake_compound(s->arena, LAKE_STRUCT, members.items, members.count);
	}
	VEC_FREE(&members);
	return type;
}

static const struct lake_type *
type_of(const struct json_shape *s, uint32_t number)
{
	const struct shape_node *node = &s->nodes.items[number];

	if (!node->container)
		return node->type;
	if (node->type->kind != LAKE_VOID)
		return lake_primitive(LAKE_STRING);
	if (node->container == LAKE_ARRAY)
		return lake_array(s->arena, type_of(s, node->first_child));
	return object_type(s, node, number && node->child_count > LAKE_MOST_JSON_NAMES);
}

const struct lake_type *
json_shape_type(const struct json_shape *s)
{
	return s->nodes.count ? type_of(s, 0) : NULL;
}

void
json_shape_free(struct json_shape *s)
{
	VEC_FREE(&s->nodes);
	keyset_free(&s->places);
	buf_free(&s->key);
}
