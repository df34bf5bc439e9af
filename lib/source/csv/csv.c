#include "source/csv/csv.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <sys/stat.h>

#include "model/scope.h"
#include "source/csv/cells.h"

enum {
	MOST_ROWS = 5000000,
	MOST_PROBLEMS = 1000, /* that are told one by one */
};

struct waiting_row {
	struct row row;
	const struct error *flaw;
};

struct workbook {
	struct curation c;
	const char *encoding;
	struct headings headings;
	strings ignored; /* folded headers */
	strings files;
	VEC(struct waiting_row) waiting; /* for the tree of domains */
	size_t rows;
	size_t problems;
	struct batch_writer *out;
	struct arena arena;
};

static void
close_workbook(void *state)
{
	struct workbook *w = state;

	ledger_free(&w->c.ledger);
	sheet_domains_free(&w->c.domains);
	arena_free(&w->c.scratch);
	headings_free(&w->headings);
	VEC_FREE(&w->ignored);
	VEC_FREE(&w->files);
	VEC_FREE(&w->waiting);
	arena_free(&w->arena);
	free(w);
}

static bool
matches(const char *name, const char *pattern)
{
	return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static int
take_entry(struct workbook *w, FTS *tree, FTSENT *entry, struct error *e)
{
	/* Excel keeps a file ~$NAME beside one that is open. */
	if (entry->fts_level > 0 && matches(entry->fts_name, "@(.|~$)*"))
		fts_set(tree, entry, FTS_SKIP);
	else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
	    entry->fts_info == FTS_NS)
		return error_set(e, E_INPUT, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
	else if (entry->fts_info != FTS_F && entry->fts_info != FTS_SLNONE)
		return 0;
	else if (matches(entry->fts_name, "*.@(csv|tsv)?(.gz|.zst)"))
		VEC_PUSH(&w->files, arena_strdup(&w->arena, entry->fts_path));
	else if (matches(entry->fts_name, "*.@(xls|xlsx|ods|txt)"))
		notice("%s is not read: a folder's sheets end in .csv or .tsv", entry->fts_path);
	return 0;
}

static int
list_files(struct workbook *w, const char *location, struct error *e)
{
	char *const roots[] = {arena_strdup(&w->arena, location), NULL};
	struct stat status;
	int result = 0;

	if (stat(location, &status) < 0 || !S_ISDIR(status.st_mode)) {
		VEC_PUSH(&w->files, location);
		return 0;
	}
	FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);

	if (!tree)
		return error_set(e, E_INPUT, "%s: %s", location, strerror(errno));
	for (FTSENT *entry; result == 0 && (entry = fts_read(tree));)
		result = take_entry(w, tree, entry, e);
	fts_close(tree);
	VEC_SORT(&w->files, strings_compare);
	if (result == 0 && w->files.count == 0)
		return error_set(e, E_INPUT, "%s: the folder holds no .csv or .tsv file", location);
	return result;
}

static void *
open_workbook(const struct pull_request *request, struct error *e)
{
	struct workbook *w = mem_alloc(sizeof *w);
	const char *zone = json_get_text(request->options, "timezone");
	struct buf key = {0};

	w->c.request = request;
	w->c.ledger.request = request;
	w->c.default_source = json_get_text(request->options, "default_source");
	w->c.default_db = json_get_text(request->options, "default_db");
	w->c.timezone = zone ? zone : request->timezone;
	w->encoding = json_get_text(request->options, "encoding");
	headings_init(&w->headings);
	JSON_EACH(header, json_get(request->options, "ignore_column")) {
		buf_clear(&key);
		sheet_fold(&key, header->text);
		VEC_PUSH(&w->ignored, arena_strdup(&w->arena, buf_text(&key)));
	}
	buf_free(&key);
	if (registry_check_timezone(&w->arena, w->c.timezone, e) == 0 &&
	    list_files(w, request->location, e) == 0)
		return w;
	close_workbook(w);
	return NULL;
}

static void
put_problem(struct workbook *w, const char *code, const char *message)
{
	if (w->problems++ < MOST_PROBLEMS)
		batch_problem(w->out, (struct name){0}, code, message);
}

static int
take_row(struct workbook *w, const struct row *row, const struct error *flaw, struct error *e)
{
	if (row_take(&w->c, row, flaw, e) == 0)
		return 0;
	if (w->c.names_own_table)
		return -1;
	put_problem(w, "bad_row",
	    arena_printf(&w->c.scratch, "%s%s%s", e->message, e->hint[0] ? "; " : "", e->hint));
	return 0;
}

static void
keep_row(struct workbook *w, struct row row, const struct error *flaw)
{
	const char **cells = arena_alloc(&w->arena, row.layout->count * sizeof *cells);

	for (size_t i = 0; i < row.layout->count; i++)
		cells[i] = arena_strdup(&w->arena, row.cells[i]);
	row.cells = cells;
	if (flaw)
		flaw = memcpy(arena_take(&w->arena, sizeof *flaw), flaw, sizeof *flaw);
	VEC_PUSH(&w->waiting, ((struct waiting_row){row, flaw}));
}

