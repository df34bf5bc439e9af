#include "lineage/folders.h"

#include "base/text.h"
#include "model/address.h"
#include "store/facts.h"

const char *
folders_as_url(struct arena *arena, const char *url)
{
	if (text_starts(url, "file://") && url[strlen("file://")] != '/')
		return url; /* on another machine */
	if (text_starts(url, "file:"))
		url += strlen("file:");
	if (url[0] == '/' || !strstr(url, "://"))
		url = arena_printf(arena, "file:///%s", url + strspn(url, "/"));
	return url;
}

/* A file system is spelt with and without its port, and by each of its aliases. */
static const char *
folder_key(const struct folders *f, struct arena *arena, const char *url)
{
	struct address address;

	if (url[0] == '/' || !address_parse(arena, url, &address))
		return NULL;
	const char *source = address_find_source(f->registry, address_spell(arena, &address));

	return arena_printf(arena, "%s/%s", source ? source : address.hosts->name, address.path);
}

static bool
add_folder(struct folders *f, const char *key, const char *root)
{
	if (!keyset_insert(&f->keys, key, strlen(key)))
		return false;
	VEC_PUSH(&f->tables, arena_strdup(&f->arena, root));
	return true;
}

static void
claim_folder(struct folders *f, const char *key, const char *root, bool is_discovered)
{
	bool is_first = add_folder(f, key, root);
	uint32_t number = keyset_find_text(&f->keys, key);

	if (!is_discovered && keyset_insert(&f->declared, key, strlen(key)))
		f->tables.items[number] =
		    is_first ? f->tables.items[number] : arena_strdup(&f->arena, root);
	else if (!is_first &&
	    (!is_discovered || keyset_find_text(&f->declared, key) == KEYSET_NONE))
		f->tables.items[number] = NULL;
}

/* Whether the table was named after its file system, for which the registry now has a source. */
static bool
is_outdated(const struct folders *f, struct arena *arena, const char *root, const char *url)
{
	struct address address;

	address_parse(arena, url, &address);
	return name_is_of(root, address_derive_name(arena, &address)) &&
	    address_find_source(f->registry, address_spell(arena, &address));
}

static void
note_folder(struct folders *f, const struct fact *fact, bool is_hearsay)
{
	struct arena arena = {0};
	const char *root = fact->subject.root;
	const struct json *value = json_of(&arena, fact->value);
	const char *location = json_get_text(value, "location");
	const char *kind = json_get_text(value, "kind");

	if (location && text_starts(location, "file:"))
		location = folders_as_url(&arena, location);
	const char *key = location ? folder_key(f, &arena, location) : NULL;

	if (key && is_hearsay && !is_outdated(f, &arena, root, location))
		add_folder(f, key, root);
	else if (key && !is_hearsay)
		claim_folder(f, key, root, kind && text_equal(kind, FOLDERS_DISCOVERED));
	arena_free(&arena);
}

/* Reads what one writer says of any table, or with none what each source says of its own. */
static int
read_folders(struct folders *f, const char *writer, struct error *e)
{
	struct entities entities = {.store = f->store};
	struct fact_scan scan = {.entities = &entities,
	    .table = FACT_ASPECTS,
	    .writer = writer,
	    .label = "properties",
	    .part = "",
	    .with_values = true};
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (entity_is_live(stored->ends.subject) &&
			    name_is(stored->fact.subject, "tab") &&
			    (writer || name_is_of(stored->fact.subject.root, stored->fact.writer)))
				note_folder(f, &stored->fact, writer != NULL);
	fact_scan_close(&scan);
	entities_forget(&entities);
	return found;
}

static int
need_folders(struct folders *f, struct error *e)
{
	if (f->is_read || !f->store)
		return 0;
	f->is_read = true;
	return read_folders(f, NULL, e);
}

int
folders_recall(struct folders *f, const char *writer, struct error *e)
{
	return need_folders(f, e) < 0 ? -1 : read_folders(f, writer, e);
}

static const char *
table_at(const struct folders *f, const char *key)
{
	for (const char *end = key + strlen(key); end;
	     end = memrchr(key, '/', (size_t)(end - key))) {
		uint32_t number = keyset_find(&f->keys, key, (size_t)(end - key));

		if (number < f->tables.count)
			return f->tables.items[number];
	}
	return NULL;
}

int
folders_add(struct folders *f, const char *url, const char *root, struct error *e)
{
	struct arena arena = {0};
	const char *key = folder_key(f, &arena, folders_as_url(&arena, url));
	int result = need_folders(f, e);

	if (key)
		add_folder(f, key, root);
	arena_free(&arena);
	return result;
}

int
folders_find(struct folders *f, const char *url, const char **root, struct error *e)
{
	struct arena arena = {0};
	const char *key = folder_key(f, &arena, folders_as_url(&arena, url));
	int result = need_folders(f, e);

	*root = key ? table_at(f, key) : NULL;
	arena_free(&arena);
	return result;
}

int
folders_find_declared(struct folders *f, const char *url, const char **root, struct error *e)
{
	struct arena arena = {0};
	const char *key = folder_key(f, &arena, folders_as_url(&arena, url));
	int result = need_folders(f, e);

	*root = key && keyset_find_text(&f->declared, key) != KEYSET_NONE ? table_at(f, key) : NULL;
	arena_free(&arena);
	return result;
}

void
folders_free(struct folders *f)
{
	keyset_free(&f->keys);
	keyset_free(&f->declared);
	VEC_FREE(&f->tables);
	arena_free(&f->arena);
}
