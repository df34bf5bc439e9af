#include "query/clue.h"

#include <utf8proc.h>

#include "base/control.h"

enum {
	LONGEST_CLUE = 200,
};

/* Names keep their case, and encode some marks. The engines' LIKE ignores only ASCII's case. */
static bool
is_plain_in_names(utf8proc_int32_t code)
{
	utf8proc_category_t category = utf8proc_category(code);

	if (code < 0x80)
		return category == UTF8PROC_CATEGORY_LL || category == UTF8PROC_CATEGORY_ND ||
		    code == '_' || code == '-';
	return category == UTF8PROC_CATEGORY_LO;
}

static bool
is_plain_in_briefs(utf8proc_int32_t code)
{
	return !text_is_control(code) && (code > 0x7f || !strchr("\"\\%*?", code));
}

/* An underscore stays, since as a wildcard it only lets more through. */
static struct clue
find_clue(const char *text, bool (*is_plain)(utf8proc_int32_t))
{
	struct clue best = {text, 0, false, false};
	const char *start = text;

	for (const char *at = text;;) {
		utf8proc_int32_t code = 0;
		utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)at, -1, &code);

		if (size > 0 && code && is_plain(code) && at - start < LONGEST_CLUE) {
			at += size;
			continue;
		}
		if (at - start > best.len)
			best = (struct clue){start, (int)(at - start), start == text, !*at};
		if (size <= 0 || !code)
			return best;
		start = at += size;
	}
}

struct clue
clue_in_names(const char *text)
{
	return find_clue(text, is_plain_in_names);
}

struct clue
clue_in_briefs(const char *text)
{
	return find_clue(text, is_plain_in_briefs);
}

bool
clues_serve(const struct condition *test)
{
	size_t count = 0;

	for (const struct literal *l = test->literals; l; l = l->next)
		if (l->type != VALUE_TEXT || ++count > MOST_CLUES)
			return false;
	return test->kind == CONDITION_EQUAL || test->kind == CONDITION_LIKE;
}
