#include "site/key_lists.h"

#include "base/text.h"
#include "search/search.h"

static void
post(struct key_lists *x, const char *key, size_t len, enum zone zone)
{
	uint32_t number = keyset_add(&x->keys, key, len);

	if (number == x->newest.count)
		VEC_PUSH(&x->newest, 0);
	uint32_t *newest = &x->newest.items[number];
	uint32_t start = x->slot_ends.count ? x->slot_ends.items[x->slot_ends.count - 1] : 0;
	posting p = number << POSTING_ZONE_BITS | zone;

	if (*newest <= start) {
		VEC_PUSH(&x->by_slot, p);
		*newest = (uint32_t)x->by_slot.count;
	} else if (zone_weights[zone] > zone_weights[posting_zone(x->by_slot.items[*newest - 1])]) {
		x->by_slot.items[*newest - 1] = p;
	}
}

static void
post_whole(struct key_lists *x, char shape, const char *text, enum zone zone)
{
	words_split(&x->terms.words, text);
	if (x->terms.words.units.count == 0)
		return;
	buf_clear(&x->key);
	buf_add_char(&x->key, shape);
	buf_add_text(&x->key, buf_text(&x->terms.words.text));
	post(x, x->key.data, x->key.len, zone);
}

/* In lower case, camelCase has other units. */
static void
post_name(struct key_lists *x, const char *name)
{
	post_whole(x, SHAPE_WHOLE, name, ZONE_NAME);
	buf_clear(&x->lower);
	text_add_lower(&x->lower, name, strlen(name));
	if (!text_equal(buf_text(&x->lower), name))
		post_whole(x, SHAPE_WHOLE, buf_text(&x->lower), ZONE_NAME);
}

void
key_lists_add(struct key_lists *x, const struct document *d)
{
	x->terms.vocabulary = &x->vocabulary;
	terms_of_document(&x->terms, d);
	for (const char *term = buf_text(&x->terms.text), *end; (end = strchr(term, ' '));
	     term = end + 1)
		if (term[1] == SHAPE_UNIT || term[1] == SHAPE_PAIR || term[1] == SHAPE_START)
			post(x, term + 1, (size_t)(end - term - 1), (enum zone)(term[0] - 'a'));
	VEC_EACH(name, &d->names)
		post_name(x, *name);
	VEC_EACH(passage, &d->passages)
		if (passage->zone == ZONE_COLUMN)
			post_whole(x, KEY_COLUMN, passage->text, ZONE_COLUMN);
	VEC_PUSH(&x->slot_ends, (uint32_t)x->by_slot.count);
}

static uint32_t
copy_key(struct keyset *to, const struct keyset *from, uint32_t number)
{
	return keyset_add(to, keyset_key(from, number), keyset_key_len(from, number));
}

void
key_lists_append(struct key_lists *all, const struct key_lists *more)
{
	uint32_t *numbers = mem_alloc(keyset_count(&more->keys) * sizeof *numbers);

	for (uint32_t i = 0; i < keyset_count(&more->vocabulary); i++)
		copy_key(&all->vocabulary, &more->vocabulary, i);
	for (uint32_t i = 0; i < keyset_count(&more->keys); i++)
		numbers[i] = copy_key(&all->keys, &more->keys, i);
	VEC_EACH(end, &more->slot_ends)
		VEC_PUSH(&all->slot_ends, (uint32_t)all->by_slot.count + *end);
	VEC_EACH(p, &more->by_slot)
		VEC_PUSH(&all->by_slot,
		    numbers[*p >> POSTING_ZONE_BITS] << POSTING_ZONE_BITS | posting_zone(*p));
	free(numbers);
}

void
key_lists_free(struct key_lists *x)
{
	keyset_free(&x->vocabulary);
	keyset_free(&x->keys);
	VEC_FREE(&x->by_slot);
	VEC_FREE(&x->slot_ends);
	VEC_FREE(&x->newest);
	terms_free(&x->terms);
	buf_free(&x->key);
	buf_free(&x->lower);
}
