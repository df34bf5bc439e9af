/* Tests as checks, and how an invocation went: the runs of jobs, and the states of checks. */
#include <inttypes.h>

#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "source/dbt/project.h"

enum {
	LONGEST_MESSAGE = 2000,
	LONGEST_RULE = 20000,
};

static const struct outcome {
	const char *status;
	const char *of_run;
	const char *of_check; /* NULL if the test gave no answer */
} outcomes[] = {
    {"success", "success", NULL},
    {"partial success", "failed", NULL},
    {"error", "failed", "failed"},
    {"runtime error", "failed", "failed"},
    {"skipped", "skipped", NULL},
    {"pass", NULL, "passed"},
    {"fail", NULL, "failed"},
    {"warn", NULL, "warning"},
};

static struct outcome
outcome_of(const struct dbt_node *node)
{
	const char *status = json_get_filled(node->result, "status");

	for (size_t i = 0; status && i < COUNT_OF(outcomes); i++)
		if (text_equal(outcomes[i].status, status))
			return outcomes[i];
	return (struct outcome){0};
}

/* These only compile, and call that a success. */
static bool
runs_nothing(const char *command)
{
	return text_equal(command, "generate") || text_equal(command, "compile") ||
	    text_equal(command, "show") || text_equal(command, "run-operation");
}

void
dbt_join_results(struct dbt_project *p)
{
	const struct artifact *results = &p->artifacts[ARTIFACT_RESULTS];
	const char *command = json_get_filled(json_get(results->value, "args"), "which");
	int64_t strangers = 0;

	if (command && runs_nothing(command)) {
		notice("%s is of the command \"%s\", which runs no node, so it is passed over",
		    results->name, command);
		return;
	}
	JSON_EACH(result, json_get(results->value, "results")) {
		struct dbt_node *node = dbt_find(p, json_get_filled(result, "unique_id"));

		if (node)
			node->result = result;
		strangers += !node;
	}
	if (strangers)
		notice("%s: results of nodes that the manifest lacks: %" PRId64, results->name,
		    strangers);
}

static const struct json *
results_metadata(const struct dbt_project *p)
{
	return json_get(p->artifacts[ARTIFACT_RESULTS].value, "metadata");
}

/* A node that was skipped or did not compile has no timing, and gets the invocation's end. */
static int64_t
end_of(const struct dbt_project *p, const struct dbt_node *node)
{
	int64_t time = 0;

	JSON_EACH(step, json_get(node->result, "timing"))
		time = json_get_time(step, "completed_at", 0);
	return time ? time : json_get_time(results_metadata(p), "generated_at", 0);
}

static void
put_masked(struct buf *value, const char *key, const char *text, size_t most)
{
	struct buf masked = {0};

	if (!text)
		return;
	text += strspn(text, " \t\r\n");
	secret_mask(&masked, text, strlen(text));
	json_put_bytes(value, key, buf_text(&masked),
	    text_valid_len(buf_text(&masked), masked.len < most ? masked.len : most));
	buf_free(&masked);
}

void
dbt_put_run(struct dbt_project *p, const struct dbt_node *node)
{
	const char *state = outcome_of(node).of_run;
	const char *invocation = json_get_filled(results_metadata(p), "invocation_id");
	const struct json *response = json_get(node->result, "adapter_response");
	double rows = json_number(json_get(response, "rows_affected"), -1);
	struct buf root = {0};

	if (!state)
		return;
	buf_printf(&root, "run%s.", strchr(node->own.root, ':'));
	urn_add_part(&root, invocation ? invocation : timestamp_format(end_of(p, node)).text);
	struct buf *value = batch_open_aspect(p->out, name_of_root(root.data), "run");

	json_put_text(value, "state", state);
	json_put_time(value, "started",
	    json_get_time(json_first(json_get(node->result, "timing")), "started_at", 0));
	json_put_time(value, "ended", end_of(p, node));
	if (rows >= 0)
		json_put_number(value, "rows", rows);
	if (text_equal(state, "failed"))
		put_masked(
		    value, "error", json_get_filled(node->result, "message"), LONGEST_MESSAGE);
	batch_close_aspect(p->out);
	buf_free(&root);
}

