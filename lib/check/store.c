#include "check/store_steps.h"

#include "base/progress.h"
#include "base/timestamp.h"
#include "check/finding.h"
#include "io/json_write.h"
#include "store/access.h"
#include "store/freshness.h"

enum {
	CACHE_KIB = 32 << 10,
};

const char *const store_check_codes[] = {"orphan", "dead_builder", "gone_column", "stale_parse",
    "name_reused", "silent_source", "never_loaded", "corrupt_database", "unpublished_rows",
    "overlapping_versions", "bad_hash", "wrong_sort_key", "missing_entity", "wrong_flags",
    "duplicate_name", NULL};

static void
report_stale_parses(struct store_check *c)
{
	if (!store_check_wants(c, "stale_parse"))
		return;
	VEC_EACH(parse, &c->parses.all) {
		const char *fault =
		    "its SQL, a table's columns or the tracer has changed since the parse";

		if (parse->state != PARSE_STALE)
			continue;
		if (!parse->has_sql)
			fault = "its edges come from SQL that is gone";
		else if (!parse->sql_hash)
			fault = "its SQL has not been parsed";
		finding_open(&c->batch, name_of_root(parse->builder->name), "stale_parse",
		    "%s; run: meta-lineage parse --stale | meta-load", fault);
		output_close_record(c->batch.out);
	}
}

static void
report_overdue(struct store_check *c, const struct freshness *f)
{
	const char *code = f->heard.loaded ? "silent_source" : "never_loaded";
	const struct timestamp_text last = timestamp_format(f->heard.loaded);
	struct name name = {0};
	struct error bad_name;

	if (!store_check_wants(c, code))
		return;
	name_make(&c->arena, &name, &bad_name, "source", f->source, NULL);
	struct buf *record = finding_open(&c->batch, name, code,
	    "the source \"%s\" has %s%s; pull and load it, or set its \"max_age\" in the registry",
	    f->source, f->heard.loaded ? "not been heard from since " : "never been loaded",
	    f->heard.loaded ? last.text : "");

	json_put_text(record, "last_load", f->heard.loaded ? last.text : NULL);
	output_close_record(c->batch.out);
}

static int
check_sources(struct store_check *c, const struct registry *registry, struct error *e)
{
	int64_t max_age = c->options->max_age;
	int64_t now = timestamp_now();
	freshness_list sources = {0};
	int result = freshness_read(&c->catalog.store, registry, now, &sources, e);

	VEC_EACH(f, &sources) {
		if (max_age >= 0 && f->max_age && !registry_text(registry, f->source, "max_age"))
			f->is_overdue =
			    max_age && (!f->heard.loaded || now - f->heard.loaded > max_age);
		if (f->is_overdue)
			report_overdue(c, f);
	}
	VEC_FREE(&sources);
	return result;
}

/* Its sources are read only once the database has been found sound. */
static int
check_invariants(struct store_check *c, const struct settings *settings, struct error *e)
{
	struct catalog *catalog = &c->catalog;

	catalog->entities.store = &catalog->store;
	if (store_open(&catalog->store, settings, STORE_READ, e) < 0 ||
	    store_need_whole(&catalog->store, "check the store", e) < 0 ||
	    store_limit_cache(&catalog->store, CACHE_KIB, e) < 0 || store_check_database(c, e) < 0)
		return -1;
	if (c->is_unreadable)
		return 0;
	if (sources_read(&catalog->sources, &catalog->store, &settings->registry, e) < 0)
		return -1;
	return store_check_rows(c, e);
}

static int
run_checks(struct store_check *c, const struct settings *settings, struct error *e)
{
	if (check_invariants(c, settings, e) < 0)
		return -1;
	if (c->is_unreadable && c->batch.count == 0) {
		error_fill(e, E_INPUT, "store %s: it is damaged", c->catalog.store.shown);
		return error_hint(e, "\"meta-check store\", with no option, tells where");
	}
	if (c->is_unreadable) {
		notice("the store is damaged, so its facts are not checked");
		return 0;
	}
	if (parses_read(&c->parses, &c->catalog, e) < 0 || store_check_leftovers(c, e) < 0)
		return -1;
	report_stale_parses(c);
	return check_sources(c, &settings->registry, e);
}

int
check_store(const struct settings *settings, const struct store_check_options *options,
    struct output *out, struct error *e)
{
	struct store_check c = {.options = options, .batch.out = out};

	progress_stage("checking", PROGRESS_ROWS_READ);
	findings_begin(&c.batch);
	int result = run_checks(&c, settings, e);

	if (result == 0)
		result = findings_end(&c.batch);
	parses_free(&c.parses);
	VEC_FREE(&c.dead_runs);
	catalog_close(&c.catalog);
	arena_free(&c.arena);
	return options->deletions && result > 0 ? 0 : result;
}
