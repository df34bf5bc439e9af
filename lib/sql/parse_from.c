/* How the items of a FROM clause are joined. */
#include "sql/parser.h"

static struct from *
new_from(struct parser *p, enum from_kind kind)
{
	struct from *from = NEW_NODE(p, struct from);

	from->kind = kind;
	from->start = p->token->start;
	return from;
}

/* Whether a comma in a LATERAL VIEW's columns starts another item instead. */
static bool
comma_ends_columns(const struct parser *p)
{
	return peek(p, 1) == KW_LATERAL || !token_is_name(p->token + 1) || peek(p, 2) == '.' ||
	    peek(p, 2) == '(' || peek(p, 2) == KW_AS ||
	    (token_is_name(p->token + 2) && !token_has_trait(p->token + 2, WORD_CLAUSE) &&
		peek(p, 2) != KW_MAP);
}

/* view = LATERAL VIEW [OUTER] call [name] [[AS] name, ...] */
static struct from *
parse_lateral_view(struct parser *p)
{
	struct from *from = new_from(p, FROM_FUNCTION);
	struct expr **tail = &from->column_aliases;

	p->token += 2;
	take(p, KW_OUTER);
	struct table_name function = parse_table_name(p);

	from->exprs = parse_call(p, function.table, function.start);
	if (!at(p, KW_AS))
		from->alias = parse_name(p);
	if (!take(p, KW_AS) && !parser_at_alias(p))
		return from;
	if (at(p, '(')) {
		from->column_aliases = parse_name_list(p);
		return from;
	}
	do {
		struct expr *x = expr_new(p, EXPR_NAME, p->token->start);

		x->name = parse_label(p);
		tail = expr_append(tail, expr_finish(p, x));
	} while (at(p, ',') && !comma_ends_columns(p) && take(p, ','));
	return from;
}

static bool
at_lateral_view(const struct parser *p)
{
	return at(p, KW_LATERAL) && peek(p, 1) == KW_VIEW;
}

struct from *
parse_lateral_views(struct parser *p)
{
	struct from *first = NULL;

	for (struct from **tail = &first; at_lateral_view(p); tail = &(*tail)->next)
		*tail = parse_lateral_view(p);
	return first;
}

/* The words up to and with JOIN, in any order. False if there are none. */
static bool
accept_join(struct parser *p, struct from *join)
{
	bool is_semi = false;

	if (p->dialect == SQL_DUCKDB)
		accept_phrase(p, "positional");
	join->is_lateral =
	    token_is_join_word(p->token->kind) && accept_phrase(p, "cross|outer apply");
	if (join->is_lateral || take(p, KW_STRAIGHT_JOIN) || take(p, KW_JOIN))
		return true;
	if (!token_is_join_word(p->token->kind))
		return false;
	for (; token_is_join_word(p->token->kind); advance(p)) {
		if (at(p, KW_RIGHT) || at(p, KW_FULL))
			join->join = at(p, KW_RIGHT) ? JOIN_RIGHT : JOIN_FULL;
		if (at(p, KW_ARRAY))
			join->kind = FROM_ARRAY_JOIN;
		is_semi |= at(p, KW_SEMI) || at(p, KW_ANTI);
		join->is_natural |= at(p, KW_NATURAL);
	}
	/* ClickHouse keeps the columns of both sides. */
	if (is_semi && p->dialect != SQL_CLICKHOUSE)
		join->join = join->join == JOIN_RIGHT ? JOIN_RIGHT_SEMI : JOIN_LEFT_SEMI;
	expect(p, KW_JOIN);
	return true;
}

/* condition = ON expr | USING "(" names ")" */
static bool
accept_join_condition(struct parser *p, struct from *from)
{
	if (at(p, KW_ON) && peek(p, 1) == T_WORD &&
	    (at_phrase(p, "on duplicate key") || at_phrase(p, "on conflict (|do|on")))
		return false;
	if (take(p, KW_ON)) {
		expr_append(&from->on, parse_predicate(p));
		return true;
	}
	if (!at(p, KW_USING) || (peek(p, 1) != '(' && p->dialect != SQL_CLICKHOUSE))
		return false;
	advance(p);
	from->using = at(p, '(') ? parse_name_list(p) : parse_expr_list(p);
	if (p->dialect == SQL_POSTGRES)
		accept_phrase(p, "as %n");
	return true;
}

/* The next item after a comma or a JOIN, or NULL. */
static struct from *
parse_joined(struct parser *p)
{
	struct from join = {.follows_comma = take(p, ',')};
	struct from *from;

	if (at_lateral_view(p))
		return parse_lateral_view(p);
	/* Hive's LATERAL TABLE needs no comma. */
	join.follows_comma |= at(p, KW_LATERAL) && peek(p, 1) == KW_TABLE;
	if (!join.follows_comma && !accept_join(p, &join))
		return NULL;
	if (join.kind == FROM_ARRAY_JOIN) {
		from = new_from(p, FROM_ARRAY_JOIN);
		from->exprs = parse_select_items(p);
		return from;
	}
	from = parse_from_item(p);
	from->join = join.join;
	from->follows_comma = join.follows_comma;
	from->is_natural = join.is_natural;
	from->is_lateral |= join.is_lateral;
	return from;
}

/* Hive's UNIQUEJOIN [PRESERVE] item "(" keys ")", ... */
static struct from *
parse_unique_join(struct parser *p)
{
	struct from *first = NULL;
	struct from **tail = &first;

	do {
		accept_phrase(p, "preserve");
		*tail = new_from(p, FROM_TABLE);
		(*tail)->table = parse_table_name(p);
		if (take(p, KW_AS) || parser_at_alias(p))
			(*tail)->alias = parse_name(p);
		(*tail)->on = parse_primary(p);
		tail = &(*tail)->next;
	} while (take(p, ','));
	return first;
}

/* from = item {("," | join) item {condition} | view | pivot} */
struct from *
parse_from(struct parser *p)
{
	if (p->dialect == SQL_HIVE && at(p, T_WORD) && token_is_name(p->token + 1) &&
	    accept_phrase(p, "uniquejoin"))
		return parse_unique_join(p);
	return parse_from_rest(p, parse_from_item(p));
}

struct from *
parse_from_rest(struct parser *p, struct from *first)
{
	struct from *last = first;
	unsigned depth = p->depth;

	while (last->next)
		last = last->next;
	for (;;) {
		if (last != first && accept_join_condition(p, last))
			continue;
		if (at(p, T_VARIABLE) && (peek(p, 1) == KW_JOIN || token_is_join_word(peek(p, 1))))
			accept_fragment(p);
		if (parser_at_pivot(p)) {
			parser_descend(p);
			first = last = parse_pivot(p, first);
			continue;
		}
		last->next = parse_joined(p);
		if (!last->next)
			break;
		last = last->next;
	}
	p->depth = depth;
	return first;
}
