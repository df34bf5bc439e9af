#include "report/estate.h"

#include <math.h>

#include "base/text.h"
#include "query/twins.h"

enum {
	PAGE_ASSETS = 500,
};

static const struct {
	const char *type;
	enum asset_kind kind;
} kinds_of_types[] = {{"tab", ASSET_TABLE}, {"job", ASSET_JOB}, {"topic", ASSET_OUTLET},
    {"path", ASSET_OUTLET}, {"check", ASSET_WATCHER}, {"baseline", ASSET_WATCHER},
    {"source", ASSET_LABEL}, {"db", ASSET_LABEL}, {"domain", ASSET_LABEL}, {"term", ASSET_LABEL},
    {"tag", ASSET_LABEL}, {"user", ASSET_LABEL}, {"group", ASSET_LABEL}};

static enum asset_kind
kind_of(struct name name)
{
	for (size_t i = 0; i < COUNT_OF(kinds_of_types); i++)
		if (name_is(name, kinds_of_types[i].type))
			return kinds_of_types[i].kind;
	return ASSET_CONSUMER;
}

static void
add_asset(struct estate *s, struct entity *entity)
{
	const char *id = strchr(entity->name, ':') + 1;
	uint32_t number = (uint32_t)s->assets.count;

	while (s->by_entity.count <= entity->number)
		VEC_PUSH(&s->by_entity, ASSET_NONE);
	s->by_entity.items[entity->number] = number;
	keyset_add_text(&s->names, entity->name);
	*VEC_ADD(&s->assets) = (struct asset){.entity = entity,
	    .bytes = -1,
	    .node = graph_find(s->graph, entity->id, ""),
	    .leader = number,
	    .source = keyset_add(&s->sources, id, strcspn(id, ".")),
	    .kind = kind_of(name_of_root(entity->name))};
}

/* Type by type, so that it can step over runs and log days, which outnumber all else. */
static int
list_assets(struct estate *s, struct error *e)
{
	struct entities *entities = &s->catalog.entities;
	entity_list found = {0};
	const char *after = NULL;
	int result;

	while ((result = entities_list(entities, "", after, PAGE_ASSETS, &found, e)) >= 0 &&
	    found.count) {
		VEC_EACH(entity, &found) {
			struct name name = name_of_root((*entity)->name);

			if (name_is(name, "run"))
				after = "run;";
			else if (name_is(name, "logday"))
				after = "logday;";
			else
				after = name.root;
			if (after == name.root && entity_is_live(*entity))
				add_asset(s, *entity);
		}
		found.count = 0;
	}
	VEC_FREE(&found);
	return result;
}

static int
join_twins(struct estate *s, struct error *e)
{
	struct twins twins = {0};
	int result = twins_read_all(&twins, &s->catalog, e);

	VEC_EACH(asset, &s->assets) {
		uint32_t leader = estate_asset_of(s, twins_leader(&twins, asset->entity->id));

		if (leader != ASSET_NONE)
			asset->leader = leader;
	}
	twins_free(&twins);
	return result;
}

static const char *
filled_text(const struct json *value, const char *key)
{
	const char *text = json_get_text(value, key);

	return text_is_blank(text) ? NULL : text;
}

static const char *
kept(struct estate *s, const char *text)
{
	return text ? arena_strdup(&s->arena, text) : NULL;
}

static void
describe(void *estate, uint32_t number, struct aspects *aspects)
{
	struct estate *s = estate;
	struct asset *asset = estate_asset(s, number);
	const struct json *properties = aspects_merge(aspects, asset->entity, "", "properties");
	const struct json *business = aspects_merge(aspects, asset->entity, "", "business");
	const struct json *stats = aspects_merge(aspects, asset->entity, "", "stats");
	const char *kind = json_get_text(properties, "kind");
	const char *created = json_get_text(properties, "created");

	asset->owner =
	    kept(s, filled_text(filled_text(business, "owner") ? business : properties, "owner"));
	asset->department = kept(s, filled_text(business, "department"));
	asset->has_description =
	    filled_text(business, "description") || filled_text(properties, "description");
	asset->bytes = (int64_t)fmin(fmax(json_number(json_get(stats, "bytes"), -1), -1), 1e18);
	asset->is_view = kind && text_equal(kind, "view");
	asset->is_frame = kind &&
	    (text_equal(kind, "flow") || strcasestr(kind, "empty") || strcasestr(kind, "dummy"));
	if (created && !timestamp_parse(created, NULL, &asset->created))
		asset->created = 0;
}

