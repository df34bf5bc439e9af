#include "store/history_census.h"

#include <xxhash.h>

#include "base/text.h"

enum {
	/* Among a billion keys, two share so many once in 10^11 histories. */
	KEY_HASH_BYTES = 12,
};

static int64_t *
tally_of(struct history_census *c, int64_t revision)
{
	uint32_t place = keyset_add(&c->revisions, &revision, sizeof revision);

	if (place == c->tallies.count)
		VEC_PUSH(&c->tallies, 0);
	return &c->tallies.items[place];
}

static struct life *
find_life(const struct history_census *c, int64_t number)
{
	uint32_t place = keyset_find(&c->numbers, &number, sizeof number);

	return place < c->lives.count ? &c->lives.items[place] : NULL;
}

static void
forget_keys(struct history_census *c)
{
	keyset_free(&c->keys);
	c->key_ends.count = 0;
}

static int
check_order(struct history_census *c, const struct history_entry *entry, struct error *e)
{
	if (entry->kind > c->kind) {
		forget_keys(c);
		c->kind = entry->kind;
		c->from = 0;
	}
	if (entry->kind < c->kind || entry->from < c->from ||
	    (entry->kind == HISTORY_LOAD && entry->from == c->from))
		return error_set(e, E_INPUT, "the record is out of order");
	c->from = entry->from;
	return 0;
}

static int
check_span(const struct history_census *c, const struct history_entry *entry, struct error *e)
{
	int64_t last = entry->to == REVISION_OPEN ? entry->from : entry->to;

	if (entry->to < entry->from)
		return error_set(e, E_INPUT, "it ends at load %jd, before it begins", entry->to);
	if (last > c->head.revision)
		return error_set(e, E_INPUT, "it names load %jd, and the history ends at load %jd",
		    last, c->head.revision);
	return 0;
}

static void
add_to_key(struct history_census *c, const char *text)
{
	buf_add(&c->key, text, strlen(text) + 1);
}

/* Takes the key that has been built, and says whether no earlier entry holds it at that time. */
static bool
claim_key(struct history_census *c, const struct history_entry *entry)
{
	XXH128_hash_t hash = XXH3_128bits(c->key.data, c->key.len);
	uint32_t place = keyset_add(&c->keys, &hash, KEY_HASH_BYTES);

	buf_clear(&c->key);
	if (place == c->key_ends.count)
		VEC_PUSH(&c->key_ends, 0);
	/* What one revision both made and closed has never held. */
	if (entry->from == entry->to)
		return true;
	bool is_free = c->key_ends.items[place] <= entry->from;

	c->key_ends.items[place] = (int32_t)entry->to;
	return is_free;
}

static int
fail_overlap(struct error *e)
{
	return error_set(e, E_INPUT, "it holds at the same time as an earlier version of it");
}

/* A prune leaves gaps between an entity's versions, but only before the horizon. */
static int
take_entity(struct history_census *c, const struct history_entry *entry, struct error *e)
{
	const int64_t *number = &entry->ends[HISTORY_SUBJECT];
	int32_t from = (int32_t)entry->from;
	uint32_t place = keyset_add(&c->numbers, number, sizeof *number);

	if (place == c->lives.count)
		VEC_PUSH(&c->lives, ((struct life){.first = from, .since = from, .until = from}));
	struct life *life = &c->lives.items[place];

	if (from < life->until)
		return fail_overlap(e);
	if (from > life->until && from > c->head.horizon)
		return error_set(
		    e, E_INPUT, "entity %jd has no version from load %d", *number, life->until);
	if (from > life->until)
		life->since = from;
	life->until = (int32_t)entry->to;
	life->has_parts |= !entry->text[0] || text_starts(entry->text, "tab:");
	if (entry->to != REVISION_OPEN || !entry->text[0])
		return 0;
	add_to_key(c, entry->text);
	return claim_key(c, entry) ? 0 : error_set(e, E_INPUT, "another entity has the same name");
}

static int
check_end(const struct history_census *c, const struct history_entry *entry, enum history_end end,
    const char *part, struct error *e)
{
	int64_t number = entry->ends[end];
	const struct life *life = find_life(c, number);
	int64_t first_read = entry->from > c->head.horizon ? entry->from : c->head.horizon;

	if (!number)
		return 0;
	if (!life || life->since > first_read)
		return error_set(
		    e, E_INPUT, "there is no entity %jd at load %jd", number, first_read);
	if (part[0] && !life->has_parts)
		return error_set(e, E_INPUT, "entity %jd is no table, and has no parts", number);
	return 0;
}

static int
take_fact(struct history_census *c, const struct history_entry *entry, struct error *e)
{
	const struct fact *fact = &entry->fact;
	const char *const parts[HISTORY_ENDS] = {
	    fact->subject.part, fact_is_relation(fact) ? fact->dst.part : "", "", ""};

	for (enum history_end end = 0; end < HISTORY_ENDS; end++)
		if (check_end(c, entry, end, parts[end], e) < 0)
			return -1;
	c->facts++;
	keyset_add_text(&c->writers, fact->writer);
	buf_add(&c->key, entry->ends, HISTORY_ANCHOR * sizeof *entry->ends);
	add_to_key(c, origin_name(fact->origin));
	add_to_key(c, fact->writer);
	add_to_key(c, fact->label);
	add_to_key(c, parts[HISTORY_SUBJECT]);
	add_to_key(c, parts[HISTORY_DST]);
	return claim_key(c, entry) ? 0 : fail_overlap(e);
}

