/* Puts rows together from their leaves, by the levels of definition and repetition. */
#include "lake/parquet_rows.h"

#include "base/text.h"
#include "lake/parquet_pages.h"

enum {
	MOST_LEAVES = 1000,
	MOST_ROW_VALUES = 1000000,
	MOST_ROW_BYTES = 256 << 20,
	MOST_VALUES_A_BYTE = 256,
	MOST_VALUES_FOR_NOTHING = 100000,
};

/* A node of the schema that has wanted leaves: the cursors from `first` up to `end`. */
struct node {
	const struct parquet_element *element;
	size_t first;
	size_t end;
	struct node *children;
	struct node *next;
};

struct leaf {
	const char *path;
	struct parquet_cursor cursor;
};

struct parquet_rows {
	const struct lake_file *file;
	struct arena arena;
	struct parquet_footer footer;
	const struct node *root; /* NULL if nothing is wanted */
	VEC(struct leaf) leaves;
	int64_t allowance;
	size_t next_group;
	int64_t left_in_group;

	/* Of the row being read. */
	struct arena *row_arena;
	size_t row_values;
	size_t row_bytes;
	struct error *error;
};

static bool
is_wanted(const char *const *wanted, const char *path, bool is_group)
{
	for (; *wanted; wanted++)
		if (text_is_within(path, *wanted, '.') ||
		    (is_group && text_is_within(*wanted, path, '.')))
			return true;
	return false;
}

static struct node *
choose(struct parquet_rows *r, const struct parquet_element *element, const char *path,
    const char *const *wanted)
{
	struct node *node = arena_alloc(&r->arena, sizeof *node);
	struct node **last = &node->children;

	node->element = element;
	node->first = r->leaves.count;
	if (element->physical != PARQUET_GROUP && *path)
		*VEC_ADD(&r->leaves) = (struct leaf){
		    path, {.file = r->file, .leaf = element, .allowance = &r->allowance}};
	for (size_t i = 0; i < element->child_count && r->leaves.count <= MOST_LEAVES; i++) {
		const struct parquet_element *child = &element->children[i];
		const char *child_path =
		    arena_printf(&r->arena, "%.200s%s%s", path, *path ? "." : "", child->name);

		if (is_wanted(wanted, child_path, child->physical == PARQUET_GROUP) &&
		    (*last = choose(r, child, child_path, wanted)))
			last = &(*last)->next;
	}
	node->end = r->leaves.count;
	return node->end > node->first ? node : NULL;
}

struct parquet_rows *
parquet_rows_open(const struct lake_file *file, const char *const *wanted, struct error *e)
{
	struct parquet_rows *r = mem_alloc(sizeof *r);

	r->file = file;
	if (parquet_footer_read(file, &r->arena, &r->footer, e) == 0) {
		r->allowance = MOST_VALUES_FOR_NOTHING + file->size * MOST_VALUES_A_BYTE;
		r->root = choose(r, &r->footer.root, "", wanted);
		if (r->leaves.count <= MOST_LEAVES)
			return r;
		error_fill(e, E_INPUT, "the columns to read pass the limit of %d", MOST_LEAVES);
	}
	parquet_rows_close(r);
	return NULL;
}

static int
advance_leaves(struct parquet_rows *r, const struct node *node)
{
	for (struct leaf *l = r->leaves.items + node->first; l < r->leaves.items + node->end; l++)
		if (parquet_cursor_advance(&l->cursor, r->error) < 0)
			return error_wrap(r->error, "column \"%s\"", l->path);
	return 0;
}

/* In these functions a null is NULL. */
static int read_field(struct parquet_rows *r, const struct node *node, struct json **value);

static int
read_leaf(struct parquet_rows *r, const struct node *node, struct json **value)
{
	const struct leaf *leaf = &r->leaves.items[node->first];
	const struct parquet_cursor *c = &leaf->cursor;

	if (c->at_end || c->definition != (uint32_t)node->element->definition_level)
		return error_set(r->error, E_INPUT, "column \"%s\" lacks a value", leaf->path);
	if (node->element->physical == PARQUET_BYTE_ARRAY) {
		size_t len = (size_t)(c->value.text.end - c->value.text.at);

		*value = json_new(r->row_arena, JSON_STRING);
		(*value)->text = arena_copy(r->row_arena, c->value.text.at, len);
		(*value)->len = (uint32_t)len;
		r->row_bytes += len;
	} else {
		*value = json_new_int(r->row_arena, c->value.number);
	}
	return advance_leaves(r, node);
}

static struct json *
or_null(struct parquet_rows *r, struct json *value)
{
	return value ? value : json_new(r->row_arena, JSON_NULL);
}

