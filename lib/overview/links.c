/* The subject's neighbours, one step away: by relations, by names and by business facts. */
#include "base/text.h"
#include "overview/gather.h"

/* What the other end of a relation is to the subject, when the subject is its src and its dst. */
static const struct roles {
	const char *type;
	const char *of_dst;
	const char *of_src;
} roles[] = {
    {"derives", "downstream", "upstream"},
    {"produces", "writes", "written_by"},
    {"consumes", "reads", "read_by"},
    {"depends_on", "awaited_by", "waits_for"},
    {"contains", "contains", "part_of"},
    {"belongs_to", "belongs_to", "members"},
    {"references", "referenced_by", "references"},
    {"owned_by", "owned_by", "owns"},
    {"defines", "defines", "defined_by"},
    {"monitors", "monitors", "monitored_by"},
    {"same_as", "same_as", "same_as"},
};

static const char *const lineage_roles[] = {"upstream", "downstream", "reads", "writes",
    "written_by", "read_by", "waits_for", "awaited_by"};

/* The field of `business` in which entities name one of this type. */
static const struct mention {
	const char *type;
	const char *field;
	const char *role;
} mentions[] = {
    {"domain", "domain", "members"},
    {"tag", "tags", "members"},
    {"term", "terms", "members"},
    {"user", "owner", "owns"},
    {"group", "owner", "owns"},
    {"group", "department", "owns"},
};

static void
add_link(struct gather *g, struct link link)
{
	const char *texts[] = {link.role, link.name.root, link.name.part,
	    text_equal(link.role, "monitored_by") ? link.own_part : ""};

	buf_clear(&g->text);
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		buf_add(&g->text, texts[i], strlen(texts[i]) + 1);
	uint32_t number = keyset_add(&g->link_keys, g->text.data, g->text.len);

	if (number < g->links.count) {
		struct link *known = &g->links.items[number];

		if (link.writer && (!known->writer || strcmp(link.writer, known->writer) < 0))
			known->writer = arena_strdup(g->arena, link.writer);
		return;
	}
	link.role = arena_strdup(g->arena, link.role);
	link.name.part = arena_strdup(g->arena, link.name.part);
	link.own_part = arena_strdup(g->arena, link.own_part ? link.own_part : "");
	link.writer = arena_keep(g->arena, link.writer);
	VEC_PUSH(&g->links, link);
}

static void
link_whole(struct gather *g, const char *role, struct entity *entity, const char *writer)
{
	if (entity != g->entity)
		add_link(g, (struct link){role, name_of_root(entity->name), entity, "", writer});
}

/* A relation of a user's own type has that name, and "_of" after it the other way. */
static const char *
role_of(struct gather *g, const char *type, bool is_of_src)
{
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (text_equal(roles[i].type, type))
			return is_of_src ? roles[i].of_src : roles[i].of_dst;
	return is_of_src ? arena_printf(g->arena, "%s_of", type) : type;
}

/* Between wholes, an edge of their parts counts as their own. */
static void
note_end(struct gather *g, const struct stored_fact *stored, bool is_dst)
{
	const struct fact *fact = &stored->fact;
	struct link link = {role_of(g, fact->label, is_dst), is_dst ? fact->subject : fact->dst,
	    is_dst ? stored->ends.subject : stored->ends.dst,
	    is_dst ? fact->dst.part : fact->subject.part, fact->writer};
	bool is_edge = text_equal(fact->label, "derives");

	if (g->name.part[0] && !name_is_under((struct name){g->name.root, link.own_part}, g->name))
		return;
	if (!g->name.part[0] &&
	    (is_edge || text_equal(fact->label, "produces") || text_equal(fact->label, "consumes")))
		link_whole(g, link.role, link.entity, link.writer);
	else
		add_link(g, link);
	if (is_edge && fact->builder && !name_is(name_of_root(fact->builder), "tab"))
		link_whole(g, is_dst ? "written_by" : "read_by", stored->ends.builder, link.writer);
}

static void
note_built(struct gather *g, const struct stored_fact *stored)
{
	if (!stored->ends.builder || !text_equal(stored->fact.label, "derives"))
		return;
	link_whole(g, "reads", stored->ends.subject, stored->fact.writer);
	link_whole(g, "writes", stored->ends.dst, stored->fact.writer);
}

/* The subjects that take an entity's relations for their own. All zeroes is none. */
struct audience {
	id_list ids;
	struct keyset numbers; /* of the ids */
	VEC(VEC(struct gather *)) of;
};

static void
audience_add(struct audience *a, int64_t id, struct gather *g)
{
	uint32_t number = keyset_add(&a->numbers, &id, sizeof id);

	if (number == a->of.count) {
		(void)VEC_ADD(&a->of);
		VEC_PUSH(&a->ids, id);
	}
	VEC_PUSH(&a->of.items[number], g);
}

static void
audience_free(struct audience *a)
{
	VEC_EACH(subjects, &a->of)
		VEC_FREE(subjects);
	VEC_FREE(&a->of);
	VEC_FREE(&a->ids);
	keyset_free(&a->numbers);
}

