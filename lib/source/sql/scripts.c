#include "source/sql/scripts.h"

#include "base/text.h"
#include "io/json_write.h"
#include "lineage/sql_aspect.h"
#include "model/fact.h"
#include "model/record.h"
#include "source/resolver.h"
#include "source/sql/tables.h"

static int
take_dialect(struct repository *r, struct error *e)
{
	const char *name = json_get_text(r->request->options, "dialect");
	enum sql_dialect dialect;
	struct buf known = {0};

	if (!name || sql_dialect_find(name, &dialect)) {
		r->dialect = name ? sql_dialect_names[dialect] : NULL;
		return 0;
	}
	for (size_t i = 0; sql_dialect_names[i]; i++)
		buf_printf(&known, "%s%s", i ? ", " : "", sql_dialect_names[i]);
	error_fill(e, E_USAGE, "unknown dialect \"%s\"", name);
	error_add_hint(e, "the dialects are: %s", buf_text(&known));
	buf_free(&known);
	return -1;
}

struct json *
scripts_variables(struct arena *arena, const struct pull_request *request, struct error *e)
{
	strings given = {0};
	int result = record_strings(arena, request->options, "var", &given, e);
	struct json *variables = json_new(arena, JSON_OBJECT);

	VEC_EACH(text, &given) {
		size_t len = strcspn(*text, "=");

		if (len == 0 || !(*text)[len] ||
		    text_valid_len(*text, strlen(*text)) < strlen(*text))
			result = error_set(e, E_USAGE, "--var takes NAME=VALUE, not \"%s\"", *text);
		else
			json_set(variables, arena_copy(arena, *text, len),
			    json_new_text(arena, *text + len + 1));
	}
	VEC_FREE(&given);
	return result < 0 ? NULL : variables;
}

static int
take_defaults(struct repository *r, struct error *e)
{
	const struct pull_request *request = r->request;
	const char *source;

	if (record_word(request->options, "default_source", &source, e) < 0 ||
	    record_text(request->options, "default_db", &r->default_db, e) < 0) {
		e->status = E_USAGE;
		return -1;
	}
	if (!r->default_db)
		r->default_db =
		    r->dialect && text_equal(r->dialect, "postgres") ? "public" : "default";
	r->rules = (struct naming_rules){.registry = request->registry,
	    .default_source = source ? source : request->source,
	    .has_one_catalog = true};
	r->rules.default_source = naming_source(&r->rules, NULL);
	r->owns_tables = text_equal(r->rules.default_source, request->source);
	return 0;
}

static void
close_scripts(void *state)
{
	struct repository *r = state;

	files_free(&r->files);
	VEC_FREE(&r->units);
	spool_free(&r->spool);
	sql_tracer_free(r->tracer);
	arena_free(&r->arena);
	arena_free(&r->scratch);
	free(r);
}

static void *
open_scripts(const struct pull_request *request, struct error *e)
{
	struct repository *r = mem_alloc(sizeof *r);
	const char *encoding = json_get_text(request->options, "encoding");

	r->request = request;
	r->tracer = sql_tracer_new();
	r->variables = scripts_variables(&r->arena, request, e);
	if (r->variables && take_dialect(r, e) == 0 && take_defaults(r, e) == 0 &&
	    files_read(&r->files, request->location, encoding, e) == 0)
		return r;
	close_scripts(r);
	return NULL;
}

static int
put_job(struct repository *r, const struct unit *unit, struct batch_writer *out, struct error *e)
{
	const struct json *sql = unit_sql(r, unit, e);
	const char *path = unit->script->path;
	const char *name = basename(path);

	if (!sql)
		return -1;
	struct buf *value = batch_open_aspect(out, unit->job, "properties");

	json_put_bytes(value, "name", name, (size_t)(strrchr(name, '.') - name));
	json_put_text(value, "kind", unit->script->kind == SCRIPT_SHELL ? "shell" : "sql");
	json_put_text(value, "location", path);
	batch_close_aspect(out);
	struct resolver resolver = {.request = r->request, .out = out};

	resolver_link_job(&resolver, unit->job);
	resolver_free(&resolver);
	if (unit->end - unit->start > FACT_MAX_VALUE) {
		batch_problem(out, unit->job, "limit",
		    arena_printf(&r->scratch, "%s: its SQL is larger than a job's limit of %d MiB",
			path, FACT_MAX_VALUE >> 20));
		return 0;
	}
	value = batch_open_aspect(out, unit->job, "sql");
	JSON_EACH(member, sql)
		json_put_value(value, member->key, member);
	batch_close_aspect(out);
	return 0;
}

/* Unread SQL may be that of a job that no longer looks like one, so its name is shielded. */
static int
put_unread(struct repository *r, const struct unit *unit, struct batch_writer *out, struct error *e)
{
	const struct json *sql = unit_sql(r, unit, e);
	struct sql_request request = {0};

	if (!sql || sql_aspect_request(&r->scratch, sql, &request, e) < 0)
		return -1;
	const struct sql_lineage *lineage = sql_trace(r->tracer, &request);

	VEC_EACH(problem, &lineage->problems)
		if (problem->code <= SQL_ENCODING)
			batch_problem(out, unit->job, sql_problem_name(problem->code),
			    sql_aspect_describe(&r->scratch, sql, problem));
	return 0;
}

/* The faults in a job's SQL are for meta-lineage parse to report. */
static int
put_unit(struct repository *r, const struct unit *unit, struct batch_writer *out, struct error *e)
{
	if (unit->is_excluded)
		return 0;
	if (unit->trouble)
		batch_problem(out, unit->job, "unreadable", unit->trouble);
	if (!unit->is_job)
		return unit->has_unread ? put_unread(r, unit, out, e) : 0;
	if (unit->job.root)
		return patterns_admit(&r->request->patterns, unit->job.root)
		    ? put_job(r, unit, out, e)
		    : 0;
	batch_problem(out, unit->job, "limit",
	    arena_printf(
		&r->scratch, "%.200s...: the path is too long for a URN", unit->script->path));
	return 0;
}

static int
pull_scripts(void *state, struct batch_writer *out, struct error *e)
{
	static const char *const covers[] = {"properties", "sql", "same_as", NULL};
	static const char *const types[] = {"source", "job", NULL};
	struct repository *r = state;
	struct tables tables = {.repository = r};
	int result = 0;

	if (units_read(r, e) < 0 || tables_gather(&tables, e) < 0 ||
	    tables_put(&tables, out, e) < 0)
		result = -1;
	VEC_EACH(unit, &r->units)
		if (result == 0)
			result = put_unit(r, unit, out, e);
	if (result == 0)
		connector_put_scope(out, r->request, covers, types);
	tables_free(&tables);
	return result;
}

static const struct connector_option options[] = {
    {"default_source", OPT_KIND_TEXT, "NAME", "the source of the tables that SQL names"},
    {"default_db", OPT_KIND_TEXT, "NAME", "in SQL, the database of tables named without one"},
    {"dialect", OPT_KIND_TEXT, "DIALECT", "of SQL: " SQL_DIALECTS_HELP},
    {"encoding", OPT_KIND_TEXT, "NAME", "the files' encoding, such as GBK (UTF-8)"},
    {"var", OPT_KIND_LIST, "NAME=VALUE", "the value of a variable"},
    {0},
};

const struct connector scripts_connector = {
    .kind = "sql",
    .modes = PULL_FULL,
    .has_jobs = true,
    .options = options,
    .open = open_scripts,
    .pull = pull_scripts,
    .close = close_scripts,
};
