#include "sync/history_record.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/timestamp.h"
#include "io/json_write.h"
#include "model/record.h"

const char *const history_kind_names[] = {"entity_version", "aspect_version", "relation_version",
    "scope_version", "stamp_version", "load", "failure", NULL};
const char *const history_flag_names[] = {
    "live", "described", "was_described", "covered", "suppresses", "pruned", NULL};

void
history_put_begin(struct buf *out, const struct history_head *head)
{
	json_open_object(out, NULL);
	json_put_text(out, "kind", "begin");
	json_put_int(out, "format", RECORD_FORMAT);
	json_put_text(out, "mode", MODE_HISTORY);
	json_put_int(out, "load", head->revision);
	json_put_int(out, "horizon", head->horizon);
	json_close_object(out);
}

static void
put_if_text(struct buf *out, const char *key, const char *text)
{
	if (text[0])
		json_put_text(out, key, text);
}

static void
put_if_number(struct buf *out, const char *key, int64_t number)
{
	if (number)
		json_put_int(out, key, number);
}

static void
put_hash(struct buf *out, const char *key, uint64_t hash)
{
	char text[17];

	snprintf(text, sizeof text, "%" PRIx64, hash);
	json_put_text(out, key, text);
}

/* These fields lie one level deeper here than they came, which could pass the limit on nesting. */
static void
put_fields(struct buf *out, const char *key, const char *object)
{
	size_t brackets = 0;

	for (const char *c = object; (c = strpbrk(c, "[{")); c++)
		brackets++;
	if (brackets >= JSON_MAX_DEPTH)
		json_put_text(out, key, object);
	else if (strlen(object) > strlen("{}"))
		json_put_raw(out, key, object);
}

static void
put_entity(struct buf *out, const struct history_entry *entry)
{
	json_put_int(out, "entity", entry->ends[HISTORY_SUBJECT]);
	if (entry->text[0])
		name_put(out, "urn", name_of_root(entry->text));
	json_open_array(out, "state");
	for (size_t i = 0; history_flag_names[i]; i++)
		if (entry->flags & 1U << i)
			json_put_text(out, NULL, history_flag_names[i]);
	json_close_array(out);
	if (entry->hash)
		put_hash(out, "identity", entry->hash);
}

static void
put_aspect(struct buf *out, const struct history_entry *entry)
{
	const struct fact *fact = &entry->fact;

	json_put_text(out, "source", fact->writer);
	json_put_int(out, "entity", entry->ends[HISTORY_SUBJECT]);
	put_if_text(out, "part", fact->subject.part);
	json_put_text(out, "aspect", fact->label);
	json_put_raw(out, "value", fact->value);
	if (fact->extra)
		put_fields(out, "fields", fact->extra);
}

static void
put_relation(struct buf *out, const struct history_entry *entry)
{
	const struct fact *fact = &entry->fact;
	const int64_t *ends = entry->ends;

	json_put_text(out, "source", fact->writer);
	json_put_text(out, "type", fact->label);
	json_put_int(out, "src", ends[HISTORY_SUBJECT]);
	put_if_text(out, "src_part", fact->subject.part);
	json_put_int(out, "dst", ends[HISTORY_DST]);
	put_if_text(out, "dst_part", fact->dst.part);
	put_if_number(out, "builder", ends[HISTORY_BUILDER]);
	if (ends[HISTORY_ANCHOR] != ends[HISTORY_BUILDER])
		json_put_int(out, "lies_with", ends[HISTORY_ANCHOR]);
	json_put_text(out, "origin", origin_name(fact->origin));
	put_fields(out, "fields", fact->value);
}

static void
put_attempt(struct buf *out, const struct load_entry *load)
{
	put_if_text(out, "source", load->source);
	put_if_text(out, "mode", load->mode);
	put_if_text(out, "batch", load->batch);
	json_put_text(out, "time", timestamp_format(load->loaded).text);
}

static void
put_load(struct buf *out, const struct history_entry *entry)
{
	const struct load_entry *load = &entry->load;

	json_put_int(out, "load", entry->from);
	put_attempt(out, load);
	if (load->started)
		json_put_text(out, "started", timestamp_format(load->started).text);
	json_put_int(out, "microseconds", load->duration);
	put_if_text(out, "user", load->principal);
	json_put_text(out, "outcome", load->outcome);
	json_put_raw(out, "counts", load->counts);
	if (load->offset[0])
		json_put_raw(out, "offset", load->offset);
	put_if_number(out, "undoes", load->undoes);
	if (entry->to != REVISION_OPEN)
		json_put_int(out, "undone_by", entry->to);
}

static void
put_failure(struct buf *out, const struct history_entry *entry)
{
	put_attempt(out, &entry->load);
	json_put_int(out, "exit", entry->load.status);
	put_if_text(out, "message", entry->load.message);
}

static void
put_scope(struct buf *out, const struct history_entry *entry)
{
	json_put_raw(out, "scope", entry->text);
}

static void
put_stamp(struct buf *out, const struct history_entry *entry)
{
	json_put_text(out, "source", entry->text);
	put_hash(out, "stamp", entry->hash);
}

void
history_put_entry(struct buf *out, const struct history_entry *entry)
{
	static void (*const writers[HISTORY_KINDS])(struct buf *, const struct history_entry *) = {
	    put_entity, put_aspect, put_relation, put_scope, put_stamp, put_load, put_failure};

	json_open_object(out, NULL);
	json_put_text(out, "kind", history_kind_names[entry->kind]);
	if (entry->kind < HISTORY_LOAD)
		json_put_int(out, "from", entry->from);
	if (entry->kind < HISTORY_LOAD && entry->to != REVISION_OPEN)
		json_put_int(out, "to", entry->to);
	writers[entry->kind](out, entry);
	json_close_object(out);
}
