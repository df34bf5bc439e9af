/* What a shell script needs to run the registry's sources, and cannot do alone. */
#include <sys/stat.h>
#include <unistd.h>

#include "admin/prune.h"
#include "admin/turns.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "store/loads.h"
#include "subcommands.h"

/* A source is pulled after those whose entities it may name. */
enum stage {
	STAGE_TABLES,
	STAGE_JOBS,
	STAGE_REMARKS,
	STAGES,
};

struct schedule {
	struct settings settings;
	int64_t audit_every;
	struct output out;
};

static bool
is_audit_due(struct schedule *s, const char *lock)
{
	struct stat mark;

	if (s->audit_every == RETAIN_FOREVER)
		return false;
	return stat(arena_printf(&s->settings.arena, "%s.audited", lock), &mark) < 0 ||
	    timestamp_now() - mark.st_mtime * TIMESTAMP_SECOND >= s->audit_every;
}

static bool
is_of_kind(const struct schedule *s, const char *source, const char *kind)
{
	const char *registered = registry_text(&s->settings.registry, source, "kind");

	return registered && text_equal(registered, kind);
}

static enum stage
stage_of(const struct schedule *s, const char *source)
{
	static const char *const users_of_tables[] = {
	    "airflow", "datax", "dolphinscheduler", "superset"};

	if (is_of_kind(s, source, "csv") || is_of_kind(s, source, "querylog"))
		return STAGE_REMARKS;
	for (size_t i = 0; i < COUNT_OF(users_of_tables); i++)
		if (is_of_kind(s, source, users_of_tables[i]))
			return STAGE_JOBS;
	return registry_text(&s->settings.registry, source, "default_source") ? STAGE_JOBS
									      : STAGE_TABLES;
}

static void
put_step(struct schedule *s, const char *step, const char *source, const char *operand)
{
	buf_printf(&s->out.text, "%s\t%s\t%s", step, source, operand);
	output_end_line(&s->out);
}

static int
put_source(struct schedule *s, const char *source, bool is_asked, struct error *e)
{
	const char *location = registry_text(&s->settings.registry, source, "location");
	const char *events = registry_text(&s->settings.registry, source, "events");

	if (!location && !events && !is_asked)
		return 0;
	if (!location && !events)
		return error_set(e, E_USAGE,
		    "the registry has no \"location\" or \"events\" for \"%s\"", source);
	/* It would stand on a command line. */
	if (events && strstr(events, "://") && strpbrk(events, "@?"))
		return error_set(e, E_USAGE,
		    "the \"events\" of \"%s\" may hold no login and no settings", source);
	if (strpbrk(source, "\t\n") || (events && strpbrk(events, "\t\n")))
		return error_set(
		    e, E_INPUT, "source \"%s\": a tab or a line break cannot be listed", source);
	const char *lock = turn_path(&s->settings, source, e);

	if (!lock)
		return -1;
	put_step(s, "lock", source, lock);
	if (location)
		put_step(s, "pull", source, "-");
	if (events)
		put_step(s, "events", source, events);
	/* A feed has no listing to compare the store with. */
	if (location && !is_of_kind(s, source, MODE_EVENTS) && is_audit_due(s, lock))
		put_step(s, "audit", source, arena_printf(&s->settings.arena, "%s.audited", lock));
	return 0;
}

static int
put_schedule(struct schedule *s, char **names, struct error *e)
{
	const struct registry *registry = &s->settings.registry;

	if (!registry->path)
		return error_set(
		    e, E_USAGE, "no registry is named: use --sources or $META_SOURCES");
	for (char **name = names; *name; name++)
		if (put_source(s, *name, true, e) < 0)
			return -1;
	for (enum stage stage = 0; stage < STAGES; stage++)
		JSON_EACH(entry, names[0] ? NULL : registry->entries)
			if (stage_of(s, entry->key) == stage &&
			    put_source(s, entry->key, false, e) < 0)
				return -1;
	const char *lock = turn_path(&s->settings, "", e);

	if (!lock)
		return -1;
	put_step(s, "finish", "-", lock);
	return 0;
}

int
run_sources(const char *name, char **argv)
{
	struct schedule s = {0};
	const char *audit_every = "1d";
	const struct opt opts[] = {
	    OPT_TEXT("audit-every", "AGE", &audit_every, "how often a source is audited (1d)"),
	    OPT_STORE(&s.settings),
	    OPT_SOURCES(&s.settings),
	    OPT_END,
	};
	char **names = opt_parse(argv, opts,
	    "meta-admin sources [OPTION...] [SOURCE...]\n\n"
	    "Lists the steps of meta-sync: on each line a step, a source and an operand.");
	struct error e;

	(void)name;
	s.audit_every = parse_age("audit-every", audit_every);
	int result = settings_load(&s.settings, &e) < 0 ? -1 : put_schedule(&s, names, &e);

	return settings_finish(&s.settings, output_close(&s.out, result, &e), &e);
}

int
run_lock(const char *name, char **argv)
{
	long wait = 0;
	const struct opt opts[] = {
	    OPT_COUNT("wait", "SECONDS", &wait, "wait this long for the lock (0)"),
	    OPT_END,
	};
	char **operands = opt_parse(argv, opts,
	    "meta-admin lock [--wait SECONDS] <&DESCRIPTOR\n\n"
	    "Locks a file that the shell has open, until the shell closes it.");
	struct error e;

	if (operands[0])
		opt_fail("%s takes no operand", name);
	return turn_take(STDIN_FILENO, wait, &e) < 0 ? error_report(&e) : 0;
}
