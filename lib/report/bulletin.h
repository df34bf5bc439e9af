/* Writes a report: its rows, or their totals by owner or department, in any of the formats. */
#ifndef REPORT_BULLETIN_H
#define REPORT_BULLETIN_H

#include "model/batch.h"
#include "render/table.h"
#include "report/estate.h"

enum bulletin_format {
	BULLETIN_NDJSON,
	BULLETIN_TABLE,
	BULLETIN_CSV,
	BULLETIN_HTML,
};

enum bulletin_key {
	BULLETIN_BY_OWNER,
	BULLETIN_BY_DEPARTMENT,
	BULLETIN_BY_ROW,
};

/* What all reports are asked. */
struct bulletin_options {
	enum bulletin_format format;
	enum bulletin_key by;
	strings owners; /* a row must have one of each list that is not empty */
	strings departments;
	strings where;
	strings codes;
	long limit;  /* -1 for none */
	int64_t now; /* 0 for the newest time in the data */
};

/* What one report's rows hold. The lists end with NULL. */
struct bulletin_form {
	const char *name;
	const char *if_empty; /* why it may have no rows */
	const char *title;
	const char *const *codes;   /* the worst first */
	const char *const *shown;   /* the members in a table or a page */
	const char *const *details; /* those that CSV adds, and that a page shows on request */
	const char *const *sums; /* those that are added up, the first of which orders the totals */
	const char *mean; /* NULL, or one averaged over the first code, to order them instead */
};

/* Set the first four, and leave the rest zero. */
struct bulletin {
	const struct bulletin_options *options;
	const struct bulletin_form *form;
	struct estate *estate;
	struct output *out;

	struct buf facts; /* an open object, for the members that the report adds to its summary */
	struct batch_writer batch;
	struct table table;
	bool *is_chosen; /* by asset */
	struct buf row;
	uint32_t row_asset;
	const char *row_code;
	bool is_of_part; /* so it has no figures to add up */
	int64_t written;
	struct keyset group_names;
	VEC(struct bulletin_total *) groups;
	struct bulletin_total *total;
	struct arena arena;
	struct arena scratch; /* for one row */
};

/* Comes before the estate is opened, so that a failure leaves a batch that is not whole. */
int bulletin_begin(struct bulletin *b, struct error *e);
/* Comes after that, and before the first row. */
int bulletin_choose(struct bulletin *b, struct error *e);
bool bulletin_wants(const struct bulletin *b, uint32_t asset, const char *code);
/* Opens a row about an asset, or a part of it, with one of the form's own `codes`, and returns the
 * buffer for its other members. */
struct buf *bulletin_open_row(
    struct bulletin *b, uint32_t asset, const char *part, const char *code);
/* Ends it with the evidence, in words. A row that is not wanted is dropped. */
void bulletin_close_row(struct bulletin *b, const char *format, ...) ERROR_FORMAT(2);
void bulletin_end(struct bulletin *b);
void bulletin_free(struct bulletin *b);

/* These write a member of the open row. Hidden assets are left out, and an empty list too. */
void bulletin_put_asset(struct bulletin *b, const char *key, uint32_t asset);
/* It settles the list, and writes the first BULLETIN_MOST_LISTED. */
void bulletin_put_assets(struct bulletin *b, const char *key, asset_list *assets);
void bulletin_put_rounded(struct buf *out, const char *key, double number, int decimals);

#define BULLETIN_MOST_LISTED 50

/* For messages, valid until the row is closed: "1.5 GiB" and "1h 05m". */
const char *bulletin_spell_bytes(struct bulletin *b, double bytes);
const char *bulletin_spell_seconds(struct bulletin *b, double seconds);

#endif
