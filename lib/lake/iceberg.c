/* Reads an Iceberg table's current snapshot: its list of manifests, and the files that they list.
 */
#include <inttypes.h>

#include "lake/avro_file.h"
#include "lake/iceberg_metadata.h"
#include "lake/iceberg_partition.h"
#include "lake/table_schema.h"

enum {
	LAST_FORMAT_VERSION = 3,
	STATUS_DELETED = 2,
	CONTENT_DATA = 0,
	CONTENT_POSITION_DELETES = 1,
};

static const char *const unread_fields[] = {"partitions", "column_sizes", "value_counts",
    "null_value_counts", "nan_value_counts", "lower_bounds", "upper_bounds", "split_offsets", NULL};

struct manifest {
	struct lake_file file;
	int64_t spec_id; /* -1 if only its own header tells */
	int64_t snapshot_id;
	bool holds_deletes;
};

struct scan {
	struct table_reading *reading;
	struct error *error;
	const char *folder;
	struct iceberg_metadata metadata;
	struct arena arena;
	struct arena record_arena;
	VEC(struct iceberg_key) keys;
	struct keyset snapshot_ids;
	VEC(int64_t) snapshot_times; /* for each of those */
	struct keyset manifest_names;
	VEC(struct manifest) manifests;
	struct buf values;

	const struct manifest *manifest; /* the one being read */
	size_t places[TABLE_MAX_KEYS];   /* of each key among its partition fields, or SIZE_MAX */

	bool has_deletes;
	struct keyset data_files; /* hashes of their paths, if there are deletes */
	int64_t delete_files;
};

typedef int record_taker(struct scan *s, const struct json *record);

/* The item of `list` whose member `key` is that number. */
static const struct json *
find_by_id(const struct json *list, const char *key, int64_t id)
{
	JSON_EACH(item, list)
		if (table_number(item, key, 0) == id)
			return item;
	return NULL;
}

/* Version 1 may have one schema and one spec in place of their lists. */
static const struct json *
current_schema(const struct json *table)
{
	int64_t id = table_number(table, "current-schema-id", -1);

	if (id < 0 || !json_get(table, "schemas"))
		return json_get(table, "schema");
	return find_by_id(json_get(table, "schemas"), "schema-id", id);
}

static const struct json *
spec_fields(const struct json *table, int64_t id)
{
	if (!json_get(table, "partition-specs"))
		return json_get(table, "partition-spec");
	return json_get(find_by_id(json_get(table, "partition-specs"), "spec-id", id), "fields");
}

static int
read_keys(struct scan *s, const struct json *schema)
{
	const struct json *table = s->metadata.json;
	const struct json *fields = spec_fields(table, table_number(table, "default-spec-id", 0));

	if (!fields && json_first(json_get(table, "partition-specs")))
		return error_set(s->error, E_INPUT, "the default partition spec is missing");
	if (json_first(fields) && fields->len > TABLE_MAX_KEYS)
		return error_set(s->error, E_INPUT, "it passes the limit of %d partition fields",
		    TABLE_MAX_KEYS);
	JSON_EACH(field, fields) {
		struct iceberg_key key;
		int is_key = iceberg_key_read(&s->arena, field, schema, &key, s->error);

		if (is_key < 0)
			return -1;
		if (is_key)
			VEC_PUSH(&s->keys, key);
	}
	return 0;
}

static void
set_columns(struct scan *s, const struct lake_type *columns)
{
	lake_members keys = {0};
	struct buf spec = {0};

	VEC_EACH(key, &s->keys) {
		VEC_PUSH(&keys, key->member);
		buf_printf(&spec, "%s%s", spec.len ? ", " : "", key->spelling);
	}
	table_set_columns(s->reading, columns, &keys);
	table_add_parameter(s->reading, "iceberg.partition-spec", spec.data);
	VEC_FREE(&keys);
	buf_free(&spec);
}

