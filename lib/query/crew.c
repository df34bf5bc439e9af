#include "query/crew.h"

#include <pthread.h>

enum {
	/* The most pages that are prepared and not yet taken. */
	DESKS = 6,
};

/* Where a page is prepared, and waits for its turn. */
struct desk {
	void *page;
	bool is_ready;
	int result;
	struct error error;
};

struct shift {
	struct crew *crew;
	const struct crew_task *task;
	struct desk desks[DESKS];

	pthread_mutex_t lock; /* of the rest, and of each `is_ready` */
	pthread_cond_t changed;
	size_t claimed;
	size_t taken;
	bool is_over;
};

static int
open_second(struct crew *crew, struct error *e)
{
	struct store *store = &crew->second.store;
	int64_t revision = crew->catalog->store.revision;

	if (catalog_open(&crew->second, crew->settings, STORE_READ, e) < 0 ||
	    store->revision < revision || catalog_pin(&crew->second, revision, e) < 0)
		return -1;
	catalog_see_all(&crew->second, crew->catalog->entities.sees_all);
	return crew->cache_kibibytes ? store_limit_cache(store, crew->cache_kibibytes, e)
				     : store_expect_one_pass(store, e);
}

static bool
find_second(struct crew *crew)
{
	struct error ignored;

	if (!crew->has_tried)
		crew->has_second = open_second(crew, &ignored) == 0;
	crew->has_tried = true;
	return crew->has_second;
}

/* With the lock held, prepares the next page if there is room for it, or else waits for news. */
static void
work_or_wait(struct shift *s, struct catalog *c)
{
	const struct crew_task *task = s->task;
	size_t number = s->claimed;
	struct desk *desk = &s->desks[number % DESKS];

	if (number == task->pages || number == s->taken + DESKS) {
		pthread_cond_wait(&s->changed, &s->lock);
		return;
	}
	s->claimed++;
	pthread_mutex_unlock(&s->lock);
	desk->page = mem_alloc(task->page_size);
	desk->result = task->prepare(task->context, c, number, desk->page, &desk->error);
	pthread_mutex_lock(&s->lock);
	desk->is_ready = true;
	pthread_cond_signal(&s->changed);
}

static void *
help(void *shift)
{
	struct shift *s = shift;

	pthread_mutex_lock(&s->lock);
	while (!s->is_over && s->claimed < s->task->pages)
		work_or_wait(s, &s->crew->second);
	pthread_mutex_unlock(&s->lock);
	return NULL;
}

static void
clear_desk(const struct crew_task *task, struct desk *desk)
{
	if (desk->page && task->release)
		task->release(desk->page);
	free(desk->page);
	desk->page = NULL;
}

static int
take_next(struct shift *s, struct error *e)
{
	const struct crew_task *task = s->task;
	struct desk *desk = &s->desks[s->taken % DESKS];

	pthread_mutex_lock(&s->lock);
	while (!desk->is_ready)
		work_or_wait(s, s->crew->catalog);
	pthread_mutex_unlock(&s->lock);
	int result = desk->result;

	if (result < 0)
		*e = desk->error;
	else if (task->take)
		result = task->take(task->context, desk->page, e);
	clear_desk(task, desk);

	pthread_mutex_lock(&s->lock);
	desk->is_ready = false;
	s->taken++;
	s->is_over = result < 0;
	pthread_cond_signal(&s->changed);
	pthread_mutex_unlock(&s->lock);
	return result;
}

int
crew_run(struct crew *crew, const struct crew_task *task, struct error *e)
{
	struct shift s = {.crew = crew,
	    .task = task,
	    .lock = PTHREAD_MUTEX_INITIALIZER,
	    .changed = PTHREAD_COND_INITIALIZER};
	pthread_t helper;
	bool is_helped =
	    task->pages > 1 && find_second(crew) && pthread_create(&helper, NULL, help, &s) == 0;
	int result = 0;

	while (result >= 0 && s.taken < task->pages)
		result = take_next(&s, e);
	if (is_helped)
		pthread_join(helper, NULL);
	for (size_t i = 0; i < DESKS; i++)
		clear_desk(task, &s.desks[i]);
	catalog_forget(&crew->second);
	return result < 0 ? -1 : 0;
}

void
crew_close(struct crew *crew)
{
	catalog_close(&crew->second);
}
