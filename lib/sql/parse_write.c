/* Statements that change rows: INSERT, UPDATE, DELETE and MERGE. */
#include "sql/parser.h"

static struct insert *
new_insert(struct parser *p)
{
	struct insert *insert = NEW_NODE(p, struct insert);

	insert->start = p->token->start;
	return insert;
}

/* partition = [PARTITION "(" name ["=" expr], ... ")"] */
struct expr *
parse_partition(struct parser *p)
{
	if (!take_pair(p, KW_PARTITION, '('))
		return NULL;
	struct expr *keys = at(p, ')') ? NULL : parse_expr_list(p);

	expect(p, ')');
	/* MySQL names partitions, not keys. */
	return p->dialect == SQL_MYSQL ? NULL : keys;
}

/* assignments = (column | "(" names ")") "=" expr, ... */
struct assignment *
parse_assignments(struct parser *p)
{
	struct assignment *first = NULL;
	struct assignment **tail = &first;

	do {
		struct assignment *a = NEW_NODE(p, struct assignment);

		a->columns = at(p, '(') ? parse_name_list(p) : parse_arithmetic(p);
		if (!take(p, T_NAMES))
			expect(p, '=');
		a->value = parse_expr(p);
		*tail = a;
		tail = &a->next;
	} while (take(p, ','));
	return first;
}

static bool
at_column_list(const struct parser *p)
{
	return at(p, '(') && !token_starts_query(p->token);
}

static bool
accept_directory(struct parser *p)
{
	struct create ignored = {0};

	if (!accept_phrase(p, "local? directory %s") &&
	    !(at_phrase(p, "local? directory using") && accept_phrase(p, "local? directory")))
		return false;
	while (accept_table_option(p, &ignored))
		continue;
	return true;
}

/* What may stand between the target's name and its rows. */
static bool
accept_target_clause(struct parser *p, struct insert *insert)
{
	static const char *const plain[] = {
	    "if not exists", "overriding system|user value", "with %p", "replace using %p", NULL};

	if (at(p, KW_PARTITION) && peek(p, 1) == '(')
		insert->partition = parse_partition(p);
	else if (at_column_list(p))
		insert->columns = parse_name_list(p);
	else if (at(p, KW_AS) && token_is_name(p->token + 1) && peek(p, 1) != KW_WITH && advance(p))
		insert->alias = parse_name(p);
	else if (accept_phrase(p, "by name"))
		insert->is_by_name = true;
	else if (accept_phrase(p, "replace where"))
		parse_expr(p);
	else
		return !at(p, KW_SELECT) && (accept_any_phrase(p, plain) || accept_settings(p));
	return true;
}

/* target = INSERT (INTO | OVERWRITE) ([TABLE] name {clause} | [LOCAL] DIRECTORY string {option}) */
static struct insert *
parse_target(struct parser *p)
{
	struct insert *insert = new_insert(p);

	advance(p);
	accept_phrase(p, "low_priority|delayed|high_priority? ignore?");
	accept_phrase(p, "with schema evolution");
	if (p->dialect == SQL_DUCKDB)
		accept_phrase(p, "or replace|ignore");
	insert->overwrites = accept_phrase(p, "overwrite");
	if (!take(p, KW_INTO) && !insert->overwrites && p->dialect != SQL_MYSQL &&
	    p->dialect != SQL_BIGQUERY)
		parser_expected(p, "INTO or OVERWRITE");
	if (accept_directory(p))
		return insert;
	if (token_is_name(p->token + 1) || peek(p, 1) == T_NUMBER)
		take(p, KW_TABLE);
	if (p->dialect == SQL_CLICKHOUSE && accept_phrase(p, "function %n %p"))
		return insert;
	insert->table = parse_table_name(p);
	while (accept_target_clause(p, insert))
		continue;
	return insert;
}

/* ON DUPLICATE KEY UPDATE assignments | ON CONFLICT [keys] DO (NOTHING | UPDATE SET assignments) */
static void
parse_conflict(struct parser *p, struct insert *insert)
{
	if (p->dialect == SQL_MYSQL && take(p, KW_AS)) {
		insert->row_alias = parse_name(p);
		accept_phrase(p, "%p");
	}
	if (accept_phrase(p, "on duplicate key update")) {
		insert->assignments = parse_assignments(p);
		return;
	}
	if (!accept_phrase(p, "on conflict %p?"))
		return;
	accept_phrase(p, "on constraint %n");
	if (take(p, KW_WHERE))
		parse_expr(p);
	if (accept_phrase(p, "do nothing|error|deduplicate"))
		return;
	expect_phrase(p, "do update set");
	insert->assignments = parse_assignments(p);
	if (take(p, KW_WHERE))
		insert->condition = parse_expr(p);
}

/* insert = target (query | SET assignments | DEFAULT VALUES | FORMAT name data) [conflict] */
static struct insert *
parse_insert(struct parser *p)
{
	struct insert *insert = parse_target(p);

	if (take(p, KW_SET))
		insert->assignments = parse_assignments(p);
	else if (p->dialect == SQL_CLICKHOUSE && (at(p, KW_FORMAT) || at_phrase(p, "from infile")))
		p->token = p->end;
	else if (at_phrase(p, "value ("))
		insert->query = parse_values(p);
	else if (!accept_phrase(p, "default values"))
		insert->query = parse_query(p);
	parse_conflict(p, insert);
	return insert;
}

