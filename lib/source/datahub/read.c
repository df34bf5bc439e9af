/* Cuts the files into records, and lists those by entity. */
#include <ctype.h>

#include "base/text.h"
#include "io/bundle.h"
#include "io/json_write.h"
#include "source/datahub/hub.h"

/* Where a file's bytes have led: it is an array of objects, or objects one after another. */
struct cutter {
	struct buf record;
	long line;
	long record_line;
	long depth; /* within the record */
	bool in_array;
	bool in_string;
	bool is_escaped;
	bool has_value;
};

static struct hub_entity *
entity_of(struct hub *h, const char *urn)
{
	uint32_t number = keyset_add_text(&h->urns, urn);

	if (number == h->entities.count)
		VEC_ADD(&h->entities)->urn = arena_strdup(&h->arena, urn);
	return &h->entities.items[number];
}

/* A topic's name may hold dots, so only this aspect tells that it starts with an instance. */
static void
note_instance(struct hub *h, const char *urn)
{
	struct datahub_key key;

	if (urn && datahub_split(&h->scratch, urn, "dataPlatformInstance", 2, &key) &&
	    text_equal(key.items[0], DATAHUB_PLATFORM "kafka"))
		registry_add_kind(&h->arena, &h->registry, key.items[1], "kafka");
}

/* What must be known of all entities before any is translated. */
static void
glance(struct hub *h, struct hub_entity *entity, const char *type, const char *aspect,
    const struct json *value)
{
	const char *container = json_get_text(value, "container");

	if (text_equal(type, "DELETE") && (!aspect[0] || strstr(aspect, "Key"))) {
		entity->is_removed = true;
		entity->first = 0;
	} else if (text_equal(aspect, "status")) {
		entity->is_removed = json_is_true(json_get(value, "removed"));
		JSON_EACH(step, text_equal(type, "PATCH") ? value : NULL)
			entity->is_removed = json_is_true(json_get(step, "value"));
	} else if (!entity->first) {
		entity->is_removed = false;
	}
	if (text_equal(aspect, "container"))
		entity->container = arena_keep(&h->arena, container);
	else if (text_equal(aspect, "dataPlatformInstance"))
		note_instance(h, json_get_text(value, "instance"));
}

static int
add_change(struct hub *h, const char *urn, const char *type, const char *aspect,
    const struct json *value, struct error *e)
{
	struct hub_entity *entity = entity_of(h, urn);
	size_t start = spool_position(&h->spool);
	struct buf text = {0};

	glance(h, entity, type, aspect, value);
	if (entity->is_removed && !entity->first && text_equal(type, "DELETE"))
		return 0;
	json_put_value(&text, NULL, value);
	const struct cell row[] = {cell_of(type), cell_of(aspect), {buf_text(&text), text.len}};
	int result = spool_write(&h->spool, row, COUNT_OF(row), e);

	buf_free(&text);
	VEC_PUSH(&h->changes,
	    ((struct hub_change){
		.start = start, .size = (uint32_t)(spool_position(&h->spool) - start)}));
	if (entity->first)
		h->changes.items[entity->last - 1].next = (uint32_t)h->changes.count;
	else
		entity->first = (uint32_t)h->changes.count;
	entity->last = (uint32_t)h->changes.count;
	return result;
}

static bool
is_avro_union(const struct json *value)
{
	static const char *const types[] = {
	    "string", "boolean", "int", "long", "float", "double", "array", "map"};

	if (!json_is(value, JSON_OBJECT) || value->len != 1 ||
	    (value->key && text_equal(value->key, "customProperties")))
		return false;
	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (text_equal(value->first->key, types[i]))
			return true;
	return false;
}

/* Avro's JSON wraps an optional value in its type, as {"string": "..."}. */
static void
unwrap_unions(const struct json *parent)
{
	JSON_EACH(value, parent) {
		if (is_avro_union(value)) {
			struct json inner = *value->first;

			inner.key = value->key;
			inner.next = value->next;
			*value = inner;
		}
		unwrap_unions(value);
	}
}

/* A snapshot keys its aspects by class: com.linkedin.common.GlobalTags is globalTags. */
static int
take_snapshot(struct hub *h, const struct json *snapshot, struct error *e)
{
	const char *urn = json_get_text(snapshot, "urn");

	if (!urn || !text_starts(urn, DATAHUB_PREFIX))
		return error_set(e, E_INPUT, "the snapshot has no \"urn\" of DataHub's");
	entity_of(h, urn);
	JSON_EACH(item, json_get(snapshot, "aspects")) {
		const struct json *value = json_first(item);

		if (!json_is(value, JSON_OBJECT) || !value->key)
			return error_set(e, E_INPUT, "an aspect of the snapshot is no object");
		const char *dot = strrchr(value->key, '.');
		char *aspect = arena_strdup(&h->scratch, dot ? dot + 1 : value->key);

		aspect[0] = (char)tolower((unsigned char)aspect[0]);
		unwrap_unions(value);
		if (add_change(h, urn, "UPSERT", aspect, value, e) < 0)
			return -1;
	}
	return 0;
}

