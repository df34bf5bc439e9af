/* What all kinds of answer do with their hits. */
#include <math.h>

#include "io/json_write.h"
#include "query/filter.h"
#include "search/domains.h"
#include "search/search.h"

void
search_list_all(const struct search *s, hit_list *hits)
{
	const struct cards *cards = &s->engine->cards;

	for (uint32_t slot = 0; slot < cards->all.count; slot++)
		if (cards->all.items[slot].entity)
			VEC_PUSH(hits, ((struct hit){.slot = slot}));
}

bool
search_is_asset(struct name name)
{
	static const char *const not_assets[] = {
	    "source", "db", "domain", "tag", "user", "group", "check", "baseline", "logday"};

	for (size_t i = 0; i < COUNT_OF(not_assets); i++)
		if (name_is(name, not_assets[i]))
			return false;
	return true;
}

static bool
is_wanted(const struct search *s, struct name name)
{
	VEC_EACH(type, &s->types)
		if (name_is(name, *type))
			return true;
	return s->types.count == 0 && search_is_asset(name);
}

void
search_keep_types(const struct search *s, hit_list *hits)
{
	const char *judged = "";
	size_t type_len = 0; /* with its colon */
	bool wants = false;
	size_t kept = 0;

	VEC_EACH(hit, hits) {
		const char *root = cards_root(&s->engine->cards, hit->slot);

		if (!type_len || strncmp(root, judged, type_len) != 0) {
			judged = root;
			type_len = strcspn(root, ":") + 1;
			wants = is_wanted(s, name_of_root(root));
		}
		if (wants)
			hits->items[kept++] = *hit;
	}
	hits->count = kept;
}

int
search_keep_domain(const struct search *s, hit_list *hits, struct error *e)
{
	if (!s->domain)
		return 0;
	struct domains domains = {0};
	slot_list members = {0};
	bool *is_member = mem_alloc(s->engine->cards.all.count + 1);
	uint32_t domain;
	size_t kept = 0;
	int result = domains_read(&domains, s->catalog, &s->engine->cards, e);

	if (result == 0 && (result = domains_find(&domains, s->domain, &domain, e)) == 0)
		domains_gather(&domains, domain, &members);
	VEC_EACH(slot, &members)
		is_member[*slot] = true;
	VEC_EACH(hit, hits)
		if (is_member[hit->slot])
			hits->items[kept++] = *hit;
	hits->count = kept;
	domains_free(&domains);
	VEC_FREE(&members);
	free(is_member);
	return result;
}

/* Adds the ids of the hits that meet the condition. It reads only those. */
static int
judge_hits(const struct search *s, const hit_list *hits, struct keyset *met, struct error *e)
{
	struct entities *entities = &s->catalog->entities;
	const struct card *cards = s->engine->cards.all.items;
	struct filter filter = {.condition = s->where};
	struct sample sample = {.catalog = s->catalog};
	id_list ids = {0};

	VEC_EACH(hit, hits)
		VEC_PUSH(&ids, cards[hit->slot].entity);
	int result = entities_fetch(entities, &ids, e);

	VEC_EACH(hit, hits)
		if (entities_get(entities, cards[hit->slot].entity))
			VEC_PUSH(&sample.subjects,
			    subject_of(entities_get(entities, cards[hit->slot].entity)));
	const bool *verdicts = result < 0 ? NULL : filter_judge(&filter, &sample, e);

	for (size_t i = 0; verdicts && i < sample.subjects.count; i++)
		if (verdicts[i])
			keyset_add(met, &sample.subjects.items[i].entity->id, sizeof(int64_t));
	sample_free(&sample);
	filter_free(&filter);
	VEC_FREE(&ids);
	return verdicts ? 0 : -1;
}

/* Adds the ids of all that meet it, of the hits' types. The store narrows those down. */
static int
judge_types(const struct search *s, const hit_list *hits, struct keyset *met, struct error *e)
{
	struct keyset seen = {0};
	strings types = {0};
	entity_list found = {0};

	VEC_EACH(hit, hits) {
		const char *root = cards_root(&s->engine->cards, hit->slot);

		keyset_add(&seen, root, strcspn(root, ":"));
	}
	for (uint32_t i = 0; i < keyset_count(&seen); i++)
		VEC_PUSH(&types, keyset_key(&seen, i));
	int result = filter_entities(s->catalog, s->where, &types, &found, e);

	VEC_EACH(entity, &found)
		keyset_add(met, &(*entity)->id, sizeof(int64_t));
	keyset_free(&seen);
	VEC_FREE(&types);
	VEC_FREE(&found);
	return result;
}

int
search_keep_where(const struct search *s, hit_list *hits, struct error *e)
{
	if (!s->where || hits->count == 0)
		return 0;
	struct keyset met = {0};
	size_t kept = 0;
	int result = (hits->count <= SAMPLE_SIZE ? judge_hits : judge_types)(s, hits, &met, e);

	VEC_EACH(hit, hits) {
		const int64_t *id = &s->engine->cards.all.items[hit->slot].entity;

		if (keyset_find(&met, id, sizeof *id) != KEYSET_NONE)
			hits->items[kept++] = *hit;
	}
	hits->count = kept;
	keyset_free(&met);
	return result;
}

struct listing {
	const struct search *search;
	const struct hit *next;
	hit_describer *describe;
	void *context;
	struct buf record;
};

static int
put_document(void *listing, const struct document *d, struct error *e)
{
	struct listing *l = listing;
	const struct card *cards = l->search->engine->cards.all.items;
	struct buf *out = &l->record;

	(void)e;
	while (cards[l->next->slot].entity != d->entity->id)
		l->next++;
	buf_clear(out);
	json_open_object(out, NULL);
	json_put_text(out, "kind", "entity");
	name_put(out, "urn", name_of_root(d->entity->name));
	name_put_type(out, "type", name_of_root(d->entity->name));
	l->describe(l->context, out, l->next, d);
	aspects_put(d->aspects, out, d->entity, "");
	json_close_object(out);
	l->search->take(l->search->context, out);
	return 0;
}

int
search_put_hits(
    const struct search *s, hit_list *hits, hit_describer *describe, void *context, struct error *e)
{
	struct listing l = {s, hits->items, describe, context, {0}};
	id_list ids = {0};

	rank_best(&s->engine->cards, hits, s->limit);
	for (size_t i = 0; i < hits->count && i < s->limit; i++)
		VEC_PUSH(&ids, s->engine->cards.all.items[hits->items[i].slot].entity);
	int result = documents_visit(s->catalog, &ids, put_document, &l, e);

	buf_free(&l.record);
	VEC_FREE(&ids);
	return result;
}

void
search_put_rounded(struct buf *out, const char *key, double number)
{
	json_put_number(out, key, round(number * 1e4) / 1e4 + 0.0); /* the sum leaves no -0 */
}
