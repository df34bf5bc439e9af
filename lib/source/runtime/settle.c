/* Writes each subject's aspects, field by field from the newer of the journal and the store. */
#include "source/runtime/settle.h"

#include <inttypes.h>

#include "base/text.h"
#include "io/json_write.h"
#include "lineage/schemas.h"

enum {
	MOST_FIELD_BYTES = 512 << 10,
};

/* The slots of one aspect are neighbours. */
static const struct slot {
	const char *aspect;
	const char *field;
	bool is_parameter;
} slots[CLAIM_SLOTS] = {
    [CLAIM_NAME] = {"properties", "name", false},
    [CLAIM_KIND] = {"properties", "kind", false},
    [CLAIM_DESCRIPTION] = {"properties", "description", false},
    [CLAIM_OWNER] = {"properties", "owner", false},
    [CLAIM_LOCATION] = {"properties", "location", false},
    [CLAIM_FORMAT] = {"properties", "format", false},
    [CLAIM_ENGINE] = {"properties", "engine", true},
    [CLAIM_PROCESSING] = {"properties", "processing", true},
    [CLAIM_QUERY] = {"properties", "query", true},
    [CLAIM_TAGS] = {"business", "tags", false},
    [CLAIM_SCHEMA] = {"schema", NULL, false},
    [CLAIM_STATS] = {"stats", NULL, false},
    [CLAIM_SQL] = {"sql", NULL, false},
    [CLAIM_CHECK] = {"check", NULL, false},
};

static const char *
slot_name(enum claim_slot slot)
{
	return slots[slot].field ? slots[slot].field : slots[slot].aspect;
}

const struct entity *
settling_entity(const struct settling *s, const char *root)
{
	const struct name_use *use = &s->uses[keyset_find_text(&s->roots, root)];

	return use->holder ? use->holder : use->former;
}

static void
make_key(struct settling *s, const struct entity *entity, const char *aspect)
{
	buf_clear(&s->key);
	buf_add(&s->key, &entity->id, sizeof entity->id);
	buf_add_text(&s->key, aspect);
}

struct json *
settling_stored(struct settling *s, const char *root, const char *aspect)
{
	const struct entity *entity = settling_entity(s, root);

	if (!entity)
		return NULL;
	make_key(s, entity, aspect);
	uint32_t number = keyset_find(&s->stored, s->key.data, s->key.len);

	if (number >= s->values.count)
		return NULL;
	const char *value = s->values.items[number];

	return json_of(&s->arena, value);
}

static int
read_stored(struct settling *s, struct error *e)
{
	id_list ids = {0};
	struct fact_scan scan = {.entities = &s->entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &ids,
	    .writer = s->out->source,
	    .part = "",
	    .with_values = true};
	int found;

	s->uses = mem_alloc((keyset_count(&s->roots) + 1) * sizeof *s->uses);
	if (entities_look_up(&s->entities, &s->roots, s->uses, e) < 0)
		return -1;
	VEC_EACH(entity, &s->entities.all)
		VEC_PUSH(&ids, (*entity)->id);
	id_list_sort(&ids);
	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			make_key(s, stored->ends.subject, stored->fact.label);
			if (keyset_insert(&s->stored, s->key.data, s->key.len))
				VEC_PUSH(&s->values,
				    arena_strdup(&s->journal->arena, stored->fact.value));
		}
	}
	fact_scan_close(&scan);
	VEC_FREE(&ids);
	return found;
}

static uint64_t
key_of(const struct json *observed)
{
	const char *key = json_get_text(observed, "key");

	return key ? strtoull(key, NULL, 16) : 0;
}

/* A table keeps the edges of jobs that this pull has not seen, which nothing could give again. */
static void
take_back(struct settling *s, const char *root)
{
	s->has_renames = true;
	if (name_is(name_of_root(root), "check")) {
		batch_put_deletion(s->out, root, NULL);
		return;
	}
	for (enum claim_slot slot = 0; slot <= CLAIM_STATS; slot++)
		if (slot == 0 || !text_equal(slots[slot].aspect, slots[slot - 1].aspect))
			batch_put_deletion(s->out, root, slots[slot].aspect);
	batch_put_deletion(s->out, root, OBSERVED);
}

/* Call it while the cache holds only the entities that the journal names. */
static int
take_back_renamed(struct settling *s, struct error *e)
{
	size_t named = s->entities.all.count;
	struct fact_scan scan = {.entities = &s->entities,
	    .table = FACT_ASPECTS,
	    .writer = s->out->source,
	    .label = OBSERVED,
	    .with_values = true};
	int found = 0;

	while (keyset_count(&s->journal->keys) && (found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const char *value = stored->fact.value;

			if (stored->ends.subject->number < named)
				continue;
			arena_reset(&s->arena);
			uint64_t key = key_of(json_parse(&s->arena, value, strlen(value), e));

			if (keyset_find(&s->journal->keys, &key, sizeof key) != KEYSET_NONE)
				take_back(s, stored->fact.subject.root);
		}
	}
	fact_scan_close(&scan);
	return found;
}

