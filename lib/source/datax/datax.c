#include "source/datax/datax.h"

#include "io/json_write.h"
#include "source/datax/lenient.h"
#include "source/datax/transfer.h"
#include "source/scheduler/lister.h"
#include "source/sql/files.h"
#include "source/sql/scripts.h"

struct datax {
	const struct pull_request *request;
	struct json *variables;
	struct files files;
	struct lister lister;
	size_t job_count;
	struct arena arena;
	struct arena scratch; /* for one file */
};

static void
close_datax(void *state)
{
	struct datax *d = state;

	lister_close(&d->lister);
	files_free(&d->files);
	arena_free(&d->arena);
	arena_free(&d->scratch);
	free(d);
}

static void *
open_datax(const struct pull_request *request, struct error *e)
{
	struct datax *d = mem_alloc(sizeof *d);
	const char *encoding = json_get_text(request->options, "encoding");

	d->request = request;
	d->files.choice = FILES_JSON;
	d->variables = scripts_variables(&d->arena, request, e);
	if (d->variables && files_read(&d->files, request->location, encoding, e) == 0)
		return d;
	close_datax(d);
	return NULL;
}

static size_t
stem_length(const char *path)
{
	return strlen(path) - (script_kind_of(path) == SCRIPT_JSON ? strlen(".json") : 0);
}

/* Each folder is a part of the name, so one that cannot be listed shields the jobs in it. */
static struct name
name_job(struct datax *d, const struct script *file)
{
	const char *path = file->path;
	char *rest = arena_copy(&d->scratch, path, stem_length(path));
	struct buf root = {0};
	struct name job;
	struct error e;

	buf_add_text(&root, "job:");
	urn_add_part(&root, d->request->source);
	while (rest) {
		buf_add_char(&root, '.');
		urn_add_part(&root, strsep(&rest, "/"));
	}
	if (name_parse(&d->scratch, arena_strdup(&d->scratch, buf_text(&root)), &job, &e) < 0) {
		job = name_of_root(NULL);
		error_add_place(&e, "%.200s", path);
		batch_problem(d->lister.out, job, "bad_name", e.message);
	}
	buf_free(&root);
	return job;
}

static void
put_job(struct datax *d, const char *path, const struct json *config)
{
	const struct json *content = loose_first(json_get(json_get(config, "job"), "content"));
	const char *name = basename(path);
	struct buf *value = lister_aspect(&d->lister, "properties");

	json_put_bytes(value, "name", name, stem_length(name));
	json_put_text(value, "kind", "datax");
	json_put_text(value, "location", path);
	json_open_object(value, "parameters");
	json_put_text(value, "reader", loose_text(json_get(content, "reader"), "name"));
	json_put_text(value, "writer", loose_text(json_get(content, "writer"), "name"));
	json_close_object(value);
	d->lister.wiring.place = path;
	transfer_wire(&d->lister.wiring, config);
	lister_end(&d->lister);
}

static void
put_unreadable(struct datax *d, struct name job, const char *message)
{
	d->job_count++;
	if (lister_wants(&d->lister, job))
		batch_problem(d->lister.out, job, "unreadable", message);
}

static int
read_file(struct datax *d, const struct script *file, struct error *e)
{
	struct error fault;

	arena_reset(&d->scratch);
	struct name job = name_job(d, file);

	if (file->trouble) {
		put_unreadable(d, job, file->trouble);
		return 0;
	}
	const char *text = files_text(&d->files, file, &d->scratch, e);

	if (!text)
		return -1;
	const struct json *config = lenient_parse(&d->scratch, text, d->variables, &fault);

	if (!config) {
		put_unreadable(
		    d, job, arena_printf(&d->scratch, "%s: %s", file->path, fault.message));
	} else if (json_is(json_get(config, "job"), JSON_OBJECT)) {
		d->job_count++;
		if (lister_begin(&d->lister, job))
			put_job(d, file->path, config);
	}
	return 0;
}

static int
pull_datax(void *state, struct batch_writer *out, struct error *e)
{
	static const char *const types[] = {"job", NULL};
	struct datax *d = state;

	if (lister_open(&d->lister, d->request, out, types, e) < 0)
		return -1;
	VEC_EACH(file, &d->files.all)
		if (read_file(d, file, e) < 0)
			return -1;
	if (d->job_count == 0)
		return error_set(e, E_INPUT,
		    "%s: it holds no DataX job: an object with \"job\" in it",
		    d->request->location);
	return lister_finish(&d->lister, e);
}

static const struct connector_option options[] = {
    {"encoding", OPT_KIND_TEXT, "NAME", "the files' encoding, such as GBK (UTF-8)"},
    {"var", OPT_KIND_LIST, "NAME=VALUE", "the value of a variable"},
    {0},
};

const struct connector datax_connector = {
    .kind = "datax",
    .modes = PULL_FULL | PULL_INCREMENTAL | PULL_TARGETED,
    .reads_store = true,
    .has_jobs = true,
    .options = options,
    .open = open_datax,
    .pull = pull_datax,
    .close = close_datax,
};
