#include "source/querylog/querylog.h"

#include "base/text.h"
#include "source/querylog/log.h"

static int
take_options(struct log *log, struct error *e)
{
	const struct json *options = log->request->options;
	const char *dialect = json_get_text(options, "dialect");
	const char *zone = json_get_text(options, "timezone");
	const char *order = json_get_text(options, "date_order");

	if (dialect && !sql_dialect_find(dialect, &log->dialect)) {
		error_fill(e, E_USAGE, "unknown dialect \"%s\"", dialect);
		return error_hint(e, "metapipe-sql(7) lists them: hive, spark, trino and so on");
	}
	if (registry_check_timezone(&log->arena, zone, e) < 0) {
		e->status = E_USAGE;
		return -1;
	}
	if (order && !text_equal(order, "dmy") && !text_equal(order, "mdy"))
		return error_set(e, E_USAGE, "the date order \"%s\" is neither dmy nor mdy", order);
	log->calendar = (struct calendar){zone, order, "give --date-order dmy or mdy"};
	log->default_db = json_get_text(options, "default_db");
	log->appends = json_is_true(json_get(options, "append"));
	return 0;
}

/* A pull describes its source, so under another source's name it would change that one's kind. */
static int
choose_sources(struct log *log, struct error *e)
{
	const struct pull_request *request = log->request;
	const char *chosen = json_get_text(request->options, "default_source");
	const char *kind = sources_kind(&log->catalog.sources, request->source)->name;

	if (schemas_list_sources(&log->catalog, &log->arena, &log->sources, e) < 0)
		return -1;
	if (strings_contain(&log->sources, request->source) ||
	    (*kind && !text_equal(kind, querylog_connector.kind))) {
		error_fill(e, E_USAGE, "the source \"%s\" is not a query log", request->source);
		return error_hint(
		    e, "give the log a --source of its own, and its tables' as --default-source");
	}
	if (log->sources.count == 0) {
		error_fill(e, E_INPUT, "the store %s has no tables", log->catalog.store.shown);
		return error_hint(
		    e, "load them first: a query log counts only the tables that it has");
	}
	if (chosen) {
		log->sources.count = 0;
		VEC_PUSH(&log->sources, chosen);
	}
	return 0;
}

static void
close_log(void *state)
{
	struct log *log = state;

	VEC_EACH(table, &log->tables) {
		heats_free(&table->change);
		VEC_FREE(&table->days);
	}
	VEC_FREE(&log->tables);
	VEC_FREE(&log->counts);
	VEC_FREE(&log->days);
	VEC_FREE(&log->sources);
	keyset_free(&log->table_ids);
	keyset_free(&log->keys);
	keyset_free(&log->day_numbers);
	log_rows_close(&log->rows);
	schemas_free(&log->schemas);
	catalog_give_back(&log->catalog, log->request->store);
	arena_free(&log->arena);
	free(log);
}

static void *
open_log(const struct pull_request *request, struct error *e)
{
	struct log *log = mem_alloc(sizeof *log);
	const char *encoding = json_get_text(request->options, "encoding");

	log->request = request;
	log->schemas.catalog = &log->catalog;
	if (catalog_borrow(&log->catalog, request->store, request->registry, e) == 0 &&
	    take_options(log, e) == 0 && choose_sources(log, e) == 0 &&
	    log_rows_open(&log->rows, request->location, encoding, e) == 0)
		return log;
	close_log(log);
	return NULL;
}

static int
pull_log(void *state, struct batch_writer *out, struct error *e)
{
	struct log *log = state;

	log->out = out;
	return log_count(log, e) < 0 || log_put_days(log, e) < 0 ? -1 : log_put_heat(log, e);
}

static const struct connector_option options[] = {
    {"append", OPT_KIND_FLAG, NULL, "querylog: keep the other hours of the file's days"},
    {"date_order", OPT_KIND_TEXT, "ORDER", "querylog, for dates such as 01/02/2024: dmy or mdy"},
    {"default_source", OPT_KIND_TEXT, "NAME", "querylog: the source of the tables that it names"},
    {"default_db", OPT_KIND_TEXT, "NAME", "querylog: the database of tables named without one"},
    {"dialect", OPT_KIND_TEXT, "DIALECT", "querylog: " SQL_DIALECTS_HELP},
    {"encoding", OPT_KIND_TEXT, "NAME", "querylog: a CSV file's encoding, such as GBK (UTF-8)"},
    {"timezone", OPT_KIND_TEXT, "ZONE", "querylog: of its days, and of times without one (UTC)"},
    {0},
};

const struct connector querylog_connector = {
    .kind = "querylog",
    .modes = PULL_FULL,
    .reads_store = true,
    .adds_up = true,
    .options = options,
    .open = open_log,
    .pull = pull_log,
    .close = close_log,
};
