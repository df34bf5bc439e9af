#include "sync/history_record.h"

#include <errno.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "model/aspect.h"
#include "model/partition.h"
#include "model/record.h"
#include "model/scope.h"

#define LAST_REVISION (REVISION_OPEN - 1)
#define PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum {
	HASH_DIGITS = 16,
	LAST_STATUS = 255,
	LONGEST_MESSAGE = 64 << 10,
};

/* The record that is being taken apart. */
struct parsing {
	struct arena *arena;
	struct json *record;
	struct history_entry *entry;
};

static int
fail_missing(const char *key, struct error *e)
{
	return error_set(e, E_INPUT, "\"%s\" is missing", key);
}

/* Null counts as absent. */
static struct json *
given(const struct json *record, const char *key)
{
	struct json *value = json_get(record, key);

	return json_is(value, JSON_NULL) ? NULL : value;
}

/* Leaves the number as it is where the record lacks it. */
static int
read_number(const struct json *record, const char *key, int64_t least, int64_t most,
    int64_t *number, struct error *e)
{
	const struct json *value = given(record, key);
	char *end = NULL;

	if (!value)
		return 0;
	errno = 0;
	if (value->type == JSON_NUMBER)
		*number = strtoll(value->text, &end, 10);
	if (end && !*end && !errno && *number >= least && *number <= most)
		return 0;
	return error_set(
	    e, E_INPUT, "\"%s\" must be a whole number from %jd to %jd", key, least, most);
}

static int
need_number(const struct json *record, const char *key, int64_t least, int64_t most,
    int64_t *number, struct error *e)
{
	if (!given(record, key))
		return fail_missing(key, e);
	return read_number(record, key, least, most, number, e);
}

static int
need_entity(const struct parsing *p, const char *key, enum history_end end, struct error *e)
{
	return need_number(p->record, key, 1, INT64_MAX, &p->entry->ends[end], e);
}

/* One that is absent is empty. */
static int
read_word(const struct json *record, const char *key, const char **text, struct error *e)
{
	int result = record_word(record, key, text, e);

	if (!*text)
		*text = "";
	return result;
}

static int
need_word(const struct json *record, const char *key, const char **text, struct error *e)
{
	if (record_word(record, key, text, e) < 0)
		return -1;
	return *text ? 0 : fail_missing(key, e);
}

static int
need_hash(const struct json *record, const char *key, uint64_t *hash, struct error *e)
{
	const char *text;

	if (record_need_text(record, key, &text, e) < 0)
		return -1;
	if (strlen(text) > HASH_DIGITS || text[strspn(text, "0123456789abcdef")])
		return error_set(
		    e, E_INPUT, "\"%s\" must be up to %d hex digits", key, HASH_DIGITS);
	*hash = strtoull(text, NULL, 16);
	return 0;
}

static int
need_time(const struct json *record, const char *key, int64_t *time, struct error *e)
{
	const char *text;

	if (record_need_text(record, key, &text, e) < 0)
		return -1;
	if (timestamp_parse(text, NULL, time))
		return 0;
	return error_set(e, E_INPUT, "\"%s\" must be a time such as 2024-01-31T08:00:00Z", key);
}

/* Returns the list's length if it lacks the name, which may be NULL. */
static size_t
find_name(const char *const *names, const char *name)
{
	size_t i = 0;

	while (names[i] && !(name && text_equal(names[i], name)))
		i++;
	return i;
}

int
history_parse_begin(const struct json *record, struct history_head *head, struct error *e)
{
	*head = (struct history_head){0};
	if (need_number(record, "load", 0, LAST_REVISION, &head->revision, e) < 0)
		return -1;
	return read_number(record, "horizon", 0, head->revision, &head->horizon, e);
}

