#include "check/protocol.h"

#include <stdarg.h>

#include "base/progress.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "check/finding.h"
#include "check/protocol_listing.h"
#include "io/json_write.h"
#include "source/protocol/client.h"
#include "source/protocol/protocol.h"

enum {
	MOST_SAMPLES = 1000,
	MOST_FINDINGS_OF_A_CODE = 100,
	/* An overlap may rightly repeat all of a source that is smaller. */
	FEWEST_TO_REPEAT = 3,
};

#define ONE_DAY (TIMESTAMP_SECOND * 24 * 60 * 60)

/* The two full listings come first and last, so that what changes meanwhile is not held against a
 * mode. */
enum trial_name {
	FULL,
	FINGERPRINTS,
	BY_URN,
	UNKNOWN_URN,
	SINCE,
	ALL_TIME,
	NO_TIME,
	FINGERPRINTS_AGAIN,
	FULL_AGAIN,
	TRIALS,
};

struct trial {
	struct checker *checker;
	enum ask_mode mode;
	enum {
		NOT_TRIED,
		SERVED,
		LACKED,
		FAILED
	} outcome;
	const struct json *offset; /* that it gave */
	struct listing listing;
};

struct checker {
	const struct pull_request *request;
	struct client *client;
	struct batch_writer batch;
	struct trial trials[TRIALS];
	VEC(struct pull_target) samples;
	struct keyset excused; /* the roots that are reported as unreadable or unstable */
	struct keyset said;    /* code, root and topic of each finding */
	struct keyset codes;
	VEC(size_t) code_counts;
	struct error failure; /* of the last trial */
	struct arena arena;
};

static bool
is_worth_saying(struct checker *c, const char *root, const char *code, const char *topic)
{
	struct buf key = {0};

	buf_printf(&key, "%s\n%s\n%s", code, root ? root : "", topic);
	bool is_new = keyset_insert(&c->said, key.data, key.len);
	uint32_t number = keyset_add_text(&c->codes, code);

	buf_free(&key);
	if (number == c->code_counts.count)
		VEC_PUSH(&c->code_counts, 0);
	return is_new && ++c->code_counts.items[number] <= MOST_FINDINGS_OF_A_CODE;
}

static void report(const struct trial *t, const char *root, const char *code, const char *format,
    ...) ERROR_FORMAT(4);

/* A fault that several modes share is reported once. `root` may be NULL. */
static void
report(const struct trial *t, const char *root, const char *code, const char *format, ...)
{
	struct checker *c = t->checker;
	struct buf message = {0};
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(&message, format, arguments);
	va_end(arguments);
	/* A bad record's message starts with its place, which differs from mode to mode. */
	const char *topic =
	    text_equal(code, "bad_record") ? strchrnul(message.data, ':') : message.data;

	if (is_worth_saying(c, root, code, topic)) {
		struct buf *record =
		    finding_open(&c->batch, name_of_root(root), code, "%s", message.data);

		json_put_text(record, "mode", client_mode_name(t->mode));
		output_close_record(c->batch.out);
	}
	buf_free(&message);
}

static void
take_item(void *context, const struct item *item)
{
	struct trial *t = context;
	const char *root = item->name.root;
	const char *label = item->fact.label;

	if (item->kind == ITEM_BAD || item->kind == ITEM_PROBLEM) {
		report(t, root, item->kind == ITEM_BAD ? "bad_record" : "source_problem", "%s",
		    item->message);
		if (root)
			keyset_add_text(&t->checker->excused, root);
		return;
	}
	if (!listing_add(&t->listing, item))
		report(t, root, "duplicate",
		    "one answer has its \"%s\" twice: do the pages overlap, or lack a fixed order?",
		    label);
	if (item->kind == ITEM_FACT && !fact_is_relation(&item->fact) && !dictionary_aspect(label))
		report(t, NULL, "unknown_aspect",
		    "the dictionary lacks the aspect \"%s\": mend its name, or add it there",
		    label);
}

static struct trial *
attempt(struct checker *c, enum trial_name name, struct question question)
{
	struct trial *t = &c->trials[name];
	struct error *e = &c->failure;

	t->checker = c;
	t->mode = question.mode;
	question.take = take_item;
	question.context = t;
	int served = client_ask(c->client, &question, e);

	t->offset = question.new_offset;
	t->outcome = served > 0 ? SERVED : served == 0 ? LACKED : FAILED;
	/* A source that cannot be reached at all is an error, and no finding. */
	if (served < 0 && (name != FULL || e->status == E_INPUT))
		report(
		    t, NULL, "bad_answer", "%s%s%s", e->message, e->hint[0] ? "; " : "", e->hint);
	return t;
}

