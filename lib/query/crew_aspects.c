/* A pass over some entities' aspects, which both threads read and parse. */
#include "query/crew.h"

enum {
	PAGE_ENTITIES = 256,
};

struct pass {
	struct crew *crew;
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

/* Spares the second catalog the reading of an entity that the first has. */
static void
lend_entity(struct catalog *c, const struct entity *entity)
{
	entities_add(&c->entities, entity->id, entity->name)->flags = entity->flags;
}

static int
read_page(void *pass, struct catalog *c, size_t number, void *aspects_page, struct error *e)
{
	const struct pass *p = pass;
	struct aspects_page *page = aspects_page;
	bool is_second = c != p->crew->catalog;
	id_list ids = {0};
	int result = 0;

	page->first = number * PAGE_ENTITIES;
	page->end = page->first + PAGE_ENTITIES;
	if (page->end > p->entities->count)
		page->end = p->entities->count;
	struct entity **entities = p->entities->items + page->first;

	for (size_t i = 0; i < page->end - page->first; i++) {
		VEC_PUSH(&ids, entities[i]->id);
		if (is_second)
			lend_entity(c, entities[i]);
	}
	for (const char *const *label = p->labels; result == 0 && *label; label++)
		result = aspects_read(&page->aspects, c, &ids, NULL, *label, e);
	if (is_second) {
		VEC_EACH(opinion, &page->aspects.opinions)
			opinion->entity = entities[opinion->entity->number];
		catalog_forget(c);
	}
	aspects_parse_ahead(&page->aspects);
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
	struct pass pass = {crew, entities, labels, visit, context};
	const struct crew_task task = {(entities->count + PAGE_ENTITIES - 1) / PAGE_ENTITIES,
	    sizeof(struct aspects_page), &pass, read_page, visit_page, free_page};

	return crew_run(crew, &task, e);
}
