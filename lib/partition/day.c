#include "partition/day.h"

#include <stdio.h>
#include <strings.h>

#include "base/timestamp.h"
#include "partition/stored.h"

enum {
	/* The last few partitions show how a table spells its days: one may be "latest". */
	SAMPLES = 16,
	YEAR_MONTH_DAY = 3,
};

static bool
is_compact(const char *text)
{
	return strspn(text, "0123456789") >= strlen("20240601");
}

/* Reads the start of 2024-06-01, 2024/06/01 or 20240601. Takes NULL. */
static struct day
day_of_text(const char *text)
{
	char start[sizeof "2024-06-01"];
	struct day day = {0};
	int64_t time;

	if (!text)
		return day;
	snprintf(start, is_compact(text) ? sizeof "20240601" : sizeof start, "%s", text);
	if (key_read_time(start, &time))
		memcpy(day.text, timestamp_format(time).text, sizeof day.text - 1);
	return day;
}

struct day
day_of_run(const struct json *run)
{
	const char *date = json_get_text(run, "data_date");

	return day_of_text(date ? date : json_get_text(run, "scheduled"));
}

/* Finds the keys year, month and day. */
static bool
find_calendar_keys(const struct partition_name *name, const struct key_value **found)
{
	static const char *const keys[YEAR_MONTH_DAY] = {"year", "month", "day"};
	size_t count = 0;

	for (size_t i = 0; i < name->count && count < YEAR_MONTH_DAY; i++)
		if (name->values[i].text && strcasecmp(name->values[i].key, keys[count]) == 0)
			found[count++] = &name->values[i];
	return count == YEAR_MONTH_DAY;
}

static const struct key_value *
find_date_key(const struct partition_name *name)
{
	for (size_t i = 0; i < name->count; i++)
		if (day_of_text(name->values[i].text).text[0])
			return &name->values[i];
	return NULL;
}

struct day
day_of_partition(const char *part)
{
	struct arena arena = {0};
	struct partition_name name = partition_parse(&arena, part);
	const struct key_value *found[YEAR_MONTH_DAY] = {find_date_key(&name)};
	const char *text = found[0] ? found[0]->text : NULL;

	if (!text && find_calendar_keys(&name, found))
		text = arena_printf(
		    &arena, "%s-%s-%s", found[0]->text, found[1]->text, found[2]->text);
	struct day day = day_of_text(text);

	arena_free(&arena);
	return day;
}

/* The condition for a day among partitions that are spelt like this one; or NULL. */
static const char *
spell_condition(struct selection *s, const char *part, const char *day)
{
	struct arena *arena = &s->aspects.arena;
	struct partition_name name = partition_parse(arena, part);
	const struct key_value *found[YEAR_MONTH_DAY];
	const struct key_value *date = find_date_key(&name);
	const char *month = day + strlen("2024-");
	const char *day_of_month = month + strlen("06-");

	if (date && selection_find_key(s, date->key) < s->key_count && !strchr(date->key, '"')) {
		int joint = !is_compact(date->text);

		return arena_printf(arena, "\"%s\" LIKE '%.4s%.*s%.2s%.*s%.2s%%'", date->key, day,
		    joint, date->text + 4, month, joint, date->text + 4, day_of_month);
	}
	if (!find_calendar_keys(&name, found))
		return NULL;
	for (size_t i = 0; i < YEAR_MONTH_DAY; i++)
		if (selection_find_key(s, found[i]->key) == s->key_count)
			return NULL;
	return arena_printf(arena, "\"year\" = %.4s AND \"month\" = %.2s AND \"day\" = %.2s", day,
	    month, day_of_month);
}

static int
narrow_to_day(struct selection *s, struct day day, struct error *e)
{
	const char *condition = NULL;
	strings samples = {0};

	s->is_descending = true;
	int result = stored_partitions_list(s, &s->aspects.arena, SAMPLES, &samples, e);

	s->is_descending = false;
	VEC_EACH(part, &samples)
		if (!condition)
			condition = spell_condition(s, *part, day.text);
	VEC_FREE(&samples);
	if (result < 0 || !condition)
		return result;
	return selection_narrow(s, condition, e) < 0 ? -1 : 1;
}

int
day_list_partitions(struct catalog *c, struct entity *table, struct day day, struct arena *arena,
    strings *parts, struct error *e)
{
	struct selection s = {0};
	int result = selection_open(&s, c, table, e) < 0 ? -1 : narrow_to_day(&s, day, e);

	if (result > 0 && stored_partitions_list(&s, arena, SIZE_MAX, parts, e) < 0)
		result = -1;
	selection_free(&s);
	return result;
}
