#include "admin/status.h"

#include "base/timestamp.h"
#include "io/json_write.h"

/* The offset of events also holds the times of records, which can take megabytes. */
static void
put_offset(struct buf *out, const char *key, const char *text)
{
	struct arena arena = {0};
	struct json *offset = json_of(&arena, text);

	if (json_is(offset, JSON_OBJECT))
		json_remove(offset, "clocks");
	json_put_value(out, key, offset);
	arena_free(&arena);
}

static void
put_unless_empty(struct buf *out, const char *key, const char *text)
{
	json_put_text(out, key, text[0] ? text : NULL);
}

const char *
log_mode(const struct load_entry *entry)
{
	return entry->undoes ? "undo" : entry->mode;
}

static void
put_load(struct buf *out, const struct load_entry *entry)
{
	if (entry->revision)
		json_put_int(out, "load", entry->revision);
	put_unless_empty(out, "source", entry->source);
	put_unless_empty(out, "mode", log_mode(entry));
	put_unless_empty(out, "batch", entry->batch);
	json_put_text(out, "outcome", entry->outcome);
	json_put_time(out, "started", entry->started);
	json_put_time(out, "time", entry->loaded);
	if (!entry->revision) {
		json_put_int(out, "exit", entry->status);
		json_put_text(out, "message", entry->message);
		return;
	}
	json_put_number(out, "seconds", (double)entry->duration / TIMESTAMP_SECOND);
	put_unless_empty(out, "user", entry->principal);
	json_put_members(out, entry->counts);
	if (entry->offset[0])
		put_offset(out, "offset", entry->offset);
	if (entry->undone_by)
		json_put_int(out, "undone_by", entry->undone_by);
}

void
log_put_record(struct output *out, const struct load_entry *entry)
{
	put_load(output_open_record(out, "load"), entry);
	output_close_record(out);
}

static int
newest_first(const void *left, const void *right)
{
	const struct load_entry *a = left;
	const struct load_entry *b = right;

	return (a->loaded < b->loaded) - (a->loaded > b->loaded);
}

int
log_read(struct store *s, const char *source, int64_t limit, load_entries *found, struct error *e)
{
	if (loads_list(s, source, limit, found, e) < 0 ||
	    loads_list_failures(s, source, limit, found, e) < 0)
		return -1;
	VEC_SORT(found, newest_first);
	if (found->count > (size_t)limit)
		found->count = (size_t)limit;
	return 0;
}

const char *
status_state(const struct freshness *f)
{
	if (f->failure.loaded)
		return OUTCOME_FAILED;
	if (f->is_overdue)
		return "overdue";
	if (f->is_held)
		return OUTCOME_HELD;
	if (!f->heard.loaded)
		return "idle";
	return f->heard.revision == f->success.revision ? "ok" : OUTCOME_PROBLEMS;
}

static void
put_named_load(struct buf *out, const char *key, const struct load_entry *entry)
{
	if (!entry->loaded)
		return;
	json_open_object(out, key);
	put_load(out, entry);
	json_close_object(out);
}

void
status_put_record(struct output *out, const struct freshness *f, int64_t now)
{
	struct buf *record = output_open_record(out, "status");

	json_put_text(record, "source", f->source);
	json_put_text(record, "state", status_state(f));
	json_put_bool(record, "registered", f->is_registered);
	json_put_bool(record, "overdue", f->is_overdue);
	if (f->heard.loaded)
		json_put_int(record, "age", (now - f->heard.loaded) / TIMESTAMP_SECOND);
	if (f->max_age)
		json_put_int(record, "max_age", f->max_age / TIMESTAMP_SECOND);
	if (f->offset)
		json_put_raw(record, "offset", f->offset);
	if (f->events_offset)
		put_offset(record, "events_offset", f->events_offset);
	put_named_load(record, "last_load", &f->last);
	put_named_load(record, "last_success", &f->success);
	put_named_load(record, "failure", &f->failure);
	output_close_record(out);
}
