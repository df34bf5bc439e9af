/* The search index: the terms of lib/search, in order, so that words with one start lie together.
 */
#include "io/json_write.h"
#include "site/edition.h"
#include "site/key_lists.h"
#include "site/volume.h"

enum {
	MOST_KEYS = 1 << (32 - POSTING_ZONE_BITS),
	OWN_WEIGHT = 10, /* of a profile, beside one for each passage */
	MOST_PIECES = 3000,
	LEAST_PIECE_BYTES = 8 << 10,
	PAGE_ASSETS = 512,
};

struct indexer {
	struct edition *edition;
	id_list ids; /* of the assets, by slot */
	struct key_lists all;
	struct buf key;
	posting *by_key;    /* of slots */
	uint32_t *key_ends; /* in `by_key` */
};

/* What one thread makes of some assets' documents. */
struct word_page {
	struct cards cards;
	VEC(uint32_t) weights;
	struct key_lists keys;
};

static int
list_assets(void *ids, const entity_list *page, struct error *e)
{
	(void)e;
	VEC_EACH(entity, page)
		if (search_is_asset(name_of_root((*entity)->name)))
			VEC_PUSH((id_list *)ids, (*entity)->id);
	return 0;
}

static int
add_document(void *word_page, const struct document *d, struct error *e)
{
	struct word_page *page = word_page;

	(void)e;
	cards_add(&page->cards, d);
	VEC_PUSH(&page->weights, OWN_WEIGHT + (uint32_t)d->passages.count);
	key_lists_add(&page->keys, d);
	return 0;
}

static int
read_page(void *indexer, struct catalog *c, size_t number, void *page, struct error *e)
{
	const struct indexer *x = indexer;
	size_t left = x->ids.count - number * PAGE_ASSETS;
	size_t count = left < PAGE_ASSETS ? left : PAGE_ASSETS;
	const id_list ids = {x->ids.items + number * PAGE_ASSETS, count, count};

	return documents_visit(c, &ids, add_document, page, e);
}

static int
take_page(void *indexer, void *word_page, struct error *e)
{
	struct indexer *x = indexer;
	const struct word_page *page = word_page;
	struct cards *cards = &x->edition->engine.cards;

	VEC_EACH(card, &page->cards.all) {
		VEC_PUSH(&cards->all, *card);
		cards->all.items[cards->all.count - 1].labels += cards->text.len;
	}
	buf_add(&cards->text, page->cards.text.data, page->cards.text.len);
	VEC_EACH(weight, &page->weights)
		VEC_ADD(&x->edition->assets)->weight = *weight;
	key_lists_append(&x->all, &page->keys);
	if (keyset_count(&x->all.keys) >= MOST_KEYS || x->all.by_slot.count >= INT32_MAX)
		return error_set(e, E_INPUT, "the catalog has too many words for a site");
	return 0;
}

static void
free_page(void *word_page)
{
	struct word_page *page = word_page;

	cards_free(&page->cards);
	VEC_FREE(&page->weights);
	key_lists_free(&page->keys);
}

static int
read_documents(struct indexer *x, struct error *e)
{
	if (documents_list(x->edition->catalog, list_assets, &x->ids, e) < 0)
		return -1;
	const struct crew_task task = {(x->ids.count + PAGE_ASSETS - 1) / PAGE_ASSETS,
	    sizeof(struct word_page), x, read_page, take_page, free_page};

	return crew_run(x->edition->request->crew, &task, e);
}

/* So that `detail` finds `orderdetail`, with no pass over all words. */
static void
add_insides(struct indexer *x)
{
	for (uint32_t i = 0; i < keyset_count(&x->all.vocabulary); i++) {
		const char *word = keyset_key(&x->all.vocabulary, i);
		size_t len = word[0] >= '0' && word[0] <= '9' ? 0 : strlen(word);

		for (size_t at = QUESTION_SHORTEST_STEM; at + QUESTION_SHORTEST_GUESS <= len;
		     at++) {
			if ((word[at] & 0xc0) == 0x80)
				continue;
			buf_clear(&x->key);
			buf_printf(&x->key, "%c%s %s", KEY_INSIDE, word + at, word);
			keyset_add(&x->all.keys, x->key.data, x->key.len);
		}
	}
}