/* For a type that the dictionary lacks, any ID will do that a job could have after its source. */
static int
parse_any_urn(struct arena *arena, const char *text, struct urn *urn, struct error *e)
{
	const char *typed = text + (text_starts(text, URN_PREFIX) ? strlen(URN_PREFIX) : 0);
	size_t len = strspn(typed, PLAIN_LETTERS);

	if (len == 0 || typed[len] != ':' || dictionary_type(typed, len))
		return urn_parse(arena, text, urn, e);
	if (urn_parse(arena, arena_printf(arena, "job:s.%s", typed + len + 1), urn, e) < 0)
		return -1;
	struct entity_type *type = arena_alloc(arena, sizeof *type);

	type->name = arena_copy(arena, typed, len);
	*urn = (struct urn){type, urn->parts + 1, urn->count - 1};
	return 0;
}

static int
parse_root(struct arena *arena, const char *text, const char **root, struct error *e)
{
	struct name name;
	struct urn urn;

	if (parse_any_urn(arena, text, &urn, e) < 0 || name_from_urn(arena, &urn, &name, e) < 0)
		return -1;
	*root = name.root;
	return name.part[0] ? error_set(e, E_INPUT, "a field or a partition is no entity") : 0;
}

static int
parse_state(const struct json *state, unsigned *flags, struct error *e)
{
	if (!json_is(state, JSON_ARRAY))
		return error_set(e, E_INPUT, "\"state\" must be a list");
	JSON_EACH(item, state) {
		size_t i = find_name(history_flag_names, json_text(item));

		if (!history_flag_names[i])
			return error_set(e, E_INPUT, "\"state\" has an unknown item");
		*flags |= 1U << i;
	}
	return 0;
}

static int
parse_entity(const struct parsing *p, struct error *e)
{
	struct history_entry *entry = p->entry;
	const char *urn;

	entry->text = "";
	if (need_entity(p, "entity", HISTORY_SUBJECT, e) < 0 ||
	    record_text(p->record, "urn", &urn, e) < 0 ||
	    parse_state(json_get(p->record, "state"), &entry->flags, e) < 0)
		return -1;
	if (urn && parse_root(p->arena, urn, &entry->text, e) < 0)
		return error_wrap(e, "\"urn\"");
	if (!urn && entry->flags & ENTITY_LIVE)
		return fail_missing("urn", e);
	return given(p->record, "identity") ? need_hash(p->record, "identity", &entry->hash, e) : 0;
}

/* Nearly every end of an edge is one, and has nothing to respell. */
static bool
is_plain_field(const char *part)
{
	if (!text_starts(part, NAME_FIELD))
		return false;
	const char *column = part + strlen(NAME_FIELD);

	return column[0] && !column[strspn(column, PLAIN_LETTERS)] && strlen(part) <= URN_MAX_NAME;
}

/* A part is checked and respelt as it would be in the name of some table. */
static int
parse_part(const struct parsing *p, const char *key, const char **part, struct error *e)
{
	const char *text;
	struct name name;

	*part = "";
	if (record_text(p->record, key, &text, e) < 0)
		return -1;
	if (!text)
		return 0;
	if (is_plain_field(text)) {
		*part = text;
		return 0;
	}
	if (!text_starts(text, NAME_FIELD) && !text_starts(text, NAME_PARTITION))
		return error_set(e, E_INPUT,
		    "\"%s\" must start with \"" NAME_FIELD "\" or \"" NAME_PARTITION "\"", key);
	if (name_parse(p->arena, name_urn(p->arena, (struct name){"tab:s.d.t", text}), &name, e) <
	    0)
		return error_wrap(e, "\"%s\"", key);
	*part = name.part;
	return 0;
}

/* Returns the normalized object, which may be given as its text, or NULL with e set. */
static struct json *
read_fields(const struct parsing *p, struct error *e)
{
	struct json *fields = given(p->record, "fields");

	if (!fields)
		return json_new(p->arena, JSON_OBJECT);
	if (fields->type == JSON_STRING)
		fields = json_parse(p->arena, fields->text, fields->len, e);
	if (!json_is(fields, JSON_OBJECT)) {
		error_fill(e, E_INPUT, "\"fields\" must be an object");
		return NULL;
	}
	return json_normalize(p->arena, fields, e) < 0 ? NULL : fields;
}

