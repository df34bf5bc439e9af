#include "query/changes.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "query/steps.h"
#include "store/lives.h"

/* One value of a fact, and the revisions from and to which it held. */
struct version {
	struct fact_identity identity;
	struct fact fact;
	int64_t from;
	int64_t to;
	uint32_t subject;
};

struct change {
	uint32_t subject;
	int64_t revision;
	enum op op;
	struct fact fact;   /* of an entity itself, only the subject */
	const char *before; /* the value, or the name */
	const char *order;  /* among those of one revision */
};

struct chronicle {
	struct query *query;
	struct starts subjects;
	VEC(struct version) versions;
	VEC(struct change) changes;
	struct entity last_state;
	struct arena arena;
	struct buf scratch;
};

static uint32_t
find_subject(struct chronicle *c, struct name name)
{
	subject_key(&c->scratch, name);
	return keyset_find(&c->subjects.names, c->scratch.data, c->scratch.len);
}

static void
add_version(struct chronicle *c, const struct stored_fact *stored, uint32_t subject)
{
	const struct version version = {fact_identify(&c->scratch, &stored->fact, &stored->ends),
	    fact_copy(&c->arena, &stored->fact), stored->from, stored->to, subject};

	VEC_PUSH(&c->versions, version);
}

static int
compare_versions(const void *a, const void *b)
{
	const struct version *left = a;
	const struct version *right = b;
	int order = memcmp(&left->identity, &right->identity, sizeof left->identity);

	return order ? order : (left->from > right->from) - (left->from < right->from);
}

static bool
is_same_fact(const struct version *a, const struct version *b)
{
	return memcmp(&a->identity, &b->identity, sizeof a->identity) == 0;
}

static void
add_change(struct chronicle *c, const struct version *v, enum op op, const char *before)
{
	const struct fact *f = &v->fact;
	struct change change = {
	    v->subject, op == OP_DELETE ? v->to : v->from, op, *f, before, NULL};

	change.order = arena_printf(&c->arena, "%s %s %s %s %s %s %s %d", f->label, f->writer,
	    f->subject.root, f->subject.part, f->dst.root ? f->dst.root : "",
	    f->dst.root ? f->dst.part : "", f->builder ? f->builder : "", f->origin);
	if (op == OP_DELETE)
		change.fact.value = NULL;
	VEC_PUSH(&c->changes, change);
}

/* A version that starts where the last one ended changes it. */
static void
compare_neighbours(struct chronicle *c)
{
	const struct version *last = NULL;

	VEC_SORT(&c->versions, compare_versions);
	VEC_EACH(v, &c->versions) {
		if (last && compare_versions(last, v) == 0)
			continue;
		bool follows = last && is_same_fact(last, v) && last->to == v->from;

		if (last && !follows && last->to <= c->query->catalog->store.revision)
			add_change(c, last, OP_DELETE, last->fact.value);
		if (!follows || !text_equal(last->fact.value, v->fact.value))
			add_change(
			    c, v, follows ? OP_CHANGE : OP_ADD, follows ? last->fact.value : NULL);
		last = v;
	}
	if (last && last->to <= c->query->catalog->store.revision)
		add_change(c, last, OP_DELETE, last->fact.value);
}

static void
take_state(void *chronicle, const struct entity *state, int64_t revision)
{
	struct chronicle *c = chronicle;
	const struct entity *last = c->last_state.id == state->id ? &c->last_state : NULL;
	const struct entity *now = entities_get(&c->query->catalog->entities, state->id);
	struct change change = {.revision = revision, .order = ""};

	change.subject = find_subject(c, name_of_root(now->name));
	change.fact.subject = name_of_root(now->name);
	if (entity_is_live(state) != entity_is_live(last))
		change.op = entity_is_live(state) ? OP_ADD : OP_DELETE;
	else if (last && !text_equal(last->name, state->name))
		change.op = OP_RENAME;
	if (change.op == OP_RENAME)
		change.before = last->name;
	c->last_state = *state;
	c->last_state.name = arena_strdup(&c->arena, state->name);
	if (change.op != OP_WRITE)
		VEC_PUSH(&c->changes, change);
}

static int
compare_changes(const void *a, const void *b)
{
	const struct change *left = a;
	const struct change *right = b;

	if (left->subject != right->subject)
		return left->subject < right->subject ? -1 : 1;
	if (left->revision != right->revision)
		return left->revision < right->revision ? -1 : 1;
	return strcmp(left->order, right->order);
}

/* Writes the names of the fields that differ. */
static void
put_changed(struct buf *out, const char *before_text, const char *after_text)
{
	struct arena arena = {0};
	const struct json *before = json_of(&arena, before_text);
	const struct json *after = json_of(&arena, after_text);

	json_open_array(out, "changed");
	JSON_EACH(field, after)
		if (field->key && !json_equal(field, json_get(before, field->key)))
			json_put_text(out, NULL, field->key);
	JSON_EACH(field, before)
		if (field->key && !json_get(after, field->key))
			json_put_text(out, NULL, field->key);
	json_close_array(out);
	arena_free(&arena);
}

