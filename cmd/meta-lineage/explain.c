#include "lineage/explain.h"
#include "lineage/explain_store.h"
#include "subcommands.h"

static const char usage[] =
    "meta-lineage explain [OPTION...] [FILE...]\n\n"
    "Writes the table and column lineage of SQL files, or of NDJSON requests that hold SQL.\n\n"
    "  meta-lineage explain --dialect spark --var dt=2026-01-31 --format tree orders.sql";

static void
set_variables(struct sql_request *request, struct arena *arena, const strings *pairs)
{
	struct sql_variable *variables = arena_alloc(arena, pairs->count * sizeof *variables);

	request->variables = variables;
	request->variable_count = pairs->count;
	VEC_EACH(pair, pairs) {
		const char *equals = strchr(*pair, '=');

		if (!equals || equals == *pair)
			opt_fail("--var takes NAME=VALUE, not \"%s\"", *pair);
		*variables++ = (struct sql_variable){
		    arena_copy(arena, *pair, (size_t)(equals - *pair)), equals + 1};
	}
}

static int
explain_all(struct explainer *x, char *const *paths, struct error *e)
{
	int result = *paths ? 0 : explain_file(x, "-", e);

	for (; result == 0 && *paths; paths++)
		result = explain_file(x, *paths, e);
	int status = explain_finish(x);

	return result < 0 ? -1 : status;
}

int
run_explain(const char *name, char **argv)
{
	static const char *const formats[] = {"ndjson", "tree", NULL};
	struct settings settings = {0};
	struct explain_store store = {.settings = &settings};
	struct output out = {0};
	struct explainer x = {
	    .defaults = {.find_schema = explain_store_find, .context = &store}, .out = &out};
	const char *dialect = "hive";
	const char *format = "ndjson";
	strings pairs = {0};
	const struct opt opts[] = {
	    OPT_TEXT("dialect", "NAME", &dialect, SQL_DIALECTS_HELP),
	    OPT_TEXT("default-db", "DB", &x.defaults.default_db,
		"the database of tables that name none"),
	    OPT_TEXT(
		"default-source", "NAME", &store.default_source, "the source whose schemas to use"),
	    OPT_LIST("var", "NAME=VALUE", &pairs, "the value of ${NAME}"),
	    OPT_TEXT("encoding", "NAME", &x.encoding, "that of the files, if it is not UTF-8"),
	    OPT_TEXT("format", "FORMAT", &format, "ndjson or tree"),
	    OPT_STORE(&settings),
	    OPT_SOURCES(&settings),
	    OPT_END,
	};
	char **paths = opt_parse(argv, opts, usage);
	struct error e;

	(void)name;
	x.format = opt_choose("format", format, formats);
	if (!sql_dialect_find(dialect, &x.defaults.dialect))
		opt_choose("dialect", dialect, sql_dialect_names);
	set_variables(&x.defaults, &settings.arena, &pairs);
	int result = settings_load(&settings, &e) < 0 ? -1 : explain_all(&x, paths, &e);

	result = explain_store_close(&store, result, &e);
	VEC_FREE(&pairs);
	return settings_finish(&settings, output_close(&out, result, &e), &e);
}
