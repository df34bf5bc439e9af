#include "base/progress.h"
#include "check/index.h"
#include "graph/hugegraph.h"
#include "graph/index.h"
#include "io/json_write.h"
#include "io/output.h"
#include "io/replace.h"
#include "search/index.h"
#include "search/remote.h"
#include "store/access.h"

static const char usage[] =
    "meta-reindex [OPTION...] [graph|search]\n"
    "Brings the indexes up to date with the store, and prints a summary of each.";

static int
reindex_graph(struct catalog *catalog, bool full, struct output *out, struct error *e)
{
	struct reindexing done;

	if (index_update(catalog, full, &done, e) < 0)
		return -1;
	struct buf *record = output_open_record(out, "summary");

	json_put_text(record, "of", "reindex");
	json_put_text(record, "index", "graph");
	json_put_int(record, "revision", done.revision);
	json_put_int(record, "nodes", (int64_t)done.counts.roots + done.counts.parts);
	json_put_int(record, "edges", done.counts.edges);
	json_put_bool(record, "built", done.was_built);
	json_put_text(record, "path", done.path);
	output_close_record(out);
	return 0;
}

static int
reindex_search(struct catalog *catalog, bool full, struct output *out, struct error *e)
{
	struct search_reindexing done;

	if (search_index_update(catalog, full, &done, e) < 0)
		return -1;
	struct buf *record = output_open_record(out, "summary");

	json_put_text(record, "of", "reindex");
	json_put_text(record, "index", "search");
	json_put_int(record, "revision", catalog->store.revision);
	json_put_int(record, "entities", (int64_t)done.documents);
	json_put_int(record, "changed", (int64_t)done.changed);
	json_put_bool(record, "built", done.was_built);
	json_put_text(record, "path", index_path(&catalog->store, "search"));
	output_close_record(out);
	return 0;
}

struct job {
	struct settings settings;
	struct http_options server;
	bool full;
	const char *plan;
	bool wanted[INDEX_KINDS];

	struct remote remote;
	struct catalog catalog;
	struct output out;
};

static int
reindex_remote(struct job *job, bool full, struct error *e)
{
	struct remote_reindexing done;

	if (remote_update(&job->remote, &job->catalog, full, &done, e) < 0)
		return -1;
	struct buf *record = output_open_record(&job->out, "summary");

	json_put_text(record, "of", "reindex");
	json_put_text(record, "index", "search");
	json_put_int(record, "revision", job->catalog.store.revision);
	json_put_int(record, "entities", done.documents);
	json_put_int(record, "changed", (int64_t)job->remote.changed.count);
	json_put_bool(record, "built", done.was_built);
	json_put_text(record, "url", job->remote.cluster.shown);
	output_close_record(&job->out);
	return 0;
}

static int
reindex(struct job *job, enum index_kind index, bool full, struct error *e)
{
	const struct http_options *server = &job->server;
	const struct hugegraph_options graph = {
	    server->url, full, server->timeout, server->retries};
	const char *file = server->url ? NULL : index_path(&job->catalog.store, index_names[index]);

	if (file)
		replace_clear_up(file);
	progress_stage(
	    index == INDEX_SEARCH ? "indexing words" : "indexing the graph", PROGRESS_ROWS_READ);
	if (index == INDEX_SEARCH)
		return server->url ? reindex_remote(job, full, e)
				   : reindex_search(&job->catalog, full, &job->out, e);
	return server->url ? hugegraph_reindex(&job->catalog, &graph, &job->out, e)
			   : reindex_graph(&job->catalog, full, &job->out, e);
}

static int
run(struct job *job, struct error *e)
{
	enum repair repairs[INDEX_KINDS] = {0};
	bool has_remote = job->server.url && job->wanted[INDEX_SEARCH];

	if (settings_load(&job->settings, e) < 0 ||
	    (job->plan && index_plan_read(job->plan, repairs, e) < 0) ||
	    (has_remote && remote_open(&job->remote, &job->server, job->settings.tenant, e) < 0) ||
	    catalog_open(&job->catalog, &job->settings, STORE_READ, e) < 0 ||
	    store_need_whole(&job->catalog.store, "update the indexes", e) < 0)
		return -1;
	for (enum index_kind index = 0; index < INDEX_KINDS; index++) {
		bool full = job->full || repairs[index] == REPAIR_REBUILD;

		if (!job->wanted[index] || (job->plan && repairs[index] == REPAIR_NONE))
			continue;
		if (reindex(job, index, full, e) < 0)
			return -1;
	}
	return 0;
}

int
main(int argc, char *argv[])
{
	struct job job = {
	    .server = {.timeout = HTTP_DEFAULT_TIMEOUT, .retries = HTTP_DEFAULT_RETRIES}};
	const struct opt opts[] = {
	    OPT_FLAG("full", &job.full, "build it anew, even if it is current"),
	    OPT_TEXT(
		"plan", "FILE", &job.plan, "repair what the findings of meta-check index name"),
	    OPT_TEXT(
		"index", "URL", &job.server.url, "update a copy on HugeGraph, or on OpenSearch"),
	    OPT_COUNT(
		"timeout", "SECONDS", &job.server.timeout, "how long one request may take (120)"),
	    OPT_COUNT(
		"retries", "N", &job.server.retries, "how often to repeat a failed request (5)"),
	    OPT_STORE(&job.settings),
	    OPT_SOURCES(&job.settings),
	    OPT_END,
	};
	char **operands = opt_parse(argv, opts, usage);
	struct error e;

	(void)argc;
	for (size_t i = 0; i < INDEX_KINDS; i++)
		job.wanted[i] = !*operands;
	for (; *operands; operands++)
		job.wanted[opt_choose("index", *operands, index_names)] = true;
	if (job.server.url && job.wanted[INDEX_GRAPH] && job.wanted[INDEX_SEARCH])
		opt_fail("--index needs the name of the index that it holds: graph or search");
	if (job.server.url && job.plan && job.wanted[INDEX_GRAPH])
		opt_fail("--plan does not repair a graph on a server");
	int result = run(&job, &e);

	remote_close(&job.remote);
	catalog_close(&job.catalog);
	return settings_finish(&job.settings, output_close(&job.out, result, &e), &e);
}
