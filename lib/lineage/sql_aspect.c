#include "lineage/sql_aspect.h"

#include <limits.h>

static void
bind_variables(struct arena *arena, const struct json *values, struct sql_request *request)
{
	if (!json_is(values, JSON_OBJECT))
		return;
	struct sql_variable *variables = arena_alloc(arena, values->len * sizeof *variables);

	JSON_EACH(value, values)
		if (value->type == JSON_STRING || value->type == JSON_NUMBER)
			variables[request->variable_count++] =
			    (struct sql_variable){value->key, value->text};
	request->variables = variables;
}

int
sql_aspect_request(
    struct arena *arena, const struct json *sql, struct sql_request *request, struct error *e)
{
	const struct json *text = json_get(sql, "text");
	const char *dialect = json_get_filled(sql, "dialect");

	if (!json_text(text))
		return error_set(e, E_INPUT, "the sql aspect has no \"text\"");
	if (!sql_dialect_find(dialect ? dialect : "hive", &request->dialect))
		return error_set(e, E_INPUT, "unknown dialect \"%.60s\"", dialect);
	request->text = text->text;
	request->len = text->len;
	request->default_db = json_get_filled(sql, "default_db");
	bind_variables(arena, json_get(sql, "variables"), request);
	return 0;
}

static long
get_line(const struct json *run, const char *key)
{
	double line = json_number(json_get(run, key), 0);

	return line >= 1 && line <= INT_MAX ? (long)line : 1;
}

long
sql_aspect_place(const struct json *sql, unsigned line, const char **file)
{
	const struct json *found = NULL;

	JSON_EACH(run, json_get(sql, "lines"))
		if (get_line(run, "line") <= (long)line)
			found = run;
	*file = json_get_text(json_get_text(found, "file") ? found : sql, "file");
	return get_line(found, "at") + (long)line - get_line(found, "line");
}

const char *
sql_aspect_describe(struct arena *arena, const struct json *sql, const struct sql_problem *problem)
{
	const char *file;
	long line = sql_aspect_place(sql, problem->line, &file);

	if (problem->line == 0)
		return arena_printf(
		    arena, "%s%s%s", file ? file : "", file ? ": " : "", problem->message);
	if (file)
		return arena_printf(
		    arena, "%s:%ld:%u: %s", file, line, problem->column, problem->message);
	return arena_printf(
	    arena, "line %ld, column %u: %s", line, problem->column, problem->message);
}
