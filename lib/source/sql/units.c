#include <strings.h>

#include "base/secret.h"
#include "io/json_write.h"
#include "source/sql/glance.h"
#include "source/sql/repository.h"
#include "source/sql/shell.h"

/* Of the scripts that differ only in their extensions, the first of these drops its own. */
static int
rank_of(const struct script *script)
{
	const char *extension = strrchr(script->path, '.');

	if (script->kind == SCRIPT_SHELL)
		return 3;
	return strcasecmp(extension, ".sql") == 0 ? 0 : strcasecmp(extension, ".hql") == 0 ? 1 : 2;
}

static size_t
stem_len(const struct script *script)
{
	return (size_t)(strrchr(script->path, '.') - script->path);
}

static struct name
name_job(struct repository *r, const char *path, size_t len)
{
	strings parts = {0};
	char *rest = arena_copy(&r->scratch, path, len);
	struct name job = {0};
	struct error ignored;

	VEC_PUSH(&parts, r->request->source);
	for (const char *part; (part = strsep(&rest, "/"));)
		if (part[0])
			VEC_PUSH(&parts, part);
	const struct urn urn = {dictionary_type("job", strlen("job")), parts.items, parts.count};

	if (urn_check(&urn, &ignored) < 0 || name_from_urn(&r->arena, &urn, &job, &ignored) < 0)
		job = (struct name){0};
	VEC_FREE(&parts);
	return job;
}

/* A name rests on the paths alone, so that no edit and no fault moves it to another file. */
static void
name_jobs(struct repository *r)
{
	struct keyset taken = {0};

	for (int rank = 0; rank <= 3; rank++) {
		VEC_EACH(unit, &r->units) {
			const struct script *script = unit->script;

			if (script->kind > SCRIPT_SHELL || rank_of(script) != rank)
				continue;
			arena_reset(&r->scratch);
			bool is_first = keyset_insert(&taken, script->path, stem_len(script));

			if (!is_first)
				keyset_add_text(&taken, script->path);
			unit->job = name_job(
			    r, script->path, is_first ? stem_len(script) : strlen(script->path));
		}
	}
	keyset_free(&taken);
	VEC_EACH(unit, &r->units)
		if (unit->script->kind == SCRIPT_FOLDER)
			unit->job = name_job(r, unit->script->path, strlen(unit->script->path));
}

/* Only those that the text can name, so that a new variable changes no other job. */
static void
put_variables(struct buf *out, const char *text, const struct json *given, const struct json *run)
{
	const struct json *lists[] = {given, run};
	size_t start = out->len;
	bool has_any = false;

	json_open_object(out, "variables");
	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		JSON_EACH(variable, lists[i]) {
			if (!strstr(text, variable->key) ||
			    (i > 0 && json_get(given, variable->key)) ||
			    secret_is_key(variable->key, strlen(variable->key)))
				continue;
			struct buf value = {0};

			secret_mask(&value, variable->text, variable->len);
			json_put_text(out, variable->key, buf_text(&value));
			buf_free(&value);
			has_any = true;
		}
	}
	json_close_object(out);
	if (!has_any)
		buf_set_len(out, start);
}

static int
keep_sql(struct repository *r, struct unit *unit, const struct shell_sql *sql, struct error *e)
{
	const struct script *script = unit->script;
	struct buf text = {0};
	struct buf value = {0};

	glance_mask(&text, sql->text);
	json_open_object(&value, NULL);
	json_put_text(&value, "text", buf_text(&text));
	json_put_text(&value, "dialect", sql->dialect ? sql->dialect : "hive");
	json_put_text(&value, "default_source", r->rules.default_source);
	json_put_text(&value, "default_db", script->database ? script->database : r->default_db);
	put_variables(&value, sql->text, r->variables, script->variables);
	json_put_text(&value, "file", script->path);
	json_put_value(&value, "lines", sql->lines);
	json_close_object(&value);
	unit->start = spool_position(&r->spool);
	int result = spool_write(&r->spool, &(struct cell){value.data, value.len}, 1, e);

	unit->end = spool_position(&r->spool);
	buf_free(&text);
	buf_free(&value);
	return result;
}

static int
read_unit(struct repository *r, struct unit *unit, struct error *e)
{
	const struct shell_request request = {
	    &r->files, unit->script, r->variables, r->dialect, r->default_db, NULL};
	struct shell_sql sql = {.dialect = r->dialect};

	arena_reset(&r->scratch);
	if (unit->script->kind == SCRIPT_SHELL) {
		if (shell_read(&r->scratch, &request, &sql, e) < 0)
			return -1;
	} else if (!(sql.text = files_text(&r->files, unit->script, &r->scratch, e))) {
		return -1;
	}
	if (sql.trouble)
		unit->trouble = arena_strdup(&r->arena, sql.trouble);
	return sql.text ? keep_sql(r, unit, &sql, e) : 0;
}

int
units_read(struct repository *r, struct error *e)
{
	VEC_EACH(script, &r->files.all)
		VEC_PUSH(&r->units,
		    ((struct unit){.script = script,
			.trouble = script->kind == SCRIPT_SETTINGS ? NULL : script->trouble}));
	name_jobs(r);
	VEC_EACH(unit, &r->units)
		unit->is_excluded = unit->job.root &&
		    !patterns_admit(&(struct patterns){.exclude = r->request->patterns.exclude},
			unit->job.root);
	/* Shell scripts come first, since they give the files that they run their variables. */
	for (enum script_kind kind = SCRIPT_SHELL; kind >= SCRIPT_SQL; kind--)
		VEC_EACH(unit, &r->units)
			if (unit->script->kind == kind && !unit->trouble &&
			    read_unit(r, unit, e) < 0)
				return -1;
	return 0;
}

struct json *
unit_sql(struct repository *r, const struct unit *unit, struct error *e)
{
	struct spool_reader reader = spool_reader(&r->spool, unit->start, unit->end);
	struct json *sql = NULL;
	struct cell cell = {"{}", strlen("{}")};

	arena_reset(&r->scratch);
	if (spool_read(&reader, &cell, 1, e) >= 0)
		sql = json_parse(
		    &r->scratch, arena_copy(&r->scratch, cell.text, cell.len), cell.len, e);
	spool_reader_free(&reader);
	return sql;
}

const char *
repository_table(struct repository *r, const struct sql_name *name)
{
	const char *root = naming_table(&r->rules, &r->scratch, name);

	if (!root || !name_is_of(root, r->request->source))
		return NULL;
	return name_lower(&r->scratch, name_of_root(root)).root;
}
