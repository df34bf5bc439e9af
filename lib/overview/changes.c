/* What has happened to the subject, in words, the newest first. */
#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "overview/gather.h"
#include "store/versions.h"

enum {
	MOST_CHANGES = 100,
	LONGEST_QUOTED = 60,
};

/* These change by themselves every day, and would bury the rest. */
static const char *const unreported[] = {
    "stats", "usage", "parse", "profile", "querylog", "queries", NULL};

struct change {
	int64_t revision;
	size_t order;
	const char *writer;
	const char *what;
};

/* The past of all subjects. */
struct annals {
	version_list names;
	version_list aspects;
	struct keyset revisions; /* whose loads have been read */
	VEC(struct loading {
		int64_t time;
		const char *source;
	})
	loads;
};

struct story {
	struct gather *g;
	struct annals *annals;
	struct change now; /* the revision and writer of what is being told */
	VEC(struct change) changes;
};

static void
tell(struct story *s, const char *what)
{
	s->now.order = s->changes.count;
	s->now.what = what;
	VEC_PUSH(&s->changes, s->now);
}

/* NULL for what is too long to quote. */
static const char *
quote(struct gather *g, const struct json *value)
{
	buf_clear(&g->text);
	if (json_text(value))
		buf_add_text(&g->text, value->text);
	else if (!json_text(json_first(value)))
		json_put_value(&g->text, NULL, value);
	else
		JSON_EACH(item, value)
			buf_printf(&g->text, "%s%s", g->text.len ? ", " : "",
			    json_text(item) ? item->text : "…");
	return value->type == JSON_OBJECT || g->text.len > LONGEST_QUOTED
	    ? NULL
	    : arena_strdup(g->arena, buf_text(&g->text));
}

static void
tell_value(struct story *s, const char *name, const struct json *old, const struct json *new)
{
	struct arena *arena = s->g->arena;

	old = json_is(old, JSON_NULL) ? NULL : old;
	new = json_is(new, JSON_NULL) ? NULL : new;
	if (json_equal(old, new))
		return;
	const char *from = old ? quote(s->g, old) : NULL;
	const char *to = new ? quote(s->g, new) : NULL;

	if (!new)
		tell(s, arena_printf(arena, "%s removed", name));
	else if (from && to)
		tell(s, arena_printf(arena, "%s: %s → %s", name, from, to));
	else if (to)
		tell(s, arena_printf(arena, "%s set to %s", name, to));
	else
		tell(s, arena_printf(arena, "%s %s", name, old ? "changed" : "set"));
}

/* The columns and partition keys of a schema, by name. */
struct columns {
	struct keyset names;
	VEC(const struct json *) of;
};

static struct columns
columns_of(const struct json *schema)
{
	const struct json *lists[] = {
	    json_get(schema, "columns"), json_get(schema, "partition_keys")};
	struct columns columns = {0};

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		JSON_EACH(column, lists[i]) {
			const char *name = json_get_text(column, "name");

			if (name && keyset_insert(&columns.names, name, strlen(name)))
				VEC_PUSH(&columns.of, column);
		}
	}
	return columns;
}

static void
tell_column(struct story *s, const char *name, const struct json *old, const struct json *new)
{
	struct gather *g = s->g;
	const char *own = json_get_text(gather_section(g, "basics"), "name");

	if (g->name.part[0] && (!own || !text_equal(own, name)))
		return;
	if (!old || !new) {
		tell(s, arena_printf(g->arena, "column %s %s", name, new ? "added" : "dropped"));
		return;
	}
	tell_value(s, arena_printf(g->arena, "type of %s", name), json_get(old, "type"),
	    json_get(new, "type"));
	tell_value(s, arena_printf(g->arena, "comment of %s", name), json_get(old, "comment"),
	    json_get(new, "comment"));
}

