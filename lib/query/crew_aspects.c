/* A pass over some entities' aspects, which both threads read and parse. */
#include "query/crew.h"

enum {
	PAGE_ENTITIES = 256,
};

struct pass {
	const entity_list *entities;
	const char *const *labels;
	aspects_visitor *visit;
	void *context;
};

struct aspects_page {
	size_t first;
	size_t end;
	struct aspects aspects;
};

static int
read_label(struct aspects *aspects, const struct catalog *c, struct entities *lent,
    const id_list *ids, const char *label, struct error *e)
{
	struct fact_scan scan = {.entities = lent,
	    .key = FACTS_BY_SUBJECT,
	    .ids = ids,
	    .label = label,
	    .part = "",
	    .with_values = true};
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (entity_is_live(stored->ends.subject))
				aspects_add_fact(aspects, c, stored);
	fact_scan_close(&scan);
	return found;
}

/* It reads with copies of the entities, so that neither catalog must read or keep them. */
static int
read_page(void *pass, struct catalog *c, size_t number, void *aspects_page, struct error *e)
{
	const struct pass *p = pass;
	struct aspects_page *page = aspects_page;
	struct entities lent = {.store = &c->store, .sees_all = c->entities.sees_all};
	id_list ids = {0};
	int result = 0;

	page->first = number * PAGE_ENTITIES;
	page->end = page->first + PAGE_ENTITIES;
	if (page->end > p->entities->count)
		page->end = p->entities->count;
	struct entity **entities = p->entities->items + page->first;

	for (size_t i = 0; i < page->end - page->first; i++) {
		VEC_PUSH(&ids, entities[i]->id);
		entities_add(&lent, entities[i]->id, entities[i]->name)->flags = entities[i]->flags;
	}
	for (const char *const *label = p->labels; result == 0 && *label; label++)
		result = read_label(&page->aspects, c, &lent, &ids, *label, e);
	VEC_EACH(opinion, &page->aspects.opinions)
		opinion->entity = entities[opinion->entity->number];
	aspects_parse_ahead(&page->aspects);
	entities_forget(&lent);
	VEC_FREE(&ids);
	return result;
}

static int
visit_page(void *pass, void *aspects_page, struct error *e)
{
	const struct pass *p = pass;
	struct aspects_page *page = aspects_page;

	(void)e;
	for (size_t place = page->first; place < page->end; place++)
		p->visit(p->context, place, &page->aspects);
	return 0;
}

static void
free_page(void *page)
{
	aspects_free(&((struct aspects_page *)page)->aspects);
}

int
crew_visit_aspects(struct crew *crew, const entity_list *entities, const char *const *labels,
    aspects_visitor *visit, void *context, struct error *e)
{
	struct pass pass = {entities, labels, visit, context};
	const struct crew_task task = {(entities->count + PAGE_ENTITIES - 1) / PAGE_ENTITIES,
	    sizeof(struct aspects_page), &pass, read_page, visit_page, free_page};

	return crew_run(crew, &task, e);
}
