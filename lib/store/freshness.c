#include "store/freshness.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "store/access.h"

/* Nothing is expected of people, nor of an entry that only gives aliases. */
static int64_t
max_age_of(const struct freshness *f, const struct registry *registry)
{
	const char *text = registry_text(registry, f->source, "max_age");
	bool is_fed = f->heard.loaded || registry_text(registry, f->source, "location");
	int64_t span;

	if (!text && is_fed && !text_equal(f->source, WRITER_MANUAL))
		text = FRESHNESS_DEFAULT_MAX_AGE;
	return text && timestamp_parse_span(text, &span) ? span : 0;
}

static bool
has_mode(const struct load_entry *entry, const char *mode)
{
	return text_equal(entry->mode, mode);
}

/* Pulls and drains fail apart, and a stale parse does not reach the source at all. */
static bool
mends_failure(const struct load_entry *later, const struct load_entry *failure)
{
	if (has_mode(failure, MODE_STALE))
		return true;
	return !has_mode(later, MODE_STALE) &&
	    has_mode(later, MODE_EVENTS) == has_mode(failure, MODE_EVENTS);
}

/* Whether it would have met the same deletions, or has made some. */
static bool
settles_hold(struct store *s, const struct load_entry *later, const struct load_entry *held)
{
	if (has_mode(later, held->mode) || has_mode(later, "full") ||
	    (has_mode(later, "incremental") && has_mode(held, "full")))
		return true;
	const struct json *counts = json_of(&s->arena, later->counts);

	return !has_mode(later, MODE_STALE) && json_number(json_get(counts, "deleted"), 0) > 0;
}

/* `recent` is from the newest, as are the results of loads_list_since. */
static bool
is_still_held(struct store *s, const load_entries *recent)
{
	for (size_t i = 0; i < recent->count; i++) {
		bool is_held = text_equal(recent->items[i].outcome, OUTCOME_HELD);

		for (size_t later = 0; is_held && later < i; later++)
			is_held = !settles_hold(s, &recent->items[later], &recent->items[i]);
		if (is_held)
			return true;
	}
	return false;
}

static bool
is_mended(const struct load_entry *failure, const load_entries *recent)
{
	VEC_EACH(entry, recent)
		if (entry->loaded >= failure->loaded && mends_failure(entry, failure))
			return true;
	return false;
}

/* Trouble outlasts loads of other kinds, but only for `max_age`: its own kind may never come again.
 */
static int
read_last_attempts(struct store *s, int64_t now, struct freshness *f, struct error *e)
{
	int64_t since = now - f->max_age;
	load_entries last = {0};
	load_entries recent = {0};
	int result = 0;

	if (loads_list(s, f->source, 1, &last, e) < 0 ||
	    loads_list_failures(s, f->source, 1, &last, e) < 0 ||
	    loads_list_since(s, f->source, since, &recent, e) < 0)
		result = -1;
	VEC_EACH(entry, &last) {
		if (entry->revision)
			f->last = *entry;
		else if (entry->loaded > f->last.loaded ||
		    (entry->loaded >= since && !is_mended(entry, &recent)))
			f->failure = *entry;
	}
	f->is_held = (f->last.loaded && text_equal(f->last.outcome, OUTCOME_HELD)) ||
	    is_still_held(s, &recent);
	VEC_FREE(&last);
	VEC_FREE(&recent);
	return result;
}

static int
read_source(struct store *s, const struct registry *registry, int64_t now, struct freshness *f,
    struct error *e)
{
	if (loads_find_whole(s, f->source, false, &f->heard, e) < 0 ||
	    loads_find_whole(s, f->source, true, &f->success, e) < 0 ||
	    loads_find_offset(s, f->source, false, &f->offset, e) < 0 ||
	    loads_find_offset(s, f->source, true, &f->events_offset, e) < 0)
		return -1;
	f->is_registered = json_get(registry->entries, f->source) != NULL;
	f->max_age = max_age_of(f, registry);
	f->is_overdue = f->max_age && (!f->heard.loaded || now - f->heard.loaded > f->max_age);
	return read_last_attempts(s, now, f, e);
}

int
freshness_read(struct store *s, const struct registry *registry, int64_t now,
    freshness_list *sources, struct error *e)
{
	struct keyset known = {0};
	strings names = {0};
	int result = loads_list_sources(s, &known, e);

	JSON_EACH(entry, registry->entries)
		if (store_may_use_source(s, entry->key, 0))
			keyset_add_text(&known, entry->key);
	for (uint32_t i = 0; i < keyset_count(&known); i++)
		if (keyset_key(&known, i)[0])
			VEC_PUSH(&names, arena_strdup(&s->arena, keyset_key(&known, i)));
	VEC_SORT(&names, strings_compare);
	for (size_t i = 0; result == 0 && i < names.count; i++) {
		struct freshness *f = VEC_ADD(sources);

		f->source = names.items[i];
		result = read_source(s, registry, now, f, e);
	}
	VEC_FREE(&names);
	keyset_free(&known);
	return result;
}
