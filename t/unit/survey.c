/* The classifier, on lakes that lie in memory. */
#include "lake/survey.h"
#include "base/text.h"
#include "unit.h"

struct mock_file {
	const char *path;
	const char *text;
};

struct mock {
	struct storage storage;
	VEC(struct mock_file) files;
	strings expected;
	int batches;
	int surprises; /* reads that were not expected */
};

static struct arena arena;

static int
mock_list(struct storage *s, const char *folder, struct arena *into, storage_entries *entries,
    struct error *e)
{
	const char *prefix = folder[0] ? arena_printf(into, "%s/", folder) : "";
	struct keyset seen = {0};

	(void)e;
	VEC_EACH(file, &((struct mock *)s)->files) {
		if (!text_starts(file->path, prefix))
			continue;
		const char *name = file->path + strlen(prefix);
		size_t len = strcspn(name, "/");

		if (keyset_insert(&seen, name, len))
			*VEC_ADD(entries) =
			    (struct storage_entry){.name = arena_copy(into, name, len),
				.is_folder = name[len] == '/',
				.size = (int64_t)strlen(file->text)};
	}
	VEC_SORT(entries, storage_compare_entries);
	keyset_free(&seen);
	return 0;
}

static int
mock_read(struct storage *s, struct storage_range range, struct buf *into, struct error *e)
{
	struct mock *m = (struct mock *)s;

	m->surprises += !strings_contain(&m->expected, range.path);
	VEC_EACH(file, &m->files) {
		if (text_equal(file->path, range.path)) {
			buf_add(into, file->text + range.offset, range.len);
			return 0;
		}
	}
	return error_set(e, E_INPUT, "no such file");
}

static void
mock_expect(struct storage *s, const struct storage_range *ranges, size_t count)
{
	struct mock *m = (struct mock *)s;

	m->batches++;
	m->expected.count = 0;
	for (size_t i = 0; i < count; i++)
		VEC_PUSH(&m->expected, arena_strdup(&arena, ranges[i].path));
}

static struct mock
new_mock(void)
{
	static const struct storage_driver driver = {mock_list, mock_read, mock_expect, NULL};

	return (struct mock){.storage = {&driver, "mock://bucket/lake"}};
}

static void
free_mock(struct mock *m)
{
	VEC_FREE(&m->files);
	VEC_FREE(&m->expected);
	arena_free(&arena);
}

/* The columns are a line of JSON, or a CSV header, under which one row goes. */
static void
add(struct mock *m, const char *path, const char *columns)
{
	struct buf text = {0};

	buf_printf(&text, "%s\n", columns);
	for (const char *c = columns; columns[0] != '{' && c; c = strchr(c + 1, ','))
		buf_add_text(&text, c == columns ? "1" : ",1");
	*VEC_ADD(&m->files) = (struct mock_file){path, arena_strdup(&arena, text.data)};
	buf_free(&text);
}

static void
run(struct survey *s, struct mock *m, const struct survey *earlier)
{
	static struct lake_overrides none;
	struct error e;

	*s = (struct survey){.storage = &m->storage, .overrides = &none, .explains = true};
	for (size_t i = 0; earlier && i < earlier->tables.count; i++) {
		const struct found_table *t = earlier->tables.items[i];

		*VEC_ADD(&s->known) =
		    (struct known_table){t->place, t->database, t->table, t->columns};
	}
	CHECK(survey_run(s, &e) == 0);
	CHECK(s->troubles.count == 0);
}

static const char *
join(strings *lines)
{
	const char *text = "";

	VEC_SORT(lines, strings_compare);
	VEC_EACH(line, lines)
		text = arena_printf(&arena, "%s%s%s", text, text[0] ? " " : "", *line);
	VEC_FREE(lines);
	return text;
}

