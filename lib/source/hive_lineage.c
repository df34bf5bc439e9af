#include "source/hive_lineage.h"

#include <inttypes.h>

#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "io/recode.h"
#include "source/runtime/journal.h"
#include "source/runtime/logs.h"
#include "source/runtime/shape.h"
#include "store/access.h"
#include "store/sources.h"

#define START "{\"version\":"
#define ESCAPED_START "{\\\"version\\\":"
#define LOGGER "LineageLogger"

enum {
	MILLISECOND = 1000,
	RUN_ID_MASK = 0xffffff,
};

struct hive_log {
	const struct pull_request *request;
	const char *source; /* of the tables */
	const char *encoding;
	struct journal journal;
	int64_t statements;

	/* Of the line at hand. */
	VEC(struct vertex {
		uint32_t table; /* a subject, or KEYSET_NONE if it is no table's */
		uint32_t part;
	})
	vertices;
	struct keyset vertex_ids;
	const char *target; /* the least root of those that it writes, or NULL */
	struct buf shape;
	struct buf text;
	struct arena arena;
};

/* Hive reads constants from tables that no one else can see. */
static bool
is_internal(const char *database, const char *table)
{
	return text_equal(database, "_dummy_database") ||
	    text_starts(table, "values__tmp__table__");
}

/* An id is DB.TABLE.COLUMN or DB.TABLE. A column of a query's result has no database. */
static int
name_vertex(struct hive_log *h, const struct json *json, struct vertex *vertex, struct error *e)
{
	const char *type = json_get_text(json, "vertexType");
	const char *id = json_get_text(json, "vertexId");
	struct name name;

	*vertex = (struct vertex){KEYSET_NONE, 0};
	if (!type || !id)
		return error_set(e, E_INPUT, "a vertex lacks its vertexType or vertexId");
	char *column = arena_strdup(&h->arena, id);
	const char *database = strsep(&column, ".");
	const char *table = strsep(&column, ".");

	if (!table || (!column && !text_equal(type, "TABLE")) || is_internal(database, table))
		return 0;
	if (resolver_table(&h->journal.resolver, &h->arena, h->source, database, table, &name, e) <
	    0)
		return error_wrap(e, "the vertex \"%.200s\"", id);
	vertex->table = journal_named(&h->journal, name_lower(&h->arena, name).root);
	h->journal.subjects.items[vertex->table].folds_case = true;
	buf_clear(&h->text);
	buf_add_text(&h->text, NAME_FIELD);
	urn_add_part(&h->text, column ? column : "");
	if (column && column[0] && h->text.len <= URN_MAX_NAME)
		vertex->part = journal_text(&h->journal, buf_text(&h->text));
	return 0;
}

static int
read_vertices(struct hive_log *h, const struct json *vertices, struct error *e)
{
	keyset_free(&h->vertex_ids);
	h->vertices.count = 0;
	JSON_EACH(json, vertices) {
		const struct json *id = json_get(json, "id");

		if (!json_is(id, JSON_NUMBER) || !keyset_insert(&h->vertex_ids, id->text, id->len))
			return error_set(e, E_INPUT, "a vertex has no id of its own");
		if (name_vertex(h, json, VEC_ADD(&h->vertices), e) < 0)
			return -1;
	}
	return 0;
}

static const struct vertex *
find_vertex(const struct hive_log *h, const struct json *id, struct error *e)
{
	uint32_t number =
	    json_is(id, JSON_NUMBER) ? keyset_find(&h->vertex_ids, id->text, id->len) : KEYSET_NONE;

	if (number < h->vertices.count)
		return &h->vertices.items[number];
	error_fill(e, E_INPUT, "an edge names a vertex that is not listed");
	return NULL;
}

static void
add_flows(struct hive_log *h, const struct vertex *src, struct flow column)
{
	const struct flow flows[] = {{.type = FLOW_CONSUMES, .src = src->table},
	    {.type = FLOW_DERIVES, .src = src->table, .dst = column.dst}};

	for (size_t i = 0; i < COUNT_OF(flows); i++)
		journal_add_flow(&h->journal, flows[i]);
	column.src = src->table;
	column.src_part = src->part;
	if (src->part)
		journal_add_flow(&h->journal, column);
}

