#include "lake/ddl_table.h"

#include <strings.h>

#include "base/keyset.h"
#include "base/text.h"

enum {
	/* The widths of the metastore's columns. */
	LONGEST_COLUMN_COMMENT = 256,
	LONGEST_TABLE_COMMENT = 4000,
};

#define HIVE_CLASS(name) "org.apache.hadoop.hive." name
#define SIMPLE_SERDE HIVE_CLASS("serde2.lazy.LazySimpleSerDe")

/* The parameters that tell how files are read. */
static const char *const kept_parameters[] = {"avro.schema.", "orc.", "parquet.", "projection.",
    "serialization.", "skip.", "storage.location.template"};

static const char *const hudi_columns[] = {"_hoodie_commit_time", "_hoodie_commit_seqno",
    "_hoodie_record_key", "_hoodie_partition_path", "_hoodie_file_name"};

/* The parts of a statement. One of provider, handler, stored_as and input_format is set. */
struct plan {
	const struct ddl_table *table;
	const char *format;
	const struct json *parameters;
	const char *glob; /* of its files, where its folder holds others too */
	bool is_spark;

	struct buf columns;
	struct buf keys;
	struct buf key_names;
	struct keyset names;
	bool is_hives; /* Hive can hold every name and type */

	const char *provider;
	const char *handler;
	const char *serde;
	const char *stored_as;
	const char *input_format;
	const char *output_format;
	struct buf options; /* of the provider, or of the serde */
	struct buf properties;
};

static const char *
format_of(const struct ddl_table *t)
{
	const char *format = json_get_text(t->properties, "format");

	return format ? format : "";
}

static bool
is_format(const struct plan *p, const char *format)
{
	return text_equal(p->format, format);
}

bool
ddl_describes_itself(const struct ddl_table *t)
{
	return text_equal(format_of(t), "iceberg") ||
	    (t->options->dialect == DDL_SPARK &&
		(text_equal(format_of(t), "delta") || text_equal(format_of(t), "hudi")));
}

bool
ddl_needs_partitions(const struct ddl_table *t)
{
	return json_first(json_get(t->schema, "partition_keys")) && !ddl_describes_itself(t) &&
	    !text_equal(format_of(t), "delta");
}

static const char *
relocated(const struct ddl_table *t, const char *location)
{
	VEC_EACH(rule, &t->options->relocations) {
		size_t len = strcspn(*rule, "=");

		if (strncmp(location, *rule, len) == 0 &&
		    (!location[len] || location[len] == '/' || (*rule)[len - 1] == '/'))
			return arena_printf(t->arena, "%s%s", *rule + len + 1, location + len);
	}
	return location;
}

void
ddl_add_location(struct buf *out, const struct ddl_table *t, const char *location)
{
	buf_add_text(out, "LOCATION ");
	ddl_add_string(out, relocated(t, location));
}

static void
add_pair(struct buf *pairs, const char *key, const char *value)
{
	if (!value)
		return;
	buf_add_text(pairs, pairs->len ? ", " : "");
	ddl_add_string(pairs, key);
	buf_add_text(pairs, " = ");
	ddl_add_string(pairs, value);
}

static void
start_column(struct buf *list, const char *name)
{
	buf_add_text(list, list->len ? ",\n  " : "\n  ");
	text_add_quoted(list, name, '`');
	buf_add_char(list, ' ');
}

/* Only text is read by position, so only there may a column go by another name. */
static int
check_name(struct plan *p, const char *name, const char *safe, bool is_key, struct error *e)
{
	struct buf folded = {0};

	text_add_lower(&folded, safe, strlen(safe));
	bool is_new = keyset_insert(&p->names, buf_text(&folded), folded.len);

	buf_free(&folded);
	if (!text_equal(name, safe) && (is_key || !(is_format(p, "csv") || is_format(p, "text"))))
		return error_set(e, E_INPUT, "no statement can quote its name");
	return is_new ? 0 : error_set(e, E_INPUT, "another column has that name, but for its case");
}

