#include "source/events/formats.h"

#include <strings.h>

#include "base/text.h"
#include "io/packed.h"
#include "source/events/feed.h"

#define GZIP_IN_BASE64 "H4sI"

enum {
	REGISTRY_HEADER = 5,
};

struct event {
	struct hints *hints;
	struct arena *arena;
	const char *database; /* these two may be NULL */
	const char *table;
	struct error *error;
};

static bool
begins(const char *text, size_t len, const char *prefix)
{
	return len >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

struct json *
formats_parse(struct arena *arena, const char *text, size_t len, struct error *e)
{
	size_t skip = begins(text, len, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;

	if (len > REGISTRY_HEADER && text[0] == '\0' && text[REGISTRY_HEADER] == '{')
		skip = REGISTRY_HEADER;
	if (memchr(text + skip, '\0', len - skip)) {
		error_fill(e, E_INPUT, "it is not JSON in UTF-8: Avro and Protobuf are not read");
		return NULL;
	}
	if (!begins(text + skip, len - skip, GZIP_IN_BASE64))
		return json_parse(arena, text + skip, len - skip, e);
	struct buf plain = {0};
	struct json *value = NULL;

	if (packed_add_from_gzip_base64(&plain, text + skip, len - skip, FEED_MAX_MESSAGE, e) == 0)
		value = json_parse(arena, buf_text(&plain), plain.len, e);
	buf_free(&plain);
	return value;
}

static const char *
either(const struct json *object, const char *key, const char *other)
{
	return json_get_filled(object, key) ? json_get_filled(object, key)
					    : json_get_filled(object, other);
}

static enum event_kind
refuse(const struct event *event, const char *reason)
{
	error_fill(event->error, E_INPUT, "%s", reason);
	return EVENT_BAD;
}

/* JSON within a string. NULL if there is none. */
static const struct json *
inner(const struct event *event, const struct json *value)
{
	if (!json_text(value))
		return value;
	return formats_parse(event->arena, value->text, value->len, event->error);
}

static bool
mentions_catalog(const char *sql)
{
	static const char *const words[] = {"table", "view", "index", "database", "schema"};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (strcasestr(sql, words[i]))
			return true;
	return false;
}

static enum event_kind
take_truncation(const struct event *event)
{
	if (event->table && hints_reads_rows(event->hints, event->table))
		event->hints->wants_all = true;
	else if (!event->table || !hints_add_name(event->hints, event->database, event->table))
		return refuse(event, "a truncation names no table");
	return EVENT_CHANGE;
}

/* A statement that is not understood costs a pull of its database, unless the event says enough. */
static enum event_kind
take_ddl(const struct event *event, const char *sql)
{
	struct hints *h = event->hints;
	bool has_table = event->table && hints_add_name(h, event->database, event->table);

	if (has_table && sql && strncasecmp(sql, "truncate", strlen("truncate")) == 0)
		return take_truncation(event);
	if (sql && hints_add_ddl(h, event->database, sql))
		return EVENT_CHANGE;
	if (has_table && !(sql && strcasestr(sql, "rename")))
		return EVENT_CHANGE;
	if (sql && !mentions_catalog(sql))
		return EVENT_OTHER;
	if (hints_add_name(h, event->database, NULL))
		return EVENT_CHANGE;
	h->wants_all |= sql != NULL;
	return sql ? EVENT_CHANGE : refuse(event, "a DDL event has no statement and no database");
}

/* `old` holds the earlier values of the columns that changed. */
static enum event_kind
take_row(const struct event *event, const struct json *row, const struct json *old)
{
	if (!event->table)
		return refuse(event, "a change of rows names no table");
	if (!hints_reads_rows(event->hints, event->table))
		return EVENT_DATA;
	if (!json_is(row, JSON_OBJECT))
		return refuse(event, "a change of the catalog's rows holds no row");
	hints_add_row(event->hints, event->database, event->table, row, NULL);
	hints_add_row(event->hints, event->database, event->table, row, old);
	return EVENT_CHANGE;
}

static enum event_kind
take_canal(const struct event *event, const struct json *message)
{
	const char *type = json_get_filled(message, "type");
	const struct json *row = json_first(json_get(message, "data"));
	const struct json *old = json_first(json_get(message, "old"));
	enum event_kind kind;

	if (text_is_word(type, "TRUNCATE"))
		return take_truncation(event);
	if (json_is_true(json_get(message, "isDdl")))
		return take_ddl(event, json_get_filled(message, "sql"));
	if (!row && !text_is_word(type, "INSERT") && !text_is_word(type, "UPDATE") &&
	    !text_is_word(type, "DELETE"))
		return EVENT_OTHER;
	while ((kind = take_row(event, row, old)) == EVENT_CHANGE && row && row->next) {
		row = row->next;
		old = old ? old->next : NULL;
	}
	return kind;
}

static enum event_kind
take_maxwell(const struct event *event, const struct json *message, const char *type)
{
	static const char *const images[] = {"old", "def"};

	if (text_is_word(type, "insert") || text_is_word(type, "update") ||
	    text_is_word(type, "delete") || text_is_word(type, "bootstrap-insert"))
		return take_row(event, json_get(message, "data"), json_get(message, "old"));
	if (text_starts(type, "bootstrap-") || text_is_word(type, "heartbeat"))
		return EVENT_OTHER;
	if (!text_starts(type, "table-") && !text_starts(type, "database-"))
		return refuse(event, "the \"type\" is none of Maxwell's");
	for (size_t i = 0; i < COUNT_OF(images); i++) {
		const struct json *image = json_get(message, images[i]);

		if (json_get_filled(image, "table"))
			hints_add_name(event->hints, json_get_filled(image, "database"),
			    json_get_filled(image, "table"));
	}
	return take_ddl(event, json_get_filled(message, "sql"));
}

/* An id is "db"."table", with a schema between them where the server has those. Commas join ids. */
static void
add_table_ids(struct event *event, const char *ids)
{
	char *rest = arena_keep(event->arena, ids);
	const char *parts[2] = {NULL, NULL};

	while (rest && strsep(&rest, "\"") && rest) {
		parts[0] = parts[1];
		parts[1] = strsep(&rest, "\"");
		if (rest && rest[0] == '.')
			continue;
		if (hints_add_name(event->hints, parts[0], parts[1]) && !event->table) {
			event->database = event->database ? event->database : parts[0];
			event->table = parts[1];
		}
		parts[1] = NULL;
	}
}

static enum event_kind
take_schema_change(struct event *event, const struct json *change)
{
	const char *database = either(change, "schemaName", "databaseName");

	if (!json_is(change, JSON_OBJECT))
		return refuse(event, "\"historyRecord\" holds no JSON object");
	event->database = database ? database : event->database;
	/* Several tables are listed in one text, and the statement names them too. */
	if (event->table && strchr(event->table, ','))
		event->table = NULL;
	JSON_EACH(table, json_get(change, "tableChanges")) {
		add_table_ids(event, json_get_filled(table, "id"));
		add_table_ids(event, json_get_filled(table, "previousId"));
	}
	return take_ddl(event, json_get_filled(change, "ddl"));
}

static enum event_kind
take_debezium(struct event *event, const struct json *message)
{
	const struct json *source = json_get(message, "source");
	const struct json *before = json_get(message, "before");
	const struct json *after = json_get(message, "after");
	const char *op = json_get_filled(message, "op");

	event->database = either(source, "schema", "db");
	event->table = either(source, "table", "collection");
	if (json_get(message, "historyRecord"))
		return take_schema_change(event, inner(event, json_get(message, "historyRecord")));
	if (!op)
		return take_schema_change(event, message);
	if (text_is_word(op, "m"))
		return EVENT_OTHER;
	if (text_is_word(op, "t"))
		return take_truncation(event);
	if (json_is(before, JSON_OBJECT) && json_is(after, JSON_OBJECT))
		take_row(event, before, NULL);
	return take_row(event, json_is(after, JSON_OBJECT) ? after : before, NULL);
}

/* Thrift's JSON keys a struct by the numbers of its fields. */
static const char *
thrift_text(const struct json *object, const char *field)
{
	return json_get_filled(json_get(object, field), "str");
}

/* A rename shows only in the tables before and after. */
static enum event_kind
take_notification(struct event *event, const struct json *message)
{
	static const char *const tables[] = {"tableObjBeforeJson", "tableObjAfterJson"};

	if (json_get_filled(message, "db"))
		event->database = json_get_filled(message, "db");
	if (either(message, "table", "tableName"))
		event->table = either(message, "table", "tableName");
	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		const struct json *table = inner(event, json_get(message, tables[i]));

		if (thrift_text(table, "1"))
			hints_add_name(
			    event->hints, thrift_text(table, "2"), thrift_text(table, "1"));
	}
	if (!event->database || json_get(message, "functionObjJson"))
		return EVENT_OTHER;
	if (!hints_add_name(event->hints, event->database, event->table))
		return refuse(event, "a notification names no valid table");
	return EVENT_CHANGE;
}

/* A row of NOTIFICATION_LOG, or the metastore client's NotificationEvent. */
static enum event_kind
take_logged_notification(struct event *event, const struct json *row)
{
	const struct json *body = json_get(row, json_get(row, "MESSAGE") ? "MESSAGE" : "message");

	event->database = either(row, "DB_NAME", "dbName");
	event->table = either(row, "TBL_NAME", "tableName");
	const struct json *message = inner(event, body);

	if (!message && !event->database)
		return refuse(event, "a notification has no message that can be read");
	return take_notification(event, message);
}

static bool
has_both(const struct json *message, const char *key, const char *other)
{
	return json_get(message, key) && json_get(message, other);
}

/* Debezium's heartbeats, and the edges of its transactions. */
static bool
is_bookkeeping(const struct json *message)
{
	return (message->len == 1 &&
		   (json_get(message, "ts_ms") || json_get(message, "serverName"))) ||
	    (has_both(message, "status", "id") && json_get(message, "event_count"));
}

static enum event_kind
take_object(struct event *event, const struct json *message)
{
	const char *type = json_get_filled(message, "type");

	event->database = either(message, "database", "__db");
	event->table = either(message, "table", "__table");
	if (json_get(message, "isDdl"))
		return take_canal(event, message);
	if (json_is(json_get(message, "source"), JSON_OBJECT) &&
	    (json_get_filled(message, "op") || json_get(message, "historyRecord")))
		return take_debezium(event, message);
	if (json_get(message, "ddl") || json_get(message, "tableChanges"))
		return take_debezium(event, message);
	if (has_both(message, "__op", "__table"))
		return take_row(event, message, NULL);
	if (json_get(message, "kind"))
		return EVENT_RECORD;
	if (type && json_get(message, "database"))
		return take_maxwell(event, message, type);
	if (json_get(message, "servicePrincipal") || has_both(message, "db", "timestamp"))
		return take_notification(event, message);
	if (either(message, "EVENT_TYPE", "eventType") &&
	    (either(message, "MESSAGE", "message") || either(message, "DB_NAME", "dbName")))
		return take_logged_notification(event, message);
	if (is_bookkeeping(message))
		return EVENT_OTHER;
	return refuse(event, "it is no record, and no event of Canal, Maxwell, Debezium or Hive");
}

enum event_kind
formats_take(struct hints *h, struct arena *arena, const struct json *message, struct error *e)
{
	struct event event = {.hints = h, .arena = arena, .error = e};
	const struct json *payload = json_get(message, "payload");

	if (payload && !json_get(message, "kind"))
		message = payload;
	if (json_is(message, JSON_NULL))
		return EVENT_OTHER;
	if (json_is(message, JSON_OBJECT))
		return take_object(&event, message);
	error_fill(e, E_INPUT, "expected an object, found %s", json_type_name(message->type));
	return EVENT_BAD;
}
