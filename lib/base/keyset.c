#include "base/keyset.h"

#include <xxhash.h>

uint64_t
hash_bytes(const void *bytes, size_t len)
{
	return XXH3_64bits(bytes, len);
}

static size_t
key_start(const struct keyset *set, uint32_t number)
{
	return number ? set->ends.items[number - 1] : 0;
}

const char *
keyset_key(const struct keyset *set, uint32_t number)
{
	return set->bytes.data + key_start(set, number);
}

size_t
keyset_key_len(const struct keyset *set, uint32_t number)
{
	return set->ends.items[number] - key_start(set, number) - 1;
}

/*
 * The bits of a slot that its number does not need hold some of the key's hash, so that passing
 * another key's slot seldom costs a read of that key.
 */
static uint32_t
tag_of(const struct keyset *set, uint64_t hash)
{
	return (uint32_t)(hash >> 32 & ~(set->slot_count - 1));
}

/* KEYSET_NONE for an empty slot. */
static uint32_t
number_in(const struct keyset *set, uint32_t slot)
{
	return (uint32_t)(slot & (set->slot_count - 1)) - 1;
}

/* The slot that holds the key, else the empty one where it belongs. */
static uint32_t *
find_slot(const struct keyset *set, const void *key, size_t len, uint64_t hash)
{
	size_t mask = set->slot_count - 1;

	for (size_t i = hash & mask;; i = (i + 1) & mask) {
		uint32_t *slot = &set->slots[i];
		uint32_t number = number_in(set, *slot);

		if (!*slot)
			return slot;
		if ((*slot & ~mask) == tag_of(set, hash) && keyset_key_len(set, number) == len &&
		    !memcmp(keyset_key(set, number), key, len))
			return slot;
	}
}

static void
double_slots(struct keyset *set)
{
	free(set->slots);
	set->slot_count = set->slot_count ? set->slot_count * 2 : 16;
	set->slots = mem_alloc(set->slot_count * sizeof *set->slots);
	size_t mask = set->slot_count - 1;

	for (uint32_t number = 0; number < keyset_count(set); number++) {
		uint64_t hash = hash_bytes(keyset_key(set, number), keyset_key_len(set, number));
		size_t i = hash & mask;

		while (set->slots[i])
			i = (i + 1) & mask;
		set->slots[i] = tag_of(set, hash) | (number + 1);
	}
}

/* A large set gives up some speed to save memory. */
static bool
is_crowded(const struct keyset *set)
{
	const size_t large = 1 << 22;

	return set->ends.count >= set->slot_count / 4 * (set->slot_count < large ? 2 : 3);
}

uint32_t
keyset_add(struct keyset *set, const void *key, size_t len)
{
	if (is_crowded(set))
		double_slots(set);
	uint64_t hash = hash_bytes(key, len);
	uint32_t *slot = find_slot(set, key, len, hash);

	if (*slot)
		return number_in(set, *slot);
	if (set->bytes.len + len >= UINT32_MAX)
		mem_exhausted();
	buf_add(&set->bytes, key, len);
	buf_add_char(&set->bytes, '\0');
	VEC_PUSH(&set->ends, (uint32_t)set->bytes.len);
	*slot = tag_of(set, hash) | keyset_count(set);
	return keyset_count(set) - 1;
}

uint32_t
keyset_find(const struct keyset *set, const void *key, size_t len)
{
	if (!set->slots)
		return KEYSET_NONE;
	return number_in(set, *find_slot(set, key, len, hash_bytes(key, len)));
}

void
keyset_free(struct keyset *set)
{
	buf_free(&set->bytes);
	VEC_FREE(&set->ends);
	free(set->slots);
	*set = (struct keyset){0};
}