/* Each table as db.table[key:type]*files. */
static const char *
spell(const struct survey *s, bool with_keys)
{
	strings lines = {0};

	VEC_EACH(each, &s->tables) {
		const struct found_table *t = *each;
		const char *line = arena_printf(&arena, "%s.%s", t->database, t->table);

		for (size_t i = 0; with_keys && i < t->keys.count; i++)
			line = arena_printf(&arena, "%s[%s:%s]", line, t->keys.items[i].name,
			    lake_type_text(&arena, t->keys.items[i].type));
		VEC_PUSH(&lines, arena_printf(&arena, "%s*%zu", line, t->files.count));
	}
	return join(&lines);
}

/* The files are words, each a path and perhaps @ and its columns. A second survey must agree. */
static void
expect(const char *files, const char *tables)
{
	struct mock m = new_mock();
	char *rest = arena_strdup(&arena, files);
	struct survey first;
	struct survey second;

	for (char *word; (word = strsep(&rest, " "));) {
		const char *path = strsep(&word, "@");

		add(&m, path, word ? word : "id,amount");
	}
	run(&first, &m, NULL);
	run(&second, &m, &first);
	CHECK_TEXT(spell(&first, true), tables);
	CHECK_TEXT(spell(&second, true), tables);
	survey_close(&second);
	survey_close(&first);
	free_mock(&m);
}

static void
spelt_values_are_partitions(void)
{
	expect("d/t/dt=2024-01-31/x.csv", "d.t[dt:date]*1");
	expect("d/t/2024/01/31/23/x.csv", "d.t[year:int][month:int][day:int][hour:int]*1");
	expect(
	    "d/t/2024-01-31/08/x.csv d/t/2024-02-01/x.csv d/t/x.csv", "d.t[dt:date][hour:int]*3");
	expect("d/t/20240131/x.csv d/u/2024-01/x.csv d/v/2024013108/x.csv@p,q",
	    "d.t[dt:int]*1 d.u[month:string]*1 d.v[ts:int]*1");
	expect("d/t/2024-01-31/x.csv@id,dt", "d.t[partition_0:date]*1");
	expect("d/t/7/x.csv d/t/2019/x.csv", "d.t[partition_0:int]*2");
	expect("d/t/dt=1/x.csv@a,b d/t/dt=2/x.csv@c,d", "d.t[dt:int]*2");
	expect("d/t/_k=a/x.csv d/t/_K=b/x.csv", "d.t[_K:string]*2");
	expect("dt=1/x.csv dt=2/x.csv", "default.lake[dt:int]*2");
	expect("cdc/t=a/x.csv cdc/t=b/x.csv@id,name", "cdc.t=a*1 cdc.t=b*1");
	expect("e/k=a/x.json@{\"id\":1,\"a\":1} e/k=b/x.json@{\"id\":1,\"b\":1}",
	    "default.e[k:string]*2");
}

static void
values_are_typed_as_spark_types_them(void)
{
	expect("t/a=01/b=3000000000/c=1.5/d=1.5/x.csv t/a=-2/b=1/c=2/d=3000000000/x.csv",
	    "default.t[a:int][b:bigint][c:double][d:string]*2");
	expect("t/a=2024-01-31%2008%3A00%3A00/b=2024-02-30/c=__HIVE_DEFAULT_PARTITION__/x.csv "
	       "t/a=2024-01-31/b=2024-01-31/c=/x.csv",
	    "default.t[a:timestamp][b:string][c:string]*2");
	expect("t/a=123456789012345678901/b=nan/c=1-2/x.csv",
	    "default.t[a:decimal(21,0)][b:string][c:string]*1");
}

