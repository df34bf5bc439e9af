#include "sync/history_intake.h"

#include "sync/history_record.h"

enum {
	ENTRY_TEXTS = 7,
};

/* What a spooled entry holds besides its texts. */
struct entry_head {
	enum history_kind kind;
	enum origin origin;
	unsigned flags;
	int64_t from;
	int64_t to;
	uint64_t hash;
	struct digest digest;
	int64_t ends[HISTORY_ENDS];
};

static void
list_texts(struct history_entry *entry, const char **texts[ENTRY_TEXTS])
{
	struct fact *fact = &entry->fact;
	const char **all[ENTRY_TEXTS] = {&entry->text, &fact->writer, &fact->label,
	    &fact->subject.part, &fact->dst.part, &fact->value, &fact->extra};

	memcpy(texts, all, sizeof all);
}

/* Loads and failures are few, so they wait as their lines. */
static int
spool_entry(struct spool *spool, struct history_entry *entry, const char *line, struct error *e)
{
	struct entry_head head = {entry->kind, entry->fact.origin, entry->flags, entry->from,
	    entry->to, entry->hash, entry->fact.digest, {0}};
	struct cell row[1 + ENTRY_TEXTS] = {{(const char *)&head, sizeof head}};
	const char **texts[ENTRY_TEXTS];

	memcpy(head.ends, entry->ends, sizeof head.ends);
	if (entry->kind >= HISTORY_LOAD)
		entry->text = line;
	list_texts(entry, texts);
	for (size_t i = 0; i < ENTRY_TEXTS; i++)
		row[1 + i] = cell_of(*texts[i]);
	return spool_write(spool, row, COUNT_OF(row), e);
}

static int
fail_not_alone(struct error *e)
{
	error_fill(e, E_INPUT, "a history must be the only input");
	return error_hint(e, "load it first, and the rest afterwards");
}

static void
warn_of_type(struct history_intake *h, const char *type, size_t len)
{
	if (keyset_insert(&h->unknown_types, type, len))
		notice(
		    "warning: the dictionary lacks the type \"%.*s\"; $META_DICTIONARY names its file",
		    (int)len, type);
}

static void
check_types(struct history_intake *h, const struct history_entry *entry)
{
	if (entry->kind == HISTORY_RELATION && !dictionary_relation(entry->fact.label))
		warn_of_type(h, entry->fact.label, strlen(entry->fact.label));
	if (entry->kind == HISTORY_ENTITY && entry->text[0] &&
	    !name_type(name_of_root(entry->text))->name[0])
		warn_of_type(h, entry->text, strcspn(entry->text, ":"));
}

static int
take_entry(struct history_intake *h, struct record_reader *r, struct error *e)
{
	struct history_entry entry;

	if (history_parse_entry(&r->arena, r->record, &entry, e) < 0 ||
	    history_census_take(&h->census, &entry, e) < 0 ||
	    spool_entry(&h->entries, &entry, r->input.line, e) < 0)
		return -1;
	check_types(h, &entry);
	if (entry.kind != HISTORY_FAILURE)
		h->first_failure = spool_position(&h->entries);
	return 0;
}

static int
take_record(struct history_intake *h, struct intake *in, struct record_reader *r, struct error *e)
{
	const uint64_t chain[] = {h->hash, hash_bytes(r->input.line, r->input.len)};

	h->hash = hash_bytes(chain, sizeof chain);
	switch (r->kind) {
	case RECORD_BEGIN:
		if (in->units.count > 1)
			return fail_not_alone(e);
		return history_parse_begin(r->record, &h->census.head, e);
	case RECORD_GRANTS:
		return intake_add_grants(in, r->record, e);
	case RECORD_END:
		return history_census_finish(&h->census, e);
	default:
		return take_entry(h, r, e);
	}
}

int
history_intake_read(
    struct history_intake *h, struct intake *in, struct record_reader *records, struct error *e)
{
	int found;

	h->unit = in->units.items[in->units.count - 1];
	do {
		if (take_record(h, in, records, e) < 0)
			return e->status == E_INPUT ? input_fail(&records->input, e) : -1;
		bool has_ended = !records->in_batch;

		found = record_next(records, e);
		if (found > 0 && has_ended) {
			fail_not_alone(e);
			return input_fail(&records->input, e);
		}
	} while (found > 0);
	return found;
}

static int
parse_again(struct arena *arena, struct history_entry *entry, struct error *e)
{
	arena_reset(arena);
	struct json *record = json_parse(arena, entry->text, strlen(entry->text), e);

	return !record || history_parse_entry(arena, record, entry, e) < 0 ? -1 : 1;
}

int
history_intake_next(
    struct spool_reader *r, struct arena *arena, struct history_entry *entry, struct error *e)
{
	struct cell row[1 + ENTRY_TEXTS];
	struct entry_head head;
	const char **texts[ENTRY_TEXTS];
	int found = spool_read(r, row, COUNT_OF(row), e);

	if (found <= 0)
		return found;
	memcpy(&head, row[0].text, sizeof head);
	*entry = (struct history_entry){.kind = head.kind,
	    .from = head.from,
	    .to = head.to,
	    .fact = {.origin = head.origin, .digest = head.digest},
	    .hash = head.hash,
	    .flags = head.flags};
	memcpy(entry->ends, head.ends, sizeof head.ends);
	list_texts(entry, texts);
	for (size_t i = 0; i < ENTRY_TEXTS; i++)
		*texts[i] = row[1 + i].text;
	return entry->kind < HISTORY_LOAD ? 1 : parse_again(arena, entry, e);
}

void
history_intake_free(struct history_intake *h)
{
	history_census_free(&h->census);
	spool_free(&h->entries);
	keyset_free(&h->unknown_types);
}
