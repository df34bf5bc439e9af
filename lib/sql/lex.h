/* Cuts a script into statements, and those into tokens. */
#ifndef SQL_LEX_H
#define SQL_LEX_H

#include "base/mem.h"
#include "sql/sql.h"
#include "sql/word.h"

/* How many T_END tokens follow a statement, and so how far a parser may look ahead. */
#define LEX_LOOKAHEAD 4

struct token {
	int kind;       /* enum token_kind, or a character */
	uint32_t start; /* offsets in the text */
	uint32_t end;
	uint32_t span; /* of a "(": how many tokens on its ")" is, or 0 if it has none */
	union {
		const struct word *word;
		const char *complaint; /* of T_BAD */
	};
};

typedef VEC(struct token) token_list;

struct lexer {
	const char *text; /* followed by a NUL */
	size_t len;
	size_t at;
	enum sql_dialect dialect;
	struct lexicon *lexicon;
	const char *template_tag; /* the first {% tag %} of the statement, or NULL */
};

/* The complaint of the one token that stands for a statement with too many. */
extern const char lex_too_many_tokens[];

/* Moves past white space and comments. */
void lex_skip_space(struct lexer *lexer);
/* Replaces `tokens` with those up to the next semicolon or the end, and moves past that. */
void lex_statement(struct lexer *lexer, token_list *tokens);
/* The length of the variable that starts at `text`, such as ${x} or {{ ds }}, or 0. */
size_t lex_variable_len(const char *text);
/* Appends what a string or a quoted name holds, given with its quotes. */
void lex_add_unquoted(struct buf *out, const char *text, size_t len, enum sql_dialect dialect);

static inline bool
dialect_is_hive_like(enum sql_dialect dialect)
{
	return dialect == SQL_HIVE || dialect == SQL_SPARK;
}

/* The dialects of parse_warehouse.c. */
static inline bool
dialect_is_warehouse(enum sql_dialect dialect)
{
	return dialect >= SQL_SNOWFLAKE;
}

static inline bool
dialect_keeps_case(enum sql_dialect dialect)
{
	return dialect == SQL_CLICKHOUSE || dialect == SQL_FLINK;
}

/* Whether a backslash in a string escapes the next character. */
static inline bool
dialect_has_escapes(enum sql_dialect dialect)
{
	return dialect_is_hive_like(dialect) || dialect == SQL_MYSQL || dialect == SQL_CLICKHOUSE ||
	    dialect == SQL_SNOWFLAKE || dialect == SQL_BIGQUERY;
}

static inline bool
char_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool
char_is_letter(char c)
{
	return (unsigned char)((c | 0x20) - 'a') < 26 || c == '_';
}

static inline bool
char_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

#endif
