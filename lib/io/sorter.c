#include "io/sorter.h"

#include "base/text.h"
#include "io/db_sqlite.h"

static int
fail(struct error *e)
{
	return error_wrap(e, "cannot sort");
}

int
sorter_open(struct sorter *s, struct error *e)
{
	*s = (struct sorter){.db = db_open_scratch(e), .limit = -1};
	if (!s->db || db_exec(s->db, e, "PRAGMA cache_size = -65536") < 0 ||
	    db_exec(s->db, e, "BEGIN") < 0 ||
	    db_exec(s->db, e, "CREATE TABLE line (text TEXT)") < 0)
		return fail(e);
	return 0;
}

int
sorter_add(struct sorter *s, struct error *e)
{
	statement_clear(&s->insert);
	statement_add(&s->insert, "INSERT INTO line VALUES (%s)", buf_text(&s->line));
	buf_clear(&s->line);
	return db_exec_statement(s->db, &s->insert, e) < 0 ? fail(e) : 0;
}

int64_t
sorter_drain(struct sorter *s, struct output *out, struct error *e)
{
	struct db_rows *rows = db_query(s->db, e, "SELECT text FROM line ORDER BY text");
	int found = -1;
	int64_t count = 0;

	while (rows && (found = db_next(rows, e)) > 0 && count != s->limit) {
		if (count && text_equal(db_text(rows, 0), buf_text(&s->line)))
			continue;
		buf_clear(&s->line);
		buf_add_text(&s->line, db_text(rows, 0));
		count++;
		if (out) {
			buf_add(&out->text, s->line.data, s->line.len);
			output_end_line(out);
		}
	}
	db_finish(rows);
	buf_clear(&s->line);
	return found < 0 ? fail(e) : count;
}

void
sorter_close(struct sorter *s)
{
	db_close(s->db);
	statement_free(&s->insert);
	buf_free(&s->line);
}
