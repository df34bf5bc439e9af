#include "source/events/order.h"

#include <endian.h>

#include "base/timestamp.h"
#include "io/db_sqlite.h"
#include "io/json_write.h"
#include "io/packed.h"
#include "store/loads.h"

enum {
	/* In base64, so many fit in an `end` with room to spare. */
	MOST_CLOCKS = 200000,
};

/* As an offset holds it, little-endian. */
struct packed_clock {
	uint64_t key;
	uint64_t time;
};

struct order
order_make(struct store *store, const char *source, const struct json *offset)
{
	return (struct order){.store = store,
	    .source = source,
	    .newest = json_get_time(offset, "newest", 0),
	    .oldest = INT64_MAX};
}

static int
open_scratch(struct order *o, struct error *e)
{
	o->db = db_open_scratch(e);
	if (!o->db || db_exec(o->db, e, "BEGIN") < 0 ||
	    db_exec(o->db, e,
		"CREATE TABLE waiting (key INTEGER PRIMARY KEY, time INTEGER, arrival INTEGER,"
		" sets TEXT, yields_to TEXT, line TEXT)") < 0 ||
	    db_exec(o->db, e, "CREATE TABLE earlier (key INTEGER PRIMARY KEY, time INTEGER)") < 0)
		return -1;
	return 0;
}

/* Appends a JSON list and a NUL, and returns where that starts. */
static size_t
add_list(struct buf *out, const id_list *clocks)
{
	size_t start = out->len;

	buf_add_char(out, '[');
	VEC_EACH(clock, clocks)
		json_put_int(out, NULL, *clock);
	buf_add(out, "]", sizeof "]");
	return start;
}

int
order_add(struct order *o, const struct timed_record *record, struct error *e)
{
	int64_t time = record->time ? record->time : o->newest;

	if (!o->db && open_scratch(o, e) < 0)
		return -1;
	o->newest = time > o->newest ? time : o->newest;
	o->oldest = time < o->oldest ? time : o->oldest;
	buf_clear(&o->text);
	add_list(&o->text, &record->sets);
	size_t second = add_list(&o->text, &record->yields_to);

	return db_exec(o->db, e,
	    "INSERT INTO waiting VALUES (%jd, %jd, %jd, %s, %s, %s) ON CONFLICT DO UPDATE"
	    " SET time = excluded.time, arrival = excluded.arrival, sets = excluded.sets,"
	    " line = excluded.line"
	    " WHERE excluded.time >= time",
	    record->key, time, ++o->added, o->text.data, o->text.data + second, record->line);
}

static int
recall_clocks(struct order *o, const struct json *clocks, struct error *e)
{
	struct packed_clock clock;

	buf_clear(&o->text);
	if (json_text(clocks))
		packed_add_from_base64(&o->text, clocks->text, clocks->len);
	for (size_t at = 0; at + sizeof clock <= o->text.len; at += sizeof clock) {
		memcpy(&clock, o->text.data + at, sizeof clock);
		int64_t time = (int64_t)le64toh(clock.time);

		if (time <= o->oldest)
			continue;
		o->has_earlier = true;
		if (db_exec(o->db, e,
			"INSERT INTO earlier VALUES (%jd, %jd)"
			" ON CONFLICT DO UPDATE SET time = MAX(time, excluded.time)",
			(int64_t)le64toh(clock.key), time) < 0)
			return -1;
	}
	return 0;
}

/* Goes back only as far as the oldest record is late. */
static int
recall_drains(struct order *o, struct error *e)
{
	struct db_rows *rows = loads_list_event_offsets(o->store, o->source, e);
	struct arena arena = {0};
	int found;

	while ((found = store_next(o->store, rows, e)) > 0) {
		arena_reset(&arena);
		const struct json *offset =
		    json_parse(&arena, db_text(rows, 0), rows->cells[0].len, e);

		if (json_get_time(offset, "newest", 0) <= o->oldest ||
		    (found = recall_clocks(o, json_get(offset, "clocks"), e)) < 0)
			break;
	}
	db_finish(rows);
	arena_free(&arena);
	return found < 0 ? -1 : 0;
}

static int
drop_overtaken(struct order *o, struct error *e)
{
	if (recall_drains(o, e) < 0)
		return -1;
	if (!o->has_earlier)
		return 0;
	return db_exec(o->db, e,
	    "DELETE FROM waiting WHERE EXISTS (SELECT 1 FROM json_each(yields_to) AS y"
	    " CROSS JOIN earlier ON earlier.key = y.value WHERE earlier.time > waiting.time)");
}

int
order_write(struct order *o, struct batch_writer *out, struct error *e)
{
	if (!o->db)
		return 0;
	if (drop_overtaken(o, e) < 0)
		return -1;
	struct db_rows *rows =
	    db_query(o->db, e, "SELECT line FROM waiting ORDER BY time, arrival");
	int found = rows ? 1 : -1;

	while (found > 0 && (found = db_next(rows, e)) > 0) {
		batch_put_line(out, db_text(rows, 0));
		o->written++;
	}
	db_finish(rows);
	return found;
}

static int
pack_clocks(struct order *o, struct buf *packed, struct error *e)
{
	struct db_rows *rows = db_query(o->db, e,
	    "SELECT s.value, MAX(time) FROM waiting, json_each(sets) AS s WHERE time > 0"
	    " GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %jd",
	    (int64_t)MOST_CLOCKS + 1);
	int found = rows ? 1 : -1;

	while (found > 0 && (found = db_next(rows, e)) > 0) {
		const struct packed_clock clock = {
		    htole64((uint64_t)db_int(rows, 0)), htole64((uint64_t)db_int(rows, 1))};

		if (packed->len < MOST_CLOCKS * sizeof clock)
			buf_add(packed, &clock, sizeof clock);
		else
			notice(
			    "%s: this drain is too large to remember the times of all its records:"
			    " a record from before %s that comes later still will be loaded",
			    o->source, timestamp_format(db_int(rows, 1)).text);
	}
	db_finish(rows);
	return found;
}

int
order_put_clocks(struct order *o, struct buf *offset, struct error *e)
{
	struct buf packed = {0};

	if (o->newest == 0)
		return 0;
	json_put_text(offset, "newest", timestamp_format(o->newest).text);
	int result = o->written ? pack_clocks(o, &packed, e) : 0;

	buf_clear(&o->text);
	packed_add_base64(&o->text, packed.data, packed.len);
	if (packed.len)
		json_put_text(offset, "clocks", buf_text(&o->text));
	buf_free(&packed);
	return result;
}

void
order_free(struct order *o)
{
	db_close(o->db);
	buf_free(&o->text);
}
