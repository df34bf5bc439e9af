#include "lineage/schemas.h"

#include "model/kind.h"
#include "query/aspects.h"

enum {
	MOST_PAGE_TABLES = 256,
	READS_TO_GROW = 8,
	/* On a server a round trip may take as long as reading so many. */
	FIRST_REMOTE_TABLES = 64,
};

enum told {
	TOLD_NOTHING,
	TOLD_BY_OTHER,
	TOLD_BY_OWNER, /* the table's own source gives its schema, or deletes it */
};

struct schema_entry {
	struct table_schema table;
	enum told told;
	struct schema_entry *former; /* of the name that the stream renames to this one */

	const struct entity *entity; /* NULL if the store has no such live table */
	size_t place;                /* in `stored` */
	bool is_read;
	struct table_schema stored;
};

static struct schema_entry *
add_entry(struct schemas *s, const char *root)
{
	uint32_t number = keyset_add_text(&s->roots, root);

	if (number < s->entries.count)
		return s->entries.items[number];
	struct schema_entry *entry = arena_alloc(&s->arena, sizeof *entry);

	entry->table.root = arena_strdup(&s->arena, root);
	VEC_PUSH(&s->entries, entry);
	const char *lower = name_lower(&s->arena, name_of_root(entry->table.root)).root;

	if (keyset_insert(&s->lower_roots, lower, strlen(lower)))
		VEC_PUSH(&s->by_lower, entry);
	return entry;
}

/* Most names and types recur in thousands of tables. */
static const char *
intern(struct schemas *s, const char *word)
{
	if (!word)
		return NULL;
	uint32_t number = keyset_add_text(&s->words, word);

	if (number == s->word_texts.count)
		VEC_PUSH(&s->word_texts, arena_strdup(&s->arena, word));
	return s->word_texts.items[number];
}

static size_t
count_items(const struct json *list)
{
	return json_is(list, JSON_ARRAY) ? list->len : 0;
}

uint64_t
schemas_hash(const struct json *value)
{
	const struct json *lists[] = {
	    json_get(value, "columns"), json_get(value, "partition_keys")};
	struct buf names = {0};

	if (count_items(lists[0]) == 0)
		return 0;
	for (size_t i = 0; i < (count_items(lists[1]) ? 2 : 1); i++) {
		JSON_EACH(column, lists[i]) {
			const char *name = json_get_text(column, "name");

			buf_add(&names, name ? name : "", (name ? strlen(name) : 0) + 1);
		}
		buf_add_char(&names, '\0');
	}
	uint64_t hash = hash_bytes(names.data, names.len) | 1;

	buf_free(&names);
	return hash;
}

/* A table with no columns but its keys, as a metastore lists Delta's, has no known schema. */
static void
take_columns(struct schemas *s, const struct json *value, struct table_schema *table)
{
	const struct json *lists[] = {
	    json_get(value, "columns"), json_get(value, "partition_keys")};
	size_t key_count = count_items(lists[1]);
	size_t count = 0;

	*table = (struct table_schema){.root = table->root};
	if (count_items(lists[0]) == 0)
		return;
	struct sql_column *columns =
	    arena_alloc(&s->arena, (count_items(lists[0]) + key_count) * sizeof *columns);

	for (size_t i = 0; i < (key_count ? 2 : 1); i++) {
		JSON_EACH(column, lists[i]) {
			const char *name = json_get_text(column, "name");

			columns[count].name = intern(s, name ? name : "");
			columns[count].type = intern(s, json_get_text(column, "type"));
			count++;
		}
	}
	table->columns = (struct sql_schema){columns, count, key_count};
	table->hash = schemas_hash(value);
}

void
schemas_learn(struct schemas *s, const char *root, const char *writer, const struct json *value)
{
	struct schema_entry *entry = add_entry(s, root);
	enum told told = name_is_of(root, writer) ? TOLD_BY_OWNER : TOLD_BY_OTHER;

	if (told < entry->told)
		return;
	entry->told = value || told == TOLD_BY_OWNER ? told : TOLD_NOTHING;
	take_columns(s, value, &entry->table);
}

void
schemas_rename(struct schemas *s, const char *from, const char *to)
{
	struct schema_entry *former = add_entry(s, from);

	add_entry(s, to)->former = former;
	former->told = TOLD_BY_OWNER;
}

void
schemas_add_scope(struct schemas *s, const struct scope *scope)
{
	if (scope->deletes && scope_covers(scope, "schema"))
		scope_set_add(&s->scopes, scope);
}

void
schemas_add_shield(struct schemas *s, const struct scope *shield)
{
	scope_set_add(&s->shields, shield);
}

static void
list_source(struct schemas *s, struct arena *arena, const char *root)
{
	size_t len = strcspn(root, ".") + 1;
	entity_list found = {0};

	if (s->has_failed || !keyset_insert(&s->listed_sources, root, len))
		return;
	s->has_failed = entities_list(&s->catalog->entities, arena_copy(arena, root, len), NULL,
			    INT32_MAX, &found, &s->error) < 0;
	VEC_EACH(entity, &found) {
		if (!entity_is_live(*entity))
			continue;
		struct schema_entry *entry = add_entry(s, (*entity)->name);

		entry->entity = *entity;
		entry->place = s->stored.count;
		VEC_PUSH(&s->stored, entry);
	}
	VEC_FREE(&found);
}

