/* Lists the entities that a query is about, a sample at a time. */
#include "base/text.h"
#include "query/answer.h"
#include "query/partitions.h"

/* A listing of one type. */
struct listing {
	struct answer *answer;
	struct name under; /* no root: anywhere */
	struct sample sample;
	bool is_narrowed;
	struct candidates candidates;
};

int
query_pages(struct catalog *c, const char *prefix, bool forget, page_visitor *visit, void *context,
    struct error *e)
{
	struct buf after = {0};
	entity_list page = {0};
	size_t count = SAMPLE_SIZE;
	int result = 0;

	while (result == 0 && count == SAMPLE_SIZE) {
		page.count = 0;
		result = entities_list(&c->entities, prefix, after.data, SAMPLE_SIZE, &page, e);
		count = page.count;
		page.count = 0;
		for (size_t i = 0; i < count; i++) {
			buf_clear(&after);
			buf_add_text(&after, page.items[i]->name);
			if (entity_is_live(page.items[i]))
				page.items[page.count++] = page.items[i];
		}
		if (result == 0)
			result = visit(context, &page, e);
		if (forget)
			catalog_forget(c);
	}
	buf_free(&after);
	VEC_FREE(&page);
	return result < 0 ? -1 : 0;
}

/* Says whether the name is listed. */
static bool
add(struct listing *l, struct entity *entity, struct name name)
{
	if (l->under.root && !name_is_under(name, l->under))
		return false;
	VEC_PUSH(&l->sample.subjects, ((struct subject){entity, name, NULL}));
	return true;
}

static int
take_wholes(void *listing, const entity_list *page, struct error *e)
{
	struct listing *l = listing;

	VEC_EACH(entity, page)
		add(l, *entity, name_of_root((*entity)->name));
	return answer_take(l->answer, &l->sample, e);
}

static int
take_fields(void *listing, const entity_list *page, struct error *e)
{
	struct listing *l = listing;
	id_list ids = {0};

	VEC_EACH(entity, page)
		VEC_PUSH(&ids, (*entity)->id);
	int result = parts_read(&l->sample.parts, l->sample.catalog, &ids, NAME_FIELD, e);

	VEC_FREE(&ids);
	l->sample.has_parts = true;
	VEC_EACH(part, &l->sample.parts.all)
		add(l, part->table, (struct name){part->table->name, part->field.part});
	return result < 0 ? -1 : answer_take(l->answer, &l->sample, e);
}

static int
take_partition(
    void *listing, struct aspects *aspects, const struct target *partition, struct error *e)
{
	struct listing *l = listing;
	struct aspects *kept = &l->sample.parts.aspects;
	struct name name = {partition->name.root, arena_strdup(&kept->arena, partition->name.part)};
	struct opinion_range all = aspects_find(aspects, partition->entity, name.part, NULL);

	if (!add(l, partition->entity, name))
		return 0;
	l->sample.has_parts = true;
	for (const struct opinion *o = all.first; o != all.end; o++)
		aspects_add(kept,
		    (struct opinion){o->entity, name.part, arena_strdup(&kept->arena, o->label),
			o->rank, arena_strdup(&kept->arena, o->writer),
			arena_strdup(&kept->arena, o->value), o->hash, NULL});
	return l->sample.subjects.count < SAMPLE_SIZE ? 0 : answer_take(l->answer, &l->sample, e);
}

static int
take_partitions(void *listing, const entity_list *page, struct error *e)
{
	struct listing *l = listing;
	int result = partitions_visit(l->sample.catalog, page, take_partition, l, e);

	return result ? result : answer_take(l->answer, &l->sample, e);
}

/* NAME_FIELD, NAME_PARTITION, or NULL for a type whose entities have rows. */
static const char *
part_of(const char *type)
{
	if (text_equal(type, "field"))
		return NAME_FIELD;
	return text_equal(type, "partition") ? NAME_PARTITION : NULL;
}

static page_visitor *
taker_of(const char *part)
{
	if (!part)
		return take_wholes;
	return text_equal(part, NAME_FIELD) ? take_fields : take_partitions;
}

static int
find_candidates(struct listing *l, const char *prefix, const char *part, struct error *e)
{
	const struct query *q = l->answer->query;

	l->is_narrowed = true;
	if (q->is_broad && !part)
		return 0;
	if (q->indexed && !part)
		return candidates_adopt(
		    &l->candidates, q->indexed, q->catalog, q->where, prefix, e);
	return candidates_find(&l->candidates, q->catalog, q->where, part, e);
}

static int
list_prefix(struct listing *l, const char *prefix, const char *part, struct error *e)
{
	struct answer *a = l->answer;
	struct catalog *c = a->query->catalog;
	bool forget = !l->under.root && !answer_holds_entities(a);

	if (a->deleted)
		return candidates_visit(a->deleted, c, prefix, false, taker_of(part), l, e);
	if (!l->is_narrowed && find_candidates(l, prefix, part, e) < 0)
		return -1;
	return candidates_visit(&l->candidates, c, prefix, forget, taker_of(part), l, e);
}

/* `within` may be NULL. */
static int
list_type(struct listing *l, const char *type, const struct target *within, struct error *e)
{
	const char *part = part_of(type);
	struct buf prefix = {0};

	l->under = within ? within->name : (struct name){0};
	if (within && name_is(name_of_root(within->name.root), "tab")) {
		struct entity *table = within->entity;
		const entity_list page = {&table, 1, 1};

		return part && entity_is_live(table) && taker_of(part)(l, &page, e) < 0 ? -1 : 0;
	}
	buf_printf(&prefix, "%s%s%s", part ? "tab" : type,
	    within ? strchr(within->name.root, ':') : ":", within ? "." : "");
	int result = list_prefix(l, buf_text(&prefix), part, e);

	buf_free(&prefix);
	return result;
}

/* There is a listing for each type, and then one for whatever has a row. */
static int
list_types(
    const struct query *q, struct listing *listings, const struct target *within, struct error *e)
{
	for (size_t i = 0; i < q->types.count && !query_is_done(q); i++)
		if (list_type(&listings[i], q->types.items[i], within, e) < 0)
			return -1;
	return 0;
}

static int
list_targets(const struct query *q, struct listing *listings, struct error *e)
{
	struct listing *named = &listings[q->types.count];
	int result = 0;

	for (size_t i = 0; result == 0 && i < q->targets->found.count; i++) {
		const struct target *t = &q->targets->found.items[i];
		bool is_wanted = query_wants(q, name_type(t->name)->name);

		if (is_wanted)
			add(named, t->entity, t->name);
		if (!is_wanted || named->sample.subjects.count == SAMPLE_SIZE)
			result = answer_take(named->answer, &named->sample, e);
		if (result == 0 && !is_wanted)
			result = list_types(q, listings, t, e);
	}
	if (result == 0)
		result = answer_take(named->answer, &named->sample, e);
	return result < 0 ? -1 : 0;
}

int
answer_entities(struct answer *a, struct error *e)
{
	const struct query *q = a->query;
	size_t count = q->types.count + 1;
	struct listing *listings = mem_alloc(count * sizeof *listings);
	int result;

	for (size_t i = 0; i < count; i++)
		listings[i] = (struct listing){.answer = a, .sample = {.catalog = q->catalog}};
	if (q->targets && !a->deleted)
		result = list_targets(q, listings, e);
	else if (q->types.count)
		result = list_types(q, listings, NULL, e);
	else
		result = list_prefix(listings, "", NULL, e);
	for (size_t i = 0; i < count; i++) {
		sample_free(&listings[i].sample);
		candidates_free(&listings[i].candidates);
	}
	free(listings);
	return result;
}
