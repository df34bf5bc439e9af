#include "model/record.h"

#include <inttypes.h>

#include "base/text.h"

enum {
	LONGEST_WORD = 255,
};

enum record_kind
record_kind_of(const struct json *record)
{
	static const char *const names[] = {"begin", "end", "aspect", "relation", "entity", "scope",
	    "problem", "summary", "grants"};
	const char *kind = json_get_text(record, "kind");

	for (size_t i = 0; kind && i < COUNT_OF(names); i++)
		if (text_equal(kind, names[i]))
			return (enum record_kind)i;
	return RECORD_OTHER;
}

#define CAUSE_LEAD "its last record was a problem: "

/* Each command of a broken pipe quotes the one before it, and only the first knows the cause. */
static const char *
first_cause(const char *message)
{
	for (const char *lead; (lead = strstr(message, CAUSE_LEAD));)
		message = lead + strlen(CAUSE_LEAD);
	return message;
}

static int
fail_unfinished(struct record_reader *r, struct error *e)
{
	r->is_misframed = true;
	error_fill(e, E_INPUT, "the batch that began on line %ld is cut short: it has no \"end\"",
	    r->begin_line);
	if (r->last_problem.len)
		error_add_hint(e, CAUSE_LEAD "%s", first_cause(buf_text(&r->last_problem)));
	return -1;
}

static int
begin_batch(struct record_reader *r, struct error *e)
{
	const struct json *format = json_get(r->record, "format");
	const char *mode = json_get_text(r->record, "mode");
	double version = json_number(format, 0);

	if (r->in_batch)
		return fail_unfinished(r, e);
	if (format && version > RECORD_FORMAT)
		return error_set(e, E_INPUT,
		    "the batch has format %s, and this release reads format %d", format->text,
		    RECORD_FORMAT);
	if (format && version != RECORD_FORMAT)
		return error_set(e, E_INPUT, "\"format\" must be the number %d", RECORD_FORMAT);
	r->is_history = mode && text_equal(mode, MODE_HISTORY);
	if (r->is_history && !r->allow_history) {
		error_fill(
		    e, E_INPUT, "the batch is a store's history, which only meta-load takes");
		return error_hint(e,
		    "\"meta-load --dry-run --store NEW\" checks one; "
		    "meta-export without --history gives plain facts");
	}
	r->in_batch = true;
	r->begin_line = r->input.line_number;
	r->count = 0;
	return 0;
}

static int
end_batch(struct record_reader *r, struct error *e)
{
	const struct json *count = json_get(r->record, "count");

	r->is_misframed = !r->in_batch;
	if (r->is_misframed)
		return error_set(e, E_INPUT, "\"end\" without a \"begin\"");
	r->in_batch = false;
	if (r->allow_miscount || json_number(count, -1) == (double)r->count)
		return 0;
	if (!json_is(count, JSON_NUMBER))
		return error_set(e, E_INPUT,
		    "\"end\" needs a number in \"count\"; the batch has %" PRId64, r->count);
	error_fill(e, E_INPUT,
	    "the batch is miscounted: \"count\" is %s, but it has %" PRId64 " records", count->text,
	    r->count);
	return error_hint(e, "after a filter such as jq, add \"meta-check batch --reseal\"");
}

static int
frame(struct record_reader *r, struct error *e)
{
	const char *message = json_get_text(r->record, "message");
	int result = 0;

	if (r->kind == RECORD_BEGIN)
		result = begin_batch(r, e);
	else if (r->kind == RECORD_END)
		result = end_batch(r, e);
	else
		r->count++;
	if (result < 0)
		return -1;
	buf_clear(&r->last_problem);
	if (r->kind == RECORD_PROBLEM && message)
		buf_add_text(&r->last_problem, message);
	return 0;
}

static int
take_line(struct record_reader *r, struct error *e)
{
	const struct input *in = &r->input;

	arena_reset(&r->arena);
	r->file_has_records = true;
	if (r->allow_bare && in->line[strspn(in->line, " \t")] != '{') {
		r->record = NULL;
		r->kind = RECORD_BARE;
	} else {
		r->record = input_object(in, &r->arena, e);
		if (!r->record)
			return -1;
		r->kind = record_kind_of(r->record);
	}
	return frame(r, e) < 0 ? input_fail(in, e) : 1;
}

static int
finish_file(struct record_reader *r, struct error *e)
{
	if (!r->file_has_records && !r->allow_empty) {
		r->is_misframed = true;
		error_fill(e, E_INPUT, "%s:1: the input is empty", r->input.name);
		return error_hint(e, "if it is a pipe, an earlier command has failed");
	}
	if (r->in_batch) {
		fail_unfinished(r, e);
		return input_fail(&r->input, e);
	}
	input_close(&r->input);
	return 0;
}

static const char *
next_path(const struct record_reader *r)
{
	if (r->paths && r->paths[0])
		return r->paths[r->opened];
	return r->opened ? NULL : "-";
}

int
record_next(struct record_reader *r, struct error *e)
{
	for (;;) {
		if (!r->input.stream) {
			const char *path = next_path(r);

			if (!path)
				return 0;
			r->opened++;
			r->file_has_records = false;
			if (input_open(&r->input, path, e) < 0)
				return -1;
			r->input.name = r->shown ? r->shown : r->input.name;
		}
		int found = input_next(&r->input, e);

		if (found != 0)
			return found < 0 ? -1 : take_line(r, e);
		if (finish_file(r, e) < 0)
			return -1;
	}
}

void
record_reader_close(struct record_reader *r)
{
	input_close(&r->input);
	arena_free(&r->arena);
	buf_free(&r->last_problem);
}

static int
check_text(const struct json *value, const char *key, struct error *e)
{
	if (value->type != JSON_STRING)
		return error_set(e, E_INPUT, "\"%s\" must be a string, not %s", key,
		    json_type_name(value->type));
	if (value->len == 0)
		return error_set(e, E_INPUT, "\"%s\" is empty", key);
	if (strlen(value->text) != value->len)
		return error_set(e, E_INPUT, "\"%s\" holds a NUL character", key);
	return 0;
}

int
record_text(const struct json *record, const char *key, const char **text, struct error *e)
{
	const struct json *value = json_get(record, key);

	*text = json_text(value);
	return !value || value->type == JSON_NULL ? 0 : check_text(value, key, e);
}

int
record_need_text(const struct json *record, const char *key, const char **text, struct error *e)
{
	if (record_text(record, key, text, e) < 0)
		return -1;
	return *text ? 0 : error_set(e, E_INPUT, "\"%s\" is missing", key);
}

int
record_word(const struct json *record, const char *key, const char **text, struct error *e)
{
	if (record_text(record, key, text, e) < 0)
		return -1;
	if (*text && strlen(*text) > LONGEST_WORD)
		return error_set(
		    e, E_INPUT, "\"%s\" is longer than the limit of %d bytes", key, LONGEST_WORD);
	return 0;
}

int
record_strings(
    struct arena *arena, const struct json *record, const char *key, strings *list, struct error *e)
{
	const struct json *value = json_get(record, key);
	bool is_list = json_is(value, JSON_ARRAY);

	if (json_is(value, JSON_NULL))
		return 0;
	for (value = is_list ? value->first : value; value; value = is_list ? value->next : NULL) {
		if (check_text(value, key, e) < 0)
			return -1;
		VEC_PUSH(list, arena_strdup(arena, value->text));
	}
	return 0;
}
