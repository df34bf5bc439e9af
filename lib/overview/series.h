/* What serves all the pages of a pass over a whole catalog. Threads may share it. */
#ifndef OVERVIEW_SERIES_H
#define OVERVIEW_SERIES_H

#include <pthread.h>

#include "overview/flows.h"
#include "query/twins.h"

struct series {
	struct twins twins; /* an outline, which is read first and needs no lock */
	pthread_mutex_t lock;
	struct flows flows; /* they stand in for `derives`, which are not read */

	/* A job's last runs are told for it, for its twins and for each table that they write. */
	struct keyset jobs;
	strings runs; /* by job, as a JSON object */
	struct arena arena;
	size_t bytes;
};

#define SERIES_EMPTY                              \
	{                                         \
		.lock = PTHREAD_MUTEX_INITIALIZER \
	}

/* As flows_add and flows_find. */
void series_add_flow(struct series *s, const struct stored_fact *edge);
void series_find_flows(struct series *s, enum fact_key key, const id_list *ids, flow_list *found);
/* Returns NULL unless they are kept. `s` may be NULL. */
const char *series_recall_runs(struct series *s, const char *job);
/* Keeps them for all of a job's roots, or for none if there is no more room. */
void series_keep_runs(struct series *s, const strings *jobs, const char *runs);
void series_free(struct series *s);

#endif
