/* The steps of journal_put, which settles a journal with the store. */
#ifndef SOURCE_RUNTIME_SETTLE_H
#define SOURCE_RUNTIME_SETTLE_H

#include "source/runtime/journal.h"
#include "store/sources.h"

#define OBSERVED "observed"

struct settling {
	struct journal *journal;
	struct batch_writer *out;
	struct sources sources;
	struct entities entities;
	struct keyset roots;   /* of the subjects, and then of the runs */
	struct name_use *uses; /* by the root's number */
	struct keyset stored;  /* this writer's aspects, by entity and label */
	strings values;
	bool has_renames;
	struct arena arena; /* for one subject */
	struct buf key;
};

/* The entity that the store has by a root of the journal's, or NULL. */
const struct entity *settling_entity(const struct settling *s, const char *root);
/* What this writer has stored, parsed into the arena; or NULL. */
struct json *settling_stored(struct settling *s, const char *root, const char *aspect);

/*
 * Writes a job's runs, and its edges if one of the runs now decides them. Then it writes into
 * `observed` which run that is, as the member "lineage".
 */
int settle_runs(struct settling *s, const char *job, struct journal_run *runs, size_t count,
    struct buf *observed, struct error *e);

#endif
