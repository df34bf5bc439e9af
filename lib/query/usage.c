#include "query/usage.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <utf8proc.h>

#include "base/timestamp.h"

#define DAY (86400 * TIMESTAMP_SECOND)

struct usage_day_text
usage_day_format(int32_t day)
{
	struct usage_day_text date = {0};

	memcpy(date.text, timestamp_format(day * DAY).text, sizeof date.text - 1);
	return date;
}

int32_t
usage_day_parse(const char *text)
{
	int64_t time;

	return text && timestamp_parse(text, NULL, &time) ? (int32_t)(time / DAY) : USAGE_NO_DAY;
}

double
usage_decay(int32_t from, int32_t to)
{
	return exp2(((double)from - to) / USAGE_HALF_LIFE);
}

int
usage_newest_day(struct catalog *c, int32_t *day, struct error *e)
{
	entity_list sources = {0};
	id_list ids = {0};
	struct aspects logs = {0};
	int result = entities_list(&c->entities, "source:", NULL, INT32_MAX, &sources, e);

	VEC_EACH(source, &sources)
		VEC_PUSH(&ids, (*source)->id);
	if (result == 0)
		result = aspects_read(&logs, c, &ids, NULL, "querylog", e);
	*day = USAGE_NO_DAY;
	VEC_EACH(log, &logs.opinions) {
		int32_t last =
		    usage_day_parse(json_get_text(json_of(&logs.arena, log->value), "last_day"));

		*day = last > *day ? last : *day;
	}
	if (*day == USAGE_NO_DAY)
		*day = (int32_t)(timestamp_now() / DAY);
	aspects_free(&logs);
	VEC_FREE(&ids);
	VEC_FREE(&sources);
	return result;
}

/* A heat that has no day, or a later one, counts as it stands. */
static double
weight_on(const struct json *value, int32_t day)
{
	int32_t as_of = usage_day_parse(json_get_text(value, "as_of"));

	return as_of == USAGE_NO_DAY || as_of > day ? 1 : usage_decay(as_of, day);
}

static double
department_heat(const struct json *department, const char *column)
{
	return json_number(column ? json_get(json_get(department, "columns"), column)
				  : json_get(department, "heat"),
	    0);
}

static double
stored_heat(const struct json *value, const char *column)
{
	double heat = 0;

	if (!column)
		return json_number(json_get(value, "heat"), 0);
	JSON_EACH(each, json_get(value, "departments"))
		heat += department_heat(each, column);
	return heat;
}

double
usage_heat(struct opinion_range usage, int32_t day)
{
	struct arena arena = {0};
	double heat = 0;

	for (const struct opinion *log = usage.first; log != usage.end; log++) {
		const struct json *value = json_of(&arena, log->value);

		heat += weight_on(value, day) * stored_heat(value, NULL);
	}
	arena_free(&arena);
	return heat;
}

struct usage_mark
usage_mark(const char *root)
{
	struct usage_mark mark;

	snprintf(mark.text, sizeof mark.text, "%016" PRIx64, hash_bytes(root, strlen(root)));
	return mark;
}

void
heats_add(struct heats *heats, const char *name, double heat)
{
	uint32_t number = keyset_add_text(&heats->names, name);

	if (number == heats->of.count)
		VEC_PUSH(&heats->of, 0);
	heats->of.items[number] += heat;
}

double
heats_get(const struct heats *heats, const char *name)
{
	uint32_t number = keyset_find_text(&heats->names, name);

	return number == KEYSET_NONE ? 0 : heats->of.items[number];
}

void
heats_free(struct heats *heats)
{
	keyset_free(&heats->names);
	VEC_FREE(&heats->of);
	*heats = (struct heats){0};
}

void
usage_fold_name(struct buf *key, const char *name)
{
	char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name);

	buf_clear(key);
	buf_add_text(key, folded ? folded : name);
	free(folded);
}

/* Logs keep names as they are spelt, and one log may spell a name in several ways. */
static void
join_spellings(struct heats *heats)
{
	struct heats joined = {0};
	struct keyset keys = {0};
	struct buf key = {0};

	for (uint32_t i = 0; i < heats->of.count; i++) {
		const char *name = keyset_key(&heats->names, i);

		usage_fold_name(&key, name);
		uint32_t number = keyset_add_text(&keys, buf_text(&key));

		if (number < joined.of.count)
			joined.of.items[number] += heats->of.items[i];
		else
			heats_add(&joined, name, heats->of.items[i]);
	}
	heats_free(heats);
	*heats = joined;
	keyset_free(&keys);
	buf_free(&key);
}

static void
add_members(struct heats *heats, const struct json *object, double weight)
{
	JSON_EACH(member, object)
		if (member->key)
			heats_add(heats, member->key, weight * json_number(member, 0));
}

static void
add_days(struct usage *u, const struct json *value)
{
	int32_t last = usage_day_parse(json_get_text(value, "last_used"));
	int64_t age = (int64_t)u->day - last;

	u->last_used = last > u->last_used ? last : u->last_used;
	JSON_EACH(count, json_get(value, "daily")) {
		if (age >= 0 && age < USAGE_WINDOW)
			u->daily[age] += (int64_t)fmin(fmax(json_number(count, 0), 0), 1e15);
		age++;
	}
}

void
usage_read(struct usage *u, struct opinion_range usage)
{
	struct arena arena = {0};

	u->last_used = USAGE_NO_DAY;
	for (const struct opinion *log = usage.first; log != usage.end; log++) {
		const struct json *value = json_of(&arena, log->value);
		double weight = weight_on(value, u->day);

		u->heat += weight * stored_heat(value, u->column);
		JSON_EACH(department, json_get(value, "departments")) {
			double heat = department_heat(department, u->column);

			if (heat > 0)
				heats_add(&u->departments, department->key, weight * heat);
			add_members(&u->columns, json_get(department, "columns"), weight);
		}
		add_members(&u->users, json_get(value, "users"), weight);
		add_days(u, value);
	}
	join_spellings(&u->departments);
	join_spellings(&u->users);
	arena_free(&arena);
}

void
usage_free(struct usage *u)
{
	heats_free(&u->departments);
	heats_free(&u->columns);
	heats_free(&u->users);
}
