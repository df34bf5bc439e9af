/* CREATE TABLE and CREATE VIEW. */
#include "base/text.h"
#include "sql/parser.h"

static void
note_property(struct create *create, const char *key, const char *value)
{
	if (text_equal(key, "connector") || text_equal(key, "connector.type"))
		create->connector = value;
	else if (text_equal(key, "topic") || text_equal(key, "connector.topic"))
		create->topic = value;
	else if (strstr(key, "bootstrap.servers"))
		create->servers = value;
	else if (text_equal(key, "comment") && !create->comment)
		create->comment = value;
	else if (text_equal(key, "external_location") || text_equal(key, "path"))
		create->location = value;
	else if (text_equal(key, "lifecycle"))
		create->lifecycle = value;
	else if (text_equal(key, "url") || text_equal(key, "jdbc-url") ||
	    text_equal(key, "connector.url"))
		create->remote.url = value;
	else if (text_equal(key, "hostname") || text_equal(key, "fenodes"))
		create->remote.host = value;
	else if (text_equal(key, "port"))
		create->remote.port = value;
	else if (text_equal(key, "database-name"))
		create->remote.database = value;
	else if (text_equal(key, "schema-name"))
		create->remote.schema = value;
	else if (text_equal(key, "table-name") || text_equal(key, "dbtable") ||
	    text_equal(key, "table.identifier") || text_equal(key, "connector.table"))
		create->remote.table = value;
}

/* properties = "(" key [["="] expr], ... ")" */
void
parse_properties(struct parser *p, struct create *create)
{
	expect(p, '(');
	while (!at(p, ')') && !at(p, T_END)) {
		const struct word *key = parse_label(p)->lower;

		while (take(p, '.'))
			key = parse_label(p)->lower;
		take(p, '=');
		if (at(p, T_STRING))
			note_property(create, key->text, parse_string(p));
		if (!at(p, ',') && !at(p, ')'))
			parse_expr(p);
		if (!take(p, ','))
			break;
	}
	expect(p, ')');
}

/* keys = "(" (name [type] [COMMENT string] | transform "(" ... ")"), ... ")" */
static struct column_def *
parse_partition_keys(struct parser *p)
{
	struct column_def *first = NULL;
	struct column_def **tail = &first;

	expect(p, '(');
	do {
		if (accept_phrase(p, "%n %p"))
			continue;
		*tail = parse_column_def(p);
		tail = &(*tail)->next;
	} while (take(p, ','));
	expect(p, ')');
	return first;
}

static bool
accept_plain_option(struct parser *p)
{
	static const char *const options[] = {/* Hive and Spark */
	    "clustered|distributed|sorted by|on %p", "into %v buckets", "skewed by %p on %p",
	    "stored as directories", "stored as inputformat %s outputformat %s",
	    "inputdriver|outputdriver %s", "stored by %v", "with serdeproperties %p",
	    "partitioned by spec %p", "disable|enable rewrite", "cluster by %p",
	    "with schema binding|compensation|evolution", "with schema type evolution",
	    "write locally? ordered by %p", "default collation %n",
	    /* Trino and Flink */
	    "security definer|invoker", "with no? data", "grace period interval %s %n",
	    "distributed by hash|range? %p", "distributed? into|buckets %v buckets?",
	    "freshness = interval %s %n", "when stale inline|fail",
	    /* ClickHouse */
	    "on cluster %v", "populate|empty", "uuid %s", "refresh every|after %v %n", "append",
	    "offset %v %n", "randomize for %v %n", "depends on %n", "sql security %n",
	    /* PostgreSQL */
	    "inherits %p", "without oids", "on commit preserve|delete rows", "on commit drop",
	    "with cascaded|local? check option", "server %n", "distributed randomly|replicated",
	    "for values in|with %p", "for values from %p to %p", "with no schema binding",
	    "compound|interleaved? distkey|sortkey %p", "diststyle %n", "backup yes|no",
	    /* Snowflake */
	    "copy grants", "with? tag %p", "with? row access policy %n on %p",
	    /* MySQL */
	    "default? character set =? %v", "default? charset|collate =? %v", "tablespace %n",
	    "data|index directory =? %s", "partitions|subpartitions %v", "ignore|replace",
	    "duplicate|unique|aggregate key %p", NULL};

	/* MySQL's engines add options of their own. Hive scripts hold its DDL at times. */
	return accept_any_phrase(p, options) ||
	    (!at_phrase(p, "engine") && accept_phrase(p, "%n = %v"));
}

