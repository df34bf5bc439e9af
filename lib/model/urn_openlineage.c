/* In urn(1) these names are JSON: {"namespace","name"}, with "field" for a column. */
#include "model/urn_openlineage.h"

#include <strings.h>

#include "base/secret.h"
#include "base/text.h"
#include "io/json_write.h"
#include "model/address.h"
#include "model/record.h"
#include "model/renaming.h"
#include "model/urn_convert.h"

/* What would split a table's name, be dropped from it, or make a path of it. */
#define TABLE_RESERVED "./\\`\""

#define BUCKETS " s3 s3a s3n gs gcs oss cos cosn obs abfs abfss wasb wasbs "
#define FILE_SYSTEMS " file hdfs webhdfs viewfs dbfs alluxio jfs ofs ftp sftp smb "
#define BROKERS " kafka pubsub pulsar kinesis "
#define TWO_LEVELS " mysql mariadb tidb doris starrocks oceanbase clickhouse hive "
#define ANY_CASE " snowflake oracle sqlserver mssql db2 "
#define QUERY_ENGINES " trino presto "

enum {
	TABLE_PARTS = 3,
};

/* `schemes` has each between spaces. A bare word is its own scheme. */
static bool
has_scheme(const char *namespace, const char *schemes)
{
	size_t len = strcspn(namespace, ":");

	for (const char *at = schemes; len && at[1]; at = strchr(at + 1, ' '))
		if (strncasecmp(at + 1, namespace, len) == 0 && at[len + 1] == ' ')
			return true;
	return false;
}

static bool
holds_files(const char *namespace)
{
	return (strchr(namespace, ':') || text_equal(namespace, "file") ||
		   text_equal(namespace, "dbfs")) &&
	    (has_scheme(namespace, BUCKETS) || has_scheme(namespace, FILE_SYSTEMS));
}

static bool
is_glue(struct openlineage_name given)
{
	return text_starts(given.namespace, "arn:") && text_starts(given.name, "table/");
}

static bool
is_of_kind(const struct registry *r, const char *source, const char *kind)
{
	const char *known = source ? registry_text(r, source, "kind") : NULL;

	return known && text_equal(known, kind);
}

static const char *
guess_type(const struct registry *r, struct openlineage_name given)
{
	if (has_scheme(given.namespace, BROKERS) ||
	    is_of_kind(r, address_find_source(r, given.namespace), "kafka"))
		return "topic";
	if (holds_files(given.namespace) || (strchr(given.name, '/') && !is_glue(given)))
		return "path";
	return "tab";
}

const char *
openlineage_without_secrets(struct arena *arena, const char *text)
{
	const char *slashes = strstr(text, "://");
	struct address address;
	struct buf masked = {0};

	if (!slashes)
		return text;
	if (strchr(slashes, '@') && address_parse(arena, text, &address)) {
		const char *host = address.hosts->name;
		const char *found = strcasestr(slashes, arena_printf(arena, "@%s", host));

		if (found && host[0])
			text = arena_printf(
			    arena, "%.*s://%s", (int)(slashes - text), text, found + 1);
	}
	secret_mask(&masked, text, strlen(text));
	return text_take(arena, &masked);
}

/* Producers quote parts as SQL does, or put a backslash before a dot that is none of the joints. */
static struct urn
split_table(struct arena *arena, struct openlineage_name given)
{
	struct urn urn = {0};
	struct buf text = {0};
	bool is_quoted = false;

	for (const char *c = given.name + (is_glue(given) ? strlen("table/") : 0); *c; c++) {
		if (*c == '"')
			is_quoted = !is_quoted;
		else if (*c == '\\' && (c[1] == '.' || c[1] == '\\'))
			buf_printf(&text, "%%%02X", *++c);
		else if (*c == '.' && is_quoted)
			buf_add_text(&text, "%2E");
		else if (*c != '`')
			buf_add_char(&text, *c);
	}
	convert_take_parts(arena, &urn, buf_text(&text), is_glue(given) ? "/" : ".");
	buf_free(&text);
	return urn;
}