static void
put_fact(struct buf *out, const struct change *change)
{
	const struct fact *fact = &change->fact;

	fact_put_key(out, fact);
	if (change->op == OP_RENAME) {
		name_put(out, "from", name_of_root(change->before));
		return;
	}
	if (fact->value && change->before)
		put_changed(out, change->before, fact->value);
	if (fact->value)
		json_put_raw(out, "value", fact->value);
	if (change->before)
		json_put_raw(out, "previous", change->before);
}

static void
write_change(struct output *out, const struct change *change, int64_t time)
{
	static const char *const ops[] = {[OP_ADD] = "add",
	    [OP_CHANGE] = "change",
	    [OP_RENAME] = "rename",
	    [OP_DELETE] = "delete"};
	struct buf *record = output_open_record(out, "change");

	if (time)
		json_put_text(record, "time", timestamp_format(time).text);
	json_put_int(record, "load", change->revision);
	json_put_text(record, "op", ops[change->op]);
	put_fact(record, change);
	output_close_record(out);
}

static size_t
place_of(const id_list *ids, int64_t id)
{
	size_t low = 0;

	for (size_t high = ids->count; high - low > 1;) {
		size_t middle = (low + high) / 2;

		*(ids->items[middle] <= id ? &low : &high) = middle;
	}
	return low;
}

static int
write_changes(struct chronicle *c, struct error *e)
{
	struct query *q = c->query;
	id_list revisions = {0};

	compare_neighbours(c);
	VEC_SORT(&c->changes, compare_changes);
	VEC_EACH(change, &c->changes)
		VEC_PUSH(&revisions, change->revision);
	id_list_sort(&revisions);
	int64_t *times = arena_alloc(&c->arena, (revisions.count + 1) * sizeof *times);
	int result = lives_times(&q->catalog->store, &revisions, times, e);

	for (size_t i = 0; result == 0 && i < c->changes.count && !query_is_done(q); i++) {
		const struct change *change = &c->changes.items[i];

		q->count++;
		if (q->out)
			write_change(q->out, change, times[place_of(&revisions, change->revision)]);
	}
	VEC_FREE(&revisions);
	return result;
}

static int
finish(struct chronicle *c, int result, struct error *e)
{
	if (result == 0)
		result = write_changes(c, e);
	starts_free(&c->subjects);
	VEC_FREE(&c->versions);
	VEC_FREE(&c->changes);
	arena_free(&c->arena);
	buf_free(&c->scratch);
	return result;
}

static struct fact_scan
scan_past(struct query *q, enum fact_table table, enum fact_key key, const id_list *ids)
{
	return (struct fact_scan){.entities = &q->catalog->entities,
	    .table = table,
	    .key = key,
	    .ids = ids,
	    .with_values = true,
	    .with_past = true};
}

/* Reads the aspects of the subjects whose part has the prefix, or with NULL of the whole ones. */
static int
read_aspects(struct chronicle *c, const subject_list *subjects, const char *prefix, struct error *e)
{
	id_list ids = subjects_ids(subjects, prefix);
	struct fact_scan scan = scan_past(c->query, FACT_ASPECTS, FACTS_BY_SUBJECT, &ids);
	int found;

	scan.part = prefix ? NULL : "";
	scan.part_prefix = prefix;
	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			uint32_t subject = find_subject(c, stored->fact.subject);

			if (subject != KEYSET_NONE)
				add_version(c, stored, subject);
		}
	}
	fact_scan_close(&scan);
	if (found == 0 && !prefix)
		found = lives_visit(&c->query->catalog->store, &ids, take_state, c, e);
	VEC_FREE(&ids);
	return found;
}

int
changes_of_entities(struct query *q, const subject_list *subjects, struct error *e)
{
	static const char *const prefixes[] = {NULL, NAME_FIELD, NAME_PARTITION};
	struct chronicle c = {.query = q};
	int result = 0;

	starts_fill(&c.subjects, subjects);
	for (size_t i = 0; result == 0 && i < COUNT_OF(prefixes); i++)
		result = read_aspects(&c, subjects, prefixes[i], e);
	return finish(&c, result, e);
}

int
changes_of_relations(
    struct query *q, const id_list *ids, relation_test *is_wanted, void *context, struct error *e)
{
	struct chronicle c = {.query = q};
	int found = 0;

	for (enum fact_key key = FACTS_BY_SUBJECT; found == 0 && key <= FACTS_BY_ANCHOR; key++) {
		struct fact_scan scan = scan_past(q, FACT_RELATIONS, key, ids);

		while ((found = fact_scan_next(&scan, e)) > 0)
			VEC_EACH(stored, &scan.page)
				if (is_wanted(context, &stored->fact))
					add_version(&c, stored, 0);
		fact_scan_close(&scan);
	}
	return finish(&c, found, e);
}
