/* The reports that name what to fix. They share most of their options. */
#include "base/progress.h"
#include "base/text.h"
#include "check/finding.h"
#include "model/when.h"
#include "query/usage.h"
#include "report/reports.h"
#include "subcommands.h"

enum {
	MOST_OPTIONS = 32,
	MOST_RUNS = 100,
};

struct request {
	const struct report *report;
	struct settings settings;
	struct bulletin_options bulletin;
	struct report_options options;
	const char *margin;
	bool as_facts;
	const char *facts_source;
};

#define REQUEST_DEFAULTS(of, how_many_days)                                                        \
	{                                                                                          \
		.report = &(of), .bulletin.limit = -1, .margin = "30m", .facts_source = "quality", \
		.options = {                                                                       \
			.days = (how_many_days),                                                   \
			.missing_days = -1,                                                        \
			.similarity = 0.8,                                                         \
			.storage_price = 0.02,                                                     \
			.compute_price = 1,                                                        \
			.fair_price = 1,                                                           \
			.runs = 7                                                                  \
		}                                                                                  \
	}

#define OPT_PRICES(o)                                                                             \
	OPT_NUMBER("storage-price", "PRICE", &(o)->storage_price, "of a GiB for 30 days (0.02)"), \
	    OPT_NUMBER("compute-price", "PRICE", &(o)->compute_price, "of an hour's run (1)")
#define OPT_MISSING_DAYS(o)                                \
	OPT_COUNT("missing-days", "N", &(o)->missing_days, \
	    "days that the logs may lack (weekends and holidays)")

static void
check_price(const char *flag, double price)
{
	if (!(price >= 0 && price <= 1e9))
		opt_fail("--%s must be from 0 to 1000000000", flag);
}

static void
check_options(struct request *r)
{
	struct report_options *o = &r->options;
	const struct bulletin_options *b = &r->bulletin;

	if (o->days < 1 || o->days > USAGE_WINDOW)
		opt_fail(
		    "--days must be from 1 to %d, which is as many as a log keeps", USAGE_WINDOW);
	if (o->missing_days >= o->days)
		opt_fail("--missing-days must be less than --days");
	if (o->runs < 1 || o->runs > MOST_RUNS)
		opt_fail("--runs must be from 1 to %d", MOST_RUNS);
	if (!(o->similarity > 0 && o->similarity <= 1))
		opt_fail("--similarity must be above 0, and at most 1");
	if (!timestamp_parse_span(r->margin, &o->margin))
		opt_fail("--margin takes a length of time such as 30m, not \"%s\"", r->margin);
	check_price("storage-price", o->storage_price);
	check_price("compute-price", o->compute_price);
	check_price("fair-price", o->fair_price);
	if (r->as_facts &&
	    (b->format != BULLETIN_NDJSON || b->by != BULLETIN_BY_ROW || b->limit >= 0 ||
		b->owners.count + b->departments.count + b->where.count + b->codes.count))
		opt_fail(
		    "--facts writes every table's score as NDJSON, so it takes no option that chooses rows or a format");
}

/* A date stands for its end, so that all of that day's runs count. */
static int64_t
parse_now(const char *text)
{
	const struct calendar calendar = {.advice = "write it as 2024-05-31"};
	struct error e;
	int64_t time;

	if (text_equal(text, "now"))
		return timestamp_now();
	if (when_parse(&calendar, text, &time, &e) < 0 || time <= 0)
		opt_fail("--now takes a date, a time or \"now\", not \"%s\"", text);
	return time % REPORT_DAY || strchr(text, ':') ? time : time + REPORT_DAY - TIMESTAMP_SECOND;
}

static const char *
describe_codes(struct arena *arena, const char *const *codes)
{
	const char *text = arena_printf(arena, "only such rows: %s", codes[0]);

	for (size_t i = 1; codes[i]; i++)
		text = arena_printf(arena, "%s%s%s", text, codes[i + 1] ? ", " : " or ", codes[i]);
	return text;
}

static void
parse_arguments(struct request *r, char **argv, const struct opt *own, const char *usage)
{
	static const char *const formats[] = {"ndjson", "table", "csv", "html", NULL};
	static const char *const keys[] = {"owner", "department", NULL};
	struct bulletin_options *b = &r->bulletin;
	const char *format = formats[0];
	const char *by = NULL;
	const char *now = NULL;
	const struct opt shared[] = {
	    OPT_LIST("owner", "NAME", &b->owners, "only what this owner has"),
	    OPT_LIST("department", "NAME", &b->departments, "only what this department has"),
	    OPT_LIST("where", "CONDITION", &b->where, "only what meets it"),
	    OPT_LIST("code", "CODE", &b->codes,
		describe_codes(&r->settings.arena, r->report->form.codes)),
	    OPT_TEXT("by", "KEY", &by, "totals in place of the rows: owner or department"),
	    OPT_COUNT("limit", "N", &b->limit, "only the worst N"),
	    OPT_TEXT("now", "TIME", &now, "as of then, or \"now\" (the newest time in the data)"),
	    OPT_TEXT("format", "FORMAT", &format, "ndjson, table, csv or html"),
	    OPT_STORE(&r->settings),
	    OPT_SOURCES(&r->settings),
	    OPT_END,
	};
	struct opt opts[MOST_OPTIONS];
	size_t count = 0;

	for (; own[count].name; count++)
		opts[count] = own[count];
	memcpy(opts + count, shared, sizeof shared);
	char **operands = opt_parse(argv, opts, usage);

	if (operands[0])
		opt_fail("unexpected operand \"%s\": choose rows with --where", operands[0]);
	b->format = (enum bulletin_format)opt_choose("format", format, formats);
	b->by = by ? (enum bulletin_key)opt_choose("key", by, keys) : BULLETIN_BY_ROW;
	b->now = now ? parse_now(now) : 0;
	findings_choose_codes(&b->codes, r->report->form.codes);
	check_options(r);
}

