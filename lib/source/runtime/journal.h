/*
 * What a feed of events says of jobs, their runs and their data. Events come late, twice and out of
 * order, so each statement has a time, and the newest stands: within a pull, and against the store,
 * where the aspect `observed` keeps those times. Memory grows with the runs and with the lineage
 * that differs, and not with the events.
 */
#ifndef SOURCE_RUNTIME_JOURNAL_H
#define SOURCE_RUNTIME_JOURNAL_H

#include "model/fact.h"
#include "source/resolver.h"
#include "sql/sql.h"

/* What can be said of a subject: one field of an aspect, or from CLAIM_SCHEMA on a whole aspect. */
enum claim_slot {
	CLAIM_NAME,
	CLAIM_KIND,
	CLAIM_DESCRIPTION,
	CLAIM_OWNER,
	CLAIM_LOCATION,
	CLAIM_FORMAT,
	CLAIM_ENGINE, /* this and the next two are parameters */
	CLAIM_PROCESSING,
	CLAIM_QUERY,
	CLAIM_TAGS,
	CLAIM_SCHEMA,
	CLAIM_STATS,
	CLAIM_SQL,
	CLAIM_CHECK,
	CLAIM_SLOTS,
};

struct claim {
	int64_t time;
	char *json; /* NULL if nothing was said; "null" takes back what was */
};

/* A job, a dataset or a check. Several may turn out to have one name. */
struct subject {
	const char *root;          /* set it before journal_put; NULL leaves the subject out */
	bool folds_case;           /* of its fields */
	struct sql_schema columns; /* as its own source has them, during journal_put */
	uint64_t key;              /* see `keys`; or 0 */
	struct claim claims[CLAIM_SLOTS];
};

enum flow_type {
	FLOW_CONSUMES, /* src */
	FLOW_PRODUCES, /* dst */
	FLOW_DERIVES,
};

/* The lower bits of a flow's traits are those of enum sql_edge_kind. */
enum {
	FLOW_INDIRECT = 1 << 8,
	FLOW_IS_EXACT = 1 << 9, /* of an output: it derives only from what other flows say */
};

/* The ends are subjects, and the rest are numbers of journal_text. */
struct flow {
	uint32_t type;
	uint32_t traits;
	uint32_t src;
	uint32_t src_part;
	uint32_t dst;
	uint32_t dst_part;
	uint32_t expression;
};

/* Of two endings at one time, the later one here stands. */
enum run_state {
	RUN_UNKNOWN,
	RUN_RUNNING,
	RUN_SUCCESS,
	RUN_KILLED,
	RUN_FAILED,
};

/* Times are 0 where unknown. */
struct journal_run {
	uint32_t job;
	const char *root; /* NULL for a mere statement of the job's lineage */
	enum run_state state;
	bool is_streaming;
	int64_t first; /* these two are of its events */
	int64_t last;
	int64_t started;
	int64_t ended;
	int64_t scheduled;
	int64_t counted; /* the time of the next two, each of which may be -1 */
	int64_t rows;
	int64_t bytes;
	const char *error;
	const char *parent; /* a run's root */
	struct {
		uint32_t *items;
		size_t count;
	} lists; /* of its events' flows */
};

/* Set the resolver's `request` and `out`, and leave the rest zero. */
struct journal {
	struct resolver resolver;
	VEC(struct subject) subjects;
	/*
	 * Hashes of the feed's own names. A stored subject with one of these as its key, and a name
	 * that no subject has now, is renamed, as by a new alias: what was said of it is taken
	 * back.
	 */
	struct keyset keys;

	VEC(struct flow) flows; /* of the event at hand, until journal_take_flows */
	struct keyset flow_keys;
	struct keyset lists;
	struct keyset texts;
	struct keyset subject_names;
	struct keyset run_names;
	VEC(struct journal_run) runs;
	struct arena arena;
};

/* The subject that a connector knows by those bytes, which is added if need be. */
uint32_t journal_subject(struct journal *j, const void *name, size_t len);
/* The same for one whose root is known. */
uint32_t journal_named(struct journal *j, const char *root);
/* NULL and the empty text are 0. */
uint32_t journal_text(struct journal *j, const char *text);

/* Keeps a copy of the JSON if it is the newest. */
void subject_claim(struct subject *s, enum claim_slot slot, int64_t time, const char *json);
/* The same for a text, less its secrets. NULL and the empty text say nothing. */
void subject_claim_text(struct subject *s, enum claim_slot slot, int64_t time, const char *text);
void subject_forget(struct subject *s, enum claim_slot slot);
/* As secret_masked, for SQL, in which `a.password = b.password` holds no secret. */
const char *journal_mask_sql(struct arena *arena, const char *sql);

/* The root of a job's run. Returns NULL with e set. */
const char *journal_run_root(struct arena *arena, const char *job, const char *id, struct error *e);
/* Notes an event of a run, or with no root a statement. The result is valid until the next. */
struct journal_run *journal_event(
    struct journal *j, uint32_t job, const char *root, enum run_state state, int64_t time);
void journal_run_advance(struct journal_run *run, enum run_state state, int64_t time);
/* Adds a flow to those at hand, unless it is among them. */
void journal_add_flow(struct journal *j, struct flow flow);
void journal_drop_flows(struct journal *j);
/* Gives the run the flows at hand. */
void journal_take_flows(struct journal *j, struct journal_run *run);

/* Writes a relation of origin runtime that has no builder. */
void journal_put_relation(struct journal *j, const char *type, struct name src, struct name dst);
/* Writes all that is no older than what the store has. */
int journal_put(struct journal *j, struct error *e);
void journal_free(struct journal *j);

#endif
