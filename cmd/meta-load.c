#include "sync/guard.h"
#include "sync/history_load.h"

static const char usage[] =
    "meta-load [OPTION...] [FILE...]\n"
    "Applies a pull, a diff, plain records or a history to the store, and prints a summary.";

/* A pull that fails leaves a batch with no end, which is all that the store hears of it. */
static void
note_bad_input(struct load *load, const struct settings *settings, const struct intake *in,
    const struct error *why)
{
	const struct unit *broken = intake_broken_batch(in);
	struct error no_store;

	if (broken && store_open(load->store, settings, STORE_READ, &no_store) == 0)
		load_note_failure(load, broken, why);
}

/* The input is read to its end first, so no lock is held while an earlier command works. */
static int
run(struct load *load, const struct settings *settings, char *const *paths, struct error *e)
{
	struct history_intake history = {0};
	struct intake in = {.history = &history};
	int result = intake_read(&in, paths, load->registry, e);

	if (result < 0)
		note_bad_input(load, settings, &in, e);
	else
		result = store_open(
		    load->store, settings, load->dry_run ? STORE_READ_OR_EMPTY : STORE_WRITE, e);
	if (result == 0)
		result = history.unit ? history_load(load, &history, e) : load_all(load, &in, e);
	history_intake_free(&history);
	intake_free(&in);
	if (result == 0 && (load->counts.problems || load->counts.held))
		return E_PARTIAL;
	return result;
}

int
main(int argc, char *argv[])
{
	struct settings settings = {0};
	struct store store = {.wait = STORE_DEFAULT_WAIT};
	struct load load = {
	    .store = &store, .registry = &settings.registry, .max_delete = GUARD_DEFAULT_PERCENT};
	const struct opt opts[] = {
	    OPT_FLAG("dry-run", &load.dry_run, "count the changes, and make none"),
	    OPT_FLAG("force", &load.force, "make deletions however many they are"),
	    OPT_NUMBER("max-delete", "PERCENT", &load.max_delete,
		"hold back more deletions than this (20)"),
	    OPT_COUNT("wait", "SECONDS", &store.wait, "wait this long for another load (30)"),
	    OPT_STORE(&settings),
	    OPT_SOURCES(&settings),
	    OPT_END,
	};
	char **paths = opt_parse(argv, opts, usage);
	struct output out = {0};
	struct error e;

	(void)argc;
	if (load.max_delete < 0 || load.max_delete > 100)
		opt_fail("--max-delete takes a percentage, from 0 to 100");
	int result = settings_load(&settings, &e) < 0 ? -1 : run(&load, &settings, paths, &e);

	if (load.units)
		load_write_summary(&load, &out);
	store_close(&store);
	return settings_finish(&settings, output_close(&out, result, &e), &e);
}