/* Older files hold an aspect as a string of JSON. */
static int
take_proposal(struct hub *h, const struct json *record, struct error *e)
{
	const char *urn = json_get_text(record, "entityUrn");
	const char *type = json_get_text(record, "changeType");
	const char *aspect = json_get_text(record, "aspectName");
	const struct json *value = json_get(json_get(record, "aspect"), "json");
	const struct json *spelt = json_get(json_get(record, "aspect"), "value");

	if (!urn || !text_starts(urn, DATAHUB_PREFIX))
		return error_set(e, E_INPUT,
		    "the record has neither an \"entityUrn\" of DataHub's nor a \"proposedSnapshot\"");
	type = type ? type : "UPSERT";
	if (text_equal(type, "DELETE"))
		return add_change(h, urn, type, aspect ? aspect : "", NULL, e);
	if (!value && json_text(spelt))
		value = json_parse(&h->scratch, spelt->text, spelt->len, e);
	if (!aspect ||
	    !(json_is(value, JSON_OBJECT) ||
		(text_equal(type, "PATCH") && json_is(value, JSON_ARRAY))))
		return error_set(
		    e, E_INPUT, "the record has no \"aspectName\", or no aspect in JSON");
	return add_change(h, urn, type, aspect, value, e);
}

/* A record that cannot be read is a problem. Only the spool can fail. */
static int
take_record(struct hub *h, const struct cutter *c, const char *file, struct error *e)
{
	arena_reset(&h->scratch);
	const struct json *record = json_parse(&h->scratch, c->record.data, c->record.len, e);
	const struct json *snapshot = json_first(json_get(record, "proposedSnapshot"));

	if (json_get(record, "bucket") && json_get(record, "metrics")) {
		hub_count_gap(h, "records of usage", "");
		return 0;
	}
	if (record && (snapshot ? take_snapshot(h, snapshot, e) : take_proposal(h, record, e)) == 0)
		return 0;
	if (e->status != E_INPUT)
		return -1;
	batch_problem(h->out, (struct name){0}, "bad_record",
	    arena_printf(&h->scratch, "%s:%ld: %s", file, c->record_line, e->message));
	return 0;
}

static int
cut_between(struct cutter *c, char byte, struct error *e)
{
	if (byte == '{') {
		buf_clear(&c->record);
		buf_add_char(&c->record, byte);
		c->record_line = c->line;
		c->depth = 1;
	} else if (byte == (c->in_array ? ']' : '[')) {
		c->in_array = !c->in_array;
	} else if (byte != ',' && !isspace((unsigned char)byte) &&
	    (c->has_value || !strchr("\uFEFF", byte))) {
		return error_set(e, E_INPUT, "expected a record of DataHub's, which is an object");
	}
	c->has_value |= byte == '{' || byte == '[';
	return 0;
}

/* Returns 1 if the byte ends a record, else 0, or -1 with e set. */
static int
cut(struct cutter *c, char byte, struct error *e)
{
	c->line += byte == '\n';
	if (c->depth == 0)
		return cut_between(c, byte, e);
	if (c->record.len > INPUT_MAX_LINE)
		return error_set(e, E_INPUT, "a record is larger than the limit of %d MiB",
		    INPUT_MAX_LINE >> 20);
	buf_add_char(&c->record, byte);
	if (c->is_escaped)
		c->is_escaped = false;
	else if (byte == '\\')
		c->is_escaped = true;
	else if (byte == '"')
		c->in_string = !c->in_string;
	else if (!c->in_string)
		c->depth += (byte == '{') - (byte == '}');
	return c->depth == 0;
}

static int
cut_file(struct hub *h, struct cutter *c, struct input *in, const char *file, struct error *e)
{
	do {
		if (input_read_ahead(in, in->taken, e) < 0)
			return -1;
		for (size_t i = in->taken; i < in->pending.len; i++) {
			int result = cut(c, in->pending.data[i], e);

			if (result < 0 || (result && take_record(h, c, file, e) < 0))
				return -1;
		}
		buf_clear(&in->pending);
		in->taken = 0;
	} while (!in->at_end);
	if (c->depth || c->in_array || !c->has_value)
		return error_set(
		    e, E_INPUT, "the file is %s", c->has_value ? "cut short" : "empty");
	return 0;
}

struct reading {
	struct hub *hub;
	int64_t files;
};

static int
visit(struct bundle *b, const struct bundle_file *file, struct error *e)
{
	struct reading *r = b->context;
	struct hub *h = r->hub;
	struct cutter c = {.line = 1};
	struct input in = {0};
	int result =
	    file->trouble ? error_set(e, E_INPUT, "%s", file->trouble) : bundle_open(b, &in, e);

	r->files++;
	if (result == 0)
		result = cut_file(h, &c, &in, file->name, e);
	input_close(&in);
	buf_free(&c.record);
	if (result < 0 && e->status == E_WRITE)
		return -1;
	if (result < 0)
		batch_problem(h->out, (struct name){0}, "unreadable",
		    arena_printf(&h->scratch, "%s:%ld: %s", file->name, c.line, e->message));
	return 0;
}

static bool
wants(const char *path)
{
	static const char *const extensions[] = {".json", ".jsonl", ".ndjson", NULL};

	return bundle_has_extension(path, extensions);
}

int
hub_read(struct hub *h, struct error *e)
{
	struct reading r = {.hub = h};
	struct bundle b = {.location = h->request->location,
	    .wants = wants,
	    .visit = visit,
	    .context = &r,
	    .takes_lone_file = true,
	    .opens_archives = true};

	if (bundle_walk(&b, e) < 0)
		return -1;
	if (r.files == 0)
		return error_set(e, E_INPUT, "%s: there is no JSON file", b.location);
	if (h->entities.count == 0 && h->out->problems)
		return error_set(e, E_INPUT, "%s: there is no record of DataHub's", b.location);
	return 0;
}