static int
take_stamp(struct history_census *c, const struct history_entry *entry, struct error *e)
{
	if (entry->to == REVISION_OPEN)
		keyset_add_text(&c->stamped, entry->text);
	add_to_key(c, entry->text);
	return claim_key(c, entry) ? 0 : fail_overlap(e);
}

static int
take_load(struct history_census *c, const struct history_entry *entry, struct error *e)
{
	if (entry->load.undoes >= entry->from || entry->to == entry->from)
		return error_set(e, E_INPUT, "only a later load can undo a load");
	c->readable_loads += entry->from >= c->head.horizon;
	return 0;
}

int
history_census_take(struct history_census *c, const struct history_entry *entry, struct error *e)
{
	if (check_order(c, entry, e) < 0 || check_span(c, entry, e) < 0)
		return -1;
	if (entry->kind != HISTORY_FAILURE)
		++*tally_of(c, entry->from);
	switch (entry->kind) {
	case HISTORY_ENTITY:
		return take_entity(c, entry, e);
	case HISTORY_ASPECT:
	case HISTORY_RELATION:
		return take_fact(c, entry, e);
	case HISTORY_STAMP:
		return take_stamp(c, entry, e);
	case HISTORY_LOAD:
		return take_load(c, entry, e);
	default:
		return 0;
	}
}

static int64_t
key_at(const struct keyset *set, uint32_t place)
{
	int64_t key;

	memcpy(&key, keyset_key(set, place), sizeof key);
	return key;
}

static int
check_whole(const struct history_census *c, struct error *e)
{
	int64_t first = c->head.horizon ? c->head.horizon : 1;

	if (c->readable_loads != c->head.revision - first + 1)
		return error_set(e, E_INPUT, "the history lacks some of the loads from %jd to %jd",
		    first, c->head.revision);
	for (uint32_t i = 0; i < c->lives.count; i++)
		if (c->lives.items[i].until != REVISION_OPEN)
			return error_set(e, E_INPUT, "entity %jd has no version from load %d",
			    key_at(&c->numbers, i), c->lives.items[i].until);
	for (uint32_t i = 0; i < keyset_count(&c->writers); i++)
		if (keyset_find_text(&c->stamped, keyset_key(&c->writers, i)) == KEYSET_NONE)
			return error_set(e, E_INPUT,
			    "the history has facts of \"%s\", and no stamp",
			    keyset_key(&c->writers, i));
	return 0;
}

static id_list
sorted_keys(const struct keyset *set)
{
	id_list keys = {0};

	for (uint32_t i = 0; i < keyset_count(set); i++)
		VEC_PUSH(&keys, key_at(set, i));
	id_list_sort(&keys);
	return keys;
}

/*
 * An entity's id lies among the rows of the revision that made it. If a prune has erased that
 * version, it was made no later than any younger entity.
 */
static void
tally_entities(struct history_census *c, const id_list *numbers)
{
	int32_t made = INT32_MAX;

	for (size_t i = numbers->count; i-- > 0;) {
		struct life *life = find_life(c, numbers->items[i]);

		made = life->first < made ? life->first : made;
		life->first = made;
		++*tally_of(c, made);
	}
}

static void
lay_out_revisions(struct history_census *c)
{
	id_list revisions = sorted_keys(&c->revisions);

	VEC_EACH(revision, &revisions) {
		int64_t *tally = tally_of(c, *revision);
		int64_t count = *tally;

		*tally = c->rows;
		c->rows += count;
	}
	VEC_FREE(&revisions);
}

int
history_census_finish(struct history_census *c, struct error *e)
{
	forget_keys(c);
	if (check_whole(c, e) < 0)
		return -1;
	id_list numbers = sorted_keys(&c->numbers);

	tally_entities(c, &numbers);
	lay_out_revisions(c);
	VEC_EACH(number, &numbers) {
		struct life *life = find_life(c, *number);

		life->id = ++*tally_of(c, life->first);
	}
	VEC_FREE(&numbers);
	return 0;
}

/* Loads come after all other rows, so each has the last id of its revision, as undo expects. */
int64_t
history_census_next_row(struct history_census *c, const struct history_entry *entry)
{
	return ++*tally_of(c, entry->from);
}

int64_t
history_census_entity_id(const struct history_census *c, int64_t number)
{
	const struct life *life = number ? find_life(c, number) : NULL;

	return life ? life->id : 0;
}

void
history_census_free(struct history_census *c)
{
	keyset_free(&c->revisions);
	VEC_FREE(&c->tallies);
	keyset_free(&c->numbers);
	VEC_FREE(&c->lives);
	keyset_free(&c->keys);
	VEC_FREE(&c->key_ends);
	keyset_free(&c->writers);
	keyset_free(&c->stamped);
	buf_free(&c->key);
}
