/* A condition, judged on entities, on relations and on partitions. */
#include "catalog.h"
#include "fuzz.h"
#include "partition/selection.h"
#include "query/query.h"

/* Returns how many meet the condition, or -1 if it is refused. */
static int64_t
count(const char *text, enum domain domain, bool is_broad)
{
	struct query q = {.domain = domain, .is_broad = is_broad, .limit = -1};
	struct error e = {0};
	int64_t found = -1;

	if (query_prepare(&q, &(struct query_text){.where = {&text, 1, 1}}, &e) < 0) {
		fuzz_require_refusal(&e);
	} else {
		q.catalog = fuzz_catalog();
		if (query_run(&q, &e) < 0)
			REQUIRE_EQUAL(e.message, "");
		found = q.count;
	}
	query_free(&q);
	return found;
}

/* What is said while a key is open must still hold once it is bound. */
static void
judge_partition(struct selection *s)
{
	struct binding values[] = {{.text = "2024-06-01", .is_bound = true},
	    {.text = "-7.50", .is_bound = true}, {.text = "Eu_订单", .is_bound = true},
	    {.is_bound = true}};
	bool holds = selection_may_hold(s, values);

	for (size_t i = 0; i < COUNT_OF(values); i++) {
		values[i].is_bound = false;
		REQUIRE(holds ? selection_may_hold(s, values) : !selection_must_hold(s, values));
	}
}

static void
select_partitions(const char *text)
{
	static const char *const keys[][2] = {
	    {"dt", "date"}, {"hr", "int"}, {"region", "string"}, {"x", NULL}};
	struct selection s = {0};
	struct error e = {0};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		REQUIRE(selection_add_key(&s, keys[i][0], keys[i][1], &e) == 0);
	if (selection_narrow(&s, text, &e) < 0)
		fuzz_require_refusal(&e);
	else
		judge_partition(&s);
	selection_free(&s);
}

void
fuzz_condition(const char *data, size_t len)
{
	(void)len;
	fuzz_load_dictionary();
	int64_t judged = count(data, OF_ENTITIES, true);

	/* Seeking candidates in the store finds what judging every entity does. */
	REQUIRE(judged < 0 || judged == count(data, OF_ENTITIES, false));
	count(data, OF_RELATIONS, false);
	select_partitions(data);
}
