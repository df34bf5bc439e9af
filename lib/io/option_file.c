#include "io/option_file.h"

#include <ctype.h>
#include <glob.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/path.h"
#include "base/text.h"
#include "io/input.h"

struct option_reader {
	struct arena *arena;
	option_taker *take;
	void *context;
	int depth;
	int files;
};

static int read_file(struct option_reader *r, const char *path, struct error *e);

static char *
trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	for (size_t len = strlen(text); len && isspace((unsigned char)text[len - 1]); len--)
		text[len - 1] = '\0';
	return text;
}

static void
cut_comment(char *line)
{
	char quote = 0;

	for (char *at = line; *at; at++) {
		if (quote && *at == '\\' && at[1]) {
			at++;
		} else if (*at == quote) {
			quote = 0;
		} else if (!quote && (*at == '"' || *at == '\'')) {
			quote = *at;
		} else if (!quote && *at == '#') {
			*at = '\0';
			return;
		}
	}
}

/* Drops the quotes around a value and undoes its escapes. Any other backslash stays. */
static const char *
unquote(struct arena *arena, const char *text)
{
	static const char escapes[] = "ntrbs\"'\\";
	static const char meanings[] = "\n\t\r\b \"'\\";
	size_t len = strlen(text);
	bool is_quoted = len >= 2 && strchr("\"'", *text) && text[len - 1] == *text;
	char *value = arena_copy(arena, text + is_quoted, is_quoted ? len - 2 : len);
	char *to = value;

	for (const char *from = value; *from; from++) {
		const char *escape = *from == '\\' && from[1] ? strchr(escapes, from[1]) : NULL;

		*to++ = *(escape ? &meanings[escape - escapes] : from);
		from += escape != NULL;
	}
	*to = '\0';
	return value;
}

static bool
is_our_group(char *heading)
{
	static const char *const groups[] = {
	    "client", "client-server", "client-mariadb", "metapipe"};

	heading[strcspn(heading, "]")] = '\0';
	const char *name = trim(heading + 1);

	for (size_t i = 0; i < COUNT_OF(groups); i++)
		if (strcasecmp(name, groups[i]) == 0)
			return true;
	return false;
}

static int
read_folder(struct option_reader *r, const char *folder, struct error *e)
{
	glob_t found = {0};
	int result = 0;

	glob(arena_printf(r->arena, "%s/*.cnf", folder), 0, NULL, &found);
	for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
		result = read_file(r, found.gl_pathv[i], e);
	globfree(&found);
	return result;
}

static int
read_option(struct option_reader *r, char *line, struct error *e)
{
	cut_comment(line);
	char *equals = strchr(line, '=');

	if (equals)
		*equals = '\0';
	return r->take(
	    r->context, trim(line), equals ? unquote(r->arena, trim(equals + 1)) : NULL, e);
}

static int
read_lines(struct option_reader *r, const char *path, char *text, struct error *e)
{
	bool is_ours = false;

	for (long number = 1; text; number++) {
		char *line = trim(strsep(&text, "\n"));

		if (text_starts(line, "!includedir")) {
			if (read_folder(r, trim(line + strlen("!includedir")), e) < 0)
				return -1;
		} else if (text_starts(line, "!include")) {
			if (read_file(r, trim(line + strlen("!include")), e) < 0)
				return -1;
		} else if (*line == '[') {
			is_ours = is_our_group(line);
		} else if (is_ours && !strchr("#;", *line) && read_option(r, line, e) < 0) {
			return error_wrap(e, "%s:%ld", path, number);
		}
	}
	return 0;
}

static int
read_file(struct option_reader *r, const char *path, struct error *e)
{
	struct stat status;
	struct buf text = {0};

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || access(path, R_OK) < 0)
		return 0;
	if (status.st_mode & S_IWOTH) {
		notice("%s is passed over, since anyone may write to it", path);
		return 0;
	}
	if (r->depth > OPTION_FILE_MAX_DEPTH)
		return error_set(e, E_INPUT, "%s: option files include each other over %d deep",
		    path, OPTION_FILE_MAX_DEPTH);
	if (++r->files > OPTION_FILE_MAX_FILES)
		return error_set(
		    e, E_INPUT, "%s: there are over %d option files", path, OPTION_FILE_MAX_FILES);
	r->depth++;
	int result = input_read_file(path, OPTION_FILE_MAX_SIZE, &text, e) < 0
	    ? -1
	    : read_lines(r, path, text.data, e);

	r->depth--;
	buf_free(&text);
	return result;
}

int
option_files_read(struct arena *arena, option_taker *take, void *context, struct error *e)
{
	struct option_reader r = {.arena = arena, .take = take, .context = context};
	const char *mariadb_home = path_variable("MARIADB_HOME");
	const char *const places[][2] = {
	    {"/etc", "my.cnf"},
	    {"/etc/mysql", "my.cnf"},
	    {mariadb_home ? mariadb_home : path_variable("MYSQL_HOME"), "my.cnf"},
	    {path_variable("HOME"), ".my.cnf"},
	};

	for (size_t i = 0; i < COUNT_OF(places); i++)
		if (places[i][0] &&
		    read_file(&r, arena_printf(arena, "%s/%s", places[i][0], places[i][1]), e) < 0)
			return -1;
	return 0;
}
