#include "lineage/downgrades.h"

#include <math.h>

#include "base/text.h"
#include "graph/drawing.h"
#include "io/json_write.h"
#include "lineage/propagate_read.h"

#define LEVEL_OF_SENSITIVE "\"sensitive\""

struct grade {
	const char *value; /* as JSON; NULL if there is none */
	double rank;
};

struct survey {
	struct heritage heritage;
	struct keyset roots; /* of the tables and databases that have a level */
	VEC(struct grade) of_roots;
	struct grade *of_columns; /* their own */
	bool has_any;
	struct keyset unknown; /* levels */
	struct arena scratch;
};

static void
note_level(struct survey *s, const struct entity *entity, const struct json *level)
{
	struct buf spelt = {0};

	if (!level || level->type == JSON_NULL || !level->len ||
	    !keyset_insert(&s->roots, entity->name, strlen(entity->name)))
		return;
	json_put_value(&spelt, NULL, level);
	VEC_PUSH(&s->of_roots,
	    ((struct grade){arena_strdup(&s->heritage.arena, spelt.data),
		level_rank(&s->heritage.options->levels, level)}));
	buf_free(&spelt);
}

static int
read_wholes(struct survey *s, struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS, .label = "security", .with_values = true};
	struct aspects aspects = {0};
	entity_list wholes = {0};
	int result = aspects_take(&aspects, s->heritage.catalog, &scan, e);

	s->has_any = aspects.opinions.count > 0;
	VEC_EACH(opinion, &aspects.opinions)
		if (!opinion->part[0])
			VEC_PUSH(&wholes,
			    entities_get(&s->heritage.catalog->entities, opinion->entity->id));
	VEC_EACH(entity, &wholes)
		note_level(s, *entity,
		    json_get(aspects_merge(&aspects, *entity, "", "security"), "level"));
	VEC_FREE(&wholes);
	aspects_free(&aspects);
	return result;
}

static struct grade
level_of(struct survey *s, uint32_t column)
{
	struct name name = name_of_root(heritage_name(&s->heritage, column).root);

	if (s->of_columns[column].value)
		return s->of_columns[column];
	arena_reset(&s->scratch);
	do {
		uint32_t number = keyset_find_text(&s->roots, name.root);

		if (number != KEYSET_NONE)
			return s->of_roots.items[number];
	} while (name_parent(&s->scratch, name, &name));
	return (struct grade){0};
}

static bool
marks_sensitive(const struct seed *seed)
{
	return seed->trait == TRAIT_SENSITIVE ||
	    (seed->trait == TRAIT_TAG && level_tag_is_sensitive(seed->value));
}

/* Leaves only seeds of levels. */
static void
sow_levels(struct survey *s)
{
	struct flow *f = &s->heritage.flow;
	double least = level_above_lowest(&s->heritage.options->levels);
	size_t kept = 0;

	s->of_columns = mem_alloc((f->columns.count + 1) * sizeof *s->of_columns);
	VEC_EACH(seed, &f->seeds)
		if (seed->trait == TRAIT_LEVEL)
			s->of_columns[seed->column] = (struct grade){seed->value, seed->rank};
	VEC_EACH(seed, &f->seeds) {
		if (seed->trait != TRAIT_LEVEL &&
		    (!marks_sensitive(seed) || s->of_columns[seed->column].value))
			continue;
		struct grade level = level_of(s, seed->column);

		if (seed->trait != TRAIT_LEVEL && (!level.value || level.rank < least))
			level = (struct grade){LEVEL_OF_SENSITIVE, least};
		f->seeds.items[kept++] = (struct seed){.column = seed->column,
		    .trait = TRAIT_LEVEL,
		    .rank = level.rank,
		    .value = level.value,
		    .origin = seed->origin};
	}
	f->seeds.count = kept;
}

static void
note_if_unknown(struct downgrades *d, struct survey *s, struct grade level, const char *urn)
{
	if (isinf(level.rank) && keyset_insert(&s->unknown, level.value, strlen(level.value)))
		VEC_PUSH(&d->unknown,
		    ((struct unknown_level){
			arena_strdup(&d->arena, level.value), arena_strdup(&d->arena, urn)}));
}

static void
gather(struct survey *s, struct downgrades *d)
{
	const struct heritage *h = &s->heritage;

	for (uint32_t column = 0; column < h->flow.columns.count; column++) {
		uint32_t arrival = h->flow.columns.items[column].first_arrival;

		if (!arrival)
			continue;
		const struct seed *seed = h->flow.arrivals.items[arrival - 1].seed;
		struct grade level = level_of(s, column);
		struct name name = heritage_name(h, column);

		if (!level.value || text_equal(level.value, seed->value))
			continue;
		note_if_unknown(d, s, (struct grade){seed->value, seed->rank}, seed->origin);
		note_if_unknown(d, s, level, name_urn(&s->scratch, name));
		if (level.rank >= seed->rank)
			continue;
		name.part = arena_strdup(&d->arena, name.part);
		VEC_PUSH(&d->all,
		    ((struct downgrade){{heritage_table(h, column), name, NULL},
			arena_strdup(&d->arena, level.value), arena_strdup(&d->arena, seed->origin),
			arena_strdup(&d->arena, seed->value)}));
	}
}

static int
compare_downgrades(const void *left, const void *right)
{
	return name_compare(((const struct downgrade *)left)->column.name,
	    ((const struct downgrade *)right)->column.name);
}

int
downgrades_find(
    struct downgrades *d, struct catalog *c, const struct level_order *levels, struct error *e)
{
	const struct propagate_options options = {
	    .source = "", .levels = *levels, .skips_comments = true};
	struct survey s = {.heritage = {.catalog = c, .options = &options}};
	int result = read_wholes(&s, e);

	if (result == 0 && s.has_any)
		result = heritage_read(&s.heritage, e);
	if (result == 0) {
		sow_levels(&s);
		flow_run(&s.heritage.flow);
		gather(&s, d);
		VEC_SORT(&d->all, compare_downgrades);
	}
	heritage_free(&s.heritage);
	keyset_free(&s.roots);
	keyset_free(&s.unknown);
	VEC_FREE(&s.of_roots);
	free(s.of_columns);
	arena_free(&s.scratch);
	return result;
}

void
downgrades_free(struct downgrades *d)
{
	VEC_FREE(&d->all);
	VEC_FREE(&d->unknown);
	arena_free(&d->arena);
}
