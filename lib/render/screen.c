#include "render/screen.h"

#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include "base/text.h"
#include "io/terminal.h"

enum {
	USUAL_WIDTH = 100,
	LEAST_WIDTH = 30,
	MARGIN = 12,
	NARROW = 60, /* below this, titles have lines of their own */
	GRID_GAP = 2,
	MOST_LINES = 3, /* of one text */
};

static const char *const escapes[] = {
    [STYLE_BOLD] = "\033[1m",
    [STYLE_FAINT] = "\033[2m",
    [STYLE_TITLE] = "\033[1;36m",
    [STYLE_GOOD] = "\033[32m",
    [STYLE_WARNING] = "\033[33m",
    [STYLE_BAD] = "\033[31m",
};

void
screen_measure(struct screen *s)
{
	const char *columns = getenv("COLUMNS");
	const char *no_colour = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");
	long width = columns ? strtol(columns, NULL, 10) : 0;
	struct winsize size;

	if (width <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
		width = size.ws_col;
	if (width <= 0)
		width = USUAL_WIDTH;
	s->width = width < LEAST_WIDTH ? LEAST_WIDTH : (size_t)width;
	s->has_colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
	    !(terminal && text_equal(terminal, "dumb"));
	if (s->has_colour)
		terminal_allow_colours();
}

void
screen_free(struct screen *s)
{
	VEC_FREE(&s->rows);
	arena_free(&s->arena);
}

/* The size of the character that valid text starts with. */
static size_t
decode(const char *text, utf8proc_int32_t *code)
{
	utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, code);

	return size > 0 ? (size_t)size : 1;
}

/* White space becomes a space, and other control characters are spelt out. */
static const char *
neutral(struct screen *s, const char *text)
{
	char *spaced = arena_strdup(&s->arena, text ? text : "");
	struct buf printable = {0};

	for (char *c = spaced; (c = strpbrk(c, "\t\r\n"));)
		*c = ' ';
	text_add_printable(&printable, spaced);
	text = arena_strdup(&s->arena, buf_text(&printable));
	buf_free(&printable);
	return text;
}

/* The start of a text: its bytes, and the cells that it takes. */
struct extent {
	size_t len;
	size_t width;
};

static struct extent
fit(const char *text, size_t room)
{
	struct extent part = {0};

	while (text[part.len]) {
		utf8proc_int32_t code;
		size_t size = decode(text + part.len, &code);
		size_t width = (size_t)utf8proc_charwidth(code);

		if (part.width + width > room)
			break;
		part.len += size;
		part.width += width;
	}
	return part;
}

static void
write_part(struct screen *s, const char *text, struct extent part, enum style style)
{
	bool is_styled = s->has_colour && style != STYLE_PLAIN;

	if (is_styled)
		buf_add_text(&s->out->text, escapes[style]);
	buf_add(&s->out->text, text, part.len);
	if (is_styled)
		buf_add_text(&s->out->text, "\033[0m");
	s->at += part.width;
}

static void
write_cut(struct screen *s, const char *text, size_t room, enum style style)
{
	bool is_cut = text_width(text) > room;

	write_part(s, text, fit(text, is_cut ? room - 1 : room), style);
	if (is_cut)
		write_part(s, "…", fit("…", 1), STYLE_FAINT);
}

static void
move_to(struct screen *s, size_t column)
{
	for (; s->at < column; s->at++)
		buf_add_char(&s->out->text, ' ');
}

void
screen_break(struct screen *s)
{
	if (s->at)
		output_end_line(s->out);
	s->at = 0;
}

static void
start_line(struct screen *s)
{
	screen_break(s);
	if (s->title)
		write_cut(s, s->title, s->width, STYLE_TITLE);
	if (s->at >= s->margin)
		screen_break(s);
	s->title = NULL;
	move_to(s, s->margin);
}

void
screen_section(struct screen *s, const char *title)
{
	screen_break(s);
	s->title = title ? neutral(s, title) : NULL;
	s->margin = s->width < NARROW ? 2 : MARGIN;
	if (!title)
		s->margin = 0;
}

/* A line ends at its last space, unless that would leave over half of it empty. */
static void
write_wrapped(struct screen *s, const char *text, enum style style)
{
	for (int line = 1;; line++) {
		size_t room = s->width - s->at;
		struct extent part = fit(text, room);
		const char *space = text[part.len] ? memrchr(text, ' ', part.len + 1) : NULL;

		if (!text[part.len] || (line == MOST_LINES && !s->is_whole)) {
			write_cut(s, text, room, style);
			return;
		}
		if (space && (size_t)(space - text) > part.len / 2)
			part.len = (size_t)(space - text);
		write_part(s, text, part, style);
		text += part.len + strspn(text + part.len, " ");
		if (!*text)
			return;
		start_line(s);
	}
}

void
screen_put(struct screen *s, size_t gap, const struct styled *words, size_t count)
{
	size_t width = 0;
	bool is_first = true;

	for (size_t i = 0; i < count; i++)
		if (words[i].text)
			width += (width > 0) + text_width(neutral(s, words[i].text));
	if (width == 0)
		return;
	if (s->at == 0 || s->at + gap + width > s->width)
		start_line(s);
	else
		move_to(s, s->at + gap);
	for (size_t i = 0; i < count; i++) {
		if (!words[i].text)
			continue;
		const char *text = neutral(s, words[i].text);
		size_t needed = fit(text, LEAST_WIDTH / 2).width;

		if (!is_first && s->at + 1 + needed > s->width)
			start_line(s);
		else if (!is_first)
			move_to(s, s->at + 1);
		is_first = false;
		write_wrapped(s, text, words[i].style);
	}
}

void
screen_put_line(struct screen *s, struct styled text)
{
	start_line(s);
	if (s->is_whole)
		write_wrapped(s, neutral(s, text.text), text.style);
	else
		write_cut(s, neutral(s, text.text), s->width - s->at, text.style);
	screen_break(s);
}

struct styled *
screen_row(struct screen *s)
{
	return VEC_ADD(&s->rows)->cells;
}

static void
choose_widths(struct screen *s, size_t *widths)
{
	size_t total = s->margin;

	VEC_EACH(row, &s->rows) {
		for (size_t i = 0; i < SCREEN_GRID_COLUMNS; i++) {
			row->cells[i].text = neutral(s, row->cells[i].text);
			size_t width = fit(row->cells[i].text, s->width).width;

			widths[i] = width > widths[i] ? width : widths[i];
		}
	}
	for (size_t i = 0; i < SCREEN_GRID_COLUMNS; i++)
		total += widths[i] ? widths[i] + GRID_GAP : 0;
	for (; total > s->width + GRID_GAP; total--) {
		size_t widest = 0;

		for (size_t i = 1; i < SCREEN_GRID_COLUMNS; i++)
			widest = widths[i] >= widths[widest] ? i : widest;
		widths[widest]--;
	}
}

void
screen_end_grid(struct screen *s)
{
	size_t widths[SCREEN_GRID_COLUMNS] = {0};

	choose_widths(s, widths);
	VEC_EACH(row, &s->rows) {
		size_t column = s->margin;

		start_line(s);
		for (size_t i = 0; i < SCREEN_GRID_COLUMNS; i++) {
			if (widths[i] && row->cells[i].text[0]) {
				move_to(s, column);
				write_cut(s, row->cells[i].text, widths[i], row->cells[i].style);
			}
			column += widths[i] ? widths[i] + GRID_GAP : 0;
		}
		screen_break(s);
	}
	s->rows.count = 0;
}