static void
tell_schema(struct story *s, const struct json *old_schema, const struct json *new_schema)
{
	struct columns old = columns_of(old_schema);
	struct columns new = columns_of(new_schema);
	size_t told = s->changes.count;

	for (uint32_t i = 0; i < new.of.count; i++) {
		const char *name = keyset_key(&new.names, i);
		uint32_t was = keyset_find_text(&old.names, name);

		tell_column(
		    s, name, was < old.of.count ? old.of.items[was] : NULL, new.of.items[i]);
	}
	for (uint32_t i = 0; i < old.of.count; i++)
		if (keyset_find_text(&new.names, keyset_key(&old.names, i)) == KEYSET_NONE)
			tell_column(s, keyset_key(&old.names, i), old.of.items[i], NULL);
	if (told == s->changes.count && !s->g->name.part[0])
		tell(s, "columns rearranged");
	keyset_free(&old.names);
	keyset_free(&new.names);
	VEC_FREE(&old.of);
	VEC_FREE(&new.of);
}

static const char *
field_name(struct story *s, const char *label, const char *field)
{
	return text_equal(label, "business") || text_equal(label, "properties")
	    ? field
	    : arena_printf(s->g->arena, "%s.%s", label, field);
}

static void
tell_aspect(struct story *s, const char *label, const char *old_text, const char *new_text)
{
	/* What changed is hidden from this reader. */
	if (old_text && new_text && text_equal(old_text, new_text))
		return;
	const struct json *old = old_text ? json_of(s->g->arena, old_text) : NULL;
	const struct json *new = new_text ? json_of(s->g->arena, new_text) : NULL;

	if (text_equal(label, "schema")) {
		tell_schema(s, old, new);
		return;
	}
	JSON_EACH(field, new)
		if (!text_equal(field->key, "checked"))
			tell_value(
			    s, field_name(s, label, field->key), json_get(old, field->key), field);
	JSON_EACH(field, old)
		if (!json_get(new, field->key))
			tell_value(s, field_name(s, label, field->key), field, NULL);
}

static int
compare_versions(const void *a, const void *b)
{
	const struct version *left = a;
	const struct version *right = b;
	int order = strcmp(left->label, right->label);

	order = order ? order : strcmp(left->writer, right->writer);
	return order ? order : (left->from > right->from) - (left->from < right->from);
}

static bool
follows(const struct version *earlier, const struct version *later)
{
	return earlier->to == later->from && text_equal(earlier->label, later->label) &&
	    text_equal(earlier->writer, later->writer);
}

/* Whether the entity came or went in that revision, which says all. */
static bool
is_turning_point(const version_list *names, int64_t revision)
{
	VEC_EACH(name, names)
		if (name->from == revision &&
		    (name == names->items || !name->value[0] != !name[-1].value[0]))
			return true;
	return false;
}

/* Up to the horizon it may only be the first that was kept, so what it changed is unknown. */
static void
tell_first_version(struct story *s, const struct version *v)
{
	if (v->from > s->g->catalog->store.horizon)
		tell_aspect(s, v->label, NULL, v->value);
	else
		tell(
		    s, arena_printf(s->g->arena, "%s written (older history is pruned)", v->label));
}

static void
tell_aspects(struct story *s, version_list *versions, const version_list *names)
{
	VEC_SORT(versions, compare_versions);
	VEC_EACH(v, versions) {
		bool has_earlier = v > versions->items && follows(v - 1, v);
		bool has_later = v + 1 < versions->items + versions->count && follows(v, v + 1);

		s->now = (struct change){.revision = v->from, .writer = v->writer};
		if (has_earlier)
			tell_aspect(s, v->label, v[-1].value, v->value);
		else if (!is_turning_point(names, v->from))
			tell_first_version(s, v);
		s->now.revision = v->to;
		if (v->to && !has_later && !is_turning_point(names, v->to))
			tell_aspect(s, v->label, v->value, NULL);
	}
}

