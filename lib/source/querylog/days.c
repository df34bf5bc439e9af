/* Writes the file's days in place of the stored ones, drops those that have aged, and lists all. */
#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "source/querylog/log.h"

enum {
	/* A day that is larger goes on in another entity, well within the limit on a fact. */
	PIECE_BYTES = 1 << 20,
};

struct ledger {
	struct log *log;
	entity_list stored;
	bool covered[USAGE_WINDOW]; /* by age */
	struct arena scratch;
};

static int32_t
day_of(struct arena *arena, const struct entity *piece)
{
	const char *date = strchr(piece->name, '.') + 1;

	return usage_day_parse(arena_copy(arena, date, strcspn(date, ".")));
}

static int
list_stored(struct ledger *l, struct error *e)
{
	struct log *log = l->log;
	const char *prefix =
	    arena_printf(&log->arena, "logday%s.", strchr(log->request->source_name.root, ':'));
	entity_list listed = {0};
	int result = entities_list(&log->catalog.entities, prefix, NULL, INT32_MAX, &listed, e);

	log->newest_day = 0;
	VEC_EACH(piece, &listed) {
		int32_t day = entity_is_live(*piece) ? day_of(&l->scratch, *piece) : USAGE_NO_DAY;

		if (day != USAGE_NO_DAY)
			VEC_PUSH(&l->stored, *piece);
		log->newest_day = day > log->newest_day ? day : log->newest_day;
	}
	VEC_EACH(logged, &log->days)
		log->newest_day = logged->day > log->newest_day ? logged->day : log->newest_day;
	VEC_FREE(&listed);
	return result;
}

/* `sign` is 1 for a day that comes, and -1 for one that goes. */
static void
change_table(struct log *log, uint32_t number, int32_t day, const struct heats *tally, int sign)
{
	struct used_table *table = &log->tables.items[number];

	tally_add(&table->change, tally, sign * usage_decay(day, log->newest_day));
	*VEC_ADD(&table->days) =
	    (struct day_change){day, sign * llround(heats_get(tally, TALLY_TOTAL))};
}

static int
take_back(struct ledger *l, const struct json *piece, int32_t day, struct error *e)
{
	JSON_EACH(counts, json_get(piece, "tables")) {
		const char *root = arena_printf(&l->scratch, "tab:%s", counts->key);
		const struct entity *table;
		struct heats tally = {0};

		if (log_look_up(l->log, root, &table, e) < 0)
			return -1;
		tally_add_json(&tally, counts, "queries", 1);
		if (table)
			change_table(l->log, log_table(l->log, table), day, &tally, -1);
		heats_free(&tally);
	}
	return 0;
}

/* A file that starts in the second in which another ends follows that one. */
static bool
overlaps(const struct json *piece, const struct logged_day *logged)
{
	const char *texts[] = {json_get_text(piece, "from"), json_get_text(piece, "to")};
	int64_t from;
	int64_t to;

	if (!texts[0] || !texts[1] || !timestamp_parse(texts[0], NULL, &from) ||
	    !timestamp_parse(texts[1], NULL, &to))
		return true;
	return from == logged->from || (from < logged->to && logged->from < to);
}

static int
replace(struct ledger *l, struct entity *piece, const struct logged_day *logged, struct error *e)
{
	struct log *log = l->log;
	struct aspects aspects = {0};
	id_list ids = {&piece->id, 1, 1};
	int result = aspects_read(&aspects, &log->catalog, &ids, NULL, "queries", e);
	const struct json *value = aspects_merge(&aspects, piece, "", "queries");
	bool is_apart = !overlaps(value, logged);

	if (is_apart && !log->appends && text_equal(strrchr(piece->name, '-'), "-1"))
		notice("%s: %s replaces other hours of that day; --append would keep them",
		    log->rows.name, usage_day_format(logged->day).text);
	if (result == 0 && !(is_apart && log->appends)) {
		batch_put_deletion(log->out, piece->name, "queries");
		result = take_back(l, value, logged->day, e);
	}
	aspects_free(&aspects);
	return result;
}

static int
drop_stored(struct ledger *l, struct error *e)
{
	struct log *log = l->log;

	VEC_EACH(piece, &l->stored) {
		arena_reset(&l->scratch);
		int32_t day = day_of(&l->scratch, *piece);
		uint32_t number = keyset_find(&log->day_numbers, &day, sizeof day);

		if (!log_keeps(log, day)) {
			batch_put_deletion(log->out, (*piece)->name, "queries");
			continue;
		}
		l->covered[log->newest_day - day] = true;
		if (number < log->days.count && replace(l, *piece, &log->days.items[number], e) < 0)
			return -1;
	}
	return 0;
}

static int
compare_counts(const void *a, const void *b)
{
	const struct count *left = a;
	const struct count *right = b;

	if (left->day != right->day)
		return left->day < right->day ? -1 : 1;
	return (left->table > right->table) - (left->table < right->table);
}