/* A generic test is its name and arguments, as accepted_values(values=["a"]); another, its SQL. */
static void
put_rule(struct buf *value, const struct dbt_node *node)
{
	static const char *const keys[] = {"raw_code", "raw_sql", "description"};
	const struct json *generic = json_get(node->value, "test_metadata");
	struct buf rule = {0};
	size_t count = 0;

	if (json_get_filled(generic, "name"))
		buf_add_text(&rule, json_get_filled(generic, "name"));
	JSON_EACH(argument, rule.len ? json_get(generic, "kwargs") : NULL) {
		struct buf spelt = {0};

		if (!argument->key || text_equal(argument->key, "model"))
			continue;
		json_put_value(&spelt, NULL, argument);
		buf_printf(&rule, "%s%s=%s", count++ ? ", " : "(", argument->key, buf_text(&spelt));
		buf_free(&spelt);
	}
	buf_add_text(&rule, count ? ")" : "");
	for (size_t i = 0; !rule.len && i < COUNT_OF(keys); i++)
		if (json_get_filled(node->value, keys[i]))
			buf_add_text(&rule, json_get_filled(node->value, keys[i]));
	put_masked(value, "rule", rule.len ? rule.data : NULL, LONGEST_RULE);
	buf_free(&rule);
}

/* The state is the latest, of this invocation's and the stored one. */
static void
put_check_aspect(struct dbt_project *p, const struct dbt_node *node)
{
	const struct json *stored = dbt_stored(p, node->own, "check");
	const char *state = outcome_of(node).of_check;
	struct buf *value = batch_open_aspect(p->out, node->own, "check");

	put_rule(value, node);
	if (state && end_of(p, node) >= json_get_time(stored, "checked", 0)) {
		json_put_text(value, "state", state);
		json_put_time(value, "checked", end_of(p, node));
		put_masked(
		    value, "message", json_get_filled(node->result, "message"), LONGEST_MESSAGE);
	} else {
		JSON_EACH(member, stored)
			if (!text_equal(member->key, "rule"))
				json_put_value(value, member->key, member);
	}
	batch_close_aspect(p->out);
}

/* Whether a call such as ref('orders') or source('shop', 'orders') names the node. */
static bool
is_named_by(struct dbt_project *p, const struct dbt_node *node, const char *call)
{
	const char *name = json_get_filled(node->value, "name");

	return call && name &&
	    text_starts(node->id, "source.") == (strstr(call, "source(") != NULL) &&
	    (strstr(call, arena_printf(&p->arena, "'%s')", name)) ||
		strstr(call, arena_printf(&p->arena, "\"%s\")", name)));
}

/* The node that a generic test is declared on. Before dbt 1.5, only its arguments tell. */
static const struct dbt_node *
find_subject(struct dbt_project *p, const struct dbt_node *test, const dbt_nodes *parents)
{
	const struct dbt_node *attached =
	    dbt_find(p, json_get_filled(test->value, "attached_node"));
	const struct json *arguments = json_get(json_get(test->value, "test_metadata"), "kwargs");

	if (attached || parents->count == 1)
		return attached ? attached : parents->items[0];
	VEC_EACH(parent, parents)
		if (is_named_by(p, *parent, json_get_filled(arguments, "model")))
			return *parent;
	return NULL;
}

static struct name
watched(struct dbt_project *p, const struct dbt_node *node, const char *column)
{
	bool is_plain = column && !strpbrk(column, "(|");
	struct name field = is_plain ? dbt_field(p, node, column) : (struct name){0};

	if (field.root)
		return field;
	return node->table.root ? node->table : node->own;
}

static void
put_watches(struct dbt_project *p, const struct dbt_node *test, const dbt_nodes *parents)
{
	const struct json *generic = json_get(test->value, "test_metadata");
	const char *kind = json_get_filled(generic, "name");
	const char *column = json_get_filled(test->value, "column_name");
	const char *key = kind && text_equal(kind, "relationships")
	    ? json_get_filled(json_get(generic, "kwargs"), "field")
	    : NULL;
	const struct dbt_node *subject = find_subject(p, test, parents);

	if (!column)
		column = json_get_filled(json_get(generic, "kwargs"), "column_name");
	VEC_EACH(parent, parents) {
		struct name name = watched(p, *parent, *parent == subject ? column : key);
		struct name holder =
		    subject && key ? watched(p, subject, column) : name_of_root(NULL);

		declared_put(&p->edges, "monitors", test->own, name, NULL);
		if (*parent != subject && name.root && name.part[0] && holder.root &&
		    holder.part[0])
			declared_put(&p->edges, "references", name, holder, test->own.root);
	}
}

void
dbt_put_check(struct dbt_project *p, const struct dbt_node *node)
{
	dbt_nodes parents = {0};

	dbt_open_properties(p, node, node->type);
	batch_close_aspect(p->out);
	dbt_put_business(p, node, node->own);
	put_check_aspect(p, node);
	dbt_parents(p, node, false, &parents);
	put_watches(p, node, &parents);
	VEC_FREE(&parents);
}
