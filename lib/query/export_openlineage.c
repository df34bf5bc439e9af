#include "query/export_openlineage.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "query/export_openlineage_steps.h"
#include "query/query.h"

#define PRODUCER "urn:metapipe:" METAPIPE_VERSION
#define SPEC "https://openlineage.io/spec/"
#define EVENTS SPEC "2-0-2/OpenLineage.json#/$defs/"
#define UUID_FORM "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

void
ol_open_facet(struct buf *out, const char *key, const char *type, const char *version)
{
	struct buf url = {0};

	if (version)
		buf_printf(&url, SPEC "facets/%s/%s.json#/$defs/%s", version, type, type);
	else
		buf_printf(&url, EVENTS "%s", type);
	json_open_object(out, key);
	json_put_text(out, "_producer", PRODUCER);
	json_put_text(out, "_schemaURL", buf_text(&url));
	buf_free(&url);
}

/* The store's names are all well formed. */
static struct urn
urn_of(struct ol_export *x, struct name name)
{
	struct urn urn = {0};
	struct error ignored;

	urn_parse(&x->arena, name_urn(&x->arena, name), &urn, &ignored);
	return urn;
}

static void
put_spelt(struct ol_export *x, const struct urn *urn)
{
	struct openlineage_name spelt = openlineage_spell(&x->arena, x->catalog->registry, urn);

	json_put_text(&x->out->text, "namespace", spelt.namespace);
	json_put_text(&x->out->text, "name", spelt.name);
	json_put_text(&x->out->text, "field", openlineage_spell_field(&x->arena, urn));
}

void
ol_put_name(struct ol_export *x, struct name name)
{
	struct urn urn = urn_of(x, name);

	put_spelt(x, &urn);
}

/* What builds an edge and is no job, such as a view, stands in as a job of its own name. */
static void
open_job(struct ol_export *x, const char *root)
{
	struct urn urn = urn_of(x, name_of_root(root));

	urn.type = dictionary_type("job", strlen("job"));
	json_open_object(&x->out->text, "job");
	put_spelt(x, &urn);
}

static struct buf *
open_event(struct ol_export *x, const char *schema, int64_t time)
{
	struct buf *out = &x->out->text;

	json_open_object(out, NULL);
	json_put_text(out, "eventTime", timestamp_format(time).text);
	json_put_text(out, "producer", PRODUCER);
	json_put_text(out, "schemaURL", schema);
	return out;
}

static void
close_event(struct ol_export *x)
{
	json_close_object(&x->out->text);
	output_end_line(x->out);
}

static const struct json *
aspect_of(struct ol_export *x, const struct entity *entity, const char *label)
{
	return aspects_merge(&x->aspects, entity, "", label);
}

static const char *
curated_text(struct ol_export *x, const struct entity *entity, const char *field)
{
	const char *text = json_get_text(aspect_of(x, entity, "business"), field);

	return text ? text : json_get_text(aspect_of(x, entity, "properties"), field);
}

/* `of` is Job or Dataset. */
static void
put_description(struct ol_export *x, const struct entity *entity, const char *of)
{
	const char *description = curated_text(x, entity, "description");
	const char *owner = curated_text(x, entity, "owner");
	struct buf *out = &x->out->text;

	if (description) {
		ol_open_facet(out, "documentation",
		    arena_printf(&x->arena, "Documentation%sFacet", of), "1-0-1");
		json_put_text(out, "description", description);
		json_close_object(out);
	}
	if (!owner)
		return;
	ol_open_facet(out, "ownership", arena_printf(&x->arena, "Ownership%sFacet", of), "1-0-1");
	json_open_array(out, "owners");
	json_open_object(out, NULL);
	json_put_text(out, "name", owner);
	json_close_object(out);
	json_close_array(out);
	json_close_object(out);
}

static void
put_schema(struct buf *out, const struct json *schema)
{
	const struct json *lists[] = {
	    json_get(schema, "columns"), json_get(schema, "partition_keys")};

	ol_open_facet(out, "schema", "SchemaDatasetFacet", "1-1-1");
	json_open_array(out, "fields");
	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		JSON_EACH(column, lists[i]) {
			json_open_object(out, NULL);
			json_put_text(out, "name", json_get_text(column, "name"));
			json_put_text(out, "type", json_get_text(column, "type"));
			json_put_text(out, "description", json_get_text(column, "comment"));
			json_close_object(out);
		}
	}
	json_close_array(out);
	json_close_object(out);
}

