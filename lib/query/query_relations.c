/* Lists the relations that a query is about: filtered as they are found, and then sorted. */
#include "io/json_write.h"
#include "io/sorter.h"
#include "query/answer.h"
#include "query/changes.h"
#include "query/partitions.h"
#include "query/steps.h"

struct finder {
	struct query *query;
	struct answer *answer;
	struct sorter sorter;
	struct keyset targets; /* each as subject_key spells it */
	struct sample waiting;
	strings lines; /* of those that wait for the filter */
	struct output sorted;
	struct error *failure; /* while the sorted ones are taken */
	int result;
	struct buf key;
	struct arena arena;
};

static void
add_waiting(struct finder *f, const char *line)
{
	struct json *record = json_of(&f->waiting.arena, line);

	VEC_PUSH(&f->waiting.subjects, ((struct subject){NULL, name_of_root(""), record}));
}

static int
filter_waiting(struct finder *f, struct error *e)
{
	const bool *meets = filter_judge(&f->answer->filter, &f->waiting, e);
	int result = meets ? 0 : -1;

	for (size_t i = 0; result == 0 && i < f->lines.count; i++) {
		if (!meets[i])
			continue;
		buf_add_text(&f->sorter.line, f->lines.items[i]);
		result = sorter_add(&f->sorter, e);
	}
	f->lines.count = 0;
	sample_free(&f->waiting);
	return result;
}

/* Takes the relation that is in the sorter's line. */
static int
add_line(struct finder *f, struct error *e)
{
	if (!f->query->where)
		return sorter_add(&f->sorter, e);
	VEC_PUSH(&f->lines, arena_strdup(&f->waiting.arena, f->sorter.line.data));
	add_waiting(f, f->sorter.line.data);
	buf_clear(&f->sorter.line);
	return f->lines.count < SAMPLE_SIZE ? 0 : filter_waiting(f, e);
}

/* Whether the name is a target, or a part within one. */
static bool
is_wanted(struct finder *f, struct name name)
{
	size_t root_size = strlen(name.root) + 1;

	if (!f->query->targets)
		return true;
	subject_key(&f->key, name);
	for (size_t len = f->key.len; len >= root_size; len--) {
		bool is_cut = len == root_size || len == f->key.len || f->key.data[len] == '.';

		if (is_cut && keyset_find(&f->targets, f->key.data, len) != KEYSET_NONE)
			return true;
	}
	return false;
}

static bool
is_asked_for(void *finder, const struct fact *fact)
{
	struct finder *f = finder;

	return query_wants(f->query, fact->label) &&
	    (is_wanted(f, fact->subject) || is_wanted(f, fact->dst) ||
		(fact->builder && is_wanted(f, name_of_root(fact->builder))));
}

