/* One item of a FROM clause: a table, a subquery, a function, and what reshapes them. */
#include "sql/parser.h"

static bool
accept_table_modifier(struct parser *p)
{
	static const char *const modifiers[] = {"tablesample %n? %p", "repeatable %p",
	    "use|force|ignore index|key for? join|order|group? by? %p", "partition %p", "with %p",
	    NULL};

	if (take(p, T_PARAMETER)) /* Delta's table@v3 */
		return true;
	if (!token_has_word(p->token) || token_has_trait(p->token, WORD_RESERVED))
		return false;
	if (p->dialect == SQL_CLICKHOUSE && take(p, KW_FINAL))
		return true;
	if (peek(p, 1) == ',' || peek(p, 1) == KW_WHERE || peek(p, 1) == KW_ON)
		return false;
	if ((p->dialect == SQL_CLICKHOUSE && take(p, KW_SAMPLE)) ||
	    accept_phrase(p, "for? system_time|system_version|timestamp|version as of")) {
		parse_arithmetic(p);
		if (p->dialect == SQL_CLICKHOUSE && take(p, KW_OFFSET))
			parse_arithmetic(p);
		return true;
	}
	return accept_any_phrase(p, modifiers);
}

static void
parse_table_modifiers(struct parser *p, struct from *from)
{
	while (accept_warehouse_modifier(p, from) || accept_table_modifier(p))
		continue;
}

/* "(" name [type], ... ")" */
static struct expr *
parse_column_aliases(struct parser *p)
{
	struct expr *first = NULL;
	struct expr **tail = &first;

	expect(p, '(');
	do {
		struct expr *x = expr_new(p, EXPR_NAME, p->token->start);

		x->name = parse_label(p);
		tail = expr_append(tail, expr_finish(p, x));
		if (token_is_name(p->token))
			parse_type(p);
	} while (take(p, ','));
	expect(p, ')');
	return first;
}

/* alias = [[AS] name ["(" names ")"]] */
static void
parse_from_alias(struct parser *p, struct from *from)
{
	if (take(p, KW_AS)) {
		if (!at(p, '('))
			from->alias = parse_name(p);
	} else if (parser_at_alias(p) || at(p, T_NUMBER)) {
		from->alias = parse_name(p);
	} else {
		return;
	}
	if (at(p, '(') && !token_starts_query(p->token))
		from->column_aliases = parse_column_aliases(p);
}

static bool
at_window_function(struct parser *p)
{
	return at_phrase(p, "tumble|hop|cumulate|session (") &&
	    (peek(p, 2) == KW_TABLE || peek(p, 2) == '(' || peek(p, 3) == T_NAMES);
}

static void
parse_window_argument(struct parser *p, struct from *from)
{
	if (peek(p, 1) == T_NAMES)
		p->token += 2;
	if (accept_phrase(p, "descriptor")) {
		from->exprs = parse_name_list(p);
	} else if (take(p, KW_TABLE) || (at(p, '(') && token_starts_query(p->token))) {
		from->inner = parse_from_item(p);
		if (take_pair(p, KW_PARTITION, KW_BY))
			from->keys = parse_expr(p);
	} else {
		parse_expr(p);
	}
}

/* Flink's TUMBLE "(" TABLE name "," DESCRIPTOR "(" name ")" "," interval ")", and its like */
static void
parse_window_function(struct parser *p, struct from *from)
{
	from->kind = FROM_WINDOW;
	p->token += 2;
	do
		parse_window_argument(p, from);
	while (take(p, ','));
	if (!from->inner)
		parser_expected(p, "TABLE");
	expect(p, ')');
}

/* The names that the COLUMNS of JSON_TABLE or XMLTABLE define, at any depth of NESTED PATH. */
static struct expr *
parse_column_list(struct parser *p)
{
	struct expr *first = NULL;
	struct expr **tail = &first;

	parser_descend(p);
	do {
		if (accept_phrase(p, "nested path? %s")) {
			accept_phrase(p, "as %n");
			expect_phrase(p, "columns (");
			tail = expr_append(tail, parse_column_list(p));
			expect(p, ')');
			continue;
		}
		struct expr *x = expr_new(p, EXPR_NAME, p->token->start);

		x->name = parse_label(p);
		tail = expr_append(tail, expr_finish(p, x));
		parse_item_remainder(p);
	} while (take(p, ','));
	p->depth--;
	return first;
}

/* JSON_TABLE "(" expr "," path COLUMNS "(" columns ")" ")" */
static void
parse_json_table(struct parser *p, struct from *from)
{
	from->exprs = expr_new(p, EXPR_CALL, p->token->start);
	from->exprs->name = advance(p)->word;
	expect(p, '(');
	from->exprs->args = parse_expr_list(p);
	accept_phrase(p, "as %n");
	expect_phrase(p, "columns (");
	from->column_aliases = parse_column_list(p);
	expect(p, ')');
	accept_phrase(p, "error|empty on error");
	expect(p, ')');
	expr_finish(p, from->exprs);
}

