#include "source/hms/hms.h"

#include <inttypes.h>

#include "access/grant_record.h"
#include "base/keyset.h"
#include "base/text.h"
#include "io/db_snapshot.h"
#include "io/json_write.h"
#include "source/hms/choice.h"
#include "source/hms/column_stats.h"
#include "source/hms/names.h"
#include "source/hms/partitions.h"
#include "source/hms/privileges.h"
#include "source/hms/properties.h"
#include "source/hms/rows.h"
#include "source/hms/schema.h"
#include "source/hms/stats.h"
#include "source/hms/view.h"

struct hms {
	const struct pull_request *request;
	struct metastore metastore;
	struct sieve sieve;
	struct hms_stored stored;
	struct profiles profiles;
	struct grants grants;
	struct buf offset;
	struct keyset written; /* the roots of the databases and tables so far */
	struct batch_writer *out;
};

/* A targeted pull or a backfill is about some tables, and the grants come only as a whole. */
static bool
wants_grants(const struct pull_request *request)
{
	return json_is_true(json_get(request->options, "grants")) && !request->is_audit &&
	    request->mode & (PULL_FULL | PULL_INCREMENTAL);
}

static int
read_snapshot(struct hms *h, struct error *e)
{
	struct metastore *m = &h->metastore;
	bool sums = !json_is_true(json_get(h->request->options, "no_partition_stats"));

	if (metastore_begin(m, e) < 0 || hms_choose(m, &h->sieve, &h->stored, &h->offset, e) < 0 ||
	    (wants_grants(h->request) && hms_read_grants(&h->grants, m, h->request, e) < 0) ||
	    metastore_read(m, sums, e) < 0)
		return e->status == E_INPUT ? error_wrap(e, "cannot be read as a Hive metastore")
					    : -1;
	return hms_check_catalog(h->request, m, e);
}

static void
hms_close(void *state)
{
	struct hms *h = state;

	metastore_close(&h->metastore);
	sieve_free(&h->sieve);
	hms_stored_free(&h->stored);
	profiles_free(&h->profiles);
	grants_free(&h->grants);
	buf_free(&h->offset);
	keyset_free(&h->written);
	free(h);
}

static void *
hms_open(const struct pull_request *request, struct error *e)
{
	static const char *const covers[] = {"properties", "schema", "stats", "sql", NULL};
	static const char *const types[] = {"source", "db", "tab", NULL};
	struct hms *h = mem_alloc(sizeof *h);
	struct metastore *m = &h->metastore;
	struct db_url url;

	h->request = request;
	h->sieve = (struct sieve){.request = request, .covers = covers, .types = types};
	m->lists_partitions = json_is_true(json_get(request->options, "partitions"));
	m->reads_column_stats = profile_is_wanted(request);
	if (sieve_open(&h->sieve, e) == 0 &&
	    (!m->reads_column_stats || profiles_read(&h->profiles, request, e) == 0) &&
	    (m->db = db_open_snapshot(&m->arena, request->location, request->password, &url, e))) {
		if (read_snapshot(h, e) == 0)
			return h;
		error_add_place(e, "%s", url.shown);
	}
	hms_close(h);
	return NULL;
}

/* For a row that has no URN. The problem names none, since that of the source would shield all. */
static void
report_row(struct hms *h, const char *metastore_table, int64_t id, struct error *e)
{
	error_add_place(e, "row %" PRId64 " of %s", id, metastore_table);
	batch_problem(h->out, (struct name){0}, "unreadable", e->message);
}

/* Whether to write this database or table. Only the first of two that differ in case is taken. */
static bool
claim(struct hms *h, struct name name)
{
	if (!patterns_admit(&h->request->patterns, name.root) || !sieve_wants(&h->sieve, name.root))
		return false;
	if (keyset_insert(&h->written, name.root, strlen(name.root)))
		return true;
	batch_problem(h->out, name, "duplicate", "two rows have this name; the later is left out");
	return false;
}

static void
put_database(struct hms *h, const struct hms_database *database)
{
	struct arena *arena = &h->metastore.arena;
	struct name name;
	struct error e;

	if (hms_name(arena, h->request, database->object.name, NULL, &name, &e) < 0) {
		report_row(h, "DBS", database->object.id, &e);
	} else if (claim(h, name)) {
		hms_put_database(arena, sieve_aspect(&h->sieve, "properties"), database);
		sieve_put(&h->sieve, h->out, name);
	}
}

static int
put_schema(struct hms *h, struct error *e)
{
	struct hms_schema schema;
	int result = hms_schema_read(&h->metastore.table_arena, &h->metastore.table, &schema, e);

	if (result == 0)
		hms_schema_put(sieve_aspect(&h->sieve, "schema"), &schema);
	hms_schema_free(&schema);
	return result;
}

