#include "search/engine.h"

enum {
	LABELS_BEFORE_TAGS = 4,
};

static void
add_labels(struct buf *out, const struct labels *labels)
{
	const char *const texts[LABELS_BEFORE_TAGS] = {
	    labels->root, labels->owner, labels->domain, labels->department};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		buf_add(out, texts[i], strlen(texts[i]) + 1);
	for (const char *tag = labels->tags; *tag; tag = next_text(tag))
		buf_add(out, tag, strlen(tag) + 1);
	buf_add_char(out, '\0');
}

void
cards_add(struct cards *cards, const struct document *d)
{
	VEC_PUSH(&cards->all, ((struct card){d->entity->id, cards->text.len, d->standing}));
	add_labels(&cards->text, &d->labels);
}

struct labels
cards_labels(const struct cards *cards, uint32_t slot)
{
	struct labels labels = {.root = cards_root(cards, slot)};

	labels.owner = next_text(labels.root);
	labels.domain = next_text(labels.owner);
	labels.department = next_text(labels.domain);
	labels.tags = next_text(labels.department);
	return labels;
}

bool
cards_agree(const struct cards *cards, uint32_t slot, const struct document *d)
{
	const struct card *card = &cards->all.items[slot];
	struct buf labels = {0};

	add_labels(&labels, &d->labels);
	bool agrees = hash_bytes(&card->standing, sizeof d->standing) ==
		hash_bytes(&d->standing, sizeof d->standing) &&
	    labels.len <= cards->text.len - card->labels &&
	    memcmp(cards_root(cards, slot), labels.data, labels.len) == 0;

	buf_free(&labels);
	return agrees;
}

static bool
labels_end(const struct buf *text, uint64_t at)
{
	for (int count = 0; at < text->len; count++) {
		size_t len = strnlen(text->data + at, text->len - at);

		if (len == 0 && count >= LABELS_BEFORE_TAGS)
			return true;
		at += len + 1;
	}
	return false;
}

static bool
is_flag(const bool *flag)
{
	return *(const unsigned char *)flag <= 1;
}

/* Labels that start no later than the last card's also end no later, so only those are walked. */
bool
cards_fit(const struct cards *cards)
{
	uint64_t last = cards->all.count ? cards->all.items[cards->all.count - 1].labels : 0;

	VEC_EACH(card, &cards->all)
		if (card->labels > last || !is_flag(&card->standing.is_recommended) ||
		    !is_flag(&card->standing.is_deprecated))
			return false;
	return cards->all.count == 0 || labels_end(&cards->text, last);
}

void
cards_free(struct cards *cards)
{
	VEC_FREE(&cards->all);
	buf_free(&cards->text);
	*cards = (struct cards){0};
}