static int
add_column(struct plan *p, const struct json *column, bool is_key, struct error *e)
{
	struct arena *arena = p->table->arena;
	struct buf *list = is_key && !is_format(p, "delta") ? &p->keys : &p->columns;
	const char *name = json_get_text(column, "name");
	const char *spelling = json_get_text(column, "type");
	const char *comment = json_get_text(column, "comment");

	if (!name || !spelling)
		return error_set(e, E_INPUT, "a column has no name or no type");
	const char *safe = ddl_column_name(arena, name);
	const struct lake_type *type = lake_type_parse(arena, spelling, e);

	start_column(list, safe);
	if (!type || check_name(p, name, safe, is_key, e) < 0 ||
	    ddl_add_type(list, type, p->table->options->dialect, &p->is_hives, e) < 0)
		return error_wrap(e, "column \"%s\"", name);
	if (strchr(name, ','))
		p->is_hives = false;
	if (comment && *comment) {
		buf_add_char(list, ' ');
		ddl_add_comment(list, comment, LONGEST_COLUMN_COMMENT);
	}
	if (list == &p->keys) {
		buf_add_text(&p->key_names, p->key_names.len ? ", " : "");
		text_add_quoted(&p->key_names, safe, '`');
	}
	return 0;
}

static void
add_hudi_columns(struct plan *p)
{
	const char *first =
	    json_get_text(json_first(json_get(p->table->schema, "columns")), "name");

	if (first && text_equal(first, hudi_columns[0]))
		return;
	for (size_t i = 0; i < COUNT_OF(hudi_columns); i++) {
		start_column(&p->columns, hudi_columns[i]);
		buf_add_text(&p->columns, "string");
	}
}

static int
plan_columns(struct plan *p, struct error *e)
{
	const struct json *columns = json_get(p->table->schema, "columns");

	if (!json_first(columns))
		return error_set(e, E_INPUT, "it has no columns");
	if (is_format(p, "hudi"))
		add_hudi_columns(p);
	JSON_EACH(column, columns)
		if (add_column(p, column, false, e) < 0)
			return -1;
	JSON_EACH(key, json_get(p->table->schema, "partition_keys"))
		if (add_column(p, key, true, e) < 0)
			return -1;
	return 0;
}

static const char *
parameter(const struct plan *p, const char *name, const char *fallback)
{
	const char *value = json_get_text(p->parameters, name);

	return value ? value : fallback;
}

static bool
is_set(const struct plan *p, const char *name)
{
	return strcasecmp(parameter(p, name, ""), "true") == 0;
}

static int
plan_spark_csv(struct plan *p, struct error *e)
{
	bool has_header = is_set(p, "header");

	if (strtol(parameter(p, "skip.header.line.count", "0"), NULL, 10) > has_header)
		return error_set(e, E_INPUT, "Spark cannot skip the lines above its header");
	if (strtol(parameter(p, "skip.footer.line.count", "0"), NULL, 10) > 0)
		return error_set(e, E_INPUT, "Spark cannot skip the lines below its rows");
	p->provider = "csv";
	add_pair(&p->options, "sep", parameter(p, "separator", NULL));
	add_pair(&p->options, "quote", parameter(p, "quote", NULL));
	add_pair(&p->options, "escape", parameter(p, "escape", parameter(p, "quote", "\"")));
	add_pair(&p->options, "header", has_header ? "true" : "false");
	return 0;
}

/* Hive's own reader knows no quotes, and the one that does gives every column as a string. */
static void
plan_hive_csv(struct plan *p)
{
	const char *quote = parameter(p, "quote", NULL);
	const char *escape = parameter(p, "escape", NULL);

	p->stored_as = "TEXTFILE";
	p->serde = quote ? HIVE_CLASS("serde2.OpenCSVSerde") : SIMPLE_SERDE;
	add_pair(
	    &p->options, quote ? "separatorChar" : "field.delim", parameter(p, "separator", ","));
	add_pair(&p->options, "quoteChar", quote);
	if (quote && escape && !text_equal(escape, quote))
		add_pair(&p->options, "escapeChar", escape);
	add_pair(&p->options, "serialization.encoding", parameter(p, "encoding", NULL));
}

