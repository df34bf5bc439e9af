/* The log of loads, one for each revision, and each writer's stamp. */
#ifndef STORE_LOADS_H
#define STORE_LOADS_H

#include "store/revision.h"

#define OUTCOME_DONE "done"
#define OUTCOME_PROBLEMS "problems"
#define OUTCOME_HELD "held" /* deletions wait for --force */
#define OUTCOME_FAILED "failed"
#define MODE_EVENTS "events"
#define MODE_STALE "stale"
/* The offset of an undo that goes back to before there was one. */
#define OFFSET_NONE "null"

/* A text that does not apply is empty, and such a number is 0. Times are in microseconds. */
struct load_entry {
	int64_t revision;
	const char *source;
	const char *batch;
	const char *mode;
	int64_t started; /* as the batch says */
	int64_t loaded;
	int64_t duration;
	const char *outcome;
	const char *counts;    /* a JSON object */
	const char *offset;    /* a JSON value */
	int64_t undoes;        /* an undo has the source and mode of the load that it takes back */
	const char *principal; /* NULL for the store's user */

	/* These are only read. */
	int64_t row; /* the last that its revision wrote */
	int64_t undone_by;
	enum status status; /* of a failure, which has no revision */
	const char *message;
};

typedef VEC(struct load_entry) load_entries;

/* Call it last in a revision. */
int loads_add(struct revision *r, const struct load_entry *entry, struct error *e);
/* Notes why the entry's batch was not loaded, unless the store cannot be written at once. */
void loads_add_failure(struct store *s, const struct load_entry *entry, const struct error *why);

/* Texts are in the store's arena. Where there is no such load, `revision` is 0. */
int loads_find(struct store *s, int64_t revision, struct load_entry *entry, struct error *e);
/* The newest load that was made at or before that time. */
int loads_find_at(struct store *s, int64_t time, struct load_entry *entry, struct error *e);
/* These append the newest, first. A NULL source means any. */
int loads_list(
    struct store *s, const char *source, int64_t limit, load_entries *found, struct error *e);
int loads_list_failures(
    struct store *s, const char *source, int64_t limit, load_entries *found, struct error *e);
/* Those that stand, and are no undo, from that time on. */
int loads_list_since(
    struct store *s, const char *source, int64_t time, load_entries *found, struct error *e);
/* Those that stand, of any source. A filter's suffix on the id, as in ID+parse, is optional. */
int loads_list_by_batch(struct store *s, const char *batch, load_entries *found, struct error *e);
/* Adds the source of each load and each failure. */
int loads_list_sources(struct store *s, struct keyset *sources, struct error *e);

/* Each finds the newest load that fits, and has not been undone. */
int loads_find_batch(struct store *s, const char *source, const char *batch,
    struct load_entry *entry, struct error *e);
int loads_find_started(
    struct store *s, const char *source, struct load_entry *entry, struct error *e);
/* One that read all that was new in the source; `is_clean` if it met no problem either. */
int loads_find_whole(
    struct store *s, const char *source, bool is_clean, struct load_entry *entry, struct error *e);

/*
 * Finds the offset of the source's newest load that has one, as JSON text in the store's arena, or
 * NULL. Events are read apart from the source itself, so their loads have an offset of their own.
 */
int loads_find_offset(
    struct store *s, const char *source, bool of_events, const char **offset, struct error *e);
/* The offsets of its loads of events, from the newest, as rows of one column; or NULL with e set.
 */
struct db_rows *loads_list_event_offsets(struct store *s, const char *source, struct error *e);
/* Appends, from the newest, the undos since the source last moved that offset on. */
int loads_list_rewinds(
    struct store *s, const char *source, bool of_events, load_entries *undos, struct error *e);
/*
 * Finds the earliest load that has been undone since that load's source last moved its offset on,
 * and the load itself if none is earlier. If it is an undo, what it undid does not count.
 */
int loads_find_rewound(
    struct store *s, const struct load_entry *load, int64_t *revision, struct error *e);

/*
 * A stamp is a hash of all the changes that a writer has made, in order, and 0 before the first.
 * A diff carries the stamps that it was made against. All zeroes is an empty set.
 */
struct stamps {
	struct keyset writers;
	VEC(struct stamp {
		int64_t row;
		uint64_t value;
	})
	of;
};

int stamps_read(struct stamps *stamps, struct store *s, struct error *e);
uint64_t stamps_get(const struct stamps *stamps, const char *writer);
/* Stores the writer's next stamp. Call it at most once for a writer in a revision. */
int stamps_advance(const struct stamps *stamps, struct revision *r, const char *writer,
    uint64_t changes, struct error *e);
void stamps_free(struct stamps *stamps);

#endif
