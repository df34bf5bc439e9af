#include "source/events/drain.h"

#include <inttypes.h>

#include "base/progress.h"
#include "base/text.h"
#include "io/json_write.h"
#include "io/kafka.h"
#include "source/events/feed.h"
#include "source/events/formats.h"
#include "source/events/records.h"
#include "source/pull.h"
#include "store/loads.h"

#define KIND_EVENTS "events"

enum {
	MOST_PROBLEMS = 1000,
};

/* Stands in for the connector of a source that there is no way to pull. */
static const struct connector no_connector = {
    .kind = KIND_EVENTS, .options = (const struct connector_option[]){{0}}};

struct drain {
	struct arena *arena;
	struct pull_request request;
	struct store store;
	struct feed feed;
	const struct json *offset; /* of the last drain, or NULL */
	struct buf patterns;       /* as JSON; empty if there are none */
	struct batch_writer batch;

	struct hints hints;
	struct records records;
	struct order order;
	struct arena message_arena;
	int64_t counts[EVENT_KINDS];
	int64_t bad;
};

static void
refuse(void *context, const struct message *m, const char *reason)
{
	struct drain *d = context;

	if (++d->bad <= MOST_PROBLEMS)
		batch_problem(&d->batch, (struct name){0}, "bad_message",
		    arena_printf(
			&d->message_arena, "%s%" PRId64 ": %s", m->where, m->number, reason));
}

static void
report_gap(void *context, const char *where, const char *reason)
{
	struct drain *d = context;

	records_end_batch(&d->records);
	batch_problem(&d->batch, (struct name){0}, "events_lost",
	    arena_printf(d->arena, "%s: %s; events may be lost, so run \"meta-check source %s\"",
		where, reason, d->request.source));
}

static int
take_value(struct drain *d, const struct message *m, struct json *value, struct error *e)
{
	struct error bad = {0};
	enum event_kind kind = formats_take(&d->hints, &d->message_arena, value, &bad);

	if (kind == EVENT_RECORD) {
		int found = records_take(&d->records, &d->message_arena, value, m->time, &bad);

		if (found > 0 && order_add(&d->order, &d->records.record, e) < 0)
			return -1;
		if (found <= 0)
			kind = found < 0 ? EVENT_BAD : EVENT_OTHER;
	}
	if (kind == EVENT_BAD)
		refuse(d, m, bad.message);
	else
		d->counts[kind]++;
	return 0;
}

static int
take_parsed(struct drain *d, const struct message *m, struct json *value, struct error *e)
{
	if (value->type != JSON_ARRAY)
		return take_value(d, m, value, e);
	JSON_EACH(item, value)
		if (take_value(d, m, item, e) < 0)
			return -1;
	return 0;
}

/* A queue's message may hold a value on each line. Returns 1 if so, 0 if not, or -1. */
static int
take_lines(struct drain *d, const struct message *m, struct error *e)
{
	const char *end = m->text + m->len;
	struct error bad;

	for (const char *line = m->text, *next; line < end; line = next) {
		const char *newline = memchr(line, '\n', (size_t)(end - line));

		next = newline ? newline + 1 : end;
		if (line > m->text && (*line == '\n' || *line == '\r'))
			continue;
		arena_reset(&d->message_arena);
		struct json *value =
		    formats_parse(&d->message_arena, line, (size_t)(next - line), &bad);

		if (!value && line == m->text)
			return 0;
		if (!value)
			refuse(d, m, bad.message);
		else if (take_parsed(d, m, value, e) < 0)
			return -1;
	}
	return 1;
}

static int
take_message(void *context, const struct message *m, struct error *e)
{
	struct drain *d = context;
	struct error bad;

	arena_reset(&d->message_arena);
	if (m->stands_alone)
		records_end_batch(&d->records);
	if (m->len == 0) {
		d->counts[EVENT_OTHER]++;
		return 0;
	}
	struct json *value = formats_parse(&d->message_arena, m->text, m->len, &bad);

	if (value)
		return take_parsed(d, m, value, e);
	int found = m->stands_alone ? take_lines(d, m, e) : 0;

	if (found == 0)
		refuse(d, m, bad.message);
	return found < 0 ? -1 : 0;
}

static bool
is_whole(const char *text, size_t len)
{
	struct arena arena = {0};
	struct error ignored;
	const struct json *value = formats_parse(&arena, text, len, &ignored);
	bool whole = value && value->type != JSON_NUMBER;

	arena_free(&arena);
	return whole;
}