static bool
accept_storage(struct parser *p, struct create *create)
{
	if (accept_phrase(p, "stored as") || take(p, KW_USING) || accept_phrase(p, "engine =?")) {
		do
			create->format = parse_label(p)->lower->text;
		while (take(p, '.'));
		if (p->dialect == SQL_CLICKHOUSE)
			accept_phrase(p, "%p");
	} else if (accept_phrase(p, "location")) {
		create->location = parse_string(p);
	} else if (accept_phrase(p, "lifecycle")) {
		create->lifecycle = at(p, T_NUMBER) ? parse_label(p)->text : NULL;
		if (!create->lifecycle)
			expect_phrase(p, "%v");
	} else if (accept_phrase(p, "tblproperties|options|properties") ||
	    (peek(p, 1) == '(' && take(p, KW_WITH))) {
		parse_properties(p, create);
	} else {
		return accept_row_format(p);
	}
	return true;
}

/* ClickHouse's keys and TTL, and the partitioning of MySQL and PostgreSQL. */
static bool
accept_layout(struct parser *p)
{
	if (accept_phrase(p, "partition|subpartition by linear? range|list|hash|key columns? %p")) {
		accept_phrase(p, "partitions %v");
		if (!token_starts_query(p->token))
			accept_phrase(p, "%p");
	} else if (accept_phrase(p, "partition|order|sample by") ||
	    accept_phrase(p, "primary key")) {
		parse_sort_list(p);
	} else if (p->dialect == SQL_BIGQUERY && take_pair(p, KW_CLUSTER, KW_BY)) {
		parse_expr_list(p);
	} else if (accept_phrase(p, "ttl")) {
		do {
			parse_expr(p);
			accept_phrase(p, "to disk|volume %s");
			take(p, KW_DELETE);
			if (take(p, KW_WHERE))
				parse_expr(p);
		} while (take(p, ','));
	} else {
		return accept_settings(p);
	}
	return true;
}

bool
accept_table_option(struct parser *p, struct create *create)
{
	if (!token_has_word(p->token) || token_has_trait(p->token, WORD_RESERVED))
		return at_phrase(p, "on|into|when") && accept_plain_option(p);
	if (accept_phrase(p, "comment =?")) {
		create->comment = parse_string(p);
	} else if (at_phrase(p, "partitioned by|on (")) {
		p->token += 2;
		create->keys = parse_partition_keys(p);
	} else {
		return accept_plain_option(p) || accept_storage(p, create) || accept_layout(p);
	}
	return true;
}

/* A clause that names another table. */
static bool
accept_other_table(struct parser *p, struct create *create)
{
	if (accept_phrase(p, "like file %n %s"))
		return true;
	if (take(p, KW_LIKE) || accept_phrase(p, "partition of")) {
		create->like = parse_table_name(p);
		accept_phrase(p, "default");
		if (at_phrase(p, "( including|excluding|overwriting"))
			expect_phrase(p, "%p");
	} else if (accept_phrase(p, "shallow|deep? clone as?")) {
		create->query = query_of_table(p, parse_table_name(p));
	} else if (take(p, KW_TO)) {
		create->to = parse_table_name(p);
	} else if (p->dialect == SQL_CLICKHOUSE && at(p, KW_AS) &&
	    !token_starts_query(p->token + 1)) {
		advance(p);
		if (!accept_phrase(p, "%n %p"))
			create->like = parse_table_name(p);
	} else {
		return false;
	}
	return true;
}

static bool
accept_query(struct parser *p, struct create *create)
{
	if (create->query || (!take(p, KW_AS) && !token_starts_query(p->token)))
		return false;
	create->query_start = p->token->start;
	create->query = parse_query(p);
	create->query_end = parser_offset(p);
	return true;
}

