/*
 * A lake in a tar or zip archive. A packed one can only be read from start to end, so one pass
 * copies the members' bytes into a spool, and their names are never given to the file system.
 */
#include "base/keyset.h"
#include "io/bundle.h"
#include "io/spool.h"
#include "lake/flat_list.h"
#include "lake/storage_open.h"

#define GIB (INT64_C(1) << 30)

enum {
	CHUNK_SIZE = 32 << 10,
	MOST_GROWTH = 100, /* past the first GiB, an archive that unpacks to more is a bomb */
};

struct member {
	struct storage_entry entry;
	size_t first_chunk;
};

struct archive_lake {
	struct storage storage;
	struct keyset paths;
	VEC(struct member) members; /* by the path's number */
	storage_entries sorted;
	const char *top; /* the one folder that holds all the rest, with its slash; or "" */
	struct spool spool;
	VEC(size_t) chunk_ends; /* in the spool */
	struct buf scratch;
	struct arena arena;
};

static int
spool_member(struct archive_lake *a, struct bundle *b, int64_t *size, struct error *e)
{
	do {
		buf_clear(&a->scratch);
		if (bundle_read_stored(b, CHUNK_SIZE, &a->scratch, e) < 0)
			return -1;
		struct cell chunk = {buf_text(&a->scratch), a->scratch.len};

		if (spool_write(&a->spool, &chunk, 1, e) < 0)
			return -1;
		VEC_PUSH(&a->chunk_ends, spool_position(&a->spool));
		*size += (int64_t)chunk.len;
	} while (a->scratch.len == CHUNK_SIZE);
	return 0;
}

/* Of members with one path, the last counts, as it does when they are unpacked. */
static struct member *
need_member(struct archive_lake *a, const char *path)
{
	buf_clear(&a->scratch);
	for (; *path; path++)
		buf_add(&a->scratch, path, path[0] != '/' || path[1] != '/');
	uint32_t number = keyset_add_text(&a->paths, buf_text(&a->scratch));

	if (number == a->members.count)
		VEC_ADD(&a->members)->entry.name = arena_strdup(&a->arena, buf_text(&a->scratch));
	return &a->members.items[number];
}

/* If damage leaves no way to the next member, the walk fails by itself. */
static int
add_member(struct bundle *b, const struct bundle_file *file, struct error *e)
{
	struct archive_lake *a = b->context;
	struct member *member = need_member(a, file->path);
	const char *trouble = file->trouble;

	member->first_chunk = a->chunk_ends.count;
	member->entry.size = 0;
	member->entry.modified = file->modified;
	if (!trouble && spool_member(a, b, &member->entry.size, e) < 0) {
		if (e->status != E_INPUT)
			return -1;
		trouble = e->message;
	}
	member->entry.trouble = arena_keep(&a->arena, trouble);
	*e = (struct error){0};
	return 0;
}

/* Returns NULL with e set. */
static const struct member *
find_member(struct archive_lake *a, const char *path, struct error *e)
{
	buf_clear(&a->scratch);
	buf_printf(&a->scratch, "%s%s", a->top, path);
	uint32_t number = keyset_find_text(&a->paths, buf_text(&a->scratch));

	if (number != KEYSET_NONE)
		return &a->members.items[number];
	error_fill(e, E_INPUT, "the archive has no such entry");
	return NULL;
}

static int
archive_lake_list(struct storage *s, const char *folder, struct arena *arena,
    storage_entries *entries, struct error *e)
{
	struct archive_lake *a = (struct archive_lake *)s;
	const char *prefix = arena_printf(arena, "%s%s%s", a->top, folder, *folder ? "/" : "");

	(void)e;
	flat_list_folder(&a->sorted, prefix, arena, entries);
	return 0;
}

static int
archive_lake_read(struct storage *s, struct storage_range range, struct buf *into, struct error *e)
{
	struct archive_lake *a = (struct archive_lake *)s;
	const struct member *member = find_member(a, range.path, e);
	int found = 1;

	if (!member)
		return -1;
	if (range.offset < 0 || range.offset > member->entry.size ||
	    range.len > (size_t)(member->entry.size - range.offset))
		return error_set(e, E_INPUT, "the file ends too soon");
	if (range.len == 0)
		return 0;
	size_t first = member->first_chunk + (size_t)range.offset / CHUNK_SIZE;
	size_t skip = (size_t)range.offset % CHUNK_SIZE;
	size_t last = first + (skip + range.len - 1) / CHUNK_SIZE;
	struct spool_reader reader = spool_reader(
	    &a->spool, first ? a->chunk_ends.items[first - 1] : 0, a->chunk_ends.items[last]);
	struct cell chunk;

	for (; range.len && (found = spool_read(&reader, &chunk, 1, e)) > 0; skip = 0) {
		size_t len = chunk.len - skip < range.len ? chunk.len - skip : range.len;

		buf_add(into, chunk.text + skip, len);
		range.len -= len;
	}
	spool_reader_free(&reader);
	return found < 0 ? -1 : 0;
}

static void
archive_lake_close(struct storage *s)
{
	struct archive_lake *a = (struct archive_lake *)s;

	keyset_free(&a->paths);
	VEC_FREE(&a->members);
	VEC_FREE(&a->sorted);
	spool_free(&a->spool);
	VEC_FREE(&a->chunk_ends);
	buf_free(&a->scratch);
	arena_free(&a->arena);
	free(a);
}

struct storage *
storage_open_archive(const char *path, int64_t size, struct error *e)
{
	static const struct storage_driver driver = {
	    .list = archive_lake_list, .read = archive_lake_read, .close = archive_lake_close};
	struct archive_lake *a = mem_alloc(sizeof *a);
	struct bundle bundle = {.location = path,
	    .visit = add_member,
	    .context = a,
	    .shows_hidden = true,
	    .outlasts_members = true,
	    .most_bytes = (size * MOST_GROWTH / GIB + 1) * GIB};

	a->storage.driver = &driver;
	if (bundle_walk(&bundle, e) < 0) {
		archive_lake_close(&a->storage);
		return NULL;
	}
	VEC_EACH(member, &a->members)
		VEC_PUSH(&a->sorted, member->entry);
	storage_entries_sort(&a->sorted, 0);
	const char *first = bundle.has_top && a->sorted.count ? a->sorted.items[0].name : "";
	int len = (int)strcspn(first, "/");

	a->top = arena_printf(&a->arena, "%.*s%s", len, first, len ? "/" : "");
	a->storage.url =
	    arena_printf(&a->arena, "file://%s%s%.*s", path, len ? "/" : "", len, first);
	return &a->storage;
}