static int
trace_target(struct hive_log *h, const struct json *edge, const struct vertex *dst, struct error *e)
{
	const char *type = json_get_text(edge, "edgeType");
	const char *expression = json_get_text(edge, "expression");
	const char *root = h->journal.subjects.items[dst->table].root;
	struct flow column = {.type = FLOW_DERIVES, .dst = dst->table};

	if (!patterns_admit(&h->request->patterns, root))
		return 0;
	if (!h->target || strcmp(root, h->target) < 0)
		h->target = root;
	journal_add_flow(&h->journal,
	    (struct flow){.type = FLOW_PRODUCES, .traits = FLOW_IS_EXACT, .dst = dst->table});
	if (type && text_equal(type, "PREDICATE")) {
		column.traits = FLOW_INDIRECT;
	} else {
		column.dst_part = dst->part;
		if (expression && strlen(expression) <= SQL_MAX_EXPRESSION)
			column.expression =
			    journal_text(&h->journal, secret_masked(&h->arena, expression));
	}
	JSON_EACH(id, json_get(edge, "sources")) {
		const struct vertex *src = find_vertex(h, id, e);

		if (!src)
			return -1;
		if (src->table != KEYSET_NONE)
			add_flows(h, src, column);
	}
	return 0;
}

static int
read_edges(struct hive_log *h, const struct json *edges, struct error *e)
{
	h->target = NULL;
	JSON_EACH(edge, edges) {
		JSON_EACH(id, json_get(edge, "targets")) {
			const struct vertex *dst = find_vertex(h, id, e);

			if (!dst || (dst->part && trace_target(h, edge, dst, e) < 0))
				return -1;
		}
	}
	return 0;
}

/* The alias of a query's column may hold dots, and then looks like a table's column. */
static bool
is_bare_query(const char *shape)
{
	return (text_starts(shape, "select ") || text_starts(shape, "with ") ||
		   text_starts(shape, "from ") || text_starts(shape, "( ")) &&
	    !strstr(shape, " insert ") && !strstr(shape, " merge ");
}

/*
 * A table has one definition, so the newest CREATE or ALTER replaces the last. Any other statement
 * is known by its shape, since several may fill one table.
 */
static int
name_job(struct hive_log *h, const char *database, bool has_time, struct name *job, struct error *e)
{
	const char *shape = buf_text(&h->shape);
	const char *last = "definition";
	const char *names[2];
	struct urn target;

	if (urn_parse(&h->arena, h->target, &target, e) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		buf_clear(&h->text);
		shape_add_name(&h->text, target.parts[i + 1], strlen(target.parts[i + 1]), "DATE");
		names[i] = arena_strdup(&h->arena, buf_text(&h->text));
	}
	if (!has_time || !(text_starts(shape, "create ") || text_starts(shape, "alter "))) {
		/* A name without a database means another table in each. */
		buf_clear(&h->text);
		shape_add_name(&h->text, database, strlen(database), "?");
		buf_printf(&h->text, " %s", shape);
		last = arena_printf(
		    &h->arena, "%012" PRIx64, hash_bytes(h->text.data, h->text.len) >> 16);
	}
	return name_make(
	    &h->arena, job, e, "job", h->request->source, names[0], names[1], last, NULL);
}

static void
describe_job(struct hive_log *h, uint32_t number, const struct json *line, int64_t time)
{
	struct subject *job = &h->journal.subjects.items[number];
	struct buf *sql = &h->text;

	subject_claim_text(job, CLAIM_NAME, time, strchr(h->target, '.') + 1);
	subject_claim_text(job, CLAIM_KIND, 0, "query");
	subject_claim_text(job, CLAIM_OWNER, time, json_get_text(line, "user"));
	subject_claim_text(job, CLAIM_ENGINE, time, json_get_text(line, "engine"));
	buf_clear(sql);
	json_open_object(sql, NULL);
	json_put_text(sql, "text", journal_mask_sql(&h->arena, json_get_text(line, "queryText")));
	json_put_text(sql, "dialect", "hive");
	json_put_text(sql, "default_source", h->source);
	json_put_text(sql, "default_db", json_get_text(line, "database"));
	json_close_object(sql);
	subject_claim(job, CLAIM_SQL, time, buf_text(sql));
}

/* 0 unless the number is a length of time in those units. */
static int64_t
read_span(const struct json *number, int64_t unit)
{
	double value = json_number(number, 0);

	return value > 0 && value < (double)(INT64_MAX / 4 / unit) ? (int64_t)value * unit : 0;
}

