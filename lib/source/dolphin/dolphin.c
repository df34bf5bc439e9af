#include "source/dolphin/dolphin.h"

#include "base/text.h"
#include "io/json_write.h"
#include "source/dolphin/state.h"

/* The first columns of both queries of tasks. */
enum {
	TASK_FLOW,
	TASK_CODE,
	TASK_NAME,
};

static void
close_dolphin(void *state)
{
	struct dolphin *d = state;

	lookup_free(&d->flows);
	lookup_free(&d->datasources);
	lookup_free(&d->project_parameters);
	lookup_free(&d->predecessors);
	keyset_free(&d->codes);
	keyset_free(&d->taken);
	VEC_FREE(&d->roots);
	scheduler_close(&d->base);
	free(d);
}

static int
find_layout(struct dolphin *d, struct error *e)
{
	struct database *database = &d->base.database;
	int is_new = database_has(database, "t_ds_workflow_definition", "code", e);

	/* MySQL denies a table that is not there to an account with rights on single tables. */
	d->flow_word = is_new > 0 ? "workflow" : "process";
	int is_known =
	    is_new > 0 ? 1 : database_has(database, "t_ds_process_definition", "code", e);

	if (is_known == 0)
		return error_set(e, E_INPUT,
		    "%s: it is no database of DolphinScheduler 2 or later: %s", database->shown,
		    "it has no t_ds_workflow_definition or t_ds_process_definition");
	return is_known < 0 ? -1 : 0;
}

static void *
open_dolphin(const struct pull_request *request, struct error *e)
{
	struct dolphin *d = mem_alloc(sizeof *d);

	if (scheduler_open(&d->base, request, e) == 0 && find_layout(d, e) == 0)
		return d;
	close_dolphin(d);
	return NULL;
}

static const char *
key_of(struct dolphin *d, const char *flow, const char *task)
{
	struct buf *key = &d->base.lister.text;

	buf_clear(key);
	buf_printf(key, "%s%s%s", flow ? flow : "", task ? "/" : "", task ? task : "");
	return buf_text(key);
}

struct name
dolphin_job(struct dolphin *d, const char *flow, const char *task)
{
	uint32_t number = keyset_find_text(&d->codes, key_of(d, flow, task));

	return name_of_root(number < d->roots.count ? d->roots.items[number] : NULL);
}

static const char *
name_or_code(const char *name, const char *code)
{
	return name && name[0] ? name : code;
}

/* `task` is NULL for the flow itself. */
static struct name
make_name(struct dolphin *d, const struct json *flow, const char *task)
{
	return lister_name(&d->base.lister, &d->base.arena, "job",
	    name_or_code(json_get_text(flow, "project"), json_get_text(flow, "project_code")),
	    name_or_code(json_get_text(flow, "name"), json_get_text(flow, "code")), task, NULL);
}

static void
add_job(struct dolphin *d, const char *flow, const char *task, struct name job)
{
	const char *key = key_of(d, flow, task);

	if (keyset_insert(&d->codes, key, strlen(key)))
		VEC_PUSH(&d->roots, job.root);
}

/* Of two tasks with one name in a flow, the later has its code added. */
static int
name_task(void *context, const struct db_rows *row, struct error *e)
{
	struct dolphin *d = context;
	const struct json *flow = lookup_one(&d->flows, db_text(row, TASK_FLOW));
	const char *code = db_text(row, TASK_CODE);
	const char *name = name_or_code(db_text(row, TASK_NAME), code);

	(void)e;
	if (!flow)
		return 0;
	struct name job = make_name(d, flow, name);

	if (job.root && !keyset_insert(&d->taken, job.root, strlen(job.root)))
		job = make_name(d, flow, arena_printf(&d->base.arena, "%s#%s", name, code));
	add_job(d, db_text(row, TASK_FLOW), code, job);
	return 0;
}

static const char *
tasks_query(struct dolphin *d, const char *columns, const char *order)
{
	return arena_printf(&d->base.arena,
	    "SELECT r.flow, t.code, t.name%s FROM (SELECT DISTINCT %s_definition_code AS flow,"
	    " post_task_code FROM t_ds_%s_task_relation) r"
	    " JOIN t_ds_task_definition t ON t.code = r.post_task_code"
	    " LEFT JOIN t_ds_user u ON u.id = t.user_id%s",
	    columns, d->flow_word, d->flow_word, order);
}

static int
read_names(struct dolphin *d, struct error *e)
{
	const char *flows = arena_printf(&d->base.arena,
	    "SELECT f.code, f.name, f.description, f.project_code, f.release_state,"
	    " f.global_params, f.create_time, p.name AS project, u.user_name, s.crontab,"
	    " s.timezone_id, s.release_state AS schedule_state FROM t_ds_%s_definition f"
	    " LEFT JOIN t_ds_project p ON p.code = f.project_code"
	    " LEFT JOIN t_ds_user u ON u.id = f.user_id"
	    " LEFT JOIN t_ds_schedules s ON s.%s_definition_code = f.code ORDER BY f.code, s.id",
	    d->flow_word, d->flow_word);

	if (database_look_up(&d->base.database, flows, &d->flows, e) < 0)
		return -1;
	VEC_EACH(group, &d->flows.groups) {
		const struct json *flow = json_first(*group);

		add_job(d, json_get_text(flow, "code"), NULL, make_name(d, flow, NULL));
	}
	return database_each(
	    &d->base.database, tasks_query(d, "", " ORDER BY t.code, r.flow"), name_task, d, e);
}

