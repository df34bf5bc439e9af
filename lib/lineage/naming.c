#include "lineage/naming.h"

#include <strings.h>

#include "base/mem.h"
#include "lineage/instance.h"
#include "model/address.h"
#include "model/renaming.h"

static bool
is_default_catalog(const char *catalog)
{
	static const char *const names[] = {
	    "hive", "spark_catalog", "hive_metastore", "default_catalog"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcasecmp(catalog, names[i]) == 0)
			return true;
	return false;
}

const char *
naming_source(const struct naming_rules *rules, const char *catalog)
{
	if (catalog && rules->default_catalog && strcasecmp(catalog, rules->default_catalog) == 0)
		catalog = NULL;
	const char *source = catalog ? registry_resolve(rules->registry, catalog) : NULL;

	if (source)
		return source;
	if (catalog && !rules->has_one_catalog && !is_default_catalog(catalog))
		return catalog;
	source = registry_resolve(rules->registry, rules->default_source);
	return source ? source : rules->default_source;
}

const char *
naming_table(const struct naming_rules *rules, struct arena *arena, const struct sql_name *name)
{
	const char *source = naming_source(rules, name->catalog);
	struct sql_name logical = *name;
	struct name table;
	struct error ignored;

	if (name->db && name->table)
		renaming_fold_shard(arena, rules->registry, source, &logical.db, &logical.table);
	if (name_make(arena, &table, &ignored, "tab", source, logical.db, logical.table, NULL) < 0)
		return NULL;
	return table.root;
}

/* As connectors name it. NULL for a text that is no address, as one that holds a variable. */
static const char *
source_at(const struct registry *registry, struct arena *arena, const char *text,
    struct naming_lack *lack)
{
	const char *source = address_find_source(registry, text);
	struct address address;

	if (source || !address_parse(arena, text, &address))
		return source;
	const char *alias = address_spell(arena, &address);

	if (!address.hosts->name[0] || strpbrk(alias, "${"))
		return NULL;
	*lack = (struct naming_lack){address_derive_name(arena, &address), alias};
	return lack->source;
}

const char *
naming_topic(const struct naming_rules *rules, struct arena *arena, const char *servers,
    const char *topic, struct naming_lack *lack)
{
	const char *source = servers ? registry_resolve(rules->registry, servers) : NULL;
	struct name name;
	struct error ignored;

	if (!source && servers)
		source = source_at(rules->registry, arena,
		    strstr(servers, "://") ? servers : arena_printf(arena, "kafka://%s", servers),
		    lack);
	if (name_make(arena, &name, &ignored, "topic", source ? source : "kafka", topic, NULL) < 0)
		return NULL;
	return name.root;
}

const char *
naming_path(const struct naming_rules *rules, struct arena *arena, const char *url,
    struct naming_lack *lack)
{
	struct address address;
	struct name name;
	struct error ignored;

	if (!address_parse(arena, url, &address))
		return NULL;
	const char *server = address_spell(arena, &address);
	const char *source = source_at(rules->registry, arena, server, lack);

	if (!address.hosts->name[0] && !source)
		source = address_derive_name(arena, &address);
	if (!source ||
	    name_make(arena, &name, &ignored, "path", source,
		arena_printf(arena, "/%s", address.path), NULL) < 0)
		return NULL;
	return name.root;
}

static bool
captures_changes(const struct sql_remote *remote)
{
	return remote->connector && strstr(remote->connector, "-cdc");
}

/* Doris has its servers, and a connector such as mysql-cdc a host and a port, in place of a URL. */
static const char *
url_of(struct arena *arena, const struct sql_remote *remote)
{
	if (remote->url || !remote->host || !remote->connector)
		return remote->url;
	if (!captures_changes(remote))
		return arena_printf(arena, "%s://%s", remote->connector, remote->host);
	return arena_printf(arena, "%.*s://%s:%s/%s", (int)strcspn(remote->connector, "-"),
	    remote->connector, remote->host, remote->port ? remote->port : "0",
	    remote->database ? remote->database : "");
}

/* Not a pattern, a query or a variable. */
static bool
is_plain(const char *name)
{
	return name && name[0] && !strpbrk(name, ".*+?|\\()[]{}$^ ");
}

static const char *
without_quotes(struct arena *arena, const char *name)
{
	char *bare = arena_strdup(arena, name);
	size_t len = 0;

	for (const char *c = name; *c; c++)
		if (*c != '`' && *c != '"')
			bare[len++] = *c;
	bare[len] = '\0';
	return bare;
}

static struct sql_name
name_at(struct arena *arena, const struct sql_remote *remote, const struct address *address)
{
	const char *table = without_quotes(arena, remote->table);
	bool is_bare =
	    captures_changes(remote) && (remote->schema || !address_has_schemas(address));
	const char *dot = is_bare ? NULL : strchr(table, '.');

	if (dot)
		return (struct sql_name){
		    .db = arena_copy(arena, table, (size_t)(dot - table)), .table = dot + 1};
	if (address_has_schemas(address))
		return (struct sql_name){
		    .db = remote->schema ? remote->schema : address_default_schema(address),
		    .table = table};
	return (struct sql_name){
	    .db = remote->database ? remote->database : address->path, .table = table};
}

/* The patterns of a connector that captures changes name one table if they name its shards. */
static bool
fold_patterns(const struct naming_rules *there, struct arena *arena, struct sql_name *name)
{
	struct sql_name shard = {
	    .db = pattern_instance(arena, name->db), .table = pattern_instance(arena, name->table)};
	struct sql_name logical = shard;

	if (!shard.db || !shard.table ||
	    !renaming_fold_shard(
		arena, there->registry, there->default_source, &logical.db, &logical.table))
		return false;
	/* A part that the rule keeps is one name only if it was no pattern. */
	if ((logical.db == shard.db && !is_plain(name->db)) ||
	    (logical.table == shard.table && !is_plain(name->table)))
		return false;
	*name = shard;
	return true;
}

const char *
naming_remote(const struct naming_rules *rules, struct arena *arena,
    const struct sql_remote *remote, struct naming_lack *lack)
{
	const char *url = remote->table ? url_of(arena, remote) : NULL;
	struct address address;

	if (!url || !address_parse(arena, url, &address))
		return NULL;
	struct sql_name name = name_at(arena, remote, &address);
	const struct naming_rules there = {.registry = rules->registry,
	    .default_source = source_at(rules->registry, arena, url, lack)};

	if (!there.default_source || !name.db)
		return NULL;
	if ((is_plain(name.db) && is_plain(name.table)) ||
	    (captures_changes(remote) && fold_patterns(&there, arena, &name)))
		return naming_table(&there, arena, &name);
	return NULL;
}