/* A file's batch may be read in two drains. */
static void
recall_enclosure(struct drain *d)
{
	const struct json *open = json_get(d->offset, "open");
	const char *feed = json_get_text(open, "feed");
	const char *source = json_get_text(open, "source");

	if (!feed || !source || !text_equal(feed, d->feed.location) || text_equal(feed, "-"))
		return;
	buf_add_text(&d->records.enclosure.source, source);
	d->records.enclosure.started = feed_number(open, "started");
}

static void
put_enclosure(const struct drain *d, struct buf *offset)
{
	const struct enclosure *enclosure = &d->records.enclosure;

	if (!enclosure->source.len && !enclosure->started) {
		const struct json *open = json_get(d->offset, "open");
		const char *feed = json_get_text(open, "feed");

		if (feed && !text_equal(feed, d->feed.location))
			json_put_value(offset, "open", open);
		return;
	}
	json_open_object(offset, "open");
	json_put_text(offset, "feed", d->feed.location);
	json_put_text(offset, "source", buf_text(&enclosure->source));
	json_put_int(offset, "started", enclosure->started);
	json_close_object(offset);
}

static int
read_offset(struct drain *d, struct error *e)
{
	const char *text;

	if (loads_find_offset(&d->store, d->request.source, true, &text, e) < 0)
		return -1;
	struct json *offset = text ? json_parse(d->arena, text, strlen(text), e) : NULL;

	d->offset = offset;
	d->feed.positions = json_get(offset, "feeds");
	if (!json_is(d->feed.positions, JSON_OBJECT))
		d->feed.positions = json_new(d->arena, JSON_OBJECT);
	d->order = order_make(&d->store, d->request.source, offset);
	recall_enclosure(d);
	return 0;
}

/* Whether changes were passed over, by this drain or an earlier one, for want of a connector. */
static bool
owes_pull(const struct drain *d)
{
	return !d->request.connector->pull &&
	    (d->counts[EVENT_CHANGE] || json_is_true(json_get(d->offset, "owes_pull")));
}

/* Whether the last drain may have passed over changes that this one admits. */
static bool
had_other_patterns(const struct drain *d)
{
	const char *patterns = json_get_text(d->offset, "patterns");

	return patterns && !text_equal(patterns, buf_text(&d->patterns));
}

static int
put_offset(struct drain *d, struct error *e)
{
	struct buf *offset = &d->batch.offset;

	buf_clear(offset);
	json_open_object(offset, NULL);
	json_put_value(offset, "feeds", d->feed.positions);
	put_enclosure(d, offset);
	if (d->patterns.len)
		json_put_text(offset, "patterns", d->patterns.data);
	if (owes_pull(d))
		json_put_bool(offset, "owes_pull", true);
	int result = order_put_clocks(&d->order, offset, e);

	json_close_object(offset);
	return result;
}

static void
report_unregistered(struct drain *d)
{
	const struct pull_request *request = &d->request;
	const char *kind = sources_kind(&d->records.sources, request->source)->name;
	struct buf line = {0};

	json_open_object(&line, NULL);
	json_open_object(&line, request->source);
	json_put_text(&line, "kind", kind[0] ? kind : "hms");
	json_put_text(&line, "location", "mysql://USER@HOST/DATABASE");
	json_close_object(&line);
	json_close_object(&line);
	batch_problem(&d->batch, (struct name){0}, "unregistered_source",
	    arena_printf(d->arena,
		"events tell of changes in \"%s\", but no registry says where to pull it from;"
		" add %s to %s, and the next drain catches up",
		request->source, buf_text(&line),
		request->registry->path ? request->registry->path
					: "the file that --sources names"));
	buf_free(&line);
}

static int
pull_changes(struct drain *d, struct error *e)
{
	struct pull_request *request = &d->request;

	if (!request->connector->pull) {
		if (d->counts[EVENT_CHANGE])
			report_unregistered(d);
		return 0;
	}
	if (had_other_patterns(d)) {
		notice("%s: the last drain had other patterns: pulling in full", request->source);
		request->rows.count = 0;
	} else if (d->hints.wants_all || json_is_true(json_get(d->offset, "owes_pull"))) {
		notice("%s: the changes call for a full pull", request->source);
		request->rows.count = 0;
	} else if (pull_targets_aim(&d->hints.targets, d->arena, request, e) < 0) {
		return -1;
	}
	return pull_into(request, &d->batch, e);
}

