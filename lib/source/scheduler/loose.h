/* JSON from programs that take one text for a list of them, and a text for a number. */
#ifndef SOURCE_SCHEDULER_LOOSE_H
#define SOURCE_SCHEDULER_LOOSE_H

#include "base/text.h"
#include "io/json.h"

/* Declares `item` as each item of a list, or as the one value that stands for a list. */
#define LOOSE_EACH(item, value)                                                           \
	for (const struct json *item = loose_first(value); /* NOLINT(bugprone-macro-*) */ \
	     (item); (item) = (item) == (value) ? NULL : (item)->next)

static inline const struct json *
loose_first(const struct json *value)
{
	if (json_is(value, JSON_NULL))
		return NULL;
	return json_is(value, JSON_ARRAY) ? value->first : value;
}

/* A string, or a number's digits. NULL for anything else. */
static inline const char *
loose_scalar(const struct json *value)
{
	return json_is(value, JSON_NUMBER) || json_is(value, JSON_STRING) ? value->text : NULL;
}

/* A member's text, or the first of its texts. NULL if there is none, or it is blank. */
static inline const char *
loose_text(const struct json *object, const char *key)
{
	const char *text = loose_scalar(loose_first(json_get(object, key)));

	return text_is_blank(text) ? NULL : text;
}

static inline bool
loose_is(const struct json *object, const char *key, const char *wanted)
{
	const char *text = loose_text(object, key);

	return text && text_equal(text, wanted);
}

#endif
