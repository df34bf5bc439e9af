#include "source/superset/superset.h"

#include "base/text.h"
#include "io/json_write.h"
#include "source/sql/scripts.h"
#include "source/superset/state.h"

/* The first columns of the queries of both kinds of report. */
enum {
	REPORT_ID,
	REPORT_TITLE,
	REPORT_DESCRIPTION,
	REPORT_CREATED,
};

static void
close_superset(void *state)
{
	struct superset *s = state;

	lookup_free(&s->datasets);
	lookup_free(&s->columns);
	lookup_free(&s->metrics);
	lookup_free(&s->chart_owners);
	lookup_free(&s->dashboard_owners);
	lookup_free(&s->members);
	lister_close(&s->lister);
	database_close(&s->database);
	arena_free(&s->arena);
	arena_free(&s->scratch);
	free(s);
}

static int
check_layout(struct superset *s, struct error *e)
{
	int is_known = database_has(&s->database, "slices", "query_context", e);

	if (is_known == 0)
		return error_set(e, E_INPUT, "%s: it is no database of Superset 2 or later: %s",
		    s->database.shown, "it has no slices.query_context");
	return is_known < 0 ? -1 : 0;
}

static void *
open_superset(const struct pull_request *request, struct error *e)
{
	struct superset *s = mem_alloc(sizeof *s);

	s->request = request;
	s->variables = scripts_variables(&s->arena, request, e);
	if (s->variables && database_open(&s->database, request, e) == 0 && check_layout(s, e) == 0)
		return s;
	close_superset(s);
	return NULL;
}

/* Titles change and repeat, so a report is named by its id. */
static struct name
name_report(struct superset *s, const char *kind, const char *id)
{
	return lister_name(
	    &s->lister, &s->scratch, "report", arena_printf(&s->scratch, "%s-%s", kind, id), NULL);
}

/* Returns the report's `properties`, still open, or NULL if it is not wanted. */
static struct buf *
begin_report(
    struct superset *s, const char *kind, const struct db_rows *row, const struct lookup *owners)
{
	arena_reset(&s->scratch);
	if (!lister_begin(&s->lister, name_report(s, kind, db_text(row, REPORT_ID))))
		return NULL;
	struct buf *value = lister_aspect(&s->lister, "properties");
	struct buf names = {0};

	json_put_text(value, "name", db_text(row, REPORT_TITLE));
	json_put_text(value, "kind", kind);
	put_masked(value, "description", db_text(row, REPORT_DESCRIPTION));
	json_put_time(
	    value, "created", column_time(db_text(row, REPORT_CREATED), s->request->timezone));
	JSON_EACH(owner, lookup_all(owners, db_text(row, REPORT_ID)))
		buf_printf(&names, "%s%s", names.len ? ", " : "", json_get_text(owner, "username"));
	put_masked(value, "owner", buf_text(&names));
	buf_free(&names);
	return value;
}

static const struct json *
parse_setting(struct wiring *w, const struct db_rows *row, const char *column)
{
	struct error e;
	const struct json *value = column_parse(&w->arena, db_named(row, column), &e);

	if (e.status)
		wiring_trouble(w, "its %s %s", column, e.message);
	return value;
}

static int
put_chart(void *context, const struct db_rows *row, struct error *e)
{
	struct superset *s = context;
	struct wiring *w = &s->lister.wiring;
	struct buf *value = begin_report(s, "chart", row, &s->chart_owners);
	const char *type = db_named(row, "datasource_type");
	struct dataset d;

	(void)e;
	if (!value)
		return 0;
	json_put_text(value, "format", db_named(row, "viz_type"));
	if (type && !text_equal(type, "table")) {
		wiring_doubt(w, "unsupported", "it reads a %s, and no dataset", type);
	} else if (dataset_open(s, db_named(row, "datasource_id"), &d)) {
		wiring_relate(w, "derives", d.table, w->entity);
		chart_wire(&d, parse_setting(w, row, "params"));
		JSON_EACH(query, json_get(parse_setting(w, row, "query_context"), "queries"))
			chart_wire(&d, query);
	}
	lister_end(&s->lister);
	return 0;
}

