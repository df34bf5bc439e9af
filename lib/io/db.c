#include "io/db.h"

#include <assert.h>
#include <stdarg.h>
#include <strings.h>

#include "base/progress.h"
#include "base/text.h"

static void
add_text(struct statement *s, const char *text)
{
	size_t len = strlen(text);

	VEC_PUSH(&s->params, ((struct db_param){arena_copy(&s->texts, text, len), (int64_t)len}));
	s->text_size += len;
}

static void
add_formatted(struct statement *s, const char *format, va_list args)
{
	for (const char *mark; (mark = strchr(format, '%'));) {
		buf_add(&s->sql, format, (size_t)(mark - format));
		buf_add_char(&s->sql, mark[1] == '%' ? '%' : '?');
		format = mark + 2;
		if (mark[1] == 's') {
			add_text(s, va_arg(args, const char *));
		} else if (mark[1] != '%') {
			/* The compiler lets any of printf's conversions through. */
			assert(mark[1] == 'j' && mark[2] == 'd');
			VEC_ADD(&s->params)->number = va_arg(args, intmax_t);
			format++;
		}
	}
	buf_add_text(&s->sql, format);
}

void
statement_add(struct statement *s, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_formatted(s, format, args);
	va_end(args);
}

void
statement_clear(struct statement *s)
{
	buf_clear(&s->sql);
	arena_reset(&s->texts);
	s->params.count = 0;
	s->text_size = 0;
}

void
statement_free(struct statement *s)
{
	buf_free(&s->sql);
	arena_free(&s->texts);
	VEC_FREE(&s->params);
	*s = (struct statement){0};
}

int
db_exec_statement(struct db *db, const struct statement *s, struct error *e)
{
	return db->driver->exec(db, s, e);
}

struct db_rows *
db_query_statement(struct db *db, const struct statement *s, struct error *e)
{
	return db->driver->query(db, s, e);
}

int
db_exec(struct db *db, struct error *e, const char *format, ...)
{
	struct statement s = {0};
	va_list args;

	va_start(args, format);
	add_formatted(&s, format, args);
	va_end(args);
	int result = db_exec_statement(db, &s, e);

	statement_free(&s);
	return result;
}

static struct db_rows *
query_formatted(struct db *db, struct error *e, const char *format, va_list args)
{
	struct statement s = {0};

	add_formatted(&s, format, args);
	struct db_rows *rows = db_query_statement(db, &s, e);

	statement_free(&s);
	return rows;
}

struct db_rows *
db_query(struct db *db, struct error *e, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct db_rows *rows = query_formatted(db, e, format, args);
	va_end(args);
	return rows;
}

int
db_query_int(struct db *db, int64_t *value, struct error *e, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct db_rows *rows = query_formatted(db, e, format, args);
	va_end(args);
	int found = rows ? db_next(rows, e) : -1;

	*value = found > 0 ? db_int(rows, 0) : 0;
	db_finish(rows);
	return found < 0 ? -1 : 0;
}

int
db_next(struct db_rows *rows, struct error *e)
{
	progress_count(PROGRESS_ROWS_READ);
	return rows->db->driver->next(rows, e);
}

void
db_finish(struct db_rows *rows)
{
	if (rows)
		rows->db->driver->finish(rows);
}

void
db_close(struct db *db)
{
	if (db)
		db->driver->close(db);
}

int64_t
db_int(const struct db_rows *rows, size_t column)
{
	const char *text = db_text(rows, column);

	return text ? text_to_int(text, NULL) : (int64_t)rows->cells[column].len;
}

const char *
db_named(const struct db_rows *rows, const char *name)
{
	for (size_t i = 0; i < rows->width; i++)
		if (strcasecmp(rows->names[i], name) == 0)
			return db_text(rows, i);
	return NULL;
}
