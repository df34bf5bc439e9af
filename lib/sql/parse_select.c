/* One SELECT, from its list to its HAVING. */
#include <ctype.h>

#include "sql/parser.h"

/* DuckDB's name ":" expr */
static struct expr *
parse_prefix_alias(struct parser *p)
{
	struct expr *alias = expr_new(p, EXPR_ALIAS, p->token->start);

	alias->name = parse_name(p);
	advance(p);
	alias->args = parse_expr(p);
	return expr_finish(p, alias);
}

/* item = ("*" | expr) [[AS] name | AS "(" names ")"] */
struct expr *
parse_select_item(struct parser *p)
{
	if (at(p, '*'))
		return parse_star(p, NULL);
	if (p->dialect == SQL_DUCKDB && peek(p, 1) == ':' && token_is_name(p->token))
		return parse_prefix_alias(p);
	struct expr *x = parse_expr(p);
	bool has_as = take(p, KW_AS);
	bool takes_string = p->dialect == SQL_MYSQL || dialect_is_hive_like(p->dialect);

	if (!has_as && !parser_at_alias(p) && !(at(p, T_STRING) && takes_string) &&
	    !(at(p, T_NUMBER) && char_is_letter(p->text[p->token->end - 1])))
		return x;
	struct expr *alias = expr_new(p, EXPR_ALIAS, x->start);

	alias->args = x;
	if (at(p, KW_FROM) && p->dialect != SQL_POSTGRES && peek(p, 1) != ',' &&
	    peek(p, 1) != KW_FROM)
		parser_expected(p, "an alias");
	if (at(p, '('))
		alias->extras = parse_name_list(p);
	else
		alias->name = parse_label(p);
	return expr_finish(p, alias);
}

struct expr *
parse_select_items(struct parser *p)
{
	struct expr *first = parse_select_item(p);

	for (struct expr *last = first; take(p, ','); last = last->next) {
		if ((at(p, KW_FROM) && p->dialect == SQL_CLICKHOUSE) || parser_at_list_end(p))
			break;
		last->next = parse_select_item(p);
	}
	return first;
}

bool
accept_row_format(struct parser *p)
{
	static const char *const delimiters[] = {"fields|lines terminated by %s", "escaped by %s",
	    "collection items terminated by %s", "map keys terminated by %s", "null defined as %s",
	    NULL};

	if (!take_pair(p, KW_ROW, KW_FORMAT))
		return false;
	if (accept_phrase(p, "serde %s")) {
		accept_phrase(p, "with serdeproperties %p");
		return true;
	}
	expect_phrase(p, "delimited");
	while (accept_any_phrase(p, delimiters))
		continue;
	return true;
}

/* outputs = ["("] name [type [COMMENT string]], ... [")"] */
static struct expr *
parse_script_outputs(struct parser *p)
{
	struct expr *first = NULL;
	struct expr **tail = &first;
	bool is_enclosed = take(p, '(');

	do {
		struct expr *x = expr_new(p, EXPR_NAME, p->token->start);

		x->name = parse_name(p);
		tail = expr_append(tail, expr_finish(p, x));
		if (parser_at_alias(p) || at(p, KW_MAP)) {
			if (!at_phrase(p, "row|recordreader"))
				parse_type(p);
			accept_phrase(p, "comment %s");
		}
	} while (take(p, ','));
	if (is_enclosed)
		expect(p, ')');
	return first;
}

/* script = [format] [RECORDWRITER string] USING string [AS outputs] [format] [RECORDREADER string]
 */
static void
parse_script(struct parser *p, struct select *select)
{
	select->is_transform = true;
	accept_row_format(p);
	accept_phrase(p, "recordwriter %s");
	expect(p, KW_USING);
	parse_string(p);
	if (take(p, KW_AS))
		select->outputs = parse_script_outputs(p);
	accept_row_format(p);
	accept_phrase(p, "recordreader %s");
}

static struct expr *
parse_script_inputs(struct parser *p)
{
	struct expr *first = NULL;
	struct expr **tail = &first;

	do
		tail = expr_append(tail, at(p, '*') ? parse_star(p, NULL) : parse_expr(p));
	while (take(p, ','));
	return first;
}