/* Pages grow as more are read, so that a few lookups read little, and many take few queries. */
static void
read_page(struct schemas *s, size_t place)
{
	size_t least = s->catalog->store.lock_name ? FIRST_REMOTE_TABLES : 1;
	size_t size = least + s->pages_read++ / READS_TO_GROW;
	size_t first = place - place % least;
	size_t end = first + (size < MOST_PAGE_TABLES ? size : MOST_PAGE_TABLES);
	struct aspects aspects = {0};
	id_list ids = {0};

	if (end > s->stored.count)
		end = s->stored.count;
	for (size_t i = first; i < end; i++)
		if (!s->stored.items[i]->is_read)
			VEC_PUSH(&ids, s->stored.items[i]->entity->id);
	s->has_failed = aspects_read(&aspects, s->catalog, &ids, NULL, "schema", &s->error) < 0;
	for (size_t i = first; i < end; i++) {
		struct schema_entry *entry = s->stored.items[i];

		if (!entry->is_read)
			take_columns(s, aspects_merge(&aspects, entry->entity, "", "schema"),
			    &entry->stored);
		entry->is_read = true;
	}
	aspects_free(&aspects);
	VEC_FREE(&ids);
}

static bool
lists_own(const struct scope *scope, const void *root)
{
	return name_is_of(root, scope->writer) && scope_admits(scope, name_of_root(root));
}

static bool
is_gone(struct schemas *s, const char *root)
{
	return scope_set_any(&s->scopes, name_of_root(root), lists_own, root) &&
	    !scope_set_any(&s->shields, name_of_root(root), NULL, NULL);
}

static struct table_schema
settle(struct schemas *s, const struct schema_entry *entry)
{
	const struct schema_entry *holder = entry->former ? entry->former : entry;

	if (entry->told == TOLD_BY_OWNER)
		return entry->table;
	if (!holder->entity || is_gone(s, entry->table.root))
		return entry->table;
	if (!holder->is_read && !s->has_failed)
		read_page(s, holder->place);
	return holder->stored.hash || !entry->told ? holder->stored : entry->table;
}

static void
list_tables_of(struct schemas *s, struct arena *arena, const char *source)
{
	struct buf prefix = {0};

	buf_add_text(&prefix, "tab:");
	urn_add_part(&prefix, source);
	buf_add_char(&prefix, '.');
	list_source(s, arena, prefix.data);
	buf_free(&prefix);
}

int
schemas_list_told(struct schemas *s, struct keyset *roots, struct error *e)
{
	struct arena arena = {0};
	bool has_wide_scope = false;

	VEC_EACH(item, &s->scopes.entries) {
		const struct scope *scope = item->scope;

		if (scope->under.root && name_is(name_of_root(scope->under.root), "tab")) {
			keyset_add_text(roots, scope->under.root);
		} else if (!scope->only) {
			has_wide_scope = true;
			list_tables_of(s, &arena, scope->writer);
		}
	}
	VEC_EACH(entry, &s->entries)
		if ((*entry)->told || (has_wide_scope && is_gone(s, (*entry)->table.root)))
			keyset_add_text(roots, (*entry)->table.root);
	arena_free(&arena);
	return schemas_check(s, e);
}

static const struct schema_entry *
find_entry(const struct schemas *s, struct arena *arena, const char *root)
{
	uint32_t number = keyset_find_text(&s->roots, root);

	if (number != KEYSET_NONE)
		return s->entries.items[number];
	number = keyset_find_text(&s->lower_roots, name_lower(arena, name_of_root(root)).root);
	return number == KEYSET_NONE ? NULL : s->by_lower.items[number];
}

struct table_schema
schemas_find(struct schemas *s, struct arena *arena, const char *root)
{
	struct table_schema table = {0};

	if (name_is(name_of_root(root), "tab")) {
		list_source(s, arena, root);
		const struct schema_entry *entry = find_entry(s, arena, root);

		if (entry) {
			table = settle(s, entry);
			root = entry->table.root;
		}
	}
	table.root = sources_spell(&s->catalog->sources, arena, name_of_root(root)).root;
	return table;
}

int
schemas_check(const struct schemas *s, struct error *e)
{
	if (!s->has_failed)
		return 0;
	*e = s->error;
	return -1;
}

struct naming_rules
schemas_naming(const struct schemas *s, const struct registry *registry, const char *default_source)
{
	return (struct naming_rules){.registry = registry,
	    .default_source = default_source,
	    .has_one_catalog =
		sources_kind(&s->catalog->sources, default_source) == source_kind_find("sql")};
}

void
schemas_free(struct schemas *s)
{
	keyset_free(&s->roots);
	keyset_free(&s->lower_roots);
	keyset_free(&s->listed_sources);
	keyset_free(&s->words);
	VEC_FREE(&s->entries);
	VEC_FREE(&s->by_lower);
	VEC_FREE(&s->stored);
	VEC_FREE(&s->word_texts);
	scope_set_free(&s->scopes);
	scope_set_free(&s->shields);
	arena_free(&s->arena);
}

/* It steps over the names of each source. */
int
schemas_list_sources(struct catalog *c, struct arena *arena, strings *sources, struct error *e)
{
	entity_list found = {0};
	struct buf name = {0};
	const char *after = NULL;
	int result;

	while ((result = entities_list(&c->entities, "tab:", after, 1, &found, e)) >= 0 &&
	    found.count) {
		const char *root = found.items[--found.count]->name;

		buf_clear(&name);
		name_add_source(&name, root);
		VEC_PUSH(sources, arena_strdup(arena, buf_text(&name)));
		after = arena_printf(arena, "%.*s%c", (int)strcspn(root, "."), root, '.' + 1);
	}
	VEC_FREE(&found);
	buf_free(&name);
	return result;
}
