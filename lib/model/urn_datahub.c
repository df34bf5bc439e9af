/* DataHub's URNs: urn:li:TYPE:KEY, where a key may be a tuple that holds other URNs. */
#include "model/urn_datahub.h"

#include "base/mem.h"
#include "base/text.h"
#include "model/address.h"
#include "model/kind.h"

#define PREFIX DATAHUB_PREFIX
#define PLATFORM DATAHUB_PLATFORM
#define DASHBOARD "dashboard-"
#define CHART "chart-" /* a tool may number its charts and its dashboards alike */
#define RESERVED ",()"

enum {
	TABLE_PARTS = 3,
};

static const char *const simple_types[][2] = {{"user", "corpuser"}, {"group", "corpGroup"},
    {"tag", "tag"}, {"term", "glossaryTerm"}, {"domain", "domain"}, {"product", "dataProduct"}};

/* A source that is not named after its platform is an instance of it, and leads the name. */
static void
add_dataset(const struct registry *r, const struct urn *urn, struct buf *out)
{
	bool is_topic = text_equal(urn->type->name, "topic");
	const char *source = urn->parts[0];
	const char *platform = source_kind_find(registry_text(r, source, "kind"))->platform;

	if (is_topic || !platform)
		platform = is_topic ? "kafka" : source;
	buf_add_text(out, PREFIX "dataset:(" PLATFORM);
	convert_add_part(out, platform, RESERVED);
	buf_add_char(out, ',');
	if (!text_equal(platform, source)) {
		convert_add_part(out, source, RESERVED ".");
		buf_add_char(out, '.');
	}
	if (is_topic)
		convert_add_part(out, urn->parts[1], RESERVED);
	else
		convert_add_parts(out, urn, 1, TABLE_PARTS, RESERVED ".");
	buf_add_text(out, ",PROD)");
}

static void
add_job(const struct urn *urn, struct buf *out)
{
	bool is_task = urn->count > 2;

	if (is_task)
		buf_add_text(out, PREFIX "dataJob:(");
	buf_add_text(out, PREFIX "dataFlow:(");
	convert_add_part(out, urn->parts[0], RESERVED);
	buf_add_char(out, ',');
	convert_add_parts(out, urn, 1, urn->count - is_task, RESERVED ".");
	buf_add_text(out, ",PROD)");
	if (is_task) {
		buf_add_char(out, ',');
		convert_add_part(out, urn->parts[urn->count - 1], RESERVED);
		buf_add_char(out, ')');
	}
}

/* Superset's own connector names its dashboards so, by their numbers. */
static const char *
dashboard_prefix(const char *tool, const char *id)
{
	bool is_number = *id && !id[strspn(id, "0123456789")];

	return is_number && text_equal(tool, "superset") ? DASHBOARD : "";
}

static void
add_report(const struct urn *urn, struct buf *out)
{
	bool is_chart = text_starts(urn->parts[1], CHART) && urn->parts[1][strlen(CHART)];
	const char *id = urn->parts[1] + (is_chart ? strlen(CHART) : 0);

	if (!is_chart && text_starts(id, DASHBOARD))
		id += strlen(dashboard_prefix(urn->parts[0], id + strlen(DASHBOARD)));
	buf_add_text(out, is_chart ? PREFIX "chart:(" : PREFIX "dashboard:(");
	convert_add_part(out, urn->parts[0], RESERVED);
	buf_add_char(out, ',');
	convert_add_part(out, id, RESERVED);
	buf_add_char(out, ')');
}

static void
add_path(const struct urn *urn, struct buf *out)
{
	buf_add_text(out, PREFIX "dataset:(" PLATFORM "file,");
	if (!text_equal(urn->parts[0], "file"))
		convert_add_part(out, urn->parts[0], RESERVED "/");
	buf_add_text(out, urn->parts[1][0] == '/' ? "" : "/");
	convert_add_part(out, urn->parts[1], RESERVED);
	buf_add_text(out, ",PROD)");
}

static int
add_simple(const struct urn *urn, struct buf *out, struct error *e)
{
	for (size_t i = 0; i < COUNT_OF(simple_types); i++) {
		if (text_equal(urn->type->name, simple_types[i][0])) {
			buf_printf(out, PREFIX "%s:", simple_types[i][1]);
			convert_add_part(out, urn->parts[0], RESERVED);
			return 0;
		}
	}
	return error_set(e, E_INPUT, "a %s has no DataHub name", urn->type->name);
}

static int
to_datahub(const struct registry *r, const struct urn *urn, struct buf *out, struct error *e)
{
	const char *type = urn->type->name;

	if (text_equal(type, "tab") || text_equal(type, "topic")) {
		add_dataset(r, urn, out);
	} else if (text_equal(type, "field")) {
		buf_add_text(out, PREFIX "schemaField:(");
		add_dataset(r, urn, out);
		buf_add_char(out, ',');
		datahub_add_field_path(out, urn, TABLE_PARTS);
		buf_add_char(out, ')');
	} else if (text_equal(type, "job")) {
		add_job(urn, out);
	} else if (text_equal(type, "report")) {
		add_report(urn, out);
	} else if (text_equal(type, "path")) {
		add_path(urn, out);
	} else {
		return add_simple(urn, out, e);
	}
	return 0;
}

