/*
 * Replays a Delta log from its newest commit back, so that the first word on a file is the last
 * that was said. Only files that commits name are remembered: a checkpoint streams past.
 */
#include <fnmatch.h>
#include <inttypes.h>
#include <strings.h>
#include <xxhash.h>

#include "base/text.h"
#include "io/json_write.h"
#include "lake/delta_log.h"
#include "lake/parquet_rows.h"
#include "lake/table_schema.h"

enum {
	READ_BYTES = 1 << 20,
	LAST_READER_VERSION = 3,
};

static const char *const checkpoint_columns[] = {"add.path", "add.partitionValues", "add.size",
    "add.modificationTime", "add.stats", "add.stats_parsed.numRecords", "add.deletionVector",
    "metaData.id", "metaData.name", "metaData.description", "metaData.schemaString",
    "metaData.partitionColumns", "metaData.configuration", "protocol", "sidecar.path", NULL};

/* None of these changes how live files are told, but as this file knows. */
static const char *const known_features[] = {"catalogManaged", "catalogOwned", "collations",
    "columnMapping", "deletionVectors", "geospatial", "timestampNtz", "typeWidening",
    "v2Checkpoint", "vacuumProtocolCheck", "variantShredding", "variantType"};

struct replay {
	struct table_reading *reading;
	struct error *error;
	struct arena arena;
	struct arena action_arena;
	struct delta_log log;
	size_t commit; /* the one being read, from 1 on; 0 in a checkpoint */

	struct keyset named;    /* hashes of the files that commits have added or removed */
	VEC(size_t) removed_by; /* for each, the commit that removed it; 0 if it is live */
	struct buf text;
	struct buf path;

	bool has_protocol;
	strings key_names; /* as files spell them */
	struct keyset sidecars;
	int64_t last_commit_time;
};

static int
take_protocol(struct replay *p, const struct json *protocol)
{
	int64_t version = table_number(protocol, "minReaderVersion", 1);

	p->has_protocol = true;
	if (version > LAST_READER_VERSION)
		return error_set(p->error, E_INPUT,
		    "it needs a reader of version %" PRId64 ", and this one is of version %d",
		    version, LAST_READER_VERSION);
	buf_clear(&p->text);
	JSON_EACH(feature, json_get(protocol, "readerFeatures")) {
		const char *name = json_text(feature) ? feature->text : "";
		size_t i = 0;

		while (i < COUNT_OF(known_features) && !text_starts(name, known_features[i]))
			i++;
		if (i == COUNT_OF(known_features))
			return error_set(
			    p->error, E_INPUT, "it needs the unknown feature \"%.100s\"", name);
		buf_printf(&p->text, "%s%s", p->text.len ? "," : "", name);
	}
	table_add_parameter(p->reading, "delta.minReaderVersion",
	    arena_printf(&p->action_arena, "%" PRId64, version));
	table_add_parameter(p->reading, "delta.readerFeatures", p->text.len ? p->text.data : NULL);
	return 0;
}

/* Where columns are mapped, files know a column by a name that no renaming changes. */
static const char *
physical_name(const struct json *metadata, const struct json *schema, const char *name)
{
	const char *mode =
	    json_get_text(json_get(metadata, "configuration"), "delta.columnMapping.mode");

	if (!mode || strcasecmp(mode, "none") == 0)
		return name;
	JSON_EACH(field, json_get(schema, "fields")) {
		const char *physical =
		    json_get_text(json_get(field, "metadata"), "delta.columnMapping.physicalName");

		if (physical && text_equal(json_get_text(field, "name"), name))
			return physical;
	}
	return name;
}

static int
take_keys(struct replay *p, const struct json *metadata, const struct json *schema,
    const struct lake_type *columns, lake_members *keys)
{
	JSON_EACH(name, json_get(metadata, "partitionColumns")) {
		const char *text = json_text(name) ? name->text : "";
		const struct lake_member *key = lake_member_find(columns, text);

		if (!key)
			return error_set(p->error, E_INPUT,
			    "the partition column \"%.100s\" is not in the schema", text);
		if (keys->count == TABLE_MAX_KEYS)
			return error_set(p->error, E_INPUT,
			    "it passes the limit of %d partition columns", TABLE_MAX_KEYS);
		VEC_PUSH(keys, *key);
		VEC_PUSH(&p->key_names,
		    arena_strdup(&p->arena, physical_name(metadata, schema, key->name)));
	}
	return 0;
}

