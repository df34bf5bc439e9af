#include "search/remote.h"

#include "base/text.h"
#include "io/json_write.h"
#include "search/dsl.h"
#include "search/index.h"

#define FORMAT (REMOTE_VERSION * 1000 + EMBEDDED_VERSION)

enum {
	BIRTH_DIGITS = 16,
};

int64_t
remote_birth_of(const struct remote *r, const char *index)
{
	const char *alias = r->cluster.alias;

	if (!text_starts(index, alias) || !text_starts(index + strlen(alias), REMOTE_INFIX))
		return 0;
	const char *digits = index + strlen(alias) + strlen(REMOTE_INFIX);

	if (strlen(digits) != BIRTH_DIGITS || digits[strspn(digits, "0123456789")])
		return 0;
	return strtoll(digits, NULL, 10);
}

static struct milestone
read_milestone(const struct json *object)
{
	return (struct milestone){remote_integer(json_get(object, "revision")),
	    remote_integer(json_get(object, "loaded")),
	    remote_integer(json_get(object, "last_row"))};
}

/* Of two updates at once, the state of the one that goes further stays. */
int
remote_write_state(struct remote *r, struct error *e)
{
	const struct remote_state *state = &r->state;
	const struct buf *writers = &state->writers;
	int64_t version = 2 * state->due.revision + (state->done.revision == state->due.revision);
	struct buf body = {0};

	dsl_open_leaf(&body, NULL, "state");
	json_put_int(&body, "format", FORMAT);
	milestone_put(&body, "done", &state->done);
	milestone_put(&body, "due", &state->due);
	json_open_array(&body, "writers");
	for (size_t at = 0; at < writers->len; at += strlen(writers->data + at) + 1)
		json_put_text(&body, NULL, writers->data + at);
	json_close_array(&body);
	dsl_close_leaf(&body);
	const char *path = arena_printf(&r->cluster.arena,
	    "/%s/_doc/state?version_type=external_gte&version=%jd", r->cluster.index, version);
	int result = cluster_call(&r->cluster,
	    &(struct http_request){.method = "PUT", .path = path, .body = body.data}, 409, e);

	buf_free(&body);
	return result < 0 ? -1 : 0;
}

/* *state is NULL if the index has none, and lasts until the next request. */
static int
fetch_state(struct cluster *c, const char *index, const struct json **state, struct error *e)
{
	const char *path = arena_printf(&c->arena, "/%s/_doc/state", index);

	if (cluster_call(c, &(struct http_request){.method = "GET", .path = path}, 404, e) < 0)
		return -1;
	*state = json_get(json_get(c->answer, "_source"), "state");
	if (json_get_text(c->answer, "_index") ||
	    json_get_text(json_get(c->answer, "error"), "type"))
		return 0;
	return cluster_misunderstood(c, e);
}

static void
take_state(struct remote *r, const struct json *state)
{
	if (!state)
		r->fault = "is damaged";
	else if (remote_integer(json_get(state, "format")) != FORMAT)
		r->fault = "is of another version";
	r->state.done = read_milestone(json_get(state, "done"));
	r->state.due = read_milestone(json_get(state, "due"));
	JSON_EACH(writer, json_get(state, "writers"))
		if (json_text(writer) && writer->text[0])
			buf_add(&r->state.writers, writer->text, strlen(writer->text) + 1);
}

int
remote_open(
    struct remote *r, const struct http_options *options, const char *tenant, struct error *e)
{
	struct cluster *c = &r->cluster;
	const struct json *state;

	if (cluster_open(c, options, tenant, e) < 0 || fetch_state(c, c->alias, &state, e) < 0)
		return -1;
	const char *index = json_get_text(c->answer, "_index");

	if (!index) {
		r->fault = "is missing";
		return 0;
	}
	if (!remote_birth_of(r, index)) {
		error_fill(e, E_INPUT, "%s is no alias that meta-reindex made", c->shown);
		return error_hint(e, "end the URL in a name that is not in use");
	}
	c->index = arena_strdup(&c->arena, index);
	take_state(r, state);
	return 0;
}

int
remote_judge(struct remote *r, struct catalog *c, struct error *e)
{
	const struct remote_state *state = &r->state;

	if (!r->fault && state->done.revision < c->store.horizon)
		r->fault = "is of a revision that has been pruned";
	if (r->fault)
		return 0;
	int passed = history_passed(&c->store, &state->done, e);

	if (passed > 0)
		passed = history_passed(&c->store, &state->due, e);
	r->is_of_another = passed == 0;
	if (r->is_of_another)
		r->fault = "is of another store, or of a later revision";
	else if (!search_writers_agree(&state->writers, c))
		r->fault = "is of sources of other kinds";
	return passed < 0 ? -1 : 0;
}

int
remote_catch_up(struct remote *r, struct catalog *c, struct error *e)
{
	if (r->state.done.revision == c->store.revision)
		return 0;
	return history_touched(&c->store, &r->state.done, NULL, "owned_by", &r->changed, e);
}

int
remote_begin_reading(struct remote *r, struct catalog *c, struct error *e)
{
	if (remote_judge(r, c, e) < 0)
		return -1;
	if (r->fault) {
		error_fill(e, E_INPUT, "the search index %s %s", r->cluster.shown, r->fault);
		return error_hint(e, "meta-reindex search --index URL%s builds it",
		    r->is_of_another ? " --full" : "");
	}
	if (remote_catch_up(r, c, e) < 0)
		return -1;
	if (r->changed.count)
		notice("the search index %s is behind: read %zu entit%s from the store",
		    r->cluster.shown, r->changed.count, r->changed.count == 1 ? "y" : "ies");
	return 0;
}

int
remote_confirm(struct remote *r, const struct catalog *c, struct error *e)
{
	const struct json *state;

	if (fetch_state(&r->cluster, r->cluster.index, &state, e) < 0)
		return -1;
	if (!state || read_milestone(json_get(state, "due")).revision > c->store.revision)
		return error_set(e, E_TRY_AGAIN, "%s moved on while it was read", r->cluster.shown);
	return 0;
}

void
remote_close(struct remote *r)
{
	cluster_close(&r->cluster);
	buf_free(&r->state.writers);
	VEC_FREE(&r->changed);
	*r = (struct remote){0};
}

static int
take_id(void *ids, const struct json *hit, struct error *e)
{
	(void)e;
	VEC_PUSH((id_list *)ids, remote_integer(hit_key(hit)));
	return 0;
}

int
remote_candidates(struct remote *r, const struct catalog *c, const struct condition *condition,
    struct candidates *found, struct error *e)
{
	struct buf query = {0};

	dsl_open_bool(&query, NULL, "filter");
	json_put_raw(&query, NULL, REMOTE_ENTITIES);
	dsl_put_condition(&query, NULL, condition);
	dsl_close_bool(&query);
	int result = cluster_scan(&r->cluster,
	    &(struct scan){
		.query = query.data, .key = "id", .visit = take_id, .context = &found->ids},
	    e);

	buf_free(&query);
	found->are_few = true;
	VEC_EACH(id, &r->changed)
		VEC_PUSH(&found->ids, *id);
	id_list_sort(&found->ids);
	return result < 0 ? -1 : remote_confirm(r, c, e);
}
