#include "partition/infer.h"

#include <inttypes.h>

#include "base/text.h"
#include "partition/listing.h"
#include "partition/rules.h"

enum {
	MOST_ENUM_VALUES = 1000,
	MOST_TEMPLATES = 10000,
	/* A range reaches over a gap while each value that it gains costs at most this many
	 * missing. */
	VALUE_WORTH = 3,
	/* Numbers such as 12340101 are no dates. */
	FIRST_YEAR = 1970,
	LAST_YEAR = 2100,
	MOST_INTEGER_LEN = 18,
};

static const char *const formats[] = {"yyyy-MM-dd", "yyyyMMdd", "yyyy/MM/dd", "yyyy_MM_dd",
    "yyyy.MM.dd", "yyyy-MM", "yyyy/MM", "yyyyMM", "yyyyMMddHH", "yyyy-MM-dd-HH", "yyyy/MM/dd/HH",
    "yyyy-MM-dd HH", "yyyy-MM-dd'T'HH", "yyyyMMddHHmm", "yyyy-MM-dd-HH-mm", "yyyy-MM-dd HH:mm",
    "yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss", "dd-MM-yyyy", "MM-dd-yyyy"};

struct survey {
	struct selection *selection;
	struct arena *arena;
	struct json *parameters;
	int64_t now;
	struct keyset values[SELECTION_MOST_KEYS];
	struct keyset templates; /* an empty one is Hive's layout */
	VEC(size_t) votes;
	struct buf text;
};

/* Numbers at even steps. */
struct series {
	int64_t first;
	int64_t last;
	int64_t step;
	size_t held; /* how many of them there are partitions for */
};

/* Finds the last place of a value before `end`, by choice as a folder k=v. */
static const char *
find_value(const char *location, const char *end, const char *key, const char *text)
{
	const char *best = NULL;
	bool is_named = false;
	size_t key_len = strlen(key);

	for (const char *at = location; (at = strstr(at, text)) && at + strlen(text) <= end; at++) {
		bool follows_key = at > location + key_len && at[-1] == '=' &&
		    strncmp(at - 1 - key_len, key, key_len) == 0;

		if (follows_key || !is_named)
			best = at;
		is_named |= follows_key;
	}
	return best;
}

/* Puts a placeholder for each value, from the last on, in whatever order they stand. */
static const char *
make_template(struct arena *arena, const struct selection *s, const struct binding *values,
    const char *location)
{
	const char *end = location + strlen(location);

	for (size_t i = s->key_count; i > 0; i--) {
		const char *key = s->keys[i - 1].name;
		const char *text = values[i - 1].text;

		if (!text || !*text)
			return NULL;
		const char *at = find_value(location, end, key, text);

		at = at ? at : find_value(location, location + strlen(location), key, text);
		if (!at)
			return NULL;
		int start = (int)(at - location);

		location =
		    arena_printf(arena, "%.*s${%s}%s", start, location, key, at + strlen(text));
		end = location + start;
	}
	return location;
}

static void
vote(struct survey *v, const char *template)
{
	if (!template ||
	    (v->votes.count == MOST_TEMPLATES &&
		keyset_find_text(&v->templates, template) == KEYSET_NONE))
		return;
	uint32_t number = keyset_add_text(&v->templates, template);

	if (number == v->votes.count)
		VEC_PUSH(&v->votes, 0);
	v->votes.items[number]++;
}

static int
note_partition(void *survey, const struct listed_partition *partition, struct error *e)
{
	struct survey *v = survey;
	struct selection *s = v->selection;
	struct binding values[SELECTION_MOST_KEYS];
	struct arena arena = {0};

	(void)e;
	if (!selection_bind(s, &partition->name, values))
		return 0;
	for (size_t i = 0; i < s->key_count; i++)
		if (values[i].text && values[i].text[0])
			keyset_add_text(&v->values[i], values[i].text);
	if (!partition->location)
		return 0;
	buf_clear(&v->text);
	rules_add_hive_location(s, values, &v->text);
	if (rules_same_location(buf_text(&v->text), partition->location))
		vote(v, "");
	else
		vote(v, make_template(&arena, s, values, partition->location));
	arena_free(&arena);
	return 0;
}