static void
note_owner(void *estate, const struct stored_fact *stored)
{
	struct estate *s = estate;
	uint32_t number = estate_asset_of(s, stored->ends.subject);
	struct error ignored;
	struct urn urn;

	if (number == ASSET_NONE || stored->fact.subject.part[0] ||
	    urn_parse(&s->arena, stored->fact.dst.root, &urn, &ignored) < 0)
		return;
	struct asset *asset = estate_asset(s, number);

	if (!asset->owner || strcmp(urn.parts[0], asset->owner) < 0)
		asset->owner = urn.parts[0];
}

/* As the `owner` of a condition: where no aspect has one, the first that `owned_by` names. */
static int
find_owners(struct estate *s, struct error *e)
{
	id_list ids = {0};

	VEC_EACH(asset, &s->assets)
		if (!asset->owner && asset->kind != ASSET_LABEL && asset->kind != ASSET_JOB)
			VEC_PUSH(&ids, asset->entity->id);
	id_list_sort(&ids);
	int result =
	    estate_visit_relations(s, "owned_by", FACTS_BY_SUBJECT, &ids, note_owner, s, e);

	VEC_FREE(&ids);
	return result;
}

/* One that only names imply gets an entity that no store has, with no id. */
static void
add_sources(struct estate *s)
{
	for (uint32_t i = 0; i < keyset_count(&s->sources); i++) {
		struct entity *implied = arena_alloc(&s->arena, sizeof *implied);
		uint32_t number = (uint32_t)s->assets.count;

		implied->name = arena_printf(&s->arena, "source:%s", keyset_key(&s->sources, i));
		uint32_t listed = estate_asset_named(s, implied->name);

		VEC_PUSH(&s->by_source, listed == ASSET_NONE ? number : listed);
		if (listed == ASSET_NONE)
			*VEC_ADD(&s->assets) = (struct asset){.entity = implied,
			    .bytes = -1,
			    .node = NODE_NONE,
			    .leader = number,
			    .source = i,
			    .kind = ASSET_LABEL};
	}
}

uint32_t
estate_source_asset(const struct estate *s, uint32_t table)
{
	return s->by_source.items[estate_asset(s, table)->source];
}

/* Jobs are many, and only those that are monitored, or wait with no known input, need it. */
static int
describe_jobs(struct estate *s, const char *const *labels, struct error *e)
{
	asset_list jobs = {0};

	for (uint32_t i = 0; i < s->assets.count; i++) {
		bool only_waits = estate_links(s, LINK_WAIT, i, UP).count &&
		    !estate_links(s, LINK_READ, i, UP).count;

		if (estate_is(s, i, ASSET_JOB) &&
		    (only_waits || estate_links(s, LINK_WATCH, i, UP).count))
			VEC_PUSH(&jobs, i);
	}
	int result = estate_visit_some(s, &jobs, labels, describe, s, e);

	VEC_FREE(&jobs);
	return result;
}

/* A baseline that names no one is the concern of whoever answers for what it monitors. */
static void
lend_owners(struct estate *s)
{
	for (uint32_t i = 0; i < s->assets.count; i++) {
		struct asset *watcher = estate_asset(s, i);

		LINKS_EACH(other, s, LINK_WATCH, i, DOWN) {
			const struct asset *watched = estate_asset(s, other->asset);

			watcher->owner = watcher->owner ? watcher->owner : watched->owner;
			watcher->department =
			    watcher->department ? watcher->department : watched->department;
		}
	}
}

static int
read_estate(struct estate *s, struct error *e)
{
	static const char *const labels[] = {"properties", "business", "stats", NULL};

	s->crew = (struct crew){.settings = s->settings, .catalog = &s->catalog};
	if (store_expect_one_pass(&s->catalog.store, e) < 0)
		return -1;
	s->graph = graph_open(&s->catalog, NULL, 0, e);
	if (!s->graph || list_assets(s, e) < 0 || join_twins(s, e) < 0 ||
	    estate_visit(s, ~(1U << ASSET_JOB), labels, describe, s, e) < 0 ||
	    find_owners(s, e) < 0)
		return -1;
	add_sources(s);
	if (estate_read_links(s, e) < 0 || describe_jobs(s, labels, e) < 0)
		return -1;
	lend_owners(s);
	return graph_check(s->graph, e);
}

int
estate_open(struct estate *s, const struct settings *settings, struct error *e)
{
	s->settings = settings;
	return catalog_open(&s->catalog, settings, STORE_READ, e) < 0 ? -1 : read_estate(s, e);
}

int
estate_open_whole(struct estate *whole, const struct estate *seen, struct error *e)
{
	whole->settings = seen->settings;
	if (catalog_open(&whole->catalog, seen->settings, STORE_READ, e) < 0 ||
	    catalog_pin(&whole->catalog, seen->catalog.store.revision, e) < 0)
		return -1;
	catalog_see_all(&whole->catalog, true);
	return read_estate(whole, e);
}

