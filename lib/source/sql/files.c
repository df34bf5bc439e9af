#include "source/sql/files.h"

#include <limits.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "io/bundle.h"
#include "io/recode.h"
#include "sql/sql.h"

enum script_kind
script_kind_of(const char *path)
{
	static const struct {
		const char *extension;
		enum script_kind kind;
	} kinds[] = {{".sql", SCRIPT_SQL}, {".hql", SCRIPT_SQL}, {".ddl", SCRIPT_SQL},
	    {".sh", SCRIPT_SHELL}, {".bash", SCRIPT_SHELL}, {".env", SCRIPT_SETTINGS},
	    {".conf", SCRIPT_SETTINGS}, {".cfg", SCRIPT_SETTINGS}, {".json", SCRIPT_JSON}};
	const char *dot = strrchr(path, '.');

	if (!dot || path[0] == '.' || strstr(path, "/."))
		return SCRIPT_NONE;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (strcasecmp(dot, kinds[i].extension) == 0)
			return kinds[i].kind;
	return SCRIPT_NONE;
}

/* Appends as much as is valid in the files' encoding, and says whether that is all. */
static bool
decode(const struct files *f, const char *bytes, size_t len, struct buf *text)
{
	struct error ignored;

	if (!f->encoding) {
		buf_add(text, bytes, text_valid_len(bytes, len));
		return text->len == len;
	}
	return recode_to_utf8(text, bytes, len, f->encoding, &ignored) == 0;
}

/* An archive made on Windows spells its names in the encoding of its files. */
static struct script *
add_script(struct files *f, const char *path, enum script_kind kind)
{
	struct script *script = VEC_ADD(&f->all);
	struct buf name = {0};
	size_t len = strlen(path);

	if (text_valid_len(path, len) < len && !decode(f, path, len, &name)) {
		buf_clear(&name);
		text_add_printable(&name, path);
	}
	script->path = arena_strdup(&f->arena, name.len ? name.data : path);
	script->kind = kind;
	script->number = (uint32_t)f->all.count;
	buf_free(&name);
	return script;
}

static void
add_trouble(struct files *f, const char *path, enum script_kind kind, const char *trouble)
{
	struct script *script = add_script(f, path, kind);

	script->trouble = arena_printf(&f->arena, "%s: %s", script->path, trouble);
}

static void
tidy_lines(struct buf *text)
{
	size_t kept = 0;
	size_t at = text_mark_len(buf_text(text));

	for (; at < text->len; at++)
		if (text->data[at] != '\r')
			text->data[kept++] = text->data[at];
		else if (text->data[at + 1] != '\n')
			text->data[kept++] = '\n';
	buf_set_len(text, kept);
}

/* The fault lies at the end of `valid`. */
static const char *
describe_bad_text(struct files *f, const char *path, const char *valid)
{
	size_t line = 1;

	for (const char *c = valid; (c = strchr(c, '\n')); c++)
		line++;
	return arena_printf(&f->arena, "%s:%zu: the text is not %s; name its encoding, such as %s",
	    path, line, f->encoding ? f->encoding : "UTF-8", "GBK or UTF-16, with --encoding");
}

static int
add_text(struct files *f, const char *path, const struct buf *bytes, struct error *e)
{
	if (bytes->len > SQL_MAX_SCRIPT) {
		add_trouble(f, path, script_kind_of(path),
		    arena_printf(
			&f->arena, "it is larger than the limit of %d MiB", SQL_MAX_SCRIPT >> 20));
		return 0;
	}
	struct script *script = add_script(f, path, script_kind_of(path));
	struct buf text = {0};
	bool is_whole = decode(f, buf_text(bytes), bytes->len, &text);
	int result = 0;

	tidy_lines(&text);
	if (is_whole && strlen(buf_text(&text)) == text.len) {
		script->start = spool_position(&f->spool);
		result = spool_write(&f->spool, &(struct cell){buf_text(&text), text.len}, 1, e);
		script->end = spool_position(&f->spool);
	} else {
		script->trouble = describe_bad_text(f, script->path, buf_text(&text));
	}
	buf_free(&text);
	return result;
}

/* Of two entries of an archive with one path, the later comes first. */
static int
compare_scripts(const void *a, const void *b)
{
	const struct script *left = a;
	const struct script *right = b;
	int order = strcmp(left->path, right->path);

	return order ? order : (left->number < right->number) - (left->number > right->number);
}

static void
index_scripts(struct files *f)
{
	size_t kept = 0;

	VEC_SORT(&f->all, compare_scripts);
	VEC_EACH(script, &f->all) {
		if (!keyset_insert(&f->paths, script->path, strlen(script->path)))
			continue;
		uint32_t name = keyset_add_text(&f->names, path_last_part(script->path));

		script->number = (uint32_t)kept;
		if (name == f->named.count)
			VEC_PUSH(&f->named, script->number);
		else
			f->named.items[name] = KEYSET_NONE;
		f->all.items[kept++] = *script;
	}
	f->all.count = kept;
}

