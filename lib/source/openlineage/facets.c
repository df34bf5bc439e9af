#include <ctype.h>
#include <strings.h>

#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "model/address.h"
#include "source/openlineage/reading.h"

static const struct json *
find_facet(const struct json *owner, const char *name)
{
	static const char *const holders[] = {"inputFacets", "outputFacets", "facets"};

	for (size_t i = 0; i < COUNT_OF(holders); i++) {
		const struct json *facet = json_get(json_get(owner, holders[i]), name);

		if (json_is(facet, JSON_OBJECT))
			return facet;
	}
	return NULL;
}

const struct json *
ol_facet(const struct json *owner, const char *name)
{
	const struct json *facet = find_facet(owner, name);

	return json_is_true(json_get(facet, "_deleted")) ? NULL : facet;
}

static const char *
lower(struct ol_reading *r, const char *text)
{
	char *copy = text ? arena_strdup(&r->arena, text) : NULL;

	for (char *c = copy; c && *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return copy;
}

static struct buf *
open_value(struct ol_reading *r)
{
	buf_clear(&r->text);
	json_open_object(&r->text, NULL);
	return &r->text;
}

static void
claim_value(struct ol_reading *r, uint32_t number, enum claim_slot slot)
{
	json_close_object(&r->text);
	if (r->text.len > strlen("{}"))
		subject_claim(ol_subject(r, number), slot, r->time, buf_text(&r->text));
}

static void
claim_text(struct ol_reading *r, uint32_t number, enum claim_slot slot, const char *text)
{
	subject_claim_text(ol_subject(r, number), slot, r->time, text);
}

static void
take_deletions(struct ol_reading *r, uint32_t number, const struct json *owner)
{
	static const struct {
		const char *facet;
		enum claim_slot slot;
	} slots[] = {{"documentation", CLAIM_DESCRIPTION}, {"ownership", CLAIM_OWNER},
	    {"tags", CLAIM_TAGS}, {"schema", CLAIM_SCHEMA}, {"sql", CLAIM_SQL},
	    {"sql", CLAIM_QUERY}};

	for (size_t i = 0; i < COUNT_OF(slots); i++)
		if (json_is_true(json_get(find_facet(owner, slots[i].facet), "_deleted")))
			subject_claim(ol_subject(r, number), slots[i].slot, r->time, "null");
}

/* A tag with a `field` is a column's. */
static void
take_tags(struct ol_reading *r, uint32_t number, const struct json *facet)
{
	strings tags = {0};

	JSON_EACH(tag, json_get(facet, "tags")) {
		const char *key = json_get_filled(tag, "key");
		const char *value = json_get_filled(tag, "value");

		if (!key || json_get_filled(tag, "field"))
			continue;
		if (value && strcasecmp(value, "true") != 0 && !text_equal(value, key))
			key = arena_printf(&r->arena, "%s=%s", key, value);
		VEC_PUSH(&tags, secret_masked(&r->arena, key));
	}
	buf_clear(&r->text);
	json_put_strings(&r->text, NULL, &tags);
	if (tags.count)
		subject_claim(ol_subject(r, number), CLAIM_TAGS, r->time, buf_text(&r->text));
	VEC_FREE(&tags);
}

static void
describe(struct ol_reading *r, uint32_t number, const struct json *owner)
{
	const char *name =
	    json_get_filled(json_first(json_get(ol_facet(owner, "ownership"), "owners")), "name");

	if (name && (text_starts(name, "user:") || text_starts(name, "team:")))
		name = strchr(name, ':') + 1;
	claim_text(r, number, CLAIM_OWNER, name);
	claim_text(r, number, CLAIM_DESCRIPTION,
	    json_get_filled(ol_facet(owner, "documentation"), "description"));
	take_tags(r, number, ol_facet(owner, "tags"));
	take_deletions(r, number, owner);
}

static const char *
family_of(struct ol_reading *r, const char *url)
{
	struct address address;

	return url && address_parse(&r->arena, url, &address) ? address.family : url;
}

static const char *
find_dialect(struct ol_reading *r, const struct json *job, const struct json *dataset)
{
	const char *const clues[] = {json_get_filled(ol_facet(job, "sql"), "dialect"),
	    json_get_filled(ol_facet(job, "jobType"), "integration"),
	    family_of(r, json_get_filled(dataset, "namespace")),
	    family_of(r, json_get_filled(ol_facet(dataset, "dataSource"), "uri"))};
	enum sql_dialect dialect;

	for (size_t i = 0; i < COUNT_OF(clues); i++)
		if (clues[i] && sql_dialect_find(clues[i], &dialect))
			return sql_dialect_names[dialect];
	return NULL;
}

/* The SQL names its tables as one of the job's datasets does, which ol_name_all fills in. */
static void
take_sql(struct ol_reading *r, uint32_t job, const struct json *event)
{
	const char *query = json_get_filled(ol_facet(json_get(event, "job"), "sql"), "query");
	const struct json *dataset = json_first(json_get(event, "outputs"));
	struct openlineage_name name;

	if (!query)
		return;
	query = journal_mask_sql(&r->arena, query);
	if (!dataset)
		dataset = json_first(json_get(event, "inputs"));
	const char *dialect = find_dialect(r, json_get(event, "job"), dataset);

	if (!dialect || !ol_read_name(dataset, &name)) {
		claim_text(r, job, CLAIM_QUERY, query);
		return;
	}
	uint32_t number = ol_dataset(r, name);
	struct buf *value = open_value(r);

	json_put_text(value, "text", query);
	json_put_text(value, "dialect", dialect);
	json_put_int(value, "dataset", number);
	claim_value(r, job, CLAIM_SQL);
}

void
ol_describe_job(struct ol_reading *r, uint32_t job, const struct json *event)
{
	const struct json *json = json_get(event, "job");
	const struct json *type = ol_facet(json, "jobType");
	const char *code = json_get_filled(ol_facet(json, "sourceCodeLocation"), "url");

	describe(r, job, json);
	claim_text(r, job, CLAIM_KIND, lower(r, json_get_filled(type, "jobType")));
	claim_text(r, job, CLAIM_ENGINE, lower(r, json_get_filled(type, "integration")));
	claim_text(r, job, CLAIM_PROCESSING, lower(r, json_get_filled(type, "processingType")));
	if (code)
		claim_text(r, job, CLAIM_LOCATION, openlineage_without_secrets(&r->arena, code));
	take_sql(r, job, event);
}

/* Members come as nested fields, and are spelt into the type as Hive spells them. */
static void
add_type(struct buf *out, const struct json *field)
{
	const char *type = json_get_filled(field, "type");
	const struct json *members = json_get(field, "fields");

	if (!json_first(members) || (type && strchr(type, '<'))) {
		buf_add_text(out, type ? type : "");
		return;
	}
	bool is_array = type && strcasecmp(type, "array") == 0;
	bool is_map = type && strcasecmp(type, "map") == 0 && members->len == 2;
	const char *first = json_get_filled(json_first(members), "name");
	bool is_bare = is_map || (is_array && first && text_equal(first, "_element"));

	buf_add_text(out, is_array ? "array<" : "");
	buf_add_text(out, is_map ? "map<" : "");
	buf_add_text(out, is_bare ? "" : "struct<");
	JSON_EACH(member, members) {
		if (!is_bare && json_get_filled(member, "name"))
			buf_printf(out, "%s:", json_get_filled(member, "name"));
		add_type(out, member);
		buf_add_text(out, member->next ? "," : "");
	}
	buf_add_text(out, is_array && !is_bare ? ">>" : ">");
}

static const char *
column_name(struct ol_reading *r, uint32_t number, const struct json *field)
{
	const char *name = json_get_filled(field, "name");
	const char *namespace = r->datasets.items[number].given.namespace;
	struct buf lower = {0};

	if (!name || !openlineage_folds_case(namespace))
		return name;
	text_add_lower(&lower, name, strlen(name));
	name = arena_strdup(&r->arena, buf_text(&lower));
	buf_free(&lower);
	return name;
}

static void
take_schema(struct ol_reading *r, uint32_t number, const struct json *facet)
{
	struct keyset names = {0};
	struct buf type = {0};
	struct buf *value = open_value(r);

	json_open_array(value, "columns");
	JSON_EACH(field, json_get(facet, "fields")) {
		const char *name = column_name(r, number, field);

		if (!name || !keyset_insert(&names, name, strlen(name)))
			continue;
		buf_clear(&type);
		add_type(&type, field);
		json_open_object(value, NULL);
		json_put_text(value, "name", name);
		json_put_text(value, "type", type.len ? type.data : NULL);
		json_put_text(value, "comment", json_get_filled(field, "description"));
		json_close_object(value);
	}
	json_close_array(value);
	if (keyset_count(&names))
		claim_value(r, number, CLAIM_SCHEMA);
	keyset_free(&names);
	buf_free(&type);
}

static void
take_stats(struct ol_reading *r, uint32_t number, const struct json *facet)
{
	static const char *const keys[][2] = {
	    {"rowCount", "rows"}, {"bytes", "bytes"}, {"fileCount", "files"}};
	struct buf *value = open_value(r);

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (json_number(json_get(facet, keys[i][0]), -1) >= 0)
			json_put_value(value, keys[i][1], json_get(facet, keys[i][0]));
	claim_value(r, number, CLAIM_STATS);
}

static uint32_t
add_check(struct ol_reading *r, uint32_t dataset, const char *column, const char *name)
{
	struct arena *lasting = &r->journal.arena;
	size_t known = r->journal.subjects.count;
	const char *key =
	    arena_printf(&r->arena, "\n%u\n%s\n%s", dataset, column ? column : "", name);
	uint32_t subject = journal_subject(&r->journal, key, strlen(key));

	if (subject == known)
		*VEC_ADD(&r->checks) = (struct ol_check){subject, dataset,
		    column ? arena_strdup(lasting, column) : NULL, arena_strdup(lasting, name)};
	return subject;
}

static const char *
state_of(const struct json *assertion)
{
	const char *severity = json_get_filled(assertion, "severity");

	if (json_is_true(json_get(assertion, "success")))
		return "passed";
	return severity && strncasecmp(severity, "warn", strlen("warn")) == 0 ? "warning"
									      : "failed";
}

static void
take_assertion(struct ol_reading *r, uint32_t dataset, const struct json *assertion)
{
	const char *rule = json_get_filled(assertion, "assertion");
	const char *name =
	    json_get_filled(assertion, "name") ? json_get_filled(assertion, "name") : rule;
	const char *column = json_get_filled(assertion, "column");
	const char *actual = json_get_filled(assertion, "actual");
	const char *expected = json_get_filled(assertion, "expected");

	if (!rule || !json_is(json_get(assertion, "success"), JSON_BOOL))
		return;
	uint32_t check = add_check(r, dataset, column, name);
	struct buf *value = open_value(r);

	json_put_text(
	    value, "rule", column ? arena_printf(&r->arena, "%s(%s)", rule, column) : rule);
	json_put_text(value, "state", state_of(assertion));
	json_put_text(value, "checked", timestamp_format(r->time).text);
	if (actual && expected)
		json_put_text(value, "message",
		    secret_masked(&r->arena,
			arena_printf(&r->arena, "found %s, expected %s", actual, expected)));
	json_close_object(value);
	/* An event may make one assertion twice, with other arguments. Then a failure must stand.
	 */
	subject_claim(ol_subject(r, check), CLAIM_CHECK,
	    r->time + json_is_false(json_get(assertion, "success")), buf_text(value));
	subject_claim_text(ol_subject(r, check), CLAIM_NAME, 0, name);
	claim_text(r, check, CLAIM_DESCRIPTION, json_get_filled(assertion, "description"));
}

static void
take_type(struct ol_reading *r, uint32_t number, const char *type)
{
	static const char *const types[][2] = {{"table", "tab"}, {"view", "tab"}, {"file", "path"},
	    {"topic", "topic"}, {"report", "report"}, {"metric", "metric"}, {"api", "api"}};

	for (size_t i = 0; type && i < COUNT_OF(types); i++)
		if (text_equal(type, types[i][0]))
			r->datasets.items[number].type = types[i][1];
	if (type && text_equal(type, "view"))
		claim_text(r, number, CLAIM_KIND, type);
}

void
ol_describe_dataset(struct ol_reading *r, uint32_t number, const struct json *dataset)
{
	r->datasets.items[number].is_listed = true;
	describe(r, number, dataset);
	claim_text(r, number, CLAIM_FORMAT,
	    lower(r, json_get_filled(ol_facet(dataset, "storage"), "fileFormat")));
	take_type(
	    r, number, lower(r, json_get_filled(ol_facet(dataset, "datasetType"), "datasetType")));
	take_schema(r, number, ol_facet(dataset, "schema"));
	take_stats(r, number, ol_facet(dataset, "dataQualityMetrics"));
	ol_take_symlinks(r, number, ol_facet(dataset, "symlinks"));
	JSON_EACH(assertion, json_get(ol_facet(dataset, "dataQualityAssertions"), "assertions"))
		take_assertion(r, number, assertion);
}