static int
put_sql(struct hms *h, const char *database, struct error *e)
{
	struct hms_view view;

	if (hms_view_read(&h->metastore.table_arena, &h->metastore.table, database, &view, e) < 0)
		return -1;
	struct buf *value = sieve_aspect(&h->sieve, "sql");

	json_put_text(value, "text", view.text);
	json_put_text(value, "dialect", view.dialect);
	json_put_text(value, "default_source", h->request->source);
	json_put_text(value, "default_db", view.default_db);
	return 0;
}

/* An aspect that cannot be read does not hold back the others. */
static void
put_aspects(struct hms *h, struct name name, const char *database)
{
	const struct hms_table *table = &h->metastore.table;
	struct buf *properties = sieve_aspect(&h->sieve, "properties");
	struct error e;

	if (hms_put_table(&h->metastore.table_arena, properties, table, &e) < 0)
		batch_problem(h->out, name, "unreadable", e.message);
	if (put_schema(h, &e) < 0)
		batch_problem(h->out, name, "unreadable", e.message);
	hms_stats_put(sieve_aspect(&h->sieve, "stats"), table);
	if (hms_is_view(table) && put_sql(h, database, &e) < 0)
		batch_problem(h->out, name, "unreadable", e.message);
	sieve_put(&h->sieve, h->out, name);
	if (h->metastore.reads_column_stats)
		hms_put_profile(&h->profiles, h->out, &h->metastore.table_arena, name.root, table);
}

static int
put_table(struct hms *h, struct error *failure)
{
	const struct hms_table *table = &h->metastore.table;
	const struct hms_database *database = metastore_database(&h->metastore, table->database_id);
	struct arena *arena = &h->metastore.table_arena;
	const char *table_name = table->object.name ? table->object.name : "";
	struct name name;
	struct error e;

	if (!database) {
		error_fill(&e, E_INPUT, "the table \"%s\" is in no database", table_name);
		report_row(h, "TBLS", table->object.id, &e);
		return 0;
	}
	if (!hms_is_pulled(h->request, database->catalog))
		return 0;
	if (hms_name(arena, h->request, database->object.name, table_name, &name, &e) < 0) {
		report_row(h, "TBLS", table->object.id, &e);
		return 0;
	}
	if (!claim(h, name))
		return 0;
	put_aspects(h, name, text_lower(arena, database->object.name));
	if (!h->metastore.lists_partitions)
		return 0;
	return hms_put_partitions(&h->metastore, &h->sieve, &h->stored, h->out, name, failure);
}

static void
put_grants(struct hms *h)
{
	struct buf record = {0};

	grant_record_put(&record, &h->grants, h->request->source);
	batch_put_line(h->out, record.data);
	buf_free(&record);
}

static int
hms_pull(void *state, struct batch_writer *out, struct error *e)
{
	struct hms *h = state;
	int found;

	h->out = out;
	if (sieve_start(&h->sieve, e) < 0)
		return -1;
	VEC_EACH(database, &h->metastore.databases)
		if (hms_is_pulled(h->request, database->catalog))
			put_database(h, database);
	while ((found = metastore_next(&h->metastore, e)) > 0)
		if (put_table(h, e) < 0)
			return -1;
	if (found < 0)
		return -1;
	if (keyset_count(&h->written) == 0 && !h->sieve.is_narrow &&
	    !patterns_are_empty(&h->request->patterns))
		notice("%s: the patterns admit no database or table", h->request->source);
	sieve_finish(&h->sieve, out);
	if (h->metastore.lists_partitions && h->request->mode == PULL_FULL)
		connector_put_scope(out, h->request,
		    (const char *const[]){"properties", "stats", NULL},
		    (const char *const[]){"partition", NULL});
	if (wants_grants(h->request))
		put_grants(h);
	if (h->offset.len)
		buf_add_text(&out->offset, h->offset.data);
	return 0;
}

static const struct connector_option options[] = {
    {"catalog", OPT_KIND_TEXT, "NAME", "hms: the catalog to pull (" HMS_DEFAULT_CATALOG ")"},
    {"grants", OPT_KIND_FLAG, NULL, "hms: import its grants and roles"},
    {"no_partition_stats", OPT_KIND_FLAG, NULL,
	"hms: count partitions, but do not sum their sizes"},
    {"partitions", OPT_KIND_FLAG, NULL, "hms: write each partition, with its location and size"},
    {"overlap", OPT_KIND_TEXT, "SECONDS", "hms: how late a transaction may commit (600)"},
    PROFILE_OPTION,
    {0},
};

const struct connector hms_connector = {
    .kind = "hms",
    .modes = PULL_FULL | PULL_INCREMENTAL | PULL_BACKFILL | PULL_TARGETED,
    .options = options,
    .open = hms_open,
    .pull = hms_pull,
    .close = hms_close,
    .reads_rows = hms_reads_rows,
};
