/* A pass over the assets, whose pages two threads share out. */
#include "site/edition.h"

enum {
	PAGE_ASSETS = 100,
	/* What a catalog has read serves the next pages too, until it is this much. */
	MOST_ENTITIES_KEPT = 250000,
	MOST_FIELDS_KEPT = 2000000,
};

struct pass {
	struct edition *edition;
	asset_visitor *visit;
	VEC(uint32_t) bounds; /* each page's first slot, and then the end of the last */
};

/* A page ends where a piece does. */
static void
cut_pages(struct pass *p)
{
	const struct asset *assets = p->edition->assets.items;
	uint32_t count = (uint32_t)p->edition->assets.count;

	VEC_PUSH(&p->bounds, 0);
	for (uint32_t first = 0, slot = 1; slot <= count; slot++) {
		if (slot < count &&
		    (slot - first < PAGE_ASSETS || assets[slot].piece == assets[slot - 1].piece))
			continue;
		VEC_PUSH(&p->bounds, slot);
		first = slot;
	}
}

static int
visit_page(void *pass, struct catalog *c, size_t number, void *asset_page, struct error *e)
{
	const struct pass *p = pass;
	struct asset_page *page = asset_page;
	const struct card *cards = p->edition->engine.cards.all.items;
	uint32_t end = p->bounds.items[number + 1];
	id_list ids = {0};

	*page = (struct asset_page){p->edition, c, p->bounds.items[number], {0}};
	for (uint32_t slot = page->first; slot < end; slot++)
		VEC_PUSH(&ids, cards[slot].entity);
	int result = entities_fetch(&c->entities, &ids, e);

	for (uint32_t slot = page->first; slot < end; slot++)
		VEC_PUSH(&page->assets, entities_get(&c->entities, cards[slot].entity));
	if (result == 0)
		result = p->visit(page, e);
	if (c->entities.all.count > MOST_ENTITIES_KEPT ||
	    keyset_count(&c->fields) > MOST_FIELDS_KEPT)
		catalog_forget(c);
	VEC_FREE(&ids);
	VEC_FREE(&page->assets);
	return result;
}

int
edition_visit(struct edition *ed, asset_visitor *visit, struct error *e)
{
	struct pass pass = {.edition = ed, .visit = visit};

	cut_pages(&pass);
	const struct crew_task task = {.pages = pass.bounds.count - 1,
	    .page_size = sizeof(struct asset_page),
	    .context = &pass,
	    .prepare = visit_page};
	int result = crew_run(ed->request->crew, &task, e);

	catalog_forget(ed->catalog);
	VEC_FREE(&pass.bounds);
	return result;
}
