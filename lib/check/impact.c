#include "check/impact.h"

#include "check/readers.h"
#include "io/json_write.h"
#include "query/aspects.h"
#include "store/access.h"

static const struct wording {
	const char *reason;
	const char *verb;
} wordings[] = {
    [CHANGE_DROPPED] = {"dropped", "dropped"},
    [CHANGE_RENAMED] = {"renamed", "renamed"},
    [CHANGE_COLUMN_DROPPED] = {"dropped_column", "dropped"},
    [CHANGE_COLUMN_RENAMED] = {"renamed_column", "renamed"},
    [CHANGE_COLUMN_NARROWED] = {"narrowed_column", "narrowed"},
    [CHANGE_COLUMN_ADDED] = {"added_column", "added"},
    [CHANGE_COLUMN_MOVED] = {"moved_column", "moved"},
};

struct judge {
	struct impact *impact;
	const struct proposal *proposal;
	struct keyset ids;
};

static int
compare_gravity(const struct change *a, const struct change *b)
{
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	int order = strcmp(a->name.root, b->name.root);

	return order ? order : strcmp(a->name.part, b->name.part);
}

static int
compare_changes(const void *left, const void *right)
{
	const struct change *a = left;
	const struct change *b = right;

	if (a->entity != b->entity)
		return a->entity < b->entity ? -1 : 1;
	return compare_gravity(a, b);
}

static int
compare_causes(const void *a, const void *b)
{
	return compare_gravity(*(const struct change *const *)a, *(const struct change *const *)b);
}

/* To read a struct is to read its members, and the other way round. */
static bool
reads(const struct reading *reading, struct name field)
{
	VEC_EACH(part, &reading->parts) {
		const struct name read = {field.root, *part};

		if (name_is_under(read, field) || name_is_under(field, read))
			return true;
	}
	return false;
}

static bool
breaks(const struct reading *reading, const struct change *change)
{
	if (change->kind == CHANGE_RENAMED && reading->has_new_name)
		return false;
	if (change->kind <= CHANGE_RENAMED)
		return !reading->is_by_text;
	if (change->kind >= CHANGE_COLUMN_ADDED)
		return reading->takes_all_in_order;
	return reads(reading, change->name);
}

static void
add_cause(
    struct judge *j, const struct entity *reader, const struct change *change, const char *doubt)
{
	struct impact *im = j->impact;
	uint32_t number = keyset_add(&j->ids, &reader->id, sizeof reader->id);

	if (number == im->casualties.count)
		VEC_PUSH(&im->casualties,
		    ((struct casualty){.id = reader->id,
			.root = arena_strdup(&im->arena, reader->name),
			.doubt = doubt}));
	struct casualty *casualty = &im->casualties.items[number];

	if (!doubt && !casualty->breaks) {
		casualty->breaks = true;
		casualty->causes.count = 0;
		im->broken++;
	}
	if (casualty->breaks == !doubt)
		VEC_PUSH(&casualty->causes, change);
}

static const struct change *
first_change(const struct proposal *p, int64_t entity)
{
	size_t low = 0;

	for (size_t high = p->changes.count; low < high;) {
		size_t middle = (low + high) / 2;

		if (p->changes.items[middle].entity < entity)
			low = middle + 1;
		else
			high = middle;
	}
	return p->changes.items + low;
}

static void
judge_reading(struct judge *j, const struct reading *reading)
{
	const struct proposal *p = j->proposal;
	const struct change *first = first_change(p, reading->entity);

	if (proposal_fate(p, reading->reader->id).kind == FATE_DROPPED)
		return;
	for (const struct change *change = first;
	     change < p->changes.items + p->changes.count && change->entity == reading->entity;
	     change++) {
		if (change > first && compare_changes(change - 1, change) == 0)
			continue;
		if (breaks(reading, change))
			add_cause(j, reading->reader, change, NULL);
		else if (reading->doubt)
			add_cause(j, reading->reader, change, reading->doubt);
	}
}

static int
compare_casualties(const void *left, const void *right)
{
	const struct casualty *a = left;
	const struct casualty *b = right;

	return a->breaks != b->breaks ? b->breaks - a->breaks : strcmp(a->root, b->root);
}