static int
add_stored(struct finder *f, enum fact_key key, const id_list *ids, struct error *e)
{
	const strings *types = &f->query->types;
	struct fact_scan scan = {.table = FACT_RELATIONS,
	    .key = key,
	    .ids = ids,
	    .label = types->count == 1 ? types->items[0] : NULL,
	    .with_values = true};
	int found = 0;

	while (found >= 0 && (found = catalog_scan_shown(f->query->catalog, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const struct fact *fact = &stored->fact;

			if (found < 0 || !is_asked_for(f, fact))
				continue;
			fact_open_record(&f->sorter.line, fact);
			json_close_object(&f->sorter.line);
			found = add_line(f, e);
		}
	}
	fact_scan_close(&scan);
	return found;
}

/* Adds the relation between a name and what holds it. */
static int
add_contains(struct finder *f, struct name name, struct error *e)
{
	struct buf *line = &f->sorter.line;
	struct name parent;

	arena_reset(&f->arena);
	if (!name_parent(&f->arena, name, &parent))
		return 0;
	json_open_object(line, NULL);
	json_put_text(line, "kind", "relation");
	json_put_text(line, "type", "contains");
	name_put(line, "src", parent);
	name_put(line, "dst", name);
	json_put_bool(line, "implied", true);
	json_close_object(line);
	return add_line(f, e);
}

static int
add_fields(struct finder *f, const entity_list *entities, struct error *e)
{
	struct parts parts = {0};
	id_list tables = {0};

	VEC_EACH(entity, entities)
		if (name_is(name_of_root((*entity)->name), "tab"))
			VEC_PUSH(&tables, (*entity)->id);
	id_list_sort(&tables);
	int result = parts_read(&parts, f->query->catalog, &tables, NAME_FIELD, e);

	VEC_EACH(part, &parts.all) {
		struct name name = {part->table->name, part->field.part};

		if (result == 0 && is_wanted(f, name))
			result = add_contains(f, name, e);
	}
	parts_free(&parts);
	VEC_FREE(&tables);
	return result;
}

static int
add_partition(
    void *finder, struct aspects *aspects, const struct target *partition, struct error *e)
{
	(void)aspects;
	return add_contains(finder, partition->name, e);
}

static int
compare_names(const void *a, const void *b)
{
	return strcmp((*(struct entity *const *)a)->name, (*(struct entity *const *)b)->name);
}

static int
add_partitions(struct finder *f, const entity_list *entities, struct error *e)
{
	entity_list tables = {0};

	VEC_EACH(entity, entities) {
		struct name name = name_of_root((*entity)->name);

		if (name_is(name, "tab") && is_wanted(f, name))
			VEC_PUSH(&tables, *entity);
	}
	VEC_SORT(&tables, compare_names);
	int result = partitions_visit(f->query->catalog, &tables, add_partition, f, e);

	VEC_FREE(&tables);
	return result;
}

static int
add_parts(struct finder *f, const entity_list *entities, struct error *e)
{
	return add_fields(f, entities, e) < 0 ? -1 : add_partitions(f, entities, e);
}

static int
add_each(struct finder *f, const entity_list *entities, struct error *e)
{
	VEC_EACH(entity, entities)
		if (add_contains(f, name_of_root((*entity)->name), e) < 0)
			return -1;
	return 0;
}

static int
add_page(void *finder, const entity_list *page, struct error *e)
{
	return add_each(finder, page, e) < 0 ? -1 : add_parts(finder, page, e);
}

static int
add_targets_containment(struct finder *f, struct error *e)
{
	entity_list entities = {0};
	entity_list children = {0};
	int result = 0;

	VEC_EACH(target, &f->query->targets->found) {
		if (target->entity && !name_is(target->name, "partition"))
			VEC_PUSH(&entities, target->entity);
		if (result == 0)
			result = add_contains(f, target->name, e);
		if (result == 0 && !name_is(name_of_root(target->name.root), "tab"))
			result =
			    catalog_children(f->query->catalog, target->name.root, &children, e);
	}
	if (result == 0)
		result = add_each(f, &children, e) < 0 ? -1 : add_parts(f, &entities, e);
	VEC_FREE(&entities);
	VEC_FREE(&children);
	return result;
}

/* Fills `targets`, and returns their entities. */
static id_list
take_targets(struct finder *f)
{
	id_list ids = {0};

	VEC_EACH(target, &f->query->targets->found) {
		subject_key(&f->key, target->name);
		keyset_add(&f->targets, f->key.data, f->key.len);
		if (target->entity)
			VEC_PUSH(&ids, target->entity->id);
	}
	id_list_sort(&ids);
	return ids;
}

static int
find_for_targets(struct finder *f, struct error *e)
{
	id_list ids = take_targets(f);
	int result = 0;

	for (enum fact_key key = FACTS_BY_SUBJECT; result == 0 && key <= FACTS_BY_ANCHOR; key++)
		result = add_stored(f, key, &ids, e);
	VEC_FREE(&ids);
	return result == 0 && query_wants(f->query, "contains") ? add_targets_containment(f, e)
								: result;
}

static int
add_wholes_page(void *finder, const entity_list *page, struct error *e)
{
	return add_each(finder, page, e);
}

static int
add_parts_page(void *finder, const entity_list *page, struct error *e)
{
	return add_parts(finder, page, e);
}

/* `ends` holds the entities at the end that `key` names. A container may have no row. */
static int
add_containment(struct finder *f, const struct candidates *ends, enum fact_key key, struct error *e)
{
	struct catalog *c = f->query->catalog;

	if (key == FACTS_BY_ANCHOR)
		return 0;
	if (key != FACTS_BY_SUBJECT)
		return candidates_visit(ends, c, "", true, add_page, f, e);
	if (query_pages(c, "", true, add_wholes_page, f, e) < 0)
		return -1;
	return candidates_visit(ends, c, "", true, add_parts_page, f, e);
}

static int
find_all(struct finder *f, struct error *e)
{
	struct candidates ends = {0};
	enum fact_key key;
	int result = candidates_find_ends(&ends, &key, f->query->catalog, f->query->where, e);

	if (result == 0)
		result = add_stored(f, key, &ends.ids, e);
	if (result == 0 && query_wants(f->query, "contains"))
		result = add_containment(f, &ends, key, e);
	candidates_free(&ends);
	return result;
}

static void
take_sorted(void *finder, const char *line)
{
	struct finder *f = finder;

	if (f->result == 0)
		add_waiting(f, line);
	if (f->waiting.subjects.count == SAMPLE_SIZE)
		f->result = answer_take(f->answer, &f->waiting, f->failure);
}

static int
answer_sorted(struct finder *f, struct error *e)
{
	struct query *q = f->query;
	bool is_arranged = q->order.count || query_is_grouped(q);

	f->sorter.limit = is_arranged ? -1 : q->limit;
	if (!is_arranged && !q->select.count && !q->expand.count) {
		q->count = sorter_drain(&f->sorter, q->out, e);
		return q->count < 0 ? -1 : 0;
	}
	f->answer->filter.condition = NULL; /* they have met it */
	f->sorted = (struct output){.divert = take_sorted, .context = f};
	f->failure = e;
	if (sorter_drain(&f->sorter, &f->sorted, e) < 0 || f->result < 0)
		return -1;
	return answer_take(f->answer, &f->waiting, e) < 0 ? -1 : 0;
}

static int
list_present(struct finder *f, struct error *e)
{
	if (sorter_open(&f->sorter, e) < 0 ||
	    (f->query->targets ? find_for_targets(f, e) : find_all(f, e)) < 0 ||
	    filter_waiting(f, e) < 0)
		return -1;
	return answer_sorted(f, e);
}

static int
list_changes(struct finder *f, struct error *e)
{
	id_list ids = take_targets(f);
	int result = changes_of_relations(f->query, &ids, is_asked_for, f, e);

	VEC_FREE(&ids);
	return result;
}

int
answer_relations(struct answer *a, struct error *e)
{
	struct finder f = {
	    .query = a->query, .answer = a, .waiting = {.catalog = a->query->catalog}};
	int result = a->query->of_history ? list_changes(&f, e) : list_present(&f, e);

	sorter_close(&f.sorter);
	keyset_free(&f.targets);
	sample_free(&f.waiting);
	VEC_FREE(&f.lines);
	buf_free(&f.sorted.text);
	buf_free(&f.key);
	arena_free(&f.arena);
	return result;
}