static void
plain_folders_are_values_or_tables(void)
{
	expect("d/t/us/x.csv", "d.t[partition_0:string]*1");
	expect("d/t/北京/x.csv d/t/上海/x.csv@id,amount,vat", "d.t[partition_0:string]*2");
	expect("d/t/north/web/x.csv d/t/north/app/x.csv d/t/south/web/x.csv",
	    "d.t[partition_0:string][partition_1:string]*3");
	expect("d/t/dt=1/paris/x.csv d/t/dt=2/rome/x.csv", "d.t[dt:int][partition_1:string]*2");
	expect("d/t/acme/dt=1/x.csv d/t/globex/dt=1/x.csv", "d.t[partition_0:string][dt:int]*2");
	expect("d/a/x.csv@id,price d/b/x.csv@id,email", "d.a*1 d.b*1");
	expect("d/a/x.csv@id,name,price d/b/x.csv@id,name,email", "d.a*1 d.b*1");
	expect("d/us/x.csv@a,b d/eu/x.csv@c,d", "d.eu*1 d.us*1");
	expect("d/a/x.json@{\"k\":1,\"v\":1} d/b/x.json@{\"k\":1,\"v\":[1]}", "d.a*1 d.b*1");
	expect("d/users/a/x.csv@id,name d/users/b/x.csv@id,name", "d.users[partition_0:string]*2");
	expect(
	    "sales/brands/x.csv@id,name sales/staff/x.csv@id,name", "sales.brands*1 sales.staff*1");
	expect("d/order/x.csv d/order_bak/x.csv", "d.order*1 d.order_bak*1");
	expect("d/orders/x.csv d/refunds/x.csv", "d.orders*1 d.refunds*1");
	expect("d/brand/x.csv@id,name d/country/x.csv@id,name", "d.brand*1 d.country*1");
	expect("s.db/a/x.csv s.db/b.csv/x.csv", "s.a*1 s.b*1");
	expect("train/x.csv test/x.csv", "default.test*1 default.train*1");
	expect("d/a/_SUCCESS d/a/k=1/x.csv d/b/k=1/x.csv", "d.a[k:int]*1 d.b[k:int]*1");
	expect("d/t/dt=1/x.csv d/t/archive/x.csv", "d.t[dt:int]*1 d.t_archive*1");
	expect(
	    "s/2024-01-01/orders/x.csv s/2024-01-02/orders/x.csv s/2024-01-02/users/x.csv@k,name",
	    "s.orders[dt:date]*2 s.users[dt:date]*1");
}

static void
names_in_chinese_and_odd_dates_are_known(void)
{
	expect("d/门诊记录/x.csv d/住院明细/x.csv", "d.住院明细*1 d.门诊记录*1");
	expect(
	    "d/xiaoshou_mingxi/x.csv d/tuihuo_jilu/x.csv", "d.tuihuo_jilu*1 d.xiaoshou_mingxi*1");
	expect("d/t/广东省/x.csv d/u/huadong/x.csv@p,q",
	    "d.t[partition_0:string]*1 d.u[partition_0:string]*1");
	expect("d/t/31-01-2024/x.csv d/u/2024.1.5/x.csv@p,q", "d.t[dt:string]*1 d.u[dt:string]*1");
	expect("d/t/2024-W01/x.csv d/u/2024q1/x.csv@p,q",
	    "d.t[partition_0:string]*1 d.u[partition_0:string]*1");
	expect("d/t/y2024/m01/x.csv", "d.t[partition_0:string][partition_1:string]*1");
}

#define DATABASES "a/p/x.csv@a,b a/q/x.csv@c,d b/p/x.csv@a,b b/q/x.csv@c,d "
#define THEIR_TABLES "a.p*1 a.q*1 b.p*1 b.q*1 "

static void
the_layout_sets_twins_apart_in_any_language(void)
{
	expect("d/ruku/dt=1/x.csv d/chuku/shop=1/x.csv", "d.chuku[shop:int]*1 d.ruku[dt:int]*1");
	expect("d/ruku/2024/x.csv d/chuku/x.csv", "d.chuku*1 d.ruku[year:int]*1");
	expect(DATABASES "d/ruku/x.csv d/chuku/x.csv", THEIR_TABLES "d.chuku*1 d.ruku*1");
	expect(
	    DATABASES "d/t/acme/x.csv d/t/globex/x.csv", THEIR_TABLES "d.t[partition_0:string]*2");
	expect(DATABASES "d/plant1/x.csv d/plant2/x.csv",
	    THEIR_TABLES "default.d[partition_0:string]*2");
	expect(DATABASES "events/ios/x.csv events/web/x.csv",
	    THEIR_TABLES "default.events[partition_0:string]*2");
	expect(DATABASES "sales/in/x.csv sales/in/_SUCCESS sales/ex/x.csv sales/ex/_SUCCESS",
	    THEIR_TABLES "sales.ex*1 sales.in*1");
	expect(DATABASES "d/ruku/x.csv d/chuku/x.csv t/x.csv",
	    THEIR_TABLES "default.d[partition_0:string]*2 default.t*1");
}