static void
put_dataset(struct ol_export *x, const struct entity *entity)
{
	const struct json *schema = aspect_of(x, entity, "schema");
	const char *kind = json_get_text(aspect_of(x, entity, "properties"), "kind");
	struct buf *out = open_event(x, EVENTS "DatasetEvent", x->now);

	json_open_object(out, "dataset");
	ol_put_name(x, name_of_root(entity->name));
	json_open_object(out, "facets");
	ol_put_type(x, entity->name, kind && strstr(kind, "view"));
	if (schema)
		put_schema(out, schema);
	put_description(x, entity, "Dataset");
	json_close_object(out);
	json_close_object(out);
	close_event(x);
}

static void
put_job_facets(struct ol_export *x, const struct entity *entity)
{
	const struct json *sql = aspect_of(x, entity, "sql");
	struct buf *out = &x->out->text;

	json_open_object(out, "facets");
	put_description(x, entity, "Job");
	if (json_get_text(sql, "text")) {
		ol_open_facet(out, "sql", "SQLJobFacet", "1-1-0");
		json_put_text(out, "query", json_get_text(sql, "text"));
		json_put_text(out, "dialect", json_get_text(sql, "dialect"));
		json_close_object(out);
	}
	json_close_object(out);
}

/* A job that has no entity on this page has its facets in another event of the same time. */
static void
put_job(
    struct ol_export *x, const char *root, const struct entity *entity, size_t first, size_t end)
{
	struct buf *out = open_event(x, EVENTS "JobEvent", x->now);

	open_job(x, root);
	if (entity)
		put_job_facets(x, entity);
	json_close_object(out);
	if (end > first)
		ol_put_datasets(x, &x->edges.items[first], x->edges.items + end);
	close_event(x);
}

static bool
is_uuid(const char *text)
{
	for (const char *form = UUID_FORM; *form; form++, text++)
		if (*form == '-' ? *text != '-'
				 : !*text || !strchr("0123456789abcdefABCDEF", *text))
			return false;
	return !*text;
}

/* Any other id becomes a UUID of version 8, made from the run's name. */
static const char *
run_id(struct ol_export *x, const char *root)
{
	const char *own = strrchr(root, '.') + 1;
	uint64_t high = hash_bytes(root, strlen(root));
	uint64_t low = hash_bytes(root + 1, strlen(root) - 1);

	if (is_uuid(own))
		return own;
	return arena_printf(&x->arena,
	    "%08" PRIx64 "-%04" PRIx64 "-8%03" PRIx64 "-8%03" PRIx64 "-%012" PRIx64, high >> 32,
	    high >> 16 & 0xffff, high & 0xfff, low & 0xfff, low >> 16);
}

static void
put_run_event(struct ol_export *x, const struct entity *entity, const char *type, const char *field)
{
	const struct json *run = aspect_of(x, entity, "run");
	const char *text = json_get_text(run, field);
	const char *error = json_get_text(run, "error");
	struct name job;
	int64_t time;

	if (!type || !text || !timestamp_parse(text, NULL, &time) ||
	    !name_parent(&x->arena, name_of_root(entity->name), &job))
		return;
	struct buf *out = open_event(x, EVENTS "RunEvent", time);

	json_put_text(out, "eventType", type);
	json_open_object(out, "run");
	json_put_text(out, "runId", run_id(x, entity->name));
	if (error && text_equal(type, "FAIL")) {
		json_open_object(out, "facets");
		ol_open_facet(out, "errorMessage", "ErrorMessageRunFacet", "1-0-1");
		json_put_text(out, "message", error);
		json_put_text(out, "programmingLanguage", "unknown");
		json_close_object(out);
		json_close_object(out);
	}
	json_close_object(out);
	open_job(x, job.root);
	json_close_object(out);
	close_event(x);
}

static const char *
ending_of(const char *state)
{
	if (!state || text_equal(state, "running"))
		return NULL;
	if (text_equal(state, "success"))
		return "COMPLETE";
	return strstr(state, "fail") || text_equal(state, "timeout") ? "FAIL" : "ABORT";
}

static bool
is_dataset(struct name name)
{
	static const char *const types[] = {"tab", "topic", "path", "report", "metric", "api"};

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (name_is(name_of_root(name.root), types[i]))
			return true;
	return false;
}

