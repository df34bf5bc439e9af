#include "access/grants.h"

#include "base/text.h"
#include "model/fact.h"
#include "model/urn.h"

const char *const privilege_names[] = {"SELECT", "INSERT", "UPDATE", "DELETE", NULL};

static void
make_key(struct buf *key, const char *writer, const char *grantee, const char *object)
{
	buf_clear(key);
	buf_add(key, writer, strlen(writer) + 1);
	buf_add(key, grantee, strlen(grantee) + 1);
	buf_add_text(key, object);
}

struct grant *
grants_find(struct grants *g, const char *writer, const char *grantee, const char *object)
{
	make_key(&g->key, writer, grantee, object);
	uint32_t number = keyset_find(&g->keys, g->key.data, g->key.len);

	return number == KEYSET_NONE || g->all.items[number].is_gone ? NULL : &g->all.items[number];
}

struct grant *
grants_add(struct grants *g, const char *writer, const char *grantee, const char *object)
{
	make_key(&g->key, writer, grantee, object);
	uint32_t number = keyset_add(&g->keys, g->key.data, g->key.len);

	if (number == g->all.count)
		*VEC_ADD(&g->all) = (struct grant){.writer = arena_strdup(&g->arena, writer),
		    .grantee = arena_strdup(&g->arena, grantee),
		    .object = arena_strdup(&g->arena, object)};
	struct grant *grant = &g->all.items[number];

	if (grant->is_gone)
		grant->privileges = 0;
	grant->is_gone = false;
	return grant;
}

static bool
is_subset(const struct grants *inner, struct grants *outer, const char *writer)
{
	VEC_EACH(grant, &inner->all) {
		if (grant->is_gone || !text_equal(grant->writer, writer))
			continue;
		const struct grant *same =
		    grants_find(outer, writer, grant->grantee, grant->object);

		if (!same || same->privileges != grant->privileges)
			return false;
	}
	return true;
}

bool
grants_agree(struct grants *a, struct grants *b, const char *writer)
{
	return is_subset(a, b, writer) && is_subset(b, a, writer);
}

void
grants_reach(
    const struct grants *g, const char *writer, const char *grantee, struct keyset *reached)
{
	keyset_add_text(reached, grantee);
	for (uint32_t before = 0; before < keyset_count(reached);) {
		before = keyset_count(reached);
		VEC_EACH(grant, &g->all)
			if (!grant->is_gone && grantee_is_role(grant->object) &&
			    text_equal(grant->writer, writer) &&
			    keyset_find_text(reached, grant->grantee) != KEYSET_NONE)
				keyset_add_text(reached, grant->object);
	}
}

bool
grants_turn_checking_on(const struct grants *g)
{
	VEC_EACH(grant, &g->all)
		if (!grant->is_gone && grant->privileges &&
		    text_equal(grant->writer, WRITER_MANUAL))
			return true;
	return false;
}

void
grants_free(struct grants *g)
{
	VEC_FREE(&g->all);
	keyset_free(&g->keys);
	buf_free(&g->key);
	arena_free(&g->arena);
	*g = (struct grants){0};
}

/* A dot comes before all else, so that a table's columns follow it at once. */
static int
compare_objects(const char *a, const char *b)
{
	while (*a && *a == *b) {
		a++;
		b++;
	}
	return (*a == '.' ? 1 : (unsigned char)*a) - (*b == '.' ? 1 : (unsigned char)*b);
}

static int
compare_grants(const void *left, const void *right)
{
	const struct grant *a = *(const struct grant *const *)left;
	const struct grant *b = *(const struct grant *const *)right;
	int order = strcmp(a->writer, b->writer);

	if (order == 0)
		order = strcmp(a->grantee, b->grantee);
	return order ? order : compare_objects(a->object, b->object);
}

void
grants_sort(const struct grants *g, grant_list *sorted)
{
	VEC_EACH(grant, &g->all)
		if (!grant->is_gone)
			VEC_PUSH(sorted, grant);
	VEC_SORT(sorted, compare_grants);
}

bool
grantee_is_role(const char *grantee)
{
	return text_starts(grantee, GRANTEE_ROLE);
}

const char *
grantee_name(const char *grantee)
{
	const char *colon = strchr(grantee, ':');

	return colon ? colon + 1 : "PUBLIC";
}

enum object_level
object_level_of(const char *object)
{
	enum object_level level = OBJECT_LEVEL_SOURCE;

	if (text_equal(object, OBJECT_ALL))
		return OBJECT_LEVEL_ALL;
	for (; *object; object++)
		level += *object == '.';
	return level;
}

bool
object_is_within(const char *inner, const char *outer)
{
	return text_is_within(inner, outer, '.');
}

const char *
object_part(struct arena *arena, const char *name)
{
	struct buf id = {0};

	urn_add_part(&id, name);
	const char *object = arena_strdup(arena, buf_text(&id));

	buf_free(&id);
	return object;
}
