#include "lake/type.h"

#include "base/text.h"

const struct lake_type *
lake_primitive(enum lake_kind kind)
{
	static const struct lake_type primitives[] = {{.kind = LAKE_VOID}, {.kind = LAKE_BOOLEAN},
	    {.kind = LAKE_TINYINT}, {.kind = LAKE_SMALLINT}, {.kind = LAKE_INT},
	    {.kind = LAKE_BIGINT}, {.kind = LAKE_FLOAT}, {.kind = LAKE_DOUBLE},
	    {.kind = LAKE_STRING}, {.kind = LAKE_BINARY}, {.kind = LAKE_DATE},
	    {.kind = LAKE_TIMESTAMP}, {.kind = LAKE_TIMESTAMP_NTZ}};

	return &primitives[kind];
}

static const struct lake_type *
keep(struct arena *arena, struct lake_type type)
{
	return memcpy(arena_take(arena, sizeof type), &type, sizeof type);
}

const struct lake_type *
lake_sized(struct arena *arena, enum lake_kind kind, int precision, int scale)
{
	return keep(
	    arena, (struct lake_type){.kind = kind, .precision = precision, .scale = scale});
}

const struct lake_type *
lake_other(struct arena *arena, const char *spelling)
{
	return keep(arena,
	    (struct lake_type){.kind = LAKE_OTHER, .spelling = arena_strdup(arena, spelling)});
}

const struct lake_type *
lake_compound(
    struct arena *arena, enum lake_kind kind, const struct lake_member *members, size_t count)
{
	size_t size = count * sizeof *members;
	const struct lake_member *copy =
	    count ? memcpy(arena_take(arena, size), members, size) : NULL;

	return keep(arena, (struct lake_type){.kind = kind, .members = copy, .count = count});
}

const struct lake_type *
lake_array(struct arena *arena, const struct lake_type *element)
{
	return lake_compound(arena, LAKE_ARRAY, &(struct lake_member){.type = element}, 1);
}

const struct lake_type *
lake_map(struct arena *arena, const struct lake_type *key, const struct lake_type *value)
{
	const struct lake_member members[] = {{.type = key}, {.type = value}};

	return lake_compound(arena, LAKE_MAP, members, COUNT_OF(members));
}

const struct lake_type *
lake_type_copy(struct arena *arena, const struct lake_type *type)
{
	if (type->kind <= LAKE_TIMESTAMP_NTZ)
		return lake_primitive(type->kind);
	struct lake_type copy = *type;
	struct lake_member *members = arena_take(arena, type->count * sizeof *members);

	for (size_t i = 0; i < type->count; i++) {
		members[i].name = arena_keep(arena, type->members[i].name);
		members[i].type = lake_type_copy(arena, type->members[i].type);
		members[i].comment = arena_keep(arena, type->members[i].comment);
	}
	copy.members = members;
	copy.spelling = arena_keep(arena, type->spelling);
	return keep(arena, copy);
}

const struct lake_member *
lake_member_find(const struct lake_type *type, const char *name)
{
	const struct lake_member *found = NULL;
	struct buf wanted = {0};
	struct buf folded = {0};

	if (type->kind != LAKE_STRUCT)
		return NULL;
	for (size_t i = 0; i < type->count; i++)
		if (text_equal(type->members[i].name, name))
			return &type->members[i];
	text_add_folded(&wanted, name, strlen(name));
	for (size_t i = 0; !found && i < type->count; i++) {
		buf_clear(&folded);
		text_add_folded(&folded, type->members[i].name, strlen(type->members[i].name));
		if (text_equal(buf_text(&folded), buf_text(&wanted)))
			found = &type->members[i];
	}
	buf_free(&wanted);
	buf_free(&folded);
	return found;
}

/* Returns NULL for a type that holds nothing. */
static const struct lake_type *
settle(struct arena *arena, const struct lake_type *type)
{
	lake_members kept = {0};

	if (type->kind < LAKE_ARRAY)
		return type->kind == LAKE_VOID ? lake_primitive(LAKE_STRING) : type;
	for (size_t i = 0; i < type->count; i++) {
		struct lake_member member = type->members[i];

		member.type = settle(arena, member.type);
		if (member.type)
			VEC_PUSH(&kept, member);
	}
	bool is_whole = type->kind == LAKE_STRUCT ? kept.count > 0 : kept.count == type->count;

	type = is_whole ? lake_compound(arena, type->kind, kept.items, kept.count) : NULL;
	VEC_FREE(&kept);
	return type;
}

const struct lake_type *
lake_type_settle(struct arena *arena, const struct lake_type *type)
{
	type = settle(arena, type);
	return type ? type : lake_compound(arena, LAKE_STRUCT, NULL, 0);
}

void
lake_fail_too_deep(struct error *e)
{
	error_fill(e, E_INPUT, "types are nested beyond the limit of %d", LAKE_MAX_DEPTH);
}

int64_t
lake_estimate_rows(int64_t rows, int64_t seen, int64_t size)
{
	double estimate = seen > 0 ? (double)rows * (double)size / (double)seen : 0;

	return estimate < (double)LAKE_MAX_FILE_ROWS ? (int64_t)estimate : LAKE_MAX_FILE_ROWS;
}
