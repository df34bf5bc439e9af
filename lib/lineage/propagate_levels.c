#include "lineage/propagate_levels.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "model/urn.h"

#define WIDE_COMMA "，"

static const struct {
	const char *name;
	double rank;
} words[] = {
    {"public", 1},
    {"internal", 2},
    {"confidential", 3},
    {"secret", 4},
    {"restricted", 4},
    {"topsecret", 5},
    {"公开", 1},
    {"内部", 2},
    {"秘密", 3},
    {"机密", 4},
    {"绝密", 5},
};

/* Levels are compared in lower case, and without what parts their words. */
static void
fold(struct buf *out, const char *text, size_t len)
{
	size_t kept = 0;

	buf_clear(out);
	text_add_lower(out, text, len);
	for (size_t i = 0; i < out->len; i++)
		if (!strchr(" \t_", out->data[i]) && (out->data[i] != '-' || kept == 0))
			out->data[kept++] = out->data[i];
	buf_set_len(out, kept);
}

static size_t
item_length(const char *list)
{
	const char *wide = strstr(list, WIDE_COMMA);
	size_t len = strcspn(list, ",");

	return wide && wide < list + len ? (size_t)(wide - list) : len;
}

int
level_order_parse(struct level_order *order, const char *list, struct error *e)
{
	struct buf name = {0};
	int result = 0;

	while (result == 0) {
		size_t len = item_length(list);

		fold(&name, list, len);
		if (name.len == 0)
			result = error_set(e, E_USAGE, "a level has no name");
		else if (!keyset_insert(&order->names, name.data, name.len))
			result = error_set(e, E_USAGE, "\"%.*s\" comes twice", (int)len, list);
		if (!list[len])
			break;
		list += len + (list[len] == ',' ? 1 : strlen(WIDE_COMMA));
	}
	buf_free(&name);
	return result;
}

static double
built_in_rank(const char *name)
{
	char *end;

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (text_equal(name, words[i].name))
			return words[i].rank;
	name += text_starts(name, "level") ? strlen("level") : name[0] == 'l';
	double number = strtod(name, &end);

	return end > name && (!*end || text_equal(end, "级")) && isfinite(number) ? number
										  : INFINITY;
}

double
level_rank(const struct level_order *order, const struct json *level)
{
	struct buf name = {0};

	if (level->type != JSON_STRING && level->type != JSON_NUMBER)
		return INFINITY;
	fold(&name, level->text, level->len);
	uint32_t place = keyset_find_text(&order->names, buf_text(&name));
	double rank = place == KEYSET_NONE ? (double)INFINITY : place;

	if (keyset_count(&order->names) == 0)
		rank = built_in_rank(buf_text(&name));
	buf_free(&name);
	return rank;
}

double
level_above_lowest(const struct level_order *order)
{
	return keyset_count(&order->names) ? 1 : words[1].rank;
}

bool
level_tag_is_sensitive(const char *tag)
{
	if (text_starts(tag, URN_PREFIX "tag:"))
		tag += strlen(URN_PREFIX "tag:");
	return strcasecmp(tag, "sensitive") == 0 || strcasecmp(tag, "pii") == 0;
}

void
level_put_unknown(struct batch_writer *b, const char *level, const char *urn)
{
	struct buf message = {0};

	buf_printf(&message,
	    "level %s, as on %s, has no place in the order and counts as the highest; "
	    "give the order with --levels",
	    level, urn);
	/* With a name, the problem would keep that column's old values from going. */
	batch_problem(b, (struct name){0}, "unknown_level", message.data);
	buf_free(&message);
}

void
level_order_free(struct level_order *order)
{
	keyset_free(&order->names);
}