static const char *
owner_of(struct aspects *a, const struct entity *entity)
{
	const char *owner = json_get_text(aspects_merge(a, entity, "", "business"), "owner");

	return owner ? owner : json_get_text(aspects_merge(a, entity, "", "properties"), "owner");
}

/* For each casualty, by its place, it keeps the first of its outputs by name. */
static int
find_outputs(const struct judge *j, struct catalog *c, id_list *ids, struct entity **outputs,
    struct error *e)
{
	struct fact_scan scan = {
	    .table = FACT_RELATIONS, .key = FACTS_BY_SUBJECT, .ids = ids, .label = "produces"};
	int found;

	while ((found = catalog_scan_next(c, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			struct entity **output = &outputs[keyset_find(
			    &j->ids, &stored->ends.subject->id, sizeof(int64_t))];

			if (!*output || strcmp(stored->ends.dst->name, (*output)->name) < 0)
				*output = stored->ends.dst;
		}
	}
	fact_scan_close(&scan);
	for (uint32_t i = 0; i < keyset_count(&j->ids); i++)
		if (outputs[i])
			VEC_PUSH(ids, outputs[i]->id);
	id_list_sort(ids);
	return found;
}

/* Gives the casualties that have no owner in an aspect the first, by name, that `owned_by` names.
 */
static int
find_related_owners(const struct judge *j, struct catalog *c, struct error *e)
{
	struct impact *im = j->impact;
	id_list ids = {0};
	struct fact_scan scan = {
	    .table = FACT_RELATIONS, .key = FACTS_BY_SUBJECT, .ids = &ids, .label = "owned_by"};
	struct buf id = {0};
	int found;

	VEC_EACH(casualty, &im->casualties)
		if (!casualty->owner)
			VEC_PUSH(&ids, casualty->id);
	while ((found = catalog_scan_shown(c, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			struct casualty *casualty = &im->casualties.items[keyset_find(
			    &j->ids, &stored->ends.subject->id, sizeof(int64_t))];

			buf_clear(&id);
			name_add_id(&id, stored->fact.dst);
			if (!stored->fact.subject.part[0] &&
			    !(stored->fact.digest.flags & RELATION_SUPPRESS) &&
			    (!casualty->owner || strcmp(buf_text(&id), casualty->owner) < 0))
				casualty->owner = arena_strdup(&im->arena, buf_text(&id));
		}
	}
	fact_scan_close(&scan);
	buf_free(&id);
	VEC_FREE(&ids);
	return found;
}

/* A job that has no owner is the concern of whoever owns its output. */
static int
find_owners(const struct judge *j, struct catalog *c, struct error *e)
{
	struct impact *im = j->impact;
	struct entity **outputs = mem_alloc(im->casualties.count * sizeof *outputs);
	struct aspects aspects = {0};
	id_list ids = {0};
	int result = 0;

	VEC_EACH(casualty, &im->casualties)
		VEC_PUSH(&ids, casualty->id);
	if (find_outputs(j, c, &ids, outputs, e) < 0 ||
	    aspects_read(&aspects, c, &ids, NULL, "business", e) < 0 ||
	    aspects_read(&aspects, c, &ids, NULL, "properties", e) < 0)
		result = -1;
	VEC_EACH(casualty, &im->casualties)
		casualty->owner = owner_of(&aspects, entities_get(&c->entities, casualty->id));
	if (result == 0)
		result = find_related_owners(j, c, e);
	VEC_EACH(casualty, &im->casualties) {
		const char *owner = casualty->owner;

		if (!owner)
			owner = owner_of(&aspects, outputs[casualty - im->casualties.items]);
		casualty->owner = arena_keep(&im->arena, owner);
	}
	aspects_free(&aspects);
	VEC_FREE(&ids);
	free(outputs);
	return result;
}

/* Reads the entities of the proposal, and the casualties, again after the screen has changed. */
static int
see_all(const struct judge *j, struct catalog *c, bool sees_all, struct error *e)
{
	id_list ids = {0};

	catalog_see_all(c, sees_all);
	VEC_EACH(change, &j->proposal->changes)
		VEC_PUSH(&ids, change->entity);
	VEC_EACH(fate, &j->proposal->fates)
		VEC_PUSH(&ids, fate->reader);
	VEC_EACH(casualty, &j->impact->casualties)
		VEC_PUSH(&ids, casualty->id);
	int result = c->store.is_screened ? entities_fetch(&c->entities, &ids, e) : 0;

	VEC_FREE(&ids);
	return result;
}

/* A reader that is hidden breaks all the same, so it is found, and then loses its name. */
static int
find_casualties(struct judge *j, struct catalog *c, struct error *e)
{
	struct readers readers = {0};
	int result = see_all(j, c, true, e) < 0 ? -1 : readers_find(&readers, c, j->proposal, e);

	VEC_EACH(reading, &readers.all)
		judge_reading(j, reading);
	readers_free(&readers);
	VEC_EACH(casualty, &j->impact->casualties)
		if (store_sight(&c->store, name_of_root(casualty->root)) == SIGHT_NONE)
			casualty->root =
			    rights_alias(c->store.rights, name_of_root(casualty->root));
	return result < 0 ? -1 : see_all(j, c, false, e);
}

int
impact_judge(struct impact *im, struct catalog *c, struct proposal *p, struct error *e)
{
	struct judge j = {.impact = im, .proposal = p};

	VEC_SORT(&p->changes, compare_changes);
	int result = find_casualties(&j, c, e);

	if (result == 0)
		result = find_owners(&j, c, e);
	VEC_EACH(casualty, &im->casualties)
		VEC_SORT(&casualty->causes, compare_causes);
	VEC_SORT(&im->casualties, compare_casualties);
	keyset_free(&j.ids);
	return result;
}

static void
add_change(struct buf *out, const struct change *change)
{
	name_add_id(out, change->name);
	buf_printf(out, " is %s%s%s", wordings[change->kind].verb, change->detail ? " " : "",
	    change->detail ? change->detail : "");
}

const char *
impact_describe(struct impact *im, const struct change *change)
{
	struct buf text = {0};

	add_change(&text, change);
	const char *message = arena_strdup(&im->arena, text.data);

	buf_free(&text);
	return message;
}

const char *
impact_explain(struct impact *im, const struct casualty *casualty)
{
	const struct change *change = casualty->causes.items[0];
	struct buf text = {0};

	add_change(&text, change);
	if (!casualty->breaks)
		buf_printf(&text, ", and it may be affected: %s", casualty->doubt);
	else if (change->kind >= CHANGE_COLUMN_ADDED)
		buf_add_text(&text, ", which shifts its SELECT *");
	else
		buf_add_text(&text,
		    name_is(change->name, "job") ? ", and it waits for that"
						 : ", and it reads that");
	if (casualty->causes.count > 1)
		buf_printf(&text, " (%zu more in \"causes\")", casualty->causes.count - 1);
	const char *message = arena_strdup(&im->arena, text.data);

	buf_free(&text);
	return message;
}

void
impact_write_findings(struct impact *im, struct batch_writer *batch)
{
	VEC_EACH(casualty, &im->casualties) {
		struct buf *record = batch_open_record(batch, "finding");

		name_put(record, "urn", name_of_root(casualty->root));
		json_put_text(record, "code", casualty->breaks ? "breaks" : "unknown");
		json_put_text(record, "message", impact_explain(im, casualty));
		json_put_text(record, "owner", casualty->owner);
		json_put_text(record, "reason", wordings[casualty->causes.items[0]->kind].reason);
		json_open_array(record, "causes");
		VEC_EACH(cause, &casualty->causes) {
			json_open_object(record, NULL);
			name_put(record, "urn", (*cause)->name);
			json_put_text(record, "reason", wordings[(*cause)->kind].reason);
			json_put_text(record, "detail", (*cause)->detail);
			json_close_object(record);
		}
		json_close_array(record);
		output_close_record(batch->out);
	}
}

void
impact_free(struct impact *im)
{
	VEC_EACH(casualty, &im->casualties)
		VEC_FREE(&casualty->causes);
	VEC_FREE(&im->casualties);
	arena_free(&im->arena);
}
