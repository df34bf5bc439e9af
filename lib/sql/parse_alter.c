/* ALTER TABLE, ALTER VIEW, RENAME and COMMENT ON. */
#include "sql/parser.h"

/* The statement's table, and where its next alteration goes. */
struct altering {
	struct statement *statement;
	struct alteration **tail;
};

static struct alteration *
add_alteration(struct parser *p, struct altering *altering, enum alteration_kind kind)
{
	struct alteration *a = NEW_NODE(p, struct alteration);

	a->kind = kind;
	a->table = altering->statement->table;
	*altering->tail = a;
	altering->tail = &a->next;
	return a;
}

static struct column_def *
column_named(struct parser *p, const struct word *name)
{
	struct column_def *column = NEW_NODE(p, struct column_def);

	column->name = name;
	return column;
}

/* position = [FIRST | AFTER name] */
static void
parse_position(struct parser *p, struct alteration *a)
{
	a->is_first = accept_phrase(p, "first");
	if (accept_phrase(p, "after"))
		a->after = parse_name(p);
}

/* ("(" columns ")" | column) position */
static void
parse_new_columns(struct parser *p, struct alteration *a)
{
	accept_phrase(p, "if not? exists");
	a->columns = at(p, '(') ? parse_column_defs(p, NULL) : parse_column_def(p);
	parse_position(p, a);
}

static bool
at_other_object(struct parser *p)
{
	return at_phrase(p, "if? not? exists? partition") || parser_at_constraint(p) ||
	    at_phrase(p, "constraint|index|projection|watermark|primary|foreign|part|detached");
}

static void
parse_drop_columns(struct parser *p, struct altering *altering)
{
	accept_phrase(p, "column|columns");
	accept_phrase(p, "if exists");
	if (at(p, '(')) {
		LIST_EACH(name, parse_name_list(p))
			add_alteration(p, altering, ALTER_DROP)->column = name->name;
		return;
	}
	do
		add_alteration(p, altering, ALTER_DROP)->column = parse_column_def(p)->name;
	while (dialect_is_hive_like(p->dialect) && !at_phrase(p, ", drop") && take(p, ','));
}

/* ALTER [COLUMN] name ([SET DATA] TYPE type | COMMENT string | FIRST | AFTER name | another) */
static void
parse_alter_column(struct parser *p, struct altering *altering)
{
	struct column_def *column = column_named(p, parse_name(p));

	if (at_phrase(p, ". %n set? data? type"))
		parser_expected(p, "the new type of the whole column");
	if (accept_phrase(p, "set? data? type"))
		column->type = parse_type(p);
	if (accept_phrase(p, "comment"))
		column->comment = parse_string(p);
	if (column->type || column->comment || at_phrase(p, "first|after")) {
		struct alteration *a = add_alteration(p, altering, ALTER_CHANGE);

		a->column = column->name;
		a->columns = column;
		parse_position(p, a);
	}
	parse_item_remainder(p);
}

static void
parse_rename_action(struct parser *p, struct altering *altering)
{
	if (accept_phrase(p, "index|key|constraint|partition") || at_phrase(p, "to partition (")) {
		parse_item_remainder(p);
	} else if (accept_phrase(p, "column if? exists?") || at_phrase(p, "%n to")) {
		struct alteration *a = add_alteration(p, altering, ALTER_CHANGE);

		a->column = parse_name(p);
		expect(p, KW_TO);
		a->columns = column_named(p, parse_name(p));
	} else {
		accept_phrase(p, "to|as");
		add_alteration(p, altering, ALTER_RENAME)->other = parse_table_name(p);
	}
}

static bool
accept_column_action(struct parser *p, struct altering *altering)
{
	const struct token *start = p->token;
	if (!accept_phrase(p, "add|drop|change|modify|alter"))
		return false;
	const struct word *verb = start->word;
	if (at_other_object(p) || at_phrase(p, "ttl|setting|order|comment|check")) {
		p->token = start;
		return false;
	}
	if (verb->kind == KW_DROP) {
		parse_drop_columns(p, altering);
		return true;
	}
	accept_phrase(p, "column|columns");
	if (word_is(verb, "add")) {
		do
			parse_new_columns(p, add_alteration(p, altering, ALTER_ADD));
		while (dialect_is_hive_like(p->dialect) && !at_phrase(p, ", add") && take(p, ','));
	} else if (verb->kind == KW_ALTER || at_phrase(p, "%n type|comment %v")) {
		parse_alter_column(p, altering);
	} else {
		struct alteration *a = add_alteration(p, altering, ALTER_CHANGE);

		a->column = word_is(verb, "change") ? parse_name(p) : NULL;
		parse_new_columns(p, a);
		if (!a->column && a->columns)
			a->column = a->columns->name;
	}
	return true;
}

