#include "sql/lex.h"

#include <strings.h>

#include "base/text.h"

enum {
	LONGEST_VARIABLE = 500,
};

/* The length of a space that is not ASCII (no-break, full-width, zero-width, a BOM), or 0. */
static size_t
wide_space_len(const char *text)
{
	const unsigned char *c = (const unsigned char *)text;

	if (c[0] == 0xc2)
		return c[1] == 0xa0 ? 2 : 0;
	if (c[0] == 0xe2 && c[1] == 0x80)
		return (c[2] >= 0x80 && c[2] <= 0x8d) || c[2] == 0xa8 || c[2] == 0xaf ? 3 : 0;
	return text_starts(text, "\u3000") || text_starts(text, "\uFEFF") ? 3 : 0;
}

/* Full-width commas, brackets, semicolons and quotes are mostly slips of the keyboard. */
static bool
is_wide_punctuation(const char *text)
{
	static const char *const marks[] = {"，", "（", "）", "；", "‘", "’", "“", "”"};

	for (size_t i = 0; i < COUNT_OF(marks); i++) {
		if (*text == *marks[i] && text_starts(text, marks[i]))
			return true;
	}
	return false;
}

/* The length up to and with the bracket that closes the one at text[from], on one line, or 0. */
static size_t
bracketed_len(const char *text, size_t from, char close)
{
	size_t depth = 0;

	for (size_t i = from; i < LONGEST_VARIABLE && text[i]; i++) {
		if (text[i] == '\n' && !text_starts(text, "{{"))
			break;
		depth += text[i] == text[from];
		if (text[i] == close && --depth == 0)
			return i + 1;
	}
	return 0;
}

static inline size_t
plain_word_len(const char *text)
{
	static const bool is_plain[256] = {
	    ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['_'] = true, ['a' ... 'z'] = true};
	size_t len = 0;

	while (is_plain[(unsigned char)text[len]])
		len++;
	return len;
}

size_t
lex_variable_len(const char *text)
{
	if (text[0] == '{') {
		bool is_field = char_is_letter(text[1]) || char_is_digit(text[1]) || text[1] == '}';

		return text[1] == '{' || is_field ? bracketed_len(text, 0, '}') : 0;
	}
	if ((text[0] == '$' || text[0] == '#') && text[1] == '{')
		return bracketed_len(text, 1, '}');
	if (text[0] != '$')
		return 0;
	if (text[1] == '[' || text[1] == '(')
		return bracketed_len(text, 1, text[1] == '[' ? ']' : ')');
	size_t len = plain_word_len(text + 1);

	return len ? len + 1 : 0;
}

static bool
starts_line(const struct lexer *lexer, const char *at)
{
	while (at > lexer->text && (at[-1] == ' ' || at[-1] == '\t'))
		at--;
	return at == lexer->text || at[-1] == '\n';
}

static bool
starts_line_comment(const struct lexer *lexer, const char *at)
{
	bool is_mysql = lexer->dialect == SQL_MYSQL;

	if (at[0] == '-' && at[1] == '-')
		return !is_mysql || at[2] <= ' ' || at[2] == '-' || starts_line(lexer, at);
	if (at[0] == '/' && at[1] == '/')
		return lexer->dialect == SQL_CLICKHOUSE || lexer->dialect == SQL_FLINK ||
		    lexer->dialect == SQL_SNOWFLAKE;
	if (at[0] != '#' || at[1] == '{')
		return false;
	/* Beeline drops lines that start with a #. */
	return is_mysql || lexer->dialect == SQL_CLICKHOUSE || lexer->dialect == SQL_BIGQUERY ||
	    (dialect_is_hive_like(lexer->dialect) && starts_line(lexer, at));
}

/* Where the comment that opens at `at` ends, or NULL if it never does. */
static const char *
block_comment_end(const struct lexer *lexer, const char *at)
{
	bool nests = lexer->dialect == SQL_SPARK || lexer->dialect == SQL_POSTGRES ||
	    lexer->dialect == SQL_CLICKHOUSE || lexer->dialect == SQL_DUCKDB;
	size_t depth = 1;

	for (at += 2; *at; at++) {
		if (at[0] == '*' && at[1] == '/') {
			at++;
			if (--depth == 0)
				return at + 1;
		} else if (nests && at[0] == '/' && at[1] == '*' && at[2] != '+') {
			at++;
			depth++;
		}
	}
	return NULL;
}

