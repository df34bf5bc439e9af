/* Tells statements apart, and reads the short ones. */
#include "sql/parser.h"

static bool
starts_line(const struct parser *p)
{
	uint32_t gap = p->token[-1].end;

	return memchr(p->text + gap, '\n', p->token->start - gap);
}

/* Whether a line starts here with what can only be a statement, unless a WITH or a FROM leads. */
static bool
at_next_statement(struct parser *p)
{
	bool is_new = (at(p, KW_INSERT) && at_phrase(p, "insert into|overwrite")) ||
	    (at(p, KW_CREATE) &&
		at_phrase(p, "create or? replace? external|temporary? table|view")) ||
	    (at(p, KW_DROP) && at_phrase(p, "drop table|view"));

	return is_new && starts_line(p);
}

void
parse_remainder(struct parser *p)
{
	for (advance(p); !at(p, T_END); advance(p)) {
		/* A forgotten semicolon must not hide the next statement. */
		if (at(p, T_BAD) || at_next_statement(p))
			parser_expected(p, "\";\"");
	}
}

const struct token *
parser_find_restart(const struct parser *failed)
{
	struct parser p = *failed;
	bool is_prose = p.failure_at == p.first->start;

	if (p.failure_code != SQL_SYNTAX || p.first->kind == KW_WITH || p.first->kind == KW_FROM)
		return NULL;
	for (p.token = p.first + 1; p.token < p.end;
	     p.token += at(&p, '(') ? p.token->span + 1 : 1) {
		if ((is_prose || p.token->start == p.failure_at) && at_next_statement(&p))
			return p.token;
		if (is_prose ? at(&p, KW_WITH) || at(&p, KW_FROM) : p.token->start > p.failure_at)
			break;
	}
	return NULL;
}

bool
accept_file_option(struct parser *p)
{
	static const char *const options[] = {"character set %v", "fields|columns|lines",
	    "optionally? terminated|enclosed|escaped|starting by %v", "ignore %v lines|rows",
	    "inputformat %s serde %s", NULL};

	return accept_any_phrase(p, options);
}

static struct insert *
become_load(struct parser *p, struct statement *s)
{
	s->kind = STATEMENT_INSERT;
	s->inserts = NEW_NODE(p, struct insert);
	s->inserts->start = s->start;
	s->inserts->table = parse_table_name(p);
	s->inserts->partition = parse_partition(p);
	return s->inserts;
}

/* load = LOAD DATA [LOCAL] (INPATH | INFILE) string [OVERWRITE] INTO TABLE name partition {option}
 */
static void
parse_load(struct parser *p, struct statement *s)
{
	accept_phrase(p, "low_priority|concurrent? local?");
	expect_phrase(p, "inpath|infile");
	parse_string(p);
	bool overwrites = accept_phrase(p, "overwrite");

	accept_phrase(p, "replace|ignore");
	expect_phrase(p, "into table");
	become_load(p, s)->overwrites = overwrites;
	while (accept_file_option(p) || accept_phrase(p, "%p"))
		continue;
	if (take(p, KW_SET))
		parse_assignments(p);
}

/* COPY (name [names] | "(" query ")") (FROM | TO) ..., and Hive's EXPORT TABLE name ... */
static void
parse_copy(struct parser *p, struct statement *s)
{
	if (at(p, '(')) {
		s->kind = STATEMENT_INSERT;
		s->inserts = NEW_NODE(p, struct insert);
		s->inserts->query = parse_subquery(p)->query;
	} else {
		take(p, KW_INTO);
		struct insert *insert = become_load(p, s);

		accept_phrase(p, "%p");
		if (!at(p, KW_FROM)) {
			insert->query = query_of_table(p, insert->table);
			insert->table = (struct table_name){0};
			insert->partition = NULL;
		}
	}
	expect_phrase(p, "from|to");
	parse_remainder(p);
}

static struct from *
parse_targets(struct parser *p)
{
	struct from *first = NULL;
	struct from **tail = &first;

	accept_phrase(p, "if exists");
	do {
		if (p->dialect == SQL_POSTGRES)
			accept_phrase(p, "only");
		*tail = NEW_NODE(p, struct from);
		(*tail)->table = parse_table_name(p);
		tail = &(*tail)->next;
	} while (take(p, ','));
	accept_phrase(p, "on cluster %v");
	return first;
}

/* drop = DROP (TABLE | VIEW | DATABASE) [IF EXISTS] name, ... */
static void
parse_drop(struct parser *p, struct statement *s)
{
	if (accept_phrase(p, "temporary|materialized|foreign|external? table|view")) {
		s->kind = STATEMENT_DROP;
	} else if (accept_phrase(p, "database|schema|namespace")) {
		s->kind = STATEMENT_DROP_DATABASE;
	} else {
		parse_other_object(p);
		return;
	}
	s->if_exists = at_phrase(p, "if exists");
	s->targets = parse_targets(p);
	accept_phrase(p, "purge|cascade|restrict|sync|force? no? delay?");
}