static void
wire_filters(struct superset *s, const struct json *metadata)
{
	JSON_EACH(filter, json_get(metadata, "native_filter_configuration")) {
		JSON_EACH(target, json_get(filter, "targets")) {
			const char *id = loose_scalar(json_get(target, "datasetId"));
			const char *column = json_get_text(json_get(target, "column"), "name");
			struct dataset d;

			if (!id || !column || !dataset_open(s, id, &d))
				continue;
			d.is_indirect = true;
			if (!dataset_use_column(&d, column))
				wiring_doubt(d.wiring, "unknown_column",
				    "the dataset of a filter has no column \"%s\"", column);
		}
	}
}

static int
put_dashboard(void *context, const struct db_rows *row, struct error *e)
{
	struct superset *s = context;
	struct wiring *w = &s->lister.wiring;
	struct buf *value = begin_report(s, "dashboard", row, &s->dashboard_owners);
	const char *published = db_named(row, "published");

	(void)e;
	if (!value)
		return 0;
	json_open_object(value, "parameters");
	json_put_bool(value, "published", published && text_equal(published, "1"));
	json_put_text(value, "slug", db_named(row, "slug"));
	json_close_object(value);
	JSON_EACH(member, lookup_all(&s->members, db_text(row, REPORT_ID)))
		wiring_relate(
		    w, "derives", name_report(s, "chart", json_get_text(member, "id")), w->entity);
	wire_filters(s, parse_setting(w, row, "json_metadata"));
	lister_end(&s->lister);
	return 0;
}

static int
read_owners(struct superset *s, const char *word, struct lookup *owners, struct error *e)
{
	const char *sql = arena_printf(&s->arena,
	    "SELECT o.%s_id, u.username FROM %s_user o JOIN ab_user u ON u.id = o.user_id"
	    " WHERE u.username IS NOT NULL ORDER BY u.id",
	    word, word);

	return database_look_up(&s->database, sql, owners, e);
}

static int
pull_superset(void *state, struct batch_writer *out, struct error *e)
{
	static const char *const types[] = {"report", "metric", "tab", NULL};
	static const char members[] = "SELECT m.dashboard_id, s.id FROM dashboard_slices m"
				      " JOIN slices s ON s.id = m.slice_id";
	static const char charts[] =
	    "SELECT s.id, s.slice_name, s.description, s.created_on, s.viz_type, s.datasource_type,"
	    " s.datasource_id, s.params, s.query_context FROM slices s";
	static const char dashboards[] =
	    "SELECT d.id, d.dashboard_title, d.description, d.created_on, d.slug, d.published,"
	    " d.json_metadata FROM dashboards d";
	struct superset *s = state;

	if (lister_open(&s->lister, s->request, out, types, e) < 0 || datasets_put(s, e) < 0 ||
	    read_owners(s, "slice", &s->chart_owners, e) < 0 ||
	    read_owners(s, "dashboard", &s->dashboard_owners, e) < 0 ||
	    database_look_up(&s->database, members, &s->members, e) < 0 ||
	    database_each(&s->database, charts, put_chart, s, e) < 0 ||
	    database_each(&s->database, dashboards, put_dashboard, s, e) < 0)
		return -1;
	return lister_finish(&s->lister, e);
}

static const struct connector_option options[] = {
    {"var", OPT_KIND_LIST, "NAME=VALUE", "the value of a variable"},
    {0},
};

const struct connector superset_connector = {
    .kind = "superset",
    .modes = PULL_FULL | PULL_INCREMENTAL | PULL_TARGETED,
    .reads_store = true,
    .options = options,
    .open = open_superset,
    .pull = pull_superset,
    .close = close_superset,
};
