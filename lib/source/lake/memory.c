/*
 * What one pull leaves for the next, in `fingerprint` aspects. A table's has its place and the
 * shapes of its files. The files themselves are listed with their partition, or else their table,
 * under their shape: a key and a number of rows each, which is some twenty bytes.
 */

#include "base/text.h"
#include "io/json_write.h"
#include "source/lake/pull.h"
#include "store/facts.h"

enum {
	/* More would pass the limit on a record. The rest are read again by each pull. */
	MOST_LISTED_FILES = 500000,
	HASH_DIGITS = 16,
};

struct hash_text {
	char text[HASH_DIGITS + 1];
};

static struct hash_text
spell_hash(uint64_t hash)
{
	struct hash_text spelt = {{0}};

	for (int i = HASH_DIGITS; i-- > 0; hash >>= 4)
		spelt.text[i] = "0123456789abcdef"[hash & 15];
	return spelt;
}

static uint64_t
parse_hash(const char *text)
{
	return text ? strtoull(text, NULL, 16) : 0;
}

void
lake_put_hash(struct buf *out, const char *key, uint64_t hash)
{
	json_put_text(out, key, spell_hash(hash).text);
}

void
lake_put_place(struct buf *out, const struct table_place *place)
{
	const char *texts[] = {place->path, place->stem};
	const char *keys[] = {"path", "stem"};
	struct buf text = {0};

	json_open_object(out, "place");
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		bool is_text = text_valid_len(texts[i], strlen(texts[i])) == strlen(texts[i]);

		buf_clear(&text);
		for (const unsigned char *c = (const unsigned char *)texts[i]; *c; c++)
			buf_printf(
			    &text, *c == '%' || (*c > '~' && !is_text) ? "%%%02X" : "%c", *c);
		json_put_text(out, keys[i], buf_text(&text));
	}
	json_put_text(out, "format", place->format);
	json_put_bool(out, "plain_values", place->has_plain_values);
	json_close_object(out);
	buf_free(&text);
}

void
lake_put_columns(struct buf *out, const char *key, const struct lake_member *members, size_t count)
{
	struct buf type = {0};

	json_open_array(out, key);
	for (size_t i = 0; i < count; i++) {
		buf_clear(&type);
		lake_type_spell(&type, members[i].type);
		json_open_object(out, NULL);
		json_put_text(out, "name", members[i].name);
		json_put_text(out, "type", buf_text(&type));
		json_put_text(out, "comment", members[i].comment);
		json_close_object(out);
	}
	json_close_array(out);
	buf_free(&type);
}

static void
put_number(struct buf *out, const char *key, int number)
{
	if (number)
		json_put_int(out, key, number);
}

static void
put_shape(struct buf *out, const struct file_shape *shape)
{
	const struct datafile *data = &shape->data;

	json_open_object(out, spell_hash(shape->key).text);
	json_put_text(out, "format", datafile_format_name(data->format));
	json_put_text(out, "compression", data->compression);
	json_put_text(out, "warning", data->warning);
	if (data->columns)
		lake_put_columns(out, "columns", data->columns->members, data->columns->count);
	put_number(out, "estimated", data->rows_are_estimated);
	put_number(out, "transactional", data->is_transactional);
	put_number(out, "separator", data->dialect.separator);
	put_number(out, "quote", data->dialect.quote);
	put_number(out, "escape", data->dialect.escape);
	put_number(out, "header", data->dialect.has_header);
	put_number(out, "skipped", data->dialect.skipped_lines);
	put_number(out, "total", data->dialect.has_total);
	put_number(out, "multiline", data->dialect.is_multiline);
	json_put_text(out, "encoding", data->dialect.encoding);
	json_close_object(out);
}

void
lake_put_shapes(struct buf *out, const found_files *files)
{
	const struct file_shape *last = NULL;
	struct keyset seen = {0};

	json_open_object(out, "shapes");
	VEC_EACH(file, files) {
		const struct file_shape *shape = (*file)->shape;

		if (shape != last && keyset_insert(&seen, &shape->key, sizeof shape->key))
			put_shape(out, shape);
		last = shape;
	}
	json_close_object(out);
	keyset_free(&seen);
}

/* Each item is a run of files that have one shape: its key, and then each file's key and rows. */
void
lake_put_files(struct buf *out, const found_files *files)
{
	size_t count = files->count < MOST_LISTED_FILES ? files->count : MOST_LISTED_FILES;

	if (count == 0)
		return;
	json_open_array(out, "files");
	for (size_t i = 0; i < count; i++) {
		const struct found_file *file = files->items[i];

		if (i == 0 || file->shape != files->items[i - 1]->shape) {
			buf_add_text(out, i ? "\",\"" : "\"");
			buf_add(out, spell_hash(file->shape->key).text, HASH_DIGITS);
		}
		buf_add_char(out, ' ');
		buf_add(out, spell_hash(file->key).text, HASH_DIGITS);
		buf_add_char(out, ':');
		buf_add_int(out, file->rows);
	}
	buf_add_char(out, '"');
	json_close_array(out);
}

static int
get_number(const struct json *object, const char *key)
{
	double number = json_number(json_get(object, key), 0);

	return number > INT32_MIN && number < INT32_MAX ? (int)number : 0;
}