/* Each catalog is a source of its own, but for the systems that have none. */
static void
locate_catalog(struct arena *arena, const struct registry *r, struct openlineage_place *place)
{
	const char *namespace = place->address;
	struct address address;
	bool is_address = address_parse(arena, namespace, &address);
	const char *server = is_address ? address_spell(arena, &address) : namespace;
	const char *whole = arena_printf(arena, "%s/%s", server, place->catalog);
	bool is_per_database = is_address && address_parse(arena, whole, &address) &&
	    text_equal(address_spell(arena, &address), whole);
	const char *source =
	    is_per_database ? address_find_source(r, whole) : registry_resolve(r, whole);

	if (!source && has_scheme(namespace, TWO_LEVELS))
		return;
	if (!source)
		source = registry_resolve(r, place->catalog);
	if (!source && has_scheme(namespace, ANY_CASE))
		source = registry_resolve(r, text_lower(arena, place->catalog));
	if (!source && !has_scheme(namespace, QUERY_ENGINES))
		source = registry_resolve(r, namespace);
	if (source || is_per_database) {
		place->address = source ? source : whole;
	} else if (text_equal(namespace, "bigquery")) {
		place->address = place->catalog; /* a project's name is unique */
	} else {
		place->address = arena_printf(arena, "%s-%s",
		    is_address ? address_derive_name(arena, &address) : namespace, place->catalog);
		place->lacked = is_address ? whole : NULL;
	}
}

bool
openlineage_folds_case(const char *namespace)
{
	return strstr(namespace, "://") && has_scheme(namespace, ANY_CASE);
}

static void
locate_table(struct arena *arena, const struct registry *r, struct openlineage_name given,
    struct openlineage_place *place)
{
	struct urn urn = split_table(arena, given);

	place->name = urn.parts[urn.count - 1];
	place->database = urn.count > 1 ? urn.parts[urn.count - 2] : "default";
	for (size_t i = 0; i + 2 < urn.count; i++)
		place->catalog =
		    i ? arena_printf(arena, "%s.%s", place->catalog, urn.parts[i]) : urn.parts[i];
	if (openlineage_folds_case(given.namespace)) {
		place->name = text_lower(arena, place->name);
		place->database = text_lower(arena, place->database);
	}
	if (place->catalog)
		locate_catalog(arena, r, place);
}

/* A namespace may lack its slashes, as "file" and "file:/warehouse" do. */
static const char *
join_url(struct arena *arena, struct openlineage_name given)
{
	const char *base = given.namespace;
	size_t scheme = strcspn(base, ":");

	if (strstr(given.name, "://"))
		return given.name;
	if (!strstr(base, "://"))
		base = arena_printf(
		    arena, "%.*s://%s", (int)scheme, base, base + scheme + (base[scheme] == ':'));
	size_t len = strlen(base);

	if (len > scheme + strlen("://") && base[len - 1] == '/')
		len--;
	return arena_printf(arena, "%.*s/%s", (int)len, base, given.name + (given.name[0] == '/'));
}

struct openlineage_place
openlineage_locate(
    struct arena *arena, const struct registry *r, struct openlineage_name given, const char *type)
{
	given.namespace = openlineage_without_secrets(arena, given.namespace);
	given.name = openlineage_without_secrets(arena, given.name);
	struct openlineage_place place = {
	    .type = type ? type : guess_type(r, given), .address = given.namespace};
	struct urn urn = {0};

	if (text_equal(place.type, "path") &&
	    (holds_files(given.namespace) || strstr(given.namespace, "://"))) {
		place.url = join_url(arena, given);
		return place;
	}
	if (holds_files(given.namespace) && !strstr(given.namespace, "://"))
		place.address = arena_copy(arena, given.namespace, strcspn(given.namespace, ":"));
	if (text_equal(place.type, "tab")) {
		locate_table(arena, r, given, &place);
		return place;
	}
	convert_take_parts(arena, &urn, given.name, "");
	place.name = urn.parts[0];
	return place;
}

/* Dots part a name, unless that would leave a part empty. */
static void
take_dotted(struct arena *arena, struct urn *urn, const char *text)
{
	size_t len = strlen(text);
	bool has_gap = !len || text[0] == '.' || text[len - 1] == '.' || strstr(text, "..");

	convert_take_parts(arena, urn, text, has_gap ? "" : ".");
}