/* A counting sort, in which each key's start becomes its end. */
static void
invert(struct indexer *x)
{
	uint32_t *ends = mem_alloc((keyset_count(&x->all.keys) + 1) * sizeof *ends);
	uint32_t at = 0;

	VEC_EACH(p, &x->all.by_slot)
		ends[(*p >> POSTING_ZONE_BITS) + 1]++;
	for (uint32_t key = 0; key < keyset_count(&x->all.keys); key++)
		ends[key + 1] += ends[key];
	x->by_key = mem_resize(NULL, x->all.by_slot.count + 1, sizeof *x->by_key);
	for (uint32_t slot = 0; slot < x->all.slot_ends.count; slot++) {
		for (; at < x->all.slot_ends.items[slot]; at++) {
			posting p = x->all.by_slot.items[at];

			x->by_key[ends[p >> POSTING_ZONE_BITS]++] =
			    slot << POSTING_ZONE_BITS | posting_zone(p);
		}
	}
	x->key_ends = ends;
}

static int
compare_keys(const void *a, const void *b, void *keys)
{
	return strcmp(
	    keyset_key(keys, *(const uint32_t *)a), keyset_key(keys, *(const uint32_t *)b));
}

/* Each number is the gap from the last slot, and a zone. */
static void
put_entry(struct indexer *x, uint32_t key, struct buf *out)
{
	uint32_t last = 0;

	buf_clear(&x->key);
	for (uint32_t at = key ? x->key_ends[key - 1] : 0; at < x->key_ends[key]; at++) {
		volume_add_number(&x->key, x->by_key[at] - (last << POSTING_ZONE_BITS));
		last = x->by_key[at] >> POSTING_ZONE_BITS;
	}
	json_put_text(out, NULL, keyset_key(&x->all.keys, key));
	json_put_text(out, NULL, buf_text(&x->key));
}

static int
put_index(struct indexer *x, struct error *e)
{
	struct volume v = {.folder = &x->edition->folder, .name = "words"};
	uint32_t count = keyset_count(&x->all.keys);
	uint32_t *order = mem_resize(NULL, count + 1, sizeof *order);
	/* A posting takes less than 3 bytes on average, and an entry has 6 of punctuation. */
	size_t room =
	    (x->all.keys.bytes.len + 6 * (size_t)count + 3 * x->all.by_slot.count) / MOST_PIECES;
	int result = 0;

	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof *order, compare_keys, &x->all.keys);
	for (uint32_t i = 0; result == 0 && i < count; i++) {
		if (i == 0 || (v.piece.len >= room && v.piece.len >= LEAST_PIECE_BYTES))
			result = volume_cut(&v, keyset_key(&x->all.keys, order[i]), i, e);
		put_entry(x, order[i], &v.piece);
	}
	free(order);
	return volume_finish(&v, result, &x->edition->manifest, e);
}

/* A page reads it only to mend a typo. */
static int
put_vocabulary(struct indexer *x, struct error *e)
{
	buf_clear(&x->key);
	json_open_array(&x->key, NULL);
	for (uint32_t i = 0; i < keyset_count(&x->all.vocabulary); i++) {
		const char *word = keyset_key(&x->all.vocabulary, i);

		if (word[0] < '0' || word[0] > '9')
			json_put_text(&x->key, NULL, word);
	}
	json_close_array(&x->key);
	return folder_put(&x->edition->folder, "vocabulary", 0, &x->key, e);
}

static int
put_synonyms(struct indexer *x, struct error *e)
{
	const struct thesaurus *thesaurus = x->edition->request->thesaurus;
	strings synonyms = {0};

	buf_clear(&x->key);
	json_open_array(&x->key, NULL);
	for (uint32_t word = 0; word < keyset_count(&thesaurus->known); word++) {
		synonyms.count = 0;
		VEC_PUSH(&synonyms, keyset_key(&thesaurus->known, word));
		thesaurus_synonyms(thesaurus, word, &synonyms);
		json_put_strings(&x->key, NULL, &synonyms);
	}
	json_close_array(&x->key);
	VEC_FREE(&synonyms);
	return folder_put(&x->edition->folder, "synonyms", 0, &x->key, e);
}

int
edition_put_words(struct edition *ed, struct error *e)
{
	struct indexer x = {.edition = ed};
	int result = read_documents(&x, e);

	add_insides(&x);
	invert(&x);
	if (result < 0 || put_index(&x, e) < 0 || put_vocabulary(&x, e) < 0 ||
	    put_synonyms(&x, e) < 0)
		result = -1;
	VEC_FREE(&x.ids);
	key_lists_free(&x.all);
	buf_free(&x.key);
	free(x.by_key);
	free(x.key_ends);
	return result;
}