/* A row with nothing but its number, or cells of ignored columns, is blank. */
static bool
says_something(const struct row *row)
{
	for (size_t i = 0; i < row->layout->count; i++) {
		const struct layout_column *column = &row->layout->columns[i];

		if (row->cells[i][0] &&
		    (column->heading.role != ROLE_IGNORED || !column->header[0]))
			return true;
	}
	return false;
}

/* A column with an unknown header is a problem once it holds something. */
static void
report_unknown(struct workbook *w, struct layout *layout, const struct sheet *sheet)
{
	for (size_t i = 0; i < layout->count; i++) {
		if (!layout->columns[i].complaint || !sheet->cells.items[i][0])
			continue;
		put_problem(w, "unknown_header", layout->columns[i].complaint);
		layout->columns[i].complaint = NULL;
	}
}

static int
read_row(struct workbook *w, const struct sheet *sheet, struct cells *cells, struct error *e)
{
	struct row row = {cells->layout, sheet->line, sheet->cells.items, NULL};
	struct error slip;
	const struct error *flaw = NULL;

	if (++w->rows > MOST_ROWS)
		return error_set(
		    e, E_INPUT, "the sheets have more than the limit of %d rows", MOST_ROWS);
	if (sheet_check_row(sheet, &slip) < 0 || cells_clear_placeholders(&row, &slip) < 0)
		flaw = &slip;
	else if (!says_something(&row))
		return 0;
	cells_unmerge(cells, &w->c, &row);
	row_mention_domains(&w->c, &row);
	if (!row.domain)
		return take_row(w, &row, flaw, e);
	keep_row(w, row, flaw);
	return 0;
}

static int
read_rows(struct workbook *w, struct sheet *sheet, struct layout *layout, struct error *e)
{
	struct cells cells = {.layout = layout};
	int found = 0;

	while (found >= 0 && (found = sheet_next(sheet, e)) > 0) {
		report_unknown(w, layout, sheet);
		found = read_row(w, sheet, &cells, e);
		arena_reset(&w->c.scratch);
	}
	cells_close(&cells);
	return found;
}

static bool
knows_header(const char *folded, const void *context)
{
	const struct workbook *w = context;

	return headings_find(&w->headings, folded) || strings_contain(&w->ignored, folded);
}

/* A sheet that can't be read voids the pull: the others' aspects would lack its fields. */
static int
read_file(struct workbook *w, const char *path, struct error *e)
{
	struct sheet sheet = {.encoding = w->encoding, .knows = knows_header, .context = w};
	struct layout *layout = arena_alloc(&w->arena, sizeof *layout);
	int result = sheet_open(&sheet, path, e);

	if (result == 0)
		result = layout_read(layout, &w->arena, &sheet, &w->headings, &w->ignored, e);
	if (result == 0)
		result = read_rows(w, &sheet, layout, e);
	sheet_close(&sheet);
	return result;
}

/* A scope with no `under` holds all that the sheets say, of whichever source's entities. */
static void
put_scope(const struct pull_request *request, struct name under, struct batch_writer *out)
{
	struct scope scope = {.writer = request->source,
	    .under = under,
	    .patterns = request->patterns,
	    .deletes = true};
	struct buf line = {0};

	JSON_EACH(aspect, dictionary_section("aspects"))
		VEC_PUSH(&scope.covers, aspect->key);
	JSON_EACH(relation, dictionary_section("relations"))
		VEC_PUSH(&scope.covers, relation->key);
	scope_put(&line, &scope);
	batch_put_line(out, buf_text(&line));
	buf_free(&line);
	VEC_FREE(&scope.covers);
}

static int
pull_workbook(void *state, struct batch_writer *out, struct error *e)
{
	struct workbook *w = state;

	w->out = out;
	VEC_EACH(path, &w->files)
		if (read_file(w, *path, e) < 0)
			return -1;
	domains_settle(&w->c.domains);
	VEC_EACH(waiting, &w->waiting)
		if (take_row(w, &waiting->row, waiting->flaw, e) < 0)
			return -1;
	if (w->problems > MOST_PROBLEMS)
		batch_problem(out, (struct name){0}, "bad_row",
		    arena_printf(&w->arena, "%zu more rows are bad", w->problems - MOST_PROBLEMS));
	ledger_write(&w->c.ledger, out);
	if (w->problems) {
		notice("the rest is pulled, but removed rows take effect only once that is mended");
		return 0;
	}
	put_scope(w->c.request, (struct name){0}, out);
	put_scope(w->c.request, w->c.request->source_name, out);
	return 0;
}

static const struct connector_option options[] = {
    {"default_source", OPT_KIND_TEXT, "NAME", "csv: the source of tables named without one"},
    {"default_db", OPT_KIND_TEXT, "NAME", "csv: the database of tables named without one"},
    {"encoding", OPT_KIND_TEXT, "NAME", "csv: the sheets' encoding, such as GBK (UTF-8)"},
    {"ignore_column", OPT_KIND_LIST, "HEADER", "csv: leave out the column with this header"},
    {"timezone", OPT_KIND_TEXT, "ZONE", "csv: the zone of times without one (UTC)"},
    {0},
};

const struct connector csv_connector = {
    .kind = "csv",
    .modes = PULL_FULL,
    .has_jobs = true,
    .options = options,
    .open = open_workbook,
    .pull = pull_workbook,
    .close = close_workbook,
};