/* Moving a partition between two tables copies its rows. */
static void
become_copy(struct parser *p, struct statement *s, struct table_name from, struct table_name to)
{
	s->kind = STATEMENT_INSERT;
	s->inserts = NEW_NODE(p, struct insert);
	s->inserts->start = s->start;
	s->inserts->table = to;
	s->inserts->is_by_name = true;
	s->inserts->query = query_of_table(p, from);
}

static bool
accept_partition_move(struct parser *p, struct statement *s)
{
	if (!accept_phrase(p, "exchange|replace|attach|move partition id?"))
		return false;
	parse_expr(p);
	if (accept_phrase(p, "with table") || take(p, KW_FROM))
		become_copy(p, s, parse_table_name(p), s->table);
	else if (accept_phrase(p, "to table"))
		become_copy(p, s, s->table, parse_table_name(p));
	parse_item_remainder(p);
	return true;
}

/* ClickHouse's ALTER TABLE name (UPDATE assignments | DELETE) WHERE expr */
static bool
accept_mutation(struct parser *p, struct statement *s)
{
	if (p->dialect != SQL_CLICKHOUSE || (!at(p, KW_UPDATE) && !at(p, KW_DELETE)))
		return false;
	s->kind = advance(p)->kind == KW_UPDATE ? STATEMENT_UPDATE : STATEMENT_DELETE;
	s->from = NEW_NODE(p, struct from);
	s->from->table = s->table;
	if (s->kind == STATEMENT_UPDATE)
		s->assignments = parse_assignments(p);
	accept_phrase(p, "in partition %v");
	expect(p, KW_WHERE);
	s->where = parse_predicate(p);
	accept_settings(p);
	return true;
}

/* (SET | MODIFY)? COMMENT ["="] string | SET TBLPROPERTIES properties */
static bool
accept_comment(struct parser *p, struct altering *altering)
{
	struct create given = {0};

	if (at_phrase(p, "set|modify? comment =? %s")) {
		accept_phrase(p, "set|modify? comment =?");
		given.comment = parse_string(p);
	} else if (at_phrase(p, "set tblproperties (")) {
		accept_phrase(p, "set tblproperties");
		parse_properties(p, &given);
	} else {
		return false;
	}
	if (given.comment)
		add_alteration(p, altering, ALTER_COMMENT)->comment = given.comment;
	if (!at(p, ',') && !at(p, T_END))
		parse_item_remainder(p);
	return true;
}

static void
parse_action(struct parser *p, struct altering *altering)
{
	static const char others[] =
	    "add|drop|alter|modify|set|unset|reset|touch|archive|unarchive|compact|concatenate|"
	    "recover|enable|disable|rebuild|update|clustered|not|skewed|into|owner|execute|engine|"
	    "convert|default|character|charset|collate|auto_increment|algorithm|lock|truncate|"
	    "attach|detach|clear|materialize|freeze|fetch|validate|cluster|inherit|replica|write|"
	    "partition|reorganize|coalesce|remove|analyze|optimize|force|order|create|replace|"
	    "comment|row_format|no|refresh|suspend|resume";

	if (accept_phrase(p, "rename")) {
		parse_rename_action(p, altering);
	} else if (accept_phrase(p, "set schema")) {
		struct alteration *a = add_alteration(p, altering, ALTER_RENAME);

		a->other = a->table;
		a->other.db = parse_name(p);
	} else if (accept_phrase(p, "replace columns")) {
		parse_new_columns(p, add_alteration(p, altering, ALTER_REPLACE));
	} else if (accept_comment(p, altering) || accept_column_action(p, altering) ||
	    accept_mutation(p, altering->statement) ||
	    accept_partition_move(p, altering->statement)) {
		accept_phrase(p, "cascade|restrict");
	} else if (at_phrase(p, others)) {
		parse_item_remainder(p);
	} else {
		parser_expected(p, "an action such as ADD, DROP or RENAME");
	}
}

