/* The rules of governance that are in force, as meta-check-rules(1) describes their files. */
#ifndef CHECK_RULEBOOK_H
#define CHECK_RULEBOOK_H

#include "query/query.h"

#define RULEBOOK_MAX_RULES 10000
#define RULEBOOK_MAX_CONDITION (1 << 20) /* bytes, with its definitions put in */
#define RULEBOOK_MAX_NESTING 20          /* of definitions */

enum severity {
	SEVERITY_OFF,
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_ERROR,
	SEVERITIES,
};

/* In the order of the enum, and ending with NULL. */
extern const char *const severity_names[];

/* A message is text, and places for values. */
struct message_piece {
	enum piece_kind {
		PIECE_TEXT,
		PIECE_PATH,
		PIECE_RELATED,
		PIECE_LEVEL,
		PIECE_FROM_LEVEL,
	} kind;
	const char *text;
	struct path path;
};

struct rule {
	const char *code;
	enum severity severity;
	const char *hint; /* or NULL */
	bool is_of_downgrades;
	const struct condition *own_condition; /* or NULL */
	struct query query;                    /* the same, within what the user has narrowed to */
	VEC(struct message_piece) message;
};

/* All zeroes is empty. */
struct rulebook {
	const char *encoding; /* of spreadsheets; NULL for UTF-8 */
	struct json *definitions;
	VEC(struct written_rule {
		struct json *fields;
		const char *place; /* for messages */
	})
	written;
	VEC(struct rule) rules; /* after rulebook_prepare: those that are not off */
	strings narrowing;      /* likewise: its `where`, with the definitions put in */
	struct arena arena;
};

/* Reads the built-in definitions, and perhaps the built-in rules. Call it first. */
int rulebook_begin(struct rulebook *b, bool with_defaults, struct error *e);
/* Adds a file's. The fields of a rule whose code is there already replace that rule's. */
int rulebook_read(struct rulebook *b, const char *path, struct error *e);
/* Checks them all. `where` narrows every rule. The dictionary must be loaded. */
int rulebook_prepare(struct rulebook *b, const strings *where, struct error *e);
/* Writes them as a file of rules, on one line. */
void rulebook_write(const struct rulebook *b, struct output *out);
void rulebook_free(struct rulebook *b);

#endif