/* FROM from (target select)... | FROM from select */
void
parse_from_first(struct parser *p, struct statement *s)
{
	struct from *from = parse_from(p);
	struct insert **tail = &s->inserts;

	if (!at(p, KW_INSERT)) {
		s->kind = STATEMENT_QUERY;
		s->query = parse_query_rest(p, parse_select(p, from));
		return;
	}
	s->kind = STATEMENT_INSERT;
	s->from = from;
	while (at(p, KW_INSERT)) {
		*tail = parse_target(p);
		struct sql_query *first = parse_select(p, from);

		first->select->shares_from = true;
		(*tail)->query = parse_branches(p, first);
		tail = &(*tail)->next;
	}
}

static void
append_from(struct from *list, struct from *more)
{
	while (list->next)
		list = list->next;
	more->follows_comma = true;
	list->next = more;
}

/* [WHERE expr] [ORDER BY sorts] [LIMIT number] */
static void
parse_row_choice(struct parser *p, struct statement *s)
{
	if (!accept_phrase(p, "where current of %n") && take(p, KW_WHERE))
		s->where = parse_predicate(p);
	if (take_pair(p, KW_ORDER, KW_BY))
		expr_append(&s->where, parse_sort_list(p));
	accept_phrase(p, "limit %v");
	accept_settings(p);
}

/* update = UPDATE from SET assignments [FROM from] choice */
static void
parse_update(struct parser *p, struct statement *s)
{
	s->kind = STATEMENT_UPDATE;
	accept_phrase(p, "low_priority? ignore?");
	s->from = parse_from(p);
	expect(p, KW_SET);
	s->assignments = parse_assignments(p);
	if (take(p, KW_FROM))
		append_from(s->from, parse_from(p));
	parse_row_choice(p, s);
}

static struct from *
parse_delete_targets(struct parser *p)
{
	struct from *first = NULL;
	struct from **tail = &first;

	do {
		*tail = NEW_NODE(p, struct from);
		(*tail)->table.start = p->token->start;
		do
			(*tail)->table.table = parse_name(p);
		while (take(p, '.') && !take(p, '*'));
		tail = &(*tail)->next;
	} while (take(p, ','));
	return first;
}

/* delete = DELETE [names] FROM from [USING from] choice */
static void
parse_delete(struct parser *p, struct statement *s)
{
	s->kind = STATEMENT_DELETE;
	accept_phrase(p, "low_priority? quick? ignore?");
	if (!at(p, KW_FROM))
		s->targets = parse_delete_targets(p);
	expect(p, KW_FROM);
	s->from = parse_from(p);
	accept_phrase(p, "on cluster %v");
	if (take(p, KW_USING)) {
		struct from *using = parse_from(p);

		/* MySQL names the targets again in USING. */
		if (p->dialect == SQL_MYSQL) {
			s->targets = s->from;
			s->from = using;
		} else {
			append_from(s->from, using);
		}
	}
	parse_row_choice(p, s);
}

static void
parse_merge_insert(struct parser *p, struct insert *action)
{
	action->copies_all = take(p, '*');
	if (action->copies_all || accept_phrase(p, "default values"))
		return;
	if (at(p, '('))
		action->columns = parse_name_list(p);
	accept_phrase(p, "overriding system|user value");
	if (!at(p, KW_VALUES))
		parser_expected_kind(p, KW_VALUES);
	action->query = parse_values(p);
}

/* action = WHEN [NOT] MATCHED [BY side] [AND expr] THEN (UPDATE SET ... | INSERT ... | DELETE) */
static struct insert *
parse_merge_action(struct parser *p)
{
	struct insert *action = new_insert(p);

	expect(p, KW_WHEN);
	bool is_unmatched = take(p, KW_NOT);

	expect_phrase(p, "matched");
	action->sees_only_source = is_unmatched && !accept_phrase(p, "by source");
	accept_phrase(p, "by target");
	if (take(p, KW_AND))
		action->condition = parse_expr(p);
	expect(p, KW_THEN);
	if (take_pair(p, KW_UPDATE, KW_SET)) {
		action->copies_all = take(p, '*');
		action->assignments = action->copies_all ? NULL : parse_assignments(p);
	} else if (take(p, KW_INSERT)) {
		parse_merge_insert(p, action);
	} else if (!take(p, KW_DELETE) && !accept_phrase(p, "do nothing")) {
		parser_expected(p, "UPDATE, INSERT or DELETE");
	}
	return action;
}

/* merge = MERGE INTO item USING item ON expr action... */
static void
parse_merge(struct parser *p, struct statement *s)
{
	struct insert **tail = &s->inserts;

	s->kind = STATEMENT_MERGE;
	accept_phrase(p, "with schema evolution");
	take(p, KW_INTO);
	s->from = parse_from_item(p);
	expect(p, KW_USING);
	s->from->next = parse_from_item(p);
	expect(p, KW_ON);
	s->where = parse_predicate(p);
	do {
		*tail = parse_merge_action(p);
		tail = &(*tail)->next;
	} while (at(p, KW_WHEN));
}

bool
parse_write(struct parser *p, struct statement *s)
{
	if (at(p, KW_INSERT) || (at(p, KW_REPLACE) && peek(p, 1) != KW_TABLE) ||
	    at_phrase(p, "upsert into")) {
		s->kind = STATEMENT_INSERT;
		s->inserts = parse_insert(p);
	} else if (take(p, KW_UPDATE)) {
		parse_update(p, s);
	} else if (take(p, KW_DELETE)) {
		parse_delete(p, s);
	} else if (take(p, KW_MERGE)) {
		parse_merge(p, s);
	} else {
		return false;
	}
	if (take(p, KW_RETURNING))
		s->returning = parse_select_items(p);
	return true;
}
