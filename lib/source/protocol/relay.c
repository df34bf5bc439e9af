#include "source/protocol/relay.h"

#include "base/text.h"
#include "io/json_write.h"

/* What a source's scopes cover. */
struct labels {
	strings relations;
	strings all;
};

static struct relayed *
find_entity(struct relay *r, const char *root)
{
	uint32_t number = keyset_add_text(&r->roots, root);

	return number == r->entities.count ? VEC_ADD(&r->entities) : &r->entities.items[number];
}

void
relay_expect(struct relay *r, const char *root)
{
	find_entity(r, root);
}

/* Unlike batch_problem's, this one has no URN in order to shield everything. */
static void
put_general_problem(struct batch_writer *out, const char *code, const char *message)
{
	struct buf *record = batch_open_record(out, "problem");

	json_put_text(record, "code", code);
	json_put_masked(record, "message", message);
	output_close_record(out->out);
	out->problems++;
	notice("%s: %s", out->source, message);
}

static void
put_problem(struct relay *r, const char *root, const char *code, const char *message)
{
	struct scope *shield = arena_alloc(&r->arena, sizeof *shield);

	if (root) {
		shield->under = name_of_root(arena_strdup(&r->arena, root));
		batch_problem(r->out, shield->under, code, message);
	} else {
		put_general_problem(r->out, code, message);
	}
	scope_set_add(&r->shields, shield);
}

static void
put_fact(struct relay *r, const struct fact *fact)
{
	fact_open_record(&r->out->out->text, fact);
	output_close_record(r->out->out);
	r->out->count++;
}

void
relay_take(void *relay, const struct item *item)
{
	struct relay *r = relay;

	switch (item->kind) {
	case ITEM_FACT:
		find_entity(r, item->name.root)->is_listed = true;
		if (!fact_is_relation(&item->fact))
			keyset_add_text(&r->aspects, item->fact.label);
		put_fact(r, &item->fact);
		break;
	case ITEM_FINGERPRINT:
		find_entity(r, item->name.root)->fingerprint =
		    arena_strdup(&r->arena, item->fact.value);
		r->has_fingerprints = true;
		break;
	case ITEM_GONE:
		find_entity(r, item->name.root)->is_gone = true;
		break;
	default:
		put_problem(r, item->name.root, item->code, item->message);
	}
}

/* An entity with a problem keeps its old fingerprint, so that the next pull asks for it again. */
static void
put_fingerprints(struct relay *r)
{
	for (uint32_t i = 0; i < r->entities.count; i++) {
		const struct relayed *entity = &r->entities.items[i];
		const struct fact fact = {.writer = r->request->source,
		    .label = ASPECT_FINGERPRINT,
		    .subject = name_of_root(keyset_key(&r->roots, i)),
		    .value = entity->fingerprint};

		if (entity->is_listed && fact.value &&
		    !scope_set_any(&r->shields, fact.subject, NULL, NULL))
			put_fact(r, &fact);
	}
}

/* Runs are history, of which a source may list only the latest: no scope covers them. */
static struct labels
list_labels(struct relay *r)
{
	struct labels labels = {0};

	JSON_EACH(aspect, dictionary_section("aspects"))
		keyset_add_text(&r->aspects, aspect->key);
	for (uint32_t i = 0; i < keyset_count(&r->aspects); i++) {
		const char *aspect = keyset_key(&r->aspects, i);

		if (!text_equal(aspect, "run") && !item_is_derived(aspect))
			VEC_PUSH(&labels.all, aspect);
	}
	VEC_PUSH(&labels.all, ASPECT_FINGERPRINT);
	JSON_EACH(relation, dictionary_section("relations")) {
		VEC_PUSH(&labels.relations, relation->key);
		VEC_PUSH(&labels.all, relation->key);
	}
	return labels;
}

static void
free_labels(struct labels *labels)
{
	VEC_FREE(&labels->relations);
	VEC_FREE(&labels->all);
}

/* One for each origin but that of parsed edges, which a pipe without the parser must leave alone.
 */
static void
put_scopes(struct relay *r, const struct labels *labels, const char *root, bool only)
{
	struct scope scope = {.writer = r->request->source,
	    .under = name_of_root(root),
	    .patterns = r->request->patterns,
	    .deletes = true,
	    .only = only};

	for (scope.origin = ORIGIN_MANUAL; scope.origin < ORIGIN_SQL_PARSE; scope.origin++) {
		scope.covers = scope.origin == ORIGIN_MANUAL ? labels->all : labels->relations;
		scope_put(&r->out->out->text, &scope);
		output_end_line(r->out->out);
		r->out->count++;
	}
}

void
relay_finish_full(struct relay *r)
{
	static const char *const properties[] = {"properties", NULL};
	static const char *const any_type[] = {NULL};
	struct labels labels = list_labels(r);

	put_fingerprints(r);
	put_scopes(r, &labels, NULL, false);
	/* This one makes the source the judge of which of its entities exist. */
	connector_put_scope(r->out, r->request, properties, any_type);
	free_labels(&labels);
}

static void
refuse_contradictions(struct relay *r)
{
	for (uint32_t i = 0; i < r->entities.count; i++) {
		const struct relayed *entity = &r->entities.items[i];
		const char *root = keyset_key(&r->roots, i);

		if (entity->is_listed && entity->is_gone)
			put_problem(r, root, "bad_record", "the answer both lists and deletes it");
		else if (entity->fingerprint && !entity->is_listed && !entity->is_gone)
			put_problem(
			    r, root, "bad_record", "the answer has its fingerprint, but no fact");
	}
}

void
relay_finish_part(struct relay *r)
{
	struct labels labels = list_labels(r);

	refuse_contradictions(r);
	put_fingerprints(r);
	for (uint32_t i = 0; i < r->entities.count; i++) {
		struct name name = name_of_root(keyset_key(&r->roots, i));
		bool takes_tables = r->entities.items[i].is_gone && name_is(name, "db");

		if (!name_is(name, "run") && !text_equal(name.root, r->request->source_name.root))
			put_scopes(r, &labels, name.root, !takes_tables);
	}
	free_labels(&labels);
}

void
relay_free(struct relay *r)
{
	keyset_free(&r->roots);
	VEC_FREE(&r->entities);
	keyset_free(&r->aspects);
	scope_set_free(&r->shields);
	arena_free(&r->arena);
}
