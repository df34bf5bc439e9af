#include "source/querylog/rows.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "io/output.h"
#include "io/stream.h"
#include "io/temporary.h"

/* As sheet_fold spells them, between spaces. Where a log has two of one line, the earlier wins. */
static const char *const spellings[LOG_COLUMNS] = {
    [LOG_TIME] = " timestamp @timestamp ts starttime querystarttime started startedat eventtime"
		 " datetime submittime createtime creationtime created createdat logtime executedat"
		 " time querytime 开始时间 提交时间 查询时间 时间 时间戳 创建时间 执行时间 ",
    [LOG_DATE] = " date day eventdate querydate dt 日期 查询日期 ",
    [LOG_USER] =
	" user username useremail userid account operator 用户 用户名 查询用户 查询人 执行人"
	" 提交人 操作人 账号 ",
    [LOG_DEPARTMENT] = " department dept departmentname deptname team 部门 部门名称 所属部门 团队 ",
    [LOG_DATABASE] = " db defaultdb currentdatabase schema schemaname database databasename dbname"
		     " 数据库 库名 ",
    [LOG_SQL] =
	" sql sqltext querytext querystring sqlstatement statement hql query sql语句 查询语句"
	" 查询sql 执行sql sql内容 语句 查询 ",
};

/* A header's column, and a rank that is lower for a better spelling. */
struct meaning {
	enum log_column column; /* LOG_COLUMNS for none */
	size_t rank;
};

static struct meaning
meaning_of(const char *folded)
{
	/* A remark in brackets, as in "time (UTC)", is no part of the name. */
	size_t len = strcspn(folded, "([");

	for (enum log_column column = 0; column < LOG_COLUMNS; column++) {
		for (const char *word = spellings[column] + 1; *word;
		     word += strcspn(word, " ") + 1)
			if (strncmp(word, folded, len) == 0 && word[len] == ' ')
				return (struct meaning){column, (size_t)(word - spellings[column])};
	}
	return (struct meaning){LOG_COLUMNS, 0};
}

static bool
knows(const char *folded, const void *context)
{
	(void)context;
	return meaning_of(folded).column != LOG_COLUMNS;
}

/* `ranks` has a 0 for each column that is not taken yet. */
static bool
is_better(struct meaning meaning, size_t *ranks)
{
	if (meaning.column == LOG_COLUMNS ||
	    (ranks[meaning.column] && ranks[meaning.column] <= meaning.rank))
		return false;
	ranks[meaning.column] = meaning.rank;
	return true;
}

static int
place_columns(struct log_rows *r, struct error *e)
{
	size_t ranks[LOG_COLUMNS] = {0};

	for (size_t i = 0; i < r->sheet.keys.count; i++) {
		struct meaning meaning = meaning_of(r->sheet.keys.items[i]);

		if (meaning.column != LOG_COLUMNS && ranks[meaning.column] == meaning.rank) {
			error_fill(e, E_INPUT, "two columns have this header");
			return sheet_fail_at(&r->sheet, i, e);
		}
		if (is_better(meaning, ranks))
			r->places[meaning.column] = i + 1;
	}
	if (r->places[LOG_SQL] && (r->places[LOG_TIME] || r->places[LOG_DATE]))
		return 0;
	error_fill(
	    e, E_INPUT, "the header has no column \"%s\"", r->places[LOG_SQL] ? "time" : "sql");
	error_add_hint(e, "a log has the columns time, user, department and sql");
	return sheet_fail(&r->sheet, e);
}

static int
copy_pipe(struct log_rows *r, const char *path, struct error *e)
{
	struct stream *pipe = stream_open(path, e);
	char block[BUFSIZ];
	ssize_t size = -1;
	int cause = 0;

	if (!pipe)
		return error_wrap(e, "%s", r->name);
	r->copy = temporary_open(e);
	r->has_copy = r->copy >= 0;
	while (r->has_copy && !cause && (size = stream_read(pipe, block, sizeof block, e)) > 0)
		cause = write_fully(r->copy, block, (size_t)size);
	stream_close(pipe);
	if (cause)
		size = temporary_fail(cause, "write", e);
	return size < 0 ? error_wrap(e, "%s", r->name) : 0;
}

