#include "source/scheduler/database.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "io/db_snapshot.h"
#include "io/db_sqlite.h"

static int
open_file(struct database *d, const char *path, struct error *e)
{
	int64_t count;

	d->shown = path;
	d->db = db_open_sqlite_read_only(path, e);
	if (!d->db || db_exec(d->db, e, "BEGIN") < 0 ||
	    db_query_int(d->db, &count, e, "SELECT count(*) FROM sqlite_master") < 0)
		return error_wrap(e, "%s", path);
	return 0;
}

int
database_open(struct database *d, const struct pull_request *request, struct error *e)
{
	const char *location = request->location;
	struct db_url url;

	if (text_starts(location, "sqlite:///")) {
		location += strlen("sqlite:///");
		return open_file(d, arena_copy(&d->arena, location, strcspn(location, "?")), e);
	}
	/* A mistyped URL is no path to be shown: it may hold a password. */
	if (!strstr(location, ":/") && !(strchr(location, ':') && strchr(location, '@')))
		return open_file(d, location, e);
	d->db = db_open_snapshot(&d->arena, location, request->password, &url, e);
	if (!d->db)
		return -1;
	d->shown = url.shown;
	return 0;
}

void
database_close(struct database *d)
{
	db_close(d->db);
	arena_free(&d->arena);
}

int
database_each(struct database *d, const char *sql, row_step *step, void *context, struct error *e)
{
	struct statement statement = {0};

	buf_add_text(&statement.sql, sql);
	struct db_rows *rows = db_query_statement(d->db, &statement, e);
	int found = rows ? 1 : -1;

	while (found > 0 && (found = db_next(rows, e)) > 0)
		if (step && step(context, rows, e) < 0)
			found = -1;
	db_finish(rows);
	statement_free(&statement);
	return found < 0 ? error_wrap(e, "%s", d->shown) : 0;
}

int
database_has(struct database *d, const char *table, const char *column, struct error *e)
{
	const char *sql =
	    arena_printf(&d->arena, "SELECT x.%s FROM %s x WHERE 1 = 0", column, table);

	if (database_each(d, sql, NULL, NULL, e) == 0)
		return 1;
	return e->status == E_TRY_AGAIN || e->status == E_DENIED ? -1 : 0;
}

void
lookup_add(struct lookup *lookup, struct arena *arena, const char *key, struct json *row)
{
	uint32_t number = keyset_add_text(&lookup->keys, key);

	if (number == lookup->groups.count)
		VEC_PUSH(&lookup->groups, json_new(arena, JSON_ARRAY));
	json_append(lookup->groups.items[number], NULL, row);
}

struct filling {
	struct arena *arena;
	struct lookup *lookup;
};

static int
add_row(void *context, const struct db_rows *row, struct error *e)
{
	struct filling *f = context;
	struct json *object = json_new(f->arena, JSON_OBJECT);

	(void)e;
	if (!db_text(row, 0))
		return 0;
	for (size_t i = 0; i < row->width; i++)
		if (db_text(row, i))
			json_append(object, arena_strdup(f->arena, row->names[i]),
			    json_new_text(f->arena, arena_strdup(f->arena, db_text(row, i))));
	lookup_add(f->lookup, f->arena, db_text(row, 0), object);
	return 0;
}

int
database_look_up(struct database *d, const char *sql, struct lookup *lookup, struct error *e)
{
	return database_each(d, sql, add_row, &(struct filling){&d->arena, lookup}, e);
}

struct json *
lookup_all(const struct lookup *lookup, const char *key)
{
	uint32_t number = key ? keyset_find_text(&lookup->keys, key) : KEYSET_NONE;

	return number < lookup->groups.count ? lookup->groups.items[number] : NULL;
}

struct json *
lookup_one(const struct lookup *lookup, const char *key)
{
	return json_first(lookup_all(lookup, key));
}

void
lookup_free(struct lookup *lookup)
{
	keyset_free(&lookup->keys);
	VEC_FREE(&lookup->groups);
}

struct json *
column_parse(struct arena *arena, const char *text, struct error *e)
{
	e->status = E_OK;
	if (!text || !text[0])
		return NULL;
	struct json *value = json_parse(arena, arena_strdup(arena, text), strlen(text), e);

	/* The parser's own message may quote a password. */
	if (!value)
		error_fill(e, E_INPUT, "is not valid JSON");
	return value;
}

int64_t
column_time(const char *text, const char *zone)
{
	int64_t time;

	return text && timestamp_parse(text, zone, &time) ? time : 0;
}
