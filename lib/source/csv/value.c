#include "source/csv/value.h"

#include <math.h>
#include <utf8proc.h>

#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "io/sheet.h"
#include "model/aspect.h"
#include "model/dictionary.h"
#include "model/registry.h"
#include "model/urn.h"
#include "model/when.h"

#define DIGITS "0123456789"
#define NO_VALUE "n/a|na|null|none|无|/|—"

struct choice {
	const char *value;
	const char *words;
};

static const struct choice truths[] = {
    {"true", "true|yes|y|t|1|x|on|是|对|真|有|推荐|敏感|√|✓|✔"},
    {"false", "false|no|n|f|0|off|否|不|假|不是|不推荐|不敏感|非敏感|×|✗"},
    {0},
};

static const struct choice check_states[] = {
    {"passed", "passed|pass|ok|success|通过|成功|正常"},
    {"failed", "failed|fail|error|失败|不通过|未通过|异常"},
    {"warning", "warning|warn|警告|告警|预警"},
    {0},
};

static const struct choice domain_kinds[] = {
    {"business", "business|businessdomain|业务域|业务板块"},
    {"data", "data|datadomain|subjectarea|数据域|主题域"},
    {"process", "process|businessprocess|业务过程|业务流程|过程"},
    {0},
};

/* What the dictionary's types leave unsaid of a number. */
static const struct bounds {
	const char *aspect;
	const char *field; /* NULL for all */
	double most;
	bool is_whole;
	const char *units;
	const char *wanted;
} bounds[] = {
    {"lifecycle", "days", INFINITY, true,
	"d|day|days|天|日|w|week|weeks|周|month|months|月|个月|y|year|years|年",
	"a whole number of days"},
    {"business", "rating", 5, false, "star|stars|分|星", "a number up to 5"},
    {"quality", "score", 1, false, "", "a number from 0 to 1, or a percentage"},
    {"stats", NULL, INFINITY, true, "", "a whole number"},
    {NULL, NULL, INFINITY, false, "", "a number"},
};

static const char *
choose(const struct choice *choices, const char *text)
{
	while (choices->value && !words_have(choices->words, text))
		choices++;
	return choices->value;
}

const char *
value_domain_kind(const char *text)
{
	return choose(domain_kinds, text);
}

const char *
value_type(const struct heading *heading)
{
	const struct json *fields = json_get(dictionary_aspect(heading->aspect), "fields");

	return json_get_text(json_get(fields, heading->field), "type");
}

static bool
is_field(const struct heading *heading, const char *aspect, const char *field)
{
	return text_equal(heading->aspect, aspect) && (!field || text_equal(heading->field, field));
}

static struct json *
refuse(const char *text, const char *wanted, struct error *e)
{
	error_fill(e, E_INPUT, "\"%.60s\" is not %s", text, wanted);
	return NULL;
}

/* A copy with full-width digits and signs as ASCII. */
static char *
narrow(struct arena *arena, const char *text)
{
	char *normal = (char *)utf8proc_NFKC((const utf8proc_uint8_t *)text);
	char *copy = arena_strdup(arena, normal ? normal : text);

	free(normal);
	return copy;
}

static size_t
separator_size(const char *text)
{
	if (*text && strchr(",;|\n", *text))
		return 1;
	return text_starts(text, "，") || text_starts(text, "；") || text_starts(text, "、")
	    ? strlen("，")
	    : 0;
}

static struct json *
parse_texts(struct arena *arena, const char *text)
{
	struct json *list = *text == '[' ? json_of(arena, text) : NULL;

	JSON_EACH(item, list)
		if (item->type != JSON_STRING)
			return NULL;
	return list;
}

struct json *
value_split(struct arena *arena, const char *text)
{
	struct json *list = parse_texts(arena, text);
	struct keyset seen = {0};

	if (list)
		return list;
	list = json_new(arena, JSON_ARRAY);
	while (*text) {
		const char *item = text;

		while (*text && !separator_size(text))
			text++;
		size_t len = sheet_trim(&item, (size_t)(text - item));

		if (len && keyset_insert(&seen, item, len))
			json_append(list, NULL, json_new_text(arena, arena_copy(arena, item, len)));
		text += separator_size(text);
	}
	keyset_free(&seen);
	return list;
}

struct json *
value_split_names(struct arena *arena, const char *text)
{
	if (!text_starts(text, URN_PREFIX) || strstr(text + 1, URN_PREFIX))
		return value_split(arena, text);
	struct json *list = json_new(arena, JSON_ARRAY);

	json_append(list, NULL, json_new_text(arena, text));
	return list;
}

/* Whether the digits stand in threes, as in 12,345,678, up to the end or another mark. */
static bool
is_grouped(const char *number, char mark)
{
	size_t first = strspn(number, DIGITS);

	if (first == 0 || first > 3 || *number == '0' || number[first] != mark)
		return false;
	for (number += first; *number == mark; number += 4)
		if (strspn(number + 1, DIGITS) != 3)
			return false;
	return true;
}

/* Drops the marks between thousands, and makes a decimal comma a point. False if it can't tell. */
static bool
respell_marks(char *number, bool is_whole)
{
	number += *number == '-' || *number == '+';
	size_t first = strspn(number, DIGITS);
	char mark = number[first];
	bool groups = mark && strchr(",.' ", mark) && is_grouped(number, mark);
	char *to = number;

	if (groups && !is_whole && strchr(",.", mark) && !strpbrk(number + first + 1, ",.")) {
		if (mark == ',')
			return false;
		groups = false;
	}
	for (const char *c = number; *c; c++)
		if (!groups || *c != mark)
			*to++ = (char)(*c == ',' ? '.' : *c);
	*to = '\0';
	return true;
}

