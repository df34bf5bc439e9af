#include "report/passage.h"

#include <ctype.h>
#include <strings.h>

const struct token *
token_last_part(const struct token *name)
{
	while (name[1].kind == '.' && token_has_word(name + 2))
		name += 2;
	return name;
}

static const struct word *
find_target(const struct passage *passage)
{
	const struct token *at = passage->first;

	if (at->kind == KW_CREATE)
		while (at < passage->end && at->kind != KW_TABLE && at->kind != KW_VIEW)
			at++;
	for (at++; at < passage->end; at++) {
		bool is_filler = at->kind == KW_INTO || at->kind == KW_TABLE ||
		    at->kind == KW_FROM || at->kind == KW_NOT || at->kind == KW_EXISTS ||
		    at->kind == KW_IGNORE || token_spells(at, "overwrite") ||
		    token_spells(at, "if");

		if (!is_filler)
			return token_has_word(at) ? token_last_part(at)->word->lower : NULL;
	}
	return NULL;
}

static bool
has_export(const struct passage *passage)
{
	if (token_spells(passage->first, "export") || token_spells(passage->first, "unload"))
		return true;
	for (const struct token *at = passage->first; at < passage->end; at = token_step(at)) {
		bool names_file = token_spells(at, "directory") || token_spells(at, "outfile");

		if (names_file && (at[1].kind == T_STRING || at[1].kind == KW_USING))
			return true;
		if (at->kind == KW_TO && token_spells(passage->first, "copy"))
			return true;
	}
	return false;
}

static enum passage_kind
kind_of(const struct passage *passage)
{
	if (has_export(passage))
		return PASSAGE_EXPORT;
	switch (passage->first->kind) {
	case KW_SET:
		return PASSAGE_SETTING;
	case KW_INSERT:
	case KW_REPLACE:
	case KW_CREATE:
	case KW_MERGE:
	case KW_UPDATE:
	case KW_DELETE:
		return PASSAGE_WRITE;
	case KW_SELECT:
	case KW_WITH:
	case KW_FROM:
	case '(':
		return passage->end->kind == T_END ? PASSAGE_QUERY : PASSAGE_PREAMBLE;
	default:
		return PASSAGE_OTHER;
	}
}

static void
visit_statement(const char *text, const struct token *statement, const struct token *end,
    passage_visitor *visit, void *context)
{
	for (const struct token *at = statement; at < end;) {
		struct passage passage = {.text = text, .first = at, .statement = statement};

		at = token_step(at);
		while (at < end && (at->kind != KW_INSERT || statement->kind == KW_MERGE))
			at = token_step(at);
		passage.end = at;
		passage.kind = kind_of(&passage);
		if (passage.kind == PASSAGE_WRITE)
			passage.target = find_target(&passage);
		visit(context, &passage);
	}
}

void
passages_visit(struct passages *p, const char *text, const char *dialect, passage_visitor *visit,
    void *context)
{
	struct lexer lexer = {.text = text, .len = text ? strlen(text) : 0, .lexicon = &p->lexicon};

	if (!dialect || !sql_dialect_find(dialect, &lexer.dialect))
		lexer.dialect = SQL_HIVE;
	p->lexicon.known_arena = &p->known;
	arena_reset(&p->words);
	lexicon_reset(&p->lexicon, &p->words);
	while (lexer.at < lexer.len) {
		lex_statement(&lexer, &p->tokens);
		visit_statement(text, p->tokens.items,
		    p->tokens.items + p->tokens.count - LEX_LOOKAHEAD, visit, context);
	}
}

static bool
starts_harmlessly(const char *statement)
{
	static const char *const starts[] = {
	    "insert", "set", "use", "create", "drop", "alter", ";"};

	statement += strspn(statement, " \t\r\n");
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (strncasecmp(statement, starts[i], strlen(starts[i])) == 0)
			return true;
	return !*statement;
}

/* Of a word in lower case. It looks only where a rare letter is: strcasestr is far slower. */
static bool
has_word(const char *text, const char *word, char rare)
{
	const char letters[] = {rare, (char)toupper(rare), '\0'};
	ptrdiff_t before = strchr(word, rare) - word;

	for (const char *at = text; (at = strpbrk(at, letters)); at++)
		if (at - text >= before && strncasecmp(at - before, word, strlen(word)) == 0)
			return true;
	return false;
}

/* A semicolon in a string or a comment only makes it more careful. */
bool
passages_may_send(const char *text)
{
	if (!starts_harmlessly(text))
		return true;
	for (const char *end = strchr(text, ';'); end; end = strchr(end + 1, ';'))
		if (!starts_harmlessly(end + 1))
			return true;
	return has_word(text, "directory", 'y') || has_word(text, "outfile", 'f');
}

void
passages_free(struct passages *p)
{
	lexicon_free(&p->lexicon);
	VEC_FREE(&p->tokens);
	arena_free(&p->words);
	arena_free(&p->known);
}
