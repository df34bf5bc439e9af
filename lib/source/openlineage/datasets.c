/* Names the datasets, so that a table has one name whichever of its own an event uses. */
#include <strings.h>

#include "base/text.h"
#include "io/json_write.h"
#include "source/openlineage/reading.h"

bool
ol_read_name(const struct json *object, struct openlineage_name *name)
{
	name->namespace = json_get_text(object, "namespace");
	name->name = json_get_text(object, "name");
	return name->namespace && name->name && name->name[0];
}

/* It starts with a NUL, as no root does. */
static void
make_key(struct buf *key, struct openlineage_name name)
{
	buf_clear(key);
	buf_add_char(key, '\0');
	buf_add(key, name.namespace, strlen(name.namespace) + 1);
	buf_add_text(key, name.name);
}

static uint64_t
note_key(struct ol_reading *r, struct openlineage_name name)
{
	name.namespace = openlineage_without_secrets(&r->arena, name.namespace);
	name.name = openlineage_without_secrets(&r->arena, name.name);
	make_key(&r->text, name);
	uint64_t hash = hash_bytes(r->text.data, r->text.len);

	keyset_add(&r->journal.keys, &hash, sizeof hash);
	return hash;
}

static struct openlineage_name
keep_name(struct ol_reading *r, struct openlineage_name name)
{
	return (struct openlineage_name){arena_strdup(&r->journal.arena, name.namespace),
	    arena_strdup(&r->journal.arena, name.name)};
}

uint32_t
ol_dataset(struct ol_reading *r, struct openlineage_name name)
{
	make_key(&r->text, name);
	uint32_t number = journal_subject(&r->journal, r->text.data, r->text.len);

	while (r->datasets.count <= number)
		VEC_PUSH(&r->datasets, (struct ol_dataset){0});
	if (!r->datasets.items[number].given.name)
		r->datasets.items[number].given = keep_name(r, name);
	return number;
}

static struct openlineage_place
locate(struct ol_reading *r, struct openlineage_name name, const char *type)
{
	return openlineage_locate(&r->arena, r->request->registry, name, type);
}

static void
take_table_link(struct ol_reading *r, struct ol_dataset *d, struct openlineage_name table)
{
	enum table_link link = locate(r, table, NULL).url ? LINK_WAREHOUSE : LINK_CATALOG;

	note_key(r, table);
	if (strncasecmp(table.namespace, "hive://", strlen("hive://")) == 0)
		link = LINK_HIVE;
	if (link < d->link || (link == d->link && r->time < d->link_time))
		return;
	if (!d->link || !text_equal(table.name, d->table.name) ||
	    !text_equal(table.namespace, d->table.namespace))
		d->table = keep_name(r, table);
	d->link = link;
	d->link_time = r->time;
}

void
ol_take_symlinks(struct ol_reading *r, uint32_t number, const struct json *facet)
{
	JSON_EACH(link, json_get(facet, "identifiers")) {
		const char *type = json_get_text(link, "type");
		struct openlineage_name name;

		if (!type || !ol_read_name(link, &name))
			continue;
		if (strcasecmp(type, "TABLE") == 0)
			take_table_link(r, &r->datasets.items[number], name);
		else if (strcasecmp(type, "LOCATION") == 0)
			subject_claim_text(ol_subject(r, number), CLAIM_LOCATION, r->time,
			    locate(r, name, "path").url);
	}
}

/* Lakes call a folder a table, and a producer's word for a thing does not change its address. */
static const char *
stated_type(const struct ol_dataset *d)
{
	if (!d->type || strstr(d->given.namespace, "://"))
		return NULL;
	return text_equal(d->type, "tab") && strchr(d->given.name, '/') ? NULL : d->type;
}

static int
name_place(struct ol_reading *r, uint32_t number, const struct openlineage_place *place,
    struct name *name, struct error *e)
{
	struct resolver *resolver = &r->journal.resolver;
	struct ol_dataset *d = &r->datasets.items[number];
	struct arena *lasting = &r->journal.arena;

	if (place->url)
		return resolver_path(resolver, lasting, place->url, name, e);
	const char *source = resolver_source(resolver, place->address);

	if (place->lacked)
		resolver_report_lack(resolver, source, place->lacked);
	if (!place->database)
		return name_make(lasting, name, e, place->type, source, place->name, NULL);
	d->catalog = arena_keep(lasting, place->catalog);
	return resolver_table(resolver, lasting, source, place->database, place->name, name, e);
}

static void
report_name(struct ol_reading *r, const char *what, const struct error *why)
{
	batch_problem(r->journal.resolver.out, (struct name){0}, "bad_name",
	    arena_printf(&r->arena, "\"%.200s\" is left out: %s",
		openlineage_without_secrets(&r->arena, what), why->message));
}

