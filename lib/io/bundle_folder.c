/* Walks the files under a folder. Each folder is read once, however many links lead to it. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/keyset.h"
#include "base/timestamp.h"
#include "io/bundle_steps.h"

struct walk {
	struct bundle *bundle;
	struct keyset seen; /* folders, by device and inode */
	strings linked;     /* read last, so that a folder goes by its own name if it has one */
	struct buf path;
	struct arena arena;
};

static int read_folder(struct walk *w, const char *folder, struct error *e);

/* Valid until the next call. */
static const char *
full_path(struct walk *w, const char *path)
{
	const char *root = w->bundle->location;

	buf_clear(&w->path);
	buf_printf(&w->path, "%s%s%s", root, root[strlen(root) - 1] == '/' ? "" : "/", path);
	return buf_text(&w->path);
}

static int
visit_trouble(struct walk *w, const char *path, bool is_folder, const char *why, struct error *e)
{
	struct bundle_entry entry = {
	    .file = {.path = path, .name = full_path(w, path), .trouble = why}};

	entry.file.is_folder = is_folder;
	return bundle_visit(w->bundle, &entry, e);
}

static bool
is_archive(const struct walk *w, const char *path)
{
	return w->bundle->opens_archives && bundle_is_archive(path);
}

static int
read_file(struct walk *w, const char *path, const struct stat *status, struct error *e)
{
	struct bundle_entry entry = {
	    .file = {.path = path, .name = full_path(w, path), .size = status->st_size}};

	entry.file.modified =
	    status->st_mtim.tv_sec * TIMESTAMP_SECOND + status->st_mtim.tv_nsec / 1000;
	if (is_archive(w, path))
		return bundle_walk_file(w->bundle, &entry.file, path, e);
	return bundle_visit(w->bundle, &entry, e);
}

static int
read_entry(struct walk *w, const char *path, struct error *e)
{
	bool is_wanted = is_archive(w, path) || bundle_wants(w->bundle, path);
	struct stat own;
	struct stat target;

	if (lstat(full_path(w, path), &own) < 0 || stat(full_path(w, path), &target) < 0) {
		if (is_wanted || errno == EACCES)
			return visit_trouble(w, path, !is_wanted, strerror(errno), e);
		return 0;
	}
	if (S_ISDIR(own.st_mode))
		return read_folder(w, path, e);
	if (S_ISDIR(target.st_mode))
		VEC_PUSH(&w->linked, arena_strdup(&w->arena, path));
	else if (is_wanted && S_ISREG(target.st_mode))
		return read_file(w, path, &target, e);
	else if (is_wanted)
		return visit_trouble(w, path, false, "it is not a regular file", e);
	return 0;
}

static int
is_shown(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int
compare_entries(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static bool
is_new(struct walk *w, const char *folder)
{
	struct stat status;

	if (stat(full_path(w, folder), &status) < 0)
		return true;
	const uint64_t identity[] = {status.st_dev, status.st_ino};

	return keyset_insert(&w->seen, identity, sizeof identity);
}

static int
check_depth(const char *folder, struct error *e)
{
	int depth = 0;

	for (const char *c = folder; *c; c++)
		depth += *c == '/';
	if (depth < BUNDLE_MAX_DEPTH)
		return 0;
	return error_set(
	    e, E_INPUT, "its folders nest deeper than the limit of %d", BUNDLE_MAX_DEPTH);
}

static int
fail_to_list(struct walk *w, const char *folder, struct error *e)
{
	if (!folder[0])
		return error_set(e, errno == EACCES ? E_DENIED : E_INPUT, "%s", strerror(errno));
	return visit_trouble(w, folder, true, strerror(errno), e);
}

static int
read_folder(struct walk *w, const char *folder, struct error *e)
{
	struct dirent **entries;
	struct buf path = {0};

	if (!is_new(w, folder))
		return 0;
	int count = scandir(full_path(w, folder), &entries, is_shown, compare_entries);

	if (count < 0)
		return fail_to_list(w, folder, e);
	int result = check_depth(folder, e) < 0 ? -1 : bundle_count(w->bundle, count, 0, e);

	for (int i = 0; i < count; i++) {
		buf_clear(&path);
		buf_printf(&path, "%s%s%s", folder, folder[0] ? "/" : "", entries[i]->d_name);
		if (result == 0)
			result = read_entry(w, buf_text(&path), e);
		free(entries[i]);
	}
	free(entries);
	buf_free(&path);
	return result;
}

/* A link to a folder above the root would bring in the root's neighbours. */
static void
mark_ancestors(struct walk *w)
{
	struct buf up = {0};

	for (int i = 0; i < BUNDLE_MAX_DEPTH; i++) {
		buf_add_text(&up, "../");
		if (!is_new(w, buf_text(&up)))
			break;
	}
	buf_free(&up);
}

int
bundle_walk_folder(struct bundle *b, struct error *e)
{
	struct walk w = {.bundle = b};
	int result = read_folder(&w, "", e);

	mark_ancestors(&w);
	for (size_t i = 0; result == 0 && i < w.linked.count; i++)
		result = read_folder(&w, w.linked.items[i], e);
	keyset_free(&w.seen);
	VEC_FREE(&w.linked);
	arena_free(&w.arena);
	buf_free(&w.path);
	return result;
}
