#include "io/sheet.h"

#include <csv.h>
#include <strings.h>
#include <utf8proc.h>

#include "base/arena.h"
#include "base/text.h"
#include "io/csv_write.h"
#include "io/sheet_text.h"

enum {
	HEAD_SIZE = 1 << 20, /* the header is sought in this much text */
	ZERO_WIDTH_NO_BREAK_SPACE = 0xFEFF,
	ZERO_WIDTH_SPACE = 0x200B,
};

struct position {
	size_t offset; /* in the text that is held */
	long line;
};

struct sheet_reader {
	struct sheet_text source;
	struct position at;
	bool is_probing; /* it keeps the text that it holds, reads no more, and forgives quotes */
	struct csv_parser parser;
	bool has_row;
	struct arena row;
	struct arena header;
	struct buf scratch;
};

/* A row that may be the header. */
struct candidate {
	struct position at;
	char separator;
	size_t known;
	size_t filled;
};

static bool
is_blank(utf8proc_int32_t code)
{
	if (code < 0x80)
		return code == ' ' || (code >= '\t' && code <= '\r');
	return code == ZERO_WIDTH_NO_BREAK_SPACE || code == ZERO_WIDTH_SPACE ||
	    utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

/* Returns the size of the first character. An invalid byte counts as one, and as U+FFFD. */
static size_t
decode(const char *text, size_t len, utf8proc_int32_t *code)
{
	utf8proc_ssize_t size =
	    utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)len, code);

	if (size <= 0)
		*code = 0xFFFD;
	return size > 0 ? (size_t)size : 1;
}

size_t
sheet_trim(const char **text, size_t len)
{
	utf8proc_int32_t code;

	while (len) {
		size_t size = decode(*text, len, &code);

		if (!is_blank(code))
			break;
		*text += size;
		len -= size;
	}
	while (len) {
		size_t last = len - 1;

		while (last && ((*text)[last] & 0xC0) == 0x80)
			last--;
		decode(*text + last, len - last, &code);
		if (!is_blank(code))
			break;
		len = last;
	}
	return len;
}

void
sheet_fold(struct buf *out, const char *text)
{
	char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);

	for (const char *c = folded ? folded : text; *c; c++)
		if (!strchr(" \t\r\n_-*:", *c))
			buf_add_char(out, *c);
	free(folded);
}

static void
unify_line_ends(char *text)
{
	char *to = strchr(text, '\r');

	if (!to)
		return;
	for (const char *c = to; *c; c++)
		if (*c != '\r')
			*to++ = *c;
		else if (c[1] != '\n')
			*to++ = '\n';
	*to = '\0';
}

static void
take_cell(void *bytes, size_t len, void *context)
{
	struct sheet *s = context;
	const char *text = bytes;

	if (s->cells.count > SHEET_MAX_COLUMNS)
		return;
	len = sheet_trim(&text, len);
	char *cell = arena_copy(&s->reader->row, len ? text : "", len);

	cell += csv_is_guarded(cell);
	unify_line_ends(cell);
	VEC_PUSH(&s->cells, cell);
}

static void
end_row(int terminator, void *context)
{
	const struct sheet *s = context;

	(void)terminator;
	s->reader->has_row = true;
}

static int
is_space(unsigned char c)
{
	return c == ' ';
}

static void
restart(struct sheet_reader *r, struct position at, char separator)
{
	csv_free(&r->parser);
	csv_init(&r->parser, r->is_probing ? 0 : CSV_STRICT | CSV_STRICT_FINI);
	csv_set_delim(&r->parser, (unsigned char)separator);
	csv_set_space_func(&r->parser, is_space);
	csv_set_blk_size(&r->parser, 64 << 10);
	r->at = at;
}

/* A quote within a bare cell is text, as in 5" disk. One within a quoted cell has lost its pair. */
static int
parse(struct sheet *s, const char *text, size_t len, struct error *e)
{
	struct csv_parser *parser = &s->reader->parser;

	for (size_t done = 0;;) {
		done += csv_parse(parser, text + done, len - done, take_cell, end_row, s);
		if (done == len)
			return 0;
		if (csv_error(parser) != CSV_EPARSE)
			mem_exhausted();
		if (parser->quoted) {
			error_fill(e, E_INPUT, "text follows the closing quote of a cell");
			error_add_hint(e, "within a quoted cell, write each quote twice");
			return sheet_fail_at(s, s->cells.count, e);
		}
		csv_set_opts(parser, 0);
		done += csv_parse(parser, text + done, 1, take_cell, end_row, s);
		csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI);
	}
}

