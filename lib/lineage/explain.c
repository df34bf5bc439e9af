#include "lineage/explain.h"

#include "base/progress.h"
#include "base/text.h"
#include "io/input.h"
#include "io/json_write.h"
#include "io/recode.h"

enum {
	LOOKAHEAD = 64, /* bytes in which a request must start */
};

static void
refuse(struct explainer *x, const struct json *id, const struct error *e)
{
	error_report(e);
	x->refused_count++;
	if (x->format != EXPLAIN_NDJSON)
		return;
	json_open_object(&x->out->text, NULL);
	json_put_value(&x->out->text, "id", id);
	json_put_text(&x->out->text, "error", e->message);
	output_close_record(x->out);
}

/* `place` is the file, or the file and the line of a request. */
static void
answer(struct explanation *job, const char *place, long line)
{
	struct explainer *x = job->explainer;

	job->lineage = sql_trace(x->tracer, &job->request);
	x->script_count++;
	x->problem_count += job->lineage->problems.count;
	VEC_EACH(problem, &job->lineage->problems) {
		if (line)
			notice("%s:%ld: sql:%u:%u: %s", place, line, problem->line, problem->column,
			    problem->message);
		else
			notice("%s:%u:%u: %s", place, problem->line, problem->column,
			    problem->message);
		if (problem->code == SQL_ENCODING && !line) {
			notice(
			    "hint: name its encoding, as in --encoding GB18030 or --encoding UTF-16");
			x->refused_count++;
		}
	}
	if (x->format == EXPLAIN_TREE)
		explain_put_tree(job, x->out);
	else
		explain_put_json(job, x->out);
}

static void
answer_line(struct explainer *x, const struct input *in)
{
	struct explanation job = {.explainer = x, .request = x->defaults};
	struct error e;

	arena_reset(&x->arena);
	const struct json *object = input_object(in, &x->arena, &e);

	if (object && explain_read_request(&job, object, &e) == 0) {
		if (!job.id)
			job.id = json_new_int(&x->arena, in->line_number);
		answer(&job, in->name, in->line_number);
		return;
	}
	if (object)
		input_fail(in, &e);
	refuse(x, job.id, &e);
}

static int
answer_requests(struct explainer *x, struct input *in, struct error *e)
{
	int result;

	while ((result = input_next(in, e)) > 0 && !x->out->failure)
		answer_line(x, in);
	return result < 0 ? -1 : 0;
}

/* Leaves the whole input in `pending`, as UTF-8 if an encoding is given. */
static int
read_whole(const struct explainer *x, struct input *in, struct error *e)
{
	struct buf text = {0};

	if (input_read_ahead(in, SQL_MAX_SCRIPT, e) < 0)
		return -1;
	if (in->pending.len > SQL_MAX_SCRIPT)
		return error_set(
		    e, E_INPUT, "file is larger than the limit of %d MiB", SQL_MAX_SCRIPT >> 20);
	if (!x->encoding)
		return 0;
	int result = recode_to_utf8(&text, in->pending.data, in->pending.len, x->encoding, e);

	buf_free(&in->pending);
	in->pending = text;
	return result;
}

static bool
holds_requests(const struct input *in)
{
	const char *text = buf_text(&in->pending);

	text += text_mark_len(text);
	text += strspn(text, " \t\r\n");
	return text[0] == '{' && text[1 + strspn(text + 1, " \t\r\n")] == '"';
}

static int
answer_input(struct explainer *x, struct input *in, const char *path, struct error *e)
{
	struct explanation job = {.explainer = x, .request = x->defaults};

	if (input_read_ahead(in, LOOKAHEAD, e) < 0)
		return error_wrap(e, "%s", in->name);
	if ((x->encoding || !holds_requests(in)) && read_whole(x, in, e) < 0)
		return e->status == E_USAGE ? -1 : error_wrap(e, "%s", in->name);
	if (holds_requests(in))
		return answer_requests(x, in, e);
	arena_reset(&x->arena);
	job.id = json_new_text(&x->arena, path);
	job.request.text = buf_text(&in->pending);
	job.request.len = in->pending.len;
	answer(&job, in->name, 0);
	return 0;
}

int
explain_file(struct explainer *x, const char *path, struct error *e)
{
	struct input in;

	progress_offer_stage("parsing", PROGRESS_LINES_READ);
	if (!x->tracer)
		x->tracer = sql_tracer_new();
	int result = input_open(&in, path, e) < 0 ? -1 : answer_input(x, &in, path, e);

	input_close(&in);
	if (result < 0 && e->status == E_USAGE)
		return -1;
	if (result < 0)
		refuse(x, json_new_text(&x->arena, path), e);
	return 0;
}

int
explain_finish(struct explainer *x)
{
	if (x->problem_count)
		notice("%zu problem%s in %zu script%s", x->problem_count,
		    x->problem_count == 1 ? "" : "s", x->script_count,
		    x->script_count == 1 ? "" : "s");
	sql_tracer_free(x->tracer);
	arena_free(&x->arena);
	buf_free(&x->name);
	if (x->refused_count)
		return E_INPUT;
	return x->problem_count ? E_PARTIAL : E_OK;
}