static int64_t
commonest_gap(const id_list *numbers, int64_t *before_gap)
{
	struct keyset gaps = {0};
	size_t *counts = mem_alloc(numbers->count * sizeof *counts);
	size_t most = 0;
	int64_t best = 1;

	*before_gap = numbers->items[0];
	for (size_t i = 1; i < numbers->count; i++) {
		int64_t gap = numbers->items[i] - numbers->items[i - 1];
		size_t count = ++counts[keyset_add(&gaps, &gap, sizeof gap)];

		if (count > most || (count == most && gap < best)) {
			most = count;
			best = gap;
			*before_gap = numbers->items[i - 1];
		}
	}
	keyset_free(&gaps);
	free(counts);
	return best;
}

/* The stretch that gains most, so that a stray 9999-12-31 is an exception and not an end. */
static struct series
find_series(id_list *numbers)
{
	struct series best = {0};
	struct series current = {0};
	int64_t best_score = 0;
	int64_t score = 0;
	int64_t anchor;

	if (numbers->count == 0)
		return best;
	id_list_sort(numbers);
	int64_t step = commonest_gap(numbers, &anchor);

	VEC_EACH(number, numbers) {
		if ((*number - anchor) % step)
			continue;
		score -= current.held ? (*number - current.last) / step - 1 : 0;
		if (score <= 0) {
			current = (struct series){.first = *number, .step = step};
			score = 0;
		}
		current.last = *number;
		current.held++;
		score += VALUE_WORTH;
		if (score >= best_score) {
			best = current;
			best_score = score;
		}
	}
	return best;
}

/* Whether it has four in five of the values. */
static bool
explains(struct series series, const struct keyset *values)
{
	return series.held * 5 >= (size_t)keyset_count(values) * 4;
}

static void
set(struct survey *v, size_t key, const char *property, const char *value)
{
	json_append(v->parameters,
	    arena_printf(v->arena, "projection.%s.%s", v->selection->keys[key].name, property),
	    json_new_text(v->arena, value));
}

static const char *
spell_time(struct survey *v, const struct time_format *format, int64_t units)
{
	int64_t time = 0;

	time_add(0, units, format->precision, &time);
	buf_clear(&v->text);
	time_format_add(&v->text, format, time);
	return arena_strdup(v->arena, buf_text(&v->text));
}

/* A range whose last value is of the last few steps or days is still growing. */
static void
set_dates(struct survey *v, size_t key, const char *pattern, const struct time_format *format,
    struct series series)
{
	int64_t length = time_unit_length(format->precision);
	int64_t age = time_units_between(0, v->now, format->precision) - series.last;
	bool grows =
	    age >= 0 && (age <= 2 * series.step || age * length <= time_unit_length(UNIT_DAYS));
	enum time_unit unit = format->precision;

	set(v, key, "type", "date");
	set(v, key, "format", pattern);
	set(v, key, "range",
	    arena_printf(v->arena, "%s,%s", spell_time(v, format, series.first),
		grows ? "NOW" : spell_time(v, format, series.last)));
	while (unit > UNIT_DAYS && series.step * length % time_unit_length(unit - 1) == 0)
		unit--;
	set(v, key, "interval",
	    arena_printf(v->arena, "%" PRId64, series.step * length / time_unit_length(unit)));
	set(v, key, "interval.unit", time_unit_name(unit));
}

static bool
infer_dates(struct survey *v, size_t key, const char *pattern)
{
	const struct keyset *values = &v->values[key];
	struct time_format format;
	struct error ignored;
	id_list numbers = {0};
	size_t misses = 0;
	int64_t time;

	time_format_parse(v->arena, pattern, &format, &ignored);
	for (uint32_t i = 0; i < keyset_count(values) && misses * 5 <= keyset_count(values); i++) {
		if (time_format_read(&format, keyset_key(values, i), &time) && time >= 0 &&
		    time_units_between(0, time, UNIT_YEARS) <= LAST_YEAR - FIRST_YEAR)
			VEC_PUSH(&numbers, time_units_between(0, time, format.precision));
		else
			misses++;
	}
	struct series series = find_series(&numbers);

	VEC_FREE(&numbers);
	if (explains(series, values))
		set_dates(v, key, pattern, &format, series);
	return explains(series, values);
}