static void
set_properties(struct scan *s, int64_t format_version)
{
	struct table_reading *r = s->reading;
	const struct json *properties = json_get(s->metadata.json, "properties");
	const char *comment = json_get_text(properties, "comment");
	const char *id = json_get_text(s->metadata.json, "table-uuid");

	r->state->description = comment && *comment ? arena_strdup(r->arena, comment) : NULL;
	r->state->id = arena_keep(r->arena, id);
	table_add_parameters(r, properties);
	json_remove(r->state->parameters, "comment");
	table_add_parameter(
	    r, "iceberg.format-version", arena_printf(&s->arena, "%" PRId64, format_version));
	table_add_parameter(r, "metadata_location",
	    arena_printf(&s->arena, "%s/%s", r->root->storage->url, s->metadata.path));
}

static int
read_definition(struct scan *s)
{
	int64_t version = table_number(s->metadata.json, "format-version", 0);
	const struct json *schema = current_schema(s->metadata.json);

	if (json_get(s->metadata.json, "view-uuid"))
		return error_set(s->error, E_INPUT, "it defines a view, and only tables are read");
	if (version < 1 || version > LAST_FORMAT_VERSION)
		return error_set(s->error, E_INPUT, "its format-version is not from 1 to %d",
		    LAST_FORMAT_VERSION);
	if (!json_get(schema, "fields"))
		return error_set(s->error, E_INPUT, "the current schema is missing");
	const struct lake_type *columns = iceberg_type(&s->arena, schema, s->error);

	if (columns && columns->kind != LAKE_STRUCT)
		return error_set(s->error, E_INPUT, "the current schema is not a struct");
	if (!columns || read_keys(s, schema) < 0)
		return -1;
	set_properties(s, version);
	set_columns(s, columns);
	return 0;
}

/* Metadata lies in one folder, so the last part of a recorded path finds it after any move. */
static int
find_file(struct scan *s, const char *url, struct lake_file *file)
{
	const char *slash = strrchr(url, '/');

	return table_file(s->reading, s->folder, &s->reading->root->metadata,
	    slash ? slash + 1 : url, &s->arena, file);
}

static int
add_manifest(struct scan *s, const char *url, struct manifest manifest)
{
	if (!url)
		return error_set(s->error, E_INPUT, "a manifest has no path");
	if (find_file(s, url, &manifest.file) < 0)
		return -1;
	if (!keyset_insert(&s->manifest_names, manifest.file.path, strlen(manifest.file.path)))
		return error_set(s->error, E_INPUT, "it lists %s twice", manifest.file.path);
	s->has_deletes |= manifest.holds_deletes;
	VEC_PUSH(&s->manifests, manifest);
	return 0;
}

static int
take_manifest(struct scan *s, const struct json *record)
{
	return add_manifest(s, json_get_text(record, "manifest_path"),
	    (struct manifest){.spec_id = table_number(record, "partition_spec_id", -1),
		.snapshot_id = table_number(record, "added_snapshot_id", -1),
		.holds_deletes = table_number(record, "content", CONTENT_DATA) != CONTENT_DATA});
}

/* A file's path in the storage, where the table may have been moved or copied to; or NULL. */
static const char *
locate(struct scan *s, const char *url)
{
	const struct table_root *root = s->reading->root;
	const char *location = json_get_text(s->metadata.json, "location");
	const char *below = location ? table_url_below(url, location) : NULL;

	return below ? table_path(&s->record_arena, root->path, below)
		     : table_url_below(url, root->storage->url);
}

/* A group is named by its values, each behind an = unless it is null, and followed by a NUL. */
static size_t
find_group(struct scan *s, const struct json *partition)
{
	buf_clear(&s->values);
	for (size_t i = 0; i < s->keys.count; i++) {
		const struct json *value = s->places[i] == SIZE_MAX ? NULL : json_first(partition);

		for (size_t place = 0; value && place < s->places[i]; place++)
			value = value->next;
		buf_add_char(&s->values, '=');
		if (!iceberg_key_spell(&s->values, &s->keys.items[i], value))
			buf_set_len(&s->values, s->values.len - 1);
		buf_add_char(&s->values, '\0');
	}
	return table_group(s->reading, buf_text(&s->values), s->values.len);
}

static int64_t
added_at(const struct scan *s, const struct json *entry)
{
	int64_t id = table_number(entry, "snapshot_id", s->manifest->snapshot_id);
	uint32_t number = keyset_find(&s->snapshot_ids, &id, sizeof id);

	return number < s->snapshot_times.count ? s->snapshot_times.items[number] : 0;
}