/* XMLTABLE "(" path PASSING expr COLUMNS columns ")" */
static void
parse_xml_table(struct parser *p, struct from *from)
{
	from->exprs = expr_new(p, EXPR_CALL, p->token->start);
	from->exprs->name = advance(p)->word;
	expect(p, '(');
	accept_phrase(p, "xmlnamespaces %p ,");
	parse_expr(p);
	expect_phrase(p, "passing");
	accept_phrase(p, "by ref|value");
	from->exprs->args = parse_expr(p);
	accept_phrase(p, "by ref|value");
	expect_phrase(p, "columns");
	from->column_aliases = parse_column_list(p);
	expect(p, ')');
	expr_finish(p, from->exprs);
}

/* A name or a string, in its own letter case. */
static const struct word *
parse_cluster_name(struct parser *p, struct table_name *name)
{
	name->has_variable |= at(p, T_VARIABLE);
	const char *text = at(p, T_STRING) ? parse_string(p) : parse_name(p)->text;
	const char *dot = strchr(text, '.');

	name->has_variable |= strpbrk(text, "${") != NULL;
	if (dot)
		name->db = word_exact(p->lexicon, text, (size_t)(dot - text));
	return word_of(p->lexicon, dot ? dot + 1 : text);
}

/* ClickHouse's cluster "(" name "," (table | db "," table) ["," key] ")" reads that table. */
static void
parse_cluster_table(struct parser *p, struct from *from)
{
	from->kind = FROM_TABLE;
	from->table.start = p->token->start;
	from->table.table = parse_cluster_name(p, &from->table);
	if (!from->table.db && (take(p, '.') || take(p, ','))) {
		from->table.db = from->table.table;
		from->table.table = parse_cluster_name(p, &from->table);
	}
	from->table.end = parser_offset(p);
	if (take(p, ','))
		parse_expr(p);
	expect(p, ')');
}

/* Hive's name "(" ON item [partitioning] [name "(" expr ")", ...] ")" */
static void
parse_partitioned_function(struct parser *p, struct from *from)
{
	from->kind = FROM_PARTITIONED;
	from->exprs = expr_new(p, EXPR_CALL, p->token->start);
	from->exprs->name = advance(p)->word;
	p->token += 2;
	from->inner = parse_from_item(p);
	while (accept_phrase(p, "partition|order|distribute|sort|cluster by"))
		expr_append(&from->keys, parse_sort_list(p));
	if (!at(p, ')'))
		from->exprs->args = parse_expr_list(p);
	expect(p, ')');
}

static void
parse_function(struct parser *p, struct from *from)
{
	from->kind = at(p, KW_UNNEST) ? FROM_UNNEST : FROM_FUNCTION;
	if (at_window_function(p)) {
		parse_window_function(p, from);
	} else if (peek(p, 1) == '(' && peek(p, 2) == KW_ON) {
		parse_partitioned_function(p, from);
	} else if (at(p, KW_VIEW) && token_starts_query(p->token + 1)) {
		advance(p);
		from->kind = FROM_QUERY;
		from->query = parse_subquery(p)->query;
	} else if (!at_phrase(p, "%n ( %v , %n (") &&
	    accept_phrase(p, "cluster|clusterallreplicas ( %v ,")) {
		parse_cluster_table(p, from);
	} else if (at_phrase(p, "json_table")) {
		parse_json_table(p, from);
	} else if (at_phrase(p, "xmltable")) {
		parse_xml_table(p, from);
	} else {
		struct table_name name = parse_table_name(p);

		from->exprs = parse_call(p, name.table, name.start);
	}
}

/* Whether a name and "(" are a call, and not Hive's table('property' = 'value'). */
static bool
at_function(const struct parser *p)
{
	const struct token *after = p->token + 1;

	while (after->kind == '.' && token_has_word(after + 1))
		after += 2;
	if (after->kind != '(' || !token_has_word(p->token))
		return false;
	return (after[1].kind != T_STRING || after[2].kind != '=') &&
	    !word_is(p->token->word, "identifier");
}

static void
parse_parenthesized(struct parser *p, struct from *from)
{
	bool is_query =
	    token_starts_query(p->token) || peek(p, 1) == KW_MAP || peek(p, 1) == KW_REDUCE;

	advance(p);
	from->kind = is_query ? FROM_QUERY : FROM_GROUP;
	if (is_query)
		from->query = parse_query(p);
	else
		from->inner = parse_from(p);
	expect(p, ')');
}