static const char *
template_tag_end(struct lexer *lexer, const char *at)
{
	const char *end = strstr(at + 2, at[1] == '%' ? "%}" : "#}");

	if (end && at[1] == '%' && !lexer->template_tag)
		lexer->template_tag = at;
	return end ? end + 2 : NULL;
}

/* mysqldump wraps its views in comments that the server runs, of versions 5.0.1 and 5.0.13. */
static size_t
dump_mark_len(const char *at)
{
	if (text_starts(at, "/*!50001 ") || text_starts(at, "/*!50013 "))
		return strlen("/*!50001");
	return text_starts(at, "*/") && at[2] != '*' ? 2 : 0;
}

/* Where the comment or wide space at `at` ends, or NULL if there is none. */
static __attribute__((noinline)) const char *
ignorable_end(struct lexer *lexer, const char *at)
{
	if (*at & 0x80)
		return wide_space_len(at) ? at + wide_space_len(at) : NULL;
	if (lexer->dialect == SQL_MYSQL && dump_mark_len(at))
		return at + dump_mark_len(at);
	if (at[0] == '/' && at[1] == '*')
		return block_comment_end(lexer, at);
	if (at[0] == '{' && (at[1] == '%' || at[1] == '#'))
		return template_tag_end(lexer, at);
	return starts_line_comment(lexer, at) ? at + strcspn(at, "\r\n") : NULL;
}

static inline const char *
skip_space(struct lexer *lexer, const char *at)
{
	static const bool may_start[256] = {['#'] = true,
	    ['*'] = true,
	    ['-'] = true,
	    ['/'] = true,
	    ['{'] = true,
	    [0x80 ... 0xff] = true};
	for (;;) {
		while (char_is_space(*at))
			at++;
		if (!may_start[(unsigned char)*at])
			return at;
		const char *end = ignorable_end(lexer, at);

		if (!end)
			return at;
		at = end;
	}
}

void
lex_skip_space(struct lexer *lexer)
{
	lexer->at = (size_t)(skip_space(lexer, lexer->text + lexer->at) - lexer->text);
}

/* Each of the scanners below fills in a token's kind and word, and returns where it ends. */
static const char *
bad(struct token *token, const char *complaint, const char *end)
{
	token->kind = T_BAD;
	token->complaint = complaint;
	return end;
}

/*
 * The length of a variable that may hold quotes of its own, or 0. '{{ f('x') }}', '${d.f('x')}' and
 * '$(date -d 'x')' are each one string, but '${a', b, '}' is not.
 */
static size_t
quoting_variable_len(const char *at, char quote)
{
	bool opens = at[1] == '{' || (at[0] == '$' && at[1] == '(');

	if (!opens || !char_is_letter(at[2 + (at[2] == ' ')]))
		return 0;
	size_t len = lex_variable_len(at);
	const char *inner = memchr(at, quote, len);

	return inner && strchr("([, +=~", inner[-1]) ? len : 0;
}

/* Past the closing quote, or NULL. A doubled quote stands for one. */
static const char *
quote_end(const char *at, bool has_escapes)
{
	char quote = *at;

	for (at++; *at; at++) {
		bool is_doubled = *at == quote && at[1] == quote;

		if (is_doubled || (*at == '\\' && has_escapes && at[1]))
			at++;
		else if (*at == quote)
			return at + 1;
		else if ((*at == '{' || *at == '$') && quoting_variable_len(at, quote))
			at += quoting_variable_len(at, quote) - 1;
	}
	return NULL;
}

/* In BigQuery, three quotes may open a string, and even a raw one may escape its quote. */
static const char *
bigquery_quote_end(const char *at)
{
	size_t width = at[1] == *at && at[2] == *at ? 3 : 1;

	for (const char *c = at + width; *c; c++) {
		if (*c == '\\' && c[1])
			c++;
		else if (strncmp(c, at, width) == 0)
			return c + width;
	}
	return NULL;
}

static const char *
scan_string(const struct lexer *lexer, struct token *token, const char *at, bool has_escapes)
{
	const char *end =
	    lexer->dialect == SQL_BIGQUERY ? bigquery_quote_end(at) : quote_end(at, has_escapes);

	token->kind = T_STRING;
	return end ? end : bad(token, "a string is not closed", at + 1);
}