static void
files_are_grouped_by_stem_and_format(void)
{
	expect("up/customers.csv@id,name", "up.customers*1");
	expect("up/orders_0101.csv up/orders_0102.csv up/customers.csv@id,name",
	    "up.customers*1 up.orders*2");
	expect("d/t/jan.csv d/t/feb.csv@id,amount,vat", "d.t*2");
	expect("d/t/order.csv d/t/order_bak.csv", "d.t_order*1 d.t_order_bak*1");
	expect("d/t/data1.csv d/t/data2.csv@p,q", "d.t_data1*1 d.t_data2*1");
	expect("d/t/part-0.csv d/t/part-1.json@{\"id\":1} d/t/schema.json@{\"a\":1}",
	    "d.t*1 d.t_csv*1");
	expect("d/t/part-0.csv d/t/extra.csv d/t/codes.csv@k,label", "d.t*2 d.t_codes*1");
	expect(
	    "d/t/dt=1/web1.json@{\"a\":1,\"b\":1,\"c\":1} d/t/dt=1/api.json@{\"a\":1,\"b\":1,\"d\":1}",
	    "d.t[dt:int]*2");
	expect("s/20240101/orders.csv s/20240101/users.csv@k,name s/20240102/orders.csv",
	    "s.orders[dt:int]*2 s.users[dt:int]*1");
	expect("d/a_b/x.csv d/a/b/x.csv@p,q x.csv", "d.a_b*1 d.a_b_csv*1 default.x*1");
}

static void
what_writers_leave_is_no_data(void)
{
	expect(
	    "d/t/x.csv d/t/_temporary/0/x.csv d/t/.x.csv.crc d/t_$folder$ d/t/y.csv._COPYING_ "
	    "d/t/z.csv.tmp d/t/logo.png d/t/README.txt c/offsets/0.csv c/commits/0.csv c/metadata",
	    "d.t*1");
	expect("t/k=1/000000_0.csv t/k=1/base_0000001/b.csv t/k=1/base_0000002_v0000009/b.csv "
	       "t/k=1/delta_0000002_0000002_0000/b.csv t/k=1/delta_0000003_0000003_0000/b.csv "
	       "t/k=1/delta_0000003_0000004/b.csv t/k=1/delete_delta_0000005_0000005_0000/b.csv",
	    "default.t[k:int]*2");
	expect("t/HIVE_UNION_SUBDIR_1/x.csv t/HIVE_UNION_SUBDIR_2/x.csv", "default.t*2");
}

static void
reads_are_announced_across_folders(void)
{
	struct mock m = new_mock();
	struct survey s;

	for (int i = 0; i < 300; i++)
		add(&m, arena_printf(&arena, "d/t/n=%d/part-0.csv", i), "a,b");
	run(&s, &m, NULL);
	CHECK(m.batches == 2);
	CHECK(m.surprises == 0);
	survey_close(&s);
	free_mock(&m);
}

enum {
	TABLES = 8,
	SPELT_LAYOUTS = 8, /* those whose names need no earlier survey to stay the same */
};

struct planned_table {
	const char *folder;
	const char *name;
	const char *columns;
	uint32_t layout;
	size_t files;
};

static const char *
random_partition(uint32_t layout, size_t number, uint64_t *seed)
{
	static const char *const regions[] = {"us", "eu", "apac", "cn-beijing"};
	static const char *const cities[] = {"北京", "paris", "rome"};
	unsigned day = 10 + unit_random(seed, 3);
	const char *region = regions[unit_random(seed, COUNT_OF(regions))];
	const char *choices[] = {"", arena_printf(&arena, "dt=2024-01-%u/", day),
	    arena_printf(&arena, "dt=%u/c=%s/", day, region),
	    arena_printf(&arena, "2024/01/%u/", day),
	    arena_printf(&arena, "202401%u/%s", day, number % 2 ? "08/" : ""),
	    arena_printf(&arena, "%s/", region),
	    arena_printf(&arena, "%s/2024-01-%u/", region, day),
	    arena_printf(&arena, "dt=%u/%s/", day, cities[number % 3]),
	    arena_printf(&arena, "%s/", cities[number % 3])};

	return choices[layout];
}