/* Holds two bytes if it can, so that a CRLF is seen whole. */
static int
refill(struct sheet_reader *r, struct error *e)
{
	struct buf *text = &r->source.text;

	while (!r->is_probing && !r->source.at_end && text->len - r->at.offset < 2) {
		memmove(text->data, text->data + r->at.offset, text->len - r->at.offset);
		buf_set_len(text, text->len - r->at.offset);
		r->at.offset = 0;
		if (sheet_text_read(&r->source, e) < 0)
			return -1;
	}
	return 0;
}

/* Moves past the next line, or what is held of it. Returns the length of that. */
static size_t
take_line(struct sheet_reader *r)
{
	const char *text = buf_text(&r->source.text) + r->at.offset;
	size_t len = strcspn(text, "\r\n");

	if (len == 0 || text[len] == '\n' || (text[len] && text[len + 1])) {
		len += text_starts(text + len, "\r\n") ? 2 : 1;
		r->at.line++;
	}
	r->at.offset += len;
	return len;
}

static int
finish(struct sheet *s, struct error *e)
{
	struct sheet_reader *r = s->reader;

	if (r->source.is_broken) {
		s->line = r->at.line;
		sheet_text_fail(&r->source, e);
		return sheet_fail(s, e);
	}
	if (csv_fini(&r->parser, take_cell, end_row, s) == 0)
		return r->has_row;
	error_fill(e, E_INPUT, "the quote that opens this cell is never closed");
	return sheet_fail_at(s, s->cells.count, e);
}

/* Reads a row, which may be blank. Returns 1, 0 at the end, or -1. */
static int
read_row(struct sheet *s, struct error *e)
{
	struct sheet_reader *r = s->reader;

	arena_reset(&r->row);
	s->cells.count = 0;
	r->has_row = false;
	for (size_t size = 0; !r->has_row;) {
		if (size == 0)
			s->line = r->at.line;
		if (refill(r, e) < 0)
			return sheet_fail(s, e);
		const char *text = buf_text(&r->source.text) + r->at.offset;

		if (!*text)
			return finish(s, e);
		size_t len = take_line(r);

		if (size || strspn(text, " \r\n") < len)
			size += len;
		if (parse(s, text, len, e) < 0)
			return -1;
		if (size > SHEET_MAX_ROW || s->cells.count > SHEET_MAX_COLUMNS) {
			error_fill(e, E_INPUT, "the row is over the limit of %d MiB or %d cells",
			    SHEET_MAX_ROW >> 20, SHEET_MAX_COLUMNS);
			return sheet_fail(s, e);
		}
	}
	return 1;
}

/* The same for a row that is not blank, which loses the empty cells at its end. */
static int
read_filled_row(struct sheet *s, struct error *e)
{
	int found;

	do {
		found = read_row(s, e);
		while (s->cells.count && !s->cells.items[s->cells.count - 1][0])
			s->cells.count--;
	} while (found > 0 && s->cells.count == 0);
	return found;
}

static const char *
fold(struct sheet_reader *r, const char *text)
{
	buf_clear(&r->scratch);
	sheet_fold(&r->scratch, text);
	return buf_text(&r->scratch);
}

static bool
is_better(const struct candidate *a, const struct candidate *b)
{
	return a->known > b->known || (a->known == b->known && a->filled > b->filled);
}

/*
 * The first row that is mostly known names, else the one with most of them. Rows below a plain
 * header are not looked at, since they may describe columns that are called "owner" or "name".
 */
static struct candidate
probe(struct sheet *s, struct position start, char separator)
{
	struct sheet_reader *r = s->reader;
	struct candidate best = {0};
	struct error ignored; /* it is met again when the rows are read */

	restart(r, start, separator);
	for (int i = 0; i < SHEET_HEADER_ROWS; i++) {
		struct candidate row = {.at = r->at, .separator = separator};

		if (read_filled_row(s, &ignored) <= 0)
			break;
		VEC_EACH(cell, &s->cells) {
			row.filled += **cell != '\0';
			row.known += **cell && s->knows(fold(r, *cell), s->context);
		}
		if (row.known && is_better(&row, &best))
			best = row;
		if (row.known >= 2 && 2 * row.known > row.filled)
			break;
	}
	return best;
}

