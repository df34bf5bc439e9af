#include "io/json_write.h"
#include "model/scope.h"
#include "samples.h"

#define ASPECT "{'kind':'aspect','urn':'h.d.t',"
#define EDGE "{'kind':'relation','type':'derives','src':'a.d.t.x','dst':'b.d.t.y'"

static struct arena arena;
static struct error e;

/* The JSON here has single quotes, to spare the backslashes. */
static const char *
swap_quotes(const char *text, char from, char to)
{
	char *copy = arena_strdup(&arena, text);

	for (char *c = copy; (c = strchr(c, from));)
		*c = to;
	return copy;
}

static struct json *
parsed(const char *text)
{
	struct json *value = json_parse(&arena, swap_quotes(text, '\'', '"'), strlen(text), &e);

	CHECK(value != NULL);
	return value;
}

static int
parse(const char *record, const char *source, struct fact *fact)
{
	const struct registry registry = {.entries = parsed("{'cn':{'timezone':'Asia/Shanghai'}}")};

	return fact_parse(&arena, parsed(record), source, &registry, fact, &e);
}

static const char *
take_text(struct buf *out)
{
	const char *text = swap_quotes(buf_text(out), '"', '\'');

	buf_free(out);
	return text;
}

static const char *
rewritten(const char *record, const char *source)
{
	struct buf out = {0};
	struct fact fact;

	if (parse(record, source, &fact) < 0)
		return e.message;
	fact_open_record(&out, &fact);
	json_close_object(&out);
	return take_text(&out);
}

static struct fact
fact_of(const char *record, const char *source)
{
	struct fact fact;

	CHECK(parse(record, source, &fact) == 0);
	return fact;
}

