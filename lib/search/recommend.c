#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "query/usage.h"
#include "search/search.h"

#define DAY (86400 * TIMESTAMP_SECOND)
#define EVERYONE (KEYSET_NONE - 1)

enum {
	PAGE_TABLES = 900,
};

/* How near a new asset is to a department. */
enum nearness {
	NEAR_NOT,
	NEAR_BY_USE, /* it shares a database or a domain with a table that the department uses */
	NEAR_BY_OWNING,
};

/* How much a department, or EVERYONE, queries a table. */
struct use {
	uint32_t slot;
	uint32_t department;
	double heat;
};

struct adviser {
	const struct search *search;
	struct keyset departments; /* folded */
	struct keyset spellings;   /* the first of each */
	VEC(struct use) uses;

	uint32_t department;  /* the one that is being advised */
	double *heats;        /* by slot */
	struct keyset haunts; /* the databases and domains of what it uses */
	size_t written;
	struct buf scratch;
};

static uint32_t
add_department(struct adviser *a, const char *name)
{
	if (!name[0])
		return KEYSET_NONE;
	usage_fold_name(&a->scratch, name);
	uint32_t number = keyset_add_text(&a->departments, buf_text(&a->scratch));

	if (number == keyset_count(&a->spellings))
		keyset_add_text(&a->spellings, name);
	return number;
}

static void
add_uses(struct adviser *a, uint32_t slot, struct opinion_range logs)
{
	struct usage usage = {.day = a->search->ranking.day};
	const struct heats *heats = &usage.departments;

	usage_read(&usage, logs);
	*VEC_ADD(&a->uses) = (struct use){slot, EVERYONE, usage.heat};
	for (uint32_t i = 0; i < heats->of.count; i++)
		*VEC_ADD(&a->uses) = (struct use){
		    slot, add_department(a, keyset_key(&heats->names, i)), heats->of.items[i]};
	usage_free(&usage);
}

static int
read_page(struct adviser *a, const uint32_t *slots, size_t count, struct error *e)
{
	struct catalog *c = a->search->catalog;
	const struct card *cards = a->search->engine->cards.all.items;
	struct aspects logs = {0};
	id_list ids = {0};

	for (size_t i = 0; i < count; i++)
		VEC_PUSH(&ids, cards[slots[i]].entity);
	id_list_sort(&ids);
	int result = aspects_read(&logs, c, &ids, NULL, "usage", e);

	for (size_t i = 0; result == 0 && i < count; i++)
		add_uses(a, slots[i],
		    aspects_find(
			&logs, entities_get(&c->entities, cards[slots[i]].entity), "", "usage"));
	aspects_free(&logs);
	catalog_forget(c);
	VEC_FREE(&ids);
	return result;
}

/* The length of a table's root up to its own name, or 0. */
static size_t
database_len(const char *root)
{
	const char *dot = strrchr(root, '.');

	return dot && text_starts(root, "tab:") ? (size_t)(dot - root) : 0;
}

static void
add_haunts(struct adviser *a, struct labels labels)
{
	if (database_len(labels.root))
		keyset_add(&a->haunts, labels.root, database_len(labels.root));
	if (labels.domain[0])
		keyset_add_text(&a->haunts, labels.domain);
}

static int
survey(struct adviser *a, struct error *e)
{
	const struct cards *cards = &a->search->engine->cards;
	slot_list used = {0};
	int result = 0;

	for (uint32_t slot = 0; slot < cards->all.count; slot++) {
		if (!cards->all.items[slot].entity)
			continue;
		add_department(a, cards_labels(cards, slot).department);
		if (cards->all.items[slot].standing.heat > 0)
			VEC_PUSH(&used, slot);
	}
	for (size_t i = 0; result == 0 && i < used.count; i += PAGE_TABLES)
		result = read_page(a, used.items + i,
		    used.count - i < PAGE_TABLES ? used.count - i : PAGE_TABLES, e);
	VEC_FREE(&used);
	return result;
}

static void
turn_to(struct adviser *a, uint32_t department)
{
	const struct cards *cards = &a->search->engine->cards;

	a->department = department;
	free(a->heats);
	a->heats = mem_alloc((cards->all.count + 1) * sizeof *a->heats);
	keyset_free(&a->haunts);
	VEC_EACH(use, &a->uses) {
		if (use->department != department)
			continue;
		a->heats[use->slot] += use->heat;
		if (use->heat > 0)
			add_haunts(a, cards_labels(cards, use->slot));
	}
}

static int
fail_unknown(const struct adviser *a, const char *typed, struct error *e)
{
	struct suggestion nearest = {.typed = typed};

	for (uint32_t i = 0; i < keyset_count(&a->spellings); i++)
		suggestion_offer(&nearest, keyset_key(&a->spellings, i));
	if (nearest.best)
		return error_set(
		    e, E_INPUT, "unknown department \"%s\"; did you mean %s?", typed, nearest.best);
	error_fill(e, E_INPUT, "unknown department \"%s\"", typed);
	return error_hint(e, "departments come from query logs, and from business.department");
}

