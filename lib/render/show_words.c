#include "render/show_words.h"

#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"

static const char *
size_words(struct arena *arena, double bytes)
{
	static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
	size_t unit = 0;

	for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
		bytes /= 1024;
	return arena_printf(arena, "%.*f %s", unit > 0, bytes, units[unit]);
}

static const char *
duration_words(struct arena *arena, double seconds)
{
	long whole = lround(seconds);

	if (whole < 60)
		return arena_printf(arena, "%lds", whole);
	if (whole < 3600)
		return arena_printf(arena, "%ldm%02lds", whole / 60, whole % 60);
	return arena_printf(arena, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
}

static const char *
count_words(struct arena *arena, double count)
{
	const char *digits = arena_printf(arena, "%.0f", count);
	struct buf text = {0};

	for (size_t left = strlen(digits); left > 0; left--, digits++) {
		buf_add_char(&text, *digits);
		if (left > 1 && left % 3 == 1 && *digits != '-')
			buf_add_char(&text, ',');
	}
	return text_take(arena, &text);
}

static const char *
number_words(struct arena *arena, const char *key, const struct json *value)
{
	static const char *const counts[] = {
	    "rows", "files", "partitions", "sampled", "distinct", "count", "queries_30d"};
	double number = json_number(value, 0);

	if (text_starts(key, "bytes"))
		return size_words(arena, number);
	if (strstr(key, "seconds"))
		return duration_words(arena, number);
	if (text_equal(key, "score") || text_equal(key, "success_rate") ||
	    text_equal(key, "null_rate"))
		return arena_printf(arena, "%.3g%%", number * 100);
	if (text_equal(key, "heat"))
		return number < 10 ? arena_printf(arena, "%.1f", number)
				   : count_words(arena, number);
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (text_equal(key, counts[i]))
			return count_words(arena, number);
	return value->text;
}

static const char *
text_words(struct arena *arena, const char *text)
{
	size_t len = strlen(text);
	int64_t time;

	if (len >= 20 && text[10] == 'T' && text[len - 1] == 'Z' &&
	    timestamp_parse(text, NULL, &time))
		return arena_printf(arena, "%.10s %.5sZ", text, text + 11);
	return text;
}

const char *
words_value(struct arena *arena, const char *key, const struct json *value)
{
	struct buf text = {0};

	if (!value || value->type == JSON_NULL)
		return NULL;
	if (value->type == JSON_BOOL)
		return json_is_true(value) ? "yes" : "no";
	if (value->type == JSON_NUMBER)
		return number_words(arena, key, value);
	if (value->type == JSON_STRING)
		return text_words(arena, value->text);
	JSON_EACH(item, value) {
		if (item != value->first)
			buf_add_text(&text, ", ");
		if (value->type == JSON_OBJECT)
			buf_printf(&text, "%s=", item->key);
		if (item->type == JSON_STRING) {
			buf_add_text(&text, item->text);
			continue;
		}
		struct buf json = {0};

		json_put_value(&json, NULL, item);
		buf_add_text(&text, text_take(arena, &json));
	}
	return text_take(arena, &text);
}

const char *
words_member(struct arena *arena, const struct json *object, const char *key)
{
	return words_value(arena, key, json_get(object, key));
}

const char *
words_label(struct arena *arena, const char *key)
{
	char *label = arena_strdup(arena, key);

	for (char *c = label; (c = strchr(c, '_'));)
		*c = ' ';
	return label;
}

const char *
words_name(const char *urn)
{
	if (!urn)
		return NULL;
	const char *name = urn + strlen("urn:datacenter:");

	return text_starts(name, "tab:") || text_starts(name, "field:") ? strchr(name, ':') + 1
									: name;
}

const char *
words_part(struct arena *arena, const char *urn)
{
	struct buf text = {0};

	for (int dots = 0; urn && dots < 3; dots++)
		urn = strchr(urn + 1, '.');
	if (!urn)
		return NULL;
	text_add_percent_decoded(&text, urn + 1, strlen(urn + 1));
	return text_take(arena, &text);
}

const char *
words_bars(struct arena *arena, const struct json *numbers)
{
	static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	struct buf text = {0};
	double most = 0;

	JSON_EACH(number, numbers)
		most = fmax(most, json_number(number, 0));
	if (most == 0)
		return NULL;
	JSON_EACH(number, numbers)
		buf_add_text(&text, bars[(size_t)ceil(json_number(number, 0) / most * 8)]);
	return text_take(arena, &text);
}

const char *
words_join(struct arena *arena, const char *a, const char *joint, const char *b)
{
	if (a && b)
		return arena_printf(arena, "%s%s%s", a, joint, b);
	return a ? a : b;
}