/* Whether TRANSFORM runs a script, and is not the function of arrays. */
static bool
at_transform(const struct parser *p)
{
	if (!at(p, KW_TRANSFORM) || peek(p, 1) != '(')
		return false;
	const struct token *after = p->token + p->token[1].span + 2;

	return after->kind == KW_USING || (after->kind == KW_ROW && after[1].kind == KW_FORMAT) ||
	    (token_has_word(after) && word_is(after->word, "recordwriter"));
}

static void
parse_quantifier(struct parser *p, struct select *select)
{
	static const char mysql_options[] =
	    "distinctrow|high_priority|straight_join|sql_small_result|sql_big_result|"
	    "sql_buffer_result|sql_cache|sql_no_cache|sql_calc_found_rows";

	if (at(p, KW_ALL) && peek(p, 1) != ',' && peek(p, 1) != '.' && peek(p, 1) != KW_AS &&
	    peek(p, 1) != KW_FROM)
		advance(p);
	if (take(p, KW_DISTINCT) && take_pair(p, KW_ON, '(')) {
		select->groups = parse_expr_list(p);
		expect(p, ')');
	}
	while (p->dialect == SQL_MYSQL && accept_phrase(p, mysql_options))
		continue;
	if (peek(p, 1) == T_NUMBER && (p->dialect == SQL_CLICKHOUSE || p->dialect == SQL_SNOWFLAKE))
		accept_phrase(p, "top %v");
	if (p->dialect == SQL_BIGQUERY)
		accept_phrase(p, "as struct|value");
}

/* head = SELECT [quantifier] items | SELECT TRANSFORM (inputs) script | (MAP | REDUCE) inputs
 * script */
static void
parse_head(struct parser *p, struct select *select)
{
	if (take(p, KW_MAP) || take(p, KW_REDUCE)) {
		select->items = parse_script_inputs(p);
		parse_script(p, select);
		return;
	}
	expect(p, KW_SELECT);
	parse_quantifier(p, select);
	if (at_transform(p)) {
		p->token += 2;
		select->items = at(p, ')') ? NULL : parse_script_inputs(p);
		expect(p, ')');
		parse_script(p, select);
	} else if (!at(p, KW_FROM) || p->dialect != SQL_POSTGRES) {
		select->items = parse_select_items(p);
	}
}

/* into = INTO (OUTFILE string {option} | variables | [TEMP] [TABLE] name) */
void
parse_into(struct parser *p)
{
	advance(p);
	p->into_is_elsewhere = at(p, T_PARAMETER) || at_phrase(p, "outfile|dumpfile %s");
	if (accept_phrase(p, "outfile|dumpfile %s")) {
		while (accept_file_option(p))
			continue;
	} else if (p->into_is_elsewhere) {
		parse_expr_list(p);
	} else {
		p->into_is_temporary = accept_phrase(p, "temp|temporary");
		accept_phrase(p, "unlogged? table?");
		p->into = parse_table_name(p);
	}
}

/* groups = (expr | GROUPING SETS "(" groups ")"), ... ROLLUP and CUBE read as calls. */
static struct expr *
parse_groups(struct parser *p)
{
	struct expr *first = NULL;
	struct expr **tail = &first;

	parser_descend(p);
	do {
		if (at(p, KW_GROUPING) && accept_phrase(p, "grouping sets (")) {
			tail = expr_append(tail, parse_groups(p));
			expect(p, ')');
		} else {
			tail = expr_append(tail, parse_expr(p));
		}
		while (at(p, KW_WITH) && accept_phrase(p, "with rollup|cube|totals"))
			continue;
		if (!take(p, KW_ASC))
			take(p, KW_DESC);
	} while ((take(p, ',') && !parser_at_list_end(p)) || at(p, KW_GROUPING));
	p->depth--;
	return first;
}