static void
report_counts(struct drain *d)
{
	const struct {
		int64_t count;
		const char *label;
	} parts[] = {
	    {d->order.written, "records"},
	    {d->order.added - d->order.written, "repeated or overtaken"},
	    {d->counts[EVENT_CHANGE], "changes of metadata"},
	    {d->counts[EVENT_DATA], "changes of ordinary rows"},
	    {d->counts[EVENT_OTHER], "with nothing to load"},
	    {d->bad, "bad"},
	};
	struct buf line = {0};

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (parts[i].count)
			buf_printf(&line, "%s%s %" PRId64, line.len ? ", " : "", parts[i].label,
			    parts[i].count);
	if (line.len)
		notice("%s: events read: %s", d->request.source, buf_text(&line));
	buf_free(&line);
}

static int
put_records(struct drain *d, struct error *e)
{
	bool is_kafka = text_starts(d->feed.location, KAFKA_SCHEME);

	if (read_offset(d, e) < 0 ||
	    sources_read(&d->records.sources, &d->store, d->request.registry, e) < 0 ||
	    (is_kafka ? feed_drain_kafka(&d->feed, e) : feed_drain_file(&d->feed, e)) < 0)
		return -1;
	if (is_kafka)
		records_end_batch(&d->records);
	if (d->bad > MOST_PROBLEMS)
		batch_problem(&d->batch, (struct name){0}, "bad_message",
		    arena_printf(
			d->arena, "%" PRId64 " more messages are bad", d->bad - MOST_PROBLEMS));
	if (order_write(&d->order, &d->batch, e) < 0 || pull_changes(d, e) < 0 ||
	    put_offset(d, e) < 0)
		return -1;
	report_counts(d);
	return 0;
}

static const struct json *
entry_of(const struct registry *registry, const char *source)
{
	const char *registered = registry_resolve(registry, source);

	return registered ? json_get(registry->entries, registered) : NULL;
}

static bool
is_events(const char *kind)
{
	return kind && text_equal(kind, KIND_EVENTS);
}

bool
drain_is_meant(const struct registry *registry, const struct pull_arguments *arguments)
{
	const struct json *entry = entry_of(registry, arguments->source);

	return is_events(arguments->kind ? arguments->kind : json_get_text(entry, "kind"));
}

static int
find_feed(const struct registry *registry, const struct pull_arguments *arguments,
    const char **location, struct error *e)
{
	const struct json *entry = entry_of(registry, arguments->source);

	if (arguments->kind && !is_events(arguments->kind))
		return error_set(e, E_USAGE, "--events takes the NAME of a source alone");
	*location = arguments->location ? arguments->location : json_get_text(entry, "events");
	if (!*location && is_events(json_get_text(entry, "kind")))
		*location = json_get_text(entry, "location");
	if (*location)
		return 0;
	error_fill(
	    e, E_USAGE, "no registry gives the source \"%s\" any \"events\"", arguments->source);
	return error_hint(e, "name the feed: meta-pull events FILE|kafka://... --source NAME");
}

static int
prepare(
    struct drain *d, struct settings *settings, const struct pull_arguments *given, struct error *e)
{
	const struct json *entry = entry_of(&settings->registry, given->source);
	const char *kind = json_get_text(entry, "kind");
	struct pull_arguments arguments = {.source = given->source, .options = given->options};

	if (!kind || is_events(kind) || !json_get_text(entry, "location"))
		arguments.connector = &no_connector;
	if (find_feed(&settings->registry, given, &d->feed.location, e) < 0 ||
	    request_make(d->arena, &settings->registry, &arguments, &d->request, e) < 0)
		return -1;
	if (!patterns_are_empty(&d->request.patterns))
		patterns_spell(&d->patterns, &d->request.patterns);
	d->request.store = &d->store;
	d->batch.source = d->request.source;
	d->feed.kafka_config = json_get_text(d->request.options, "kafka_config");
	return store_open(&d->store, settings, STORE_READ_OR_EMPTY, e);
}

int
drain_run(struct settings *settings, const struct pull_arguments *arguments, struct output *out,
    struct error *e)
{
	struct drain d = {.arena = &settings->arena,
	    .feed = {.arena = &settings->arena,
		.context = &d,
		.take = take_message,
		.is_whole = is_whole,
		.refuse = refuse,
		.gap = report_gap},
	    .batch = {.out = out, .is_pulled = true},
	    .hints.request = &d.request,
	    .records.request = &d.request};
	int result = prepare(&d, settings, arguments, e);

	if (result == 0) {
		progress_stage("pulling events", PROGRESS_LINES_WRITTEN);
		batch_begin(&d.batch, MODE_EVENTS);
		result = pull_end(&d.request, &d.batch, put_records(&d, e), e);
	}
	buf_free(&d.patterns);
	order_free(&d.order);
	records_free(&d.records);
	hints_free(&d.hints);
	request_free(&d.request);
	store_close(&d.store);
	arena_free(&d.message_arena);
	return result;
}