static void
try_urns(struct checker *c)
{
	const struct listing *full = &c->trials[FULL].listing;
	size_t step = full->entities.count / MOST_SAMPLES + 1;
	struct name unknown;

	for (size_t i = 0; i < full->entities.count; i += step)
		if (full->entities.items[i].labels)
			VEC_ADD(&c->samples)->root = full->entities.items[i].root;
	if (c->samples.count == 0)
		return;
	const struct question known = {
	    .mode = ASK_URN, .targets = c->samples.items, .target_count = c->samples.count};

	if (attempt(c, BY_URN, known)->outcome != SERVED)
		return;
	/* It is like a real name, so that the source has to look it up. */
	unknown = name_of_root(arena_printf(&c->arena, "%s_absent_%s",
	    c->samples.items[c->samples.count - 1].root, batch_new_id().text));
	attempt(c, UNKNOWN_URN,
	    (struct question){.mode = ASK_URN,
		.targets = &(struct pull_target){.root = unknown.root},
		.target_count = 1});
}

static void
try_other_modes(struct checker *c)
{
	const struct question fingerprints = {.mode = ASK_FINGERPRINTS};
	const struct question all_time = {.mode = ASK_RANGE, .to = timestamp_now() + ONE_DAY};
	const struct json *offset = c->trials[FULL].offset;

	attempt(c, FINGERPRINTS, fingerprints);
	try_urns(c);
	if (offset)
		attempt(c, SINCE, (struct question){.mode = ASK_SINCE, .offset = offset});
	if (attempt(c, ALL_TIME, all_time)->outcome == SERVED)
		attempt(c, NO_TIME,
		    (struct question){
			.mode = ASK_RANGE, .from = all_time.to, .to = all_time.to + ONE_DAY});
	if (c->trials[FINGERPRINTS].outcome == SERVED)
		attempt(c, FINGERPRINTS_AGAIN, fingerprints);
	attempt(c, FULL_AGAIN, (struct question){.mode = ASK_FULL});
}

static bool
is_excused(const struct checker *c, const char *root)
{
	return keyset_find_text(&c->excused, root) != KEYSET_NONE;
}

/* A source may list only its latest runs, and need give them in no other mode. */
static bool
must_agree(const struct checker *c, const char *root)
{
	return !is_excused(c, root) && !name_is(name_of_root(root), "run");
}

static void
compare_full_entity(struct checker *c, const char *root)
{
	const struct trial *again = &c->trials[FULL_AGAIN];
	const struct listed *before = listing_find(&c->trials[FULL].listing, root);
	const struct listed *after = listing_find(&again->listing, root);
	const char *label = listed_difference(before, after);

	if (!label || !must_agree(c, root))
		return;
	keyset_add_text(&c->excused, root);
	if (!before->labels || !after->labels)
		report(again, root, "unstable",
		    "only one of two full listings has it: unless it "
		    "was made or dropped just now, pages skip entities");
	else
		report(again, root, "unstable",
		    "two full listings differ in its \"%s\": unless it "
		    "changed just now, a value holds the time of the request or has no fixed order",
		    label);
	if (before->fingerprint && before->fingerprint == after->fingerprint)
		report(again, root, "fingerprint_stale",
		    "its \"%s\" changed and its fingerprint did not, so an incremental pull would miss it",
		    label);
}

static void
judge_full(struct checker *c)
{
	const struct trial *full = &c->trials[FULL];

	if (full->listing.described == 0)
		report(full, NULL, "empty",
		    "the full listing has no entity, so a load would delete all");
	if (c->trials[FULL_AGAIN].outcome != SERVED)
		return;
	VEC_EACH(entity, &full->listing.entities)
		compare_full_entity(c, entity->root);
	VEC_EACH(entity, &c->trials[FULL_AGAIN].listing.entities)
		compare_full_entity(c, entity->root);
}

