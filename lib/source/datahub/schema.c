/* DataHub lists every member of a struct as a field. Here they lie in their column's type. */
#include <strings.h>

#include "source/datahub/hub.h"

enum {
	DEEPEST_MEMBER = 60,
};

struct member {
	const char *name;
	const struct json *field; /* NULL if only the paths of its members name it */
	struct member *first;
	struct member *last;
	struct member *next;
};

struct tree {
	struct member root;
	struct keyset keys; /* a parent's address, and a name */
	VEC(struct member *) members;
};

static struct member *
member_of(struct hub *h, struct tree *tree, struct member *parent, const char *name)
{
	uint32_t number =
	    keyset_add_text(&tree->keys, arena_printf(&h->scratch, "%p %s", (void *)parent, name));

	if (number < tree->members.count)
		return tree->members.items[number];
	struct member *member = arena_alloc(&h->scratch, sizeof *member);

	member->name = name;
	*(parent->last ? &parent->last->next : &parent->first) = member;
	parent->last = member;
	VEC_PUSH(&tree->members, member);
	return member;
}

/* The branches of a union have one path here, and the first stands for all. */
static void
add_field(struct hub *h, struct tree *tree, const struct json *field)
{
	const char *path = json_get_text(field, "fieldPath");
	const char *part = hub_field_part(h, path);
	struct member *member = &tree->root;
	struct urn names = {0};

	datahub_take_field_path(&h->scratch, h->platform, path ? path : "", &names);
	for (size_t i = 0; member && i < names.count; i++)
		if (!names.parts[i][0] || i == DEEPEST_MEMBER)
			member = NULL;
	for (size_t i = 0; member && i < names.count; i++)
		member = member_of(h, tree, member, names.parts[i]);
	if (!member || member->field) {
		hub_count_gap(
		    h, member ? "branches of unions" : "fields that have no name here", "");
		return;
	}
	member->field = field;
	if (part)
		hub_take_labels(h, part, field);
	if (part && names.count > 1)
		hub_set(h, part, "properties", "description", json_get_text(field, "description"));
}

static bool
is_of_type(const struct json *field, const char *type)
{
	const struct json *choice = json_first(json_get(json_get(field, "type"), "type"));

	return choice && choice->key && strstr(choice->key, type);
}

static void
add_name(struct buf *out, const char *name)
{
	bool is_plain = !strpbrk(name, "`<>(),: ");

	buf_add_text(out, is_plain ? "" : "`");
	for (const char *c = name; *c; c++) {
		if (*c == '`')
			buf_add_char(out, '`');
		buf_add_char(out, *c);
	}
	buf_add_text(out, is_plain ? ":" : "`:");
}

/* A native type stays if it spells its members as Hive does. */
static void
add_type(struct buf *out, const struct member *member)
{
	const char *native = json_get_text(member->field, "nativeDataType");

	if (!member->first ||
	    (native && strcasestr(native, "struct<") && strchr(native, ':') &&
		strncasecmp(native, "union", strlen("union")) != 0)) {
		buf_add_text(out, native ? native : "");
		return;
	}
	bool is_map = is_of_type(member->field, "MapType");
	bool is_array = is_of_type(member->field, "ArrayType");

	buf_add_text(out, is_map ? "map<string," : "");
	buf_add_text(out, is_array ? "array<struct<" : "struct<");
	for (const struct member *inner = member->first; inner; inner = inner->next) {
		add_name(out, inner->name);
		add_type(out, inner);
		buf_add_text(out, inner->next ? "," : "");
	}
	buf_add_text(out, is_map || is_array ? ">>" : ">");
}

static struct json *
describe(struct hub *h, const struct member *member)
{
	struct json *column = json_new(&h->scratch, JSON_OBJECT);
	const char *comment = json_get_text(member->field, "description");
	struct buf type = {0};

	add_type(&type, member);
	json_set(column, "name", json_new_text(&h->scratch, member->name));
	if (type.len)
		json_set(column, "type",
		    json_new_text(&h->scratch, arena_strdup(&h->scratch, type.data)));
	if (comment && *comment)
		json_set(column, "comment", json_new_text(&h->scratch, comment));
	buf_free(&type);
	return column;
}

static void
take_foreign_keys(struct hub *h, const struct json *value)
{
	JSON_EACH(key, json_get(value, "foreignKeys")) {
		const struct json *held = json_first(json_get(key, "foreignFields"));

		JSON_EACH(holder, json_get(key, "sourceFields")) {
			if (!held)
				break;
			declared_put(
			    &h->edges, "references", hub_end(h, held), hub_end(h, holder), NULL);
			held = held->next;
		}
	}
}

void
hub_take_schema(struct hub *h, const struct json *value)
{
	struct json *columns = json_new(&h->scratch, JSON_ARRAY);
	struct json *keys = json_new(&h->scratch, JSON_ARRAY);
	struct tree tree = {0};

	JSON_EACH(field, json_get(value, "fields"))
		add_field(h, &tree, field);
	for (const struct member *member = tree.root.first; member; member = member->next)
		json_append(
		    json_is_true(json_get(member->field, "isPartitioningKey")) ? keys : columns,
		    NULL, describe(h, member));
	if (tree.root.first && !json_get(hub_draft(h, "", "schema"), "columns")) {
		json_append(hub_draft(h, "", "schema"), "columns", columns);
		if (keys->len)
			json_append(hub_draft(h, "", "schema"), "partition_keys", keys);
	}
	keyset_free(&tree.keys);
	VEC_FREE(&tree.members);
	take_foreign_keys(h, value);
}