static const char *
scan_quoted_name(struct lexer *lexer, struct token *token, const char *at)
{
	const char *end = quote_end(at, *at == '"' && lexer->dialect == SQL_CLICKHOUSE);
	struct buf name = {0};

	if (!end)
		return bad(token, "a quoted name is not closed", at + 1);
	lex_add_unquoted(&name, at, (size_t)(end - at), lexer->dialect);
	const char *text = buf_text(&name);

	token->kind = strstr(text, "${") || strstr(text, "{{") ? T_VARIABLE : T_QUOTED;
	token->word = word_exact(lexer->lexicon, text, name.len);
	if (token->kind == T_QUOTED && !dialect_keeps_case(lexer->dialect) &&
	    lexer->dialect != SQL_POSTGRES)
		token->word = token->word->lower;
	buf_free(&name);
	return end;
}

/* MySQL and PostgreSQL take any such character in a name, and people do write 金额（元）. */
static bool
is_name_bracket(const struct lexer *lexer, const char *start, const char *at)
{
	return (lexer->dialect == SQL_MYSQL || lexer->dialect == SQL_POSTGRES) && at > start &&
	    *start & 0x80 && (text_starts(at, "（") || text_starts(at, "）"));
}

/* Follows a word through what is not plain: other scripts' letters, and variables. */
static const char *
word_end(const struct lexer *lexer, const char *start, const char *at, bool *has_variable)
{
	bool allows_dollar = !dialect_is_hive_like(lexer->dialect);

	for (;; at += plain_word_len(at)) {
		bool is_dollar = *at == '$' && at > start && allows_dollar && at[1] != '{';
		size_t len = lex_variable_len(at);
		bool is_letter = *at & 0x80 && !wide_space_len(at) &&
		    (!is_wide_punctuation(at) || is_name_bracket(lexer, start, at));

		if (is_dollar || is_letter) {
			at++;
		} else if (len) {
			*has_variable = true;
			at += len;
		} else {
			return at;
		}
	}
}

/* X'00', N'text', E'\n', r'\d', _utf8'text' */
static bool
is_string_prefix(const struct lexer *lexer, const char *at, const char *quote)
{
	if (lexer->dialect == SQL_BIGQUERY)
		return quote - at <= 2 && strspn(at, "bBrR") == (size_t)(quote - at);
	if (*quote == '"' && !dialect_is_hive_like(lexer->dialect))
		return false;
	return *at == '_' || (quote == at + 1 && strchr("bBeEnNrRxX", *at));
}

static inline const char *
scan_word(struct lexer *lexer, struct token *token, const char *at)
{
	const char *end = at + plain_word_len(at);
	bool has_variable = false;

	if (*end & 0x80 || *end == '$' || *end == '{' || *end == '#') {
		end = word_end(lexer, at, end, &has_variable);
	} else if ((*end == '\'' || *end == '"') && is_string_prefix(lexer, at, end)) {
		char prefix = (char)(*at | 0x20);

		return scan_string(lexer, token, end,
		    prefix == 'e' || (prefix != 'r' && dialect_has_escapes(lexer->dialect)));
	}
	token->word = word_exact(lexer->lexicon, at, (size_t)(end - at));
	token->kind = has_variable ? T_VARIABLE : token->word->kind;
	if (!has_variable && !dialect_keeps_case(lexer->dialect))
		token->word = token->word->lower;
	return end;
}

static const char *
digits_end(const char *at)
{
	while (char_is_digit(*at))
		at++;
	return at;
}

/* Hive's 1L, 2S, 3Y, 4BD, 5D and 6F. */
static bool
is_number_suffix(const char *at, size_t len)
{
	return (len == 1 && strchr("lLsSyYdDfF", *at)) ||
	    (len == 2 && strncasecmp(at, "bd", 2) == 0);
}

