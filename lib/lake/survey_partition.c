/* Names and types a table's partition keys, and sorts its files into partitions. */
#include <errno.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "lake/survey_steps.h"
#include "model/partition.h"

#define DIGITS "0123456789"

enum {
	MOST_DECIMAL_DIGITS = 38,
};

/* The folders that name a partition, from the top. */
struct chain {
	const struct found_folder *folders[SURVEY_MAX_DEPTH + 1];
	size_t count;
};

/* What the folders at one depth have in common, of those that do not name their key. */
struct level {
	enum folder_look look;
	int64_t greatest; /* of numbers */
	const char *key;  /* NULL while there is no such folder */
};

struct partitioner {
	struct survey *survey;
	struct found_table *table;
	struct level levels[SURVEY_MAX_DEPTH + 1];
	struct keyset keys; /* in lower case */
	strings values;     /* of the partition at hand, by the key's number */
	struct keyset names;
	struct buf text;
	struct arena scratch;
};

static void
read_chain(const struct found_folder *folder, struct chain *chain)
{
	if (!folder) {
		chain->count = 0;
		return;
	}
	read_chain(folder->has_own_rule ? NULL : folder->parent, chain);
	if (folder->is_value && folder->look != LOOK_WRITERS)
		chain->folders[chain->count++] = folder;
}

static void
note_level(struct level *level, const struct found_folder *folder)
{
	int64_t number = strtoll(folder->name, NULL, 10);

	if (folder->look == LOOK_KEYED)
		return;
	level->look = !level->key || level->look == folder->look ? folder->look : LOOK_PLAIN;
	level->greatest = number > level->greatest ? number : level->greatest;
	level->key = "";
}

/* `above` is the usual name of the level above, or "". Returns "" for a level that has none. */
static const char *
usual_name(const struct level *level, const char *above)
{
	static const char *const by_look[] = {[LOOK_YEAR] = "year",
	    [LOOK_MONTH] = "month",
	    [LOOK_DAY] = "dt",
	    [LOOK_TIME] = "ts",
	    [LOOK_WRITERS] = NULL};
	static const struct {
		const char *above;
		const char *name;
		int most;
	} steps[] = {{"year", "month", 12}, {"month", "day", 31}, {"day", "hour", 24},
	    {"dt", "hour", 24}, {"hour", "minute", 59}};

	for (size_t i = 0; level->look == LOOK_NUMBER && i < COUNT_OF(steps); i++)
		if (text_equal(above, steps[i].above) && level->greatest <= steps[i].most)
			return steps[i].name;
	return by_look[level->look] ? by_look[level->look] : "";
}

static bool
is_taken(const struct partitioner *p, const char *name, size_t depth)
{
	for (size_t i = 0; i < depth; i++)
		if (p->levels[i].key && text_equal(p->levels[i].key, name))
			return true;
	return lake_member_find(p->table->columns, name);
}

static void
name_levels(struct partitioner *p)
{
	const struct lake_rule *rule = p->table->rule;
	const char *usual = "";
	size_t given = 0;

	for (size_t i = 0; i < COUNT_OF(p->levels); i++) {
		struct level *level = &p->levels[i];

		usual = level->key ? usual_name(level, usual) : "";
		if (!level->key)
			continue;
		if (rule && given < rule->keys.count)
			level->key = rule->keys.items[given++];
		else if (usual[0] && !is_taken(p, usual, i))
			level->key = usual;
		else
			level->key = arena_printf(&p->survey->arena, "partition_%zu", i);
	}
}

static const char *
unescape(struct arena *arena, const char *text, size_t len)
{
	char *plain = arena_copy(arena, text, len);
	char *to = plain;

	for (const char *at = plain; *at; at++) {
		bool is_escape = *at == '%' && strspn(at + 1, DIGITS "abcdefABCDEF") >= 2 &&
		    !text_starts(at, "%00");

		if (!is_escape) {
			*to++ = *at;
			continue;
		}
		*to++ = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
		at += 2;
	}
	*to = '\0';
	return plain;
}