static void
compare_fingerprint(const struct trial *t, const char *root)
{
	const struct listed *wanted = listing_find(&t->checker->trials[FULL].listing, root);
	const struct listed *given = listing_find(&t->listing, root);

	if (given->fingerprint == wanted->fingerprint)
		return;
	if (given->fingerprint && wanted->fingerprint)
		report(t, root, "fingerprint_differs",
		    "its fingerprint in the mode \"%s\" is not that of the "
		    "full listing, so every incremental pull would fetch it",
		    client_mode_name(t->mode));
	else
		report(t, root, "fingerprint_missing", "it has no fingerprint in the mode \"%s\"",
		    client_mode_name(given->fingerprint ? ASK_FULL : t->mode));
}

/* Holds what an answer says of the entities that it names to the full listing. */
static void
judge_part(const struct trial *t)
{
	const struct checker *c = t->checker;
	const char *mode = client_mode_name(t->mode);

	VEC_EACH(given, &t->listing.entities) {
		const struct listed *wanted = listing_find(&c->trials[FULL].listing, given->root);
		const char *label = listed_difference(given, wanted);

		if (!must_agree(c, given->root))
			continue;
		if (given->is_gone && (given->labels || wanted->labels))
			report(t, given->root, "different", "the mode \"%s\" deletes it, and %s",
			    mode, given->labels ? "lists it too" : "the full listing has it");
		else if (label && !wanted->labels)
			report(t, given->root, "extra",
			    "the mode \"%s\" gives it, and the full listing does not", mode);
		else if (label)
			report(t, given->root, "different",
			    "its \"%s\" in the mode \"%s\" is not that of the full "
			    "listing: every mode must give an entity whole, as it is now",
			    label, mode);
		else if (given->labels)
			compare_fingerprint(t, given->root);
	}
}

static void
expect(const struct trial *t, const char *root, const char *consequence)
{
	const struct listed *given = listing_find(&t->listing, root);

	if (must_agree(t->checker, root) && !given->labels && !given->is_gone)
		report(t, root, "missing", "the full listing has it, and %s", consequence);
}

static void
judge_urns(struct checker *c)
{
	const struct trial *known = &c->trials[BY_URN];
	const struct trial *unknown = &c->trials[UNKNOWN_URN];

	if (known->outcome != SERVED)
		return;
	judge_part(known);
	VEC_EACH(sample, &c->samples)
		expect(known, sample->root,
		    "its URN gives nothing, so a targeted pull would delete it");
	if (unknown->outcome == LACKED ||
	    (unknown->outcome == SERVED && unknown->listing.described))
		report(unknown, NULL, "unknown_urn",
		    "a URN that does not exist must give no facts, and an \"end\" with the mode \"urn\"");
}

static void
judge_since(struct checker *c)
{
	const struct trial *t = &c->trials[SINCE];
	size_t all = c->trials[FULL].listing.described;

	if (t->outcome == LACKED)
		report(t, NULL, "mode_missing",
		    "the full listing gives an offset, but the answer since it "
		    "has no \"mode\":\"since\" in its \"end\", so every incremental pull would be a full one");
	if (t->outcome != SERVED)
		return;
	judge_part(t);
	if (!t->offset)
		report(t, NULL, "offset_missing",
		    "the answer gives no offset, so pulls would never move on");
	if (all >= FEWEST_TO_REPEAT && t->listing.described >= all)
		report(t, NULL, "offset_ignored",
		    "all %zu entities came again, since the offset of the full listing", all);
}

static void
judge_range(struct checker *c)
{
	const struct trial *all = &c->trials[ALL_TIME];
	const struct trial *none = &c->trials[NO_TIME];

	if (all->outcome != SERVED)
		return;
	judge_part(all);
	VEC_EACH(entity, &c->trials[FULL].listing.entities)
		if (entity->labels)
			expect(all, entity->root, "the range from 1970 until tomorrow does not");
	if (none->outcome == SERVED && none->listing.described)
		report(none, NULL, "range_ignored",
		    "a range that starts tomorrow gives %zu entities", none->listing.described);
}