static const char *
kept_text(struct replay *p, const struct json *object, const char *key)
{
	const char *text = json_get_text(object, key);

	return text && *text ? arena_strdup(p->reading->arena, text) : NULL;
}

static int
take_metadata(struct replay *p, const struct json *metadata)
{
	const char *text = json_get_text(metadata, "schemaString");
	lake_members keys = {0};

	if (!text)
		return error_set(p->error, E_INPUT, "metaData has no schemaString");
	const struct json *schema = json_parse(&p->action_arena, text, strlen(text), p->error);
	const struct lake_type *columns =
	    schema ? delta_type(&p->action_arena, schema, p->error) : NULL;

	if (!columns)
		return error_wrap(p->error, "schemaString");
	if (columns->kind != LAKE_STRUCT)
		return error_set(p->error, E_INPUT, "schemaString is not a struct");
	int result = take_keys(p, metadata, schema, columns, &keys);

	table_set_columns(p->reading, columns, &keys);
	VEC_FREE(&keys);
	p->reading->state->id = kept_text(p, metadata, "id");
	p->reading->state->description = kept_text(p, metadata, "description");
	table_add_parameters(p->reading, json_get(metadata, "configuration"));
	table_add_parameter(p->reading, "delta.name", kept_text(p, metadata, "name"));
	return result;
}

/* Paths are URIs. One that a careless writer left unescaped stands as it is. */
static const char *
decoded(struct replay *p, const char *uri)
{
	buf_clear(&p->path);
	return text_add_percent_decoded(&p->path, uri, strlen(uri)) ? buf_text(&p->path) : uri;
}

/* A file's path in the storage, or NULL: a clone's files lie in the table that it was made from. */
static const char *
locate(struct replay *p, const char *uri)
{
	const struct table_root *root = p->reading->root;
	const char *path = decoded(p, uri);

	if (*uri == '/' || text_starts(uri + strcspn(uri, ":/"), ":/"))
		return table_url_below(path, root->storage->url);
	return table_path_is_below(path) ? table_path(&p->action_arena, root->path, path) : NULL;
}

/* A file is one path with one deletion vector. */
static XXH128_hash_t
identity(struct replay *p, const struct json *action, const char *path)
{
	const struct json *vector = json_get(action, "deletionVector");
	const char *place = json_get_text(vector, "pathOrInlineDv");

	buf_clear(&p->text);
	buf_add_text(&p->text, path ? path : decoded(p, json_get_text(action, "path")));
	if (place)
		buf_printf(&p->text, "\n%s@%" PRId64, place, table_number(vector, "offset", 0));
	return XXH3_128bits(p->text.data, p->text.len);
}

/* Notes an action on a file, and says whether it is the last. Within a commit, an add prevails. */
static bool
is_last_word(struct replay *p, const struct json *action, const char *path, bool is_add)
{
	XXH128_hash_t id = identity(p, action, path);

	if (p->commit == 0)
		return keyset_find(&p->named, &id, sizeof id) == KEYSET_NONE;
	uint32_t number = keyset_add(&p->named, &id, sizeof id);

	if (number >= p->removed_by.count)
		VEC_PUSH(&p->removed_by, p->commit);
	if (p->removed_by.items[number] != p->commit)
		return false;
	if (is_add)
		p->removed_by.items[number] = 0;
	return true;
}

/* Statistics are optional, so what cannot be read is as good as absent: -1. */
static int64_t
declared_rows(struct replay *p, const struct json *add)
{
	static const char usual[] = "{\"numRecords\":";
	const char *stats = json_get_text(add, "stats");

	if (!stats)
		return table_number(json_get(add, "stats_parsed"), "numRecords", -1);
	if (text_starts(stats, usual)) {
		char *end;
		int64_t rows = strtoll(stats + strlen(usual), &end, 10);

		if (end > stats + strlen(usual) && (*end == ',' || *end == '}'))
			return rows;
	}
	return table_number(json_of(&p->action_arena, stats), "numRecords", -1);
}

