#include "source/hms/choice.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "source/hms/rows.h"
#include "source/profile.h"

#define DEFAULT_OVERLAP 600

static int64_t
seconds_up(int64_t time)
{
	return time > 0 ? (time + TIMESTAMP_SECOND - 1) / TIMESTAMP_SECOND : 0;
}

/* Some clients write this time in milliseconds. */
static void
add_changed_between(struct statement *select, int64_t from, int64_t to)
{
	statement_add(select,
	    " WHERE v.PARAM_KEY = 'transient_lastDdlTime' AND (v.PARAM_VALUE + 0 BETWEEN %jd AND %jd"
	    " OR v.PARAM_VALUE + 0 BETWEEN GREATEST(%jd, 1e11) AND %jd)",
	    from, to - 1, from * 1000, to * 1000 - 1);
}

static int
choose_range(struct chooser *c, struct error *e)
{
	int64_t from = seconds_up(c->request->from);
	int64_t to = seconds_up(c->request->to);
	struct statement select = {0};

	statement_add(&select,
	    "SELECT TBL_ID FROM TBLS WHERE CREATE_TIME BETWEEN %jd AND %jd"
	    " UNION SELECT TBL_ID FROM PARTITIONS WHERE CREATE_TIME BETWEEN %jd AND %jd"
	    " UNION SELECT TBL_ID FROM TABLE_PARAMS v",
	    from, to - 1, from, to - 1);
	add_changed_between(&select, from, to);
	statement_add(&select,
	    " UNION SELECT p.TBL_ID FROM PARTITION_PARAMS v JOIN PARTITIONS p ON p.PART_ID = v.PART_ID");
	add_changed_between(&select, from, to);
	if (chooser_want_selected(c, &select, e) < 0 ||
	    hms_log_between(c->metastore->db, &c->log, from, to, chooser_want_named, c, e) < 0)
		return -1;
	chooser_want_consequences(c);
	return 0;
}

/* An offset that was made under other settings has passed events that matter to these. */
static const char *
spell_settings(struct chooser *c)
{
	const struct pull_request *request = c->request;
	struct buf settings = {0};

	json_put_strings(&settings, "include", &request->patterns.include);
	json_put_strings(&settings, "exclude", &request->patterns.exclude);
	json_put_value(&settings, "catalog", json_get(request->options, "catalog"));
	json_put_bool(
	    &settings, "sums", !json_is_true(json_get(request->options, "no_partition_stats")));
	if (profile_is_wanted(request))
		json_put_bool(&settings, "profile", true);
	if (c->metastore->lists_partitions)
		json_put_bool(&settings, "partitions", true);
	uint64_t hash = hash_bytes(settings.data, settings.len);

	buf_free(&settings);
	return arena_printf(&c->metastore->arena, "%016" PRIx64, hash);
}

/* Every database is compared, since Hive 2 does not log their changes. */
static const char *
doubt_names(struct chooser *c)
{
	VEC_EACH(roll, &c->roster->rolls) {
		const char *root = roster_root(c->roster, roll);

		if (name_is(name_of_root(root), "db"))
			roll->is_wanted = true;
		else if (roll_differs(roll) && !roll->is_wanted)
			return arena_printf(&c->metastore->arena, "does not explain %s", root);
	}
	return NULL;
}

static int
choose_changes(struct chooser *c, struct error *e)
{
	const struct json *offset = c->request->offset;
	const char *settings = json_get_text(offset, "settings");
	const char *doubt = "was last read with other options";

	if (c->log.last == 0)
		return 0;
	if (chooser_list_names(c, e) < 0)
		return -1;
	if (settings && text_equal(settings, spell_settings(c)) &&
	    hms_log_since(c->metastore->db, &c->log, offset, chooser_want_named, c, &doubt, e) < 0)
		return -1;
	chooser_want_consequences(c);
	doubt = doubt ? doubt : doubt_names(c);
	if (doubt)
		notice("%s: NOTIFICATION_LOG %s, so every table is compared", c->request->source,
		    doubt);
	c->sieve->is_narrow = !doubt;
	return 0;
}

/* The roll of the table at that place in the listing, or NULL if the pull leaves it out. */
static const struct roll *
chosen_table(const struct chooser *c, uint32_t place, int64_t *id)
{
	uint32_t number = c->table_rolls.items[place];
	const struct roll *roll = number == KEYSET_NONE ? NULL : &c->roster->rolls.items[number];

	memcpy(id, keyset_key(&c->table_ids, place), sizeof *id);
	return roll && (!c->sieve->is_narrow || roll->is_wanted) ? roll : NULL;
}

static void
narrow_reading(const struct chooser *c)
{
	id_list ids = {0};
	int64_t id;

	for (uint32_t i = 0; i < c->table_rolls.count; i++)
		if (chosen_table(c, i, &id))
			VEC_PUSH(&ids, id);
	metastore_narrow(c->metastore, ids.items, ids.count);
	VEC_FREE(&ids);
}

static int
list_coming(struct chooser *c, struct hms_stored *stored, struct error *e)
{
	int64_t id;

	if (c->table_rolls.count == 0 && chooser_list_names(c, e) < 0)
		return -1;
	for (uint32_t i = 0; i < c->table_rolls.count; i++) {
		const struct roll *roll = chosen_table(c, i, &id);

		if (roll && roll->stored)
			VEC_PUSH(&stored->coming, ((struct coming_table){id, roll->stored->id}));
	}
	return 0;
}

static int
read_log(struct chooser *c, struct buf *offset, struct error *e)
{
	const char *given = json_get_text(c->request->options, "overlap");
	int64_t overlap = given ? hms_number(given) : DEFAULT_OVERLAP;

	if (overlap < 0 || overlap > INT32_MAX)
		return error_set(
		    e, E_USAGE, "the overlap \"%s\" is not a number of seconds", given);
	if (hms_log_read(c->metastore->db, overlap, &c->log, e) < 0)
		return -1;
	json_open_object(offset, NULL);
	hms_log_put_position(offset, &c->log);
	json_put_text(offset, "settings", spell_settings(c));
	json_close_object(offset);
	return 0;
}

static int
choose(struct chooser *c, struct buf *offset, struct error *e)
{
	enum pull_mode mode = c->request->mode;
	bool is_partial = c->request->patterns.include.count > 0;

	if ((mode != PULL_TARGETED && read_log(c, offset, e) < 0) ||
	    (mode == PULL_INCREMENTAL && choose_changes(c, e) < 0))
		return -1;
	if (!c->sieve->is_narrow && !is_partial)
		return 0;
	if ((c->table_rolls.count == 0 && chooser_list_names(c, e) < 0) ||
	    (mode == PULL_TARGETED && chooser_want_targets(c, e) < 0) ||
	    (mode == PULL_BACKFILL && choose_range(c, e) < 0))
		return -1;
	narrow_reading(c);
	return 0;
}

int
hms_choose(struct metastore *m, struct sieve *sieve, struct hms_stored *stored, struct buf *offset,
    struct error *e)
{
	struct chooser c = {
	    .metastore = m, .sieve = sieve, .roster = &sieve->roster, .request = sieve->request};
	int result = choose(&c, offset, e);

	if (result == 0 && m->lists_partitions && c.request->mode == PULL_INCREMENTAL)
		result = list_coming(&c, stored, e);
	keyset_free(&c.table_ids);
	keyset_free(&c.whole_databases);
	VEC_FREE(&c.table_rolls);
	arena_free(&c.scratch);
	return result;
}