/* A URN is text, so a byte that is none is spelt out. */
static const char *
as_text(struct partitioner *p, const char *bytes)
{
	if (text_valid_len(bytes, strlen(bytes)) == strlen(bytes))
		return bytes;
	buf_clear(&p->text);
	text_add_printable(&p->text, bytes);
	return arena_strdup(&p->scratch, p->text.data);
}

static uint32_t
need_key(struct partitioner *p, const char *name)
{
	buf_clear(&p->text);
	text_add_lower(&p->text, name, strlen(name));
	uint32_t number = keyset_add(&p->keys, p->text.data, p->text.len);

	if (number == p->table->keys.count) {
		*VEC_ADD(&p->table->keys) =
		    (struct lake_member){.name = arena_strdup(&p->survey->arena, name),
			.type = lake_primitive(LAKE_VOID)};
		VEC_PUSH(&p->values, NULL);
	}
	return number;
}

/* Sets `values`, and adds any keys that are new. */
static void
read_values(struct partitioner *p, const struct chain *chain)
{
	arena_reset(&p->scratch);
	VEC_EACH(value, &p->values)
		*value = NULL;
	for (size_t i = 0; i < chain->count; i++) {
		const char *value = chain->folders[i]->name;
		const char *key = p->levels[i].key;

		if (chain->folders[i]->look == LOOK_KEYED) {
			size_t len = strcspn(value, "=");

			key = as_text(p, unescape(&p->scratch, value, len));
			value = unescape(&p->scratch, value + len + 1, strlen(value + len + 1));
		}
		value = as_text(p, value);
		uint32_t number = need_key(p, key);

		p->values.items[number] =
		    value[0] && !text_equal(value, PARTITION_NULL) ? value : NULL;
	}
}

static bool
fits(const char *text, const char *pattern)
{
	for (; *pattern; pattern++, text++)
		if (*pattern == '9' ? *text < '0' || *text > '9' : *text != *pattern)
			return false;
	return true;
}

static enum lake_kind
kind_of_time(const char *text)
{
	int64_t time;

	if (!fits(text, "9999-99-99") || !timestamp_parse(text, NULL, &time))
		return LAKE_STRING;
	text += strlen("9999-99-99");
	if (!*text)
		return LAKE_DATE;
	if (!fits(text, " 99:99:99"))
		return LAKE_STRING;
	text += strlen(" 99:99:99");
	return !*text || (*text == '.' && !text[1 + strspn(text + 1, DIGITS)]) ? LAKE_TIMESTAMP
									       : LAKE_STRING;
}

/* As Spark infers it. */
static const struct lake_type *
type_of_value(struct arena *arena, const char *text)
{
	const char *digits = text + (text[0] == '-' || text[0] == '+');
	size_t count = strspn(digits, DIGITS);
	char *end;

	errno = 0;
	long long number = strtoll(text, NULL, 10);

	if (count && !digits[count] && !errno)
		return lake_primitive(
		    number >= INT32_MIN && number <= INT32_MAX ? LAKE_INT : LAKE_BIGINT);
	if (count && !digits[count] && count <= MOST_DECIMAL_DIGITS)
		return lake_sized(arena, LAKE_DECIMAL, (int)count, 0);
	(void)strtod(text, &end);
	if (!*end && !text[strspn(text, DIGITS "+-.eE")])
		return lake_primitive(LAKE_DOUBLE);
	return lake_primitive(kind_of_time(text));
}

/* Spark lets no value lose digits, so a double holds only ints. */
static const struct lake_type *
widen(struct arena *arena, const struct lake_type *a, const struct lake_type *b)
{
	const struct lake_type *low = a->kind < b->kind ? a : b;
	const struct lake_type *high = a->kind < b->kind ? b : a;

	if (a->kind == b->kind)
		return a->precision >= b->precision ? a : b;
	if (low->kind == LAKE_VOID || (low->kind == LAKE_DATE && high->kind == LAKE_TIMESTAMP) ||
	    (low->kind == LAKE_INT && high->kind <= LAKE_DOUBLE))
		return high;
	if (high->kind == LAKE_DECIMAL && low->kind <= LAKE_BIGINT)
		return high->precision >= 20 ? high : lake_sized(arena, LAKE_DECIMAL, 20, 0);
	return lake_primitive(LAKE_STRING);
}

