#include "store/sources.h"

#include "base/text.h"

static void
set_kind(struct sources *s, const char *source, const char *kind)
{
	if (!kind)
		return;
	uint32_t number = keyset_add_text(&s->names, source);

	if (number == s->kinds.count)
		VEC_PUSH(&s->kinds, NULL);
	s->kinds.items[number] = source_kind_find(kind);
}

bool
sources_is_description(const struct fact *fact)
{
	return !fact_is_relation(fact) && fact->value && name_is(fact->subject, "source") &&
	    text_equal(fact->label, "properties") && name_is_of(fact->subject.root, fact->writer);
}

void
sources_learn(struct sources *s, const struct fact *fact)
{
	struct arena arena = {0};
	const struct json *value = json_of(&arena, fact->value);

	set_kind(s, fact->writer, json_get_text(value, "kind"));
	arena_free(&arena);
}

static int
read_descriptions(struct sources *s, struct entities *entities, const id_list *ids, struct error *e)
{
	struct fact_scan scan = {.entities = entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = ids,
	    .label = "properties",
	    .with_values = true};
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (sources_is_description(&stored->fact))
				sources_learn(s, &stored->fact);
	fact_scan_close(&scan);
	return found;
}

int
sources_read(
    struct sources *s, struct store *store, const struct registry *registry, struct error *e)
{
	struct entities entities = {.store = store, .sees_all = true};
	entity_list listed = {0};
	id_list ids = {0};

	JSON_EACH(entry, registry->entries)
		set_kind(s, entry->key, json_get_text(entry, "kind"));
	int result = entities_list(&entities, "source:", NULL, INT32_MAX, &listed, e);

	VEC_EACH(entity, &listed)
		VEC_PUSH(&ids, (*entity)->id);
	if (result == 0)
		result = read_descriptions(s, &entities, &ids, e);
	VEC_FREE(&ids);
	VEC_FREE(&listed);
	entities_forget(&entities);
	return result;
}

const struct source_kind *
sources_kind(const struct sources *s, const char *source)
{
	uint32_t number = keyset_find_text(&s->names, source);

	return number == KEYSET_NONE ? source_kind_find(NULL) : s->kinds.items[number];
}

bool
sources_fold(struct sources *s, const char *root)
{
	buf_clear(&s->scratch);
	return s->kinds.count && name_add_source(&s->scratch, root) &&
	    source_kind_folds(sources_kind(s, buf_text(&s->scratch)), root);
}

struct name
sources_spell(struct sources *s, struct arena *arena, struct name name)
{
	struct name lower = name_lower(arena, name);
	bool differs = lower.root != name.root || lower.part != name.part;

	return differs && sources_fold(s, name.root) ? lower : name;
}

void
sources_free(struct sources *s)
{
	keyset_free(&s->names);
	VEC_FREE(&s->kinds);
	buf_free(&s->scratch);
}
