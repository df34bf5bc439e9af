/* What each of DataHub's aspects becomes. */
#include "base/secret.h"
#include "base/text.h"
#include "source/datahub/hub.h"
#include "source/sql/glance.h"
#include "sql/sql.h"

static const char *
first_text(const struct json *value, const char *const *keys)
{
	const char *text = NULL;

	for (; *keys && !(text && *text); keys++)
		text = json_get_text(value, *keys);
	return text;
}

static void
take_parameters(struct hub *h, const struct json *given)
{
	struct json *properties = hub_draft(h, "", "properties");
	struct json *parameters = json_new(&h->scratch, JSON_OBJECT);
	struct keyset keys = {0};

	JSON_EACH(item, given)
		if (item->key && json_text(item) && !secret_is_key(item->key, strlen(item->key)) &&
		    keyset_insert(&keys, item->key, strlen(item->key)))
			json_append(parameters, item->key,
			    json_new_text(&h->scratch, secret_masked(&h->scratch, item->text)));
	if (parameters->len && !json_get(properties, "parameters"))
		json_append(properties, "parameters", parameters);
	keyset_free(&keys);
}

static void
take_properties(struct hub *h, const struct json *value)
{
	static const char *const names[] = {"name", "title", "displayName", "fullName", NULL};
	static const char *const descriptions[] = {"description", "definition", NULL};
	static const char *const urls[] = {"uri", "externalUrl", "dashboardUrl", "chartUrl", NULL};

	hub_set(h, "", "properties", "name", first_text(value, names));
	hub_set(h, "", "properties", "description", first_text(value, descriptions));
	hub_set(
	    h, "", "properties", "location", secret_masked(&h->scratch, first_text(value, urls)));
	take_parameters(h, json_get(value, "customProperties"));
}

static void
take_report(struct hub *h, const struct json *value)
{
	take_properties(h, value);
	hub_set(h, "", "properties", "kind",
	    text_equal(value->key, "chartInfo") ? "chart" : "dashboard");
	hub_take_report_inputs(h, value);
}

static void
take_product(struct hub *h, const struct json *value)
{
	take_properties(h, value);
	JSON_EACH(asset, json_get(value, "assets"))
		declared_put(&h->edges, "belongs_to", hub_end(h, asset), h->name, NULL);
}

static void
take_edits(struct hub *h, const struct json *value)
{
	hub_set(h, h->name.part, "business", "description", json_get_text(value, "description"));
}

static void
take_documentation(struct hub *h, const struct json *value)
{
	JSON_EACH(item, json_get(value, "documentations"))
		hub_set(h, h->name.part, "business", "description",
		    json_get_text(item, "documentation"));
}

static void
take_subtype(struct hub *h, const struct json *value)
{
	const char *type = json_text(json_first(json_get(value, "typeNames")));

	if (!type)
		return;
	char *kind = text_lower(&h->scratch, type);

	for (char *space; (space = strchr(kind, ' '));)
		*space = '_';
	hub_set(h, "", "properties", "kind", kind);
}

/* A dbt model's logic is a template, and Looker's is LookML. */
static void
take_view(struct hub *h, const struct json *value)
{
	const char *text = json_get_text(value, "viewLogic");
	enum sql_dialect dialect;

	if (!name_is(h->name, "tab") || !sql_dialect_find(h->platform, &dialect)) {
		hub_count_gap(h, "views in no known dialect", "");
		return;
	}
	if (!text || !*text)
		return;
	struct buf safe = {0};

	glance_mask(&safe, text);
	hub_set(h, "", "sql", "text", arena_strdup(&h->scratch, buf_text(&safe)));
	hub_set(h, "", "sql", "dialect", sql_dialect_names[dialect]);
	buf_free(&safe);
}

static void
take_owners(struct hub *h, const struct json *value)
{
	JSON_EACH(item, json_get(value, "owners"))
		declared_put(
		    &h->edges, "owned_by", h->name, hub_end(h, json_get(item, "owner")), NULL);
}

/* The one part of a tag, a term or a domain, or NULL. */
static const char *
label_of(struct hub *h, const struct json *value)
{
	struct name name = hub_end(h, value);
	struct urn urn;
	struct error ignored;

	return name.root && urn_parse(&h->scratch, name.root, &urn, &ignored) == 0 ? urn.parts[0]
										   : NULL;
}

static bool
has_label(const struct json *list, const char *label)
{
	JSON_EACH(item, list)
		if (text_equal(item->text, label))
			return true;
	return false;
}

static void
add_labels(struct hub *h, const char *part, const struct json *value, const char *key)
{
	JSON_EACH(item, json_get(value, key)) {
		const char *label = label_of(h, item);

		if (!label)
			continue;
		struct json *business = hub_draft(h, part, "business");

		if (!json_get(business, key))
			json_append(business, key, json_new(&h->scratch, JSON_ARRAY));
		if (!has_label(json_get(business, key), label))
			json_append(
			    json_get(business, key), NULL, json_new_text(&h->scratch, label));
	}
}

static void
take_tags_or_terms(struct hub *h, const struct json *value)
{
	add_labels(h, h->name.part, value, "tags");
	add_labels(h, h->name.part, value, "terms");
}