/* A name may start with digits, as 7d_total does. */
static const char *
scan_number(struct lexer *lexer, struct token *token, const char *at)
{
	const char *end = digits_end(at);
	bool follows_dot = *at != '.' && at > lexer->text && at[-1] == '.';
	bool has_point = *end == '.' && !follows_dot;

	token->kind = T_NUMBER;
	if (at[0] == '0' && ((at[1] | 0x20) == 'x' || (at[1] == 'b' && char_is_digit(at[2]))))
		return at + plain_word_len(at);
	if (has_point)
		end = digits_end(end + 1);
	if ((*end | 0x20) == 'e' && char_is_digit(end[1 + (end[1] == '+' || end[1] == '-')]))
		end = digits_end(end + 2);
	size_t suffix = plain_word_len(end);

	if (is_number_suffix(end, suffix) && !follows_dot)
		return end + suffix;
	bool goes_on = suffix || lex_variable_len(end) ||
	    (*end & 0x80 && !wide_space_len(end) && !is_wide_punctuation(end));

	return goes_on && !has_point ? scan_word(lexer, token, at) : end;
}

/* PostgreSQL's $tag$text$tag$, or a variable. */
static const char *
scan_dollar(struct lexer *lexer, struct token *token, const char *at)
{
	size_t tag = plain_word_len(at + 1) + 2;
	size_t left = lexer->len - (size_t)(at - lexer->text);

	if (at[tag - 1] == '$' &&
	    (lexer->dialect == SQL_POSTGRES || lexer->dialect == SQL_DUCKDB || tag == 2)) {
		const char *close = memmem(at + tag, left - tag, at, tag);

		token->kind = T_STRING;
		return close ? close + tag : bad(token, "a string is not closed", at + left);
	}
	token->kind = '$';
	return lex_variable_len(at) ? scan_word(lexer, token, at) : at + 1;
}

static const char *
scan_operator(const struct lexer *lexer, struct token *token, const char *at)
{
	/* Longer ones first. There is no >>, which also closes two types. */
	static const struct {
		char text[5];
		bool is_postgres;
		int kind;
	} operators[] = {{"<=>", false, T_SAME}, {"<>", false, T_NOT_EQUAL},
	    {"<=", false, T_LESS_EQUAL}, {">=", false, T_MORE_EQUAL}, {"!=", false, T_NOT_EQUAL},
	    {"^=", false, T_NOT_EQUAL}, {"!>", false, T_LESS_EQUAL}, {"!<", false, T_MORE_EQUAL},
	    {"|>", false, T_PIPE}, {"==", false, '='}, {"||", false, T_CONCAT},
	    {"::", false, T_CAST}, {"->>", false, T_OPERATOR}, {"->", false, T_ARROW},
	    {"=>", false, T_NAMES}, {":=", false, T_NAMES}, {"<<", false, T_OPERATOR},
	    {"&&", false, T_OPERATOR}, {"<->", true, T_OPERATOR}, {"<@", true, T_OPERATOR},
	    {"@>", true, T_OPERATOR}, {"@@", true, T_OPERATOR}, {"@?", true, T_OPERATOR},
	    {"#>>", true, T_OPERATOR}, {"#>", true, T_OPERATOR}, {"#-", true, T_OPERATOR},
	    {"#", true, T_OPERATOR}, {"?|", true, T_OPERATOR}, {"?&", true, T_OPERATOR},
	    {"!~~*", true, T_OPERATOR}, {"!~~", true, T_OPERATOR}, {"!~*", true, T_OPERATOR},
	    {"!~", true, T_OPERATOR}, {"~~*", true, T_OPERATOR}, {"~~", true, T_OPERATOR},
	    {"~*", true, T_OPERATOR}, {"-|-", true, T_OPERATOR}, {"^@", true, T_OPERATOR}};

	bool is_postgres = lexer->dialect == SQL_POSTGRES || lexer->dialect == SQL_DUCKDB;

	token->kind = (unsigned char)*at;
	if (lexer->dialect == SQL_DUCKDB && at[1] == *at && (*at == '/' || *at == '*'))
		return at + 2;
	if (*at != '#' && (char_is_space(at[1]) || plain_word_len(at + 1)))
		return at + 1;
	for (size_t i = 0; i < COUNT_OF(operators); i++) {
		if (operators[i].text[0] == *at && text_starts(at, operators[i].text) &&
		    (!operators[i].is_postgres || is_postgres)) {
			token->kind = operators[i].kind;
			return at + strlen(operators[i].text);
		}
	}
	return at + 1;
}

/* Whether a dot joins names, as in t.1st, rather than starts a number. */
static bool
is_joining_dot(const struct lexer *lexer, const char *at)
{
	return !char_is_digit(at[1]) ||
	    (at > lexer->text && (plain_word_len(at - 1) || strchr("`\")]}", at[-1])));
}

