#include "lineage/parse_builder.h"

#include <inttypes.h>

#include "base/text.h"
#include "io/json_write.h"
#include "lineage/parse_edges.h"
#include "lineage/parse_state.h"
#include "lineage/sql_aspect.h"
#include "model/address.h"
#include "model/record.h"

enum {
	MOST_LESSER_PROBLEMS = 10,
};

struct attempt {
	struct traced traced;
	const struct fact *fact;
	const struct json *sql;
	enum parse_state state;
};

int
parse_open(struct parse_run *run, const struct settings *settings, enum store_mode mode,
    struct output *out, struct error *e)
{
	run->registry = &settings->registry;
	run->schemas.catalog = &run->catalog;
	run->folders.registry = run->registry;
	run->folders.store = &run->catalog.store;
	run->tracer = sql_tracer_new();
	run->batch.out = out;
	return catalog_open(&run->catalog, settings, mode, e);
}

static void
put_message(struct buf *record, const char *code, const char *message)
{
	json_put_text(record, "code", code);
	json_put_masked(record, "message", message);
}

static void
cut_short(struct parse_run *run, const struct error *e)
{
	if (!run->in_batch)
		batch_begin(&run->batch, NULL);
	/* The hint may hold why an earlier command of the pipe has failed. */
	put_message(batch_open_record(&run->batch, "problem"), "failed",
	    e->hint[0] ? arena_printf(&run->arena, "%s; %s", e->message, e->hint) : e->message);
	output_close_record(run->batch.out);
}

int
parse_close(struct parse_run *run, int result, const struct error *e)
{
	if (result < 0)
		cut_short(run, e);
	schemas_free(&run->schemas);
	folders_free(&run->folders);
	catalog_close(&run->catalog);
	sql_tracer_free(run->tracer);
	arena_free(&run->arena);
	if (result < 0 || run->troubled == 0)
		return result;
	notice("parsed in part: %" PRId64 " %s problems", run->troubled,
	    run->troubled == 1 ? "job or view has" : "jobs or views have");
	return E_PARTIAL;
}

void
parse_put_scope(struct parse_run *run, const struct scope *like)
{
	const char *covers[] = {"parse", "derives", "consumes", "produces"};
	struct scope scope = *like;

	scope.covers = (strings){covers, COUNT_OF(covers), COUNT_OF(covers)};
	scope.origin = ORIGIN_SQL_PARSE;
	scope.deletes = true;
	scope_put(&run->batch.out->text, &scope);
	output_end_line(run->batch.out);
	run->batch.count++;
}

void
parse_put_own_scope(struct parse_run *run, const char *writer, const char *builder)
{
	parse_put_scope(
	    run, &(struct scope){.writer = writer, .under = name_of_root(builder), .only = true});
}

/* Only a failure shields, and only this builder: another job's name may extend its name. */
static void
put_problem(struct attempt *a, enum parse_state state, const char *code, const char *message)
{
	struct traced *t = &a->traced;
	struct buf *record = batch_open_record(&t->run->batch, "problem");

	json_put_text(record, "source", t->writer);
	name_put(record, "urn", t->builder);
	if (state == PARSE_FAILED)
		json_put_bool(record, "only", true);
	else
		json_put_bool(record, "shield", false);
	put_message(record, code, message);
	output_close_record(t->run->batch.out);
	notice("%s: %s", t->builder.root, message);
	if (state > a->state)
		a->state = state;
}

static void
put_problems(struct attempt *a)
{
	const struct traced *t = &a->traced;
	struct arena *arena = &t->run->arena;
	size_t lesser = 0;

	VEC_EACH(problem, &t->lineage->problems) {
		bool is_unread = problem->code <= SQL_ENCODING;

		if (is_unread || ++lesser <= MOST_LESSER_PROBLEMS)
			put_problem(a, is_unread ? PARSE_FAILED : PARSE_PARTIAL,
			    sql_problem_name(problem->code),
			    sql_aspect_describe(arena, a->sql, problem));
	}
	if (lesser > MOST_LESSER_PROBLEMS)
		put_problem(a, PARSE_PARTIAL, "more",
		    arena_printf(arena, "and %zu more, which meta-lineage explain shows",
			lesser - MOST_LESSER_PROBLEMS));
	VEC_EACH(lack, &t->lacks)
		put_problem(a, PARSE_PARTIAL, "unknown_address",
		    address_describe_lack(arena, lack->source, lack->alias));
	if (t->unlinked)
		put_problem(a, PARSE_PARTIAL, "unlinked",
		    arena_printf(arena,
			"\"%.60s\" keeps that name, as its options name no one table or folder:"
			" they hold a query, a variable, or a pattern that no `shards` folds",
			t->unlinked));
	if (t->too_long)
		put_problem(a, PARSE_PARTIAL, "bad_name",
		    arena_printf(
			arena, "the name \"%.60s\" is empty, or too long for a URN", t->too_long));
}

static bool
read_schema(struct traced *t, const char *root, struct sql_schema *schema)
{
	if (!root)
		return false;
	*schema = traced_read(t, root).columns;
	return schema->count > 0;
}

static bool
find_schema(void *context, const struct sql_name *name, struct sql_schema *schema)
{
	struct traced *t = context;

	return read_schema(t, naming_table(&t->rules, &t->run->arena, name), schema);
}

static bool
find_remote_schema(void *context, const struct sql_remote *remote, struct sql_schema *schema)
{
	return read_schema(context, traced_find_remote(context, remote), schema);
}