/* The hook runs only after a success. In Hive's test mode it gives no time, and so no run. */
static int
take_run(struct hive_log *h, const struct json *line, struct error *e)
{
	const char *database = json_get_text(line, "database");
	const char *query = json_get_text(line, "queryText");
	int64_t started = read_span(json_get(line, "timestamp"), TIMESTAMP_SECOND);
	int64_t ended = started ? started + read_span(json_get(line, "duration"), MILLISECOND) : 0;
	const char *id = arena_printf(&h->arena, "%" PRId64 "-%06" PRIx64,
	    started / TIMESTAMP_SECOND, hash_bytes(query, strlen(query)) & RUN_ID_MASK);
	const char *root = NULL;
	struct name name;

	if (name_job(h, database ? database : "", started != 0, &name, e) < 0 ||
	    (started && !(root = journal_run_root(&h->arena, name.root, id, e))))
		return -1;
	uint32_t job = journal_named(&h->journal, name.root);
	struct journal_run *run = journal_event(&h->journal, job, root, RUN_SUCCESS, ended);

	run->started = started;
	journal_take_flows(&h->journal, run);
	describe_job(h, job, line, ended);
	return 0;
}

static int
take_statement(struct hive_log *h, const char *text, size_t len, struct error *e)
{
	const struct json *line = json_parse(&h->arena, text, len, e);
	const char *query = json_get_text(line, "queryText");

	if (!line && text_valid_len(text, len) < len) {
		error_fill(e, E_INPUT, "the lineage is not UTF-8");
		return error_hint(e, "name the log's encoding, such as GBK, with --encoding");
	}
	if (!line)
		return error_wrap(e, "the lineage is cut short or damaged");
	if (!query || !json_is(json_get(line, "edges"), JSON_ARRAY))
		return error_set(e, E_INPUT, "the lineage lacks its queryText or edges");
	h->statements++;
	buf_clear(&h->shape);
	shape_add_statement(&h->shape, query);
	if (is_bare_query(buf_text(&h->shape)))
		return 0;
	journal_drop_flows(&h->journal);
	if (read_vertices(h, json_get(line, "vertices"), e) < 0 ||
	    read_edges(h, json_get(line, "edges"), e) < 0)
		return -1;
	return h->target ? take_run(h, line, e) : 0;
}

static const char *
find(const char *at, const char *end, const char *text)
{
	return memmem(at, (size_t)(end - at), text, strlen(text));
}

/* Others log a version too. With no logger's name before it, the next member must tell. */
static bool
is_lineage(const char *line, const char *start, const char *end)
{
	return find(line, start, LOGGER) || find(start, end, "\"queryText\":") ||
	    text_starts(start, START "\"1.0\",\"user\":") ||
	    text_starts(start, START "\"1.0\",\"engine\":");
}

/* After a crash, a line that was cut short runs on into the next. */
static void
take_line(struct logs *logs, const struct input *in, const char *line, const char *end)
{
	struct hive_log *h = logs->context;
	const char *start = find(line, end, START);
	struct error why;

	if (!start && find(line, end, LOGGER ": {")) {
		error_fill(&why, E_INPUT, "the lineage is cut short");
		logs_problem(logs, in, in->line_number, "bad_line", &why);
	}
	while (start) {
		const char *next = find(start + 1, end, START);
		const char *stop = next ? next : end;
		const char *brace = memrchr(start, '}', (size_t)(stop - start));

		if (is_lineage(line, start, stop) &&
		    take_statement(h, start, (size_t)((brace ? brace + 1 : stop) - start), &why) <
			0)
			logs_problem(logs, in, in->line_number, "bad_line", &why);
		start = next;
	}
}

/* log4j's JSON layouts hold the lineage in a string. */
static int
unwrap_line(
    struct logs *logs, const struct input *in, const char *text, size_t len, struct error *e)
{
	struct hive_log *h = logs->context;

	if (text[0] != '{' || text_starts(text, START) || !find(text, text + len, ESCAPED_START)) {
		take_line(logs, in, text, text + len);
		return 0;
	}
	const struct json *entry = json_parse(&h->arena, text, len, e);

	JSON_EACH(member, entry)
		if (json_text(member))
			take_line(logs, in, member->text, member->text + member->len);
	return entry ? 0 : error_wrap(e, "the line is cut short or damaged");
}