/* NULL if it is no list of columns. */
static const struct lake_type *
read_columns(struct arena *arena, const struct json *list)
{
	lake_members members = {0};
	bool is_whole = json_is(list, JSON_ARRAY);
	struct error ignored;

	JSON_EACH(column, list) {
		const char *type = json_get_text(column, "type");
		struct lake_member member = {
		    .name = arena_keep(arena, json_get_text(column, "name")),
		    .type = type ? lake_type_parse(arena, type, &ignored) : NULL,
		    .comment = arena_keep(arena, json_get_text(column, "comment"))};

		is_whole = is_whole && member.name && member.type;
		VEC_PUSH(&members, member);
	}
	const struct lake_type *columns =
	    is_whole ? lake_compound(arena, LAKE_STRUCT, members.items, members.count) : NULL;

	VEC_FREE(&members);
	return columns;
}

static void
recall_shape(struct survey *s, const struct json *stored)
{
	const char *format = json_get_text(stored, "format");
	const struct json *columns = json_get(stored, "columns");
	struct datafile data = {
	    .compression = arena_keep(&s->arena, json_get_text(stored, "compression")),
	    .columns = read_columns(&s->arena, columns),
	    .warning = arena_keep(&s->arena, json_get_text(stored, "warning")),
	    .rows_are_estimated = get_number(stored, "estimated"),
	    .is_transactional = get_number(stored, "transactional"),
	    .dialect = {.separator = (char)get_number(stored, "separator"),
		.quote = (char)get_number(stored, "quote"),
		.escape = (char)get_number(stored, "escape"),
		.has_header = get_number(stored, "header"),
		.skipped_lines = get_number(stored, "skipped"),
		.has_total = get_number(stored, "total"),
		.is_multiline = get_number(stored, "multiline"),
		.encoding = arena_keep(&s->arena, json_get_text(stored, "encoding"))}};

	for (enum datafile_format f = DATAFILE_OTHER; format && f < SURVEY_FORMATS; f++)
		if (text_equal(format, datafile_format_name(f)))
			data.format = f;
	if (data.format && (data.columns || !columns))
		survey_add_shape(s, &(struct file_shape){parse_hash(stored->key), data});
}

static void
recall_run(struct survey *s, const char *text)
{
	char *at;
	struct recalled_file file = {.shape_key = strtoull(text, &at, 16)};

	while (*at == ' ') {
		uint64_t key = strtoull(at + 1, &at, 16);

		if (*at != ':')
			return;
		file.rows = strtoll(at + 1, &at, 10);
		survey_recall_file(s, key, file);
	}
}

static const char *
read_path(struct arena *arena, const struct json *place, const char *key)
{
	const char *text = json_get_text(place, key);
	struct buf path = {0};

	if (text)
		text_add_percent_decoded(&path, text, strlen(text));
	text = arena_strdup(arena, buf_text(&path));
	buf_free(&path);
	return text;
}

static void
recall_place(struct lake_pull *p, struct lake_entity *entity, const struct json *place)
{
	struct arena *arena = &p->arena;
	const char *format = arena_keep(arena, json_get_text(place, "format"));
	struct error ignored;
	struct urn urn;

	if (!format || !name_is(entity->name, "tab") ||
	    urn_parse(arena, entity->name.root, &urn, &ignored) < 0)
		return;
	*VEC_ADD(&p->survey.known) = (struct known_table){
	    .place = {read_path(arena, place, "path"), read_path(arena, place, "stem"), format,
		json_is_true(json_get(place, "plain_values"))},
	    .database = urn.parts[1],
	    .table = urn.parts[2]};
	entity->known = (uint32_t)p->survey.known.count;
}

/* A target is read afresh, since it is pulled to mend what the store says of it. */
static bool
trusts(const struct lake_pull *p, const char *root)
{
	return p->request->mode == PULL_INCREMENTAL ||
	    (p->request->mode == PULL_TARGETED && !lake_admits(p, root));
}

static void
recall_fingerprint(struct lake_pull *p, struct name name, const struct json *value)
{
	struct lake_entity *entity = lake_entity(p, name);

	entity->is_stored = true;
	recall_place(p, entity, json_get(value, "place"));
	if (!trusts(p, name.root))
		return;
	entity->digest = parse_hash(json_get_text(value, "value"));
	entity->stamp = parse_hash(json_get_text(value, "stamp"));
	JSON_EACH(shape, json_get(value, "shapes"))
		recall_shape(&p->survey, shape);
	JSON_EACH(run, json_get(value, "files"))
		if (json_text(run))
			recall_run(&p->survey, run->text);
}

static void
recall_schema(struct lake_pull *p, struct name name, const struct json *value)
{
	const struct lake_entity *entity = lake_entity(p, name);

	if (entity->known)
		p->survey.known.items[entity->known - 1].columns =
		    read_columns(&p->arena, json_get(value, "columns"));
}

typedef void recall_step(struct lake_pull *p, struct name name, const struct json *value);

static int
read_aspects(
    struct lake_pull *p, const char *label, const char *part, recall_step *step, struct error *e)
{
	struct entities entities = {.store = p->request->store};
	struct fact_scan scan = {.entities = &entities,
	    .table = FACT_ASPECTS,
	    .writer = p->request->source,
	    .label = label,
	    .part = part,
	    .with_values = true};
	struct arena scratch = {0};
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const struct fact *fact = &stored->fact;

			arena_reset(&scratch);
			if (name_is_of(fact->subject.root, fact->writer))
				step(p, fact->subject, json_of(&scratch, fact->value));
		}
	}
	fact_scan_close(&scan);
	entities_forget(&entities);
	arena_free(&scratch);
	return found;
}

int
lake_recall(struct lake_pull *p, struct error *e)
{
	const char *part = p->request->mode == PULL_FULL ? "" : NULL;

	if (!p->request->store)
		return 0;
	if (read_aspects(p, "fingerprint", part, recall_fingerprint, e) < 0)
		return -1;
	return p->survey.known.count ? read_aspects(p, "schema", "", recall_schema, e) : 0;
}