/* At one time the journal wins, since it names things as the registry does now. */
static void
take_stored(struct settling *s, struct subject *subject, const struct json *observed)
{
	const struct json *times = json_get(observed, "times");
	const struct json *aspect = NULL;

	for (enum claim_slot slot = 0; slot < CLAIM_SLOTS; slot++) {
		const struct slot *place = &slots[slot];
		int64_t time = json_get_time(times, slot_name(slot), 0);

		if (slot == 0 || !text_equal(place->aspect, slots[slot - 1].aspect))
			aspect = settling_stored(s, subject->root, place->aspect);
		const struct json *holder =
		    place->is_parameter ? json_get(aspect, "parameters") : aspect;
		const struct json *value = place->field ? json_get(holder, place->field) : aspect;

		if (subject->claims[slot].json ? subject->claims[slot].time >= time
					       : !value && !time)
			continue;
		buf_clear(&s->key);
		json_put_value(&s->key, NULL, value);
		subject_claim(subject, slot, time, value ? buf_text(&s->key) : "null");
	}
	uint64_t key = key_of(observed);

	if (key && (!subject->key || key < subject->key))
		subject->key = key;
}

/* Writes the aspect that starts at the slot, and returns the first slot of the next. */
static enum claim_slot
put_aspect(struct settling *s, const struct subject *subject, enum claim_slot slot)
{
	const char *aspect = slots[slot].aspect;
	struct buf *value = NULL;
	bool in_parameters = false;

	for (; slot < CLAIM_SLOTS && text_equal(slots[slot].aspect, aspect); slot++) {
		const char *json = subject->claims[slot].json;

		if (!json || text_equal(json, "null"))
			continue;
		if (!value)
			value = batch_open_aspect(s->out, name_of_root(subject->root), aspect);
		if (slots[slot].is_parameter && !in_parameters)
			json_open_object(value, "parameters");
		in_parameters = slots[slot].is_parameter;
		if (slots[slot].field)
			json_put_raw(value, slots[slot].field, json);
		else
			json_put_members(value, json);
	}
	if (in_parameters)
		json_close_object(value);
	if (value)
		batch_close_aspect(s->out);
	else if (settling_stored(s, subject->root, aspect))
		batch_put_deletion(s->out, subject->root, aspect);
	return slot;
}

static void
put_observed(struct settling *s, const struct subject *subject, struct buf *observed)
{
	json_open_object(observed, "times");
	for (enum claim_slot slot = 0; slot < CLAIM_SLOTS; slot++)
		json_put_time(observed, slot_name(slot), subject->claims[slot].time);
	json_close_object(observed);
	if (subject->key)
		json_put_text(observed, "key", arena_printf(&s->arena, "%" PRIx64, subject->key));
	json_close_object(observed);
	json_put_members(
	    batch_open_aspect(s->out, name_of_root(subject->root), OBSERVED), buf_text(observed));
	batch_close_aspect(s->out);
}

/* A load would refuse the whole batch for one such value. Several fields share an aspect. */
static void
drop_oversized(struct settling *s, struct subject *subject)
{
	for (enum claim_slot slot = 0; slot < CLAIM_SLOTS; slot++) {
		const char *json = subject->claims[slot].json;
		size_t limit = slots[slot].field ? MOST_FIELD_BYTES : FACT_MAX_VALUE;

		if (!json || strlen(json) < limit)
			continue;
		batch_problem(s->out, (struct name){0}, "limit",
		    arena_printf(&s->arena, "%s: its %s is larger than the limit of %zu KiB",
			subject->root, slot_name(slot), limit >> 10));
		subject_forget(subject, slot);
	}
}

static bool
has_claims(const struct subject *subject)
{
	for (enum claim_slot slot = 0; slot < CLAIM_SLOTS; slot++)
		if (subject->claims[slot].json)
			return true;
	return false;
}

static int
put_subject(struct settling *s, struct subject *subject, struct journal_run *runs, size_t count,
    struct error *e)
{
	struct buf observed = {0};
	int result = 0;

	arena_reset(&s->arena);
	drop_oversized(s, subject);
	take_stored(s, subject, settling_stored(s, subject->root, OBSERVED));
	for (enum claim_slot slot = 0; slot < CLAIM_SLOTS;)
		slot = put_aspect(s, subject, slot);
	json_open_object(&observed, NULL);
	if (name_is(name_of_root(subject->root), "job")) {
		resolver_link_job(&s->journal->resolver, name_of_root(subject->root));
		result = settle_runs(s, subject->root, runs, count, &observed, e);
	}
	put_observed(s, subject, &observed);
	buf_free(&observed);
	return result;
}

