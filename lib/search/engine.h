/*
 * What matching and ranking ask of an engine: a card for each document, the words that it has seen,
 * and which documents have a term. A document's score depends on no other document, so an engine
 * on a server need fetch only what one question touches.
 */
#ifndef SEARCH_ENGINE_H
#define SEARCH_ENGINE_H

#include "search/document.h"

struct card {
	int64_t entity;  /* 0 once the document is deleted or replaced */
	uint64_t labels; /* where they start in the cards' `text` */
	struct standing standing;
};

/* A document's slot is the place of its card. All zeroes is empty. */
struct cards {
	VEC(struct card) all;
	struct buf text;
};

typedef VEC(uint32_t) slot_list;

struct question;

struct engine {
	struct cards cards;
	struct buf vocabulary; /* words and numbers, each followed by a NUL; some may be unused */
	/* Appends the slots that have the term. Some may be of cards that are void. */
	int (*find)(struct engine *engine, const char *term, slot_list *slots, struct error *e);

	/* An engine that holds everything leaves these two NULL. */

	/* Adds to the vocabulary the words that are near to the question's. */
	int (*learn)(struct engine *engine, const struct question *q, struct error *e);
	/* Adds the cards of the documents that may answer, and readies `find` for those. */
	int (*fetch)(struct engine *engine, const struct question *q, bool any, struct error *e);
};

void cards_add(struct cards *cards, const struct document *d);
struct labels cards_labels(const struct cards *cards, uint32_t slot);
/* Whether the card is what cards_add would make of the document. */
bool cards_agree(const struct cards *cards, uint32_t slot, const struct document *d);
/* Whether cards from a file can be read without going astray. */
bool cards_fit(const struct cards *cards);
void cards_free(struct cards *cards);

static inline const char *
cards_root(const struct cards *cards, uint32_t slot)
{
	return cards->text.data + cards->all.items[slot].labels;
}

/* The text after this one, in a row of texts that each end with a NUL. */
static inline const char *
next_text(const char *text)
{
	return text + strlen(text) + 1;
}

#endif