/* An empty folder is more often a mount or a checkout that failed than a warehouse that is gone. */
static int
check_some(const struct files *f, struct error *e)
{
	VEC_EACH(script, &f->all)
		if (script->kind != SCRIPT_SETTINGS)
			return 0;
	return error_set(e, E_INPUT, "it holds no %s file",
	    f->choice == FILES_JSON ? ".json" : ".sql, .hql or .sh");
}

static bool
is_json(const char *path)
{
	return script_kind_of(path) == SCRIPT_JSON;
}

static bool
is_either(const char *path)
{
	return script_kind_of(path) != SCRIPT_NONE;
}

static bool
is_script(const char *path)
{
	return is_either(path) && !is_json(path);
}

static int
read_script(struct bundle *b, const struct bundle_file *file, struct error *e)
{
	struct files *f = b->context;
	struct error failure;

	buf_clear(&f->bytes);
	if (!file->trouble && bundle_read(b, SQL_MAX_SCRIPT, &f->bytes, &failure) == 0)
		return add_text(f, file->path, &f->bytes, e);
	add_trouble(f, file->path, file->is_folder ? SCRIPT_FOLDER : script_kind_of(file->path),
	    file->trouble ? file->trouble : failure.message);
	return 0;
}

/* The one folder around everything is often named after a release, which no job should be. */
static void
drop_top(struct files *f)
{
	VEC_EACH(script, &f->all) {
		size_t len = strcspn(script->path, "/") + 1;

		script->path += len;
		if (script->trouble)
			script->trouble += len;
	}
}

int
files_read(struct files *f, const char *location, const char *encoding, struct error *e)
{
	static bool (*const wants[])(const char *path) = {is_script, is_json, is_either};
	struct bundle bundle = {.location = location,
	    .wants = wants[f->choice],
	    .takes_lone_file = f->choice == FILES_JSON,
	    .visit = read_script,
	    .context = f,
	    .most_bytes = FILES_MAX_TOTAL};
	struct stat status;

	f->encoding = encoding;
	if (encoding && recode_to_utf8(&(struct buf){0}, "", 0, encoding, e) < 0)
		return -1;
	if (!bundle.takes_lone_file && is_script(basename(location)) &&
	    stat(location, &status) == 0 && !S_ISDIR(status.st_mode)) {
		error_fill(
		    e, E_INPUT, "%s: it is one script, and not a folder or an archive", location);
		return error_hint(e, "pull its folder, or give it to meta-lineage explain");
	}
	if (bundle_walk(&bundle, e) < 0)
		return -1;
	if (check_some(f, e) < 0)
		return error_wrap(e, "%s", location);
	if (bundle.has_top)
		drop_top(f);
	index_scripts(f);
	return 0;
}

const char *
files_text(const struct files *f, const struct script *script, struct arena *arena, struct error *e)
{
	struct spool_reader reader = spool_reader(&f->spool, script->start, script->end);
	struct cell cell = {"", 0};
	const char *text =
	    spool_read(&reader, &cell, 1, e) < 0 ? NULL : arena_copy(arena, cell.text, cell.len);

	spool_reader_free(&reader);
	return text;
}

/* Looks for a path in the folder of `from`, and then in each folder above it. */
static uint32_t
find_above(const struct files *f, const char *from, const char *path)
{
	uint32_t number = KEYSET_NONE;
	struct buf whole = {0};

	for (size_t len = strlen(from) + 1; len-- > 0 && number == KEYSET_NONE;) {
		if (len > 0 && from[len - 1] != '/')
			continue;
		buf_clear(&whole);
		buf_add(&whole, from, len);
		buf_add_text(&whole, path);
		number = keyset_find_text(&f->paths, buf_text(&whole));
	}
	buf_free(&whole);
	return number;
}

struct script *
files_find(const struct files *f, const struct script *from, const char *path)
{
	uint32_t number = KEYSET_NONE;

	if (strlen(path) > PATH_MAX)
		return NULL;
	for (const char *rest = path; rest && number == KEYSET_NONE; rest = strchr(rest, '/')) {
		rest += strspn(rest, "/");
		number = find_above(f, from->path, rest);
	}
	uint32_t name = keyset_find_text(&f->names, path_last_part(path));

	if (number == KEYSET_NONE && name != KEYSET_NONE)
		number = f->named.items[name];
	return number == KEYSET_NONE ? NULL : &f->all.items[number];
}

void
files_free(struct files *f)
{
	VEC_FREE(&f->all);
	VEC_FREE(&f->named);
	keyset_free(&f->paths);
	keyset_free(&f->names);
	buf_free(&f->bytes);
	spool_free(&f->spool);
	arena_free(&f->arena);
}