/*
 * Only a deletion vector counts exactly. Files of positions may repeat each other or outlive their
 * data, and how many rows a delete by value meets is not recorded.
 */
static void
take_deletes(struct scan *s, const struct json *file, int64_t rows)
{
	const char *target = json_get_text(file, "referenced_data_file");
	uint64_t hash = target ? hash_bytes(target, strlen(target)) : 0;

	s->delete_files++;
	if (target && keyset_find(&s->data_files, &hash, sizeof hash) == KEYSET_NONE)
		return;
	if (table_number(file, "content_offset", -1) < 0)
		s->reading->state->rows_are_estimated = true;
	if (table_number(file, "content", CONTENT_POSITION_DELETES) != CONTENT_POSITION_DELETES)
		return;
	size_t group = find_group(s, json_get(file, "partition"));
	int64_t *live = &s->reading->groups.items[group].totals.rows;

	*live -= rows < *live ? rows : *live;
}

static int
take_entry(struct scan *s, const struct json *entry)
{
	const struct json *file = json_get(entry, "data_file");
	const char *url = json_get_text(file, "file_path");
	const struct table_totals totals = {1, table_number(file, "file_size_in_bytes", -1),
	    table_number(file, "record_count", -1), added_at(s, entry)};

	if (table_number(entry, "status", 0) == STATUS_DELETED)
		return 0;
	if (!url || totals.bytes < 0 || (totals.rows < 0 && s->manifest->holds_deletes))
		return error_set(s->error, E_INPUT, "an entry lacks its file's path, size or rows");
	if (s->manifest->holds_deletes) {
		take_deletes(s, file, totals.rows);
		return 0;
	}
	if (s->has_deletes)
		keyset_add(
		    &s->data_files, &(uint64_t){hash_bytes(url, strlen(url))}, sizeof(uint64_t));
	table_add_file(
	    s->reading, find_group(s, json_get(file, "partition")), locate(s, url), totals);
	return 0;
}

/* A file of an earlier spec has no value for a key that came later. */
static int
place_keys(struct scan *s, const struct avro_file *avro)
{
	const char *own_id = avro_file_property(avro, "partition-spec-id");
	int64_t id = s->manifest->spec_id;

	if (id < 0)
		id = own_id ? strtoll(own_id, NULL, 10) : 0;
	const struct json *fields = spec_fields(s->metadata.json, id);

	if (!fields && s->keys.count)
		return error_set(s->error, E_INPUT, "the table has no partition spec %" PRId64, id);
	for (size_t i = 0; i < s->keys.count; i++) {
		const struct json *field = json_first(fields);
		size_t place = 0;

		for (; field && !iceberg_key_is(&s->keys.items[i], field); field = field->next)
			place++;
		s->places[i] = field ? place : SIZE_MAX;
	}
	return 0;
}

static int
read_records(struct scan *s, const struct lake_file *file, record_taker *take)
{
	struct avro_file *avro = avro_file_open(file, s->error);
	struct json *record;
	int more = !avro || (s->manifest && place_keys(s, avro) < 0) ? -1 : 1;

	if (avro)
		avro_file_omit(avro, unread_fields);
	while (more > 0 && (more = avro_file_next(avro, &s->record_arena, &record, s->error)) > 0) {
		if (take(s, record) < 0)
			more = -1;
		arena_reset(&s->record_arena);
	}
	avro_file_close(avro);
	return more < 0 ? error_wrap(s->error, "%s", file->path) : 0;
}

static int
list_manifests(struct scan *s, const struct json *snapshot)
{
	const char *list = json_get_text(snapshot, "manifest-list");
	const struct manifest unlisted = {.spec_id = -1, .snapshot_id = -1};
	struct lake_file file;

	if (list)
		return find_file(s, list, &file) < 0 ? -1 : read_records(s, &file, take_manifest);
	if (!json_get(snapshot, "manifests"))
		return error_set(s->error, E_INPUT, "%s: the current snapshot lists no manifests",
		    s->metadata.path);
	JSON_EACH(url, json_get(snapshot, "manifests"))
		if (add_manifest(s, json_text(url), unlisted) < 0)
			return error_wrap(s->error, "%s", s->metadata.path);
	return 0;
}

