/* The parser's tools: failures, phrases and names. */
#include "sql/parser.h"

#include <ctype.h>

#include "base/text.h"

enum {
	LONGEST_QUOTE = 40,
};

void
parser_start(
    struct parser *p, struct arena *arena, const struct lexer *lexer, const token_list *tokens)
{
	*p = (struct parser){
	    .arena = arena,
	    .lexicon = lexer->lexicon,
	    .dialect = lexer->dialect,
	    .text = lexer->text,
	    .first = tokens->items,
	    .token = tokens->items,
	    .end = tokens->items + tokens->count - LEX_LOOKAHEAD,
	};
}

static void
fail(struct parser *p, enum sql_problem_code code, const char *message)
{
	if (!p->failure) {
		p->failure = message;
		p->failure_code = code;
		p->failure_at = p->token->start;
	}
	p->token = p->end;
}

void
parser_expected(struct parser *p, const char *what)
{
	const char *found = p->text + p->token->start;
	size_t len = p->token->end - p->token->start;

	if (p->failure)
		return;
	len = text_valid_len(found, len < LONGEST_QUOTE ? len : LONGEST_QUOTE);
	if (at(p, T_BAD))
		fail(p, p->token->complaint == lex_too_many_tokens ? SQL_LIMIT : SQL_SYNTAX,
		    p->token->complaint);
	else if (at(p, T_END))
		fail(p, SQL_SYNTAX,
		    arena_printf(p->arena, "expected %s, found the end of the statement", what));
	else
		fail(p, SQL_SYNTAX,
		    arena_printf(p->arena, "expected %s, found \"%.*s\"", what, (int)len, found));
}

void
parser_expected_kind(struct parser *p, int kind)
{
	static const char *const keywords[] = {
#define X(name, traits) #name,
	    SQL_KEYWORDS(X)
#undef X
	};
	const char mark[] = {'"', (char)kind, '"', '\0'};

	parser_expected(p, kind > T_WORD ? keywords[kind - T_WORD - 1] : mark);
}

void
parser_descend(struct parser *p)
{
	if (++p->depth > SQL_MAX_DEPTH && !p->failure)
		fail(p, SQL_LIMIT,
		    arena_printf(
			p->arena, "nested deeper than the limit of %d levels", SQL_MAX_DEPTH));
}

/* Each of these returns the token after what it matches, or NULL. */
static const struct token *
match_dotted_name(const struct token *token)
{
	if (!token_has_word(token))
		return NULL;
	while (token[1].kind == '.' && token_has_word(token + 2))
		token += 2;
	return token + 1;
}

static const struct token *
match_parentheses(const struct token *token)
{
	if (token->kind != '(' || !token->span)
		return NULL;
	for (uint32_t i = 1; i < token->span; i++) {
		if (token[i].kind == KW_SELECT || token[i].kind == T_BAD)
			return NULL;
	}
	return token + token->span + 1;
}

static const struct token *
match_class(const struct token *token, char class)
{
	if (class == 'p')
		return match_parentheses(token);
	if (class == 's')
		return token->kind == T_STRING || token->kind == T_VARIABLE ? token + 1 : NULL;
	if (class == 'v' && token->kind == '-' && token[1].kind == T_NUMBER)
		return token + 2;
	if (class == 'v' &&
	    (token->kind == T_STRING || token->kind == T_NUMBER || token->kind == T_PARAMETER))
		return token + 1;
	return match_dotted_name(token);
}

static const struct token *
match_choice(const struct token *token, const char *choice, size_t len)
{
	if (choice[0] == '%' && len == 2)
		return match_class(token, choice[1]);
	if (token->kind < T_WORD)
		return len == 1 && token->kind == *choice && !char_is_letter(*choice) ? token + 1
										      : NULL;
	const struct word *word = token->word->lower;

	return word->len == len && memcmp(word->text, choice, len) == 0 ? token + 1 : NULL;
}

static const struct token *
match_phrase(const struct token *token, const char *phrase)
{
	while (token && *phrase) {
		const struct token *next = NULL;

		do {
			const char *choice = phrase;

			while (*phrase && *phrase != ' ' && *phrase != '|' && *phrase != '?')
				phrase++;
			if (!next)
				next = match_choice(token, choice, (size_t)(phrase - choice));
		} while (*phrase == '|' && phrase++);
		if (next || *phrase != '?')
			token = next;
		while (*phrase == '?' || *phrase == ' ')
			phrase++;
	}
	return token;
}

bool
at_phrase(struct parser *p, const char *phrase)
{
	const struct token *next = match_phrase(p->token, phrase);

	return next && next != p->token;
}

bool
accept_phrase(struct parser *p, const char *phrase)
{
	const struct token *next = match_phrase(p->token, phrase);

	if (!next || next == p->token)
		return false;
	p->token = next;
	return true;
}