static enum nearness
nearness_of(struct adviser *a, struct labels labels)
{
	if (a->department == EVERYONE)
		return NEAR_NOT;
	if (add_department(a, labels.department) == a->department)
		return NEAR_BY_OWNING;
	if (keyset_find(&a->haunts, labels.root, database_len(labels.root)) != KEYSET_NONE ||
	    keyset_find_text(&a->haunts, labels.domain) != KEYSET_NONE)
		return NEAR_BY_USE;
	return NEAR_NOT;
}

static void
describe_used(void *context, struct buf *out, const struct hit *hit, const struct document *d)
{
	(void)context;
	(void)d;
	json_put_text(out, "reason", "used");
	search_put_rounded(out, "score", hit->score);
}

static void
describe_new(void *context, struct buf *out, const struct hit *hit, const struct document *d)
{
	(void)context;
	json_put_text(out, "reason", "new");
	search_put_rounded(out, "score", hit->score);
	json_put_text(out, "created", timestamp_format(d->standing.created).text);
}

static bool
is_new(const struct standing *standing, double since)
{
	return standing->created && (double)standing->created >= since && !standing->is_deprecated;
}

/* `hits` are in the order in which the used ones were written, so that none comes twice. */
static int
put_new(struct adviser *a, hit_list *hits, size_t written, long days, struct error *e)
{
	const struct cards *cards = &a->search->engine->cards;
	double since = ((double)a->search->ranking.day - (double)days) * DAY;
	size_t kept = 0;

	for (size_t i = written; i < hits->count; i++) {
		struct hit hit = hits->items[i];
		const struct standing *standing = &cards->all.items[hit.slot].standing;
		double lateness = ((double)standing->created - since) / DAY;

		if (!is_new(standing, since))
			continue;
		hit.score = nearness_of(a, cards_labels(cards, hit.slot)) +
		    lateness / (lateness + (double)days + 1);
		hits->items[kept++] = hit;
	}
	hits->count = kept;
	a->written = written + kept;
	return search_put_hits(a->search, hits, describe_new, NULL, e);
}

static int
put_advice(struct adviser *a, hit_list *hits, long days, struct error *e)
{
	const struct search *s = a->search;
	size_t used = 0;

	search_list_all(s, hits);
	search_keep_types(s, hits);
	if (search_keep_domain(s, hits, e) < 0 || search_keep_where(s, hits, e) < 0)
		return -1;
	VEC_EACH(hit, hits) {
		hit->score = a->heats[hit->slot];
		used += hit->score > 0 && used < s->limit;
	}
	rank_best(&s->engine->cards, hits, used);
	if (search_put_hits(s, &(hit_list){hits->items, used, used}, describe_used, NULL, e) < 0)
		return -1;
	return put_new(a, hits, used, days, e);
}

static int
advise(struct adviser *a, uint32_t department, long days, struct error *e)
{
	hit_list hits = {0};

	turn_to(a, department);
	int result = put_advice(a, &hits, days, e);

	VEC_FREE(&hits);
	return result;
}

static void
free_adviser(struct adviser *a)
{
	keyset_free(&a->departments);
	keyset_free(&a->spellings);
	VEC_FREE(&a->uses);
	keyset_free(&a->haunts);
	buf_free(&a->scratch);
	free(a->heats);
}

int
search_recommend(struct search *s, const char *department, long days, struct error *e)
{
	struct adviser a = {.search = s};
	uint32_t number = EVERYONE;
	int result = survey(&a, e);

	if (department) {
		usage_fold_name(&a.scratch, department);
		number = keyset_find_text(&a.departments, buf_text(&a.scratch));
	}
	if (result == 0 && number == KEYSET_NONE)
		result = fail_unknown(&a, department, e);
	if (result == 0)
		result = advise(&a, number, days, e);
	if (result == 0 && a.written == 0 && s->limit)
		notice("there is nothing to recommend: no query is logged, and nothing is new");
	free_adviser(&a);
	return result;
}

int
search_recommend_each(struct search *s, long days, department_ender *end, struct error *e)
{
	struct adviser a = {.search = s};
	int result = 0;

	if (survey(&a, e) < 0 || advise(&a, EVERYONE, days, e) < 0 || end(s->context, NULL, e) < 0)
		result = -1;
	for (uint32_t i = 0; result == 0 && i < keyset_count(&a.spellings); i++)
		if (advise(&a, i, days, e) < 0 ||
		    end(s->context, keyset_key(&a.spellings, i), e) < 0)
			result = -1;
	free_adviser(&a);
	return result;
}