static void
parse_group_by(struct parser *p, struct select *select)
{
	if ((at(p, KW_ALL) || (p->dialect == SQL_TRINO && at_phrase(p, "auto"))) &&
	    (peek(p, 1) == T_END || peek(p, 1) == ')' ||
		token_has_trait(
		    p->token + 1, WORD_RESERVED | WORD_CLAUSE | WORD_CLICKHOUSE_CLAUSE))) {
		advance(p);
		select->groups_by_all = true;
		return;
	}
	if (!take(p, KW_ALL))
		take(p, KW_DISTINCT);
	expr_append(&select->groups, parse_groups(p));
}

/* WINDOW name AS window, ... Each becomes an alias of its window. */
void
parse_window_clause(struct parser *p, struct select *select)
{
	struct expr **tail = &select->windows;

	advance(p);
	do {
		struct expr *x = expr_new(p, EXPR_ALIAS, p->token->start);

		x->name = parse_name(p);
		expect(p, KW_AS);
		x->args = parse_window(p);
		tail = expr_append(tail, x);
	} while (take(p, ','));
}

bool
accept_fragment(struct parser *p)
{
	if (!at(p, T_VARIABLE))
		return false;
	p->fragment = advance(p);
	return true;
}

static const struct expr *
find_variable_test(const struct expr *x)
{
	const struct expr *found = x->kind == EXPR_VARIABLE ? x : NULL;

	if (x->kind == EXPR_OPERATOR && (x->op == KW_AND || x->op == KW_OR || x->op == KW_NOT))
		for (const struct expr *test = x->args; test && !found; test = test->next)
			found = find_variable_test(test);
	return found;
}

/* PostgreSQL's $1 and ClickHouse's {name:Type} can only be values. */
static bool
is_parameter(const char *variable)
{
	return variable[0] == '$' ? isdigit((unsigned char)variable[1]) != 0
				  : variable[1] != '{' && strchr(variable, ':');
}

/* A variable that stands for a whole test may name any column. */
struct expr *
parse_predicate(struct parser *p)
{
	const struct token *token = p->token;
	struct expr *predicate = parse_expr(p);
	const struct expr *variable = find_variable_test(predicate);

	for (; variable && token < p->token && token->start < variable->end; token++)
		if (token->kind == T_VARIABLE && token->start >= variable->start &&
		    !is_parameter(token->word->text))
			p->fragment = token;
	return predicate;
}

/* A condition, which a variable may lengthen: WHERE a = 1 ${more} AND b = 2 */
static struct expr *
parse_condition(struct parser *p)
{
	struct expr *first = parse_predicate(p);
	struct expr **tail = &first->next;

	while (accept_fragment(p)) {
		if (take(p, KW_AND) || take(p, KW_OR))
			tail = expr_append(tail, parse_expr(p));
	}
	return first;
}

struct sql_query *
parse_select(struct parser *p, struct from *from)
{
	if (from && (at(p, T_PIPE) || (p->dialect == SQL_SPARK && (at(p, ')') || at(p, T_END)))))
		return query_of_from(p, from);
	struct sql_query *q = NEW_NODE(p, struct sql_query);
	struct select *select = NEW_NODE(p, struct select);

	q->start = p->token->start;
	q->select = select;
	select->from = from;
	if (from && p->dialect == SQL_DUCKDB && !at(p, KW_SELECT))
		select->items = query_of_from(p, from)->select->items;
	else
		parse_head(p, select);
	if (at(p, KW_INTO))
		parse_into(p);
	if (!from && take(p, KW_FROM))
		select->from = parse_from(p);
	while (accept_fragment(p))
		continue;
	select->lateral_views = parse_lateral_views(p);
	if (take(p, KW_PREWHERE))
		select->filters = parse_condition(p);
	if (take(p, KW_WHERE))
		expr_append(&select->filters, parse_condition(p));
	if (p->dialect == SQL_SNOWFLAKE)
		parse_hierarchy(p, select);
	if (take_pair(p, KW_GROUP, KW_BY))
		parse_group_by(p, select);
	if (take(p, KW_HAVING))
		select->late_filters = parse_condition(p);
	if (at(p, KW_WINDOW))
		parse_window_clause(p, select);
	if (take(p, KW_QUALIFY))
		expr_append(&select->late_filters, parse_condition(p));
	if (p->dialect == SQL_BIGQUERY && at(p, KW_WINDOW))
		parse_window_clause(p, select);
	return q;
}
