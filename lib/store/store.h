/*
 * A handle on a store, pinned to one published revision. Rows are never changed, only closed: each
 * has the revisions from and to which it held. So a reader needs no lock, and sees nothing of a
 * load that is under way. metapipe-internals(7) describes the tables.
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "io/db.h"
#include "model/settings.h"

/* The `rev_to` of a row that still holds. */
#define REVISION_OPEN INT64_C(2147483647)
#define STORE_DEFAULT_WAIT 30

enum store_mode {
	STORE_READ,          /* a missing store is an error */
	STORE_READ_OR_EMPTY, /* a missing store reads as an empty one */
	STORE_AMEND,         /* as STORE_READ, but `wait` stays as it is set */
	STORE_WRITE,         /* a missing store is made */
};

struct store {
	struct db *db;
	const struct store_driver *driver;
	const char *shown;     /* its place without a password, for messages */
	const char *path;      /* of its SQLite file, or NULL */
	const char *lock_name; /* on a server */
	long wait;             /* seconds to wait for another writer; set it before store_open */
	bool is_missing;       /* it reads as empty only by STORE_READ_OR_EMPTY */
	bool is_locked;
	bool
	    has_twins; /* it has ever held a `same_as`; until then, readers need not look for one */
	int64_t revision;
	int64_t horizon;    /* history is pruned: no revision before this one can be read */
	int64_t last_row;   /* all tables draw the ids of their rows from one sequence */
	int64_t restored;   /* a hash of the history that it was made from, or 0 */
	struct error *late; /* as in struct settings; NULL for a writer */

	/* store/access.h tells of these. */
	const char *tenant;    /* or NULL */
	const char *principal; /* NULL until store_principal is asked */
	const char *as;        /* as in struct settings */
	bool checks_grants;
	bool is_screened;      /* reads leave out what `rights` hide */
	struct rights *rights; /* NULL if everything is allowed */

	struct arena arena;
};

/* Call store_close even after a failure. */
int store_open(
    struct store *s, const struct settings *settings, enum store_mode mode, struct error *e);
/* Opens an empty store that is gone once closed. */
int store_open_scratch(struct store *s, struct error *e);
/* Fails if a prune has meanwhile passed the pinned revision, so that rows may have been missed. */
int store_check_spared(struct store *s, struct error *e);
/* For a reader it makes that check, whose failure becomes the command's: see struct settings. */
void store_close(struct store *s);

/* For a reader that passes over rows once: a small cache is reused, and a large one only grows. */
int store_expect_one_pass(struct store *s, struct error *e);
/* The same, to a size of the caller's. */
int store_limit_cache(struct store *s, int kibibytes, struct error *e);

/* Becomes the one writer, clears away what a dead one left, and pins the newest revision. */
int store_lock(struct store *s, struct error *e);
/* Ends that. Unless `result` is -1, what was written is durable. Returns `result`, or -1. */
int store_unlock(struct store *s, int result, struct error *e);

/* For lib/store. These put the store's name before the database's message. */
int store_fail(const struct store *s, struct error *e);
int store_exec(struct store *s, const struct statement *statement, struct error *e);
struct db_rows *store_query(struct store *s, const struct statement *statement, struct error *e);
/* Takes NULL, which gives -1. */
int store_next(struct store *s, struct db_rows *rows, struct error *e);
/* Appends " FROM table", read through that index unless it is NULL. */
void store_add_from(
    const struct store *s, struct statement *statement, const char *table, const char *index);
/* Appends the condition that a row holds at the pinned revision. */
void store_add_holds(const struct store *s, struct statement *statement);
/*
 * Appends " AND" and the condition that a column extends `prefix`, which is empty or ends in ASCII,
 * and comes after `after` unless that is NULL.
 */
void store_add_prefix(
    struct statement *statement, const char *column, const char *prefix, const char *after);

typedef VEC(int64_t) id_list;

/* Sorts the list, and drops repeats. */
void id_list_sort(id_list *ids);
/* Appends a test for as many ids from *next on as one statement takes, and moves *next. */
void store_add_ids(struct statement *statement, const id_list *ids, size_t *next);
/* Appends the first column of each row. */
int store_query_ids(
    struct store *s, const struct statement *statement, id_list *ids, struct error *e);

#define STORE_MOST_IDS 900

#endif