static void
give_root(struct ol_reading *r, uint32_t number, const char *root, struct openlineage_name by)
{
	struct subject *subject = ol_subject(r, number);
	struct urn urn;
	struct error ignored;

	if (urn_parse(&r->arena, root, &urn, &ignored) < 0)
		return;
	subject->root = root;
	subject->key = note_key(r, by);
	subject->folds_case = openlineage_folds_case(by.namespace) ||
	    resolver_folds(&r->journal.resolver, urn.parts[0]);
	if (r->datasets.items[number].is_listed)
		subject_claim_text(subject, CLAIM_NAME, 0, urn.parts[urn.count - 1]);
}

static void
name_by(struct ol_reading *r, uint32_t number, struct openlineage_name by, const char *type)
{
	struct openlineage_place place = locate(r, by, type);
	struct subject *subject = ol_subject(r, number);
	struct name name;
	struct error why;

	if (name_place(r, number, &place, &name, &why) < 0) {
		report_name(r, by.name, &why);
		return;
	}
	give_root(r, number, name.root, by);
	if (!place.url || !name_is(name, "tab"))
		return;
	/* What is said of a folder within a table, such as a partition's, is not true of the table.
	 */
	for (enum claim_slot slot = 0; slot < CLAIM_SLOTS; slot++)
		subject_forget(subject, slot);
}

static int
note_folder(struct ol_reading *r, uint32_t number, struct error *e)
{
	const struct subject *subject = ol_subject(r, number);
	const char *json = subject->claims[CLAIM_LOCATION].json;
	const char *url = json ? json_text(json_parse(&r->arena, json, strlen(json), e)) : NULL;

	if (!url || !subject->root || !name_is(name_of_root(subject->root), "tab"))
		return 0;
	return resolver_add_folder(&r->journal.resolver, url, subject->root, e);
}

/* The tables that are known by a catalog's name. A topic stays one, though Flink reads it as such.
 */
static int
name_table(struct ol_reading *r, uint32_t number, struct error *e)
{
	const struct ol_dataset *d = &r->datasets.items[number];
	struct openlineage_place place = locate(r, d->given, stated_type(d));
	bool is_table = text_equal(place.type, "tab");

	note_key(r, d->given);
	if (place.url && d->link)
		subject_claim_text(ol_subject(r, number), CLAIM_LOCATION, d->link_time, place.url);
	if ((place.url && d->link >= LINK_CATALOG) || (is_table && d->link == LINK_HIVE))
		name_by(r, number, d->table, "tab");
	else if (!place.url)
		name_by(r, number, d->given, stated_type(d));
	return note_folder(r, number, e);
}

/* A table that is known only by its warehouse's folder is the one that lies there, if any does. */
static int
name_warehouse_table(struct ol_reading *r, uint32_t number, struct error *e)
{
	const struct ol_dataset *d = &r->datasets.items[number];
	const char *url = locate(r, d->given, stated_type(d)).url;
	const char *root = NULL;

	if (!url || d->link != LINK_WAREHOUSE)
		return 0;
	if (resolver_find_folder(&r->journal.resolver, url, &root, e) < 0)
		return -1;
	if (root)
		give_root(r, number, root, d->table);
	else
		name_by(r, number, d->table, "tab");
	return note_folder(r, number, e);
}

static int
name_path(struct ol_reading *r, uint32_t number, struct error *e)
{
	const struct ol_dataset *d = &r->datasets.items[number];

	(void)e;
	if (!d->link && locate(r, d->given, stated_type(d)).url)
		name_by(r, number, d->given, stated_type(d));
	return 0;
}

static int
each_dataset(struct ol_reading *r, int (*step)(struct ol_reading *, uint32_t, struct error *),
    struct error *e)
{
	for (uint32_t i = 0; i < r->datasets.count; i++) {
		arena_reset(&r->arena);
		if (r->datasets.items[i].given.name && step(r, i, e) < 0)
			return -1;
	}
	return 0;
}

/* Earlier pulls have left the locations of the tables that they saw. */
static int
recall_folders(struct ol_reading *r, struct error *e)
{
	for (uint32_t i = 0; i < r->datasets.count; i++) {
		const struct ol_dataset *d = &r->datasets.items[i];

		arena_reset(&r->arena);
		if (d->given.name && d->link < LINK_CATALOG && locate(r, d->given, NULL).url)
			return resolver_recall_folders(&r->journal.resolver, e);
	}
	return 0;
}