/* The keys may not be known yet, so a group is named by the JSON of its values. */
static int
add_live_file(struct replay *p, const struct json *add, const char *path)
{
	int64_t deleted = table_number(json_get(add, "deletionVector"), "cardinality", 0);
	struct table_totals file = {1, table_number(add, "size", -1), declared_rows(p, add),
	    table_time(add, "modificationTime")};

	if (file.bytes < 0)
		return error_set(p->error, E_INPUT, "an added file has no size");
	if (deleted < 0 || (file.rows >= 0 && deleted > file.rows))
		return error_set(
		    p->error, E_INPUT, "a deletion vector does not fit the rows of its file");
	buf_clear(&p->text);
	json_put_value(&p->text, NULL, json_get(add, "partitionValues"));
	size_t group = table_group(p->reading, buf_text(&p->text), p->text.len);

	if (file.rows < 0)
		return table_add_uncounted_file(p->reading, group, path, file, deleted);
	file.rows -= deleted;
	table_add_file(p->reading, group, path, file);
	return 0;
}

static int
take_file_action(struct replay *p, const struct json *action)
{
	const char *uri = json_get_text(action, "path");
	bool is_add = text_equal(action->key, "add");

	if (!uri)
		return error_set(p->error, E_INPUT, "the action \"%s\" has no path", action->key);
	if (text_equal(action->key, "sidecar")) {
		const char *slash = strrchr(uri, '/');

		keyset_add_text(&p->sidecars, decoded(p, slash ? slash + 1 : uri));
		return 0;
	}
	const char *path = locate(p, uri);

	if (path)
		path = arena_strdup(&p->action_arena, path);
	return is_last_word(p, action, path, is_add) && is_add ? add_live_file(p, action, path) : 0;
}

static int
take_action(struct replay *p, const struct json *action)
{
	const char *kind = action->key;

	if (text_equal(kind, "add") || text_equal(kind, p->commit ? "remove" : "sidecar"))
		return take_file_action(p, action);
	if (text_equal(kind, "metaData") && !p->reading->state->columns)
		return take_metadata(p, action);
	if (text_equal(kind, "protocol") && !p->has_protocol)
		return take_protocol(p, action);
	if (text_equal(kind, "commitInfo") && p->commit == 1)
		p->last_commit_time = table_time(action, "timestamp");
	return 0;
}

static int
take_row(struct replay *p, const struct json *row)
{
	if (!json_is(row, JSON_OBJECT))
		return error_set(p->error, E_INPUT, "an action is not an object");
	JSON_EACH(action, row)
		if (action->type != JSON_NULL && take_action(p, action) < 0)
			return -1;
	arena_reset(&p->action_arena);
	return 0;
}

static int
take_line(struct replay *p, const char *line, size_t len)
{
	if (strspn(line, " \t\r\n") >= len)
		return 0;
	const struct json *row = json_parse(&p->action_arena, line, len, p->error);

	return row ? take_row(p, row) : -1;
}

/* Takes the whole lines of `pending`, of which the first `known` bytes hold no line's end. */
static int
take_lines(struct replay *p, struct buf *pending, size_t known, size_t *number)
{
	size_t start = 0;
	char *end;

	while ((end = memchr(pending->data + known, '\n', pending->len - known))) {
		*end = '\0';
		known = (size_t)(end - pending->data) + 1;
		if (take_line(p, pending->data + start, known - start - 1) < 0)
			return -1;
		start = known;
		++*number;
	}
	if (pending->len - start > TABLE_MAX_DOCUMENT)
		return error_set(p->error, E_INPUT, "the line passes the limit of %d MiB",
		    TABLE_MAX_DOCUMENT >> 20);
	if (start)
		memmove(pending->data, pending->data + start, pending->len - start);
	buf_set_len(pending, pending->len - start);
	return 0;
}

static int
replay_json(struct replay *p, const struct lake_file *file)
{
	struct buf pending = {0};
	size_t line = 1;
	int result = 0;

	for (int64_t at = 0; at < file->size && result == 0; at += READ_BYTES) {
		bool is_last = file->size - at <= READ_BYTES;
		size_t known = pending.len;

		result = lake_file_read(
		    file, at, is_last ? (size_t)(file->size - at) : READ_BYTES, &pending, p->error);
		if (is_last)
			buf_add_char(&pending, '\n');
		if (result == 0)
			result = take_lines(p, &pending, known, &line);
	}
	buf_free(&pending);
	return result < 0 ? error_wrap(p->error, "%s:%zu", file->path, line) : 0;
}