/* A job's bare query may fill a table, whose columns it then names. */
static int
aim_request(struct attempt *a, struct sql_request *request, struct error *e)
{
	struct traced *t = &a->traced;
	struct arena *arena = &t->run->arena;
	struct name target;
	struct urn urn;

	if (!json_get(a->sql, "target"))
		return 0;
	if (name_parse_member(arena, a->sql, "target", &target, e) < 0 ||
	    urn_parse(arena, target.root, &urn, e) < 0)
		return -1;
	if (!name_is(target, "tab"))
		return error_set(e, E_INPUT, "the target of the sql aspect is no table");
	request->view = (struct sql_name){urn.parts[0], urn.parts[1], urn.parts[2]};
	request->view_schema = traced_read(t, target.root).columns;
	request->view_goes_by_name = true;
	return 0;
}

/* SQL names the tables of its builder's source, and a view's those of its database, by default. */
static int
place_request(struct attempt *a, struct sql_request *request, struct error *e)
{
	struct traced *t = &a->traced;
	struct parse_run *run = t->run;
	const char *source;
	struct urn urn;

	if (urn_parse(&run->arena, t->builder.root, &urn, e) < 0 ||
	    record_word(a->sql, "default_source", &source, e) < 0)
		return -1;
	const char *own_source = urn.type->has_source ? urn.parts[0] : t->writer;
	bool is_view = name_is(t->builder, "tab");

	t->rules = schemas_naming(&run->schemas, run->registry, source ? source : own_source);
	t->rules.default_catalog = json_get_text(a->sql, "default_catalog");
	if (!is_view)
		return aim_request(a, request, e);
	if (!request->default_db)
		request->default_db = urn.parts[1];
	request->view = (struct sql_name){.db = urn.parts[1], .table = urn.parts[2]};
	request->view_schema = traced_read(t, t->builder.root).columns;
	if (!text_equal(naming_source(&t->rules, NULL), own_source))
		request->view.catalog = own_source;
	return 0;
}

static void
trace(struct attempt *a)
{
	struct traced *t = &a->traced;
	struct sql_request request = {
	    .find_schema = find_schema, .find_remote_schema = find_remote_schema, .context = t};
	struct error e;

	if (sql_aspect_request(&t->run->arena, a->sql, &request, &e) < 0 ||
	    place_request(a, &request, &e) < 0)
		put_problem(a, PARSE_FAILED, "bad_sql", e.message);
	else
		t->lineage = sql_trace(t->run->tracer, &request);
}

/* Finds the hash of the SQL that the stored edges came from, or NULL. */
static int
find_good_hash(const struct attempt *a, const char **hash, struct error *e)
{
	struct parse_run *run = a->traced.run;
	struct keyset names = {0};
	struct name_use use = {0};

	keyset_add_text(&names, a->traced.builder.root);
	int found = entities_look_up(&run->catalog.entities, &names, &use, e);

	keyset_free(&names);
	if (found < 0 || !use.holder)
		return found;
	struct fact_scan scan = {.entities = &run->catalog.entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &(id_list){&use.holder->id, 1, 1},
	    .writer = a->traced.writer,
	    .label = "parse",
	    .part = "",
	    .with_values = true};

	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const char *value = arena_strdup(&run->arena, stored->fact.value);

			*hash = json_get_text(
			    json_parse(&run->arena, value, strlen(value), e), "sql_hash");
		}
	}
	fact_scan_close(&scan);
	return found;
}

static int
put_aspect(struct attempt *a, struct error *e)
{
	struct traced *t = &a->traced;
	const struct hash_text tried = parse_spell_hash(a->fact->digest.hash);
	const char *good = a->state == PARSE_FAILED ? NULL : tried.text;

	if (!good && find_good_hash(a, &good, e) < 0)
		return -1;
	struct buf *record = batch_open_record(&t->run->batch, "aspect");

	json_put_text(record, "source", t->writer);
	name_put(record, "urn", t->builder);
	json_put_text(record, "aspect", "parse");
	json_open_object(record, "value");
	json_put_text(record, "state", parse_state_name(a->state));
	json_put_text(record, "sql_hash", good);
	if (a->state == PARSE_FAILED)
		json_put_text(record, "failed_hash", tried.text);
	json_put_int(record, "tracer", PARSE_TRACER_VERSION);
	traced_put_inputs(t, record);
	batch_close_aspect(&t->run->batch);
	return 0;
}

static int
put_records(struct attempt *a, struct error *e)
{
	struct traced *t = &a->traced;

	trace(a);
	if (schemas_check(&t->run->schemas, e) < 0)
		return -1;
	traced_put_relations(t);
	put_problems(a);
	if (put_aspect(a, e) < 0)
		return -1;
	if (a->state != PARSE_FAILED)
		parse_put_own_scope(t->run, t->writer, t->builder.root);
	t->run->troubled += a->state != PARSE_OK;
	return schemas_check(&t->run->schemas, e);
}

int
parse_put_builder(struct parse_run *run, const struct fact *sql, struct error *e)
{
	static const struct sql_lineage nothing;

	arena_reset(&run->arena);
	struct attempt a = {.fact = sql,
	    .sql = json_parse(&run->arena, sql->value, strlen(sql->value), e),
	    .traced = {.run = run,
		.writer = sql->writer,
		.builder = sources_spell(&run->catalog.sources, &run->arena, sql->subject),
		.lineage = &nothing}};
	int result = a.sql ? put_records(&a, e) : -1;

	traced_free(&a.traced);
	return result;
}
