/* The shell's words: quotes, escapes, substitutions and here-documents. */
#include <ctype.h>

#include "base/text.h"
#include "source/sql/shell_syntax.h"

#define WORD_ENDS " \t\n;&|<>()"

/* A word in the making. */
struct draft {
	struct shell_parser *parser;
	struct part **tail;
	struct buf text; /* since the last part */
	bool is_quoted;
};

static void read_unquoted(struct draft *d, const char *ends);

void
mark_add(struct buf *out, unsigned script, unsigned line)
{
	buf_printf(out, "%c%u:%u%c", MARK_OPEN, script, line, MARK_CLOSE);
}

static char
take(struct shell_parser *p)
{
	char c = *p->at;

	p->at += c != '\0';
	p->line += c == '\n';
	return c;
}

static struct part *
append(struct draft *d, enum part_kind kind, const char *text)
{
	struct part *part = arena_alloc(d->parser->arena, sizeof *part);

	*part = (struct part){.kind = kind, .is_quoted = d->is_quoted, .text = text};
	*d->tail = part;
	d->tail = &part->next;
	return part;
}

static void
flush(struct draft *d)
{
	if (d->text.len)
		append(d, PART_TEXT, arena_copy(d->parser->arena, d->text.data, d->text.len));
	buf_clear(&d->text);
}

static struct part *
add_part(struct draft *d, enum part_kind kind, const char *text)
{
	flush(d);
	return append(d, kind, text);
}

static void
finish(struct draft *d)
{
	flush(d);
	buf_free(&d->text);
}

static void
mark(struct draft *d)
{
	mark_add(&d->text, d->parser->script, d->parser->line);
}

static void
copy_char(struct draft *d)
{
	char c = take(d->parser);

	buf_add_char(&d->text, c);
	if (c == '\n')
		mark(d);
}

void
shell_skip_parentheses(struct shell_parser *p)
{
	unsigned line = p->line;
	size_t open = 0;

	do {
		char c = take(p);

		open += (c == '(') - (c == ')');
	} while (open && *p->at);
	if (open)
		shell_fail(p, line, "a parenthesis is never closed");
}

/* ${name:-word} keeps its word. Any other operator makes a variable that nothing binds. */
static void
read_braces(struct draft *d)
{
	struct shell_parser *p = d->parser;
	unsigned line = p->line;
	const char *start = p->at;
	size_t len = *start == '@' || *start == '*' ? 1 : text_name_len(start);
	const char *sign = start + len + (start[len] == ':');
	bool has_otherwise = len && (*sign == '-' || *sign == '=');
	bool is_whole = *sign == '?' || text_starts(sign, "[@]}") || text_starts(sign, "[*]}");
	struct word *rest = arena_alloc(p->arena, sizeof *rest);
	struct draft inner = {.parser = p, .tail = &rest->parts};

	p->at = has_otherwise ? sign + 1 : start + len;
	read_unquoted(&inner, "}");
	finish(&inner);
	if (take(p) != '}') {
		shell_fail(p, line, "a ${ is never closed");
		return;
	}
	if (!has_otherwise && !is_whole)
		len = strcspn(start, "}${'\"`\\\n");
	add_part(d, PART_VARIABLE, arena_copy(p->arena, start, len))->otherwise =
	    has_otherwise ? rest : NULL;
}

static void
read_substitution(struct draft *d)
{
	struct shell_parser *p = d->parser;
	unsigned line = p->line;

	add_part(d, PART_COMMAND, NULL)->body = shell_parse_list(p);
	if (take(p) != ')')
		shell_fail(p, line, "a $( is never closed");
}

/* A scheduler's $[yyyyMMdd] stays as it is, and so does JSON's $.path. */
static void
read_dollar(struct draft *d)
{
	struct shell_parser *p = d->parser;
	char c = *++p->at;
	size_t len = c && strchr("0123456789@*#?!$", c) ? 1 : text_name_len(p->at);

	if (text_starts(p->at, "((")) {
		shell_skip_parentheses(p);
		add_part(d, PART_TEXT, "${number}");
	} else if (c == '{' || c == '(') {
		p->at++;
		if (shell_nest(p))
			(c == '{' ? read_braces : read_substitution)(d);
		p->depth--;
	} else if (len) {
		p->at += len;
		add_part(d, PART_VARIABLE, arena_copy(p->arena, p->at - len, len));
	} else {
		buf_add_char(&d->text, '$');
	}
}

/* Reads `text` in place of the script's own, and then returns to that. */
static struct shell_parser
enter(const struct shell_parser *p, const char *text, unsigned line)
{
	return (struct shell_parser){.arena = p->arena,
	    .at = text,
	    .script = p->script,
	    .line = line,
	    .depth = p->depth,
	    .error = p->error};
}

static void
leave(struct shell_parser *p, struct shell_parser *inner)
{
	VEC_FREE(&inner->documents);
	if (inner->has_failed) {
		p->has_failed = true;
		p->at = "";
	}
}

static void
read_backquotes(struct draft *d)
{
	struct shell_parser *p = d->parser;
	unsigned line = p->line;
	struct buf text = {0};

	take(p);
	while (*p->at && *p->at != '`') {
		if (p->at[0] == '\\' && p->at[1] && strchr("`$\\", p->at[1]))
			take(p);
		buf_add_char(&text, take(p));
	}
	struct shell_parser inner = enter(p, buf_text(&text), line);

	if (take(p) == '`')
		add_part(d, PART_COMMAND, NULL)->body = shell_parse_list(&inner);
	else
		shell_fail(p, line, "a backquote is never closed");
	leave(p, &inner);
	buf_free(&text);
}