void
estate_close(struct estate *s)
{
	for (struct link_set *set = s->links; set < s->links + LINK_KINDS; set++) {
		VEC_FREE(&set->all);
		for (enum direction direction = DOWN; direction <= UP; direction++) {
			free(set->first[direction]);
			free(set->others[direction]);
		}
	}
	VEC_FREE(&s->assets);
	VEC_FREE(&s->by_entity);
	VEC_FREE(&s->by_source);
	free(s->by_node);
	keyset_free(&s->names);
	keyset_free(&s->sources);
	arena_free(&s->arena);
	graph_close(s->graph);
	crew_close(&s->crew);
	catalog_close(&s->catalog);
}

uint32_t
estate_asset_of(const struct estate *s, const struct entity *entity)
{
	uint32_t asset = entity && entity->number < s->by_entity.count
	    ? s->by_entity.items[entity->number]
	    : ASSET_NONE;

	return asset == ASSET_NONE ? asset : estate_asset(s, asset)->leader;
}

uint32_t
estate_asset_named(const struct estate *s, const char *root)
{
	uint32_t asset = keyset_find_text(&s->names, root);

	return asset == KEYSET_NONE ? ASSET_NONE : estate_asset(s, asset)->leader;
}

const char *
estate_id(const struct estate *s, uint32_t asset)
{
	const struct entity *entity = asset == ASSET_NONE ? NULL : estate_asset(s, asset)->entity;

	return entity ? strchr(entity->name, ':') + 1 : "(hidden)";
}

static bool
is_among(const struct asset *asset, unsigned kinds)
{
	return asset->entity && asset->entity->id && kinds & 1U << asset->kind;
}

void
estate_ids(const struct estate *s, unsigned kinds, id_list *ids)
{
	VEC_EACH(asset, &s->assets)
		if (is_among(asset, kinds))
			VEC_PUSH(ids, asset->entity->id);
	id_list_sort(ids);
}

int
estate_visit(struct estate *s, unsigned kinds, const char *const *labels, asset_visitor *visit,
    void *context, struct error *e)
{
	asset_list assets = {0};

	for (uint32_t i = 0; i < s->assets.count; i++)
		if (is_among(estate_asset(s, i), kinds))
			VEC_PUSH(&assets, i);
	int result = estate_visit_some(s, &assets, labels, visit, context, e);

	VEC_FREE(&assets);
	return result;
}

struct tour {
	const struct estate *estate;
	entity_list entities;
	asset_visitor *visit;
	void *context;
};

static void
visit_asset(void *tour, size_t place, struct aspects *aspects)
{
	const struct tour *t = tour;

	t->visit(t->context, t->estate->by_entity.items[t->entities.items[place]->number], aspects);
}

/* In the order of the ids, which is about that of the rows. */
int
estate_visit_some(struct estate *s, const asset_list *assets, const char *const *labels,
    asset_visitor *visit, void *context, struct error *e)
{
	struct tour tour = {.estate = s, .visit = visit, .context = context};
	id_list ids = {0};

	VEC_EACH(asset, assets)
		VEC_PUSH(&ids, estate_asset(s, *asset)->entity->id);
	id_list_sort(&ids);
	VEC_EACH(id, &ids)
		VEC_PUSH(&tour.entities, entities_get(&s->catalog.entities, *id));
	int result = crew_visit_aspects(&s->crew, &tour.entities, labels, visit_asset, &tour, e);

	VEC_FREE(&tour.entities);
	VEC_FREE(&ids);
	return result;
}

int
estate_visit_relations(struct estate *s, const char *type, enum fact_key key, const id_list *ids,
    relation_visitor *visit, void *context, struct error *e)
{
	struct fact_scan scan = {.table = FACT_RELATIONS, .key = key, .ids = ids, .label = type};
	int found;

	while ((found = catalog_scan_shown(&s->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (!(stored->fact.digest.flags & RELATION_SUPPRESS))
				visit(context, stored);
	fact_scan_close(&scan);
	return found;
}

int
estate_visit_type(struct estate *s, const char *type, enum fact_key end, unsigned kinds,
    relation_visitor *visit, void *context, struct error *e)
{
	struct fact_scan scan = {.table = FACT_RELATIONS, .label = type};
	int found;

	while ((found = catalog_scan_shown(&s->catalog, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			uint32_t asset = estate_asset_of(
			    s, end == FACTS_BY_DST ? stored->ends.dst : stored->ends.subject);

			if (asset != ASSET_NONE && is_among(estate_asset(s, asset), kinds) &&
			    !(stored->fact.digest.flags & RELATION_SUPPRESS))
				visit(context, stored);
		}
	}
	fact_scan_close(&scan);
	return found;
}

static int
compare_numbers(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

void
asset_list_settle(asset_list *list)
{
	VEC_SORT_DISTINCT(list, compare_numbers);
}
