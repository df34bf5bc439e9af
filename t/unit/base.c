#include "base/arena.h"
#include "base/error.h"
#include "base/keyset.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "unit.h"

static void
arena_keeps_allocations_apart_and_zeroes_them(void)
{
	struct arena arena = {0};
	uint64_t seed = 1;

	for (int round = 0; round < 3; round++) {
		unsigned char *blocks[200];
		size_t sizes[COUNT_OF(blocks)];

		for (size_t i = 0; i < COUNT_OF(blocks); i++) {
			sizes[i] = 1 + unit_random(&seed, i == 100 ? 9 << 20 : 3000);
			blocks[i] = arena_alloc(&arena, sizes[i]);
			CHECK((uintptr_t)blocks[i] % 8 == 0);
			CHECK(blocks[i][0] == 0 && blocks[i][sizes[i] - 1] == 0);
			memset(blocks[i], (int)i + 1, sizes[i]);
		}
		for (size_t i = 0; i < COUNT_OF(blocks); i++)
			CHECK(blocks[i][0] == i + 1 && blocks[i][sizes[i] - 1] == i + 1);
		arena_reset(&arena);
	}
	CHECK_TEXT(arena_printf(&arena, "%s-%d", "订单", 7), "订单-7");
	arena_free(&arena);
}

static void
buf_spells_the_extreme_integers(void)
{
	struct buf buf = {0};

	CHECK_TEXT(buf_text(&buf), "");
	buf_add_int(&buf, INT64_MIN);
	buf_printf(&buf, " %s ", "to");
	buf_add_int(&buf, INT64_MAX);
	buf_add_char(&buf, ' ');
	buf_add_int(&buf, 0);
	CHECK_TEXT(buf_text(&buf), "-9223372036854775808 to 9223372036854775807 0");
	buf_free(&buf);
}

static void
keyset_numbers_keys_in_order_of_arrival(void)
{
	static uint32_t numbers[5000];
	struct keyset set = {0};
	uint64_t seed = 2;
	uint32_t count = 0;

	CHECK(keyset_find_text(&set, "") == KEYSET_NONE);
	for (int i = 0; i < 20000; i++) {
		uint32_t key = unit_random(&seed, COUNT_OF(numbers));

		CHECK(keyset_find(&set, &key, sizeof key) == numbers[key] - 1);
		if (!numbers[key])
			numbers[key] = ++count;
		CHECK(keyset_add(&set, &key, sizeof key) == numbers[key] - 1);
		CHECK(memcmp(keyset_key(&set, numbers[key] - 1), &key, sizeof key) == 0);
	}
	CHECK(keyset_insert(&set, "", 0));
	CHECK(!keyset_insert(&set, "", 0));
	CHECK(keyset_count(&set) == count + 1);
	keyset_free(&set);
}

/* Stores hold these hashes. The value is XXH3's published one for empty input. */
static void
hash_never_changes(void)
{
	CHECK(hash_bytes("", 0) == UINT64_C(0x2d06800538d394c2));
}

static void
errors_gather_their_places(void)
{
	struct error e;

	CHECK(error_set(&e, E_INPUT, "column \"%s\" is ambiguous", "id") == -1);
	CHECK(error_wrap(&e, "%s:%d", "a.sql", 14) == -1);
	CHECK_TEXT(e.message, "a.sql:14: column \"id\" is ambiguous");
	CHECK(e.status == E_INPUT && !e.hint[0]);
}

static void
text_is_lowered_validated_and_made_printable(void)
{
	struct buf out = {0};

	text_add_lower(&out, "ÄB订单\xff", strlen("ÄB订单\xff"));
	CHECK_TEXT(buf_text(&out), "äb订单\xff");
	buf_clear(&out);
	text_add_printable(&out, "订\x1b[0m\n\xff");
	CHECK_TEXT(buf_text(&out), "订\\x1b[0m\\x0a\\xff");
	CHECK(text_valid_len("a订单", 6) == 4);
	CHECK(text_valid_len("\xed\xa0\x80", 3) == 0);
	CHECK(text_valid_len("\xc0\xaf", 2) == 0);
	CHECK(!text_add_percent_decoded(&out, "%00", 3));
	CHECK(!text_add_percent_decoded(&out, "%41", 2));
	buf_free(&out);
}

static void
suggestions_are_near_or_absent(void)
{
	struct suggestion near = {.typed = "Forse"};
	struct suggestion far = {.typed = "banana"};
	const char *const words[] = {"format", "force", "from"};

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		suggestion_offer(&near, words[i]);
		suggestion_offer(&far, words[i]);
	}
	CHECK_TEXT(near.best, "force");
	CHECK(!far.best);
}