static void
tell_names(struct story *s, const version_list *names)
{
	const char *last = NULL;

	VEC_EACH(v, names) {
		bool was_live = v > names->items && v[-1].value[0];

		s->now = (struct change){.revision = v->from};
		if (!v->value[0] && was_live)
			tell(s, "deleted");
		else if (v->value[0] && !last)
			tell(s, "first seen");
		else if (v->value[0] && last && !text_equal(v->value, last))
			tell(
			    s, arena_printf(s->g->arena, "renamed from %s", strchr(last, ':') + 1));
		else if (v->value[0] && !was_live)
			tell(s, "made again");
		last = v->value[0] ? v->value : last;
	}
}

static int
compare_changes(const void *a, const void *b)
{
	const struct change *left = a;
	const struct change *right = b;

	if (left->revision != right->revision)
		return left->revision > right->revision ? -1 : 1;
	return (left->order > right->order) - (left->order < right->order);
}

/* Returns NULL with e set. */
static const struct loading *
find_load(struct story *s, int64_t revision, struct error *e)
{
	struct annals *a = s->annals;
	uint32_t number = keyset_add(&a->revisions, &revision, sizeof revision);

	if (number < a->loads.count)
		return &a->loads.items[number];
	struct loading *load = VEC_ADD(&a->loads);

	if (versions_load(
		&s->g->catalog->store, s->g->arena, revision, &load->time, &load->source, e) < 0)
		return NULL;
	return load;
}

static int
put_changes(struct story *s, struct error *e)
{
	struct gather *g = s->g;

	VEC_SORT(&s->changes, compare_changes);
	for (size_t i = 0; i < s->changes.count && i < MOST_CHANGES; i++) {
		const struct change *change = &s->changes.items[i];
		const struct loading *load = find_load(s, change->revision, e);

		if (!load)
			return -1;
		const char *writer = change->writer ? change->writer : load->source;
		struct json *item = gather_item(g, json_get(g->record, "changes"), (struct name){0},
		    writer && writer[0] ? writer : NULL);

		gather_put_text(
		    g, item, "time", load->time ? timestamp_format(load->time).text : NULL);
		json_append(item, "revision", json_new_int(g->arena, change->revision));
		gather_put_text(g, item, "what", change->what);
	}
	return 0;
}

/* A column's past lies partly in its table's schemas. */
static int
read_versions(struct sheaf *s, version_list *versions, struct error *e)
{
	struct store *store = &s->catalog->store;
	struct name first = s->subjects.items[0].name;
	size_t kept = 0;

	if (name_is(first, "field") && !strchr(first.part, '.') &&
	    versions_of_aspects(store, s->arena, &s->ids, "", unreported, versions, e) < 0)
		return -1;
	VEC_EACH(version, versions)
		if (text_equal(version->label, "schema"))
			versions->items[kept++] = *version;
	versions->count = kept;
	return versions_of_aspects(store, s->arena, &s->ids, first.part, unreported, versions, e);
}

static version_list
versions_of(const version_list *all, const struct entity *entity)
{
	version_list own = {0};

	VEC_EACH(version, all)
		if (version->entity == entity->id)
			VEC_PUSH(&own, *version);
	return own;
}

static int
tell_story(struct gather *g, struct annals *annals, struct error *e)
{
	struct story s = {.g = g, .annals = annals};
	version_list names = versions_of(&annals->names, g->entity);
	version_list versions = versions_of(&annals->aspects, g->entity);

	if (!g->name.part[0])
		tell_names(&s, &names);
	tell_aspects(&s, &versions, &names);
	int result = put_changes(&s, e);

	VEC_FREE(&names);
	VEC_FREE(&versions);
	VEC_FREE(&s.changes);
	return result;
}

int
gather_changes(struct sheaf *s, struct error *e)
{
	struct annals annals = {0};

	if (s->ids.count == 0)
		return 0;
	int result = versions_of_name(&s->catalog->store, s->arena, &s->ids, &annals.names, e);

	if (result == 0)
		result = read_versions(s, &annals.aspects, e);
	VEC_EACH(g, &s->subjects)
		if (result == 0 && g->entity)
			result = tell_story(g, &annals, e);
	VEC_FREE(&annals.names);
	VEC_FREE(&annals.aspects);
	keyset_free(&annals.revisions);
	VEC_FREE(&annals.loads);
	return result;
}