bool
datahub_split(
    struct arena *arena, const char *text, const char *type, size_t count, struct datahub_key *key)
{
	const char *start = arena_printf(arena, PREFIX "%s:(", type);
	int depth = 0;

	if (!text_starts(text, start) || text[strlen(text) - 1] != ')')
		return false;
	char *at = arena_copy(arena, text + strlen(start), strlen(text) - strlen(start) - 1);

	*key = (struct datahub_key){{at}, 1};
	for (; *at; at++) {
		depth += (*at == '(') - (*at == ')');
		if (*at != ',' || depth)
			continue;
		if (key->count == count)
			return false;
		*at = '\0';
		key->items[key->count++] = at + 1;
	}
	return key->count == count;
}

/* Topics are often named after another source, as hive.events is. */
static bool
is_kafka_instance(const struct registry *r, const char *source)
{
	const char *kind = registry_text(r, source, "kind");

	return kind && text_equal(kind, "kafka") && !text_equal(source, "kafka");
}

/* Some of DataHub's connectors put Snowflake's names in lower case, and some do not. */
static const char *
spell_name(struct arena *arena, const char *platform, const char *name)
{
	if (!text_equal(platform, "snowflake"))
		return name;
	return text_lower(arena, name);
}

static const char *
join_parts(struct arena *arena, const struct urn *urn, size_t first, size_t end, char separator)
{
	struct buf text = {0};

	for (size_t i = first; i < end; i++) {
		if (i > first)
			buf_add_char(&text, separator);
		buf_add_text(&text, urn->parts[i]);
	}
	const char *joined = arena_strdup(arena, buf_text(&text));

	buf_free(&text);
	return joined;
}

static void
set_parts(struct arena *arena, struct urn *urn, const char *const *parts, size_t count)
{
	urn->parts =
	    memcpy(arena_alloc(arena, count * sizeof *parts), parts, count * sizeof *parts);
	urn->count = count;
}

static const char *
source_of_platform(struct arena *arena, const struct registry *r, const char *platform)
{
	const char *source = registry_resolve(r, arena_printf(arena, PLATFORM "%s", platform));
	struct urn decoded = {0};

	convert_take_parts(arena, &decoded, platform, "");
	return source ? source : decoded.parts[0];
}

/* What stands before a database and a table is an instance, a catalog or both, and is the source.
 */
static void
take_table(struct arena *arena, const struct registry *r, const char *platform, const char *name,
    struct urn *urn)
{
	static const char *const report_tools[] = {"grafana", "hex", "looker", "metabase", "mode",
	    "omni", "powerbi", "preset", "qlik-sense", "redash", "sigma", "superset", "tableau",
	    NULL};
	const char *source = source_of_platform(arena, r, platform);
	struct urn dotted = {0};

	convert_take_parts(arena, &dotted, spell_name(arena, platform, name), ".");
	size_t last = dotted.count - 1;
	size_t db = 0;

	if (last >= 2 &&
	    (!text_is_among(platform, report_tools) || registry_text(r, dotted.parts[0], "kind"))) {
		size_t first = last > 2 && text_equal(dotted.parts[0], platform);

		db = last - 1;
		source = join_parts(arena, &dotted, first, db, '-');
		if (registry_resolve(r, source))
			source = registry_resolve(r, source);
	}
	const char *const parts[] = {source,
	    last ? join_parts(arena, &dotted, db, last, '.') : "default", dotted.parts[last]};

	set_parts(arena, urn, parts, COUNT_OF(parts));
}

static void
take_topic(struct arena *arena, const struct registry *r, const char *platform, const char *name,
    struct urn *urn)
{
	size_t len = strcspn(name, ".");

	convert_take_parts(arena, urn, arena_copy(arena, name, len), "");
	if (name[len] && is_kafka_instance(r, urn->parts[0]))
		name += len + 1;
	else
		urn->parts[0] = source_of_platform(arena, r, platform);
	convert_take_parts(arena, urn, name, "");
}

/* A name is BUCKET/KEY; or /PATH; or as we write it for the platform "file", SOURCE/PATH. */
static void
take_path(struct arena *arena, const struct registry *r, const char *platform, const char *name,
    struct urn *urn)
{
	size_t len = strcspn(name, "/");
	const char *head = arena_copy(arena, name, len);
	const char *url =
	    arena_printf(arena, "%s://%s", text_equal(platform, "gcs") ? "gs" : platform, head);
	struct address address;

	convert_take_parts(arena, urn, head, "");
	if (len == 0)
		urn->parts[0] = source_of_platform(arena, r, platform);
	else if (!text_equal(platform, "file") && address_parse(arena, url, &address))
		urn->parts[0] = address_find_source(r, url) ? address_find_source(r, url)
							    : address_derive_name(arena, &address);
	convert_take_parts(arena, urn, name + len, "");
}

