#include "base/subcommand.h"

#include "base/buf.h"
#include "base/opt.h"
#include "base/text.h"

static _Noreturn void
explain_usage(const char *command, const struct subcommand *table, char **argv)
{
	static struct buf usage;
	static strings names;
	const struct opt no_opts[] = {OPT_END};

	buf_printf(&usage, "%s SUBCOMMAND [OPTION...] [OPERAND...]\n", command);
	buf_add_text(&usage, "Each subcommand has a --help of its own.\n");
	for (; table->name; table++) {
		VEC_PUSH(&names, table->name);
		buf_printf(&usage, "\n  %-24s %s", table->name, table->help);
	}
	VEC_PUSH(&names, NULL);
	/* A mistyped subcommand is the fault to name, and not the options after it. */
	if (!argv[1] || argv[1][0] == '-')
		opt_parse(argv, no_opts, buf_text(&usage));
	opt_choose("subcommand", argv[1], names.items);
	exit(E_USAGE);
}

int
subcommand_run(const char *command, const struct subcommand *table, int argc, char **argv)
{
	/* Options may come before the subcommand. */
	int last = argc > 1 && argv[1][0] != '-' ? 1 : argc - 1;

	for (int at = 1; at <= last; at++) {
		for (const struct subcommand *known = table; known->name; known++) {
			if (!text_equal(argv[at], known->name))
				continue;
			memmove(argv + at, argv + at + 1, (size_t)(argc - at) * sizeof *argv);
			opt_enter_subcommand(known->name);
			return known->run(known->name, argv);
		}
	}
	explain_usage(command, table, argv);
}