/* A partition counts as its table. */
static struct name
copy_end(struct ol_export *x, struct name name)
{
	return (struct name){arena_strdup(&x->arena, name.root),
	    name_is(name, "field") ? arena_strdup(&x->arena, name.part) : ""};
}

static void
add_edge(struct ol_export *x, const struct stored_fact *stored)
{
	const struct fact *fact = &stored->fact;
	bool derives = text_equal(fact->label, "derives");
	bool consumes = text_equal(fact->label, "consumes");
	struct ol_edge edge = {.is_indirect = fact->digest.flags & RELATION_INDIRECT};

	if (fact->digest.flags & RELATION_SUPPRESS ||
	    !(derives || consumes || text_equal(fact->label, "produces")) ||
	    name_is(fact->subject, "run"))
		return;
	if (!is_dataset(fact->dst) || !strchr(stored->ends.anchor->name, '.') ||
	    (derives ? !is_dataset(fact->subject) : !name_is(fact->subject, "job"))) {
		x->left_out++;
		return;
	}
	edge.job =
	    arena_strdup(&x->arena, derives ? stored->ends.anchor->name : fact->subject.root);
	if (derives) {
		edge.src = copy_end(x, fact->subject);
		edge.dst = copy_end(x, fact->dst);
		edge.value = json_of(&x->arena, fact->value);
	} else {
		*(consumes ? &edge.src : &edge.dst) = copy_end(x, name_of_root(fact->dst.root));
	}
	VEC_PUSH(&x->edges, edge);
}

static int
read_page(struct ol_export *x, const entity_list *page, struct error *e)
{
	id_list ids = {0};
	struct fact_scan scan = {
	    .table = FACT_RELATIONS, .key = FACTS_BY_ANCHOR, .ids = &ids, .with_values = true};

	VEC_EACH(entity, page)
		VEC_PUSH(&ids, (*entity)->id);
	id_list_sort(&ids);
	int found = aspects_read(&x->aspects, x->catalog, &ids, NULL, NULL, e) < 0 ? -1 : 1;

	while (found > 0 && (found = catalog_scan_shown(x->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			add_edge(x, stored);
	fact_scan_close(&scan);
	VEC_FREE(&ids);
	VEC_SORT_DISTINCT(&x->edges, ol_compare_edges);
	return found;
}

/* Writes the events of the jobs whose roots come before `limit`, or of all that are left. */
static size_t
put_jobs_before(struct ol_export *x, size_t at, const char *limit)
{
	while (at < x->edges.count && (!limit || strcmp(x->edges.items[at].job, limit) < 0)) {
		size_t first = at;

		while (at < x->edges.count &&
		    text_equal(x->edges.items[at].job, x->edges.items[first].job))
			at++;
		put_job(x, x->edges.items[first].job, NULL, first, at);
	}
	return at;
}

static size_t
put_entity(struct ol_export *x, const struct entity *entity, size_t at)
{
	struct name name = name_of_root(entity->name);
	size_t first = at = put_jobs_before(x, at, entity->name);

	while (at < x->edges.count && text_equal(x->edges.items[at].job, entity->name))
		at++;
	if (is_dataset(name))
		put_dataset(x, entity);
	if (name_is(name, "job") || at > first)
		put_job(x, entity->name, entity, first, at);
	if (name_is(name, "run")) {
		put_run_event(x, entity, "START", "started");
		put_run_event(x, entity,
		    ending_of(json_get_text(aspect_of(x, entity, "run"), "state")), "ended");
	}
	return at;
}

static int
put_page(void *context, const entity_list *page, struct error *e)
{
	struct ol_export *x = context;
	int result = read_page(x, page, e);
	size_t at = 0;

	if (result == 0) {
		VEC_EACH(entity, page)
			at = put_entity(x, *entity, at);
		put_jobs_before(x, at, NULL);
	}
	aspects_free(&x->aspects);
	x->aspects = (struct aspects){0};
	x->edges.count = 0;
	arena_reset(&x->arena);
	return result < 0 ? -1 : x->out->failure != 0;
}

int
export_openlineage(struct catalog *c, struct output *out, struct error *e)
{
	struct ol_export x = {.catalog = c, .out = out, .now = timestamp_now()};
	int result = query_pages(c, "", true, put_page, &x, e);

	if (x.left_out)
		notice(
		    "%" PRId64 " of the edges are left out: an end is not a dataset", x.left_out);
	VEC_FREE(&x.edges);
	arena_free(&x.arena);
	return result;
}