static const char *
scan_other(struct lexer *lexer, struct token *token, const char *at)
{
	bool quotes_strings = dialect_is_hive_like(lexer->dialect) || lexer->dialect == SQL_MYSQL ||
	    lexer->dialect == SQL_BIGQUERY;
	const char *script_end = lexer->text + lexer->len;

	/* Outside a string, \' is a shell's escape that was left in, and opens nothing. */
	if (*at == '\\')
		return bad(token, "a backslash stands outside a string",
		    at + 1 + (at[1] && strchr("'\"`", at[1])));
	if (*at == '\'' || (*at == '"' && quotes_strings))
		return scan_string(lexer, token, at, dialect_has_escapes(lexer->dialect));
	if (*at == '"' || *at == '`')
		return scan_quoted_name(lexer, token, at);
	if (char_is_digit(*at) || (*at == '.' && !is_joining_dot(lexer, at)))
		return scan_number(lexer, token, at);
	if (*at == '$')
		return scan_dollar(lexer, token, at);
	if (*at & 0x80 && is_wide_punctuation(at))
		return bad(token, "full-width punctuation stands where ASCII is needed", at + 3);
	if (*at == '{' && lexer->dialect == SQL_DUCKDB && at[1 + plain_word_len(at + 1)] == ':')
		return scan_operator(lexer, token, at); /* a struct, and no variable */
	if (*at & 0x80 || lex_variable_len(at))
		return scan_word(lexer, token, at);
	if (at[0] == '/' && at[1] == '*')
		return bad(token, "a comment is not closed", script_end);
	if (at[0] == '{' && (at[1] == '%' || at[1] == '#'))
		return bad(token, "a template tag is not closed", script_end);
	if (*at == '@' && char_is_letter(at[1 + (at[1] == '@')])) {
		token->kind = T_PARAMETER;
		return at + 2 + plain_word_len(at + 2);
	}
	return scan_operator(lexer, token, at);
}

/* Until it is closed, a "(" holds in `span` the number, from 1, of the one around it. */
static void
pair_parentheses(token_list *tokens)
{
	uint32_t open = 0;

	for (uint32_t i = 0; i < tokens->count; i++) {
		struct token *token = &tokens->items[i];

		if (token->kind == '(') {
			token->span = open;
			open = i + 1;
		} else if (open && (token->kind == ')' || token->kind == T_END)) {
			do {
				struct token *opener = &tokens->items[open - 1];

				open = opener->span;
				opener->span = token->kind == ')' ? (uint32_t)(token - opener) : 0;
			} while (open && token->kind == T_END);
		}
	}
}

/* Each takes some 70 bytes, with its part of the tree. */
enum {
	MOST_TOKENS = 3000000,
};

const char lex_too_many_tokens[] = "a statement has more words and signs than the limit of 3000000";

static inline struct token *
add_token(token_list *tokens, size_t start)
{
	if (tokens->count == tokens->capacity)
		VEC_EXTEND(tokens);
	struct token *token = &tokens->items[tokens->count++];

	*token = (struct token){.start = (uint32_t)start, .end = (uint32_t)start};
	return token;
}

void
lex_statement(struct lexer *lexer, token_list *tokens)
{
	const char *at = lexer->text + lexer->at;
	size_t last_end = lexer->at;

	tokens->count = 0;
	while (at = skip_space(lexer, at), *at && *at != ';') {
		struct token *token = add_token(tokens, (size_t)(at - lexer->text));

		if (char_is_letter(*at))
			at = scan_word(lexer, token, at);
		else if (*at == ',' || *at == '(' || *at == ')')
			token->kind = (unsigned char)*at++;
		else
			at = scan_other(lexer, token, at);
		last_end = (size_t)(at - lexer->text);
		token->end = (uint32_t)last_end;
		/* The rest is still scanned, to find the statement's end. */
		tokens->count -= tokens->count > MOST_TOKENS + 1;
	}
	if (tokens->count > MOST_TOKENS) {
		tokens->count = 1;
		tokens->items->kind = T_BAD;
		tokens->items->complaint = lex_too_many_tokens;
	}
	for (int i = 0; i < LEX_LOOKAHEAD; i++)
		add_token(tokens, last_end);
	pair_parentheses(tokens);
	lexer->at = (size_t)(at - lexer->text) + (*at == ';');
}
