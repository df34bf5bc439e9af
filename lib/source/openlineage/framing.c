#include "source/openlineage/framing.h"

#include "base/text.h"
#include "io/stream.h"

enum {
	READ_SIZE = 64 << 10,
};

struct framer {
	struct logs *logs;
	const struct input *in;
	framing_taker *take;
	long line;
	long indent;     /* of the line, or -1 once something else has come */
	long open_array; /* the line of one that has not been closed, or 0 */
	bool has_junk;   /* on this line, since the last object */

	/* The object at hand. */
	long depth;
	struct buf text;
	long first_line;
	long first_indent;
	bool is_flat; /* its members are not indented, so a brace at the margin proves nothing */
	bool in_string;
	bool is_escaped;
};

static void
complain(struct framer *f, long line, const char *message)
{
	struct error why;

	error_fill(&why, E_INPUT, "%s", message);
	logs_problem(f->logs, f->in, line, "bad_event", &why);
}

static void
begin_object(struct framer *f)
{
	buf_clear(&f->text);
	buf_add_char(&f->text, '{');
	f->depth = 1;
	f->first_line = f->line;
	f->first_indent = f->indent < 0 ? 0 : f->indent;
	f->is_flat = false;
	f->has_junk = false;
}

static void
end_object(struct framer *f)
{
	struct error why;

	if (f->text.len > INPUT_MAX_LINE)
		error_fill(&why, E_INPUT, "the event is larger than the limit of %d MiB",
		    INPUT_MAX_LINE >> 20);
	else if (f->take(f->logs->context, buf_text(&f->text), f->text.len, &why) == 0)
		return;
	logs_problem(f->logs, f->in, f->first_line, "bad_event", &why);
}

static void
abandon_object(struct framer *f)
{
	complain(f, f->first_line, "the event is cut short");
	f->depth = 0;
	f->in_string = false;
	f->is_escaped = false;
}

static void
keep(struct framer *f, const char *bytes, size_t len)
{
	if (f->text.len <= INPUT_MAX_LINE)
		buf_add(&f->text, bytes, len);
}

/* What stands before an event on its line is a logger's prefix. */
static void
take_outside(struct framer *f, char c)
{
	if (c == '{')
		begin_object(f);
	else if (c == '[' && !f->has_junk)
		f->open_array = f->line;
	else if (c == ']')
		f->open_array = 0;
	else if (!c || !strchr(", \t\r\n" BYTE_ORDER_MARK, c))
		f->has_junk = true;
}

static void
take_inside(struct framer *f, char c)
{
	keep(f, &c, 1);
	if (f->in_string) {
		f->in_string = f->is_escaped || c != '"';
		f->is_escaped = !f->is_escaped && c == '\\';
	} else if (c == '"') {
		f->in_string = true;
	} else if (c == '{') {
		f->depth++;
	} else if (c == '}' && --f->depth == 0) {
		end_object(f);
	}
}

static void
end_line(struct framer *f)
{
	if (f->in_string)
		abandon_object(f);
	if (f->has_junk)
		complain(f, f->line, "expected an event, which is a JSON object in UTF-8");
	f->has_junk = false;
	f->line++;
	f->indent = 0;
}

static void
take_byte(struct framer *f, char c)
{
	bool is_blank = c == ' ' || c == '\t' || c == '\r';

	if (c == '\n') {
		keep(f, &c, 1);
		end_line(f);
		return;
	}
	if (f->depth && !is_blank && f->indent >= 0 && f->indent <= f->first_indent) {
		if (c == '{' && !f->is_flat)
			abandon_object(f);
		f->is_flat = true;
	}
	if (f->depth)
		take_inside(f, c);
	else
		take_outside(f, c);
	f->indent = is_blank && f->indent >= 0 ? f->indent + 1 : -1;
}

/* The block ends with a NUL. Most of its bytes lie within strings. */
static void
take_block(struct framer *f, const char *at, const char *end)
{
	while (at < end) {
		size_t plain = f->in_string && !f->is_escaped ? strcspn(at, "\"\\\n") : 0;

		keep(f, at, plain);
		at += plain;
		if (at < end)
			take_byte(f, *at++);
	}
}

static bool
is_utf16(const struct buf *block)
{
	return block->len >= 2 &&
	    (memcmp(block->data, "\xFF\xFE", 2) == 0 || memcmp(block->data, "\xFE\xFF", 2) == 0);
}

static int
read_blocks(struct framer *f, struct buf *block, struct error *e)
{
	for (bool is_first = true;; is_first = false) {
		buf_clear(block);
		ssize_t count =
		    stream_read(f->in->stream, buf_room(block, READ_SIZE), READ_SIZE, e);

		if (count <= 0)
			return (int)count;
		buf_set_len(block, (size_t)count);
		if (is_first && is_utf16(block)) {
			error_fill(e, E_INPUT, "the text is UTF-16, and not UTF-8");
			return error_hint(e, "convert it with \"iconv -f UTF-16 -t UTF-8\"");
		}
		take_block(f, block->data, block->data + count);
	}
}

int
framing_read(struct logs *logs, struct input *in, framing_taker *take, struct error *e)
{
	struct framer f = {.logs = logs, .in = in, .take = take, .line = 1};
	struct buf block = {0};
	int result = read_blocks(&f, &block, e);

	if (result == 0 && f.depth)
		abandon_object(&f);
	else if (result == 0 && f.open_array)
		complain(&f, f.open_array, "the array of events is cut short");
	else if (result == 0)
		end_line(&f);
	buf_free(&block);
	buf_free(&f.text);
	return result < 0 ? error_wrap(e, "%s:%ld", in->name, f.line) : 0;
}
