#include "io/input.h"

#include "base/progress.h"
#include "base/text.h"
#include "io/stream.h"

enum {
	READ_SIZE = 64 << 10,
};

int
input_open(struct input *in, const char *path, struct error *e)
{
	*in = (struct input){.name = text_equal(path, "-") ? "standard input" : path};
	in->stream = stream_open(path, e);
	return in->stream ? 0 : error_wrap(e, "%s", in->name);
}

static int
read_more(struct input *in, struct error *e)
{
	struct buf *pending = &in->pending;

	if (in->taken) {
		memmove(pending->data, pending->data + in->taken, pending->len - in->taken);
		pending->len -= in->taken;
		in->taken = 0;
	}
	ssize_t count = stream_read(in->stream, buf_room(pending, READ_SIZE), READ_SIZE, e);

	if (count < 0)
		return -1;
	buf_set_len(pending, pending->len + (size_t)count);
	in->at_end = count == 0;
	return 0;
}

int
input_read_ahead(struct input *in, size_t size, struct error *e)
{
	while (!in->at_end && in->pending.len <= size) {
		if (read_more(in, e) < 0)
			return -1;
	}
	return 0;
}

/* Reads until `pending` holds a whole line, and sets its length, less the newline. */
static int
fill_line(struct input *in, struct error *e)
{
	for (in->len = 0;;) {
		const char *start = buf_text(&in->pending) + in->taken;
		size_t available = in->pending.len - in->taken;
		const char *newline = memchr(start + in->len, '\n', available - in->len);

		in->len = newline ? (size_t)(newline - start) : available;
		if (in->len > INPUT_MAX_LINE)
			return error_set(e, E_INPUT, "line is longer than the limit of %d MiB",
			    INPUT_MAX_LINE >> 20);
		if (newline || in->at_end)
			return 0;
		if (read_more(in, e) < 0)
			return -1;
	}
}

static void
take_line(struct input *in)
{
	char *line = in->pending.data + in->taken;

	in->taken += in->len + (in->taken + in->len < in->pending.len);
	while (in->len && line[in->len - 1] == '\r')
		in->len--;
	line[in->len] = '\0';
	/* On any line, since files that were joined with cat keep theirs. */
	size_t mark = text_mark_len(line);

	in->line = line + mark;
	in->len -= mark;
}

int
input_next(struct input *in, struct error *e)
{
	do {
		in->line_number++;
		if (fill_line(in, e) < 0)
			return input_fail(in, e);
		if (in->taken == in->pending.len) {
			in->line_number--;
			return 0;
		}
		take_line(in);
		progress_count(PROGRESS_LINES_READ);
	} while (strspn(in->line, " \t") == in->len);
	if (in->allows_nul || strlen(in->line) == in->len)
		return 1;
	error_fill(e, E_INPUT, "the line holds a NUL byte, so it is not UTF-8 text");
	error_add_hint(e, "if it is UTF-16, convert it with \"iconv -f UTF-16 -t UTF-8\"");
	return input_fail(in, e);
}

struct json *
input_object(const struct input *in, struct arena *arena, struct error *e)
{
	struct json *value = json_parse(arena, in->line, in->len, e);

	if (json_is(value, JSON_OBJECT))
		return value;
	if (value)
		error_fill(e, E_INPUT, "expected an object, found %s", json_type_name(value->type));
	if (text_equal(in->line, "{") || in->line[0] == '[')
		error_add_hint(e, "write one object a line, as \"jq -c\" does");
	input_fail(in, e);
	return NULL;
}

int
input_fail(const struct input *in, struct error *e)
{
	return error_wrap(e, "%s:%ld", in->name, in->line_number);
}

void
input_close(struct input *in)
{
	stream_close(in->stream);
	in->stream = NULL;
	buf_free(&in->pending);
}

int
input_read_file(const char *path, size_t limit, struct buf *into, struct error *e)
{
	struct input in;

	if (input_open(&in, path, e) < 0)
		return -1;
	int result = input_read_ahead(&in, limit, e);

	if (result == 0 && in.pending.len > limit)
		result =
		    error_set(e, E_INPUT, "file is larger than the limit of %zu MiB", limit >> 20);
	const char *text = buf_text(&in.pending);
	size_t mark = text_mark_len(text);

	if (result == 0)
		buf_add(into, text + mark, in.pending.len - mark);
	input_close(&in);
	return result < 0 ? error_wrap(e, "%s", in.name) : 0;
}

struct json *
input_read_object(const char *path, struct arena *arena, struct error *e)
{
	struct buf text = {0};

	if (input_read_file(path, INPUT_MAX_LINE, &text, e) < 0)
		return NULL;
	struct json *value = json_parse(arena, buf_text(&text), text.len, e);

	buf_free(&text);
	if (value && value->type != JSON_OBJECT)
		error_fill(e, E_INPUT, "expected an object, found %s", json_type_name(value->type));
	else if (value && json_normalize(arena, value, e) == 0)
		return value;
	error_add_place(e, "%s", path);
	return NULL;
}