/* Reads up to `end`, as within double quotes. `escaped` is what a backslash escapes. */
static void
read_expanding(struct draft *d, char end, const char *escaped)
{
	struct shell_parser *p = d->parser;

	while (*p->at && *p->at != end) {
		if (text_starts(p->at, "\\\n")) {
			p->at++;
			take(p);
		} else if (p->at[0] == '\\' && p->at[1] && strchr(escaped, p->at[1])) {
			p->at++;
			copy_char(d);
		} else if (*p->at == '$') {
			read_dollar(d);
		} else if (*p->at == '`') {
			read_backquotes(d);
		} else {
			copy_char(d);
		}
	}
}

/* In $'...', only the escapes that matter to SQL's layout and quoting are decoded. */
static void
read_escapes(struct draft *d)
{
	struct shell_parser *p = d->parser;

	while (*p->at && *p->at != '\'') {
		if (p->at[0] == '\\' && p->at[1] && strchr("nt'\"\\", p->at[1])) {
			char c = p->at[1];

			buf_add_char(&d->text, c == 'n' ? '\n' : c == 't' ? '\t' : c);
			p->at += 2;
		} else {
			copy_char(d);
		}
	}
}

static void
read_quoted(struct draft *d)
{
	struct shell_parser *p = d->parser;
	unsigned line = p->line;
	bool has_dollar = *p->at == '$';
	char quote = p->at[has_dollar];

	flush(d);
	d->is_quoted = true;
	append(d, PART_TEXT, "");
	p->at += 1 + has_dollar;
	/* A lone word is a name or a value, which should not move the line that it lands in. */
	if (isspace((unsigned char)p->at[strcspn(p->at, " \t\n'\"")]))
		mark(d);
	if (quote == '"')
		read_expanding(d, '"', "$`\"\\");
	else if (has_dollar)
		read_escapes(d);
	else
		while (*p->at && *p->at != '\'')
			copy_char(d);
	if (take(p) != quote)
		shell_fail(p, line, "a quote is never closed");
	flush(d);
	d->is_quoted = false;
}

static void
read_unquoted(struct draft *d, const char *ends)
{
	struct shell_parser *p = d->parser;

	while (!strchr(ends, *p->at)) {
		const char *quote = p->at + (*p->at == '$');

		if (*quote == '\'' || *quote == '"') {
			read_quoted(d);
		} else if (*p->at == '$') {
			read_dollar(d);
		} else if (*p->at == '`') {
			read_backquotes(d);
		} else if (text_starts(p->at, "\\\n")) {
			p->at++;
			take(p);
		} else {
			p->at += p->at[0] == '\\' && p->at[1];
			copy_char(d);
		}
	}
}

static struct word *
read_items(struct shell_parser *p)
{
	struct word *items = NULL;
	unsigned line = p->line;

	p->at++;
	shell_skip_space(p, true);
	if (shell_nest(p))
		for (struct word **tail = &items; (*tail = shell_parse_word(p));) {
			tail = &(*tail)->next;
			shell_skip_space(p, true);
		}
	p->depth--;
	if (take(p) != ')')
		shell_fail(p, line, "an array is never closed");
	return items;
}

struct word *
shell_parse_word(struct shell_parser *p)
{
	if (strchr(WORD_ENDS, *p->at))
		return NULL;
	struct word *word = arena_alloc(p->arena, sizeof *word);
	struct draft d = {.parser = p, .tail = &word->parts};
	size_t len = isdigit((unsigned char)*p->at) ? 0 : text_name_len(p->at);

	if (len && (p->at[len] == '=' || text_starts(p->at + len, "+="))) {
		word->assigns = arena_copy(p->arena, p->at, len);
		word->appends = p->at[len] == '+';
		p->at += len + word->appends + 1;
		if (*p->at == '(')
			word->items = read_items(p);
	}
	read_unquoted(&d, WORD_ENDS);
	finish(&d);
	return word;
}

/* Blanks after the delimiter would keep a shell reading. They are a slip, and are let pass. */
static bool
ends_document(const char *line, size_t len, const char *delimiter)
{
	size_t size = strlen(delimiter);

	return len >= size && memcmp(line, delimiter, size) == 0 &&
	    size + strspn(line + size, " \t") >= len;
}

static void
read_document(struct shell_parser *p, const struct document *document)
{
	unsigned line = p->line;
	struct buf text = {0};

	for (bool is_over = false; *p->at && !is_over;) {
		if (document->strips_tabs)
			p->at += strspn(p->at, "\t");
		size_t len = strcspn(p->at, "\n");

		is_over = ends_document(p->at, len, document->delimiter);
		if (!is_over)
			buf_add(&text, p->at, len + (p->at[len] == '\n'));
		p->at += len;
		take(p);
	}
	struct shell_parser inner = enter(p, buf_text(&text), line);
	struct draft d = {.parser = &inner, .tail = &document->word->parts, .is_quoted = true};

	mark(&d);
	if (!document->is_literal)
		read_expanding(&d, '\0', "$`\\");
	while (*inner.at)
		copy_char(&d);
	finish(&d);
	leave(p, &inner);
	buf_free(&text);
}

void
shell_skip_space(struct shell_parser *p, bool lines)
{
	for (;;) {
		p->at += strspn(p->at, " \t");
		if (*p->at == '#') {
			p->at += strcspn(p->at, "\n");
		} else if (text_starts(p->at, "\\\n")) {
			p->at++;
			take(p);
		} else if (lines && *p->at == '\n') {
			take(p);
			VEC_EACH(document, &p->documents)
				read_document(p, document);
			p->documents.count = 0;
		} else {
			return;
		}
	}
}