void
hub_take_labels(struct hub *h, const char *part, const struct json *field)
{
	add_labels(h, part, json_get(field, "globalTags"), "tags");
	add_labels(h, part, json_get(field, "glossaryTerms"), "terms");
}

static void
take_domains(struct hub *h, const struct json *value)
{
	JSON_EACH(item, json_get(value, "domains")) {
		if (item != json_first(json_get(value, "domains")))
			hub_count_gap(h, "second domains", "");
		hub_set(h, h->name.part, "business", "domain", label_of(h, item));
	}
}

static void
take_field_edits(struct hub *h, const struct json *value)
{
	JSON_EACH(field, json_get(value, "editableSchemaFieldInfo")) {
		const char *part = hub_field_part(h, json_get_text(field, "fieldPath"));

		if (!part) {
			hub_count_gap(h, "edits of fields that have no name here", "");
			continue;
		}
		hub_set(h, part, "business", "description", json_get_text(field, "description"));
		hub_take_labels(h, part, field);
	}
}

static void
take_deprecation(struct hub *h, const struct json *value)
{
	if (!json_is_true(json_get(value, "deprecated")))
		return;
	hub_set(h, h->name.part, "lifecycle", "stage", "deprecated");
	hub_set(h, h->name.part, "business", "notes", json_get_text(value, "note"));
}

static void
take_profile(struct hub *h, const struct json *value)
{
	static const char *const names[][2] = {{"rowCount", "rows"}, {"sizeInBytes", "bytes"}};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		double number = json_number(json_get(value, names[i][0]), -1);

		if (number >= 0 && number < (double)INT64_MAX)
			json_set(hub_draft(h, "", "stats"), names[i][1],
			    json_new_int(&h->scratch, (int64_t)number));
	}
	if (json_first(json_get(value, "fieldProfiles")))
		hub_count_gap(h, "profiles of columns", "");
}

/* In the order of precedence. One with no function says only what names say here. */
static const struct translation {
	const char *aspect;
	void (*take)(struct hub *h, const struct json *value);
	bool fits_fields;
} translations[] = {
    {"subTypes", take_subtype, false},
    {"datasetProperties", take_properties, false},
    {"containerProperties", take_properties, false},
    {"dataFlowInfo", take_properties, false},
    {"dataJobInfo", take_properties, false},
    {"corpUserInfo", take_properties, false},
    {"corpGroupInfo", take_properties, false},
    {"tagProperties", take_properties, false},
    {"glossaryTermInfo", take_properties, false},
    {"domainProperties", take_properties, false},
    {"dataProductProperties", take_product, false},
    {"chartInfo", take_report, false},
    {"dashboardInfo", take_report, false},
    {"editableDatasetProperties", take_edits, false},
    {"editableContainerProperties", take_edits, false},
    {"editableChartProperties", take_edits, false},
    {"editableDashboardProperties", take_edits, false},
    {"editableDataFlowProperties", take_edits, false},
    {"editableDataJobProperties", take_edits, false},
    {"documentation", take_documentation, true},
    {"editableSchemaMetadata", take_field_edits, false},
    {"schemaMetadata", hub_take_schema, false},
    {"viewProperties", take_view, false},
    {"ownership", take_owners, true},
    {"globalTags", take_tags_or_terms, true},
    {"glossaryTerms", take_tags_or_terms, true},
    {"domains", take_domains, true},
    {"deprecation", take_deprecation, true},
    {"datasetDeprecation", take_deprecation, false},
    {"datasetProfile", take_profile, false},
    {"upstreamLineage", hub_take_upstreams, false},
    {"inputFields", hub_take_input_fields, false},
    {"dataJobInputOutput", NULL, false},
    {"status", NULL, true},
    {"container", NULL, false},
    {"dataPlatformInstance", NULL, true},
    {"browsePaths", NULL, false},
    {"browsePathsV2", NULL, false},
    {"siblings", NULL, false},
};

static bool
is_translated(const struct hub *h, const char *aspect)
{
	size_t len = strlen(aspect);

	for (size_t i = 0; i < COUNT_OF(translations); i++)
		if (text_equal(translations[i].aspect, aspect))
			return translations[i].fits_fields || !h->name.part[0];
	return len > strlen("Key") && text_equal(aspect + len - strlen("Key"), "Key");
}

void
hub_translate(struct hub *h, const struct hub_entity *entity, const struct json *aspects)
{
	const struct json *lineage = json_get(aspects, "dataJobInputOutput");
	const struct json *settings =
	    json_get(json_get(aspects, "dataJobInfo"), "customProperties");

	h->name = entity->name;
	h->platform = datahub_platform(&h->scratch, entity->urn);
	if (!h->name.part[0])
		hub_draft(h, "", "properties");
	for (size_t i = 0; i < COUNT_OF(translations); i++) {
		const struct translation *t = &translations[i];
		const struct json *value = json_get(aspects, t->aspect);

		if (value && t->take && (t->fits_fields || !h->name.part[0]))
			t->take(h, value);
	}
	if (lineage && name_is(h->name, "job"))
		hub_take_job_lineage(h, lineage, json_get(settings, DATAHUB_LISTS_EDGES));
	JSON_EACH(value, aspects)
		if (!is_translated(h, value->key))
			hub_count_gap(h, "aspects", value->key);
}
