/* What the parts of `meta-check store` share. */
#ifndef CHECK_STORE_STEPS_H
#define CHECK_STORE_STEPS_H

#include "check/parses.h"
#include "check/store.h"
#include "model/batch.h"

struct store_check {
	const struct store_check_options *options;
	struct catalog catalog;
	struct parses parses;
	struct batch_writer batch;
	id_list dead_runs;  /* entities that are gone, and still have the aspect `run` */
	bool is_unreadable; /* the damage is such that facts cannot be judged */
	struct arena arena;
};

static inline bool
store_check_wants(const struct store_check *c, const char *code)
{
	return !c->options->deletions && !strings_contain(&c->options->skipped, code);
}

/* The engine's own check, and rows that no revision has published. */
int store_check_database(struct store_check *c, struct error *e);
/* Holds the rows to their invariants. */
int store_check_rows(struct store_check *c, struct error *e);
/* Facts about what is gone, and curation that a rename has taken from a name in use. */
int store_check_leftovers(struct store_check *c, struct error *e);

/* The way out of any damage. */
#define STORE_REBUILD \
	"restore a backup, or make a new store: meta-export --dormant | meta-load --store NEW"

#endif
