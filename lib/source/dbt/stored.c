/*
 * Each invocation of dbt overwrites the artifacts, and compiles, lists or tests only what it
 * selects. What it is silent on is written again as the store has it.
 */
#include "source/dbt/project.h"
#include "store/facts.h"

static const char *
key_of(struct dbt_project *p, const char *root, const char *aspect)
{
	return arena_printf(&p->arena, "%s %s", aspect, root);
}

static int
read_aspect(struct dbt_project *p, const char *aspect, struct error *e)
{
	struct entities entities = {.store = p->request->store};
	struct fact_scan scan = {.entities = &entities,
	    .table = FACT_ASPECTS,
	    .writer = p->request->source,
	    .label = aspect,
	    .part = "",
	    .with_values = true};
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const char *key = key_of(p, stored->fact.subject.root, aspect);
			const char *text = arena_strdup(&p->arena, stored->fact.value);

			if (keyset_insert(&p->stored_keys, key, strlen(key)))
				VEC_PUSH(&p->stored, json_of(&p->arena, text));
		}
	}
	fact_scan_close(&scan);
	entities_forget(&entities);
	return found;
}

int
dbt_read_stored(struct dbt_project *p, struct error *e)
{
	static const char *const aspects[] = {"schema", "stats", "sql", "check"};

	for (size_t i = 0; p->request->store && i < COUNT_OF(aspects); i++)
		if (read_aspect(p, aspects[i], e) < 0)
			return -1;
	return 0;
}

struct json *
dbt_stored(struct dbt_project *p, struct name name, const char *aspect)
{
	uint32_t number = keyset_find_text(&p->stored_keys, key_of(p, name.root, aspect));

	return number < p->stored.count ? p->stored.items[number] : NULL;
}
