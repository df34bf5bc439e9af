#include "base/progress.h"
#include "base/text.h"
#include "lake/export_ddl.h"
#include "model/urn_list.h"
#include "query/export.h"
#include "query/export_datahub.h"
#include "query/export_openlineage.h"
#include "sync/history_export.h"

static const char usage[] =
    "meta-export [OPTION...] [records | openlineage | datahub | ddl [URN...]]\n"
    "Writes the catalog's facts as one batch, which meta-load takes back, or for another system.";

struct job {
	struct settings settings;
	const char *form;
	bool with_dormant;
	bool with_history;
	struct ddl_options ddl;
	strings urns;
	struct catalog catalog;
	struct output out;
};

static int
export_foreign(struct job *job, strings *urns, struct error *e)
{
	struct catalog *c = &job->catalog;

	if (text_equal(job->form, "ddl"))
		return export_ddl(c, urns, &job->ddl, &job->out, e);
	if (text_equal(job->form, "openlineage"))
		return export_openlineage(c, &job->out, e);
	return export_datahub(c, &job->settings.registry, &job->out, e);
}

static int
run(struct job *job, char *const *names, struct error *e)
{
	struct catalog *c = &job->catalog;

	if (settings_load(&job->settings, e) < 0 ||
	    urn_list_read(&job->settings.arena, names, &job->urns, e) < 0 ||
	    catalog_open(c, &job->settings, STORE_READ, e) < 0)
		return -1;
	progress_stage("exporting", PROGRESS_LINES_WRITTEN);
	if (job->with_history)
		return history_export(&c->store, &job->out, e);
	if (text_equal(job->form, "records"))
		return export_records(c, job->with_dormant, &job->out, e);
	return export_foreign(job, names[0] ? &job->urns : NULL, e);
}

static void
check_arguments(struct job *job, const char *dialect, char *const *names)
{
	static const char *const forms[] = {"records", "openlineage", "datahub", "ddl", NULL};
	static const char *const dialects[] = {[DDL_SPARK] = "spark", [DDL_HIVE] = "hive", NULL};
	bool is_ddl = text_equal(job->form, "ddl");

	opt_choose("form", job->form, forms);
	if ((job->with_dormant || job->with_history) && !text_equal(job->form, "records"))
		opt_fail("--dormant and --history go only with the form \"records\"");
	if (!is_ddl && (dialect || job->ddl.relocations.count))
		opt_fail("--dialect and --relocate go only with the form \"ddl\"");
	if (!is_ddl && names[0])
		opt_fail("unexpected operand \"%s\"", names[0]);
	if (dialect)
		job->ddl.dialect = opt_choose("dialect", dialect, dialects);
	VEC_EACH(rule, &job->ddl.relocations)
		if (**rule == '=' || !strchr(*rule, '='))
			opt_fail("--relocate takes OLD=NEW, as s3://=s3a://, not \"%s\"", *rule);
}

int
main(int argc, char *argv[])
{
	struct job job = {0};
	const char *dialect = NULL;
	const struct opt opts[] = {
	    OPT_FLAG("dormant", &job.with_dormant, "also write the facts about deleted entities"),
	    OPT_FLAG("history", &job.with_history, "write the whole store with its past: a backup"),
	    OPT_TEXT("dialect", "ENGINE", &dialect, "of ddl: spark (the default) or hive"),
	    OPT_LIST(
		"relocate", "OLD=NEW", &job.ddl.relocations, "of ddl: replace a location's start"),
	    OPT_STORE(&job.settings),
	    OPT_SOURCES(&job.settings),
	    OPT_END,
	};
	char **operands = opt_parse(argv, opts, usage);
	struct error e;

	(void)argc;
	job.form = operands[0] ? *operands++ : "records";
	check_arguments(&job, dialect, operands);
	int result = run(&job, operands, &e);

	catalog_close(&job.catalog);
	VEC_FREE(&job.urns);
	VEC_FREE(&job.ddl.relocations);
	return settings_finish(&job.settings, output_close(&job.out, result, &e), &e);
}
