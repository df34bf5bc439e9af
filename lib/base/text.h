/* UTF-8 text. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/buf.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The length of the longest prefix that is valid UTF-8. */
size_t text_valid_len(const char *text, size_t len);
/* The cells that text takes on a terminal. An invalid byte takes one. */
size_t text_width(const char *text);
/* Appends text in lower case, by Unicode's rules. Invalid bytes stay as they are. */
void text_add_lower(struct buf *out, const char *text, size_t len);
/*
 * The same for comparing whatever the case. No other letter becomes an ASCII one, as the Kelvin
 * sign would, so a database that folds only ASCII agrees on it. Stores hold this form.
 */
void text_add_folded(struct buf *out, const char *text, size_t len);
/* Appends text with control characters and invalid bytes spelt as \xNN. */
void text_add_printable(struct buf *out, const char *text);
/* Appends text with each %XX decoded. False if a % lacks its two digits, or they are 00. */
bool text_add_percent_decoded(struct buf *out, const char *text, size_t len);
/* Appends a name between quotes, and doubles each quote within it. */
void text_add_quoted(struct buf *out, const char *name, char quote);

/* Copies in lower case, as text_add_lower and text_add_folded make it. NULL stays NULL. */
char *text_lower(struct arena *arena, const char *text);
char *text_folded(struct arena *arena, const char *text);
/* A copy of the bytes from start to end, without the ASCII white space around them. */
char *text_trimmed(struct arena *arena, const char *start, const char *end);
/* Moves a buffer's text into the arena, and frees the buffer. */
char *text_take(struct arena *arena, struct buf *text) __attribute__((returns_nonnull));

/* Whether the text is one of `words`, which end with NULL. NULL is none of them. */
bool text_is_among(const char *text, const char *const *words);
/* Whether the text is NULL, or holds only spaces, tabs and line ends. */
bool text_is_blank(const char *text);
/* Whether the text is `word`, whatever the case of its ASCII letters. NULL is not. */
bool text_is_word(const char *text, const char *word);
/* As strtoll in base 10, in a third of its time: a server sends every id as text. */
int64_t text_to_int(const char *text, char **end);
/* The length of the run of ASCII letters, digits and underscores that starts the text. */
size_t text_name_len(const char *text);

static inline bool
text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool
text_starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of the byte order mark that starts the text, or 0. */
static inline size_t
text_mark_len(const char *text)
{
	return text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

/* As text_equal, but NULL equals NULL and nothing else. */
static inline bool
text_same(const char *a, const char *b)
{
	return a && b ? text_equal(a, b) : a == b;
}

/* Whether a path is `top`, or that, the separator and more. */
static inline bool
text_is_within(const char *path, const char *top, char separator)
{
	size_t len = strlen(top);

	return strncmp(path, top, len) == 0 && (!path[len] || path[len] == separator);
}

/* Finds the known word nearest to a mistyped one: set `typed`, offer each word, read `best`. */
struct suggestion {
	const char *typed;
	const char *best; /* NULL while none is near enough */
	size_t distance;
};

void suggestion_offer(struct suggestion *s, const char *word);

#endif
