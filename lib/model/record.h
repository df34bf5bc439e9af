/* Reads records from files, and holds them to the framing of batches. */
#ifndef MODEL_RECORD_H
#define MODEL_RECORD_H

#include "base/mem.h"
#include "io/input.h"

#define RECORD_FORMAT 1
/* The mode of a batch that holds a whole store, with its past. */
#define MODE_HISTORY "history"

enum record_kind {
	RECORD_BEGIN,
	RECORD_END,
	RECORD_ASPECT,
	RECORD_RELATION,
	RECORD_ENTITY,
	RECORD_SCOPE,
	RECORD_PROBLEM,
	RECORD_SUMMARY,
	RECORD_GRANTS,
	RECORD_OTHER, /* another kind, or none */
	RECORD_BARE,  /* a line that is not JSON, where `allow_bare` lets it through */
};

/* Set `paths` and any options, and leave the rest zero. */
struct record_reader {
	char *const *paths; /* ends with NULL; none means standard input */
	const char *shown;  /* in messages, in place of the path; or NULL */
	bool allow_bare;
	bool allow_empty;
	bool allow_miscount;
	bool allow_history;

	/* The current record, valid until the next. */
	enum record_kind kind;
	struct json *record;
	struct arena arena;
	struct input input;
	bool in_batch;
	bool is_history;   /* the last `begin` has MODE_HISTORY */
	int64_t count;     /* of the batch's records so far */
	bool is_misframed; /* the failure was for want of a `begin` or an `end` */

	size_t opened;
	bool file_has_records;
	long begin_line;
	struct buf last_problem;
};

/*
 * Returns 1, 0 at the end of the last file, or -1 with e set. An empty file is an error, and so is
 * a batch that is miscounted or does not end in its file.
 */
int record_next(struct record_reader *r, struct error *e);
void record_reader_close(struct record_reader *r);

enum record_kind record_kind_of(const struct json *record);
/* The member's text, which must not be empty or hold a NUL. If it is absent or null, NULL. */
int record_text(const struct json *record, const char *key, const char **text, struct error *e);
/* The same for a member that must be there. */
int record_need_text(
    const struct json *record, const char *key, const char **text, struct error *e);
/* The same for the name of a source or an aspect, or a batch's id, which are short. */
int record_word(const struct json *record, const char *key, const char **text, struct error *e);
/* Appends the strings of a list, or the one string, as copies in the arena. */
int record_strings(struct arena *arena, const struct json *record, const char *key, strings *list,
    struct error *e);

#endif