static void
secrets_are_masked_and_nothing_else(void)
{
	static const char *const cases[][2] = {
	    {"mysql://etl:p@ss/w@db1:3306/hive", "mysql://etl:***@db1:3306/hive"},
	    {"jdbc:mysql://h/d?user=a&password=b&x=1", "jdbc:mysql://h/d?user=a&password=***&x=1"},
	    {"jdbc:oracle:thin:scott/tiger@h:1521", "jdbc:oracle:thin:scott/***@h:1521"},
	    {"{\"api_key\": \"a\\\"b\",\"k\":\"v\"}", "{\"api_key\": \"***\",\"k\":\"v\"}"},
	    {"fs.s3a.secret.key = 'a b' next", "fs.s3a.secret.key = '***' next"},
	    {"Server=h;Pwd={a;b};Db=d", "Server=h;Pwd={***};Db=d"},
	    {"mysql://etl:a b@db1/hive", "mysql://etl:***@db1/hive"},
	    {"mysql://etl:a\"b@db1:3306", "mysql://etl:***@db1:3306"},
	    {"mysql://etl:12/b@db1:3306/hive", "mysql://etl:***@db1:3306/hive"},
	    {"mysql://etl:2024#a?b=c@db1", "mysql://etl:***@db1"},
	    {"来自 h/d?password=a，每日一次 pwd='甲，乙'",
		"来自 h/d?password=***，每日一次 pwd='***'"},
	    {"mysql://etl:1234@db1", "mysql://etl:***@db1"},
	    {"no \"mysql:/etl:pw@db1/hive\"", "no \"mysql:/etl:***@db1/hive\""},
	    {"mysql//etl:p:w@db1/hive", "mysql//etl:***@db1/hive"},
	    {"etl:pw@tcp(db1:3306)/hive", "etl:***@tcp(db1:3306)/hive"},
	    {"{'password': 'a b', 'k': 'v'}", "{'password': '***', 'k': 'v'}"},
	    {"-H \"authorization: Bearer a.b\" x", "-H \"authorization: Bearer ***\" x"},
	    {"sqoop --password pw --table t", "sqoop --password *** --table t"},
	    {"http://a:80 is down, tell me@corp/ops", NULL},
	    {"http://a:b,http://c@d/e", NULL},
	    {"urn:datacenter:path:s.a@b/c user:ann@corp.com: denied (using password: YES)", NULL},
	    {"git@example.org:team/repo.git mailto:a@b.c", NULL},
	    {"hdfs://nn:8020/user/a@b", NULL},
	    {"mysql://etl@db1:3306/hive", NULL},
	    {"bypass=1 dt=2024-05-31 password=", NULL},
	};
	struct buf out = {0};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		buf_clear(&out);
		secret_mask(&out, cases[i][0], strlen(cases[i][0]));
		CHECK_TEXT(buf_text(&out), cases[i][cases[i][1] != NULL]);
	}
	buf_free(&out);
}

static void
prose_loses_only_the_secrets_of_its_urls(void)
{
	static const char *const cases[][2] = {
	    {"来自mysql://etl:p@ss@db1/d，pass=1", "来自mysql://etl:***@db1/d，pass=1"},
	    {"\"jdbc:mysql://h/d?password=a\\nb\",\"s3a://id:k@b\"",
		"\"jdbc:mysql://h/d?password=***\\nb\",\"s3a://id:***@b\""},
	    {"f('jdbc:sqlserver://h;Pwd={a', 'b}')", "f('jdbc:sqlserver://h;Pwd=***', 'b}')"},
	    {"/* http://w/p?id=7&token=a*/ SELECT", "/* http://w/p?id=7&token=****/ SELECT"},
	    {"jdbc:mysql://h/数仓?password=a`b<(c)，每日",
		"jdbc:mysql://h/数仓?password=***，每日"},
	    {"mysql://etl:密码<1@h/d ftp://h?pwd=密码1", "mysql://etl:***@h/d ftp://h?pwd=***"},
	    {"jdbc:oracle:thin:scott/tiger@//h:1521", "jdbc:oracle:thin:scott/***@//h:1521"},
	    {"见(https://w/x?auth=a),owner:li", "见(https://w/x?auth=***),owner:li"},
	    {"http://hue:8888#/li@corp.com http://host:port/a?to=li@corp.com", NULL},
	    {"http://10.0.0.1:8080，联系li@corp.com 见ftp://wiki，负责人:li@corp.com", NULL},
	    {"mysql://etl:2024#a@h/d s3a://id:12)a@b", "mysql://etl:***@h/d s3a://id:***@b"},
	    {"jdbc:x://h;password={a;b};n=1#a.pwd=c)d", "jdbc:x://h;password=***;n=1#a.pwd=***"},
	    {"parquet.`wasbs://c@h/p?sig=a` WHERE", "parquet.`wasbs://c@h/p?sig=***` WHERE"},
	    {"auth=1 已认证, token=2, see http://wiki/a?page=3 or ann:b@c/d", NULL},
	    {"hdfs://nn:8020/w/t/token=a/auth=b ://", NULL},
	    {"concat('http://h/a?token=', t, '@')", NULL},
	};
	struct buf text = {0};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *earlier = "ftp://a:b@c\n";

		buf_clear(&text);
		buf_printf(&text, "%s%s", earlier, cases[i][0]);
		secret_mask_urls(&text, strlen(earlier));
		CHECK(text_starts(text.data, earlier));
		CHECK_TEXT(text.data + strlen(earlier), cases[i][cases[i][1] != NULL]);
	}
	buf_free(&text);
}

