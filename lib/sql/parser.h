/*
 * What the parse_*.c files share. The first failure is noted and moves the parser to the
 * statement's end, where every loop stops. So rules return a node and never NULL, need not check
 * each step, and their tree is simply thrown away.
 */
#ifndef SQL_PARSER_H
#define SQL_PARSER_H

#include "sql/ast.h"
#include "sql/lex.h"

#define RETURNS_NODE __attribute__((returns_nonnull))

enum {
	MOST_NAME_PARTS = 8, /* of a name with dots */
};

struct parser {
	struct arena *arena;
	struct lexicon *lexicon;
	enum sql_dialect dialect;
	const char *text;
	const struct token *first;
	const struct token *token;
	const struct token *end;
	unsigned depth;
	struct table_name into; /* of SELECT ... INTO */
	bool into_is_temporary;
	bool into_is_elsewhere;       /* a file or variables */
	const struct token *fragment; /* an unbound variable that stands for a clause */

	const char *failure; /* NULL while all is well */
	enum sql_problem_code failure_code;
	uint32_t failure_at;
};

/* parser.c */
void parser_start(
    struct parser *p, struct arena *arena, const struct lexer *lexer, const token_list *tokens);
/* Fails with "expected WHAT, found ...". */
void parser_expected(struct parser *p, const char *what);
void parser_expected_kind(struct parser *p, int kind);
/* Goes a level deeper, or fails at the limit. The caller then does p->depth--, in either case. */
void parser_descend(struct parser *p);
/*
 * Takes the tokens of a phrase if all of them are there. Its parts are set apart by spaces: a word
 * in lower case or a punctuation mark; `a|b` for either; `a?` for an optional one; and %s a string,
 * %n a name with any dots, %v a name or a literal, %p a list in parentheses that holds no query.
 */
bool accept_phrase(struct parser *p, const char *phrase);
/* Takes the first that fits of a list that ends with NULL. */
bool accept_any_phrase(struct parser *p, const char *const *phrases);
bool at_phrase(struct parser *p, const char *phrase);
void expect_phrase(struct parser *p, const char *phrase);
/* Whether the token starts a query, in any number of parentheses. */
bool token_starts_query(const struct token *token);
bool token_is_join_word(int kind);
/* Whether the next token is an alias that has no AS. */
bool parser_at_alias(const struct parser *p);
const struct word *parse_name(struct parser *p) RETURNS_NODE;
/* A name where even a reserved word or a string is one, as after AS. */
const struct word *parse_label(struct parser *p) RETURNS_NODE;
/* "(" name, ... ")" */
struct expr *parse_name_list(struct parser *p);
struct table_name parse_table_name(struct parser *p);
/* [table_name "."] name. Without a table, table->table is NULL. */
const struct word *parse_column_name(struct parser *p, struct table_name *table);
const char *parse_string(struct parser *p) RETURNS_NODE;

/* parse_expr.c, parse_primary.c, parse_call.c, parse_type.c */
struct expr *parse_expr(struct parser *p) RETURNS_NODE;
/* An expression with no comparison or logic outside parentheses. */
struct expr *parse_arithmetic(struct parser *p) RETURNS_NODE;
struct expr *parse_expr_list(struct parser *p) RETURNS_NODE;
struct expr *parse_primary(struct parser *p) RETURNS_NODE;
struct expr *parse_subquery(struct parser *p) RETURNS_NODE;
struct expr *parse_star(struct parser *p, struct expr *qualifier) RETURNS_NODE;
/* The rest of a call, from its "(". */
struct expr *parse_call(struct parser *p, const struct word *name, uint32_t start) RETURNS_NODE;
struct expr *parse_argument(struct parser *p) RETURNS_NODE;
struct expr *parse_window(struct parser *p) RETURNS_NODE;
struct expr *parse_sort_list(struct parser *p) RETURNS_NODE;
/* Returns the type as Hive spells it. */
const char *parse_type(struct parser *p) RETURNS_NODE;
/* Passes over a type, and leaves any brackets after it. */
void parse_plain_type(struct parser *p);

/* parse_warehouse.c */
/* After a comma: whether the list ends all the same. */
bool parser_at_list_end(const struct parser *p);
/* Whether a word that could be an alias starts a clause or a join. */
bool parser_at_warehouse_clause(const struct parser *p);
/* EXCLUDE names, RENAME renames or ILIKE string, after a `*`. */
bool accept_star_option(struct parser *p, struct expr *star);
/* In DATE_TRUNC(d, MONTH), MONTH is no column. */
void drop_date_part(const struct parser *p, struct expr *call);
/* The type in ARRAY<INT64>[1] and STRUCT<a INT64>(1). */
bool accept_constructor_type(struct parser *p);
/* What follows FOR in [item FOR names IN list IF condition]. Gives a lambda, then the list. */
struct expr *parse_comprehension(struct parser *p, struct expr *item) RETURNS_NODE;
bool accept_warehouse_modifier(struct parser *p, struct from *from);
/* START WITH and CONNECT BY, which count as filters. */
void parse_hierarchy(struct parser *p, struct select *select);
/* project.dataset.table, in any quotes, with dashes and a wildcard. It keeps its letter case. */
void parse_bigquery_path(struct parser *p, struct table_name *name);