static int
decode_line(struct logs *logs, const struct input *in, struct error *e)
{
	const struct hive_log *h = logs->context;
	struct buf text = {0};

	if (!h->encoding)
		return unwrap_line(logs, in, in->line, in->len, e);
	int result = recode_to_utf8(&text, in->line, in->len, h->encoding, e);

	if (result == 0)
		result = unwrap_line(logs, in, buf_text(&text), text.len, e);
	buf_free(&text);
	return result;
}

static int
read_log(struct logs *logs, struct input *in, struct error *e)
{
	struct hive_log *h = logs->context;
	struct error why;
	int found;

	in->allows_nul = true;
	while ((found = input_next(in, e)) > 0) {
		const char *end = in->line + in->len;

		if (!find(in->line, end, "\"version") && !find(in->line, end, LOGGER))
			continue;
		arena_reset(&h->arena);
		if (decode_line(logs, in, &why) < 0)
			logs_problem(logs, in, in->line_number, "bad_line", &why);
	}
	return found;
}

/* By default the tables are those of the one metastore that the registry or the store has. */
static int
choose_source(struct hive_log *h, struct error *e)
{
	const struct pull_request *request = h->request;
	const char *chosen = json_get_text(request->options, "default_source");
	struct sources sources = {0};
	int metastores = 0;
	int result = sources_read(&sources, request->store, request->registry, e);

	for (uint32_t i = 0; !chosen && i < keyset_count(&sources.names); i++) {
		if (sources.kinds.items[i] == source_kind_find("hms") &&
		    store_may_use_source(request->store, keyset_key(&sources.names, i), 0)) {
			h->source = arena_strdup(&h->journal.arena, keyset_key(&sources.names, i));
			metastores++;
		}
	}
	const char *kind = sources_kind(&sources, request->source)->name;

	sources_free(&sources);
	if (chosen || !h->source)
		h->source = resolver_source(&h->journal.resolver, chosen ? chosen : "hive");
	if (result < 0)
		return -1;
	if (metastores > 1)
		error_fill(e, E_USAGE, "there are several metastores, and the log names none");
	else if (text_equal(kind, "hms") || text_equal(h->source, request->source))
		error_fill(e, E_USAGE, "the source \"%s\" is that of tables", request->source);
	else
		return 0;
	return error_hint(
	    e, "give the log a --source of its own, and its tables' as --default-source");
}

static void *
open_log(const struct pull_request *request, struct error *e)
{
	const char *encoding = json_get_text(request->options, "encoding");

	if (encoding && recode_to_utf8(&(struct buf){0}, "", 0, encoding, e) < 0)
		return NULL;
	struct hive_log *h = mem_alloc(sizeof *h);

	h->request = request;
	h->encoding = encoding;
	h->journal.resolver.request = request;
	return h;
}

static int
pull_log(void *state, struct batch_writer *out, struct error *e)
{
	struct hive_log *h = state;
	struct logs logs = {
	    .request = h->request, .out = out, .wanted = "file", .read = read_log, .context = h};

	h->journal.resolver.out = out;
	if (choose_source(h, e) < 0 || logs_read(&logs, e) < 0)
		return -1;
	if (h->statements == 0 && h->request->mode == PULL_FULL)
		notice("%s holds no lineage: is %s among hive.exec.post.hooks?",
		    h->request->location, "org.apache.hadoop.hive.ql.hooks." LOGGER);
	return journal_put(&h->journal, e);
}

static void
close_log(void *state)
{
	struct hive_log *h = state;

	journal_free(&h->journal);
	VEC_FREE(&h->vertices);
	keyset_free(&h->vertex_ids);
	buf_free(&h->shape);
	buf_free(&h->text);
	arena_free(&h->arena);
	free(h);
}

static const struct connector_option options[] = {
    {"default_source", OPT_KIND_TEXT, "NAME",
	"hive-lineage: the source of the tables that it names"},
    {"encoding", OPT_KIND_TEXT, "NAME", "hive-lineage: the log's encoding, such as GBK (UTF-8)"},
    {0},
};

const struct connector hive_lineage_connector = {
    .kind = "hive-lineage",
    .modes = PULL_FULL | PULL_INCREMENTAL,
    .reads_store = true,
    .adds_up = true,
    .has_jobs = true,
    .options = options,
    .open = open_log,
    .pull = pull_log,
    .close = close_log,
};
