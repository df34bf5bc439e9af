#include "base/timestamp.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* The years 0000 to 9999, which are all that RFC 3339 can spell. */
#define FIRST_SECOND INT64_C(-62167219200)
#define LAST_SECOND INT64_C(253402300799)

int64_t
timestamp_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * TIMESTAMP_SECOND + now.tv_nsec / 1000;
}

struct timestamp_text
timestamp_format(int64_t time)
{
	struct timestamp_text out = {0};
	int fraction = (int)((time % TIMESTAMP_SECOND + TIMESTAMP_SECOND) % TIMESTAMP_SECOND);
	time_t seconds = (time - fraction) / TIMESTAMP_SECOND;
	struct tm tm;

	gmtime_r(&seconds, &tm);
	/* strftime would leave out a year's leading zeroes. */
	size_t len = (size_t)snprintf(out.text, sizeof out.text, "%04d", tm.tm_year + 1900);

	len += strftime(out.text + len, sizeof out.text - len, "-%m-%dT%T", &tm);
	if (fraction == 0)
		snprintf(out.text + len, sizeof out.text - len, "Z");
	else if (fraction % 1000 == 0)
		snprintf(out.text + len, sizeof out.text - len, ".%03dZ", fraction / 1000);
	else
		snprintf(out.text + len, sizeof out.text - len, ".%06dZ", fraction);
	return out;
}

/* Returns what follows the date, or NULL. */
static const char *
parse_date(const char *text, struct tm *tm)
{
	if (strspn(text, "0123456789") != 4)
		return NULL;
	text = strptime(text, text[4] == '/' ? "%Y/%m/%d" : "%Y-%m-%d", tm);
	if (tm->tm_mday <= 28)
		return text;

	/* timegm moves a day that the month lacks into the next one. */
	struct tm day = {.tm_year = tm->tm_year, .tm_mon = tm->tm_mon, .tm_mday = tm->tm_mday};

	timegm(&day);
	return day.tm_mon == tm->tm_mon ? text : NULL;
}

/* Reads the time of day and the mark before it. Returns what follows, or NULL. */
static const char *
parse_clock(const char *text, struct tm *tm, int64_t *microseconds)
{
	text = strchr("Tt ", *text) ? strptime(text + 1, "%H:%M", tm) : NULL;
	if (!text || *text != ':')
		return text;
	text = strptime(text + 1, "%S", tm);
	if (!text || (*text != '.' && *text != ','))
		return text;
	for (int64_t unit = TIMESTAMP_SECOND / 10; isdigit((unsigned char)*++text); unit /= 10)
		*microseconds += (*text - '0') * unit;
	return text;
}

/* `suffix` is Z, an offset, or empty for a time in `zone`. */
static bool
to_seconds(struct tm *tm, const char *suffix, const char *zone, int64_t *seconds)
{
	struct tm offset = {0};

	if (!*suffix && zone) {
		setenv("TZ", zone, 1);
		*seconds = mktime(tm);
		return true;
	}
	if (*suffix && strcasecmp(suffix, "Z") != 0) {
		suffix = strptime(suffix, "%z", &offset);
		if (!suffix || *suffix)
			return false;
	}
	*seconds = timegm(tm) - offset.tm_gmtoff;
	return true;
}

/* The number that some digits spell. */
static int
digits_at(const char *text, int count)
{
	int number = 0;

	while (count--)
		number = number * 10 + (*text++ - '0');
	return number;
}

/* Reads the one spelling that stores hold by the million, for which the C library is slow. */
static bool
parse_stored(const char *text, int64_t *seconds)
{
	static const char shape[] = "0000-00-00T00:00:00Z";
	static const int days_before[] = {
	    0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};

	for (size_t i = 0; i < sizeof shape; i++)
		if (shape[i] == '0' ? text[i] < '0' || text[i] > '9' : text[i] != shape[i])
			return false;
	int year = digits_at(text, 4);
	int month = digits_at(text + 5, 2);
	int day = digits_at(text + 8, 2);
	int hour = digits_at(text + 11, 2);
	int minute = digits_at(text + 14, 2);
	int second = digits_at(text + 17, 2);

	/* In these years every fourth is a leap year. Its leap day goes the slow way. */
	if (year < 1970 || year > 2099 || month < 1 || month > 12 || day < 1 ||
	    day > days_before[month] - days_before[month - 1] || hour > 23 || minute > 59 ||
	    second > 59)
		return false;
	int leap_days = (year - 1969 + (month > 2)) / 4;
	int64_t days = (year - 1970) * 365 + leap_days + days_before[month - 1] + day - 1;

	*seconds = ((days * 24 + hour) * 60 + minute) * 60 + second;
	return true;
}

bool
timestamp_parse(const char *text, const char *zone, int64_t *time)
{
	struct tm tm = {.tm_isdst = -1};
	int64_t fraction = 0;
	int64_t seconds;

	if (parse_stored(text, &seconds)) {
		*time = seconds * TIMESTAMP_SECOND;
		return true;
	}
	text = parse_date(text, &tm);
	if (text && *text)
		text = parse_clock(text, &tm, &fraction);
	if (!text || !to_seconds(&tm, text, zone, &seconds))
		return false;
	*time = seconds * TIMESTAMP_SECOND + fraction;
	return seconds >= FIRST_SECOND && seconds <= LAST_SECOND;
}

/* The seconds in the unit that the word begins, or 0. */
static double
unit_seconds(const char *word, size_t len)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = {
	    {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};

	for (size_t i = 0; len && i < sizeof units / sizeof units[0]; i++)
		if (strncasecmp(word, units[i].name, len) == 0)
			return units[i].seconds;
	return 0;
}

bool
timestamp_parse_span(const char *text, int64_t *span)
{
	double seconds = 0;

	do {
		char *end;
		double count = strtod(text, &end);
		const char *word = end + strspn(end, " ");
		size_t len = strcspn(word, " 0123456789");

		if (!isdigit((unsigned char)*text) || unit_seconds(word, len) == 0)
			return false;
		seconds += count * unit_seconds(word, len);
		text = word + len + strspn(word + len, " ");
	} while (*text);
	if (seconds > (double)LAST_SECOND)
		return false;
	*span = (int64_t)(seconds * TIMESTAMP_SECOND);
	return true;
}