static void
grow(struct mock *m, struct planned_table *t, uint64_t *seed)
{
	static const char *const added[] = {"", "", ",extra", ",extra,more"};
	const char *folder = random_partition(t->layout, t->files, seed);

	add(m, arena_printf(&arena, "%s/%spart-%zu.csv", t->folder, folder, t->files++),
	    arena_printf(&arena, "%s%s", t->columns, added[unit_random(seed, COUNT_OF(added))]));
	if (unit_random(seed, 3) == 0)
		add(m, arena_printf(&arena, "%s/%s_SUCCESS", t->folder, folder), "x");
}

static struct planned_table
plan_table(size_t number, uint64_t *seed)
{
	static const char *const places[][2] = {
	    {"", "default."}, {"shop/", "shop."}, {"crm.db/", "crm."}, {"lz/erp/", "lz.erp_"}};
	static const char *const names[TABLES] = {
	    "orders", "orders_bak", "订单", "user", "click", "dim_shop", "item", "stock"};
	const char *const *place = places[unit_random(seed, COUNT_OF(places))];
	size_t kin = number == 1 ? 0 : number;

	return (struct planned_table){
	    .folder = arena_printf(&arena, "%s%s", place[0], names[number]),
	    .name = arena_printf(&arena, "%s%s", place[1], names[number]),
	    .columns = arena_printf(&arena, "id,a%zu,b%zu,c%zu,d%zu,e%zu", kin, kin, kin, kin, kin),
	    .layout = unit_random(seed, SPELT_LAYOUTS + 1)};
}

static const char *
spell_plan(const struct planned_table *tables)
{
	strings lines = {0};

	for (size_t i = 0; i < TABLES; i++)
		if (tables[i].files)
			VEC_PUSH(&lines,
			    arena_printf(&arena, "%s*%zu", tables[i].name, tables[i].files));
	return join(&lines);
}

/* Plain values such as cities show what they are only once there are two. */
static void
generated_lakes_keep_their_tables_as_they_grow(void)
{
	for (uint64_t round = 0; round < 40 && !unit_failures; round++) {
		struct mock m = new_mock();
		struct planned_table tables[TABLES];
		struct survey earlier = {0};
		uint64_t seed = round;

		for (size_t i = 0; i < TABLES; i++)
			tables[i] = plan_table(i, &seed);
		for (int step = 0; step < 16; step++) {
			struct planned_table *t = &tables[unit_random(&seed, TABLES)];
			struct survey fresh;
			struct survey knowing;

			do
				grow(&m, t, &seed);
			while (t->layout == SPELT_LAYOUTS && t->files < 2);
			run(&fresh, &m, NULL);
			run(&knowing, &m, &earlier);
			CHECK_TEXT(spell(&fresh, false), spell_plan(tables));
			CHECK_TEXT(spell(&knowing, true), spell(&fresh, true));
			survey_close(&knowing);
			survey_close(&earlier);
			earlier = fresh;
		}
		survey_close(&earlier);
		free_mock(&m);
	}
}

int
main(void)
{
	static const struct unit_test tests[] = {
	    UNIT_TEST(spelt_values_are_partitions),
	    UNIT_TEST(values_are_typed_as_spark_types_them),
	    UNIT_TEST(plain_folders_are_values_or_tables),
	    UNIT_TEST(names_in_chinese_and_odd_dates_are_known),
	    UNIT_TEST(the_layout_sets_twins_apart_in_any_language),
	    UNIT_TEST(files_are_grouped_by_stem_and_format),
	    UNIT_TEST(what_writers_leave_is_no_data),
	    UNIT_TEST(reads_are_announced_across_folders),
	    UNIT_TEST(generated_lakes_keep_their_tables_as_they_grow),
	};

	return UNIT_RUN(tests);
}