static int
compare_runs(const void *a, const void *b)
{
	const struct journal_run *left = a;
	const struct journal_run *right = b;

	if (left->job != right->job)
		return left->job < right->job ? -1 : 1;
	return strcmp(left->root ? left->root : "", right->root ? right->root : "");
}

static int
put_subjects(struct settling *s, struct error *e)
{
	struct journal *j = s->journal;
	size_t end = 0;

	VEC_SORT(&j->runs, compare_runs);
	for (size_t i = 0; i < j->subjects.count; i++) {
		struct subject *subject = &j->subjects.items[i];
		size_t start = end;

		while (end < j->runs.count && j->runs.items[end].job == i)
			end++;
		if (subject->root && has_claims(subject) &&
		    put_subject(
			s, subject, end > start ? &j->runs.items[start] : NULL, end - start, e) < 0)
			return -1;
	}
	return 0;
}

static void
merge_subjects(struct subject *into, struct subject *from)
{
	if (from->key && (!into->key || from->key < into->key))
		into->key = from->key;
	for (enum claim_slot slot = 0; slot < CLAIM_SLOTS; slot++) {
		if (from->claims[slot].json)
			subject_claim(into, slot, from->claims[slot].time, from->claims[slot].json);
		subject_forget(from, slot);
	}
}

/* Leaves the claims of each name with its first subject. */
static void
gather_roots(struct settling *s)
{
	struct journal *j = s->journal;
	const struct patterns excluded = {.exclude = j->resolver.request->patterns.exclude};
	VEC(struct subject *) firsts = {0};

	VEC_EACH(subject, &j->subjects) {
		if (!subject->root)
			continue;
		subject->folds_case |= sources_fold(&s->sources, subject->root);
		subject->root =
		    sources_spell(&s->sources, &j->arena, name_of_root(subject->root)).root;
		uint32_t number = keyset_add_text(&s->roots, subject->root);

		if (number < firsts.count)
			merge_subjects(firsts.items[number], subject);
		else
			VEC_PUSH(&firsts, subject);
		if (!patterns_admit(&excluded, subject->root))
			subject->root = NULL;
	}
	VEC_EACH(run, &j->runs)
		if (run->root)
			keyset_add_text(&s->roots, run->root);
	VEC_FREE(&firsts);
}

/* Gives the tables of a database that is pulled the letter case, and the columns, that it has. */
static int
spell_as_stored(
    struct journal *j, struct catalog *catalog, struct schemas *schemas, struct error *e)
{
	const struct pull_request *request = j->resolver.request;
	int result = catalog_borrow(catalog, request->store, request->registry, e);
	struct arena arena = {0};
	struct error ignored;
	struct urn urn;

	VEC_EACH(subject, &j->subjects) {
		arena_reset(&arena);
		if (result < 0 || !subject->root || !name_is(name_of_root(subject->root), "tab") ||
		    urn_parse(&arena, subject->root, &urn, &ignored) < 0)
			continue;
		const struct source_kind *kind = sources_kind(&catalog->sources, urn.parts[0]);

		if (kind->folds_case || kind == source_kind_find(NULL))
			continue;
		struct table_schema table = schemas_find(schemas, &j->arena, subject->root);

		subject->root = arena_strdup(&j->arena, table.root);
		subject->columns = table.columns;
	}
	arena_free(&arena);
	catalog_give_back(catalog, request->store);
	return result < 0 ? -1 : schemas_check(schemas, e);
}

int
journal_put(struct journal *j, struct error *e)
{
	const struct pull_request *request = j->resolver.request;
	struct settling s = {
	    .journal = j, .out = j->resolver.out, .entities.store = request->store};
	struct catalog catalog = {0};
	struct schemas schemas = {.catalog = &catalog};
	int result = spell_as_stored(j, &catalog, &schemas, e);

	if (result == 0)
		result = sources_read(&s.sources, request->store, request->registry, e);
	journal_text(j, NULL);
	gather_roots(&s);
	if (result < 0 || read_stored(&s, e) < 0 || take_back_renamed(&s, e) < 0 ||
	    put_subjects(&s, e) < 0)
		result = -1;
	schemas_free(&schemas);
	sources_free(&s.sources);
	entities_forget(&s.entities);
	keyset_free(&s.roots);
	keyset_free(&s.stored);
	free(s.uses);
	VEC_FREE(&s.values);
	arena_free(&s.arena);
	buf_free(&s.key);
	return result;
}
