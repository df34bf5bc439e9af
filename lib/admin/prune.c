#include "admin/prune.h"

#include "base/timestamp.h"
#include "io/json_write.h"
#include "store/erase.h"

enum {
	PAGE_ENTITIES = 32768,
};

struct pruning {
	struct amendment *amendment;
	const struct retention *keep;
	struct load_entry dead_since;
	int64_t runs;
	int64_t dormant; /* facts */
	struct erasure erasure;
};

/* The load that was the newest when that age began. There may be none. */
static int
find_load_of_age(struct store *s, int64_t age, struct load_entry *load, struct error *e)
{
	*load = (struct load_entry){0};
	return age == RETAIN_FOREVER ? 0 : loads_find_at(s, timestamp_now() - age, load, e);
}

static bool
is_long_dead(const struct pruning *p, const struct entity *entity)
{
	return !entity_is_live(entity) && entity->row <= p->dead_since.row;
}

/* An edge that a live job builds to a dead table is the job's, and its next pull would add it. */
static int
remove_dormant(void *context, const struct stored_fact *stored, struct error *e)
{
	struct pruning *p = context;
	bool is_curation = fact_is_curation(&p->amendment->catalog->sources, &stored->fact);

	(void)e;
	if (is_curation ? p->keep->with_dormant : is_long_dead(p, stored->ends.anchor)) {
		amendment_remove(p->amendment, stored);
		p->dormant++;
	}
	return 0;
}

/* One that its source has never described is not dead, but awaited. */
static int
list_long_dead(struct pruning *p, id_list *ids, struct error *e)
{
	struct entities entities = {.store = &p->amendment->catalog->store};
	entity_list page = {0};
	struct buf after = {0};
	int result;

	do {
		page.count = 0;
		result = entities_list(&entities, "", buf_text(&after), PAGE_ENTITIES, &page, e);
		buf_clear(&after);
		VEC_EACH(entity, &page)
			if (is_long_dead(p, *entity) && (*entity)->flags & ENTITY_WAS_DESCRIBED)
				VEC_PUSH(ids, (*entity)->id);
		if (page.count)
			buf_add_text(&after, page.items[page.count - 1]->name);
		entities_forget(&entities);
	} while (result == 0 && page.count == PAGE_ENTITIES);
	VEC_FREE(&page);
	buf_free(&after);
	id_list_sort(ids);
	return result;
}

static int
prune_dormant(struct pruning *p, struct error *e)
{
	struct entities *entities = &p->amendment->catalog->entities;
	id_list ids = {0};

	if (find_load_of_age(entities->store, p->keep->dead, &p->dead_since, e) < 0)
		return -1;
	if (!p->dead_since.revision)
		return 0;
	int result = list_long_dead(p, &ids, e);

	if (result == 0)
		result = facts_visit_naming(entities, &ids, false, remove_dormant, p, e);
	VEC_FREE(&ids);
	return result;
}

static void
open_counts(struct buf *out, const struct pruning *p)
{
	json_open_object(out, NULL);
	json_put_int(out, "runs", p->runs);
	json_put_int(out, "dormant", p->dormant);
}

/* What still holds goes in a revision, so that readers and indexes see it go. */
static int
remove_present(struct pruning *p, struct error *e)
{
	struct amendment *a = p->amendment;
	const struct retention *keep = p->keep;
	struct buf counts = {0};

	if (amendment_open(a, e) < 0 || coverage_read(&a->coverage, &a->catalog->store, e) < 0 ||
	    prune_dormant(p, e) < 0 ||
	    (keep->runs != RETAIN_FOREVER &&
		prune_runs(a, a->began - keep->runs, keep->last_runs, &p->runs, e) < 0))
		return -1;
	if (!p->runs && !p->dormant)
		return 0;
	open_counts(&counts, p);
	json_close_object(&counts);
	int result =
	    amendment_publish(a, (struct load_entry){.mode = "prune", .counts = counts.data}, e);

	buf_free(&counts);
	return result;
}

/* History needs its entities and its log, so it reaches back no further than they do. */
static int
erase_past(struct pruning *p, struct error *e)
{
	struct erasure *x = &p->erasure;
	const struct retention *keep = p->keep;
	int64_t horizon = p->dead_since.revision;
	struct load_entry history;
	struct load_entry log;

	if (keep->history == RETAIN_FOREVER && keep->dead == RETAIN_FOREVER &&
	    keep->log == RETAIN_FOREVER)
		return 0;
	if (find_load_of_age(x->store, keep->history, &history, e) < 0 ||
	    find_load_of_age(x->store, keep->log, &log, e) < 0)
		return -1;
	horizon = history.revision > horizon ? history.revision : horizon;
	horizon = log.revision > horizon ? log.revision : horizon;
	if (erase_history(x, horizon, e) < 0 ||
	    (p->dead_since.revision && erase_dead(x, &p->dead_since, e) < 0) ||
	    (keep->log != RETAIN_FOREVER && erase_log(x, &log, timestamp_now() - keep->log, e) < 0))
		return -1;
	return erase_compact(x, e);
}

int
admin_prune(struct amendment *a, const struct retention *keep, struct error *e)
{
	struct store *store = &a->catalog->store;
	struct pruning p = {
	    .amendment = a, .keep = keep, .erasure = {.store = store, .dry_run = a->dry_run}};
	struct buf counts = {0};

	if (amendment_close(a, remove_present(&p, e), e) < 0 || erase_past(&p, e) < 0)
		return -1;
	open_counts(&counts, &p);
	json_put_int(&counts, "history", p.erasure.rows);
	json_put_int(&counts, "entities", p.erasure.entities);
	json_put_int(&counts, "log", p.erasure.loads);
	json_put_int(&counts, "horizon", store->horizon);
	json_close_object(&counts);
	amendment_put_summary(a, "prune", buf_text(&counts));
	buf_free(&counts);
	return 0;
}
