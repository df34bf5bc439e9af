#include "lake/table_reading.h"

#include <ctype.h>
#include <errno.h>

#include "base/text.h"
#include "lake/datafile.h"

enum {
	/* Of each file that is announced to the storage. */
	MOST_EXPECTED_BYTES = 1 << 20,
};

/* The end of the year 9999. */
#define LAST_MILLISECOND INT64_C(253402300799999)

size_t
table_group(struct table_reading *r, const void *name, size_t len)
{
	size_t number = keyset_add(&r->group_names, name, len);

	if (number == r->groups.count)
		VEC_PUSH(&r->groups, (struct file_group){0});
	return number;
}

/* Metadata can claim any size, so a sum stops at the largest number. */
static int64_t
sum_of(int64_t a, int64_t b)
{
	return a > INT64_MAX - b ? INT64_MAX : a + b;
}

static void
add_totals(struct table_totals *sum, struct table_totals more)
{
	sum->files += more.files;
	sum->bytes = sum_of(sum->bytes, more.bytes > 0 ? more.bytes : 0);
	sum->rows = sum->rows < 0 || more.rows < 0 ? -1 : sum_of(sum->rows, more.rows);
	if (more.modified > sum->modified)
		sum->modified = more.modified;
}

void
table_add_file(struct table_reading *r, size_t group, const char *path, struct table_totals file)
{
	struct file_group *g = &r->groups.items[group];
	const char *slash = path ? strrchr(path, '/') : NULL;
	size_t len = slash ? (size_t)(slash - path) : 0;

	if (!g->has_files && len > strlen(r->root->path))
		g->folder = arena_copy(r->arena, path, len);
	else if (g->folder &&
	    (!slash || strlen(g->folder) != len || memcmp(g->folder, path, len) != 0))
		g->folder = NULL;
	g->has_files = true;
	add_totals(&g->totals, file);
}

int
table_add_uncounted_file(struct table_reading *r, size_t group, const char *path,
    struct table_totals file, int64_t deleted_rows)
{
	/* After one bad footer the table has no count, so no other is worth its read. */
	bool can_count = path && !r->state->trouble;

	file.rows = can_count ? 0 : -1;
	table_add_file(r, group, path, file);
	if (!can_count)
		return 0;
	*VEC_ADD(&r->uncounted) = (struct uncounted_file){
	    {r->root->storage, arena_strdup(&r->uncounted_paths, path), file.bytes}, group,
	    deleted_rows};
	return r->uncounted.count < TABLE_BATCH ? 0 : table_count_files(r);
}

static int
count_file(struct table_reading *r, const struct uncounted_file *u)
{
	struct table_totals counted = {.rows = -1};
	struct datafile data;
	struct error e = {0};

	if (datafile_read(r->footers, &u->file, &data, &e) < 0) {
		error_add_place(&e, "%s", u->file.path);
		if (e.status == E_TRY_AGAIN) {
			*r->error = e;
			return -1;
		}
		if (!r->state->trouble)
			r->state->trouble = arena_strdup(r->arena, e.message);
	} else if (data.columns && data.rows >= u->deleted_rows) {
		counted.rows = data.rows - u->deleted_rows;
	}
	add_totals(&r->groups.items[u->group].totals, counted);
	return 0;
}

int
table_count_files(struct table_reading *r)
{
	struct storage *s = r->root->storage;
	struct storage_range ranges[TABLE_BATCH];
	size_t count = 0;

	if (r->uncounted.count == 0)
		return 0;
	if (!r->footers)
		r->footers = datafile_reader_new(NULL);
	VEC_EACH(u, &r->uncounted) {
		ranges[count] = datafile_first_range(&u->file);
		count += ranges[count].len > 0;
	}
	if (s->driver->expect)
		s->driver->expect(s, ranges, count);
	VEC_EACH(u, &r->uncounted)
		if (count_file(r, u) < 0)
			return -1;
	r->uncounted.count = 0;
	arena_reset(&r->uncounted_paths);
	return 0;
}

static struct table_partition *
find_partition(struct table_reading *r, const char *const *values, const char *folder)
{
	size_t count = r->state->keys->count;
	struct buf name = {0};

	for (size_t i = 0; i < count; i++) {
		buf_printf(&name, "%s%s", values[i] ? "=" : "", values[i] ? values[i] : "");
		buf_add_char(&name, '\0');
	}
	size_t number = keyset_add(&r->partition_names, name.data, name.len);

	buf_free(&name);
	if (number < r->state->partitions.count)
		return &r->state->partitions.items[number];
	struct table_partition *p = VEC_ADD(&r->state->partitions);

	p->path = folder;
	p->values = arena_alloc(r->arena, count * sizeof *p->values);
	for (size_t i = 0; i < count; i++)
		p->values[i] = arena_keep(r->arena, values[i]);
	return p;
}

void
table_place_group(struct table_reading *r, size_t group, const char *const *values)
{
	const struct file_group *g = &r->groups.items[group];

	if (!g->has_files)
		return;
	add_totals(&r->state->totals, g->totals);
	if (r->state->keys->count == 0)
		return;
	struct table_partition *p = find_partition(r, values, g->folder);

	if (p->path && !(g->folder && text_equal(p->path, g->folder)))
		p->path = NULL;
	add_totals(&p->totals, g->totals);
}