static void
facts_are_rewritten_in_one_form_with_their_unknown_fields(void)
{
	static const char *const cases[][2] = {
	    {ASPECT "'x':1.0,'aspect':'run','value':{'z':null,'ended':'2024/5/31 8:00'}}",
		"{'kind':'aspect','source':'cn','urn':'urn:datacenter:tab:h.d.t','aspect':'run',"
		"'value':{'ended':'2024-05-31T00:00:00Z','z':null},'x':1}"},
	    {EDGE
		",'note':'n','indirect':false,'confidence':0.90,'builder':'job:e.j','source':'s'}",
		"{'kind':'relation','source':'s','type':'derives','src':'urn:datacenter:field:a.d.t.x',"
		"'dst':'urn:datacenter:field:b.d.t.y','builder':'urn:datacenter:job:e.j',"
		"'origin':'manual','confidence':0.9,'note':'n'}"},
	    {ASPECT "'aspect':'stats','op':'delete'}",
		"{'kind':'aspect','op':'delete','source':'cn','urn':'urn:datacenter:tab:h.d.t',"
		"'aspect':'stats'}"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		CHECK_TEXT(rewritten(cases[i][0], "cn"), cases[i][1]);
		CHECK_TEXT(rewritten(cases[i][1], NULL), cases[i][1]);
	}
	CHECK_TEXT(fact_of(EDGE "}", NULL).writer, "manual");
}

static void
a_bad_fact_gets_its_cause(void)
{
	static const char *const cases[][2] = {
	    {ASPECT "'value':{}}", "\"aspect\" is missing"},
	    {ASPECT "'aspect':'stats'}", "\"value\" is missing"},
	    {ASPECT "'aspect':'stats','value':[]}", "expected an object, found a list"},
	    {ASPECT "'aspect':'stats','value':{'rows':'9'}}", "\"stats.rows\": expected a number"},
	    {ASPECT "'aspect':'run','value':{'ended':'01/02/2024'}}", "is not a time"},
	    {ASPECT "'aspect':'business','value':{'tags':['a',1]}}", "item 2: expected a string"},
	    {ASPECT "'aspect':'schema','value':{'columns':[{}]}}", "item 1: \"name\" is missing"},
	    {ASPECT "'aspect':'stats','value':{},'op':'rename'}", "can rename"},
	    {ASPECT "'aspect':'stats','value':{},'urn':'h.d.u'}", "\"urn\" is given twice"},
	    {"{'kind':'aspect','urn':'h.d.t\\u0000x'}", "NUL"},
	    {"{'kind':'relation','type':'derive'}", "unknown relation type"},
	    {EDGE ",'op':'drop'}", "unknown op"},
	    {EDGE ",'origin':'guess'}", "unknown origin"},
	    {EDGE ",'confidence':1.1}", "from 0 to 1"},
	    {EDGE ",'confidence':'1'}", "from 0 to 1"},
	    {EDGE ",'indirect':1}", "true or false"},
	    {EDGE ",'suppress':true,'origin':'config'}", "can suppress"},
	    {EDGE ",'builder':'h.d.t.c'}", "not a field"},
	    {EDGE ",'source':''}", "\"source\" is empty"},
	};
	const char *large = arena_printf(
	    &arena, ASPECT "'aspect':'sql','value':{'text':'%*s'}}", FACT_MAX_VALUE, "");
	struct fact fact;

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		CHECK_FAILS(parse(cases[i][0], NULL, &fact) < 0, &e, cases[i][1]);
	CHECK_FAILS(parse(large, NULL, &fact) < 0, &e, "limit of 5 MiB");
}

static struct digest
digest_of(const char *value, const char *source)
{
	return fact_of(
	    arena_printf(&arena, ASPECT "'aspect':'properties','value':%s}", value), source)
	    .digest;
}

static void
identity_needs_the_same_writer_id_and_creation_time(void)
{
	struct digest first = digest_of("{'source_id':7,'created':'2024-05-31'}", "h");
	struct digest respelt =
	    digest_of("{'created':'2024-05-31T08:00+08:00','source_id':7.0}", "h");
	struct digest renamed = digest_of("{'source_id':7,'created':'2024-05-31','name':'u'}", "h");

	CHECK(first.identity && first.identity == respelt.identity && first.hash == respelt.hash);
	CHECK(first.identity == renamed.identity && first.hash != renamed.hash);
	CHECK(first.identity != digest_of("{'source_id':7,'created':'2024-06-01'}", "h").identity);
	CHECK(first.identity != digest_of("{'source_id':7,'created':'2024-05-31'}", "g").identity);
	CHECK(digest_of("{'source_id':7}", "h").identity == 0);
}

static const char *
anchor_of(const char *record, const char *source)
{
	struct fact fact = fact_of(record, source);

	return fact_anchor(&fact).root;
}

static void
a_relation_is_anchored_at_its_builder_or_its_writers_end(void)
{
	CHECK_TEXT(anchor_of(EDGE ",'builder':'job:e.j'}", "a"), "job:e.j");
	CHECK_TEXT(anchor_of(EDGE "}", "a"), "tab:a.d.t");
	CHECK_TEXT(anchor_of(EDGE "}", "other"), "tab:b.d.t");
}

static const char *
rewritten_scope(const char *record)
{
	struct buf out = {0};
	struct scope scope;
	int result = scope_parse(&arena, parsed(record), "h", &scope, &e);

	if (result == 0)
		scope_put(&out, &scope);
	scope_free(&scope);
	return result == 0 ? take_text(&out) : NULL;
}

static void
scopes_round_trip_or_are_refused(void)
{
	static const char *const whole[] = {
	    "{'kind':'scope','source':'h','under':'urn:datacenter:db:h.d','covers':[]}",
	    ("{'kind':'scope','source':'e','under':'urn:datacenter:source:h','covers':['derives'],"
	     "'types':['tab'],'include':['d.*'],'exclude':['d.t'],'origin':'config','deletes':false}")};

	for (size_t i = 0; i < COUNT_OF(whole); i++)
		CHECK_TEXT(rewritten_scope(whole[i]), whole[i]);
	CHECK_FAILS(!rewritten_scope("{'under':'db:h.d'}"), &e, "\"covers\" is missing");
	CHECK_FAILS(!rewritten_scope("{'under':'db:h.d','covers':'a','deletes':'false'}"), &e,
	    "true or false");
	CHECK_FAILS(!rewritten_scope("{'under':'db:h.d','covers':'a','types':'table'}"), &e,
	    "unknown entity type");
}

static struct name
random_name(uint64_t *seed)
{
	static const char *const types[] = {"source", "db", "tab", "field", "job", "run"};
	static const char *const parts[] = {"a", "b", "ab", "a%2Eb"};
	static const int counts[] = {1, 2, 3, 4, 2, 3};
	uint32_t type = unit_random(seed, COUNT_OF(types));
	const char *text = types[type];
	struct name name;

	for (int i = 0, count = counts[type] + (type >= 3 && unit_random(seed, 2)); i < count; i++)
		text = arena_printf(&arena, "%s%c%s", text, i ? '.' : ':',
		    parts[unit_random(seed, COUNT_OF(parts))]);
	CHECK(name_parse(&arena, text, &name, &e) == 0);
	return name;
}

static void
a_scope_set_agrees_with_asking_each_scope(void)
{
	uint64_t seed = 1;

	for (int round = 0; round < 100; round++) {
		struct scope scopes[8] = {0};
		struct scope_set set = {0};

		for (size_t i = 0; i < COUNT_OF(scopes); i++) {
			scopes[i].under = random_name(&seed);
			scopes[i].covers_all = true;
			scopes[i].only = i % 4 == 0;
			scope_set_add(&set, &scopes[i]);
		}
		for (int probe = 0; probe < 100; probe++) {
			struct name name = random_name(&seed);
			bool admitted = false;

			for (size_t i = 0; i < COUNT_OF(scopes); i++)
				admitted |= scope_admits(&scopes[i], name);
			CHECK(scope_set_any(&set, name, NULL, NULL) == admitted);
		}
		scope_set_free(&set);
	}
}

int
main(void)
{
	static const struct unit_test tests[] = {
	    UNIT_TEST(facts_are_rewritten_in_one_form_with_their_unknown_fields),
	    UNIT_TEST(a_bad_fact_gets_its_cause),
	    UNIT_TEST(identity_needs_the_same_writer_id_and_creation_time),
	    UNIT_TEST(a_relation_is_anchored_at_its_builder_or_its_writers_end),
	    UNIT_TEST(scopes_round_trip_or_are_refused),
	    UNIT_TEST(a_scope_set_agrees_with_asking_each_scope),
	};

	return dictionary_load(NULL, &e) < 0 ? error_report(&e) : UNIT_RUN(tests);
}
