/* Takes one event: of a run, or a static one of a job or a dataset. A bad one leaves no trace. */
#include <strings.h>

#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "source/openlineage/reading.h"

enum {
	MOST_ERROR_BYTES = 4000,
};

struct event {
	const struct json *json;
	struct openlineage_name given;
	struct name job;
	const char *run; /* a root, or NULL in a static event */
	enum run_state state;
	bool is_start;
};

static int
read_state(struct event *v, struct error *e)
{
	static const struct {
		const char *type;
		enum run_state state;
	} types[] = {{"START", RUN_RUNNING}, {"RUNNING", RUN_RUNNING}, {"COMPLETE", RUN_SUCCESS},
	    {"ABORT", RUN_KILLED}, {"FAIL", RUN_FAILED}, {"OTHER", RUN_UNKNOWN}};
	const char *type = json_get_text(v->json, "eventType");

	for (size_t i = 0; type && i < COUNT_OF(types); i++) {
		if (strcasecmp(type, types[i].type) == 0) {
			v->state = types[i].state;
			v->is_start = i == 0;
			return 0;
		}
	}
	return type ? error_set(e, E_INPUT, "unknown eventType \"%.60s\"", type) : 0;
}

static int
read_time(struct ol_reading *r, const struct json *event, struct error *e)
{
	const char *text = json_get_text(event, "eventTime");

	if (!text)
		return error_set(e, E_INPUT, "it is no OpenLineage event: it has no \"eventTime\"");
	if (timestamp_parse(text, r->request->timezone, &r->time) && r->time >= 0)
		return 0;
	return error_set(
	    e, E_INPUT, "the eventTime \"%.60s\" is not a time such as 2024-05-31T08:00:00Z", text);
}

static int
check_datasets(const struct json *event, const char *key, struct error *e)
{
	const struct json *list = json_get(event, key);
	struct openlineage_name name;

	if (list && list->type != JSON_ARRAY && list->type != JSON_NULL)
		return error_set(
		    e, E_INPUT, "\"%s\" is %s, and not an array", key, json_type_name(list->type));
	JSON_EACH(dataset, list)
		if (!ol_read_name(dataset, &name))
			return error_set(
			    e, E_INPUT, "one of \"%s\" lacks its namespace or name", key);
	return 0;
}

/* Reads the `job` and `run` of an event, or of its parent facet. */
static int
read_job(struct ol_reading *r, struct event *v, struct error *e)
{
	const struct json *run = json_get(v->json, "run");
	const char *id = json_get_text(run, "runId");

	if (!ol_read_name(json_get(v->json, "job"), &v->given))
		return error_set(e, E_INPUT, "the event has no job with a namespace and a name");
	if (openlineage_job(
		&r->arena, r->request->registry, r->request->source, v->given, &v->job, e) < 0)
		return error_wrap(e, "the job's name");
	if (!run || run->type == JSON_NULL)
		return 0;
	if (!id || !id[0])
		return error_set(e, E_INPUT, "the run has no \"runId\"");
	v->run = journal_run_root(&r->arena, v->job.root, id, e);
	return v->run ? 0 : error_wrap(e, "the run's name");
}

static uint32_t
add_job(struct ol_reading *r, const struct event *v)
{
	uint32_t job = journal_named(&r->journal, v->job.root);

	subject_claim_text(ol_subject(r, job), CLAIM_NAME, 0, v->given.name);
	return job;
}

static uint32_t
add_dataset(struct ol_reading *r, const struct json *dataset)
{
	struct openlineage_name name;

	ol_read_name(dataset, &name);
	uint32_t number = ol_dataset(r, name);

	ol_describe_dataset(r, number, dataset);
	return number;
}

static void
take_parent(struct ol_reading *r, const struct event *v, struct journal_run *run)
{
	const struct json *facets = json_get(v->json, "run");
	struct event parent = {.json = ol_facet(facets, "parent")};
	struct error ignored;

	if (!parent.json)
		parent.json = ol_facet(facets, "parentRun");
	if (run->parent || !parent.json || read_job(r, &parent, &ignored) < 0 || !parent.run ||
	    text_equal(parent.run, v->run) ||
	    !patterns_admit(&r->request->patterns, parent.job.root))
		return;
	run->parent = arena_strdup(&r->journal.arena, parent.run);
	add_job(r, &parent);
}