bool
accept_any_phrase(struct parser *p, const char *const *phrases)
{
	for (; *phrases; phrases++) {
		if (accept_phrase(p, *phrases))
			return true;
	}
	return false;
}

static const char *
describe_class(char class)
{
	switch (class) {
	case 's':
		return "a string";
	case 'n':
		return "a name";
	case 'p':
		return "a list in parentheses";
	default:
		return "a value";
	}
}

void
expect_phrase(struct parser *p, const char *phrase)
{
	struct buf what = {0};

	if (p->failure || accept_phrase(p, phrase))
		return;
	for (const char *c = phrase; *c; c++) {
		if (*c == '%')
			buf_add_text(&what, describe_class(*++c));
		else if (*c == '|')
			buf_add_text(&what, " or ");
		else if (*c != '?')
			buf_add_char(&what, (char)toupper((unsigned char)*c));
	}
	parser_expected(p, buf_text(&what));
	buf_free(&what);
}

static bool
may_follow_query(int kind)
{
	return kind == ')' || kind == T_PIPE || kind == KW_UNION || kind == KW_EXCEPT ||
	    kind == KW_INTERSECT || kind == KW_MINUS || kind == KW_ORDER || kind == KW_LIMIT ||
	    kind == KW_SORT || kind == KW_DISTRIBUTE || kind == KW_CLUSTER || kind == KW_OFFSET ||
	    kind == KW_FETCH;
}

bool
token_starts_query(const struct token *token)
{
	/* In ((SELECT 1) + 2) and ((SELECT 1) a JOIN b), the outer pair holds no query. */
	for (unsigned depth = 0; token->kind == '(' && depth <= SQL_MAX_DEPTH; depth++) {
		token++;
		if (token->kind == '(' && token->span &&
		    !may_follow_query(token[token->span + 1].kind))
			return false;
	}
	if (token->kind == KW_VALUES)
		return token[1].kind != ',' && token[1].kind != ')' && token[1].kind != '.';
	if (token->kind == KW_TABLE)
		return token_is_name(token + 1);
	return token->kind == KW_SELECT || token->kind == KW_WITH || token->kind == KW_FROM;
}

bool
token_is_join_word(int kind)
{
	return kind == KW_INNER || kind == KW_CROSS || kind == KW_LEFT || kind == KW_RIGHT ||
	    kind == KW_FULL || kind == KW_OUTER || kind == KW_SEMI || kind == KW_ANTI ||
	    kind == KW_NATURAL || kind == KW_GLOBAL || kind == KW_ANY || kind == KW_ALL ||
	    kind == KW_ASOF || kind == KW_PASTE || kind == KW_ARRAY;
}

/* As in FROM orders order LEFT JOIN: another clause follows the word at once. */
static bool
starts_no_clause(const struct parser *p)
{
	int next = peek(p, 1);
	bool joins = next == KW_JOIN ||
	    (token_is_join_word(next) && (peek(p, 2) == KW_JOIN || token_is_join_word(peek(p, 2))));

	if (joins)
		return !token_is_join_word(p->token->kind);
	return next == KW_UNION || peek(p, 2) == KW_BY ||
	    (next == KW_LATERAL && peek(p, 2) == KW_VIEW);
}

bool
parser_at_alias(const struct parser *p)
{
	int next = peek(p, 1);

	if (!token_is_name(p->token))
		return false;
	if (p->dialect == SQL_CLICKHOUSE && token_has_trait(p->token, WORD_CLICKHOUSE_CLAUSE))
		return next == KW_FROM;
	if (p->dialect == SQL_MYSQL && token_has_trait(p->token, WORD_MYSQL_CLAUSE))
		return false;
	if (at(p, KW_MAP) && dialect_is_hive_like(p->dialect) && !starts_no_clause(p))
		return !token_is_name(p->token + 1) && next != '(' && next != '*';
	if (p->dialect == SQL_POSTGRES && word_is(p->token->word, "distributed"))
		return next != KW_BY && next != T_WORD; /* Greenplum's end of a CREATE */
	if (dialect_is_warehouse(p->dialect) && parser_at_warehouse_clause(p))
		return false;
	if (!token_has_trait(p->token, WORD_CLAUSE))
		return true;
	if (starts_no_clause(p))
		return true;
	if (next == T_END || next == ')')
		return !at(p, KW_LIMIT) && !at(p, KW_GROUP) && !at(p, KW_ORDER) && !at(p, KW_END) &&
		    !at(p, KW_LEFT) && !at(p, KW_RIGHT) && !at(p, KW_INNER);
	return next == ',' || next == T_PIPE || next == KW_FROM || next == KW_ON ||
	    next == KW_WHERE;
}

