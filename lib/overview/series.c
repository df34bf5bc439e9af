#include "overview/series.h"

enum {
	MOST_BYTES = 64 << 20,
};

void
series_add_flow(struct series *s, const struct stored_fact *edge)
{
	pthread_mutex_lock(&s->lock);
	flows_add(&s->flows, edge);
	pthread_mutex_unlock(&s->lock);
}

void
series_find_flows(struct series *s, enum fact_key key, const id_list *ids, flow_list *found)
{
	pthread_mutex_lock(&s->lock);
	flows_find(&s->flows, key, ids, found);
	pthread_mutex_unlock(&s->lock);
}

const char *
series_recall_runs(struct series *s, const char *job)
{
	if (!s)
		return NULL;
	pthread_mutex_lock(&s->lock);
	uint32_t number = keyset_find_text(&s->jobs, job);
	const char *runs = number == KEYSET_NONE ? NULL : s->runs.items[number];

	pthread_mutex_unlock(&s->lock);
	return runs;
}

void
series_keep_runs(struct series *s, const strings *jobs, const char *runs)
{
	pthread_mutex_lock(&s->lock);
	if (s->bytes < MOST_BYTES) {
		const char *copy = arena_strdup(&s->arena, runs);

		s->bytes += strlen(runs);
		VEC_EACH(job, jobs)
			if (keyset_insert(&s->jobs, *job, strlen(*job)))
				VEC_PUSH(&s->runs, copy);
	}
	pthread_mutex_unlock(&s->lock);
}

void
series_free(struct series *s)
{
	twins_free(&s->twins);
	flows_free(&s->flows);
	keyset_free(&s->jobs);
	VEC_FREE(&s->runs);
	arena_free(&s->arena);
}
