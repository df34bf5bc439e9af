#include "sql/relation.h"

enum {
	LEAST_CAPACITY = 4,
};

struct relation *
relation_new(struct arena *arena, size_t capacity)
{
	struct relation *relation = arena_alloc(arena, sizeof *relation);

	relation->arena = arena;
	relation->capacity = (uint32_t)(capacity > LEAST_CAPACITY ? capacity : LEAST_CAPACITY);
	relation->columns = arena_alloc(arena, relation->capacity * sizeof *relation->columns);
	return relation;
}

struct relation *
relation_copy(struct arena *arena, const struct relation *relation)
{
	struct relation *copy = relation_new(arena, relation->count);

	COLUMN_EACH(column, relation)
		relation_add(copy, *column);
	copy->effects = relation->effects;
	copy->stars = relation->stars;
	return copy;
}

void
relation_add(struct relation *relation, struct column column)
{
	if (relation->count == relation->capacity) {
		const struct column *old = relation->columns;

		relation->capacity *= 2;
		relation->columns = arena_alloc(relation->arena, relation->capacity * sizeof *old);
		memcpy(relation->columns, old, relation->count * sizeof *old);
	}
	if (column_is_open(&column)) {
		if (relation->open_count++ == 0)
			relation->first_open = relation->count;
		relation->last_open = relation->count;
	}
	relation->columns[relation->count++] = column;
}

/*
 * Only the first column of a name takes a slot, or a name that is repeated would slow every search.
 * The others hang from it by these links, which follow the slots and count from 1, as they do.
 */
static uint32_t *
next_repeat(const struct relation *relation, uint32_t number)
{
	return &relation->slots[relation->slot_count + number - 1];
}

static void
index_column(struct relation *relation, uint32_t number)
{
	const struct word *name = relation->columns[number - 1].name;
	uint32_t mask = relation->slot_count - 1;
	uint32_t i = name->lower->hash;

	while (relation->slots[i & mask] &&
	    relation->columns[relation->slots[i & mask] - 1].name != name)
		i++;
	uint32_t *link = &relation->slots[i & mask];

	if (*link)
		link = next_repeat(relation, *link);
	*next_repeat(relation, number) = *link;
	*link = number;
}

static void
update_index(struct relation *relation)
{
	if (!relation->slots || relation->slot_count < 2 * relation->capacity) {
		for (relation->slot_count = 1; relation->slot_count < 2 * relation->capacity;)
			relation->slot_count *= 2;
		size_t count = (size_t)relation->slot_count + relation->slot_count / 2;

		relation->slots = arena_alloc(relation->arena, count * sizeof *relation->slots);
		relation->indexed = 0;
	}
	for (; relation->indexed < relation->count; relation->indexed++) {
		if (relation->columns[relation->indexed].name)
			index_column(relation, relation->indexed + 1);
	}
}

/* What a value merely names, so that SELECT a, a gives the same thing twice. */
static const struct value *
value_bare(const struct value *value)
{
	bool only_names =
	    value && !value->table && value->kind == SQL_IDENTITY && value->count == 1;

	return only_names ? value->inputs[0] : value;
}

static bool
has_rival(const struct relation *relation, const struct column *first)
{
	uint32_t number = (uint32_t)(first - relation->columns) + 1;

	while ((number = *next_repeat(relation, number))) {
		if (value_bare(relation->columns[number - 1].value) != value_bare(first->value))
			return true;
	}
	return false;
}

struct column *
relation_find(struct relation *relation, const struct word *name, bool *is_ambiguous)
{
	struct column *found = NULL;

	if (relation->indexed < relation->count || !relation->slots)
		update_index(relation);
	uint32_t mask = relation->slot_count - 1;

	for (uint32_t i = name->lower->hash; relation->slots[i & mask]; i++) {
		struct column *column = &relation->columns[relation->slots[i & mask] - 1];

		if (column->name->lower == name->lower && (!found || column->name == name))
			found = column;
	}
	if (is_ambiguous && found && has_rival(relation, found))
		*is_ambiguous = true;
	return found;
}

const struct column *
relation_at(const struct relation *relation, size_t position, size_t width)
{
	if (!relation->open_count || position < relation->first_open)
		return position < relation->count ? &relation->columns[position] : NULL;
	size_t from_end = width - position;

	if (from_end < relation->count - relation->last_open)
		return &relation->columns[relation->count - from_end];
	const struct column *open = &relation->columns[relation->first_open];

	return relation->open_count == 1 && open->stretches ? open : NULL;
}
