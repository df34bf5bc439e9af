#include "source/targets.h"

#include "base/text.h"
#include "model/kind.h"
#include "model/renaming.h"
#include "store/facts.h"

/* A change to a shard is a change to its logical table. */
static const char *
logical_root(struct arena *arena, const struct pull_request *request, struct name name)
{
	struct error ignored;
	struct name logical;
	struct urn urn;

	if (!request->connector->folds_shards || !name_is(name_of_root(name.root), "tab") ||
	    urn_parse(arena, name.root, &urn, &ignored) < 0 ||
	    !renaming_fold_shard(
		arena, request->registry, urn.parts[0], &urn.parts[1], &urn.parts[2]) ||
	    name_from_urn(arena, &urn, &logical, &ignored) < 0)
		return name.root;
	return logical.root;
}

/* The shard's own name is a target too: it is gone, if it was loaded before it was folded. */
void
pull_targets_add(struct pull_targets *t, const struct pull_request *request, struct name name)
{
	struct arena arena = {0};
	const char *root = logical_root(&arena, request, name);

	if (source_kind_folds(source_kind_find(request->connector->kind), root))
		root = name_lower(&arena, name).root;
	else if (root != name.root && name_is_of(root, request->source) &&
	    patterns_admit(&request->patterns, name.root))
		keyset_add_text(&t->roots, name.root);
	if (!name_is_of(root, request->source))
		t->foreign++;
	else if (text_equal(root, request->source_name.root))
		t->names_source = true;
	else if (!patterns_admit(&request->patterns, root))
		t->excluded++;
	else
		keyset_add_text(&t->roots, root);
	arena_free(&arena);
}

static const char *
source_id_in(struct arena *arena, const char *properties)
{
	struct arena scratch = {0};
	const struct json *value = json_of(&scratch, properties);
	const struct json *id = json_get(value, "source_id");
	bool has_id = json_is(id, JSON_STRING) || json_is(id, JSON_NUMBER);
	const char *text = has_id ? arena_strdup(arena, id->text) : NULL;

	arena_free(&scratch);
	return text;
}

static int
read_source_ids(const struct pull_targets *t, struct arena *arena, struct pull_request *request,
    struct fact_scan *scan, struct error *e)
{
	int found;

	while ((found = fact_scan_next(scan, e)) > 0) {
		VEC_EACH(stored, &scan->page) {
			uint32_t number = keyset_find_text(&t->roots, stored->fact.subject.root);

			if (number < request->targets.count)
				request->targets.items[number].source_id =
				    source_id_in(arena, stored->fact.value);
		}
	}
	return found;
}

static int
find_source_ids(const struct pull_targets *t, struct arena *arena, struct pull_request *request,
    struct error *e)
{
	struct entities entities = {.store = request->store};
	struct name_use *uses = mem_alloc(keyset_count(&t->roots) * sizeof *uses);
	id_list ids = {0};
	struct fact_scan scan = {.entities = &entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &ids,
	    .writer = request->source,
	    .label = "properties",
	    .part = "",
	    .with_values = true};
	int result = entities_look_up(&entities, &t->roots, uses, e);

	for (uint32_t i = 0; i < keyset_count(&t->roots); i++)
		if (uses[i].holder)
			VEC_PUSH(&ids, uses[i].holder->id);
	id_list_sort(&ids);
	if (result == 0)
		result = read_source_ids(t, arena, request, &scan, e);
	fact_scan_close(&scan);
	entities_forget(&entities);
	VEC_FREE(&ids);
	free(uses);
	return result;
}

int
pull_targets_aim(const struct pull_targets *t, struct arena *arena, struct pull_request *request,
    struct error *e)
{
	bool has_work = keyset_count(&t->roots) || request->rows.count;

	request->mode = PULL_FULL;
	if (t->names_source || (has_work && !connector_offers(request->connector, PULL_TARGETED)))
		return 0;
	request->mode = PULL_TARGETED;
	for (uint32_t i = 0; i < keyset_count(&t->roots); i++)
		VEC_ADD(&request->targets)->root = arena_strdup(arena, keyset_key(&t->roots, i));
	return find_source_ids(t, arena, request, e);
}

void
pull_targets_free(struct pull_targets *t)
{
	keyset_free(&t->roots);
}
