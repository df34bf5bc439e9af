#include "lineage/propagate.h"

#include <math.h>

#include "base/text.h"
#include "io/json_write.h"
#include "lineage/propagate_read.h"
#include "model/batch.h"
#include "model/scope.h"
#include "store/access.h"

#define KIND_DERIVED "derived"

struct propagation {
	struct heritage heritage;
	struct batch_writer batch;
	struct name self;
	struct keyset sources; /* of the columns that have inherited, now or before */
	struct buf scratch;
	struct arena arena;

	/* Columns that inherit each trait, and those of them whose own value shows instead. */
	int64_t heirs[TRAITS];
	int64_t hidden[TRAITS];
};

/* What has arrived at one column. */
struct bequest {
	struct name name;
	unsigned own;
	VEC(const struct seed *) tags;
	const struct seed *of[TRAITS];
};

static void
note_source(struct propagation *p, const char *root)
{
	buf_clear(&p->scratch);
	if (name_add_source(&p->scratch, root))
		keyset_add_text(&p->sources, buf_text(&p->scratch));
}

static int
refuse_source(const struct propagation *p, struct error *e)
{
	error_fill(e, E_USAGE, "source \"%s\" is in use for other facts than inherited ones",
	    p->batch.source);
	return error_hint(e, "give --source a name of its own");
}

static bool
is_earlier_output(const struct propagation *p, const struct fact *fact)
{
	const struct sources *sources = &p->heritage.catalog->sources;

	if (sources_is_description(fact))
		return sources_kind(sources, fact->writer)->rank == RANK_DERIVED;
	return !fact_is_relation(fact) && fact->subject.part[0] && heritage_is_inherited(fact);
}

/* Dormant facts are read too, or they would come back with their table. */
static int
survey_facts(struct propagation *p, enum fact_table table, struct error *e)
{
	struct fact_scan scan = {.entities = &p->heritage.catalog->entities,
	    .table = table,
	    .writer = p->batch.source,
	    .with_values = true};
	int found = 0;

	while (found >= 0 && (found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			if (!is_earlier_output(p, &stored->fact))
				found = refuse_source(p, e);
			else if (stored->fact.subject.part[0])
				note_source(p, stored->fact.subject.root);
		}
	}
	fact_scan_close(&scan);
	return found;
}

/*
 * Under the name of a real source, the batch would outrank that source's facts, withdraw them, and
 * decide which of its tables exist.
 */
static int
check_source(struct propagation *p, struct error *e)
{
	const char *source = p->batch.source;
	const struct json *entry = json_get(p->heritage.options->registry->entries, source);
	const char *kind = json_get_text(entry, "kind");
	int64_t tables;

	if (text_equal(source, WRITER_MANUAL) || (kind && !text_equal(kind, KIND_DERIVED)))
		return refuse_source(p, e);
	if (name_make(&p->arena, &p->self, e, "source", source, NULL) < 0)
		return error_wrap(e, "--source");
	const char *prefix = arena_printf(&p->arena, "tab%s.", strchr(p->self.root, ':'));

	if (entities_count(&p->heritage.catalog->entities, prefix, ENTITY_LIVE, &tables, e) < 0)
		return -1;
	if (tables)
		return refuse_source(p, e);
	return survey_facts(p, FACT_RELATIONS, e) < 0 ? -1 : survey_facts(p, FACT_ASPECTS, e);
}

static void
put_description_of_self(struct propagation *p)
{
	struct buf *value = batch_open_aspect(&p->batch, p->self, "properties");

	json_put_text(value, "kind", KIND_DERIVED);
	json_put_text(value, "description", "What columns inherit from upstream");
	batch_close_aspect(&p->batch);
}

static void
put_unknown_levels(struct propagation *p)
{
	struct keyset told = {0};

	VEC_EACH(seed, &p->heritage.flow.seeds)
		if (isinf(seed->rank) && keyset_insert(&told, seed->value, strlen(seed->value)))
			level_put_unknown(&p->batch, seed->value, seed->origin);
	keyset_free(&told);
}

/* Whether readers will see the inherited value, for want of an own one. */
static bool
shows(const struct bequest *b, enum trait trait)
{
	return b->of[trait] && !(b->own & 1U << trait);
}

static void
put_tags(struct buf *out, const char *key, const struct bequest *b)
{
	json_open_array(out, key);
	VEC_EACH(tag, &b->tags)
		json_put_text(out, NULL, (*tag)->value);
	json_close_array(out);
}

static void
put_business(struct batch_writer *batch, const struct bequest *b)
{
	struct buf *value = batch_open_aspect(batch, b->name, "business");

	if (shows(b, TRAIT_DESCRIPTION))
		json_put_text(value, "description", b->of[TRAIT_DESCRIPTION]->value);
	if (shows(b, TRAIT_TAG))
		put_tags(value, "tags", b);
	if (b->tags.count)
		put_tags(value, "inherited_tags", b);
	json_open_object(value, INHERITED_FROM);
	if (shows(b, TRAIT_DESCRIPTION))
		json_put_text(value, "description", b->of[TRAIT_DESCRIPTION]->origin);
	if (b->tags.count) {
		json_open_object(value, "tags");
		VEC_EACH(tag, &b->tags)
			json_put_text(value, (*tag)->value, (*tag)->origin);
		json_close_object(value);
	}
	json_close_object(value);
	batch_close_aspect(batch);
}