/* definition = {"(" columns ")" | option | LIKE name | [AS] query} */
void
parse_definition(struct parser *p, struct create *create)
{
	do {
		if (at(p, '(') && !create->columns && !token_starts_query(p->token))
			create->columns = parse_column_defs(p, &create->like);
	} while (accept_table_option(p, create) || accept_other_table(p, create) ||
	    accept_query(p, create) || (p->dialect == SQL_MYSQL && take(p, ',')));
}

static bool
accept_modifier(struct parser *p, struct create *create)
{
	static const char *const plain[] = {"or replace|alter|refresh",
	    "global|local|unlogged|transactional|managed|live|foreign",
	    "transient|volatile|secure|dynamic|iceberg", "algorithm = %n", "sql security %n",
	    "definer = %v %p?", "@ %v", NULL};

	if (accept_phrase(p, "temporary|temp"))
		create->is_temporary = true;
	else if (accept_phrase(p, "recursive"))
		create->is_recursive = true;
	else if (accept_phrase(p, "external"))
		create->kind = SQL_DECLARED_EXTERNAL_TABLE;
	else if (accept_phrase(p, "materialized"))
		create->kind = SQL_DECLARED_MATERIALIZED_VIEW;
	else
		return take(p, T_PARAMETER) || accept_any_phrase(p, plain);
	return true;
}

static const char with_bodies[] = "procedure|trigger|event|rule";

void
parse_other_object(struct parser *p)
{
	static const char plain[] =
	    "database|schema|catalog|function|macro|index|unique|fulltext|spatial|role|user|"
	    "sequence|extension|type|domain|system|connector|remote|resource|pool|scheduled|server|"
	    "statistics|policy|tablespace|aggregate|namespace|dictionary|publication|cast|collation|"
	    "temporary|temp|group|mapping|plan|application|subscription|owned|default|operator|"
	    "routine|foreign|text|language|conversion|access|quota|row|settings|named|session|"
	    "instance|variable|model|prepare|stats|incremental|logfile|undo|large";

	if (at_phrase(p, plain) || at_phrase(p, with_bodies))
		parse_remainder(p);
	else
		parser_expected(p, "TABLE, VIEW or another kind of object");
}

/* A recursive view is a query of a recursive CTE that has the view's name and columns. */
static struct sql_query *
query_of_recursion(struct parser *p, const struct statement *s)
{
	struct table_name name = {.table = s->table.table, .start = s->table.start};
	struct sql_query *q = query_of_table(p, name);
	struct cte *cte = NEW_NODE(p, struct cte);
	struct expr **tail = &cte->columns;

	*cte = (struct cte){.name = name.table, .query = s->create->query, .is_recursive = true};
	LIST_EACH(def, s->create->columns) {
		struct expr *column = expr_new(p, EXPR_NAME, name.start);

		column->name = def->name;
		tail = expr_append(tail, column);
	}
	q->with.ctes = cte;
	return q;
}

/* create = CREATE {modifier} (TABLE | VIEW) [IF NOT EXISTS] name definition */
void
parse_create(struct parser *p, struct statement *s)
{
	struct create *create = NEW_NODE(p, struct create);

	while (!at(p, KW_TABLE) && accept_modifier(p, create))
		continue;
	if (at_phrase(p, with_bodies)) {
		s->kind = STATEMENT_UNSUPPORTED;
		p->token = p->end;
		return;
	}
	if (!at(p, KW_TABLE) && !at(p, KW_VIEW)) {
		parse_other_object(p);
		return;
	}
	if (advance(p)->kind == KW_VIEW && create->kind != SQL_DECLARED_MATERIALIZED_VIEW)
		create->kind = SQL_DECLARED_VIEW;
	create->if_not_exists = accept_phrase(p, "if not exists");
	s->kind = STATEMENT_CREATE;
	s->create = create;
	s->table = parse_table_name(p);
	parse_definition(p, create);
	if (create->is_recursive && create->query)
		create->query = query_of_recursion(p, s);
}