/* source = "(" (query | from) ")" | values | TABLE "(" (call | values) ")" | call | name */
static void
parse_source(struct parser *p, struct from *from)
{
	if (at(p, '(')) {
		parse_parenthesized(p, from);
	} else if (at(p, KW_VALUES) && !token_is_name(p->token + 1)) {
		from->kind = FROM_QUERY;
		from->query = parse_values(p);
	} else if (take_pair(p, KW_TABLE, '(')) {
		parser_descend(p);
		parse_source(p, from);
		p->depth--;
		expect(p, ')');
	} else if (p->dialect == SQL_POSTGRES && accept_phrase(p, "rows from")) {
		from->kind = FROM_UNNEST;
		from->exprs = parse_call(p, word_of(p->lexicon, "rows"), from->start);
		from->has_ordinality = accept_phrase(p, "with ordinality");
	} else if (p->dialect == SQL_DUCKDB && at(p, T_STRING)) {
		from->kind = FROM_FUNCTION;
		from->exprs = expr_new(p, EXPR_CALL, from->start);
		from->exprs->name = word_of(p->lexicon, "read_file");
		from->exprs->args = parse_primary(p);
		expr_finish(p, from->exprs);
	} else if (at_function(p)) {
		parse_function(p, from);
		from->has_ordinality = accept_phrase(p, "with ordinality");
	} else {
		from->table = parse_table_name(p);
		if (at(p, '(') && peek(p, 1) == T_STRING)
			accept_phrase(p, "%p");
		if (p->dialect == SQL_POSTGRES)
			take(p, '*');
	}
}

static struct from *
wrap_from(struct parser *p, enum from_kind kind, struct from *inner)
{
	struct from *from = NEW_NODE(p, struct from);

	from->kind = kind;
	from->start = p->token->start;
	from->inner = inner;
	return from;
}

/* name | "(" names ")" */
static struct expr *
parse_pivot_names(struct parser *p)
{
	return at(p, '(') ? parse_name_list(p) : parse_arithmetic(p);
}

bool
parser_at_pivot(const struct parser *p)
{
	return (at(p, KW_PIVOT) || at(p, KW_UNPIVOT)) &&
	    (peek(p, 1) == '(' || peek(p, 2) == KW_NULLS);
}

/* pivot = (PIVOT "(" items | UNPIVOT "(" names) FOR names IN "(" items ")" ")" alias */
struct from *
parse_pivot(struct parser *p, struct from *inner)
{
	struct from *from = wrap_from(p, at(p, KW_PIVOT) ? FROM_PIVOT : FROM_UNPIVOT, inner);

	advance(p);
	accept_phrase(p, "include|exclude nulls");
	expect(p, '(');
	from->exprs = from->kind == FROM_PIVOT ? parse_select_items(p) : parse_pivot_names(p);
	expect(p, KW_FOR);
	from->keys = parse_pivot_names(p);
	expect(p, KW_IN);
	expect(p, '(');
	from->values = parse_select_items(p);
	if (take_pair(p, KW_ORDER, KW_BY))
		parse_sort_list(p);
	expect(p, ')');
	accept_phrase(p, "default on null %p");
	expect(p, ')');
	parse_from_alias(p, from);
	return from;
}

static struct expr *
parse_measures(struct parser *p)
{
	struct expr *first = NULL;
	struct expr **tail = &first;

	do {
		if (peek(p, 2) == '(')
			accept_phrase(p, "running|final");
		tail = expr_append(tail, parse_argument(p));
	} while (take(p, ','));
	return first;
}

/* The clauses between MEASURES and DEFINE, which name no column. */
static void
parse_pattern(struct parser *p, struct from *from)
{
	static const char *const clauses[] = {"one row per match", "show|omit empty matches",
	    "with unmatched rows", "after match skip past last row", "after match skip to next row",
	    "after match skip to first|last? %n", "initial|seek", "pattern %p",
	    "within interval %s %n", "subset|, %n = %p", NULL};

	from->keeps_all_rows = accept_phrase(p, "all rows per match");
	while (accept_any_phrase(p, clauses))
		continue;
}

/* MATCH_RECOGNIZE "(" [PARTITION BY exprs] [ORDER BY sorts] [MEASURES items] pattern DEFINE ... ")"
 */
static struct from *
parse_match(struct parser *p, struct from *inner)
{
	struct from *from = wrap_from(p, FROM_MATCH, inner);
	struct expr **tail = &from->values;

	p->token += 2;
	if (take_pair(p, KW_PARTITION, KW_BY))
		from->keys = parse_expr_list(p);
	if (take_pair(p, KW_ORDER, KW_BY))
		tail = expr_append(tail, parse_sort_list(p));
	if (accept_phrase(p, "measures"))
		from->exprs = parse_measures(p);
	parse_pattern(p, from);
	expect_phrase(p, "define");
	do {
		expect_phrase(p, "%n as");
		tail = expr_append(tail, parse_expr(p));
	} while (take(p, ','));
	expect(p, ')');
	parse_from_alias(p, from);
	return from;
}

/* item = [LATERAL | ONLY] source {modifier} alias {modifier} [match] */
struct from *
parse_from_item(struct parser *p)
{
	struct from *from = wrap_from(p, FROM_TABLE, NULL);

	parser_descend(p);
	from->is_lateral = take(p, KW_LATERAL);
	if (p->dialect == SQL_POSTGRES && token_is_name(p->token + 1))
		accept_phrase(p, "only");
	parse_source(p, from);
	parse_table_modifiers(p, from);
	parse_from_alias(p, from);
	if (from->alias)
		parse_table_modifiers(p, from);
	if (at(p, KW_MATCH_RECOGNIZE) && peek(p, 1) == '(')
		from = parse_match(p, from);
	p->depth--;
	return from;
}
