#include "source/hms/partitions.h"

#include <inttypes.h>

#include "base/secret.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "model/scope.h"
#include "source/hms/stats.h"

/* The columns of `partition_rows`. A partition has a row for each of its statistics. */
enum {
	TABLE_ID,
	PARTITION_ID,
	NAME,
	CREATED,
	LOCATION,
	KEY,
	VALUE,
};

static const char *const labels[] = {"properties", "stats"};

struct lister {
	struct metastore *metastore;
	struct sieve *sieve;
	struct batch_writer *out;
	struct name table;
	struct hms_stored *stored; /* if set, only what differs from the store is written */
	struct arena arena;
	struct buf text;
	struct buf values[COUNT_OF(labels)];
};

static bool
is_stored(struct lister *l, struct name name, const char *label, const struct buf *value)
{
	struct stored_aspect *aspect = hms_stored_find(l->stored, name.part, label);

	if (!aspect)
		return false;
	aspect->is_kept = true;
	return sieve_has_hash(l->sieve, value, aspect->hash);
}

static void
put_aspect(struct lister *l, struct name name, const char *label, struct buf *value)
{
	json_close_object(value);
	if (l->stored && is_stored(l, name, label, value))
		return;
	struct buf *record = batch_open_record(l->out, "aspect");

	name_put(record, "urn", name);
	json_put_text(record, "aspect", label);
	json_put_raw(record, "value", value->data);
	output_close_record(l->out->out);
}

static void
start_values(struct lister *l, const struct db_rows *row)
{
	const char *location = db_text(row, LOCATION);

	for (size_t i = 0; i < COUNT_OF(labels); i++) {
		buf_clear(&l->values[i]);
		json_open_object(&l->values[i], NULL);
	}
	if (hms_is_time(db_int(row, CREATED)))
		json_put_text(&l->values[0], "created",
		    timestamp_format(db_int(row, CREATED) * TIMESTAMP_SECOND).text);
	if (!location || !*location)
		return;
	buf_clear(&l->text);
	secret_mask(&l->text, location, strlen(location));
	json_put_text(&l->values[0], "location", buf_text(&l->text));
}

static int
name_partition(struct lister *l, const char *spec, struct name *name, struct error *e)
{
	struct urn table;

	if (urn_parse(&l->arena, l->table.root, &table, e) < 0)
		return -1;
	return name_make(&l->arena, name, e, "partition", table.parts[0], table.parts[1],
	    table.parts[2], spec ? spec : "", NULL);
}

/* Takes the rows of one partition. */
static int
put_partition(struct lister *l, const struct db_rows *row, struct error *e)
{
	int64_t id = db_int(row, PARTITION_ID);
	struct hms_stats stats = hms_no_stats;
	struct name name;
	struct error why;
	int found;

	arena_reset(&l->arena);
	bool is_named = name_partition(l, db_text(row, NAME), &name, &why) == 0;

	start_values(l, row);
	do {
		if (db_text(row, KEY))
			hms_stats_note(&stats, db_text(row, KEY), db_text(row, VALUE));
		found = metastore_next_partition_row(l->metastore, e);
	} while (found > 0 && db_int(row, PARTITION_ID) == id);
	if (!is_named) {
		error_add_place(&why, "row %" PRId64 " of PARTITIONS", id);
		batch_warning(l->out, l->table, "unreadable", why.message);
		return found;
	}
	put_aspect(l, name, labels[0], &l->values[0]);
	hms_stats_put_partition(&l->values[1], &stats);
	if (l->values[1].len > strlen("{"))
		put_aspect(l, name, labels[1], &l->values[1]);
	return found;
}

static void
put_deletions(struct lister *l)
{
	for (size_t i = 0; i < l->stored->count; i++) {
		const struct stored_aspect *aspect = &l->stored->first[i];

		if (aspect->is_kept)
			continue;
		struct buf *record = batch_open_record(l->out, "aspect");

		json_put_text(record, "op", "delete");
		name_put(record, "urn", (struct name){l->table.root, aspect->part});
		json_put_text(record, "aspect", aspect->label);
		output_close_record(l->out->out);
	}
}

static void
put_scope(const struct lister *l)
{
	struct scope scope = {
	    .writer = l->sieve->request->source, .under = l->table, .deletes = true};

	for (size_t i = 0; i < COUNT_OF(labels); i++)
		VEC_PUSH(&scope.covers, labels[i]);
	VEC_PUSH(&scope.types, "partition");
	scope_put(&l->out->out->text, &scope);
	output_end_line(l->out->out);
	l->out->count++;
	scope_free(&scope);
}

int
hms_put_partitions(struct metastore *m, struct sieve *sieve, struct hms_stored *stored,
    struct batch_writer *out, struct name table, struct error *e)
{
	enum pull_mode mode = sieve->request->mode;
	const struct roll *roll = roster_find(&sieve->roster, table.root);
	/* A name that is new may be an old table's, with partitions that only a scope takes away.
	 */
	struct lister l = {.metastore = m,
	    .sieve = sieve,
	    .out = out,
	    .table = table,
	    .stored = mode == PULL_INCREMENTAL && roll && roll->stored ? stored : NULL};
	int found = l.stored && hms_stored_take(stored, m, sieve, roll->stored->id, e) < 0
	    ? -1
	    : metastore_first_partition_row(m, e);

	while (found > 0)
		found = put_partition(&l, m->partition_rows.rows, e);
	if (found == 0 && l.stored)
		put_deletions(&l);
	else if (found == 0 && mode != PULL_FULL)
		put_scope(&l);
	for (size_t i = 0; i < COUNT_OF(labels); i++)
		buf_free(&l.values[i]);
	arena_free(&l.arena);
	buf_free(&l.text);
	return found;
}