static void
put_security(struct batch_writer *batch, const struct bequest *b)
{
	struct buf *value = batch_open_aspect(batch, b->name, "security");
	const struct seed *level = b->of[TRAIT_LEVEL];

	if (shows(b, TRAIT_LEVEL))
		json_put_raw(value, "level", level->value);
	if (shows(b, TRAIT_SENSITIVE))
		json_put_bool(value, "sensitive", true);
	if (level)
		json_put_raw(value, "inherited_level", level->value);
	json_open_object(value, INHERITED_FROM);
	if (level)
		json_put_text(value, "level", level->origin);
	if (shows(b, TRAIT_SENSITIVE))
		json_put_text(value, "sensitive", b->of[TRAIT_SENSITIVE]->origin);
	json_close_object(value);
	batch_close_aspect(batch);
}

static void
gather(const struct heritage *h, uint32_t column, struct bequest *b)
{
	const struct flow *f = &h->flow;

	b->name = heritage_name(h, column);
	b->own = h->heirs.items[column].own;
	b->tags.count = 0;
	memset(b->of, 0, sizeof b->of);
	for (uint32_t at = f->columns.items[column].first_arrival; at;
	     at = f->arrivals.items[at - 1].next) {
		const struct seed *seed = f->arrivals.items[at - 1].seed;

		b->of[seed->trait] = seed;
		if (seed->trait == TRAIT_TAG)
			VEC_PUSH(&b->tags, seed);
	}
}

static void
put_columns(struct propagation *p)
{
	const struct heritage *h = &p->heritage;
	struct bequest b = {0};

	for (uint32_t column = 0; column < h->heirs.count; column++) {
		if (!h->flow.columns.items[column].first_arrival)
			continue;
		gather(h, column, &b);
		note_source(p, b.name.root);
		if (b.tags.count || shows(&b, TRAIT_DESCRIPTION))
			put_business(&p->batch, &b);
		if (b.of[TRAIT_LEVEL] || shows(&b, TRAIT_SENSITIVE))
			put_security(&p->batch, &b);
		for (enum trait trait = 0; trait < TRAITS; trait++) {
			p->heirs[trait] += b.of[trait] != NULL;
			p->hidden[trait] += b.of[trait] && !shows(&b, trait);
		}
	}
	VEC_FREE(&b.tags);
}

static int
put_scopes(struct propagation *p, struct error *e)
{
	struct scope scope = {.writer = p->batch.source, .deletes = true};
	int result = 0;

	VEC_PUSH(&scope.covers, "business");
	VEC_PUSH(&scope.covers, "security");
	for (uint32_t i = 0; i < keyset_count(&p->sources); i++) {
		result = name_make(
		    &p->arena, &scope.under, e, "source", keyset_key(&p->sources, i), NULL);
		if (result < 0)
			break;
		buf_clear(&p->scratch);
		scope_put(&p->scratch, &scope);
		batch_put_line(&p->batch, p->scratch.data);
	}
	scope_free(&scope);
	return result;
}

static void
put_summary(struct propagation *p)
{
	struct buf *summary = batch_open_record(&p->batch, "summary");

	json_put_text(summary, "of", "propagate");
	json_put_int(summary, "tags", p->heirs[TRAIT_TAG]);
	json_put_int(summary, "descriptions", p->heirs[TRAIT_DESCRIPTION]);
	json_put_int(summary, "levels", p->heirs[TRAIT_LEVEL]);
	json_put_int(summary, "sensitive", p->heirs[TRAIT_SENSITIVE]);
	json_put_int(summary, "hidden_tags", p->hidden[TRAIT_TAG]);
	json_put_int(summary, "hidden_levels", p->hidden[TRAIT_LEVEL]);
	json_put_int(summary, "hidden_sensitive", p->hidden[TRAIT_SENSITIVE]);
	json_put_int(summary, "problems", p->batch.problems);
	output_close_record(p->batch.out);
}

static int
write_batch(struct propagation *p, struct error *e)
{
	batch_begin(&p->batch, "full");
	if (check_source(p, e) < 0 || heritage_read(&p->heritage, e) < 0)
		return -1;
	flow_run(&p->heritage.flow);
	put_description_of_self(p);
	put_unknown_levels(p);
	put_columns(p);
	if (put_scopes(p, e) < 0 || store_check_spared(&p->heritage.catalog->store, e) < 0)
		return -1;
	put_summary(p);
	batch_end(&p->batch, NULL);
	return p->batch.problems ? E_PARTIAL : 0;
}

int
propagate(
    struct catalog *c, const struct propagate_options *options, struct output *out, struct error *e)
{
	struct propagation p = {.heritage = {.catalog = c, .options = options},
	    .batch = {.out = out, .source = options->source}};
	int result = store_need_whole(&c->store, "propagate", e) < 0 ? -1 : write_batch(&p, e);

	heritage_free(&p.heritage);
	keyset_free(&p.sources);
	buf_free(&p.scratch);
	arena_free(&p.arena);
	return result;
}