/* Moves past a byte order mark and a `sep=` line, and returns the separators to try. */
static const char *
read_preamble(struct sheet_reader *r)
{
	const char *text = buf_text(&r->source.text);

	r->at = (struct position){text_mark_len(text), 1};
	text += r->at.offset;
	text += *text == '"';
	if (strncasecmp(text, "sep=", 4) != 0 || text[4] <= 0 || strchr("\"\r\n", text[4]))
		return ",;\t|";
	take_line(r);
	return arena_copy(&r->header, text + 4, 1);
}

static int
fail_headless(struct sheet *s, struct position start, struct error *e)
{
	struct sheet_reader *r = s->reader;

	restart(r, start, ',');
	int found = read_filled_row(s, e);

	if (found < 0)
		return -1;
	if (r->source.is_broken)
		sheet_text_fail(&r->source, e);
	else if (found == 0)
		error_fill(e, E_INPUT, "the file is empty");
	else
		error_fill(e, E_INPUT,
		    "found no header: no known name stands in the first %d rows, which start with "
		    "\"%.60s\"",
		    SHEET_HEADER_ROWS, s->cells.items[0]);
	return error_wrap(e, "%s", s->name);
}

static int
read_header(struct sheet *s, struct error *e)
{
	struct sheet_reader *r = s->reader;
	const char *separators = read_preamble(r);
	struct position start = r->at;
	struct candidate best = {0};

	r->is_probing = true;
	for (; *separators; separators++) {
		struct candidate found = probe(s, start, *separators);

		if (is_better(&found, &best))
			best = found;
	}
	if (!best.known)
		return fail_headless(s, start, e);
	r->is_probing = false;
	restart(r, best.at, best.separator);
	if (read_filled_row(s, e) < 0)
		return -1;
	VEC_EACH(cell, &s->cells) {
		VEC_PUSH(&s->headers, arena_strdup(&r->header, *cell));
		VEC_PUSH(&s->keys, arena_strdup(&r->header, fold(r, *cell)));
	}
	return 0;
}

int
sheet_open(struct sheet *s, const char *path, struct error *e)
{
	s->name = text_equal(path, "-") ? "standard input" : path;
	s->reader = mem_alloc(sizeof *s->reader);
	csv_init(&s->reader->parser, 0);
	struct sheet_text *source = &s->reader->source;
	int result = sheet_text_open(source, path, s->encoding, e);

	while (result == 0 && !source->at_end && source->text.len < HEAD_SIZE)
		result = sheet_text_read(source, e);
	return result < 0 ? error_wrap(e, "%s", s->name) : read_header(s, e);
}

static bool
repeats_header(const struct sheet *s)
{
	if (s->cells.count != s->headers.count)
		return false;
	for (size_t i = 0; i < s->cells.count; i++)
		if (!text_equal(s->cells.items[i], s->headers.items[i]))
			return false;
	return true;
}

int
sheet_next(struct sheet *s, struct error *e)
{
	int found;

	do
		found = read_filled_row(s, e);
	while (found > 0 && repeats_header(s));
	while (s->cells.count < s->headers.count)
		VEC_PUSH(&s->cells, "");
	return found;
}

int
sheet_check_row(const struct sheet *s, struct error *e)
{
	if (s->cells.count <= s->headers.count)
		return 0;
	error_fill(e, E_INPUT, "the row has %zu cells, but the header has %zu", s->cells.count,
	    s->headers.count);
	error_add_hint(e, "put quotes around a cell that holds the separator");
	return sheet_fail(s, e);
}

int
sheet_fail(const struct sheet *s, struct error *e)
{
	return error_wrap(e, "%s:%ld", s->name, s->line);
}

int
sheet_fail_at(const struct sheet *s, size_t column, struct error *e)
{
	if (column < s->headers.count && s->headers.items[column][0])
		error_add_place(e, "column \"%.60s\"", s->headers.items[column]);
	else
		error_add_place(e, "column %zu", column + 1);
	return sheet_fail(s, e);
}

void
sheet_close(struct sheet *s)
{
	struct sheet_reader *r = s->reader;

	if (!r)
		return;
	sheet_text_close(&r->source);
	csv_free(&r->parser);
	arena_free(&r->row);
	arena_free(&r->header);
	buf_free(&r->scratch);
	free(r);
	VEC_FREE(&s->headers);
	VEC_FREE(&s->keys);
	VEC_FREE(&s->cells);
	s->reader = NULL;
}