static struct json *
new_number(struct arena *arena, double number, const char *digits)
{
	struct json *value = json_new(arena, JSON_NUMBER);

	/* An integer keeps all of its digits, which a double may not. */
	if (*digits != '0' && !digits[strspn(digits, DIGITS)])
		value->text = digits;
	else
		value->text = arena_printf(arena, "%.15g", number);
	if (*digits && strtod(value->text, NULL) != number)
		value->text = arena_printf(arena, "%.17g", number);
	value->len = (uint32_t)strlen(value->text);
	return value;
}

/* The days in a unit of retention. */
static double
days_in(const char *unit)
{
	if (words_have("y|year|years|年", unit))
		return 365;
	if (words_have("month|months|月|个月", unit))
		return 30;
	return words_have("w|week|weeks|周", unit) ? 7 : 1;
}

static struct json *
parse_number(struct arena *arena, const struct heading *heading, const char *text, struct error *e)
{
	const struct bounds *b = bounds;
	char *number = narrow(arena, text);
	char *unit;

	while (b->aspect && !is_field(heading, b->aspect, b->field))
		b++;
	if (is_field(heading, "lifecycle", "days") &&
	    words_have("forever|permanent|永久|永久保存", text))
		return json_new(arena, JSON_NULL);
	if (!respell_marks(number, b->is_whole)) {
		error_fill(
		    e, E_INPUT, "the comma in \"%.60s\" may mark thousands or decimals", text);
		error_add_hint(e, "write the number without it, or with a point");
		return NULL;
	}
	double value = strtod(number, &unit);
	bool is_decimal =
	    unit > number && strspn(number, DIGITS "+-.eE") >= (size_t)(unit - number);
	bool is_percent = text_equal(unit + (*unit == ' '), "%");
	double scale = days_in(unit);

	value = is_percent ? value / 100 : value * scale;
	if (!is_decimal || !isfinite(value) ||
	    (*unit && !is_percent && !words_have(b->units, unit)) || (b->aspect && value < 0) ||
	    value > b->most || (b->is_whole && value != floor(value)))
		return refuse(text, b->wanted, e);
	return new_number(arena, value, is_percent || scale != 1 ? "0" : number);
}

static struct json *
parse_truth(struct arena *arena, const char *text, struct error *e)
{
	const char *truth = choose(truths, text);

	return truth ? json_new_bool(arena, text_equal(truth, "true"))
		     : refuse(text, "yes or no", e);
}

static struct json *
parse_json(struct arena *arena, const struct heading *heading, const char *text, struct error *e)
{
	struct json *value = json_parse(arena, text, strlen(text), e);
	struct json *aspect = json_new(arena, JSON_OBJECT);

	if (!value || json_normalize(arena, value, e) < 0) {
		error_add_place(e, "expected JSON");
		return NULL;
	}
	json_append(aspect, heading->field, value);
	if (aspect_check(arena, heading->aspect, aspect, NULL, e) < 0)
		return NULL;
	return json_remove(aspect, heading->field);
}

/* A field of any type: a plain integer is a number, JSON's lists and objects are such. */
static struct json *
parse_any(struct arena *arena, const struct heading *heading, const char *text)
{
	struct error ignored; /* then it is a text */
	bool is_integer = !text[strspn(text, DIGITS)];
	struct json *value =
	    is_integer || strchr("[{", *text) ? parse_json(arena, heading, text, &ignored) : NULL;

	return value ? value : json_new_text(arena, arena_strdup(arena, text));
}

/* Returns NULL with e set. */
static const char *
parse_text(struct arena *arena, const struct heading *heading, const char *text, struct error *e)
{
	if (is_field(heading, "baseline", "finish_by"))
		return when_parse_clock(arena, narrow(arena, text), e);
	if (is_field(heading, "baseline", "timezone") &&
	    registry_check_timezone(arena, text, e) < 0)
		return NULL;
	if (is_field(heading, "properties", "location"))
		return secret_masked(arena, text);
	if (!is_field(heading, "check", "state"))
		return arena_strdup(arena, text);
	const char *state = choose(check_states, text);

	if (!state)
		refuse(text, "passed, failed or warning", e);
	return state;
}

static const char *
parse_time(struct arena *arena, const char *text, const char *zone, struct error *e)
{
	const struct calendar calendar = {.zone = zone, .advice = "write the year first"};
	int64_t time;

	if (when_parse(&calendar, narrow(arena, text), &time, e) < 0)
		return NULL;
	return arena_strdup(arena, timestamp_format(time).text);
}

struct json *
value_parse(struct arena *arena, const struct heading *heading, const char *text, const char *zone,
    struct error *e)
{
	const char *type = value_type(heading);

	if (text_equal(type, "texts"))
		return value_split(arena, text);
	if (text_equal(type, "any"))
		return parse_any(arena, heading, text);
	if (!text_equal(type, "text") && (text_equal(text, "-") || words_have(NO_VALUE, text)))
		return json_new(arena, JSON_NULL);
	if (text_equal(type, "number"))
		return parse_number(arena, heading, text, e);
	if (text_equal(type, "boolean"))
		return parse_truth(arena, text, e);
	if (text_equal(type, "time"))
		text = parse_time(arena, text, zone, e);
	else if (text_equal(type, "text"))
		text = parse_text(arena, heading, text, e);
	else
		return parse_json(arena, heading, text, e);
	return text ? json_new_text(arena, text) : NULL;
}