static void
judge_fingerprint(const struct checker *c, const char *root)
{
	const struct trial *t = &c->trials[FINGERPRINTS];
	const struct trial *again = &c->trials[FINGERPRINTS_AGAIN];
	uint64_t given = listing_find(&t->listing, root)->fingerprint;
	bool exists = listing_find(&c->trials[FULL].listing, root)->labels;

	if (!must_agree(c, root))
		return;
	if (!exists && given)
		report(t, root, "extra",
		    "it has a fingerprint, and the full listing has no fact of it");
	else if (exists && again->outcome == SERVED &&
	    given != listing_find(&again->listing, root)->fingerprint)
		report(t, root, "fingerprint_unstable",
		    "its fingerprint changed and its facts did not");
	else if (exists && !given)
		report(t, root, "fingerprint_missing",
		    "it has no fingerprint in the mode \"fingerprints\"");
	else if (exists)
		compare_fingerprint(t, root);
}

static void
judge_fingerprints(struct checker *c)
{
	const struct trial *t = &c->trials[FINGERPRINTS];
	const struct listing *full = &c->trials[FULL].listing;

	if (t->outcome == LACKED && full->fingerprints)
		report(t, NULL, "mode_missing",
		    "the full listing has fingerprints, but the answer to "
		    "\"fingerprints\" does not name that mode in its \"end\"");
	if (t->outcome != SERVED)
		return;
	if (c->trials[BY_URN].outcome == LACKED)
		report(&c->trials[BY_URN], NULL, "mode_missing",
		    "fingerprints are of no use without the mode \"urn\", which fetches what differs");
	VEC_EACH(entity, &full->entities)
		judge_fingerprint(c, entity->root);
	VEC_EACH(entity, &t->listing.entities)
		judge_fingerprint(c, entity->root);
}

static void
tell_modes(const struct checker *c)
{
	static const enum trial_name first_of[ASK_MODES] = {[ASK_FULL] = FULL,
	    [ASK_SINCE] = SINCE,
	    [ASK_RANGE] = ALL_TIME,
	    [ASK_URN] = BY_URN,
	    [ASK_FINGERPRINTS] = FINGERPRINTS};
	const char *source = c->request->source;

	for (enum ask_mode mode = 0; mode < ASK_MODES; mode++) {
		const struct trial *t = &c->trials[first_of[mode]];
		const char *name = client_mode_name(mode);
		size_t count = t->listing.entities.count;

		if (t->outcome == SERVED)
			notice("%s: %s: tried, %zu %s", source, name, count,
			    count == 1 ? "entity" : "entities");
		else if (t->outcome == NOT_TRIED)
			notice("%s: %s: not tried, for want of %s", source, name,
			    c->trials[FULL].outcome != SERVED ? "a full listing"
				: mode == ASK_SINCE           ? "an offset"
							      : "entities");
		else
			notice("%s: %s: %s", source, name,
			    t->outcome == LACKED ? "not offered" : "failed");
	}
	for (uint32_t i = 0; i < c->code_counts.count; i++)
		if (c->code_counts.items[i] > MOST_FINDINGS_OF_A_CODE)
			notice("%s: of %zu findings \"%s\", the first %d are listed", source,
			    c->code_counts.items[i], keyset_key(&c->codes, i),
			    MOST_FINDINGS_OF_A_CODE);
}

static int
examine(struct checker *c, struct error *e)
{
	if (attempt(c, FULL, (struct question){.mode = ASK_FULL})->outcome == SERVED) {
		try_other_modes(c);
		judge_full(c);
		judge_urns(c);
		judge_since(c);
		judge_range(c);
		judge_fingerprints(c);
	} else if (c->failure.status != E_INPUT) {
		*e = c->failure;
		return -1;
	}
	tell_modes(c);
	return findings_end(&c->batch);
}

int
check_protocol(const struct pull_request *request, struct output *out, struct error *e)
{
	struct checker c = {.request = request, .batch = {.out = out, .source = request->source}};

	if (request->connector != &http_connector && request->connector != &exec_connector)
		return error_set(e, E_USAGE,
		    "\"%s\" is of the kind \"%s\": only http and exec speak the protocol",
		    request->source, request->connector->kind);
	progress_stage("checking", PROGRESS_ROWS_READ);
	findings_begin(&c.batch);
	c.client = client_open(request, e);
	if (!c.client)
		return -1;
	int result = examine(&c, e);

	client_close(c.client);
	for (size_t i = 0; i < TRIALS; i++)
		listing_free(&c.trials[i].listing);
	VEC_FREE(&c.samples);
	keyset_free(&c.excused);
	keyset_free(&c.said);
	keyset_free(&c.codes);
	VEC_FREE(&c.code_counts);
	arena_free(&c.arena);
	return result;
}