/* truncate = TRUNCATE [TABLE] name, ... [partition] */
static void
parse_truncate(struct parser *p, struct statement *s)
{
	take(p, KW_TABLE);
	s->targets = parse_targets(p);
	if (!accept_phrase(p, "partition|columns %p"))
		s->kind = STATEMENT_TRUNCATE;
	accept_phrase(p, "columns %p");
	accept_phrase(p, "restart|continue identity");
	accept_phrase(p, "cascade|restrict|force|sync");
}

/* use = USE [CATALOG | DATABASE | SCHEMA] name */
static void
parse_use(struct parser *p, struct statement *s)
{
	s->kind = STATEMENT_USE;
	if (token_is_name(p->token + 1)) {
		if (at_phrase(p, "modules")) {
			s->kind = STATEMENT_NONE;
			parse_remainder(p);
			return;
		}
		if (accept_phrase(p, "catalog"))
			s->kind = STATEMENT_USE_CATALOG;
		accept_phrase(p, "database|schema|namespace");
	}
	s->table = parse_table_name(p);
}

/* Spark's CACHE TABLE name [AS] query makes a temporary view. */
static void
parse_cache(struct parser *p, struct statement *s)
{
	s->table = parse_table_name(p);
	s->create = NEW_NODE(p, struct create);
	s->create->kind = SQL_DECLARED_VIEW;
	s->create->is_temporary = true;
	parse_definition(p, s->create);
	if (s->create->query)
		s->kind = STATEMENT_CREATE;
}

/* SELECT ... INTO makes a table, or writes a file. */
static void
follow_into(struct parser *p, struct statement *s)
{
	if (p->into.table) {
		s->kind = STATEMENT_CREATE;
		s->table = p->into;
		s->create = NEW_NODE(p, struct create);
		s->create->is_temporary = p->into_is_temporary;
		s->create->query = s->query;
	} else if (p->into_is_elsewhere) {
		s->kind = STATEMENT_INSERT;
		s->inserts = NEW_NODE(p, struct insert);
		s->inserts->query = s->query;
	}
}

/* [with] (insert | update | delete | merge | FROM ... | query) */
static void
parse_data_statement(struct parser *p, struct statement *s)
{
	s->with = parse_with(p);
	if (take(p, KW_FROM)) {
		parse_from_first(p, s);
	} else if (!parse_write(p, s)) {
		s->kind = STATEMENT_QUERY;
		s->query = parse_query(p);
		follow_into(p, s);
	}
}

static bool
accept_other_statement(struct parser *p, struct statement *s)
{
	static const char without_lineage[] =
	    "show|describe|desc|analyze|analyse|msck|repair|refresh|grant|revoke|deny|begin|start|"
	    "commit|rollback|end|abort|savepoint|release|lock|unlock|uncache|cache|clear|comment|"
	    "optimize|vacuum|reindex|flush|reload|kill|system|load|unload|discard|deallocate|check|"
	    "checksum|attach|detach|invalidate|compute|exit|quit|listen|notify|cluster|stop|remove";

	if (accept_phrase(p, "load data"))
		parse_load(p, s);
	else if (accept_phrase(p, "copy") || accept_phrase(p, "export table") ||
	    accept_phrase(p, "import external? table"))
		parse_copy(p, s);
	else if (accept_phrase(p, "truncate"))
		parse_truncate(p, s);
	else if (accept_phrase(p, "cache lazy? table"))
		parse_cache(p, s);
	else if (at_phrase(p, "rename|exchange"))
		parse_rename(p, s);
	else if (at_phrase(p, "comment on"))
		parse_comment(p, s);
	else if (at_phrase(p, "explain"))
		p->token = p->end;
	else if (at_phrase(p, without_lineage))
		parse_remainder(p);
	else
		return false;
	return true;
}

static void
parse_any_statement(struct parser *p, struct statement *s)
{
	if (take(p, KW_CREATE) || (peek(p, 1) == KW_TABLE && take(p, KW_REPLACE))) {
		parse_create(p, s);
	} else if (take(p, KW_ALTER)) {
		parse_alter(p, s);
	} else if (take(p, KW_DROP)) {
		parse_drop(p, s);
	} else if (take(p, KW_USE)) {
		parse_use(p, s);
	} else if (at(p, '(') || token_starts_query(p->token) ||
	    at_phrase(p, "insert|update|delete|merge|replace|upsert|map|reduce")) {
		parse_data_statement(p, s);
	} else if (at_phrase(p, "call|do|execute|prepare|declare|source|import|delimiter")) {
		s->kind = STATEMENT_UNSUPPORTED;
		p->token = p->end;
	} else if (!at(p, T_END) && !accept_other_statement(p, s)) {
		parser_expected(p, "a statement");
	}
}

struct statement *
parse_statement(struct parser *p)
{
	struct statement *s = NEW_NODE(p, struct statement);

	s->start = p->token->start;
	while (accept_fragment(p))
		continue;
	/* Flink's statement sets only group INSERTs. */
	if (!accept_phrase(p, "execute? statement set begin") && at_phrase(p, "execute insert"))
		advance(p);
	/* So do Spark's blocks, whose first statement follows BEGIN at once. */
	if (at_phrase(p, "begin atomic? insert|update|delete|merge|create|with|select|drop"))
		accept_phrase(p, "begin atomic?");
	parse_any_statement(p, s);
	if (!at(p, T_END))
		parser_expected(p, "the end of the statement");
	return s;
}
