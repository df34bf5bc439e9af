/* The subcommands that read a store. */
#include "admin/status.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "render/status.h"
#include "store/access.h"
#include "subcommands.h"

enum {
	AS_NDJSON,
	AS_TABLE,
	AS_PROMETHEUS,
	DEFAULT_LOADS = 20,
};

/* Keeps the sources that are named, if any are. */
static int
choose_sources(freshness_list *sources, char **names, struct error *e)
{
	strings wanted = {0};
	strings kept = {0};
	int result = 0;

	if (!names[0])
		return 0;
	for (char **name = names; *name; name++)
		VEC_PUSH(&wanted, *name);
	VEC_EACH(f, sources) {
		if (!strings_contain(&wanted, f->source))
			continue;
		sources->items[kept.count] = *f;
		VEC_PUSH(&kept, f->source);
	}
	sources->count = kept.count;
	VEC_EACH(name, &wanted)
		if (!strings_contain(&kept, *name))
			result = error_set(e, E_INPUT,
			    "the source \"%s\" is neither loaded nor registered", *name);
	VEC_FREE(&wanted);
	VEC_FREE(&kept);
	return result;
}

static bool
needs_attention(const freshness_list *sources)
{
	VEC_EACH(f, sources)
		if (!text_equal(status_state(f), "ok") && !text_equal(status_state(f), "idle"))
			return true;
	return false;
}

static void
write_status(struct output *out, int format, const freshness_list *sources, int64_t revision)
{
	int64_t now = timestamp_now();

	if (format == AS_PROMETHEUS)
		status_put_metrics(out, sources, revision);
	else if (format == AS_TABLE)
		render_status(out, sources, now);
	else
		VEC_EACH(f, sources)
			status_put_record(out, f, now);
}

int
run_status(const char *name, char **argv)
{
	static const char *const formats[] = {"ndjson", "table", "prometheus", NULL};
	struct settings settings = {0};
	const char *format_name = formats[0];
	bool exit_code = false;
	const struct opt opts[] = {
	    OPT_TEXT("format", "FORMAT", &format_name, "ndjson, table or prometheus"),
	    OPT_FLAG("exit-code", &exit_code, "exit 1 if a source needs attention"),
	    OPT_STORE(&settings),
	    OPT_SOURCES(&settings),
	    OPT_END,
	};
	char **names = opt_parse(argv, opts,
	    "meta-admin status [OPTION...] [SOURCE...]\n\n"
	    "Says when each source was last loaded, how that went, and whether it is overdue.");
	int format = opt_choose("format", format_name, formats);
	struct store store = {0};
	freshness_list sources = {0};
	struct output out = {0};
	struct error e;
	int result = -1;

	(void)name;
	if (settings_load(&settings, &e) == 0 &&
	    store_open(&store, &settings, settings.registry.path ? STORE_READ_OR_EMPTY : STORE_READ,
		&e) == 0 &&
	    freshness_read(&store, &settings.registry, timestamp_now(), &sources, &e) == 0 &&
	    choose_sources(&sources, names, &e) == 0) {
		write_status(&out, format, &sources, store.revision);
		result = exit_code && needs_attention(&sources) ? E_FINDINGS : 0;
	}
	VEC_FREE(&sources);
	store_close(&store);
	return settings_finish(&settings, output_close(&out, result, &e), &e);
}

int
run_log(const char *name, char **argv)
{
	static const char *const formats[] = {"ndjson", "table", NULL};
	struct settings settings = {0};
	const char *format_name = formats[0];
	long limit = DEFAULT_LOADS;
	const struct opt opts[] = {
	    OPT_TEXT("format", "FORMAT", &format_name, "ndjson or table"),
	    OPT_COUNT("limit", "N", &limit, "list this many (20), or all for 0"),
	    OPT_STORE(&settings),
	    OPT_END,
	};
	char **source = opt_parse(argv, opts,
	    "meta-admin log [OPTION...] [SOURCE]\n\n"
	    "Lists the loads, and those that failed, newest first.");
	int format = opt_choose("format", format_name, formats);
	struct store store = {0};
	load_entries loads = {0};
	struct output out = {0};
	struct error e;
	int result = -1;

	if (source[0] && source[1])
		opt_fail("%s takes at most one source", name);
	if (settings_load(&settings, &e) == 0 &&
	    store_open(&store, &settings, STORE_READ, &e) == 0 &&
	    store_need_whole(&store, "read the log", &e) == 0)
		result = log_read(&store, source[0], limit ? limit : INT32_MAX, &loads, &e);
	if (result == 0 && source[0] && loads.count == 0)
		notice("the log has no load of \"%s\": meta-admin status lists the sources",
		    source[0]);
	if (result == 0 && format == AS_TABLE)
		render_log(&out, &loads);
	else if (result == 0)
		VEC_EACH(entry, &loads)
			log_put_record(&out, entry);
	VEC_FREE(&loads);
	store_close(&store);
	return settings_finish(&settings, output_close(&out, result, &e), &e);
}
