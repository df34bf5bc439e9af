#include "source/sieve.h"

#include "base/secret.h"
#include "base/text.h"
#include "io/json_write.h"
#include "model/scope.h"
#include "store/facts.h"

static size_t
place_in(const char *const *list, const char *word)
{
	size_t place = 0;

	while (list[place] && !text_equal(list[place], word))
		place++;
	return place;
}

int
sieve_open(struct sieve *s, struct error *e)
{
	const struct pull_request *request = s->request;

	if (request->mode == PULL_FULL)
		return 0;
	s->is_narrow = request->mode != PULL_INCREMENTAL;
	VEC_EACH(target, &request->targets)
		if (s->types[place_in(s->types, name_type(name_of_root(target->root))->name)])
			roster_add(&s->roster, target->root)->is_wanted = true;
	return roster_read(&s->roster, request, s->types, e);
}

static struct sifted *
sifted_of(const struct sieve *s, const char *root)
{
	const struct roll *roll = roster_find(&s->roster, root);

	return roll ? &s->sifted[roll - s->roster.rolls.items] : NULL;
}

static void
note_hash(const struct sieve *s, const struct fact *fact)
{
	struct sifted *sifted = sifted_of(s, fact->subject.root);
	size_t place = place_in(s->covers, fact->label);

	if (sifted && s->covers[place])
		sifted->hashes[place] = fact->digest.hash;
}

static int
read_fingerprints(struct sieve *s, struct error *e)
{
	id_list ids = {0};
	struct fact_scan scan = {.entities = &s->roster.entities,
	    .table = FACT_ASPECTS,
	    .key = s->is_narrow ? FACTS_BY_SUBJECT : FACTS_ALL,
	    .ids = &ids,
	    .writer = s->request->source,
	    .part = ""};
	int found;

	VEC_EACH(roll, &s->roster.rolls)
		if (roll->is_wanted && roll->stored)
			VEC_PUSH(&ids, roll->stored->id);
	id_list_sort(&ids);
	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			note_hash(s, &stored->fact);
	fact_scan_close(&scan);
	VEC_FREE(&ids);
	return found;
}

int
sieve_start(struct sieve *s, struct error *e)
{
	s->sifted = mem_alloc(s->roster.rolls.count * sizeof *s->sifted);
	return s->request->mode == PULL_INCREMENTAL ? read_fingerprints(s, e) : 0;
}

bool
sieve_wants(const struct sieve *s, const char *root)
{
	const struct roll *roll = s->is_narrow ? roster_find(&s->roster, root) : NULL;

	return !s->is_narrow || (roll && roll->is_wanted);
}

struct buf *
sieve_aspect(struct sieve *s, const char *aspect)
{
	struct buf *value = &s->values[place_in(s->covers, aspect)];

	buf_clear(value);
	json_open_object(value, NULL);
	return value;
}

/* The store hashes a value masked and in its normal spelling, which the largest ones already have.
 */
bool
sieve_has_hash(struct sieve *s, const struct buf *value, uint64_t hash)
{
	if (value->len == 0 || hash == 0)
		return value->len == 0 && hash == 0;
	if (hash_bytes(value->data, value->len) == hash)
		return true;
	struct error ignored;
	struct buf normal = {0};

	arena_reset(&s->arena);
	struct json *tree = json_parse(&s->arena, value->data, value->len, &ignored);

	if (tree && json_normalize(&s->arena, tree, &ignored) == 0)
		json_put_value(&normal, NULL, tree);
	secret_mask_urls(&normal, 0);
	bool is_same = normal.len && hash_bytes(normal.data, normal.len) == hash;

	buf_free(&normal);
	return is_same;
}

static bool
is_unchanged(struct sieve *s, const struct sifted *sifted)
{
	if (!sifted || s->request->mode != PULL_INCREMENTAL)
		return false;
	for (size_t i = 0; s->covers[i]; i++)
		if (!sieve_has_hash(s, &s->values[i], sifted->hashes[i]))
			return false;
	return true;
}

/* It takes away the aspects that the entity has lost, and nothing from what lies under it. */
static void
put_own_scope(const struct sieve *s, struct batch_writer *out, struct name name)
{
	struct scope scope = {
	    .writer = s->request->source, .under = name, .only = true, .deletes = true};

	for (size_t i = 0; s->covers[i]; i++)
		VEC_PUSH(&scope.covers, s->covers[i]);
	scope_put(&out->out->text, &scope);
	output_end_line(out->out);
	out->count++;
	scope_free(&scope);
}

static void
put_values(const struct sieve *s, struct batch_writer *out, struct name name)
{
	for (size_t i = 0; s->covers[i]; i++) {
		if (s->values[i].len == 0)
			continue;
		struct buf *record = batch_open_record(out, "aspect");

		name_put(record, "urn", name);
		json_put_text(record, "aspect", s->covers[i]);
		json_put_raw(record, "value", s->values[i].data);
		output_close_record(out->out);
	}
	if (s->request->mode != PULL_FULL)
		put_own_scope(s, out, name);
}

bool
sieve_put(struct sieve *s, struct batch_writer *out, struct name name)
{
	struct sifted *sifted = sifted_of(s, name.root);

	for (size_t i = 0; s->covers[i]; i++)
		if (s->values[i].len)
			json_close_object(&s->values[i]);
	bool passes = sieve_wants(s, name.root) && !is_unchanged(s, sifted);

	if (passes)
		put_values(s, out, name);
	if (sifted)
		sifted->is_put = true;
	for (size_t i = 0; s->covers[i]; i++)
		buf_clear(&s->values[i]);
	return passes;
}

/* A name that the store never had needs a verdict only if it was asked for. */
bool
sieve_is_gone(const struct sieve *s, const struct roll *roll)
{
	if (s->sifted[roll - s->roster.rolls.items].is_put || (s->is_narrow && !roll->is_wanted))
		return false;
	return roll->stored || s->request->mode == PULL_TARGETED;
}

void
sieve_finish(struct sieve *s, struct batch_writer *out)
{
	if (s->request->mode == PULL_FULL)
		connector_put_scope(out, s->request, s->covers, s->types);
	VEC_EACH(roll, &s->roster.rolls)
		if (s->request->mode != PULL_FULL && sieve_is_gone(s, roll))
			connector_put_entity_scope(
			    out, s->request, roster_root(&s->roster, roll), s->covers, s->types);
}

void
sieve_free(struct sieve *s)
{
	for (size_t i = 0; i < SIEVE_MOST_ASPECTS; i++)
		buf_free(&s->values[i]);
	roster_free(&s->roster);
	free(s->sifted);
	arena_free(&s->arena);
}
