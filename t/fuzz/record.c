/* A file of records: framing, JSON and validation. What we write of a record reads back the same.
 */
#include "fuzz.h"
#include "io/json_write.h"
#include "model/loadable.h"
#include "sync/intake.h"

static struct json *
parse_own(struct arena *arena, const struct buf *text)
{
	struct error e = {0};
	struct json *value = json_parse(arena, text->data, text->len, &e);

	REQUIRE_EQUAL(value ? text->data : e.message, text->data);
	return value;
}

/* Normalized JSON is a fixed point. */
static void
check_normal_form(struct arena *arena, const struct input *in)
{
	struct buf once = {0};
	struct buf twice = {0};
	struct error e = {0};
	struct json *value = input_object(in, arena, &e);

	if (json_normalize(arena, value, &e) < 0) {
		fuzz_require_refusal(&e);
		return;
	}
	json_put_value(&once, NULL, value);
	struct json *again = parse_own(arena, &once);

	REQUIRE(json_normalize(arena, again, &e) == 0);
	json_put_value(&twice, NULL, again);
	REQUIRE_EQUAL(once.data, twice.data);
	REQUIRE(json_equal(value, again));
	buf_free(&once);
	buf_free(&twice);
}

static void
put_fact(struct buf *out, const struct fact *fact)
{
	fact_open_record(out, fact);
	json_close_object(out);
}

static void
check_fact(struct arena *arena, const struct fact *fact)
{
	struct buf once = {0};
	struct buf twice = {0};
	struct error e = {0};
	struct fact again;

	fuzz_touch(fact_anchor(fact).root);
	if (fact->op == OP_DELETE)
		return;
	put_fact(&once, fact);
	if (fact_parse(arena, parse_own(arena, &once), NULL, fuzz_registry(), &again, &e) < 0)
		REQUIRE_EQUAL(once.data, e.message);
	put_fact(&twice, &again);
	REQUIRE_EQUAL(once.data, twice.data);
	REQUIRE(again.digest.hash == fact->digest.hash);
	buf_free(&once);
	buf_free(&twice);
}

static void
check_scope(struct arena *arena, const struct scope *scope)
{
	struct buf text = {0};
	struct error e = {0};
	struct scope again = {0};

	scope_admits(scope, name_of_root("tab:hive.dw.orders"));
	scope_put(&text, scope);
	if (scope_parse(arena, parse_own(arena, &text), NULL, &again, &e) < 0)
		REQUIRE_EQUAL(text.data, e.message);
	scope_free(&again);
	buf_free(&text);
}

static void
check_record(struct record_reader *r)
{
	struct loadable l;
	struct error e = {0};

	check_normal_form(&r->arena, &r->input);
	if (loadable_parse(&r->arena, r, "hive", fuzz_registry(), &l, &e) < 0)
		fuzz_require_refusal(&e);
	else if (r->kind == RECORD_ASPECT || r->kind == RECORD_RELATION)
		check_fact(&r->arena, &l.fact);
	else if (r->kind == RECORD_SCOPE)
		check_scope(&r->arena, &l.scope);
	scope_free(&l.scope);
}

void
fuzz_record(const char *data, size_t len)
{
	char *const paths[] = {fuzz_file(data, len), NULL};
	struct record_reader r = {.paths = paths};
	struct intake in = {0};
	struct error e = {0};
	int got;

	fuzz_load_dictionary();
	while ((got = record_next(&r, &e)) > 0)
		check_record(&r);
	record_reader_close(&r);
	/* A load takes nothing that the reader refuses. */
	if (intake_read(&in, paths, fuzz_registry(), &e) < 0)
		fuzz_require_refusal(&e);
	else
		REQUIRE(got == 0);
	intake_free(&in);
}