/* ALTER VIEW name AS query defines the view anew. */
static bool
accept_new_query(struct parser *p, struct statement *s)
{
	if (!at_phrase(p, "%p? as") && !accept_phrase(p, "modify query"))
		return false;
	s->kind = STATEMENT_CREATE;
	s->create = NEW_NODE(p, struct create);
	s->create->kind = SQL_DECLARED_VIEW;
	parse_definition(p, s->create);
	return true;
}

/* To the names of its tables, a database that is renamed is as good as dropped. */
static bool
accept_database_rename(struct parser *p, struct statement *s, const char *phrase)
{
	if (!at_phrase(p, phrase))
		return false;
	advance(p);
	s->kind = STATEMENT_DROP_DATABASE;
	s->targets = NEW_NODE(p, struct from);
	s->targets->table = parse_table_name(p);
	parse_remainder(p);
	return true;
}

/* alter = ALTER (TABLE | VIEW) name [PARTITION (...)] action, ... */
void
parse_alter(struct parser *p, struct statement *s)
{
	struct altering altering = {s, &s->alterations};

	if (accept_database_rename(p, s, "database|schema|namespace %n rename"))
		return;
	if (!accept_phrase(p, "materialized|foreign? table|view")) {
		parse_other_object(p);
		return;
	}
	accept_phrase(p, "if exists");
	if (p->dialect == SQL_POSTGRES)
		accept_phrase(p, "only");
	s->kind = STATEMENT_ALTER;
	s->table = parse_table_name(p);
	accept_phrase(p, "on cluster %v");
	if (accept_new_query(p, s))
		return;
	/* What is done to one partition leaves the table's schema as it is. */
	if (accept_phrase(p, "partition %p")) {
		parse_remainder(p);
		return;
	}
	do
		parse_action(p, &altering);
	while (take(p, ','));
}

/* RENAME TABLE name TO name, ... | EXCHANGE TABLES name AND name */
void
parse_rename(struct parser *p, struct statement *s)
{
	struct altering altering = {s, &s->alterations};
	bool swaps = word_is(advance(p)->word, "exchange");

	if (accept_database_rename(p, s, "database|schema %n to"))
		return;
	if (!accept_phrase(p, "table|tables")) {
		parse_remainder(p);
		return;
	}
	s->kind = STATEMENT_ALTER;
	do {
		s->table = parse_table_name(p);
		expect(p, swaps ? KW_AND : KW_TO);
		add_alteration(p, &altering, swaps ? ALTER_SWAP : ALTER_RENAME)->other =
		    parse_table_name(p);
	} while (take(p, ','));
	accept_phrase(p, "on cluster %v");
}

/* Whether only this is left: name {"." name} IS string */
static bool
at_plain_comment(const struct parser *p, bool needs_dot)
{
	struct parser rest = *p;

	while (token_has_word(rest.token) && peek(&rest, 1) == '.')
		rest.token += 2;
	if (!token_is_name(p->token) || !token_has_word(rest.token) ||
	    (needs_dot && rest.token == p->token))
		return false;
	advance(&rest);
	return take(&rest, KW_IS) && take(&rest, T_STRING) && at(&rest, T_END);
}

/* COMMENT ON (TABLE | VIEW | COLUMN) name IS string. Any other is passed over. */
void
parse_comment(struct parser *p, struct statement *s)
{
	struct altering altering = {s, &s->alterations};
	bool is_of_column = accept_phrase(p, "comment on column");
	const struct word *column = NULL;

	if ((!is_of_column && !accept_phrase(p, "comment on materialized|foreign? table|view")) ||
	    !at_plain_comment(p, is_of_column)) {
		parse_remainder(p);
		return;
	}
	if (is_of_column)
		column = parse_column_name(p, &s->table);
	else
		s->table = parse_table_name(p);
	if (!take(p, KW_IS)) {
		parse_remainder(p);
		return;
	}
	struct alteration *a = add_alteration(p, &altering, ALTER_COMMENT);

	s->kind = STATEMENT_ALTER;
	a->column = column;
	a->comment = parse_string(p);
}
