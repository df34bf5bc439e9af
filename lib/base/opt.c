#include "base/opt.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/secret.h"
#include "base/text.h"

static const struct opt standard_opts[] = {
    OPT_FLAG("help", NULL, "show this text"),
    OPT_FLAG("version", NULL, "show the version"),
    OPT_END,
};

static const char *subcommand;

void
opt_enter_subcommand(const char *name)
{
	subcommand = name;
}

void
opt_fail(const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	notice("%s", message);
	notice("see \"%s%s%s --help\"", program_invocation_short_name, subcommand ? " " : "",
	    subcommand ? subcommand : "");
	exit(E_USAGE);
}

static void
print_opts(const struct opt *opts)
{
	for (; opts->name; opts++) {
		char spelling[64];

		snprintf(spelling, sizeof spelling, "--%s %s", opts->name,
		    opts->value_name ? opts->value_name : "");
		printf("  %-24s %s\n", spelling, opts->help);
	}
}

static _Noreturn void
exit_after_printing(void)
{
	if (fflush(stdout) == 0)
		exit(E_OK);
	notice("cannot write standard output: %s", strerror(errno));
	exit(E_WRITE);
}

static void
answer_standard_opts(const char *word, const struct opt *opts, const char *usage)
{
	if (text_equal(word, "--version")) {
		printf("%s (metapipe) %s\n", program_invocation_short_name, METAPIPE_VERSION);
		exit_after_printing();
	}
	if (text_equal(word, "--help") || text_equal(word, "-h")) {
		printf("usage: %s\n\n", usage);
		print_opts(opts);
		print_opts(standard_opts);
		exit_after_printing();
	}
}

static const struct opt *
find_opt(const char *word, const struct opt *opts)
{
	char spelling[128];

	/* The value is left out of messages: it may be a password. */
	snprintf(spelling, sizeof spelling, "%.*s", (int)strcspn(word, "="), word);
	size_t dashes = strspn(spelling, "-");
	struct suggestion nearest = {.typed = spelling + dashes};

	for (; opts->name; opts++) {
		if (dashes == 2 && text_equal(nearest.typed, opts->name))
			return opts;
		suggestion_offer(&nearest, opts->name);
	}
	for (opts = standard_opts; opts->name; opts++)
		suggestion_offer(&nearest, opts->name);
	/* MySQL's client takes a password so. */
	if (!nearest.best && text_starts(spelling, "-p"))
		spelling[strlen("-p")] = '\0';
	if (nearest.best)
		opt_fail("unknown option \"%s\"; did you mean --%s?", spelling, nearest.best);
	opt_fail("unknown option \"%s\"", spelling);
}

static void
set_value(const struct opt *opt, const char *value)
{
	char *end = NULL;

	errno = 0;
	switch (opt->kind) {
	case OPT_KIND_FLAG:
		opt_fail("--%s takes no value", opt->name);
	case OPT_KIND_TEXT:
		*opt->to.text = value;
		break;
	case OPT_KIND_LIST:
		VEC_PUSH(opt->to.list, value);
		break;
	case OPT_KIND_COUNT:
		*opt->to.count = strtol(value, &end, 10);
		if (errno || *end || *opt->to.count < 0)
			opt_fail("--%s takes a whole number, not \"%s\"", opt->name, value);
		break;
	case OPT_KIND_NUMBER:
		*opt->to.number = strtod(value, &end);
		if (*end || !isfinite(*opt->to.number))
			opt_fail("--%s takes a number, not \"%s\"", opt->name, value);
		break;
	}
}

/* Returns how many words after the option's own it took. */
static int
take_opt(char *const *words, const struct opt *opts)
{
	const struct opt *opt = find_opt(words[0], opts);
	const char *equals = strchr(words[0], '=');
	const char *value = equals ? equals + 1 : words[1];

	if (opt->kind == OPT_KIND_FLAG && !equals) {
		*opt->to.flag = true;
		return 0;
	}
	if (opt->kind != OPT_KIND_FLAG && (!value || !*value))
		opt_fail("--%s needs a value", opt->name);
	set_value(opt, value);
	return equals ? 0 : 1;
}

/* Moves each argument that holds a secret out of the memory that ps(1) shows. */
static void
hide_secrets(char **argv)
{
	static struct arena copies;
	struct buf masked = {0};

	for (; *argv; argv++) {
		char *shown = *argv;
		size_t len = strlen(shown);

		buf_clear(&masked);
		secret_mask(&masked, shown, len);
		if (text_equal(buf_text(&masked), shown))
			continue;
		*argv = arena_copy(&copies, shown, len);
		memset(shown, 0, len);
		memcpy(shown, masked.data, masked.len < len ? masked.len : len);
	}
	buf_free(&masked);
}

static void
prepare_process(void)
{
	/* Globs match characters of UTF-8, whatever locale cron gives. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* A closed pipe ends the command quietly; a file size limit is an error like a full disk.
	 */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);
}

char **
opt_parse(char **argv, const struct opt *opts, const char *usage)
{
	char **operands = argv + 1;
	size_t count = 0;
	bool options_ended = false;

	prepare_process();
	hide_secrets(argv + 1);
	for (char **word = argv + 1; *word; word++) {
		if (options_ended || (*word)[0] != '-' || !(*word)[1]) {
			operands[count++] = *word;
		} else if (text_equal(*word, "--")) {
			options_ended = true;
		} else {
			answer_standard_opts(*word, opts, usage);
			word += take_opt(word, opts);
		}
	}
	operands[count] = NULL;
	return operands;
}

int
opt_choose(const char *what, const char *word, const char *const *choices)
{
	char listed[512] = "";

	for (int i = 0; choices[i]; i++) {
		size_t len = strlen(listed);

		if (word && text_equal(word, choices[i]))
			return i;
		snprintf(listed + len, sizeof listed - len, "%s%s", i ? ", " : "", choices[i]);
	}
	if (!word)
		opt_fail("missing %s: one of %s", what, listed);
	opt_fail("unknown %s \"%s\": it is one of %s", what, word, listed);
}