static int
data_first(const void *a, const void *b)
{
	const struct manifest *x = a;
	const struct manifest *y = b;

	if (x->holds_deletes != y->holds_deletes)
		return x->holds_deletes - y->holds_deletes;
	return strcmp(x->file.path, y->file.path);
}

static int
read_manifests(struct scan *s)
{
	struct lake_file batch[TABLE_BATCH];

	VEC_SORT(&s->manifests, data_first);
	for (size_t first = 0; first < s->manifests.count; first += TABLE_BATCH) {
		size_t count = 0;

		for (; count < TABLE_BATCH && first + count < s->manifests.count; count++)
			batch[count] = s->manifests.items[first + count].file;
		table_expect(batch, count);
		for (size_t i = 0; i < count; i++) {
			s->manifest = &s->manifests.items[first + i];
			if (read_records(s, &batch[i], take_entry) < 0)
				return -1;
		}
	}
	return 0;
}

static void
place_groups(struct scan *s)
{
	const struct keyset *names = &s->reading->group_names;
	const char *values[TABLE_MAX_KEYS];

	for (uint32_t group = 0; group < keyset_count(names); group++) {
		const char *value = keyset_key(names, group);

		for (size_t i = 0; i < s->keys.count; i++, value += strlen(value) + 1)
			values[i] = *value ? value + 1 : NULL;
		table_place_group(s->reading, group, values);
	}
}

static int
read_snapshot(struct scan *s, int64_t id)
{
	struct table_reading *r = s->reading;
	const struct json *snapshots = json_get(s->metadata.json, "snapshots");
	const struct json *snapshot = find_by_id(snapshots, "snapshot-id", id);

	if (!snapshot)
		return error_set(s->error, E_INPUT,
		    "%s: the current snapshot, %" PRId64 ", is missing", s->metadata.path, id);
	JSON_EACH(each, snapshots)
		if (keyset_insert(&s->snapshot_ids,
			&(int64_t){table_number(each, "snapshot-id", 0)}, sizeof(int64_t)))
			VEC_PUSH(&s->snapshot_times, table_time(each, "timestamp-ms"));
	if (list_manifests(s, snapshot) < 0 || read_manifests(s) < 0)
		return -1;
	place_groups(s);
	r->state->totals.modified = table_time(snapshot, "timestamp-ms");
	r->state->version = arena_printf(r->arena, "%" PRId64, id);
	table_add_parameter(r, "iceberg.snapshot-id", r->state->version);
	table_add_parameter(
	    r, "iceberg.snapshots", arena_printf(&s->arena, "%zu", s->snapshot_times.count));
	if (s->delete_files)
		table_add_parameter(r, "iceberg.delete-files",
		    arena_printf(&s->arena, "%" PRId64, s->delete_files));
	return 0;
}

static int
read_table(struct scan *s)
{
	if (iceberg_metadata_read(s->reading, s->folder, &s->metadata) < 0)
		return -1;
	if (read_definition(s) < 0)
		return error_wrap(s->error, "%s", s->metadata.path);
	const struct json *given = json_get(s->metadata.json, "current-snapshot-id");
	int64_t id = table_number(s->metadata.json, "current-snapshot-id", INT64_MIN);

	if (!given || given->type == JSON_NULL || id == -1)
		return 0;
	if (id == INT64_MIN)
		return error_set(s->error, E_INPUT, "%s: current-snapshot-id is not a whole number",
		    s->metadata.path);
	return read_snapshot(s, id);
}

int
iceberg_read(struct table_reading *r)
{
	struct scan s = {.reading = r, .error = r->error};

	s.folder = table_path(&s.arena, r->root->path, "metadata");
	int result = read_table(&s);

	VEC_FREE(&s.keys);
	VEC_FREE(&s.snapshot_times);
	VEC_FREE(&s.manifests);
	keyset_free(&s.snapshot_ids);
	keyset_free(&s.manifest_names);
	keyset_free(&s.data_files);
	buf_free(&s.values);
	arena_free(&s.metadata.arena);
	arena_free(&s.arena);
	arena_free(&s.record_arena);
	return result;
}