static int
check_size(const char *key, const char *text, size_t limit, struct error *e)
{
	if (!text || strlen(text) <= limit)
		return 0;
	return error_set(
	    e, E_INPUT, "\"%s\" is larger than the limit of %zu KiB", key, limit >> 10);
}

static int
parse_aspect(const struct parsing *p, struct error *e)
{
	struct fact *fact = &p->entry->fact;
	struct json *value = json_get(p->record, "value");
	struct json *fields = read_fields(p, e);

	if (!fields || need_word(p->record, "source", &fact->writer, e) < 0 ||
	    need_entity(p, "entity", HISTORY_SUBJECT, e) < 0 ||
	    parse_part(p, "part", &fact->subject.part, e) < 0 ||
	    need_word(p->record, "aspect", &fact->label, e) < 0)
		return -1;
	if (!value)
		return fail_missing("value", e);
	fact_take_extra(p->arena, fields, fact);
	if (check_size("fields", fact->extra, FACT_MAX_VALUE, e) < 0 ||
	    check_size("part", partition_sort_key(p->arena, fact->subject.part), URN_MAX_NAME, e) <
		0 ||
	    json_normalize(p->arena, value, e) < 0 ||
	    aspect_check_built_in(p->arena, fact->label, value, e) < 0)
		return -1;
	return fact_take_value(p->arena, value, fact, e);
}

static int
parse_ends(const struct parsing *p, struct error *e)
{
	struct history_entry *entry = p->entry;

	if (need_entity(p, "src", HISTORY_SUBJECT, e) < 0 ||
	    parse_part(p, "src_part", &entry->fact.subject.part, e) < 0 ||
	    need_entity(p, "dst", HISTORY_DST, e) < 0 ||
	    parse_part(p, "dst_part", &entry->fact.dst.part, e) < 0 ||
	    read_number(p->record, "builder", 1, INT64_MAX, &entry->ends[HISTORY_BUILDER], e) < 0)
		return -1;
	entry->ends[HISTORY_ANCHOR] = entry->ends[HISTORY_BUILDER];
	if (entry->ends[HISTORY_BUILDER] && !given(p->record, "lies_with"))
		return 0;
	return need_entity(p, "lies_with", HISTORY_ANCHOR, e);
}

static int
parse_relation(const struct parsing *p, struct error *e)
{
	struct fact *fact = &p->entry->fact;
	struct json *fields = read_fields(p, e);
	const char *origin;

	if (!fields || need_word(p->record, "source", &fact->writer, e) < 0 ||
	    need_word(p->record, "type", &fact->label, e) < 0 || parse_ends(p, e) < 0 ||
	    need_word(p->record, "origin", &origin, e) < 0 ||
	    origin_parse(origin, &fact->origin, e) < 0)
		return -1;
	if (fact->label[strspn(fact->label, PLAIN_LETTERS)])
		return dictionary_unknown("relations", fact->label, E_INPUT, e);
	return fact_take_value(p->arena, fields, fact, e);
}

static int
parse_scope(const struct parsing *p, struct error *e)
{
	struct scope scope;
	struct buf text = {0};
	int result = scope_parse(p->arena, json_get(p->record, "scope"), NULL, &scope, e);

	if (result == 0 && !scope.under.root)
		result = fail_missing("under", e);
	if (result == 0)
		scope_put(&text, &scope);
	p->entry->text = arena_strdup(p->arena, buf_text(&text));
	scope_free(&scope);
	buf_free(&text);
	return result < 0 ? error_wrap(e, "\"scope\"") : 0;
}

static int
parse_stamp(const struct parsing *p, struct error *e)
{
	if (need_word(p->record, "source", &p->entry->text, e) < 0)
		return -1;
	return need_hash(p->record, "stamp", &p->entry->hash, e);
}