/* The width that most of the values with a zero in front have, else 1. */
static int
find_digits(const struct keyset *values)
{
	size_t counts[MOST_INTEGER_LEN + 1] = {0};
	size_t best = 1;

	for (uint32_t i = 0; i < keyset_count(values); i++) {
		size_t len = keyset_key_len(values, i);

		if ((len == 1 || (len <= MOST_INTEGER_LEN && keyset_key(values, i)[0] == '0')) &&
		    ++counts[len] > counts[best])
			best = len;
	}
	return (int)best;
}

static bool
infer_integers(struct survey *v, size_t key)
{
	const struct keyset *values = &v->values[key];
	int digits = find_digits(values);
	id_list numbers = {0};

	for (uint32_t i = 0; i < keyset_count(values); i++) {
		int64_t number = strtoll(keyset_key(values, i), NULL, 10);

		buf_clear(&v->text);
		buf_printf(&v->text, "%0*" PRId64, digits, number);
		if (v->text.len <= MOST_INTEGER_LEN &&
		    text_equal(v->text.data, keyset_key(values, i)))
			VEC_PUSH(&numbers, number);
	}
	struct series series = find_series(&numbers);

	VEC_FREE(&numbers);
	if (!explains(series, values))
		return false;
	set(v, key, "type", "integer");
	set(v, key, "range",
	    arena_printf(v->arena, "%" PRId64 ",%" PRId64, series.first, series.last));
	if (series.step > 1)
		set(v, key, "interval", arena_printf(v->arena, "%" PRId64, series.step));
	if (digits > 1)
		set(v, key, "digits", arena_printf(v->arena, "%d", digits));
	return true;
}

/* An enum cannot hold a comma. */
static bool
infer_enum(struct survey *v, size_t key)
{
	const struct keyset *values = &v->values[key];
	strings sorted = {0};

	if (keyset_count(values) > MOST_ENUM_VALUES)
		return false;
	for (uint32_t i = 0; i < keyset_count(values); i++)
		if (!strchr(keyset_key(values, i), ','))
			VEC_PUSH(&sorted, keyset_key(values, i));
	VEC_SORT(&sorted, strings_compare);
	buf_clear(&v->text);
	VEC_EACH(value, &sorted)
		buf_printf(&v->text, "%s%s", v->text.len ? "," : "", *value);
	VEC_FREE(&sorted);
	if (v->text.len == 0)
		return false;
	set(v, key, "type", "enum");
	set(v, key, "values", arena_strdup(v->arena, v->text.data));
	return true;
}

static int
infer_rule(struct survey *v, size_t key, struct error *e)
{
	const struct partition_key *described = &v->selection->keys[key];

	if (keyset_count(&v->values[key]) == 0)
		return error_set(
		    e, E_INPUT, "no stored partition has a value for %s", described->name);
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (infer_dates(v, key, formats[i]))
			return 0;
	if (infer_integers(v, key) || infer_enum(v, key))
		return 0;
	if (described->type == KEY_NUMBER || described->type == KEY_TIME)
		return error_set(e, E_INPUT,
		    "the %u values of %s follow no rule, and it is no string",
		    keyset_count(&v->values[key]), described->name);
	set(v, key, "type", "injected");
	return 0;
}

static void
infer_template(struct survey *v)
{
	uint32_t best = 0;

	for (uint32_t i = 0; i < v->votes.count; i++)
		if (v->votes.items[i] > v->votes.items[best])
			best = i;
	if (v->votes.count && keyset_key_len(&v->templates, best))
		json_append(v->parameters, RULES_TEMPLATE,
		    json_new_text(
			v->arena, arena_strdup(v->arena, keyset_key(&v->templates, best))));
}

struct json *
infer_parameters(struct selection *s, int64_t now, struct error *e)
{
	struct survey v = {.selection = s, .arena = &s->aspects.arena, .now = now};
	int result = listing_visit(s, -1, note_partition, &v, e);

	v.parameters = json_new(v.arena, JSON_OBJECT);
	json_append(v.parameters, "projection.enabled", json_new_text(v.arena, "true"));
	for (size_t key = 0; key < s->key_count; key++) {
		if (result == 0)
			result = infer_rule(&v, key, e);
		keyset_free(&v.values[key]);
	}
	infer_template(&v);
	keyset_free(&v.templates);
	VEC_FREE(&v.votes);
	buf_free(&v.text);
	return result < 0 ? NULL : v.parameters;
}
