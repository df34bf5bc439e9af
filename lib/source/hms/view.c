#include "source/hms/view.h"

#include "base/text.h"
#include "source/hms/spark.h"
#include "source/hms/trino.h"

/* Spark does not qualify names in the text. It notes the database that was in use instead. */
static const char *
noted_database(const struct hms_table *table)
{
	const char *database = hms_parameter(table, "view.catalogAndNamespace.part.1");

	return database ? database : hms_parameter(table, "view.default.database");
}

/* Hive's ALTER VIEW AS keeps Spark's parameters, but only Hive expands the text that it stores. */
static bool
is_by_spark(const struct hms_table *table)
{
	if (table->view_text && table->original_view_text &&
	    !text_equal(table->view_text, table->original_view_text) &&
	    strchr(table->view_text, '`'))
		return false;
	return noted_database(table) || spark_has_schema(table) ||
	    hms_parameter(table, "spark.sql.create.version");
}

static int
read_trino(
    struct arena *arena, const struct hms_table *table, struct hms_view *view, struct error *e)
{
	const struct json *definition = trino_definition(arena, table, e);

	view->text = json_get_text(definition, "originalSql");
	view->dialect = "trino";
	view->default_db = json_get_text(definition, "schema");
	return definition ? 0 : -1;
}

int
hms_view_read(struct arena *arena, const struct hms_table *table, const char *database,
    struct hms_view *view, struct error *e)
{
	if (!trino_is_view(table)) {
		view->text = table->view_text ? table->view_text : table->original_view_text;
		view->dialect = is_by_spark(table) ? "spark" : "hive";
		view->default_db = noted_database(table);
	} else if (read_trino(arena, table, view, e) < 0) {
		return -1;
	}
	view->default_db = text_lower(arena, view->default_db ? view->default_db : database);
	if (!view->text)
		return error_set(e, E_INPUT, "the view has no text");
	return 0;
}