static void
take_job(struct arena *arena, const struct registry *r, const char *source,
    struct openlineage_name given, struct urn *urn)
{
	const char *namespace = openlineage_without_secrets(arena, given.namespace);
	const char *known = registry_resolve(r, namespace);

	urn->parts = arena_alloc(arena, 2 * sizeof *urn->parts);
	urn->parts[urn->count++] = source;
	if (namespace[0] && !text_equal(known ? known : namespace, source))
		urn->parts[urn->count++] = namespace;
	take_dotted(arena, urn, openlineage_without_secrets(arena, given.name));
}

int
openlineage_job(struct arena *arena, const struct registry *r, const char *source,
    struct openlineage_name given, struct name *job, struct error *e)
{
	struct urn urn = {0};

	take_job(arena, r, source, given, &urn);
	if (convert_finish(arena, r, &urn, "job", e) < 0)
		return -1;
	return name_from_urn(arena, &urn, job, e);
}

const char *
openlineage_field_part(struct arena *arena, const char *field)
{
	struct urn urn = {0};
	struct buf part = {0};

	take_dotted(arena, &urn, field);
	buf_add_text(&part, NAME_FIELD);
	urn_add_parts(&part, &urn, 0, urn.count);
	const char *text = text_take(arena, &part);

	return field[0] && strlen(text) <= URN_MAX_NAME ? text : NULL;
}

static const char *
join_parts(
    struct arena *arena, const struct urn *urn, size_t first, size_t end, const char *reserved)
{
	struct buf text = {0};

	convert_add_parts(&text, urn, first, end, reserved);
	return text_take(arena, &text);
}

static const char *
source_of(struct arena *arena, const struct registry *r, const struct openlineage_place *place)
{
	struct address address;

	if (place->url && address_parse(arena, place->url, &address))
		return address_find_source(r, address_spell(arena, &address));
	return address_find_source(r, place->address);
}

/* Spells a dataset at an address of its source, if that leads back to the source. */
static bool
spell_at(struct arena *arena, const struct registry *r, const struct urn *urn, const char *text,
    struct openlineage_name *spelt)
{
	bool is_path = text_equal(urn->type->name, "path");
	struct openlineage_name tried = *spelt;
	struct address address;

	if (!text || !strstr(text, "://") || text_starts(text, "jdbc:") || strpbrk(text, "*?") ||
	    holds_files(text) != is_path || (is_path && urn->parts[1][0] != '/'))
		return false;
	address_parse(arena, text, &address);
	const char *catalog = address.path;

	address.path = "";
	tried.namespace = address_spell(arena, &address);
	if (is_path)
		tried.name = urn->parts[1] + (has_scheme(text, BUCKETS) && urn->parts[1][1]);
	else if (urn->count >= TABLE_PARTS && catalog[0] &&
	    !has_scheme(tried.namespace, TWO_LEVELS))
		tried.name = arena_printf(arena, "%s.%s", catalog, spelt->name);
	struct openlineage_place place = openlineage_locate(
	    arena, r, tried, urn->count >= TABLE_PARTS ? "tab" : urn->type->name);
	const char *source = source_of(arena, r, &place);

	if (!source || !text_equal(source, urn->parts[0]))
		return false;
	*spelt = tried;
	return true;
}

struct openlineage_name
openlineage_spell(struct arena *arena, const struct registry *r, const struct urn *urn)
{
	const char *source = urn->parts[0];
	struct openlineage_name spelt = {.namespace = source};

	if (text_equal(urn->type->name, "job")) {
		bool has_namespace = urn->count > 2 && is_of_kind(r, source, "openlineage");

		spelt.namespace = urn->parts[has_namespace];
		spelt.name = join_parts(arena, urn, 1 + has_namespace, urn->count, ".");
		return spelt;
	}
	spelt.name = urn->count >= TABLE_PARTS
	    ? join_parts(arena, urn, 1, TABLE_PARTS, TABLE_RESERVED)
	    : join_parts(arena, urn, 1, urn->count, "");
	JSON_EACH(alias, json_get(json_get(r->entries, source), "aliases"))
		if (spell_at(arena, r, urn, alias->text, &spelt))
			return spelt;
	spell_at(arena, r, urn, registry_text(r, source, "location"), &spelt);
	return spelt;
}