static void
add_count(int64_t *sum, const struct json *count)
{
	double number = json_number(count, -1);

	if (number >= 0 && number < (double)(INT64_MAX / 2) && *sum < INT64_MAX / 2)
		*sum = (*sum < 0 ? 0 : *sum) + (int64_t)number;
}

static void
take_counts(const struct ol_reading *r, const struct event *v, struct journal_run *run)
{
	int64_t rows = -1;
	int64_t bytes = -1;

	JSON_EACH(output, json_get(v->json, "outputs")) {
		add_count(&rows, json_get(ol_facet(output, "outputStatistics"), "rowCount"));
		add_count(&bytes, json_get(ol_facet(output, "outputStatistics"), "size"));
	}
	if ((rows < 0 && bytes < 0) || r->time < run->counted ||
	    (r->time == run->counted && rows < run->rows))
		return;
	run->counted = r->time;
	run->rows = rows;
	run->bytes = bytes;
}

static void
take_run(struct ol_reading *r, const struct event *v, struct journal_run *run)
{
	const struct json *json = json_get(v->json, "run");
	const char *due = json_get_text(ol_facet(json, "nominalTime"), "nominalStartTime");
	const char *error = json_get_text(ol_facet(json, "errorMessage"), "message");
	const char *processing =
	    json_get_text(ol_facet(json_get(v->json, "job"), "jobType"), "processingType");
	int64_t time;

	if (v->is_start && (!run->started || r->time < run->started))
		run->started = r->time;
	if (due && timestamp_parse(due, r->request->timezone, &time) && time > run->scheduled)
		run->scheduled = time;
	if (error && (!run->error || r->time == run->last)) {
		error = secret_masked(&r->arena, error);
		run->error = arena_copy(&r->journal.arena, error,
		    text_valid_len(error, strnlen(error, MOST_ERROR_BYTES)));
	}
	run->is_streaming |= processing && strcasecmp(processing, "STREAMING") == 0;
	take_counts(r, v, run);
	take_parent(r, v, run);
}

static int
take_job_event(struct ol_reading *r, const struct json *json, struct error *e)
{
	struct event v = {.json = json};

	if (read_job(r, &v, e) < 0 || (v.run && read_state(&v, e) < 0) ||
	    check_datasets(json, "inputs", e) < 0 || check_datasets(json, "outputs", e) < 0)
		return -1;
	if (!patterns_admit(&r->request->patterns, v.job.root))
		return 0;
	uint32_t job = add_job(r, &v);

	JSON_EACH(input, json_get(json, "inputs"))
		journal_add_flow(&r->journal,
		    (struct flow){.type = FLOW_CONSUMES, .src = add_dataset(r, input)});
	JSON_EACH(output, json_get(json, "outputs"))
		ol_trace_output(r, add_dataset(r, output), output);
	ol_describe_job(r, job, json);
	struct journal_run *run =
	    journal_event(&r->journal, job, v.run, v.run ? v.state : RUN_SUCCESS, r->time);

	journal_take_flows(&r->journal, run);
	if (v.run)
		take_run(r, &v, run);
	return 0;
}

static int
take_event(struct ol_reading *r, const struct json *json, struct error *e)
{
	const struct json *dataset = json_get(json, "dataset");
	struct openlineage_name name;

	if (read_time(r, json, e) < 0)
		return -1;
	if (!dataset || json_is(json_get(json, "job"), JSON_OBJECT))
		return take_job_event(r, json, e);
	if (!ol_read_name(dataset, &name))
		return error_set(e, E_INPUT, "the dataset lacks its namespace or name");
	add_dataset(r, dataset);
	return 0;
}

int
ol_take_event(void *reading, const char *text, size_t len, struct error *e)
{
	struct ol_reading *r = reading;

	arena_reset(&r->arena);
	const struct json *json = json_parse(&r->arena, text, len, e);
	const struct json *page = json_get(json, "events");
	long bad = 0;

	if (!json_is(page, JSON_ARRAY) || json_get(json, "eventTime"))
		return json ? take_event(r, json, e) : -1;
	/* Marquez lists its events so. */
	JSON_EACH(event, page)
		bad += take_event(r, event, e) < 0;
	return bad ? error_wrap(e, "%ld of \"events\" cannot be read; the last", bad) : 0;
}