/* Returns the field or the dataset that it watches, and no root if it is left out. */
static struct name
name_check(struct ol_reading *r, const struct ol_check *check)
{
	const struct subject *dataset = ol_subject(r, check->dataset);
	const struct patterns excluded = {.exclude = r->request->patterns.exclude};
	struct name watched = name_of_root(dataset->root);
	struct name name;
	struct error why;

	if (!dataset->root || !patterns_admit(&excluded, dataset->root))
		return (struct name){0};
	const char *part = check->column ? openlineage_field_part(&r->arena, check->column) : NULL;
	const char *id = arena_printf(&r->arena, "%s/%s%s%s", strchr(dataset->root, ':') + 1,
	    check->column ? check->column : "", check->column ? "/" : "", check->name);

	if (name_make(&r->journal.arena, &name, &why, "check", r->request->source, id, NULL) < 0) {
		report_name(r, id, &why);
		return (struct name){0};
	}
	ol_subject(r, check->subject)->root = name.root;
	ol_subject(r, check->subject)->key = note_key(r,
	    (struct openlineage_name){
		arena_printf(&r->arena, "%jx", (uintmax_t)dataset->key), strchr(id, '/')});
	watched.part = part && name_is(watched, "tab") ? part : "";
	return dataset->folds_case ? name_lower(&r->arena, watched) : watched;
}

static void
name_checks(struct ol_reading *r)
{
	struct keyset written = {0};

	VEC_EACH(check, &r->checks) {
		arena_reset(&r->arena);
		struct name watched = name_check(r, check);
		const char *root = ol_subject(r, check->subject)->root;

		if (watched.root && keyset_insert(&written, root, strlen(root)))
			journal_put_relation(&r->journal, "monitors", name_of_root(root), watched);
	}
	keyset_free(&written);
}

/* The catalogs that a parser would take for another source than the events do. */
static void
list_misleading(struct ol_reading *r, struct keyset *catalogs)
{
	for (uint32_t i = 0; i < r->datasets.count; i++) {
		const char *catalog = r->datasets.items[i].catalog;
		const char *root = ol_subject(r, i)->root;
		const char *known =
		    catalog ? registry_resolve(r->request->registry, catalog) : NULL;

		if (catalog && root && !name_is_of(root, known ? known : catalog))
			keyset_add_text(catalogs, catalog);
	}
}

/* Whether the SQL may name one of them but its own, which the aspect explains to a parser. */
static bool
misleads(const struct json *sql, const struct keyset *catalogs, const char *own)
{
	for (uint32_t i = 0; i < keyset_count(catalogs); i++) {
		const char *catalog = keyset_key(catalogs, i);

		if ((!own || strcasecmp(catalog, own) != 0) &&
		    strcasestr(json_get_text(sql, "text"), catalog))
			return true;
	}
	return false;
}

/* SQL whose tables a parser could not name as the events do is kept as a mere parameter. */
static void
place_sql(struct ol_reading *r, struct subject *job, const struct keyset *misleading)
{
	struct claim claim = job->claims[CLAIM_SQL];
	struct error ignored;
	struct urn table;

	if (!claim.json)
		return;
	arena_reset(&r->arena);
	struct json *sql = json_of(&r->arena, claim.json);

	if (!json_is(sql, JSON_OBJECT))
		return;
	uint32_t number = (uint32_t)json_number(json_remove(sql, "dataset"), 0);
	struct name name = name_of_root(ol_subject(r, number)->root);

	subject_forget(job, CLAIM_SQL);
	if (!name.root || !name_is(name, "tab") ||
	    urn_parse(&r->arena, name.root, &table, &ignored) < 0 ||
	    misleads(sql, misleading, r->datasets.items[number].catalog)) {
		subject_claim_text(job, CLAIM_QUERY, claim.time, json_get_text(sql, "text"));
		return;
	}
	json_set(sql, "default_source", json_new_text(&r->arena, table.parts[0]));
	json_set(sql, "default_db", json_new_text(&r->arena, table.parts[1]));
	if (r->datasets.items[number].catalog)
		json_set(sql, "default_catalog",
		    json_new_text(&r->arena, r->datasets.items[number].catalog));
	buf_clear(&r->text);
	json_put_value(&r->text, NULL, sql);
	subject_claim(job, CLAIM_SQL, claim.time, buf_text(&r->text));
}

int
ol_name_all(struct ol_reading *r, struct error *e)
{
	if (each_dataset(r, name_table, e) < 0 || recall_folders(r, e) < 0 ||
	    each_dataset(r, name_warehouse_table, e) < 0 || each_dataset(r, name_path, e) < 0)
		return -1;
	name_checks(r);
	struct keyset misleading = {0};

	list_misleading(r, &misleading);
	VEC_EACH(subject, &r->journal.subjects)
		place_sql(r, subject, &misleading);
	keyset_free(&misleading);
	return 0;
}
