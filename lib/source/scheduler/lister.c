#include "source/scheduler/lister.h"

#include <inttypes.h>

#include "io/json_write.h"
#include "model/renaming.h"

static const char *const aspects[] = {
    "properties", "schema", "sql", "schedule", "metric", "fingerprint", NULL};

static bool
is_targeted(const struct lister *l, const char *root)
{
	for (const char *end = root + strlen(root); end;
	     end = memrchr(root, '.', (size_t)(end - root)))
		if (keyset_find(&l->targets, root, (size_t)(end - root)) != KEYSET_NONE)
			return true;
	return false;
}

int
lister_open(struct lister *l, const struct pull_request *request, struct batch_writer *out,
    const char *const *types, struct error *e)
{
	l->out = out;
	l->sieve = (struct sieve){.request = &l->wiring.request, .covers = aspects, .types = types};
	VEC_EACH(target, &request->targets)
		keyset_add_text(&l->targets, target->root);
	if (wiring_open(&l->wiring, request, out, e) < 0 || sieve_open(&l->sieve, e) < 0)
		return -1;
	struct roster *roster = &l->sieve.roster;

	VEC_EACH(roll, &roster->rolls)
		roll->is_wanted |= is_targeted(l, roster_root(roster, roll));
	return sieve_start(&l->sieve, e);
}

bool
lister_wants(const struct lister *l, struct name name)
{
	const struct pull_request *request = &l->wiring.request;

	if (!name.root || !patterns_admit(&request->patterns, name.root))
		return false;
	return !l->sieve.is_narrow || is_targeted(l, name.root);
}

bool
lister_is_new(const struct lister *l, struct name name)
{
	const struct roll *roll = roster_find(&l->sieve.roster, name.root);

	return !roll || !roll->stored;
}

struct name
lister_name(struct lister *l, struct arena *arena, const char *type, ...)
{
	strings parts = {0};
	struct name name;
	struct error e;
	va_list args;

	VEC_PUSH(&parts, l->wiring.request.source);
	va_start(args, type);
	for (const char *part; (part = va_arg(args, const char *));)
		VEC_PUSH(&parts, part);
	va_end(args);
	struct urn urn = {dictionary_type(type, strlen(type)), parts.items, parts.count};

	if (urn_check(&urn, &e) < 0 || name_from_urn(arena, &urn, &name, &e) < 0) {
		name = name_of_root(NULL);
		error_add_place(&e, "the %s \"%.60s\"", type, parts.items[parts.count - 1]);
		batch_problem(l->out, name, "bad_name", e.message);
	}
	VEC_FREE(&parts);
	return name;
}

bool
lister_begin(struct lister *l, struct name name)
{
	wiring_reset(&l->wiring);
	l->wiring.entity = name;
	return lister_wants(l, name);
}

struct buf *
lister_aspect(struct lister *l, const char *aspect)
{
	return sieve_aspect(&l->sieve, aspect);
}

static void
put_fingerprint(struct lister *l)
{
	struct wiring *w = &l->wiring;
	uint64_t sum = 0;

	if (w->links.count == 0)
		return;
	/* A sum does not depend on the order in which a server gives its rows. */
	VEC_EACH(link, &w->links) {
		buf_clear(&l->text);
		wire_put(&l->text, link);
		sum += hash_bytes(l->text.data, l->text.len);
	}
	json_put_text(
	    lister_aspect(l, "fingerprint"), "value", arena_printf(&w->arena, "%016" PRIx64, sum));
}

/* It leaves alone the edges that meta-lineage parse makes for the same writer. */
static void
put_relation_scope(struct lister *l, struct scope scope)
{
	const char *covers[] = {
	    "derives", "consumes", "produces", "depends_on", "belongs_to", "defines", "same_as"};

	scope.writer = l->wiring.request.source;
	scope.covers = (strings){covers, COUNT_OF(covers), COUNT_OF(covers)};
	scope.origin = ORIGIN_CONFIG;
	scope.deletes = true;
	buf_clear(&l->text);
	scope_put(&l->text, &scope);
	batch_put_line(l->out, buf_text(&l->text));
}

static void
put_fault(struct lister *l, const struct snag *fault)
{
	struct name entity = l->wiring.entity;
	struct buf *record = batch_open_record(l->out, "problem");

	name_put(record, "urn", entity);
	if (!fault->shields)
		json_put_bool(record, "shield", false);
	json_put_text(record, "code", fault->code);
	put_masked(record, "message", fault->message);
	output_close_record(l->out->out);
	l->out->problems++;
	notice("%s: %s", entity.root, fault->message);
}

/* A task that is new under a targeted flow is not on the sieve's roster. */
static bool
put_aspects(struct lister *l)
{
	bool is_narrow = l->sieve.is_narrow;

	l->sieve.is_narrow = false;
	bool passes = sieve_put(&l->sieve, l->out, l->wiring.entity);

	l->sieve.is_narrow = is_narrow;
	return passes;
}

void
lister_end(struct lister *l)
{
	struct wiring *w = &l->wiring;
	struct name same;

	/* As resolver_link_job would, but the fingerprint must see it. */
	if (name_is(w->entity, "job") &&
	    renaming_same_job(&w->arena, w->request.registry, w->entity, &same))
		wiring_relate(w, "same_as", w->entity, same);
	l->has_newcomers |= lister_is_new(l, w->entity);
	put_fingerprint(l);
	if (put_aspects(l)) {
		VEC_EACH(link, &w->links) {
			wire_put(batch_open_record(l->out, "relation"), link);
			output_close_record(l->out->out);
		}
		if (w->request.mode != PULL_FULL)
			put_relation_scope(l, (struct scope){.under = w->entity, .only = true});
	}
	VEC_EACH(fault, &w->faults)
		put_fault(l, fault);
}

int
lister_finish(struct lister *l, struct error *e)
{
	const struct pull_request *request = &l->wiring.request;

	if (schemas_check(&l->wiring.schemas, e) < 0)
		return -1;
	sieve_finish(&l->sieve, l->out);
	VEC_EACH(roll, &l->sieve.roster.rolls) {
		struct name name = name_of_root(roster_root(&l->sieve.roster, roll));

		if (sieve_is_gone(&l->sieve, roll))
			put_relation_scope(l, (struct scope){.under = name, .only = true});
	}
	if (request->mode == PULL_FULL)
		put_relation_scope(l,
		    (struct scope){.under = request->source_name, .patterns = request->patterns});
	/* Fingerprints need no offset, but only a source that has one is pulled incrementally. */
	if (l->out->offset.len == 0)
		buf_add_text(&l->out->offset, "{}");
	return 0;
}

void
lister_close(struct lister *l)
{
	sieve_free(&l->sieve);
	wiring_close(&l->wiring);
	keyset_free(&l->targets);
	buf_free(&l->text);
}

void
put_masked(struct buf *value, const char *key, const char *text)
{
	if (text && text[0])
		json_put_masked(value, key, text);
}