const char *
openlineage_spell_field(struct arena *arena, const struct urn *urn)
{
	if (!text_equal(urn->type->name, "field"))
		return NULL;
	return join_parts(arena, urn, TABLE_PARTS, urn->count, ".");
}

static int
to_openlineage(const struct registry *r, const struct urn *urn, struct buf *out, struct error *e)
{
	const char *type = urn->type->name;
	bool is_tabular = text_equal(type, "field") || text_equal(type, "tab");
	struct arena arena = {0};

	if (!is_tabular && !text_equal(type, "job") && !text_equal(type, "topic") &&
	    !text_equal(type, "path"))
		return error_set(e, E_INPUT, "a %s has no OpenLineage name", type);
	struct openlineage_name spelt = openlineage_spell(&arena, r, urn);
	const char *field = openlineage_spell_field(&arena, urn);

	json_open_object(out, NULL);
	json_put_text(out, "namespace", spelt.namespace);
	json_put_text(out, "name", spelt.name);
	json_put_text(out, "field", field);
	if (!is_tabular || (!field && !text_equal(guess_type(r, spelt), type)))
		json_put_text(out, "type", type);
	json_close_object(out);
	arena_free(&arena);
	return 0;
}

/* A job is of the registry's source of events, if it has just one. Else its namespace tells. */
static const char *
choose_job_source(const struct registry *r, const char *namespace)
{
	const char *known = registry_resolve(r, namespace);
	const char *feed = NULL;
	int feeds = 0;

	JSON_EACH(entry, r->entries) {
		if (is_of_kind(r, entry->key, "openlineage")) {
			feed = entry->key;
			feeds++;
		}
	}
	if (feeds == 1)
		return feed;
	return known ? known : namespace;
}

static int
take_dataset(struct arena *arena, const struct registry *r, struct openlineage_place place,
    struct urn *urn, struct error *e)
{
	const char *source = source_of(arena, r, &place);
	struct address address;

	if (place.url && !address_parse(arena, place.url, &address))
		return error_set(e, E_INPUT, "\"%s\" is not the address of a file", place.url);
	if (place.url) {
		place.address = address.hosts->name[0] ? address_spell(arena, &address)
						       : address_derive_name(arena, &address);
		place.name = arena_printf(arena, "/%s", address.path);
	}
	if (place.lacked || (!source && strstr(place.address, "://"))) {
		const char *alias = place.lacked ? place.lacked : place.address;

		error_fill(e, E_INPUT, "no source has the alias \"%s\"", alias);
		return error_hint(e, "add to the registry: \"NAME\":{\"aliases\":[\"%s\"]}", alias);
	}
	urn->parts = arena_alloc(arena, TABLE_PARTS * sizeof *urn->parts);
	urn->parts[urn->count++] = source ? source : place.address;
	if (place.database) {
		renaming_fold_shard(arena, r, urn->parts[0], &place.database, &place.name);
		urn->parts[urn->count++] = place.database;
	}
	urn->parts[urn->count++] = place.name;
	return 0;
}

static int
from_openlineage(struct arena *arena, const struct registry *r, const char *text, struct urn *urn,
    struct error *e)
{
	const struct json *object = json_parse(arena, text, strlen(text), e);
	struct openlineage_name given;
	const char *field = json_get_text(object, "field");
	const char *type = field ? "tab" : json_get_text(object, "type");

	if (!object || record_need_text(object, "namespace", &given.namespace, e) < 0 ||
	    record_need_text(object, "name", &given.name, e) < 0)
		return error_hint(
		    e, "give {\"namespace\":...,\"name\":...}, or those two as operands");
	if (type && text_equal(type, "job")) {
		take_job(arena, r, choose_job_source(r, given.namespace), given, urn);
		return convert_finish(arena, r, urn, type, e);
	}
	struct openlineage_place place = openlineage_locate(arena, r, given, type);

	if (take_dataset(arena, r, place, urn, e) < 0)
		return -1;
	if (field && openlineage_folds_case(given.namespace))
		field = text_lower(arena, field);
	if (field)
		take_dotted(arena, urn, field);
	return convert_finish(arena, r, urn, field ? "field" : place.type, e);
}

const struct urn_scheme urn_scheme_openlineage = {to_openlineage, from_openlineage};
