#include "check/rules.h"
#include "base/text.h"
#include "render/table.h"
#include "subcommands.h"

static const char usage[] =
    "meta-check rules [OPTION...] [FILE...]\n\n"
    "Finds what breaks the rules in the files, or with none the default rules.";

enum findings_format {
	AS_NDJSON,
	AS_TABLE,
	AS_CSV,
};

struct job {
	struct settings settings;
	struct rules_check check;
	strings where;
	strings known;
	const char *levels;
	bool with_defaults;
	bool lists;
	enum findings_format format;
};

static int
prepare(struct job *job, char **files, struct error *e)
{
	struct rules_check *check = &job->check;

	if (job->levels && level_order_parse(&check->levels, job->levels, e) < 0)
		return error_wrap(e, "--levels");
	if (settings_load(&job->settings, e) < 0 ||
	    rulebook_begin(&check->book, job->with_defaults || !*files, e) < 0)
		return -1;
	for (; *files; files++)
		if (rulebook_read(&check->book, *files, e) < 0)
			return -1;
	VEC_EACH(path, &job->known)
		if (known_findings_read(&check->known, *path, e) < 0)
			return -1;
	return rulebook_prepare(&check->book, &job->where, e);
}

static void
add_row(void *table, const char *record)
{
	if (text_starts(record, "{\"kind\":\"finding\""))
		table_add(table, record);
}

static int
check_as_table(struct job *job, struct crew *crew, struct output *out, struct error *e)
{
	static const char *const columns[] = {"severity", "code", "urn", "owner", "message"};
	struct table table = {.out = out, .is_csv = job->format == AS_CSV};
	struct output to_table = {.divert = add_row, .context = &table};

	for (size_t i = 0; i < COUNT_OF(columns); i++)
		VEC_PUSH(&table.columns, columns[i]);
	if (job->known.count)
		VEC_PUSH(&table.columns, "known");
	int result = output_close(&to_table, check_rules(&job->check, crew, &to_table, e), e);

	if (result >= 0)
		table_finish(&table);
	table_free(&table);
	return result;
}

/* A slip of the pen there would make a gate that cannot fail. */
static int
warn_if_nothing_meets(struct job *job, struct catalog *c, struct error *e)
{
	const struct query_text text = {.where = job->check.book.narrowing};
	struct query query = {.catalog = c, .limit = 1};
	int result = text.where.count ? query_prepare(&query, &text, e) : 0;

	if (result == 0 && text.where.count && (result = query_run(&query, e)) >= 0 && !query.count)
		notice("warning: no table or other entity meets --where");
	query_free(&query);
	return result < 0 ? -1 : 0;
}

static int
run(struct job *job, struct output *out, struct error *e)
{
	struct catalog c = {0};
	struct crew crew = {.settings = &job->settings, .catalog = &c};

	if (job->lists) {
		rulebook_write(&job->check.book, out);
		return 0;
	}
	int result = catalog_open(&c, &job->settings, STORE_READ, e);

	if (result == 0)
		result = warn_if_nothing_meets(job, &c, e);
	if (result == 0)
		result = job->format == AS_NDJSON ? check_rules(&job->check, &crew, out, e)
						  : check_as_table(job, &crew, out, e);
	crew_close(&crew);
	catalog_close(&c);
	return result;
}

int
run_rules(const char *name, char **argv)
{
	static const char *const formats[] = {"ndjson", "table", "csv", NULL};
	struct job job = {0};
	const char *format = "ndjson";
	const char *fail_on = "info";
	const struct opt opts[] = {
	    OPT_FLAG("defaults", &job.with_defaults, "keep the default rules beside the files'"),
	    OPT_LIST("known", "FILE", &job.known, "earlier findings, which do not fail"),
	    OPT_TEXT(
		"fail-on", "SEVERITY", &fail_on, "the least that fails: info, warning or error"),
	    OPT_LIST("where", "CONDITION", &job.where, "check only what meets it"),
	    OPT_TEXT(
		"levels", "LIST", &job.levels, "the security levels, lowest first, with commas"),
	    OPT_TEXT(
		"encoding", "NAME", &job.check.book.encoding, "of a spreadsheet that is not UTF-8"),
	    OPT_FLAG("list", &job.lists, "write the rules that are in force, and check nothing"),
	    OPT_TEXT("format", "FORMAT", &format, "ndjson, table or csv"),
	    OPT_STORE(&job.settings),
	    OPT_SOURCES(&job.settings),
	    OPT_END,
	};
	char **files = opt_parse(argv, opts, usage);
	struct output out = {0};
	struct error e;

	(void)name;
	job.format = opt_choose("format", format, formats);
	if (job.lists && job.format != AS_NDJSON)
		opt_fail("--list writes JSON, and takes no --format");
	job.check.fails_from =
	    SEVERITY_INFO + opt_choose("severity", fail_on, severity_names + SEVERITY_INFO);
	int result = prepare(&job, files, &e) < 0 ? -1 : run(&job, &out, &e);

	rulebook_free(&job.check.book);
	known_findings_free(&job.check.known);
	level_order_free(&job.check.levels);
	VEC_FREE(&job.where);
	VEC_FREE(&job.known);
	return settings_finish(&job.settings, output_close(&out, result, &e), &e);
}
