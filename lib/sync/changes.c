#include "sync/changes.h"

#include "base/keyset.h"
#include "base/text.h"
#include "io/json_write.h"

#define NONE SIZE_MAX

struct column {
	const struct json *value;
	const char *name;
	bool is_partition_key;
	size_t partner; /* its place in the other schema, or NONE */
	bool stays;     /* in the longest run of columns that keep their order */
};

typedef VEC(struct column) column_list;

struct comparison {
	struct buf *out;
	const char *column; /* whose fields are compared, or NULL */
	struct buf path;
};

static void
open_change(const struct comparison *c, const char *change)
{
	json_open_object(c->out, NULL);
	json_put_text(c->out, "change", change);
	json_put_text(c->out, "column", c->column);
}

static void
put_values(const struct comparison *c, const struct json *from, const struct json *to)
{
	json_put_value(c->out, "from", from);
	json_put_value(c->out, "to", to);
	json_close_object(c->out);
}

static const char *
word_for(const struct comparison *c)
{
	static const char *const words[][2] = {
	    {"type", "retyped"}, {"comment", "comment"}, {"name", "respelt"}};

	for (size_t i = 0; c->column && i < COUNT_OF(words); i++)
		if (text_equal(buf_text(&c->path), words[i][0]))
			return words[i][1];
	return NULL;
}

static void compare_objects(struct comparison *c, const struct json *old, const struct json *new);

static void
compare_field(struct comparison *c, const char *key, const struct json *old, const struct json *new)
{
	size_t outer_len = c->path.len;

	if (json_equal(old, new))
		return;
	buf_printf(&c->path, "%s%s", outer_len ? "." : "", key);
	if ((!old || old->type == JSON_OBJECT) && (!new || new->type == JSON_OBJECT) &&
	    (json_first(old) || json_first(new))) {
		compare_objects(c, old, new);
	} else {
		const char *word = word_for(c);

		open_change(c, word ? word : "changed");
		json_put_text(c->out, "field", word ? NULL : buf_text(&c->path));
		put_values(c, old, new);
	}
	buf_set_len(&c->path, outer_len);
}

/* The order in which json_normalize leaves members. */
static int
compare_keys(const char *a, const char *b)
{
	int left = text_equal(a, "name") ? 0 : 2 - text_equal(a, "type");
	int right = text_equal(b, "name") ? 0 : 2 - text_equal(b, "type");

	return left != right ? left - right : strcmp(a, b);
}

static void
compare_objects(struct comparison *c, const struct json *old, const struct json *new)
{
	old = json_first(old);
	new = json_first(new);
	while (old || new) {
		int order =
		    old && new ? compare_keys(old->key, new->key) : (new != NULL) - (old != NULL);

		if (old && order <= 0) {
			compare_field(c, old->key, old, order == 0 ? new : NULL);
			old = old->next;
		} else if (new) {
			compare_field(c, new->key, NULL, new);
		}
		if (new &&order >= 0)
			new = new->next;
	}
}

/* Takes the columns out of the schema. */
static column_list
take_columns(struct json *schema)
{
	const struct json *lists[] = {
	    json_remove(schema, "columns"), json_remove(schema, "partition_keys")};
	column_list columns = {0};

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		JSON_EACH(value, lists[i])
			if (json_get_text(value, "name"))
				VEC_PUSH(&columns,
				    ((struct column){
					value, json_get_text(value, "name"), i == 1, NONE, false}));
	return columns;
}

static uint32_t
number_name(struct keyset *names, struct buf *scratch, const char *name, bool fold)
{
	buf_clear(scratch);
	if (fold)
		text_add_lower(scratch, name, strlen(name));
	return keyset_add_text(names, fold ? buf_text(scratch) : name);
}