static const char *
path_of(struct partitioner *p, const struct found_file *file)
{
	const struct found_folder *folder = file->folder;

	if (folder->is_shared && p->table->place.stem[0])
		return found_file_path(&p->survey->arena, file);
	while (folder->look == LOOK_WRITERS && folder->is_value)
		folder = folder->parent;
	return folder->path;
}

/* Returns the list that the files of this one's folder go in. */
static found_files *
need_partition(struct partitioner *p, const struct found_file *file)
{
	struct arena *arena = &p->survey->arena;
	struct found_table *table = p->table;
	struct chain chain;

	read_chain(file->folder, &chain);
	if (chain.count == 0)
		return &table->loose;
	read_values(p, &chain);
	buf_clear(&p->text);
	for (size_t i = 0; i < table->keys.count; i++) {
		struct lake_member *key = &table->keys.items[i];
		const char *value = p->values.items[i];

		buf_add(&p->text, "/", i > 0);
		partition_add_folder(&p->text, key->name, value);
		if (value)
			key->type = widen(arena, key->type, type_of_value(arena, value));
	}
	uint32_t number = keyset_add(&p->names, p->text.data, p->text.len);

	if (number == table->partitions.count)
		*VEC_ADD(&table->partitions) = (struct found_partition){
		    .name = arena_strdup(arena, p->text.data), .path = path_of(p, file)};
	return &table->partitions.items[number].files;
}

static bool
starts_folder(const struct found_table *table, struct found_file *const *file)
{
	return file == table->files.items || file[-1]->folder != (*file)->folder;
}

/* The deepest partition gives the keys their order. */
static void
find_keys(struct partitioner *p)
{
	struct chain deepest = {.count = 0};
	struct chain chain;

	VEC_EACH(file, &p->table->files) {
		if (!starts_folder(p->table, file))
			continue;
		read_chain((*file)->folder, &chain);
		for (size_t i = 0; i < chain.count; i++)
			note_level(&p->levels[i], chain.folders[i]);
		if (chain.count > deepest.count)
			deepest = chain;
	}
	name_levels(p);
	read_values(p, &deepest);
	VEC_EACH(file, &p->table->files) {
		if (!starts_folder(p->table, file))
			continue;
		read_chain((*file)->folder, &chain);
		read_values(p, &chain);
	}
}

/* Where the files hold a key too, the folder's value counts, as it does in Spark and Hive. */
static void
settle_keys(struct arena *arena, struct found_table *table)
{
	const struct lake_type *keys =
	    lake_compound(arena, LAKE_STRUCT, table->keys.items, table->keys.count);
	lake_members columns = {0};

	VEC_EACH(key, &table->keys)
		if (key->type->kind == LAKE_VOID)
			key->type = lake_primitive(LAKE_STRING);
	for (size_t i = 0; i < table->columns->count; i++)
		if (!lake_member_find(keys, table->columns->members[i].name))
			VEC_PUSH(&columns, table->columns->members[i]);
	table->columns = lake_compound(arena, LAKE_STRUCT, columns.items, columns.count);
	VEC_FREE(&columns);
}

void
survey_partition(struct survey *s, struct found_table *table)
{
	struct partitioner p = {.survey = s, .table = table};
	found_files *files = &table->loose;

	find_keys(&p);
	VEC_EACH(file, &table->files) {
		if (starts_folder(table, file))
			files = need_partition(&p, *file);
		VEC_PUSH(files, *file);
	}
	VEC_EACH(partition, &table->partitions)
		if (partition->files.count > 1 && partition->files.items[0]->folder->is_shared)
			partition->path = partition->files.items[0]->folder->path;
	if (table->keys.count)
		settle_keys(&s->arena, table);
	keyset_free(&p.keys);
	VEC_FREE(&p.values);
	keyset_free(&p.names);
	buf_free(&p.text);
	arena_free(&p.scratch);
}
