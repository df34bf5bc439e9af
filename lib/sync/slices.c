#include "sync/slices.h"

#include "base/text.h"
#include "store/tiers.h"

enum {
	/* A plan takes some 300 bytes for each. */
	FACTS_A_SLICE = 150000,
	/* The order of fewer runs than this costs no reader much. */
	FEWEST_SLICED = 5000,
	/* Each has a temporary file and its buffer. Past this many they grow instead. */
	MOST_SLICES = 100,
	LEAST_SPOOLED_BYTES = 50,
};

static bool
is_run(const char *root)
{
	return root && text_starts(root, "run:");
}

static bool
says_more_of_runs(const struct unit *unit)
{
	VEC_EACH(item, &unit->scopes)
		if (scope_covers(&(*item)->scope, RUN_ASPECT) || is_run((*item)->scope.under.root))
			return true;
	VEC_EACH(rename, &unit->renames)
		if (is_run(rename->from) || is_run(rename->to))
			return true;
	return false;
}

/* A relation does, and so does an identity, which may show a rename. */
static bool
ties_run_to_another(const struct fact *fact)
{
	if (fact_is_relation(fact))
		return is_run(fact->subject.root) || is_run(fact->dst.root) ||
		    is_run(fact->builder);
	return fact->digest.identity && is_run(fact->subject.root);
}

static int
count_slices(const struct unit *unit, size_t *count, struct error *e)
{
	struct spool_reader reader = unit_reader(unit);
	struct fact fact;
	size_t of_runs = 0;
	int found;

	if ((unit->end_fact - unit->first_fact) / LEAST_SPOOLED_BYTES < FEWEST_SLICED ||
	    says_more_of_runs(unit))
		return 0;
	while ((found = unit_read_fact(&reader, &fact, e)) > 0 && !ties_run_to_another(&fact))
		of_runs += is_run(fact.subject.root);
	spool_reader_free(&reader);
	if (found == 0 && of_runs > FEWEST_SLICED)
		*count = of_runs / FACTS_A_SLICE < MOST_SLICES ? of_runs / FACTS_A_SLICE + 1
							       : MOST_SLICES;
	return found < 0 ? -1 : 0;
}

/* A job's runs stay together, however they are spelt, since they are so in the index of names. */
static size_t
slice_of(const struct slices *s, const struct fact *fact, struct arena *scratch)
{
	if (!is_run(fact->subject.root))
		return s->count;
	arena_reset(scratch);
	const char *run = name_lower(scratch, fact->subject).root;

	return hash_bytes(run, (size_t)(strrchr(run, '.') - run)) % s->count;
}

static int
deal_facts(struct slices *s, const struct unit *unit, struct error *e)
{
	struct spool_reader reader = unit_reader(unit);
	struct arena scratch = {0};
	struct fact fact;
	int found;

	while ((found = unit_read_fact(&reader, &fact, e)) > 0 &&
	    (found = spool_fact(&s->spools[slice_of(s, &fact, &scratch)], &fact, e)) == 0)
		continue;
	spool_reader_free(&reader);
	arena_free(&scratch);
	return found;
}

/* A fact in a spool. Two spellings of one run have one name here, and so keep their order. */
struct placed_fact {
	const char *name;
	size_t start;
	size_t end;
};

static int
compare_placed(const void *left, const void *right)
{
	const struct placed_fact *a = left;
	const struct placed_fact *b = right;
	int order = strcmp(a->name, b->name);

	return order ? order : (a->start > b->start) - (a->start < b->start);
}

static int
copy_placed(
    const struct spool *from, const struct placed_fact *placed, struct spool *to, struct error *e)
{
	struct spool_reader reader = spool_reader(from, placed->start, placed->end);
	struct fact fact;
	int result = unit_read_fact(&reader, &fact, e) < 0 ? -1 : spool_fact(to, &fact, e);

	spool_reader_free(&reader);
	return result;
}

static int
sort_by_name(struct spool *spool, struct error *e)
{
	struct spool_reader reader = spool_reader(spool, 0, spool_position(spool));
	VEC(struct placed_fact) facts = {0};
	struct arena arena = {0};
	struct spool sorted = {0};
	struct fact fact;
	int found;

	for (size_t start = 0; (found = unit_read_fact(&reader, &fact, e)) > 0;
	     start = reader.position)
		*VEC_ADD(&facts) = (struct placed_fact){
		    arena_strdup(&arena, name_lower(&arena, fact.subject).root), start,
		    reader.position};
	spool_reader_free(&reader);
	VEC_SORT(&facts, compare_placed);
	for (size_t i = 0; found == 0 && i < facts.count; i++)
		found = copy_placed(spool, &facts.items[i], &sorted, e);
	spool_free(spool);
	*spool = sorted;
	VEC_FREE(&facts);
	arena_free(&arena);
	return found;
}

static void
take_facts_from(struct unit *unit, const struct spool *spool)
{
	unit->spool = spool;
	unit->first_fact = 0;
	unit->end_fact = spool_position(spool);
}

int
slices_make(
    struct slices *s, const struct unit *unit, const struct registry *registry, struct error *e)
{
	*s = (struct slices){.rest = *unit,
	    .registry = registry,
	    .slice = {.place = unit->place,
		.writers = unit->writers,
		.descriptions = unit->descriptions}};
	if (count_slices(unit, &s->count, e) < 0)
		return -1;
	if (s->count == 0)
		return 0;
	s->spools = mem_alloc((s->count + 1) * sizeof *s->spools);
	if (deal_facts(s, unit, e) < 0)
		return -1;
	take_facts_from(&s->rest, &s->spools[s->count]);
	return 0;
}

int
slices_plan_next(struct slices *s, struct plan *rest, struct plan *part, struct error *e)
{
	if (s->next == s->count)
		return 0;
	plan_free(part);
	if (sort_by_name(&s->spools[s->next], e) < 0)
		return -1;
	take_facts_from(&s->slice, &s->spools[s->next++]);
	if (plan_make(part, &s->slice, rest->entities.store, s->registry, e) < 0)
		return -1;
	counts_add(&rest->counts, &part->counts);
	return 1;
}

void
slices_free(struct slices *s)
{
	for (size_t i = 0; s->spools && i <= s->count; i++)
		spool_free(&s->spools[i]);
	free(s->spools);
}