const char *
datahub_platform(struct arena *arena, const char *dataset)
{
	struct datahub_key key;

	if (!datahub_split(arena, dataset, "dataset", 3, &key) ||
	    !text_starts(key.items[0], PLATFORM))
		return "";
	return key.items[0] + strlen(PLATFORM);
}

/* Takes the parts of a dataset, and returns its type; NULL if the text is none. */
static const char *
take_dataset(struct arena *arena, const struct registry *r, const char *text, struct urn *urn)
{
	static const char *const stores[] = {
	    "abs", "adlsGen1", "adlsGen2", "delta-lake", "file", "gcs", "hdfs", "s3", NULL};
	struct datahub_key key;

	if (!datahub_split(arena, text, "dataset", 3, &key) || !text_starts(key.items[0], PLATFORM))
		return NULL;
	const char *platform = key.items[0] + strlen(PLATFORM);

	if (text_equal(platform, "kafka")) {
		take_topic(arena, r, platform, key.items[1], urn);
		return "topic";
	}
	if (text_is_among(platform, stores) && strchr(key.items[1], '/')) {
		take_path(arena, r, platform, key.items[1], urn);
		return "path";
	}
	take_table(arena, r, platform, key.items[1], urn);
	return "tab";
}

/* A path of version 2 has notes among its names: [version=2.0].[type=struct].a.[type=int].b */
static const char *
plain_field_path(struct arena *arena, const char *path)
{
	char *plain = arena_alloc(arena, strlen(path) + 1);
	char *end = plain;

	while (*path) {
		if (*path != '[' || (end > plain && end[-1] != '.')) {
			*end++ = *path++;
			continue;
		}
		for (int depth = 0; *path && (depth || *path != '.'); path++)
			depth += (*path == '[') - (*path == ']');
		path += *path == '.';
	}
	return plain;
}

void
datahub_take_field_path(
    struct arena *arena, const char *platform, const char *path, struct urn *urn)
{
	bool has_notes = text_starts(path, "[version=");
	/* In ClickHouse, the members of a Nested are columns with dots in their names. */
	bool is_one_name = !has_notes && text_equal(platform, "clickhouse");

	convert_take_parts(arena, urn,
	    spell_name(arena, platform, has_notes ? plain_field_path(arena, path) : path),
	    is_one_name ? "" : ".");
}

void
datahub_add_field_path(struct buf *out, const struct urn *urn, size_t first)
{
	convert_add_parts(out, urn, first, urn->count, RESERVED ".[");
}

static bool
take_flow(struct arena *arena, const char *text, struct urn *urn)
{
	struct datahub_key key;

	if (!datahub_split(arena, text, "dataFlow", 3, &key))
		return false;
	convert_take_parts(arena, urn, key.items[0], "");
	convert_take_parts(arena, urn, key.items[1], ".");
	return true;
}

static const char *
take_simple(struct arena *arena, const char *text, struct urn *urn)
{
	for (size_t i = 0; i < COUNT_OF(simple_types); i++) {
		const char *start = arena_printf(arena, PREFIX "%s:", simple_types[i][1]);

		if (text_starts(text, start)) {
			convert_take_parts(arena, urn, text + strlen(start), "");
			return simple_types[i][0];
		}
	}
	return NULL;
}

static const char *
take_any(struct arena *arena, const struct registry *r, const char *text, struct urn *urn)
{
	struct datahub_key key;

	if (datahub_split(arena, text, "schemaField", 2, &key)) {
		const char *type = take_dataset(arena, r, key.items[0], urn);

		datahub_take_field_path(
		    arena, datahub_platform(arena, key.items[0]), key.items[1], urn);
		return type && text_equal(type, "tab") ? "field" : NULL;
	}
	if (datahub_split(arena, text, "dataJob", 2, &key) && take_flow(arena, key.items[0], urn)) {
		convert_take_parts(arena, urn, key.items[1], "");
		return "job";
	}
	if (take_flow(arena, text, urn))
		return "job";
	if (datahub_split(arena, text, "dashboard", 2, &key) ||
	    datahub_split(arena, text, "chart", 2, &key)) {
		const char *kind = text_starts(text, PREFIX "chart:")
		    ? CHART
		    : dashboard_prefix(key.items[0], key.items[1]);

		convert_take_parts(arena, urn, key.items[0], "");
		convert_take_parts(arena, urn, arena_printf(arena, "%s%s", kind, key.items[1]), "");
		return "report";
	}
	const char *type = take_dataset(arena, r, text, urn);

	return type ? type : take_simple(arena, text, urn);
}

static int
from_datahub(struct arena *arena, const struct registry *r, const char *text, struct urn *urn,
    struct error *e)
{
	const char *type = take_any(arena, r, text, urn);

	if (!type)
		return error_set(e, E_INPUT, "not a DataHub URN of a type that has a name here");
	return convert_finish(arena, r, urn, type, e);
}

const struct urn_scheme urn_scheme_datahub = {to_datahub, from_datahub};