static void
numbers_are_read_as_strtoll_reads_them(void)
{
	static const char *const cases[] = {"", "0", "007", "-5", "+5", " 5", "5 ", "1.5", "x",
	    "999999999999999999", "9223372036854775807", "9223372036854775808",
	    "-9223372036854775808"};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *ends[2];

		CHECK(text_to_int(cases[i], &ends[0]) == strtoll(cases[i], &ends[1], 10));
		CHECK(ends[0] == ends[1]);
	}
}

static void
times_are_read_as_people_type_them(void)
{
	static const char *const cases[][3] = {
	    {"2024-05-31T08:00:00Z", "Asia/Shanghai", "2024-05-31T08:00:00Z"},
	    {"2024-05-31t08:00:00.25z", NULL, "2024-05-31T08:00:00.250Z"},
	    {"2024-05-31 08:00:00,123456789", NULL, "2024-05-31T08:00:00.123456Z"},
	    {"2024-05-31T08:00:00+08:00", NULL, "2024-05-31T00:00:00Z"},
	    {"2024-05-31 08:00:00 -0330", NULL, "2024-05-31T11:30:00Z"},
	    {"2024/5/3 8:05", "Asia/Shanghai", "2024-05-03T00:05:00Z"},
	    {"2024-07-01", "America/New_York", "2024-07-01T04:00:00Z"},
	    {"2024-02-29", NULL, "2024-02-29T00:00:00Z"},
	    {"0001-01-01", NULL, "0001-01-01T00:00:00Z"},
	};
	static const char *const refused[] = {"", "2023-02-29", "01/02/2024", "20240531",
	    "2024-05-31-08", "2024-05-31.5", "2024-05-31T25:00", "2024-05-31T08:00 CST",
	    "2024-05-31 08:00 PM", "9999-12-31T23:00:00-08:00"};
	int64_t time;

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (CHECK(timestamp_parse(cases[i][0], cases[i][1], &time)))
			CHECK_TEXT(timestamp_format(time).text, cases[i][2]);
	for (size_t i = 0; i < COUNT_OF(refused); i++)
		if (timestamp_parse(refused[i], NULL, &time))
			CHECK_TEXT(refused[i], "a refusal");
}

static void
every_time_round_trips(void)
{
	uint64_t seed = 3;

	for (int i = 0; i < 5000; i++) {
		int64_t day = (int64_t)unit_random(&seed, 3650000) - 719000;
		int64_t time = (day * 86400 + unit_random(&seed, 86400)) * TIMESTAMP_SECOND +
		    unit_random(&seed, i % 2 ? 1000000 : 1);
		int64_t back;

		if (!CHECK(
			timestamp_parse(timestamp_format(time).text, NULL, &back) && back == time))
			return;
	}
}

/* The spelling with an offset goes through the C library. */
static void
stored_times_are_read_as_any_other(void)
{
	uint64_t seed = 5;

	for (int i = 0; i < 20000; i++) {
		char stored[64];
		char other[80];
		int64_t quick = 0;
		int64_t slow = 0;
		int len = snprintf(stored, sizeof stored, "%u-%02u-%02uT%02u:%02u:%02uZ",
		    1965 + (unsigned)unit_random(&seed, 140), (unsigned)unit_random(&seed, 14),
		    (unsigned)unit_random(&seed, 33), (unsigned)unit_random(&seed, 25),
		    (unsigned)unit_random(&seed, 61), (unsigned)unit_random(&seed, 63));

		snprintf(other, sizeof other, "%.*s+00:00", len - 1, stored);
		if (!CHECK(timestamp_parse(stored, NULL, &quick) ==
			    timestamp_parse(other, NULL, &slow) &&
			quick == slow))
			return;
	}
}

int
main(void)
{
	static const struct unit_test tests[] = {
	    UNIT_TEST(arena_keeps_allocations_apart_and_zeroes_them),
	    UNIT_TEST(buf_spells_the_extreme_integers),
	    UNIT_TEST(keyset_numbers_keys_in_order_of_arrival),
	    UNIT_TEST(hash_never_changes),
	    UNIT_TEST(errors_gather_their_places),
	    UNIT_TEST(text_is_lowered_validated_and_made_printable),
	    UNIT_TEST(suggestions_are_near_or_absent),
	    UNIT_TEST(secrets_are_masked_and_nothing_else),
	    UNIT_TEST(prose_loses_only_the_secrets_of_its_urls),
	    UNIT_TEST(numbers_are_read_as_strtoll_reads_them),
	    UNIT_TEST(times_are_read_as_people_type_them),
	    UNIT_TEST(every_time_round_trips),
	    UNIT_TEST(stored_times_are_read_as_any_other),
	};

	return UNIT_RUN(tests);
}