static void
note_relation(const struct audience *a, const struct stored_fact *stored, enum fact_key key)
{
	const struct fact_ends *ends = &stored->ends;
	const struct entity *end = key == FACTS_BY_DST ? ends->dst : ends->subject;

	end = key == FACTS_BY_ANCHOR ? ends->anchor : end;
	uint32_t number = keyset_find(&a->numbers, &end->id, sizeof end->id);

	if (number >= a->of.count || stored->fact.digest.flags & RELATION_SUPPRESS)
		return;
	VEC_EACH(g, &a->of.items[number]) {
		if (key == FACTS_BY_ANCHOR)
			note_built(*g, stored);
		else
			note_end(*g, stored, key == FACTS_BY_DST);
	}
}

static struct stored_fact
edge_of(const struct entities *entities, const struct flow *flow)
{
	struct entity *src = entities_get(entities, flow->src);
	struct entity *dst = entities_get(entities, flow->dst);
	struct entity *builder = flow->builder ? entities_get(entities, flow->builder) : NULL;

	return (struct stored_fact){.ends = {src, dst, builder, builder},
	    .fact = {.label = "derives",
		.subject = name_of_root(src->name),
		.dst = name_of_root(dst->name),
		.builder = builder ? builder->name : NULL}};
}

static int
read_flows(struct sheaf *s, const struct audience *a, enum fact_key key, struct error *e)
{
	flow_list flows = {0};
	id_list ends = {0};

	series_find_flows(s->series, key, &a->ids, &flows);
	VEC_EACH(flow, &flows) {
		VEC_PUSH(&ends, flow->src);
		VEC_PUSH(&ends, flow->dst);
		VEC_PUSH(&ends, flow->builder ? flow->builder : flow->dst);
	}
	int result = entities_fetch(&s->catalog->entities, &ends, e);

	for (size_t i = 0; result == 0 && i < flows.count; i++) {
		struct stored_fact edge = edge_of(&s->catalog->entities, &flows.items[i]);

		note_relation(a, &edge, key);
	}
	VEC_FREE(&flows);
	VEC_FREE(&ends);
	return result;
}

/* `type` may be NULL for all. */
static int
read_relations(
    struct sheaf *s, struct audience *a, enum fact_key key, const char *type, struct error *e)
{
	struct fact_scan scan = {.table = FACT_RELATIONS,
	    .key = key,
	    .ids = &a->ids,
	    .label = type,
	    .but_label = s->series ? "derives" : NULL};
	int found;