const struct word *
parse_name(struct parser *p)
{
	if (token_is_name(p->token))
		return advance(p)->word;
	/* Such as 1d, which reads as a number where it can. */
	if (at(p, T_NUMBER) && char_is_letter(p->text[p->token->end - 1]))
		return parse_label(p);
	parser_expected(p, "a name");
	return word_of(p->lexicon, "");
}

const struct word *
parse_label(struct parser *p)
{
	const struct token *token = p->token;

	if (token_has_word(token))
		return advance(p)->word;
	if (take(p, T_NUMBER))
		return word_folded(p->lexicon, p->text + token->start, token->end - token->start);
	if (!at(p, T_STRING))
		return parse_name(p);
	return word_of(p->lexicon, parse_string(p))->lower;
}

struct expr *
parse_name_list(struct parser *p)
{
	struct expr *first = NULL;
	struct expr **tail = &first;

	expect(p, '(');
	if (take(p, ')'))
		return NULL;
	do {
		struct expr *x = expr_new(p, EXPR_NAME, p->token->start);

		do
			x->name = parse_label(p);
		while (take(p, '.'));
		tail = expr_append(tail, expr_finish(p, x));
	} while (take(p, ',') && !parser_at_list_end(p));
	expect(p, ')');
	return first;
}

static void
add_name_part(struct parser *p, struct table_name *name, const struct word *part)
{
	if (name->catalog)
		name->db = word_of(
		    p->lexicon, arena_printf(p->arena, "%s.%s", name->db->text, name->table->text));
	else {
		name->catalog = name->db;
		name->db = name->table;
	}
	name->table = part;
}

/* Hive reads `db.table`, in one pair of quotes, as two names. */
static void
split_quoted_name(struct parser *p, struct table_name *name)
{
	const char *text = name->table->text;
	const char *dot = strchr(text, '.');

	if (!dot || name->db || name->has_variable || !dialect_is_hive_like(p->dialect))
		return;
	name->db = word_exact(p->lexicon, text, (size_t)(dot - text));
	name->table = word_of(p->lexicon, dot + 1);
}

/* Spark's IDENTIFIER('db.table') */
static bool
accept_identifier_clause(struct parser *p, struct table_name *name)
{
	if (peek(p, 1) != '(' || !at_phrase(p, "identifier ( %v )"))
		return false;
	p->token += 2;
	name->has_variable = !at(p, T_STRING);
	name->table = parse_label(p);
	name->has_variable |= strpbrk(name->table->text, "${") != NULL;
	expect(p, ')');
	if (p->dialect == SQL_SNOWFLAKE && !name->has_variable) {
		char *rest = arena_strdup(p->arena, name->table->text);

		name->table = NULL;
		for (unsigned i = 0; rest && i < MOST_NAME_PARTS; i++)
			add_name_part(p, name, word_of(p->lexicon, strsep(&rest, ".")));
	}
	return true;
}

struct table_name
parse_table_name(struct parser *p)
{
	struct table_name name = {.start = p->token->start};
	unsigned parts = 0;

	if (!token_is_name(p->token) && !at(p, T_NUMBER))
		parser_expected(p, "a table name");
	if (p->dialect == SQL_BIGQUERY) {
		parse_bigquery_path(p, &name);
	} else if (!accept_identifier_clause(p, &name)) {
		do {
			name.has_variable |= at(p, T_VARIABLE);
			add_name_part(p, &name, parts ? parse_label(p) : parse_name(p));
			/* Snowflake's db..table */
			if (p->dialect == SQL_SNOWFLAKE && peek(p, 1) == '.' && take(p, '.'))
				add_name_part(p, &name, word_of(p->lexicon, "public"));
		} while (++parts < MOST_NAME_PARTS && take(p, '.'));
	}
	split_quoted_name(p, &name);
	name.end = parser_offset(p);
	return name;
}

const struct word *
parse_column_name(struct parser *p, struct table_name *table)
{
	*table = (struct table_name){.start = p->token->start};
	for (unsigned parts = 0; parts < MOST_NAME_PARTS && peek(p, !at(p, T_END)) == '.';
	     parts++) {
		table->has_variable |= at(p, T_VARIABLE);
		add_name_part(p, table, parse_label(p));
		table->end = parser_offset(p);
		advance(p);
	}
	if (table->table)
		split_quoted_name(p, table);
	return parse_label(p);
}

const char *
parse_string(struct parser *p)
{
	struct buf text = {0};

	if (at(p, T_VARIABLE) || at(p, T_QUOTED))
		return advance(p)->word->text;
	if (!at(p, T_STRING))
		parser_expected(p, "a string");
	while (at(p, T_STRING)) {
		const struct token *token = advance(p);

		lex_add_unquoted(
		    &text, p->text + token->start, token->end - token->start, p->dialect);
	}
	const char *copy = arena_strdup(p->arena, buf_text(&text));

	buf_free(&text);
	return copy;
}