/* Writes the table whose counts start at `at`, and returns the place after them. */
static size_t
put_table(struct log *log, struct buf *out, size_t at)
{
	const struct count *first = &log->counts.items[at];
	struct heats tally = {0};

	for (; at < log->counts.count && compare_counts(first, &log->counts.items[at]) == 0; at++)
		heats_add(&tally, keyset_key(&log->keys, log->counts.items[at].key),
		    log->counts.items[at].queries);
	json_open_object(out, strchr(log->tables.items[first->table].entity->name, ':') + 1);
	tally_put(out, &tally, "queries");
	json_close_object(out);
	change_table(log, first->table, first->day, &tally, 1);
	heats_free(&tally);
	return at;
}

static bool
has_more(const struct log *log, size_t at, int32_t day)
{
	return at < log->counts.count && log->counts.items[at].day == day;
}

/* A piece is named by the time of the day's first query, and by its number. */
static size_t
put_day(struct ledger *l, const struct logged_day *logged, size_t at)
{
	struct log *log = l->log;
	struct timestamp_text from = timestamp_format(logged->from);

	for (int number = 1; number == 1 || has_more(log, at, logged->day); number++) {
		const char *root = arena_printf(&l->scratch, "logday%s.%s.%.2s%.2s%.2s-%d",
		    strchr(log->request->source_name.root, ':'), usage_day_format(logged->day).text,
		    from.text + 11, from.text + 14, from.text + 17, number);
		struct buf *value = batch_open_aspect(log->out, name_of_root(root), "queries");
		size_t start = value->len;

		json_put_text(value, "from", from.text);
		json_put_text(value, "to", timestamp_format(logged->to).text);
		json_open_object(value, "tables");
		while (has_more(log, at, logged->day) && value->len - start < PIECE_BYTES)
			at = put_table(log, value, at);
		json_close_object(value);
		batch_close_aspect(log->out);
	}
	return at;
}

static int
compare_days(const void *a, const void *b)
{
	return ((const struct logged_day *)a)->day - ((const struct logged_day *)b)->day;
}

static void
put_days(struct ledger *l)
{
	struct log *log = l->log;
	size_t aged = 0;
	size_t at = 0;

	VEC_SORT(&log->counts, compare_counts);
	VEC_SORT(&log->days, compare_days);
	VEC_EACH(logged, &log->days) {
		if (log_keeps(log, logged->day)) {
			l->covered[log->newest_day - logged->day] = true;
			at = put_day(l, logged, at);
			continue;
		}
		aged++;
		while (has_more(log, at, logged->day))
			at++;
	}
	if (aged)
		notice("%s: %zu day%s left out: only those after %s are kept", log->rows.name, aged,
		    aged == 1 ? " is" : "s are",
		    usage_day_format(log->newest_day - USAGE_WINDOW).text);
}

/* Those that the store lists, and those of this file's tables. */
static int
list_sources(struct ledger *l, strings *sources, struct error *e)
{
	struct log *log = l->log;
	const struct entity *own;
	struct aspects aspects = {0};
	id_list ids = {0};
	struct buf name = {0};
	int result = log_look_up(log, log->request->source_name.root, &own, e);

	if (result == 0 && own) {
		VEC_PUSH(&ids, own->id);
		result = aspects_read(&aspects, &log->catalog, &ids, NULL, "querylog", e);
	}
	JSON_EACH(source, json_get(aspects_merge(&aspects, own, "", "querylog"), "sources"))
		VEC_PUSH(sources, arena_strdup(&l->scratch, source->text));
	VEC_EACH(table, &log->tables) {
		buf_clear(&name);
		name_add_source(&name, table->entity->name);
		if (!strings_contain(sources, buf_text(&name)))
			VEC_PUSH(sources, arena_strdup(&l->scratch, buf_text(&name)));
	}
	VEC_SORT(sources, strings_compare);
	buf_free(&name);
	VEC_FREE(&ids);
	aspects_free(&aspects);
	return result;
}

static int
put_coverage(struct ledger *l, struct error *e)
{
	struct log *log = l->log;
	strings days = {0};
	strings sources = {0};
	int result = list_sources(l, &sources, e);

	for (int age = USAGE_WINDOW - 1; age >= 0; age--)
		if (l->covered[age])
			VEC_PUSH(&days,
			    arena_strdup(
				&l->scratch, usage_day_format(log->newest_day - age).text));
	if (result == 0 && days.count) {
		struct buf *value =
		    batch_open_aspect(log->out, log->request->source_name, "querylog");

		json_put_text(value, "first_day", days.items[0]);
		json_put_text(value, "last_day", days.items[days.count - 1]);
		json_put_strings(value, "days", &days);
		json_put_strings(value, "sources", &sources);
		batch_close_aspect(log->out);
	}
	VEC_FREE(&days);
	VEC_FREE(&sources);
	return result;
}

int
log_put_days(struct log *log, struct error *e)
{
	struct ledger l = {.log = log};
	int result = -1;

	if (list_stored(&l, e) == 0 && drop_stored(&l, e) == 0) {
		put_days(&l);
		result = put_coverage(&l, e);
	}
	VEC_FREE(&l.stored);
	arena_free(&l.scratch);
	return result;
}