static int
plan_text(struct plan *p, struct error *e)
{
	if (!p->is_spark && is_set(p, "multiline"))
		return error_set(e, E_INPUT, "its rows span lines, which Hive cannot read");
	if (!p->is_spark && is_format(p, "csv")) {
		plan_hive_csv(p);
	} else if (!p->is_spark) {
		p->serde = "org.apache.hive.hcatalog.data.JsonSerDe";
		p->stored_as = "TEXTFILE";
	} else {
		p->provider = "json";
		if (is_format(p, "csv") && plan_spark_csv(p, e) < 0)
			return -1;
		add_pair(&p->options, "multiLine", is_set(p, "multiline") ? "true" : NULL);
		add_pair(&p->options, "encoding", parameter(p, "encoding", NULL));
	}
	return 0;
}

static void
plan_hive_hudi(struct plan *p)
{
	bool merges = text_equal(parameter(p, "hoodie.table.type", ""), "MERGE_ON_READ");

	p->serde = HIVE_CLASS("ql.io.parquet.serde.ParquetHiveSerDe");
	p->input_format = merges
	    ? "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat"
	    : "org.apache.hudi.hadoop.HoodieParquetInputFormat";
	p->output_format = HIVE_CLASS("ql.io.parquet.MapredParquetOutputFormat");
}

/* A table from a metastore names its classes. Those of Spark's own tables are stand-ins. */
static int
plan_from_storage(struct plan *p, const struct json *storage, struct error *e)
{
	const char *serde = json_get_text(storage, "serde");
	bool is_sparks = (is_format(p, "csv") || is_format(p, "json")) &&
	    !(serde && strcasestr(serde, p->format));

	if (is_sparks && !p->is_spark)
		return error_set(
		    e, E_INPUT, "it is a table of Spark's own, which Hive cannot read");
	JSON_EACH(option, json_get(storage, "parameters"))
		add_pair(&p->options, option->key, json_text(option));
	if (is_sparks) {
		p->provider = p->format;
		return 0;
	}
	p->serde = serde;
	p->input_format = json_get_text(storage, "input_format");
	p->output_format = json_get_text(storage, "output_format");
	if (!p->serde || !p->input_format || !p->output_format)
		return error_set(e, E_INPUT, "the classes that read it are not known");
	return 0;
}

/* What Hive's own clauses can say, every engine reads; Spark's are for the rest. */
static void
plan_binary(struct plan *p)
{
	if (p->is_spark && (!p->is_hives || p->glob))
		p->provider = p->format;
	else if (is_format(p, "parquet"))
		p->stored_as = "PARQUET";
	else
		p->stored_as = is_format(p, "orc") ? "ORC" : "AVRO";
}

static int
plan_reader(struct plan *p, struct error *e)
{
	const struct json *storage = json_get(p->table->properties, "storage");
	bool is_text = is_format(p, "csv") || is_format(p, "json");

	if (is_format(p, "parquet") || is_format(p, "orc") || is_format(p, "avro"))
		plan_binary(p);
	else if (is_format(p, "delta"))
		p->handler = "io.delta.hive.DeltaStorageHandler";
	else if (is_format(p, "hudi"))
		plan_hive_hudi(p);
	else if (json_get(storage, "input_format"))
		return plan_from_storage(p, storage, e);
	else if (is_text)
		return plan_text(p, e);
	else if (*p->format)
		return error_set(e, E_INPUT, "no statement is known for its format, %s", p->format);
	else
		return error_set(e, E_INPUT, "its format is not known");
	return 0;
}

static void
keep_parameters(struct plan *p)
{
	JSON_EACH(each, p->parameters)
		for (size_t i = 0; each->key && i < COUNT_OF(kept_parameters); i++)
			if (text_starts(each->key, kept_parameters[i]))
				add_pair(&p->properties, each->key, json_text(each));
}