static int
replay_parquet(struct replay *p, const struct lake_file *file)
{
	struct parquet_rows *rows = parquet_rows_open(file, checkpoint_columns, p->error);
	struct json *row;
	int more = rows ? 1 : -1;

	while (more > 0 && (more = parquet_rows_next(rows, &p->action_arena, &row, p->error)) > 0)
		if (take_row(p, row) < 0)
			more = -1;
	parquet_rows_close(rows);
	return more < 0 ? error_wrap(p->error, "%s", file->path) : 0;
}

/* A checkpoint of the second kind may keep its files' actions in these. */
static int
replay_sidecars(struct replay *p)
{
	const char *folder = table_path(&p->arena, p->log.folder, "_sidecars");
	uint32_t count = keyset_count(&p->sidecars);
	storage_entries listing = {0};
	struct lake_file file;
	int result = 0;

	if (count && table_listed(&p->reading->root->metadata, "_sidecars") &&
	    storage_list(p->reading->root->storage, folder, &p->arena, &listing, p->error) < 0)
		result = error_wrap(p->error, "%s", folder);
	for (uint32_t i = 0; i < count && result == 0; i++) {
		result = table_file(
		    p->reading, folder, &listing, keyset_key(&p->sidecars, i), &p->arena, &file);
		if (result == 0)
			result = replay_parquet(p, &file);
	}
	VEC_FREE(&listing);
	return result;
}

static int
replay_log(struct replay *p)
{
	const log_files *commits = &p->log.commits;

	for (size_t i = 0; i < commits->count; i++) {
		if (i % TABLE_BATCH == 0)
			table_expect(commits->items + i, commits->count - i);
		p->commit = i + 1;
		if (replay_json(p, &commits->items[i]) < 0)
			return -1;
	}
	p->commit = 0;
	VEC_EACH(part, &p->log.checkpoint) {
		bool is_json = fnmatch("*.json", part->path, 0) == 0;

		if ((is_json ? replay_json(p, part) : replay_parquet(p, part)) < 0)
			return -1;
	}
	if (replay_sidecars(p) < 0)
		return -1;
	if (!p->reading->state->columns)
		return error_set(p->error, E_INPUT, "%s: no action gives a schema", p->log.folder);
	return table_count_files(p->reading);
}

/* An empty value is a null, whatever the type. */
static const char *
partition_value(const struct json *values, const char *key)
{
	const struct json *value = json_get(values, key);

	JSON_EACH(other, values)
		if (!value && other->key && strcasecmp(other->key, key) == 0)
			value = other;
	return json_text(value) && *value->text ? value->text : NULL;
}

static void
place_groups(struct replay *p)
{
	const struct keyset *names = &p->reading->group_names;
	const char *values[TABLE_MAX_KEYS];
	struct error ignored;

	for (uint32_t group = 0; group < keyset_count(names); group++) {
		const struct json *object = json_parse(&p->action_arena, keyset_key(names, group),
		    keyset_key_len(names, group), &ignored);

		for (size_t i = 0; i < p->key_names.count; i++)
			values[i] = partition_value(object, p->key_names.items[i]);
		table_place_group(p->reading, group, values);
		arena_reset(&p->action_arena);
	}
}

int
delta_read(struct table_reading *r)
{
	struct replay p = {.reading = r, .error = r->error};
	int result = delta_log_choose(r, &p.arena, &p.log) < 0 ? -1 : replay_log(&p);

	if (result == 0) {
		place_groups(&p);
		r->state->version = arena_printf(r->arena, "%" PRId64, p.log.version);
		table_add_parameter(r, "delta.version", r->state->version);
		if (p.last_commit_time)
			r->state->totals.modified = p.last_commit_time;
	}
	delta_log_free(&p.log);
	keyset_free(&p.named);
	keyset_free(&p.sidecars);
	VEC_FREE(&p.removed_by);
	VEC_FREE(&p.key_names);
	buf_free(&p.text);
	buf_free(&p.path);
	arena_free(&p.arena);
	arena_free(&p.action_arena);
	return result;
}
