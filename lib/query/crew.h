/*
 * Two threads that read one revision, each through a catalog of its own. A task is cut into pages,
 * which either thread prepares, and which the calling thread then takes in their order.
 */
#ifndef QUERY_CREW_H
#define QUERY_CREW_H

#include "query/aspects.h"

/* Set the first two, and leave the rest zero. It must not move once it has run a task. */
struct crew {
	const struct settings *settings; /* that the catalog was opened with */
	struct catalog *catalog;
	int cache_kibibytes; /* of the second catalog, or 0 for a small one */

	bool has_tried;
	bool has_second; /* if a second catalog cannot be opened, the first does all */
	struct catalog second;
};

struct crew_task {
	size_t pages;
	size_t page_size; /* of the memory at `page`, which starts as zeroes */
	void *context;
	/* It runs beside itself and beside `take`, and must read through the catalog given. */
	int (*prepare)(
	    void *context, struct catalog *c, size_t number, void *page, struct error *e);
	/* These two may be NULL. The second frees what a page holds, even after a failure. */
	int (*take)(void *context, void *page, struct error *e);
	void (*release)(void *page);
};

/* Stops at the first page that fails, with its error. */
int crew_run(struct crew *crew, const struct crew_task *task, struct error *e);
void crew_close(struct crew *crew);

/* The aspects last for the call. `place` is the entity's in the list. */
typedef void aspects_visitor(void *context, size_t place, struct aspects *aspects);

/*
 * Visits distinct entities of the crew's revision, in order and on the calling thread, with their
 * aspects of those labels, which end with NULL. It is quickest if their ids ascend.
 */
int crew_visit_aspects(struct crew *crew, const entity_list *entities, const char *const *labels,
    aspects_visitor *visit, void *context, struct error *e);

#endif
