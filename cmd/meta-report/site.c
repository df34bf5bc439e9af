#include "site/site.h"

#include "base/progress.h"
#include "io/json_write.h"
#include "io/output.h"
#include "subcommands.h"

#define CACHE_KIB (32 << 10) /* of each of the two catalogs */

static const char usage[] = "meta-report site [OPTION...] FOLDER\n"
			    "Writes the catalog as a site that needs no server.";

struct job {
	struct settings settings;
	strings weights;
	const char *synonyms;

	struct catalog catalog;
	struct crew crew;
	struct thesaurus thesaurus;
	struct site_request request;
	struct output out;
};

static void
put_summary(struct job *job, const struct site_summary *summary)
{
	const char *page = arena_printf(&job->settings.arena, "%s/index.html", job->request.path);
	struct buf *record = output_open_record(&job->out, "summary");

	json_put_text(record, "of", "site");
	json_put_text(record, "page", page);
	json_put_int(record, "revision", job->catalog.store.revision);
	json_put_int(record, "assets", summary->assets);
	json_put_int(record, "files", summary->files);
	json_put_int(record, "bytes", summary->bytes);
	output_close_record(&job->out);
}

static int
run(struct job *job, struct error *e)
{
	struct site_summary summary;

	progress_stage("writing the site", PROGRESS_ROWS_READ);
	job->crew = (struct crew){
	    .settings = &job->settings, .catalog = &job->catalog, .cache_kibibytes = CACHE_KIB};
	job->request.crew = &job->crew;
	job->request.thesaurus = &job->thesaurus;
	if (settings_load(&job->settings, e) < 0 ||
	    ranking_set_weights(&job->request.ranking, &job->weights, e) < 0 ||
	    thesaurus_load(&job->thesaurus, job->synonyms, e) < 0 ||
	    catalog_open(&job->catalog, &job->settings, STORE_READ, e) < 0 ||
	    store_limit_cache(&job->catalog.store, CACHE_KIB, e) < 0 ||
	    site_publish(&job->request, &summary, e) < 0)
		return -1;
	put_summary(job, &summary);
	return 0;
}

int
run_site(const char *name, char **argv)
{
	struct job job = {.request.title = "Data map"};
	const struct opt opts[] = {
	    OPT_TEXT("title", "TEXT", &job.request.title, "the site's name (Data map)"),
	    OPT_LIST("weights", "NAME=N", &job.weights, "of search's ranking, as in meta-search"),
	    OPT_TEXT("synonyms", "FILE", &job.synonyms, "your words and synonyms ($META_SYNONYMS)"),
	    OPT_STORE(&job.settings),
	    OPT_SOURCES(&job.settings),
	    OPT_END,
	};
	char **operands = opt_parse(argv, opts, usage);
	struct error e;

	(void)name;
	if (!operands[0] || !operands[0][0] || operands[1])
		opt_fail("give one folder to write the site in");
	job.request.path = operands[0];
	int result = run(&job, &e);

	VEC_FREE(&job.weights);
	thesaurus_free(&job.thesaurus);
	crew_close(&job.crew);
	catalog_close(&job.catalog);
	return settings_finish(&job.settings, output_close(&job.out, result, &e), &e);
}