static int
make_plan(struct plan *p, struct error *e)
{
	if (ddl_describes_itself(p->table)) {
		p->provider = p->format;
		return 0;
	}
	if (is_set(p, "transactional"))
		return error_set(e, E_INPUT, "it is transactional, which no external table can be");
	p->glob = parameter(p, "glob", NULL);
	if (p->glob && !p->is_spark)
		return error_set(
		    e, E_INPUT, "its folder holds other files too, which Hive would read");
	add_pair(&p->options, "pathGlobFilter", p->glob);
	if (plan_columns(p, e) < 0 || plan_reader(p, e) < 0)
		return -1;
	if (!p->is_spark && !p->is_hives)
		return error_set(e, E_INPUT, "Hive takes no such name for a column or a member");
	if (!p->provider)
		keep_parameters(p);
	return 0;
}

static void
add_clause(struct buf *out, const char *words, const char *text)
{
	if (!text)
		return;
	buf_printf(out, "\n%s ", words);
	ddl_add_string(out, text);
}

static void
add_list(struct buf *out, const char *words, const struct buf *list)
{
	if (list->len)
		buf_printf(out, "\n%s (%s%s)", words, list->data, *list->data == '\n' ? "\n" : "");
}

static void
add_statement(struct buf *out, const struct plan *p)
{
	const struct ddl_table *t = p->table;
	const char *description = json_get_text(t->properties, "description");

	buf_printf(out, "CREATE EXTERNAL TABLE IF NOT EXISTS %s", t->name);
	if (p->columns.len)
		buf_printf(out, " (%s%s%s\n)", p->columns.data,
		    p->provider && p->keys.len ? "," : "", p->provider ? buf_text(&p->keys) : "");
	if (p->provider) {
		buf_printf(out, "\nUSING %s", p->provider);
		add_list(out, "OPTIONS", &p->options);
	}
	if (description && *description && !ddl_describes_itself(t)) {
		buf_add_char(out, '\n');
		ddl_add_comment(out, description, LONGEST_TABLE_COMMENT);
	}
	add_list(out, "PARTITIONED BY", p->provider ? &p->key_names : &p->keys);
	add_clause(out, "STORED BY", p->handler);
	add_clause(out, "ROW FORMAT SERDE", p->serde);
	if (p->serde)
		add_list(out, "WITH SERDEPROPERTIES", &p->options);
	if (p->stored_as)
		buf_printf(out, "\nSTORED AS %s", p->stored_as);
	add_clause(out, "STORED AS INPUTFORMAT", p->input_format);
	add_clause(out, "OUTPUTFORMAT", p->output_format);
	buf_add_char(out, '\n');
	ddl_add_location(out, t, json_get_text(t->properties, "location"));
	add_list(out, "TBLPROPERTIES", &p->properties);
	buf_add_char(out, ';');
}

/* In Spark, CREATE would make a new and empty table in that place. */
static int
add_iceberg(struct buf *out, const struct ddl_table *t, struct error *e)
{
	const char *metadata =
	    json_get_text(json_get(t->properties, "parameters"), "metadata_location");

	if (!metadata)
		return error_set(e, E_INPUT, "it lacks the parameter metadata_location");
	if (t->options->dialect == DDL_SPARK) {
		buf_printf(out, "CALL spark_catalog.system.register_table('%s', ", t->name);
	} else {
		buf_printf(out, "CREATE EXTERNAL TABLE IF NOT EXISTS %s", t->name);
		add_clause(
		    out, "STORED BY", "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler");
		buf_add_char(out, '\n');
		ddl_add_location(out, t, json_get_text(t->properties, "location"));
		buf_add_text(out, "\nTBLPROPERTIES ('metadata_location' = ");
	}
	ddl_add_string(out, relocated(t, metadata));
	buf_add_text(out, ");");
	return 0;
}

int
ddl_add_create(struct buf *out, const struct ddl_table *t, struct error *e)
{
	if (text_equal(format_of(t), "iceberg"))
		return add_iceberg(out, t, e);
	struct plan p = {.table = t,
	    .format = format_of(t),
	    .parameters = json_get(t->properties, "parameters"),
	    .is_spark = t->options->dialect == DDL_SPARK,
	    .is_hives = true};
	int result = make_plan(&p, e);

	if (result == 0)
		add_statement(out, &p);
	buf_free(&p.columns);
	buf_free(&p.keys);
	buf_free(&p.key_names);
	buf_free(&p.options);
	buf_free(&p.properties);
	keyset_free(&p.names);
	return result;
}