void
table_reading_free(struct table_reading *r)
{
	keyset_free(&r->group_names);
	keyset_free(&r->partition_names);
	VEC_FREE(&r->groups);
	VEC_FREE(&r->uncounted);
	arena_free(&r->uncounted_paths);
	if (r->footers)
		datafile_reader_free(r->footers);
}

void
table_set_columns(struct table_reading *r, const struct lake_type *schema, const lake_members *keys)
{
	const struct lake_type *key_type =
	    lake_compound(r->arena, LAKE_STRUCT, keys->items, keys->count);
	lake_members columns = {0};

	for (size_t i = 0; i < schema->count; i++)
		if (!lake_member_find(key_type, schema->members[i].name))
			VEC_PUSH(&columns, schema->members[i]);
	r->state->keys = lake_type_copy(r->arena, key_type);
	r->state->columns = lake_type_copy(
	    r->arena, lake_compound(r->arena, LAKE_STRUCT, columns.items, columns.count));
	VEC_FREE(&columns);
}

static struct json *
text_copy(struct table_reading *r, const char *text)
{
	return json_new_text(r->arena, arena_strdup(r->arena, text));
}

void
table_add_parameter(struct table_reading *r, const char *name, const char *value)
{
	if (value)
		json_set(r->state->parameters, arena_strdup(r->arena, name), text_copy(r, value));
}

void
table_add_parameters(struct table_reading *r, const struct json *object)
{
	struct keyset names = {0};

	JSON_EACH(known, r->state->parameters)
		keyset_add_text(&names, known->key);
	JSON_EACH(member, object)
		if (member->key && json_text(member) &&
		    keyset_insert(&names, member->key, strlen(member->key)))
			json_append(r->state->parameters, arena_strdup(r->arena, member->key),
			    text_copy(r, member->text));
	keyset_free(&names);
}

const char *
table_path(struct arena *arena, const char *folder, const char *name)
{
	return arena_printf(arena, "%s%s%s", folder, *folder ? "/" : "", name);
}

bool
table_path_is_below(const char *path)
{
	for (;;) {
		size_t len = strcspn(path, "/");

		if (len <= 2 && strspn(path, ".") >= len)
			return false;
		if (!path[len])
			return true;
		path += len + 1;
	}
}

/* Engines spell one place as s3:// and s3a://, or as file:/, file:/// and a bare path. */
static const char *
past_scheme(const char *url)
{
	const char *at = url;

	while (isalnum((unsigned char)*at))
		at++;
	if (text_starts(at, ":/"))
		url = at + 1;
	return url + strspn(url, "/");
}

const char *
table_url_below(const char *url, const char *folder)
{
	url = past_scheme(url);
	folder = past_scheme(folder);
	size_t len = strlen(folder);

	while (len && folder[len - 1] == '/')
		len--;
	if (strncmp(url, folder, len) != 0 || url[len] != '/')
		return NULL;
	url += len + strspn(url + len, "/");
	return table_path_is_below(url) ? url : NULL;
}

static int
compare_with_entry(const void *name, const void *entry)
{
	return strcmp(name, ((const struct storage_entry *)entry)->name);
}

const struct storage_entry *
table_listed(const storage_entries *listing, const char *name)
{
	if (listing->count == 0)
		return NULL;
	return bsearch(
	    name, listing->items, listing->count, sizeof *listing->items, compare_with_entry);
}

int
table_file(struct table_reading *r, const char *folder, const storage_entries *listing,
    const char *name, struct arena *arena, struct lake_file *file)
{
	const struct storage_entry *entry = table_listed(listing, name);

	*file = (struct lake_file){r->root->storage, table_path(arena, folder, name), 0};
	if (!entry || entry->is_folder)
		return error_set(r->error, E_INPUT, "%s: the file is missing", file->path);
	if (entry->trouble)
		return error_set(r->error, E_INPUT, "%s: %s", file->path, entry->trouble);
	file->size = entry->size;
	return 0;
}

void
table_expect(const struct lake_file *files, size_t count)
{
	struct storage_range ranges[TABLE_BATCH];
	size_t wanted = 0;

	if (count < 2 || !files->storage->driver->expect)
		return;
	for (const struct lake_file *f = files; f < files + count && f < files + TABLE_BATCH; f++)
		if (f->size > 0)
			ranges[wanted++] = (struct storage_range){f->path, 0,
			    f->size < MOST_EXPECTED_BYTES ? (size_t)f->size : MOST_EXPECTED_BYTES};
	files->storage->driver->expect(files->storage, ranges, wanted);
}

int
table_read_whole(const struct lake_file *file, struct buf *text, struct error *e)
{
	buf_clear(text);
	if (file->size > TABLE_MAX_DOCUMENT)
		return error_set(
		    e, E_INPUT, "it passes the limit of %d MiB", TABLE_MAX_DOCUMENT >> 20);
	return file->size ? lake_file_read(file, 0, (size_t)file->size, text, e) : 0;
}

int64_t
table_number(const struct json *object, const char *key, int64_t fallback)
{
	const struct json *value = json_get(object, key);
	char *end;

	if (!json_is(value, JSON_NUMBER))
		return fallback;
	errno = 0;
	int64_t number = strtoll(value->text, &end, 10);

	return *end || errno ? fallback : number;
}

int64_t
table_time(const struct json *object, const char *key)
{
	int64_t milliseconds = table_number(object, key, 0);

	return milliseconds > 0 && milliseconds <= LAST_MILLISECOND ? milliseconds * 1000 : 0;
}