static int
parse_attempt(const struct json *record, struct load_entry *load, struct error *e)
{
	if (read_word(record, "source", &load->source, e) < 0 ||
	    read_word(record, "mode", &load->mode, e) < 0 ||
	    read_word(record, "batch", &load->batch, e) < 0)
		return -1;
	return need_time(record, "time", &load->loaded, e);
}

/* As it stands, not normalized: an offset is its connector's own. */
static int
spell_member(const struct parsing *p, const char *key, const char **text, struct error *e)
{
	struct buf spelt = {0};

	json_put_value(&spelt, NULL, json_get(p->record, key));
	*text = arena_strdup(p->arena, buf_text(&spelt));
	buf_free(&spelt);
	return check_size(key, *text, FACT_MAX_VALUE, e);
}

static int
parse_outcome(const struct parsing *p, struct load_entry *load, struct error *e)
{
	static const char *const outcomes[] = {OUTCOME_DONE, OUTCOME_PROBLEMS, OUTCOME_HELD, NULL};

	load->outcome = outcomes[find_name(outcomes, json_get_text(p->record, "outcome"))];
	if (!load->outcome)
		return error_set(e, E_INPUT, "\"outcome\" must be done, problems or held");
	if (!json_is(json_get(p->record, "counts"), JSON_OBJECT))
		return error_set(e, E_INPUT, "\"counts\" must be an object");
	return spell_member(p, "counts", &load->counts, e);
}

static int
parse_load(const struct parsing *p, struct error *e)
{
	const struct json *record = p->record;
	struct load_entry *load = &p->entry->load;

	if (need_number(record, "load", 1, LAST_REVISION, &p->entry->from, e) < 0 ||
	    read_number(record, "undone_by", 1, LAST_REVISION, &p->entry->to, e) < 0 ||
	    read_number(record, "undoes", 1, LAST_REVISION, &load->undoes, e) < 0 ||
	    read_number(record, "microseconds", INT64_MIN, INT64_MAX, &load->duration, e) < 0 ||
	    parse_attempt(record, load, e) < 0 ||
	    (given(record, "started") && need_time(record, "started", &load->started, e) < 0) ||
	    read_word(record, "user", &load->principal, e) < 0 || parse_outcome(p, load, e) < 0)
		return -1;
	return spell_member(p, "offset", &load->offset, e);
}

static int
parse_failure(const struct parsing *p, struct error *e)
{
	struct load_entry *failure = &p->entry->load;
	int64_t status = 0;

	if (parse_attempt(p->record, failure, e) < 0 ||
	    need_number(p->record, "exit", 0, LAST_STATUS, &status, e) < 0 ||
	    record_text(p->record, "message", &failure->message, e) < 0)
		return -1;
	failure->status = (enum status)status;
	if (!failure->message)
		failure->message = "";
	return check_size("message", failure->message, LONGEST_MESSAGE, e);
}

int
history_parse_entry(
    struct arena *arena, struct json *record, struct history_entry *entry, struct error *e)
{
	static int (*const parsers[HISTORY_KINDS])(const struct parsing *, struct error *) = {
	    parse_entity, parse_aspect, parse_relation, parse_scope, parse_stamp, parse_load,
	    parse_failure};
	const struct parsing p = {arena, record, entry};
	const char *kind;

	if (record_need_text(record, "kind", &kind, e) < 0)
		return -1;
	*entry = (struct history_entry){
	    .kind = (enum history_kind)find_name(history_kind_names, kind), .to = REVISION_OPEN};
	if (entry->kind >= HISTORY_KINDS)
		return error_set(e, E_INPUT, "a history has no record of kind \"%s\"", kind);
	if (entry->kind < HISTORY_LOAD &&
	    (need_number(record, "from", 1, LAST_REVISION, &entry->from, e) < 0 ||
		read_number(record, "to", 1, LAST_REVISION, &entry->to, e) < 0))
		return -1;
	return parsers[entry->kind](&p, e);
}
