/*
 * The server's state vertex names the revision that it holds. The store is read at that revision
 * and at the present one, and the difference is sent. Before that the state also names the revision
 * on its way, so that the next run can finish a transfer that was cut short: otherwise half of a
 * change that the store has since undone would stay for ever.
 */
#include "graph/hugegraph.h"

#include <inttypes.h>

#include "base/text.h"
#include "graph/hugegraph_schema.h"
#include "io/json_write.h"
#include "store/history.h"

/* Raise it with any change to the schema or the ids: older copies are then replaced. */
enum {
	LAYOUT = 1
};

struct state {
	struct milestone held;
	uint64_t hash; /* of the mirror of `held` */
	bool is_sending;
	struct milestone sending;
};

struct transfer {
	struct catalog *catalog;
	struct huge huge;
	struct state state;
	struct mirror held;
	struct huge_batch vertices;
	struct huge_batch edges;
	int64_t deleted_vertices;
	int64_t deleted_edges;
	bool is_full;
};

static struct milestone
parse_milestone(const struct json *value)
{
	return (struct milestone){(int64_t)json_number(json_get(value, "revision"), 0),
	    (int64_t)json_number(json_get(value, "loaded"), 0),
	    (int64_t)json_number(json_get(value, "last_row"), 0)};
}

/* Returns 1, 0 if the server has no state that this layout can use, or -1. */
static int
read_state(struct transfer *t, struct error *e)
{
	struct huge *h = &t->huge;
	int exists = huge_schema_exists(h, e);

	if (exists <= 0)
		return exists;
	const struct json *found = huge_list(h, "/graph/vertices?label=" HUGE_STATE, "vertices", e);
	const char *text = json_get_text(json_get(json_first(found), "properties"), "index_state");

	if (!text)
		return found ? 0 : -1;
	const struct json *state = json_of(&h->answer_memory, text);
	const char *hash = json_get_text(state, "hash");

	if (!hash || json_number(json_get(state, "layout"), 0) != LAYOUT)
		return 0;
	t->state =
	    (struct state){parse_milestone(json_get(state, "held")), strtoull(hash, NULL, 16),
		json_get(state, "sending") != NULL, parse_milestone(json_get(state, "sending"))};
	return 1;
}

static int
write_state(struct transfer *t, struct error *e)
{
	struct huge_batch batch = {.path = t->vertices.path};
	struct arena arena = {0};
	struct buf text = {0};

	json_open_object(&text, NULL);
	json_put_int(&text, "layout", LAYOUT);
	milestone_put(&text, "held", &t->state.held);
	json_put_text(&text, "hash", arena_printf(&arena, "%016" PRIx64, t->state.hash));
	if (t->state.is_sending)
		milestone_put(&text, "sending", &t->state.sending);
	json_close_object(&text);
	huge_put_state(huge_open_element(&batch), text.data);
	int result =
	    huge_close_element(&t->huge, &batch, e) < 0 ? -1 : huge_flush(&t->huge, &batch, e);

	buf_free(&batch.body);
	buf_free(&text);
	arena_free(&arena);
	return result;
}

/* An element that is posted again replaces the one of its id. */
static int
send_vertices(struct transfer *t, const struct mirror *next, struct error *e)
{
	for (uint32_t i = 0; i < next->urns.count; i++) {
		uint32_t old = mirror_find_vertex(&t->held, next, i);

		if (old != KEYSET_NONE &&
		    text_equal(mirror_vertex(&t->held, old).urn, mirror_vertex(next, i).urn))
			continue;
		huge_put_vertex(huge_open_element(&t->vertices), next, i);
		if (huge_close_element(&t->huge, &t->vertices, e) < 0)
			return -1;
	}
	return huge_flush(&t->huge, &t->vertices, e);
}

static int
send_edges(struct transfer *t, const struct mirror *next, struct error *e)
{
	for (uint32_t i = 0; i < next->weights.count; i++) {
		uint32_t old = mirror_find_edge(&t->held, next, i);

		if (old != KEYSET_NONE &&
		    mirror_edge_hash(&t->held, old) == mirror_edge_hash(next, i))
			continue;
		huge_put_edge(huge_open_element(&t->edges), next, i);
		if (huge_close_element(&t->huge, &t->edges, e) < 0)
			return -1;
	}
	return huge_flush(&t->huge, &t->edges, e);
}

static int
delete_edges(struct transfer *t, const struct mirror *next, struct error *e)
{
	const struct mirror *held = &t->held;

	for (uint32_t i = 0; i < held->weights.count; i++) {
		if (mirror_find_edge(next, held, i) != KEYSET_NONE)
			continue;
		struct mirror_edge edge = mirror_edge(held, i);
		const char *src = mirror_vertex(held, edge.src).id;
		bool goes_with_vertex = mirror_find_vertex(next, held, edge.src) == KEYSET_NONE ||
		    mirror_find_vertex(next, held, edge.dst) == KEYSET_NONE;

		t->deleted_edges++;
		if (!goes_with_vertex &&
		    huge_delete_edge(&t->huge, edge.type, src, edge.key, e) < 0)
			return -1;
	}
	return 0;
}

