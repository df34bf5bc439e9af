#include "sync/history_load.h"

#include "base/progress.h"
#include "store/doubt.h"
#include "store/restore.h"
#include "sync/load_grants.h"

/* Indexes on servers keep it, within a milestone, as a number of JSON. */
static int64_t
short_hash(const struct history_intake *h)
{
	return (int64_t)(h->hash >> 12 | 1);
}

/* Returns 1 if the store is this history's already, 0 if it is empty, or -1. */
static int
check_store(const struct store *s, const struct history_intake *h, struct error *e)
{
	bool is_its_copy = s->restored == short_hash(h);

	if (store_need_administrator(s, "restore a history", e) < 0)
		return -1;
	if (is_its_copy && s->revision == h->census.head.revision)
		return 1;
	if (s->revision == 0)
		return 0;
	error_fill(e, E_INPUT, "%s: a history goes only into an empty store, and %s %s",
	    h->unit->place, s->shown,
	    is_its_copy ? "has had other loads since it took this one" : "is not empty");
	return error_hint(e, "name a new one with --store");
}

static int
add_entries(
    struct restore *r, const struct history_intake *h, size_t start, size_t end, struct error *e)
{
	struct spool_reader reader = spool_reader(&h->entries, start, end);
	struct arena arena = {0};
	struct history_entry entry;
	int found;

	while ((found = history_intake_next(&reader, &arena, &entry, e)) > 0 &&
	    (found = restore_add(r, &entry, e)) == 0)
		progress_share(reader.position, spool_position(&h->entries));
	spool_reader_free(&reader);
	arena_free(&arena);
	return found;
}

/* What has no revision must appear together with the rest. */
static int
publish(struct restore *r, struct history_intake *h, struct error *e)
{
	if (add_entries(r, h, h->first_failure, spool_position(&h->entries), e) < 0 ||
	    load_grants_write(r->revision.store, h->unit, false, e) < 0)
		return -1;
	return restore_publish(r, short_hash(h), e);
}

static int
write_history(struct store *s, struct history_intake *h, struct error *e)
{
	struct restore r;
	int result = -1;

	progress_stage("writing the store", PROGRESS_TIME);
	if (restore_begin(&r, s, &h->census, e) == 0 &&
	    add_entries(&r, h, 0, h->first_failure, e) == 0 &&
	    revision_flush(&r.revision, e) == 0 && store_begin_together(s, e) == 0) {
		result = store_end_together(s, publish(&r, h, e), e);
		if (result < 0 && r.loaded)
			result = doubt_settle(s, r.loaded, e);
	}
	restore_free(&r);
	return result;
}

/* Returns as check_store does. */
static int
restore_if_empty(struct store *s, struct history_intake *h, struct error *e)
{
	if (store_lock(s, e) < 0)
		return -1;
	int result = check_store(s, h, e);

	return store_unlock(s, result == 0 ? write_history(s, h, e) : result, e);
}

int
history_load(struct load *load, struct history_intake *h, struct error *e)
{
	int result =
	    load->dry_run ? check_store(load->store, h, e) : restore_if_empty(load->store, h, e);

	if (result < 0)
		return -1;
	if (result > 0)
		notice("%s: the store holds this history already", h->unit->place);
	else
		load->counts.added = h->census.facts;
	load->units = 1;
	load->repeated = (size_t)result;
	load->revision = h->census.head.revision;
	return 0;
}
