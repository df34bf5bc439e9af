/* A command's arguments. Options and operands come in any order, and `--` ends the options. */
#ifndef BASE_OPT_H
#define BASE_OPT_H

#include <stdbool.h>

#include "base/error.h"
#include "base/mem.h"

enum opt_kind {
	OPT_KIND_FLAG,
	OPT_KIND_TEXT,
	OPT_KIND_LIST,
	OPT_KIND_COUNT,
	OPT_KIND_NUMBER,
};

struct opt {
	const char *name; /* without the dashes */
	enum opt_kind kind;
	const char *value_name;
	const char *help;
	union {
		bool *flag;
		const char **text;
		strings *list; /* the option may be repeated */
		long *count;   /* a whole number, 0 or more */
		double *number;
	} to;
};

/* clang-format off */
#define OPT_FLAG(name, to, help) {name, OPT_KIND_FLAG, NULL, help, {.flag = (to)}}
#define OPT_TEXT(name, value, to, help) {name, OPT_KIND_TEXT, value, help, {.text = (to)}}
#define OPT_LIST(name, value, to, help) {name, OPT_KIND_LIST, value, help, {.list = (to)}}
#define OPT_COUNT(name, value, to, help) {name, OPT_KIND_COUNT, value, help, {.count = (to)}}
#define OPT_NUMBER(name, value, to, help) {name, OPT_KIND_NUMBER, value, help, {.number = (to)}}
#define OPT_END {0}
/* clang-format on */

/*
 * Sets the options and returns the operands, which end with NULL. `usage` is the text of --help
 * above the options. Exits on --help, --version and a mistake.
 */
char **opt_parse(char **argv, const struct opt *opts, const char *usage);
/* Returns the index of `word` in `choices`, which end with NULL; else exits, naming them. */
int opt_choose(const char *what, const char *word, const char *const *choices);
/* From here on, a mistake points to the --help of this subcommand. */
void opt_enter_subcommand(const char *name);
/* Prints a mistake in the arguments, and exits. */
_Noreturn void opt_fail(const char *format, ...) ERROR_FORMAT(1);

#endif