static int
write_facts(struct request *r, struct estate *estate, struct output *out, struct error *e)
{
	struct batch_writer batch = {.out = out, .source = r->facts_source};

	batch_begin(&batch, "full");
	if (estate_open(estate, &r->settings, e) < 0 ||
	    quality_write_facts(estate, &batch, r->bulletin.now, e) < 0 ||
	    store_check_spared(&estate->catalog.store, e) < 0)
		return -1;
	batch_end(&batch, NULL);
	return 0;
}

static int
write_rows(struct request *r, struct estate *estate, struct output *out, struct error *e)
{
	struct bulletin bulletin = {
	    .options = &r->bulletin, .form = &r->report->form, .estate = estate, .out = out};
	int result = -1;

	if (bulletin_begin(&bulletin, e) == 0 && estate_open(estate, &r->settings, e) == 0 &&
	    bulletin_choose(&bulletin, e) == 0 && r->report->write(&bulletin, &r->options, e) == 0)
		result = graph_check(estate->graph, e);
	if (result == 0)
		bulletin_end(&bulletin);
	bulletin_free(&bulletin);
	return result;
}

static int
run(struct request *r, char **argv, const struct opt *own, const char *usage)
{
	struct estate estate = {0};
	struct output out = {0};
	struct error e;

	parse_arguments(r, argv, own, usage);
	progress_stage("making the report", PROGRESS_ROWS_READ);
	int result = settings_load(&r->settings, &e);

	if (result == 0)
		result = (r->as_facts ? write_facts : write_rows)(r, &estate, &out, &e);
	result = output_close(&out, result, &e);
	estate_close(&estate);
	VEC_FREE(&r->bulletin.owners);
	VEC_FREE(&r->bulletin.departments);
	VEC_FREE(&r->bulletin.where);
	VEC_FREE(&r->bulletin.codes);
	return settings_finish(&r->settings, result, &e);
}

int
run_unused(const char *name, char **argv)
{
	struct request r = REQUEST_DEFAULTS(report_unused, 100);
	const struct opt opts[] = {
	    OPT_COUNT("days", "N", &r.options.days, "how far to look back (100)"),
	    OPT_MISSING_DAYS(&r.options),
	    OPT_PRICES(&r.options),
	    OPT_END,
	};

	(void)name;
	return run(&r, argv, opts,
	    "meta-report unused [OPTION...]\n\n"
	    "Lists the tables and columns that nobody reads, and what dropping them would save.");
}

int
run_duplicates(const char *name, char **argv)
{
	struct request r = REQUEST_DEFAULTS(report_duplicates, REPORT_MONTH_DAYS);
	const struct opt opts[] = {
	    OPT_NUMBER("similarity", "SHARE", &r.options.similarity,
		"of columns that must be the same (0.8)"),
	    OPT_PRICES(&r.options),
	    OPT_END,
	};

	(void)name;
	return run(&r, argv, opts,
	    "meta-report duplicates [OPTION...]\n\n"
	    "Lists the tables that are built twice, and metrics of one name that are defined apart.");
}

int
run_cost(const char *name, char **argv)
{
	struct request r = REQUEST_DEFAULTS(report_cost, 100);
	const struct opt opts[] = {
	    OPT_COUNT("days", "N", &r.options.days, "of runs and queries to take rates from (100)"),
	    OPT_MISSING_DAYS(&r.options),
	    OPT_PRICES(&r.options),
	    OPT_NUMBER(
		"fair-price", "PRICE", &r.options.fair_price, "of one use; more is costly (1)"),
	    OPT_END,
	};

	(void)name;
	return run(&r, argv, opts,
	    "meta-report cost [OPTION...]\n\n"
	    "Lists what each table costs in 30 days, against its use and that of all downstream.");
}

int
run_quality(const char *name, char **argv)
{
	struct request r = REQUEST_DEFAULTS(report_quality, REPORT_MONTH_DAYS);
	const struct opt opts[] = {
	    OPT_FLAG("facts", &r.as_facts,
		"write the scores for meta-load, so that search ranks by them"),
	    OPT_TEXT("source", "NAME", &r.facts_source, "the writer of those facts (quality)"),
	    OPT_END,
	};

	(void)name;
	return run(&r, argv, opts,
	    "meta-report quality [OPTION...]\n\n"
	    "Scores each table and each source from 0 to 1, and says what is wanting.");
}

int
run_baseline(const char *name, char **argv)
{
	struct request r = REQUEST_DEFAULTS(report_baseline, REPORT_MONTH_DAYS);
	const struct opt opts[] = {
	    OPT_COUNT("runs", "N", &r.options.runs, "of each job that count as recent (7)"),
	    OPT_TEXT("margin", "SPAN", &r.margin, "less slack than this is a risk (30m)"),
	    OPT_END,
	};

	(void)name;
	return run(&r, argv, opts,
	    "meta-report baseline [OPTION...]\n\n"
	    "Tells for each promised finishing time its critical path, its slack and what is at risk.");
}