static int
delete_vertices(struct transfer *t, const struct mirror *next, struct error *e)
{
	for (uint32_t i = 0; i < t->held.urns.count; i++) {
		if (mirror_find_vertex(next, &t->held, i) != KEYSET_NONE)
			continue;
		t->deleted_vertices++;
		if (huge_delete_vertex(&t->huge, HUGE_ENTITY, mirror_vertex(&t->held, i).id, e) < 0)
			return -1;
	}
	return 0;
}

static int
announce(struct transfer *t, const struct milestone *to, struct error *e)
{
	t->state.is_sending = true;
	t->state.sending = *to;
	return write_state(t, e);
}

/* Additions come first, so that a reader meanwhile finds too much and never too little. */
static int
send_difference(
    struct transfer *t, const struct mirror *next, const struct milestone *to, struct error *e)
{
	if ((t->is_full ? huge_schema_reset(&t->huge, e) : announce(t, to, e)) < 0 ||
	    huge_schema_extend(&t->huge, next, e) < 0 || send_vertices(t, next, e) < 0 ||
	    send_edges(t, next, e) < 0 || delete_edges(t, next, e) < 0 ||
	    delete_vertices(t, next, e) < 0)
		return -1;
	t->state = (struct state){.held = *to, .hash = mirror_hash(next)};
	return write_state(t, e);
}

static int
advance(struct transfer *t, struct milestone to, struct error *e)
{
	struct mirror next = {0};
	int result = mirror_read(&next, t->catalog, to.revision, e);

	if (result == 0)
		result = send_difference(t, &next, &to, e);
	mirror_free(&t->held);
	t->held = next;
	return result;
}

static int
replace(struct transfer *t, struct milestone now, const char *reason, struct error *e)
{
	if (reason)
		notice("%s %s: sending the whole graph", http_shown(t->huge.http), reason);
	t->is_full = true;
	mirror_free(&t->held);
	return advance(t, now, e);
}

static int
check_descent(struct transfer *t, struct error *e)
{
	struct store *store = &t->catalog->store;
	if (history_check_kept(store, t->state.held.revision, e) < 0) {
		error_add_place(
		    e, "%s holds load %jd", http_shown(t->huge.http), t->state.held.revision);
		return error_hint(e, "--full replaces it");
	}
	int passed = history_passed(store, &t->state.held, e);

	if (passed > 0 && t->state.is_sending)
		passed = history_passed(store, &t->state.sending, e);
	if (passed)
		return passed;
	error_fill(e, E_INPUT,
	    "%s holds the graph of another store, or of a later copy of this one",
	    http_shown(t->huge.http));
	return error_hint(e, "--full replaces it");
}

static int
catch_up(struct transfer *t, struct milestone now, struct error *e)
{
	int found = read_state(t, e);

	if (found <= 0)
		return found < 0 ? -1 : replace(t, now, "holds no finished copy", e);
	if (check_descent(t, e) < 0)
		return -1;
	if (t->state.held.revision == now.revision)
		return 0;
	if (mirror_read(&t->held, t->catalog, t->state.held.revision, e) < 0)
		return -1;
	if (mirror_hash(&t->held) != t->state.hash)
		return replace(t, now, "holds a revision that the store can no longer give", e);
	if (t->state.is_sending && t->state.sending.revision != now.revision &&
	    advance(t, t->state.sending, e) < 0)
		return -1;
	return advance(t, now, e);
}

static void
put_summary(const struct transfer *t, struct output *out)
{
	struct buf *summary = output_open_record(out, "summary");

	json_put_text(summary, "of", "reindex");
	json_put_text(summary, "index", "graph");
	json_put_text(summary, "url", http_shown(t->huge.http));
	json_put_int(summary, "revision", t->state.held.revision);
	json_put_bool(summary, "full", t->is_full);
	json_put_int(summary, "sent_vertices", t->vertices.sent);
	json_put_int(summary, "sent_edges", t->edges.sent);
	json_put_int(summary, "deleted_vertices", t->deleted_vertices);
	json_put_int(summary, "deleted_edges", t->deleted_edges);
	output_close_record(out);
}

int
hugegraph_reindex(
    struct catalog *c, const struct hugegraph_options *options, struct output *out, struct error *e)
{
	struct transfer t = {.catalog = c,
	    .vertices.path = "/graph/vertices/batch",
	    .edges.path = "/graph/edges/batch"};
	struct milestone now;
	int result = -1;

	if (huge_open(&t.huge, options, e) == 0 && history_now(&c->store, &now, e) == 0)
		result = options->full ? replace(&t, now, NULL, e) : catch_up(&t, now, e);
	if (result == 0)
		put_summary(&t, out);
	huge_close(&t.huge);
	mirror_free(&t.held);
	buf_free(&t.vertices.body);
	buf_free(&t.edges.body);
	return result;
}