/* Turns the array of a map's entries into an object. */
static struct json *
as_map(struct parquet_rows *r, const struct parquet_element *entry, const struct json *entries)
{
	struct json *map = json_new(r->row_arena, JSON_OBJECT);

	JSON_EACH(pair, entries) {
		const struct json *key = json_get(pair, entry->children[0].name);

		if (key && key->type < JSON_ARRAY)
			json_append(
			    map, key->text, or_null(r, json_remove(pair, entry->children[1].name)));
	}
	return map;
}

/* Each element of a list stands in a group of its own, but in the lists of early writers. */
static struct json *
as_list(struct parquet_rows *r, const struct parquet_element *holder, struct json *items)
{
	if (holder->child_count != 1 || text_equal(holder->name, "array") ||
	    strstr(holder->name, "_tuple"))
		return items;
	struct json *list = json_new(r->row_arena, JSON_ARRAY);

	JSON_EACH(item, items)
		json_append(list, NULL, or_null(r, json_first(item)));
	return list;
}

static int
read_group(struct parquet_rows *r, const struct node *node, struct json **value)
{
	const struct parquet_element *element = node->element;
	const struct parquet_element *only = element->child_count == 1 ? element->children : NULL;

	*value = json_new(r->row_arena, JSON_OBJECT);
	for (const struct node *child = node->children; child; child = child->next) {
		struct json *member = NULL;

		if (read_field(r, child, &member) < 0)
			return -1;
		if (member)
			json_append(*value, child->element->name, member);
	}
	if (!only || only->repetition != PARQUET_REPEATED)
		return 0;
	if (element->logical == PARQUET_AS_MAP && only->child_count == 2)
		*value = as_map(r, only, json_first(*value));
	else if (element->logical == PARQUET_AS_LIST)
		*value = as_list(r, only, json_first(*value));
	return 0;
}

static int
read_present(struct parquet_rows *r, const struct node *node, struct json **value)
{
	if (++r->row_values > MOST_ROW_VALUES || r->row_bytes > MOST_ROW_BYTES)
		return error_set(r->error, E_INPUT, "a row passes the limit of %d values or %d MiB",
		    MOST_ROW_VALUES, MOST_ROW_BYTES >> 20);
	return node->children ? read_group(r, node, value) : read_leaf(r, node, value);
}

/* The first leaf tells whether a node is there, and whether it is there once more. */
static int
read_field(struct parquet_rows *r, const struct node *node, struct json **value)
{
	const struct parquet_cursor *lead = &r->leaves.items[node->first].cursor;
	bool is_repeated = node->element->repetition == PARQUET_REPEATED;

	*value = is_repeated ? json_new(r->row_arena, JSON_ARRAY) : NULL;
	if (lead->definition < (uint32_t)node->element->definition_level)
		return advance_leaves(r, node);
	if (!is_repeated)
		return read_present(r, node, value);
	do {
		struct json *item = NULL;

		if (read_present(r, node, &item) < 0)
			return -1;
		json_append(*value, NULL, or_null(r, item));
	} while (!lead->at_end && lead->repetition >= (uint32_t)node->element->repetition_level);
	return 0;
}

static int
start_group(struct parquet_rows *r, const struct parquet_row_group *group)
{
	r->left_in_group = group->rows;
	VEC_EACH(l, &r->leaves)
		if (group->rows > 0 &&
		    parquet_cursor_start(
			&l->cursor, &group->chunks[l->cursor.leaf->leaf], r->error) < 0)
			return error_wrap(r->error, "column \"%s\"", l->path);
	return 0;
}

int
parquet_rows_next(struct parquet_rows *r, struct arena *arena, struct json **row, struct error *e)
{
	r->row_arena = arena;
	r->row_values = r->row_bytes = 0;
	r->error = e;
	while (r->left_in_group <= 0) {
		if (!r->root || r->next_group == r->footer.row_group_count)
			return 0;
		if (start_group(r, &r->footer.row_groups[r->next_group++]) < 0)
			return -1;
	}
	if (read_group(r, r->root, row) < 0)
		return -1;
	r->left_in_group--;
	VEC_EACH(l, &r->leaves)
		if (l->cursor.repetition > 0 || (r->left_in_group == 0 && !l->cursor.at_end))
			return error_set(
			    e, E_INPUT, "column \"%s\" has values that belong to no row", l->path);
	return 1;
}

void
parquet_rows_close(struct parquet_rows *r)
{
	if (!r)
		return;
	VEC_EACH(l, &r->leaves)
		parquet_cursor_free(&l->cursor);
	VEC_FREE(&r->leaves);
	arena_free(&r->arena);
	free(r);
}