static int
read_settings(struct dolphin *d, struct error *e)
{
	struct database *database = &d->base.database;
	const char *predecessors = arena_printf(&d->base.arena,
	    "SELECT post_task_code, pre_task_code AS task, %s_definition_code AS flow"
	    " FROM t_ds_%s_task_relation WHERE pre_task_code <> 0",
	    d->flow_word, d->flow_word);
	int has_parameters = database_has(database, "t_ds_project_parameter", "param_name", e);

	if (has_parameters < 0 ||
	    database_look_up(database, predecessors, &d->predecessors, e) < 0 ||
	    database_look_up(database, "SELECT id, name, connection_params FROM t_ds_datasource",
		&d->datasources, e) < 0)
		return -1;
	if (!has_parameters)
		return 0;
	return database_look_up(database,
	    "SELECT project_code, param_name, param_value FROM t_ds_project_parameter",
	    &d->project_parameters, e);
}

static bool
is_off(const char *flag)
{
	return flag && text_equal(flag, "0");
}

static void
put_flow(struct dolphin *d, const struct json *flow)
{
	struct lister *l = &d->base.lister;
	struct buf *value = lister_aspect(l, "properties");

	json_put_text(value, "name", json_get_text(flow, "name"));
	json_put_text(value, "kind", "flow");
	put_masked(value, "description", json_get_text(flow, "description"));
	json_put_text(value, "owner", json_get_text(flow, "user_name"));
	json_put_text(value, "source_id", json_get_text(flow, "code"));
	json_put_time(value, "created",
	    column_time(json_get_text(flow, "create_time"), d->base.request->timezone));
	value = lister_aspect(l, "schedule");
	json_put_text(value, "expression", json_get_text(flow, "crontab"));
	json_put_text(value, "timezone", json_get_text(flow, "timezone_id"));
	json_put_bool(value, "paused",
	    is_off(json_get_text(flow, "release_state")) ||
		is_off(json_get_text(flow, "schedule_state")));
	lister_end(l);
}

static void
describe_task(struct dolphin *d, const struct db_rows *row, const char *type)
{
	struct lister *l = &d->base.lister;
	const char *retries = db_named(row, "fail_retry_times");
	struct buf *value = lister_aspect(l, "properties");

	json_put_text(value, "name", db_text(row, TASK_NAME));
	json_put_text(value, "kind", type);
	put_masked(value, "description", db_named(row, "description"));
	json_put_text(value, "owner", db_named(row, "user_name"));
	json_put_text(
	    value, "source_id", key_of(d, db_text(row, TASK_FLOW), db_text(row, TASK_CODE)));
	json_put_time(
	    value, "created", column_time(db_named(row, "create_time"), d->base.request->timezone));
	value = lister_aspect(l, "schedule");
	json_put_bool(value, "paused", is_off(db_named(row, "flag")));
	json_put_int(value, "retries", retries ? strtol(retries, NULL, 10) : 0);
}

static int
put_task(void *context, const struct db_rows *row, struct error *e)
{
	struct dolphin *d = context;
	struct wiring *w = &d->base.lister.wiring;
	const char *flow = db_text(row, TASK_FLOW);
	const char *given = name_or_code(db_named(row, "task_type"), "");
	struct name job = dolphin_job(d, flow, db_text(row, TASK_CODE));

	if (!lister_begin(&d->base.lister, job))
		return 0;
	buf_clear(&w->scratch);
	text_add_lower(&w->scratch, given, strlen(given));
	const char *type = arena_strdup(&w->arena, buf_text(&w->scratch));

	describe_task(d, row, type);
	wiring_relate(w, "belongs_to", job, dolphin_job(d, flow, NULL));
	JSON_EACH(earlier, lookup_all(&d->predecessors, db_text(row, TASK_CODE)))
		if (text_equal(json_get_text(earlier, "flow"), flow))
			wiring_relate(w, "depends_on",
			    dolphin_job(d, flow, json_get_text(earlier, "task")), job);
	if (dolphin_read_task(
		d, lookup_one(&d->flows, flow), type, db_named(row, "task_params"), e) < 0)
		return -1;
	lister_end(&d->base.lister);
	return 0;
}

static int
put_jobs(struct dolphin *d, struct error *e)
{
	static const char columns[] = ", t.description, t.task_type, t.task_params, t.flag,"
				      " t.fail_retry_times, t.create_time, u.user_name";

	if (d->base.request->mode == PULL_BACKFILL)
		return 0;
	if (read_settings(d, e) < 0)
		return -1;
	VEC_EACH(group, &d->flows.groups) {
		const struct json *flow = json_first(*group);

		if (lister_begin(
			&d->base.lister, dolphin_job(d, json_get_text(flow, "code"), NULL)))
			put_flow(d, flow);
	}
	return database_each(&d->base.database, tasks_query(d, columns, ""), put_task, d, e);
}

static int
pull_dolphin(void *state, struct batch_writer *out, struct error *e)
{
	struct dolphin *d = state;

	if (scheduler_start(&d->base, out, e) < 0 || read_names(d, e) < 0 || put_jobs(d, e) < 0 ||
	    dolphin_put_runs(d, e) < 0)
		return -1;
	return scheduler_finish(&d->base, e);
}

const struct connector dolphin_connector = {
    .kind = "dolphinscheduler",
    .modes = SCHEDULER_MODES,
    .reads_store = true,
    .has_jobs = true,
    .options = scheduler_options,
    .open = open_dolphin,
    .pull = pull_dolphin,
    .close = close_dolphin,
};