static void
pair_columns(const column_list *old, const column_list *new, bool fold)
{
	struct keyset names = {0};
	struct buf scratch = {0};
	VEC(size_t) places = {0};

	for (size_t i = 0; i < old->count; i++)
		if (number_name(&names, &scratch, old->items[i].name, fold) == places.count)
			VEC_PUSH(&places, i);
	for (size_t i = 0; i < new->count; i++) {
		uint32_t number = number_name(&names, &scratch, new->items[i].name, fold);

		if (number >= places.count || old->items[places.items[number]].partner != NONE)
			continue;
		new->items[i].partner = places.items[number];
		old->items[places.items[number]].partner = i;
	}
	keyset_free(&names);
	buf_free(&scratch);
	VEC_FREE(&places);
}

/* So one column that moves to the front is one change, and not a change of all the others. */
static void
mark_longest_run(const column_list *new)
{
	size_t *tails = mem_alloc(new->count * sizeof *tails); /* the best end for each length */
	size_t *previous = mem_alloc(new->count * sizeof *previous);
	size_t length = 0;

	for (size_t i = 0; i < new->count; i++) {
		size_t low = 0;

		if (new->items[i].partner == NONE)
			continue;
		for (size_t high = length; low < high;) {
			size_t middle = (low + high) / 2;

			if (new->items[tails[middle]].partner < new->items[i].partner)
				low = middle + 1;
			else
				high = middle;
		}
		previous[i] = low ? tails[low - 1] : NONE;
		tails[low] = i;
		length += low == length;
	}
	for (size_t i = length ? tails[length - 1] : NONE; i != NONE; i = previous[i])
		new->items[i].stays = true;
	free(tails);
	free(previous);
}

static void
put_column(struct comparison *c, const char *change, const struct column *column, size_t place)
{
	c->column = column->name;
	open_change(c, change);
	json_put_value(c->out, "type", json_get(column->value, "type"));
	json_put_int(c->out, "position", (int64_t)place + 1);
	if (column->is_partition_key)
		json_put_bool(c->out, "partition_key", true);
	json_close_object(c->out);
}

static void
compare_column(struct comparison *c, const struct column *old, const struct column *new)
{
	c->column = new->name;
	compare_objects(c, old->value, new->value);
	if (new->stays && old->is_partition_key == new->is_partition_key)
		return;
	open_change(c, "moved");
	json_put_int(c->out, "from", (int64_t) new->partner + 1);
	json_put_int(c->out, "to", (int64_t)old->partner + 1);
	if (old->is_partition_key != new->is_partition_key)
		json_put_bool(c->out, "partition_key", new->is_partition_key);
	json_close_object(c->out);
}

static void
compare_columns(struct comparison *c, struct json *old_schema, struct json *new_schema, bool fold)
{
	column_list old = take_columns(old_schema);
	column_list new = take_columns(new_schema);

	pair_columns(&old, &new, fold);
	mark_longest_run(&new);
	for (size_t i = 0; i < old.count; i++)
		if (old.items[i].partner == NONE)
			put_column(c, "dropped", &old.items[i], i);
	for (size_t i = 0; i < new.count; i++) {
		if (new.items[i].partner < old.count)
			compare_column(c, &old.items[new.items[i].partner], &new.items[i]);
		else
			put_column(c, "added", &new.items[i], i);
	}
	c->column = NULL;
	VEC_FREE(&old);
	VEC_FREE(&new);
}

void
changes_put(struct buf *out, const struct fact *fact, const char *old_value, bool fold)
{
	struct comparison c = {.out = out};
	struct arena arena = {0};
	struct json *old = json_of(&arena, old_value);
	struct json *new = json_of(&arena, fact->value);

	json_open_array(out, "changes");
	if (json_is(old, JSON_OBJECT) && json_is(new, JSON_OBJECT)) {
		if (!fact_is_relation(fact) && text_equal(fact->label, "schema"))
			compare_columns(&c, old, new, fold);
		compare_objects(&c, old, new);
	}
	json_close_array(out);
	buf_free(&c.path);
	arena_free(&arena);
}