	id_list_sort(&a->ids);
	if (s->series && type && text_equal(type, "derives"))
		return read_flows(s, a, key, e);
	while ((found = catalog_scan_shown(s->catalog, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			note_relation(a, stored, key);
	fact_scan_close(&scan);
	return found == 0 && s->series && !type ? read_flows(s, a, key, e) : found;
}

/* A job reads and writes what it does under any of its names. */
static int
borrow_links(struct sheaf *s, const id_list *jobs, struct error *e)
{
	struct audience twins = {0};
	entity_list others = {0};
	int result = twins_read(&s->twins, s->catalog, jobs, e);

	VEC_EACH(g, &s->subjects) {
		others.count = 0;
		if (g->entity)
			twins_list(&s->twins, g->entity->id, &others);
		VEC_EACH(other, &others) {
			link_whole(g, "same_as", *other, NULL);
			audience_add(&twins, (*other)->id, g);
		}
	}
	if (result < 0 || read_relations(s, &twins, FACTS_BY_ANCHOR, "derives", e) < 0 ||
	    read_relations(s, &twins, FACTS_BY_SUBJECT, "consumes", e) < 0 ||
	    read_relations(s, &twins, FACTS_BY_SUBJECT, "produces", e) < 0)
		result = -1;
	VEC_FREE(&others);
	audience_free(&twins);
	return result;
}

static int
read_all_relations(struct sheaf *s, struct error *e)
{
	struct audience all = {0};
	struct audience builders = {0};
	int result = 0;

	VEC_EACH(g, &s->subjects) {
		if (g->entity)
			audience_add(&all, g->entity->id, g);
		if (g->entity && !name_is(name_of_root(g->name.root), "tab"))
			audience_add(&builders, g->entity->id, g);
	}
	if (read_relations(s, &all, FACTS_BY_SUBJECT, NULL, e) < 0 ||
	    read_relations(s, &all, FACTS_BY_DST, NULL, e) < 0 ||
	    read_relations(s, &builders, FACTS_BY_ANCHOR, "derives", e) < 0 ||
	    borrow_links(s, &builders.ids, e) < 0)
		result = -1;
	audience_free(&all);
	audience_free(&builders);
	return result;
}

static bool
is_doer(const struct link *link)
{
	return text_equal(link->role, "written_by") || text_equal(link->role, "read_by");
}

static void
fold_jobs(struct gather *g)
{
	link_list unfolded = g->links;

	g->links = (link_list){0};
	keyset_free(&g->link_keys);
	VEC_EACH(link, &unfolded) {
		struct entity *leader =
		    is_doer(link) ? twins_leader(&g->sheaf->twins, link->entity->id) : NULL;

		if (leader)
			link_whole(g, link->role, leader, link->writer);
		else
			add_link(g, *link);
	}
	VEC_FREE(&unfolded);
}

static int
fold_all_jobs(struct sheaf *s, struct error *e)
{
	id_list ids = {0};

	VEC_EACH(g, &s->subjects)
		VEC_EACH(link, &g->links)
			if (is_doer(link))
				VEC_PUSH(&ids, link->entity->id);
	int result = twins_read(&s->twins, s->catalog, &ids, e);

	VEC_EACH(g, &s->subjects)
		fold_jobs(g);
	VEC_FREE(&ids);
	return result;
}

static int
read_children(struct gather *g, struct error *e)
{
	entity_list children = {0};

	if (name_is(g->name, "tab") || g->name.part[0] || name_is(g->name, "job"))
		return 0;
	int result = catalog_children(g->catalog, g->name.root, &children, e);

	VEC_EACH(child, &children)
		link_whole(g, "contains", *child, NULL);
	VEC_FREE(&children);
	return result;
}

/* The subjects of a mention's type, by the name that people write. */
struct mentioned {
	const struct mention *mention;
	struct keyset names;
	VEC(struct gather *) of;
};

static void
note_mention(
    const struct mentioned *m, const struct opinion *o, const char *name, const char *writer)
{
	uint32_t number = name ? keyset_find_text(&m->names, name) : KEYSET_NONE;

	if (number >= m->of.count)
		return;
	struct gather *g = m->of.items[number];

	add_link(g,
	    (struct link){m->mention->role, {o->entity->name, o->part},
		entities_get(&g->catalog->entities, o->entity->id), "", writer});
}

/* No index leads from a value to its facts, so this reads every `business`. */
static int
find_mentions(const struct mentioned *m, struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS, .label = "business", .with_values = true};
	struct gather *g = m->of.items[0];
	struct aspects all = {0};
	int result = aspects_take(&all, g->catalog, &scan, e);

	for (size_t i = 0; i < all.opinions.count; i++) {
		if (i == 0) /* the first search sorts them */
			aspects_find(&all, all.opinions.items[0].entity, "", NULL);
		const struct opinion *o = &all.opinions.items[i];
		struct known fact = gather_field(
		    g, aspects_find(&all, o->entity, o->part, "business"), m->mention->field);

		note_mention(m, o, json_text(fact.value), fact.writer);
		JSON_EACH(item, fact.value)
			note_mention(m, o, json_text(item), fact.writer);
	}
	aspects_free(&all);
	return result;
}

static int
read_mentions(struct sheaf *s, const struct mention *mention, struct error *e)
{
	struct mentioned m = {.mention = mention};

	VEC_EACH(g, &s->subjects) {
		const char *id = strchr(g->name.root, ':') + 1;

		if (!name_is(g->name, mention->type))
			continue;
		buf_clear(&g->text);
		text_add_percent_decoded(&g->text, id, strlen(id));
		if (keyset_insert(&m.names, buf_text(&g->text), g->text.len))
			VEC_PUSH(&m.of, g);
	}
	int result = m.of.count ? find_mentions(&m, e) : 0;

	keyset_free(&m.names);
	VEC_FREE(&m.of);
	return result;
}

static int
compare_links(const void *a, const void *b)
{
	const struct link *left = a;
	const struct link *right = b;
	int order = strcmp(left->role, right->role);

	order = order ? order : strcmp(left->name.root, right->name.root);
	order = order ? order : strcmp(left->name.part, right->name.part);
	return order ? order : strcmp(left->own_part, right->own_part);
}

/* Runs, checks and baselines have sections of their own. */
static void
put_links(struct gather *g)
{
	struct json *lineage = gather_section(g, "lineage");
	struct json *related = gather_section(g, "related");

	for (size_t i = 0; i < COUNT_OF(lineage_roles); i++)
		gather_member(g, lineage, lineage_roles[i], JSON_ARRAY);
	VEC_EACH(link, &g->links) {
		struct json *list = json_get(lineage, link->role);
		bool is_watcher = name_is(link->name, "check") || name_is(link->name, "baseline");

		if (name_is(link->name, "run") ||
		    (is_watcher && text_equal(link->role, "monitored_by")))
			continue;
		gather_item(g, list ? list : gather_member(g, related, link->role, JSON_ARRAY),
		    link->name, link->writer);
	}
}

int
gather_links(struct sheaf *s, struct error *e)
{
	if (read_all_relations(s, e) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(mentions); i++)
		if (read_mentions(s, &mentions[i], e) < 0)
			return -1;
	if (s->catalog->store.has_twins && fold_all_jobs(s, e) < 0)
		return -1;
	VEC_EACH(g, &s->subjects) {
		if (read_children(g, e) < 0)
			return -1;
		VEC_SORT(&g->links, compare_links);
		put_links(g);
	}
	return 0;
}