/* parse_query.c, parse_pipe.c, parse_select.c, parse_from.c, parse_table.c */
struct sql_query *parse_query(struct parser *p) RETURNS_NODE;
struct with parse_with(struct parser *p);
/* The rest of a query whose first term has been read. */
struct sql_query *parse_query_rest(struct parser *p, struct sql_query *first) RETURNS_NODE;
/* Likewise, up to its first pipe. */
struct sql_query *parse_branches(struct parser *p, struct sql_query *first) RETURNS_NODE;
struct sql_query *parse_pipes(struct parser *p, struct sql_query *q) RETURNS_NODE;
/* SELECT * FROM from */
struct sql_query *query_of_from(struct parser *p, struct from *from) RETURNS_NODE;
struct sql_query *parse_values(struct parser *p) RETURNS_NODE;
/* `from` is a FROM clause that came first, or NULL. */
struct sql_query *parse_select(struct parser *p, struct from *from) RETURNS_NODE;
struct expr *parse_select_item(struct parser *p) RETURNS_NODE;
struct expr *parse_select_items(struct parser *p) RETURNS_NODE;
/* SELECT * FROM table */
struct sql_query *query_of_table(struct parser *p, struct table_name table) RETURNS_NODE;
void parse_into(struct parser *p);
void parse_window_clause(struct parser *p, struct select *select);
/* Takes an unbound variable that stands for a clause or a statement. */
struct expr *parse_predicate(struct parser *p) RETURNS_NODE;
bool accept_fragment(struct parser *p);
bool accept_row_format(struct parser *p);
/* ClickHouse's SETTINGS name = value, ... */
bool accept_settings(struct parser *p);
struct from *parse_from(struct parser *p) RETURNS_NODE;
/* Adds to the items that have been read. */
struct from *parse_from_rest(struct parser *p, struct from *first) RETURNS_NODE;
struct from *parse_lateral_views(struct parser *p);
struct from *parse_from_item(struct parser *p) RETURNS_NODE;
bool parser_at_pivot(const struct parser *p);
struct from *parse_pivot(struct parser *p, struct from *inner) RETURNS_NODE;

/* parse_statement.c, parse_write.c, parse_create.c, parse_column.c, parse_alter.c */
/* Parses all of the tokens. */
struct statement *parse_statement(struct parser *p) RETURNS_NODE;
/* Passes over the rest of a statement whose kind has no lineage. */
void parse_remainder(struct parser *p);
/*
 * After a failure: where another statement starts, behind a forgotten semicolon or lines of prose.
 * NULL if there is none, or it may belong to the failed one.
 */
const struct token *parser_find_restart(const struct parser *failed);
bool accept_file_option(struct parser *p);
/* INSERT, UPDATE, DELETE or MERGE. False if the statement is none of them. */
bool parse_write(struct parser *p, struct statement *s);
void parse_from_first(struct parser *p, struct statement *s);
struct expr *parse_partition(struct parser *p);
struct assignment *parse_assignments(struct parser *p) RETURNS_NODE;
void parse_create(struct parser *p, struct statement *s);
/* What follows CREATE, ALTER or DROP when it is no table or view. */
void parse_other_object(struct parser *p);
/* What follows the name in a CREATE. */
void parse_definition(struct parser *p, struct create *create);
bool accept_table_option(struct parser *p, struct create *create);
struct column_def *parse_column_def(struct parser *p) RETURNS_NODE;
/* "(" columns and constraints ")". A LIKE among them goes to `like`. */
struct column_def *parse_column_defs(struct parser *p, struct table_name *like);
bool parser_at_constraint(struct parser *p);
/* Passes over a constraint or an action that names no data, up to its comma. */
void parse_item_remainder(struct parser *p);
void parse_alter(struct parser *p, struct statement *s);
void parse_comment(struct parser *p, struct statement *s);
void parse_properties(struct parser *p, struct create *create);
void parse_rename(struct parser *p, struct statement *s);

#define NEW_NODE(p, type) ((type *)arena_alloc((p)->arena, sizeof(type)))

static inline bool
at(const struct parser *p, int kind)
{
	return p->token->kind == kind;
}

static inline int
peek(const struct parser *p, int ahead)
{
	return p->token[ahead].kind;
}

static inline const struct token *
advance(struct parser *p)
{
	return p->token < p->end ? p->token++ : p->token;
}

static inline bool
take(struct parser *p, int kind)
{
	if (!at(p, kind))
		return false;
	p->token++;
	return true;
}

static inline bool
take_pair(struct parser *p, int first, int second)
{
	if (!at(p, first) || peek(p, 1) != second)
		return false;
	p->token += 2;
	return true;
}

static inline void
expect(struct parser *p, int kind)
{
	if (!take(p, kind))
		parser_expected_kind(p, kind);
}

static inline bool
token_has_word(const struct token *token)
{
	return token->kind >= T_VARIABLE;
}

/* Whether the token is an unquoted word with one of the traits. */
static inline bool
token_has_trait(const struct token *token, unsigned traits)
{
	return token->kind >= T_WORD && (token->word->traits & traits);
}

static inline bool
token_is_name(const struct token *token)
{
	return token_has_word(token) && !token_has_trait(token, WORD_RESERVED);
}

/* Where the last token that was taken ends. */
static inline uint32_t
parser_offset(const struct parser *p)
{
	return p->failure ? p->token->end : p->token[-1].end;
}

static inline struct expr *
expr_new(struct parser *p, enum expr_kind kind, uint32_t start)
{
	struct expr *x = NEW_NODE(p, struct expr);

	x->kind = kind;
	x->start = start;
	return x;
}

static inline struct expr *
expr_finish(const struct parser *p, struct expr *x)
{
	x->end = parser_offset(p);
	return x;
}

/* Puts a list at `tail`, and returns the new end. */
static inline struct expr **
expr_append(struct expr **tail, struct expr *list)
{
	while (*tail)
		tail = &(*tail)->next;
	for (*tail = list; *tail;)
		tail = &(*tail)->next;
	return tail;
}

#endif
