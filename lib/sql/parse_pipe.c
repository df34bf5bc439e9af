/* Spark's pipe syntax. Each operator becomes a SELECT of what came before it. */
#include "sql/parser.h"

static struct expr *
new_star(struct parser *p)
{
	return expr_finish(p, expr_new(p, EXPR_STAR, p->token[-1].start));
}

struct sql_query *
query_of_from(struct parser *p, struct from *from)
{
	struct sql_query *q = NEW_NODE(p, struct sql_query);

	q->start = from->start;
	q->select = NEW_NODE(p, struct select);
	q->select->items = new_star(p);
	q->select->from = from;
	q->select->keeps_tables = true;
	return q;
}

static struct sql_query *
enclosed(struct parser *p, struct sql_query *inner)
{
	struct from *from = NEW_NODE(p, struct from);

	from->kind = FROM_QUERY;
	from->start = inner->start;
	from->query = inner;
	return query_of_from(p, from);
}

/* A SELECT * to which an operator adds. The tables' aliases last until one changes the columns. */
static struct sql_query *
opened(struct parser *p, struct sql_query *q)
{
	return q->kind == QUERY_SELECT && q->select->keeps_tables ? q : enclosed(p, q);
}

/* SET name = expr, ... is a star that replaces those columns. */
static struct expr *
parse_replacements(struct parser *p)
{
	struct expr *first = NULL;
	struct expr **tail = &first;

	do {
		struct expr *x = expr_new(p, EXPR_ALIAS, p->token->start);

		x->name = parse_name(p);
		expect(p, '=');
		x->args = parse_expr(p);
		tail = expr_append(tail, expr_finish(p, x));
	} while (take(p, ','));
	return first;
}

/* AGGREGATE [items] [GROUP BY items] gives the keys, then the aggregates. */
static void
parse_aggregation(struct parser *p, struct select *select)
{
	struct expr *aggregates = at(p, KW_GROUP) ? NULL : parse_select_items(p);

	select->groups_by_all = take_pair(p, KW_GROUP, KW_BY);
	select->items = select->groups_by_all ? parse_select_items(p) : NULL;
	expr_append(&select->items, aggregates);
}

static bool
accept_projection(struct parser *p, struct select *select)
{
	if (take(p, KW_SELECT)) {
		take(p, KW_DISTINCT);
		select->items = parse_select_items(p);
	} else if (accept_phrase(p, "extend")) {
		select->items->next = parse_select_items(p);
	} else if (take(p, KW_SET)) {
		select->items->extras = parse_replacements(p);
	} else if (take(p, KW_DROP)) {
		select->items->extras = parse_expr_list(p);
	} else if (accept_phrase(p, "aggregate")) {
		parse_aggregation(p, select);
	} else {
		return false;
	}
	select->keeps_tables = false;
	if (at(p, KW_WINDOW))
		parse_window_clause(p, select);
	return true;
}

/* operator = projection | WHERE expr | AS name | TABLESAMPLE ... | join | pivot | ending | branch
 */
static struct sql_query *
parse_operator(struct parser *p, struct sql_query *q)
{
	const struct token *first = p->token;

	if (take(p, KW_AS)) {
		q = enclosed(p, q);
		q->select->from->alias = parse_name(p);
		return q;
	}
	q = opened(p, q);
	if (take(p, KW_WHERE)) {
		expr_append(&q->select->filters, parse_predicate(p));
	} else if (!accept_projection(p, q->select) && !accept_phrase(p, "tablesample %p")) {
		q->select->from = parse_from_rest(p, q->select->from);
		q = parse_branches(p, q);
	}
	if (p->token == first)
		parser_expected(p, "an operator of a pipe");
	return q;
}

struct sql_query *
parse_pipes(struct parser *p, struct sql_query *q)
{
	unsigned depth = p->depth;

	while (take(p, T_PIPE)) {
		parser_descend(p);
		q = parse_operator(p, q);
	}
	p->depth = depth;
	return q;
}