int
log_rows_open(struct log_rows *r, const char *path, const char *encoding, struct error *e)
{
	struct stat file;
	char copy_path[32];

	r->name = text_equal(path, "-") ? "standard input" : path;
	if (text_equal(path, "-") || (stat(path, &file) == 0 && S_ISFIFO(file.st_mode))) {
		if (copy_pipe(r, path, e) < 0)
			return -1;
		snprintf(copy_path, sizeof copy_path, "/dev/fd/%d", r->copy);
		path = arena_strdup(&r->arena, copy_path);
	}
	if (input_open(&r->input, path, e) < 0 || input_read_ahead(&r->input, BUFSIZ, e) < 0)
		return -1;
	const char *start = buf_text(&r->input.pending) + r->input.taken;

	start += text_mark_len(start);
	start += strspn(start, " \t\r\n");
	/* A file with nothing in it is a log with no rows, in either format. */
	r->is_json = *start == '{' || start == buf_text(&r->input.pending) + r->input.pending.len;
	if (*start == '[' && start[1 + strspn(start + 1, " \t\r\n")] == '{') {
		error_fill(e, E_INPUT, "%s: it is one JSON array, not an object a line", r->name);
		return error_hint(e, "pipe it through jq -c '.[]'");
	}
	r->input.name = r->name;
	if (r->is_json)
		return 0;
	r->sheet = (struct sheet){.encoding = encoding, .knows = knows};
	if (sheet_open(&r->sheet, path, e) < 0)
		return -1;
	r->sheet.name = r->name;
	return place_columns(r, e);
}

static void
take_object(struct log_rows *r)
{
	struct error ignored;
	size_t ranks[LOG_COLUMNS] = {0};
	const struct json *object = input_object(&r->input, &r->arena, &ignored);

	r->line = r->input.line_number;
	if (!object)
		r->fault = "the line is not a JSON object in UTF-8";
	JSON_EACH(member, object) {
		if (member->type != JSON_STRING && member->type != JSON_NUMBER)
			continue;
		buf_clear(&r->folded);
		sheet_fold(&r->folded, member->key);
		struct meaning meaning = meaning_of(buf_text(&r->folded));
		const char *text = member->text;
		size_t len = sheet_trim(&text, member->len);

		if (is_better(meaning, ranks))
			r->cells[meaning.column] = arena_copy(&r->arena, text, len);
	}
}

static void
take_cells(struct log_rows *r)
{
	struct error ignored;

	r->line = r->sheet.line;
	if (sheet_check_row(&r->sheet, &ignored) < 0)
		r->fault = "the row has more cells than the header; put quotes around its SQL";
	for (size_t i = 0; i < LOG_COLUMNS; i++)
		if (r->places[i])
			r->cells[i] = r->sheet.cells.items[r->places[i] - 1];
}

int
log_rows_next(struct log_rows *r, struct error *e)
{
	int found = r->is_json ? input_next(&r->input, e) : sheet_next(&r->sheet, e);
	const char **cells = r->cells;

	if (found <= 0)
		return found;
	arena_reset(&r->arena);
	r->fault = NULL;
	for (size_t i = 0; i < LOG_COLUMNS; i++)
		cells[i] = "";
	if (r->is_json)
		take_object(r);
	else
		take_cells(r);
	size_t digits = strspn(cells[LOG_TIME], "0123456789");

	if (*cells[LOG_DATE] &&
	    (!*cells[LOG_TIME] || (digits <= 2 && cells[LOG_TIME][digits] == ':')))
		cells[LOG_TIME] = arena_printf(&r->arena, "%s%s%s", cells[LOG_DATE],
		    *cells[LOG_TIME] ? " " : "", cells[LOG_TIME]);
	return 1;
}

void
log_rows_close(struct log_rows *r)
{
	input_close(&r->input);
	sheet_close(&r->sheet);
	if (r->has_copy)
		close(r->copy);
	arena_free(&r->arena);
	buf_free(&r->folded);
}
