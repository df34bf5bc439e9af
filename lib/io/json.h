/* JSON values, as trees in an arena. */
#ifndef IO_JSON_H
#define IO_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

#define JSON_MAX_DEPTH 200

enum json_type {
	JSON_NULL,
	JSON_BOOL,
	JSON_NUMBER,
	JSON_STRING,
	JSON_ARRAY,
	JSON_OBJECT,
};

struct json {
	enum json_type type;
	uint32_t len;      /* bytes of text, or the number of items or members */
	const char *key;   /* the name, when this is an object's member */
	struct json *next; /* in the same array or object */
	union {
		/* A string, which may hold NULs, or another scalar as it was spelt. */
		const char *text;
		struct json *first;
	};
	struct json *last;
};

/* Declares `item` as each item or member in turn. Anything else, NULL too, has none. */
#define JSON_EACH(item, parent)                                                     \
	for (struct json *item = json_first(parent); /* NOLINT(bugprone-macro-*) */ \
	     (item); (item) = (item)->next)

/* Returns the one value in text, or NULL with e set. */
struct json *json_parse(struct arena *arena, const char *text, size_t len, struct error *e);
/* The same where the cause of a failure is of no use, as for a stored value. NULL gives NULL. */
struct json *json_of(struct arena *arena, const char *text);
/*
 * Gives equal values one spelling: sorts members (`name`, `type`, then by bytes) and respells
 * numbers. Fails on a repeated key. Stores hash this form, so it never changes.
 */
int json_normalize(struct arena *arena, struct json *value, struct error *e);
/* Whether two normalized values, either of which may be NULL, are equal. */
bool json_equal(const struct json *a, const struct json *b);
/* "a string", "an object" and so on, for messages. */
const char *json_type_name(enum json_type type);

/* These take NULL or a value of another type, and then answer NULL, false or the fallback. */
struct json *json_get(const struct json *object, const char *key);
const char *json_text(const struct json *value);
const char *json_get_text(const struct json *object, const char *key);
/* As json_get_text, but an empty string gives NULL too. */
const char *json_get_filled(const struct json *object, const char *key);
/* A member that spells a time, in UTC unless it has a zone. */
int64_t json_get_time(const struct json *object, const char *key, int64_t fallback);
bool json_is_true(const struct json *value);
bool json_is_false(const struct json *value);
double json_number(const struct json *value, double fallback);

static inline bool
json_is(const struct json *value, enum json_type type)
{
	return value && value->type == type;
}

static inline struct json *
json_first(const struct json *value)
{
	return value && value->type >= JSON_ARRAY ? value->first : NULL;
}

/* Building. Keys and texts are not copied. */
struct json *json_new(struct arena *arena, enum json_type type);
struct json *json_new_text(struct arena *arena, const char *text);
struct json *json_new_int(struct arena *arena, int64_t number);
struct json *json_new_bool(struct arena *arena, bool value);
/* Appends a value that is in no other parent. The key is NULL in an array. */
void json_append(struct json *parent, const char *key, struct json *value);
/* Replaces the member of that key, or appends one. */
void json_set(struct json *object, const char *key, struct json *value);
/* Takes a member out and returns it, or NULL. */
struct json *json_remove(struct json *object, const char *key);

#endif
