#include "io/kafka.h"

#include <ctype.h>
#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <unistd.h>

#include "base/library.h"
#include "base/path.h"
#include "base/text.h"
#include "io/input.h"

#define VARIABLE_PREFIX "META_KAFKA_"
#define CONFIG_VARIABLE VARIABLE_PREFIX "CONFIG"

#define FUNCTIONS(X)                        \
	X(rd_kafka_conf_destroy)            \
	X(rd_kafka_conf_new)                \
	X(rd_kafka_conf_set)                \
	X(rd_kafka_conf_set_error_cb)       \
	X(rd_kafka_conf_set_log_cb)         \
	X(rd_kafka_conf_set_opaque)         \
	X(rd_kafka_consume)                 \
	X(rd_kafka_consume_start)           \
	X(rd_kafka_consume_stop)            \
	X(rd_kafka_destroy)                 \
	X(rd_kafka_err2str)                 \
	X(rd_kafka_last_error)              \
	X(rd_kafka_message_destroy)         \
	X(rd_kafka_message_timestamp)       \
	X(rd_kafka_metadata)                \
	X(rd_kafka_metadata_destroy)        \
	X(rd_kafka_new)                     \
	X(rd_kafka_poll)                    \
	X(rd_kafka_query_watermark_offsets) \
	X(rd_kafka_topic_destroy)           \
	X(rd_kafka_topic_new)

static struct {
	FUNCTIONS(LIBRARY_MEMBER)
} client;

enum {
	FIRST_WAIT_MS = 500,
	LONGEST_WAIT_MS = 8000,
	POLL_MS = 500,
	SILENCE_MS = 30000,
	/* Enough for the client to try a broker's other address. */
	OUTAGE_MS = 1500,
};

/* Name and value. The reader depends on the second list, so users' settings do not change it. */
static const char *const defaults[][2] = {
    {"client.id", "metapipe"},
    {"fetch.wait.max.ms", "10"},
    {"check.crcs", "true"},
};
static const char *const fixed[][2] = {
    {"allow.auto.create.topics", "false"},
    {"auto.offset.reset", "error"},
    {"enable.auto.commit", "false"},
    {"auto.commit.enable", "false"},
    {"enable.auto.offset.store", "false"},
    {"enable.partition.eof", "true"},
};

struct kafka {
	rd_kafka_t *handle;
	const char *brokers;
	VEC(struct kafka_topic) topics;
	bool is_down;
	bool is_refused;
	char cause[400]; /* the client's last complaint */

	rd_kafka_topic_t *reading;
	int partition;
	rd_kafka_message_t *message;
	struct arena arena;
};

int
kafka_url_parse(struct arena *arena, const char *text, struct kafka_url *url, struct error *e)
{
	*url = (struct kafka_url){0};
	if (strpbrk(text, "@?")) {
		error_fill(e, E_USAGE, "the address of Kafka takes no login and no settings");
		return error_hint(e, "put them in a file, and name it with --kafka-config");
	}
	char *rest =
	    arena_strdup(arena, text_starts(text, KAFKA_SCHEME) ? strchr(text, '/') + 2 : "");

	url->brokers = strsep(&rest, "/");
	if (!url->brokers[0])
		return error_set(e, E_USAGE, "the address must be like kafka://HOST:PORT");
	for (const char *topic; (topic = strsep(&rest, ",/"));)
		if (topic[0] && !strings_contain(&url->topics, topic))
			VEC_PUSH(&url->topics, topic);
	return 0;
}

/* The library's own message is not shown: it quotes the value. */
static int
set(rd_kafka_conf_t *conf, const char *name, const char *value, struct error *e)
{
	char ignored[256];

	switch (client.rd_kafka_conf_set(conf, name, value, ignored, sizeof ignored)) {
	case RD_KAFKA_CONF_OK:
		return 0;
	case RD_KAFKA_CONF_INVALID:
		error_fill(e, E_USAGE, "librdkafka does not take that value of \"%.80s\"", name);
		break;
	default:
		error_fill(e, E_USAGE, "librdkafka has no setting \"%.80s\"", name);
	}
	return error_hint(
	    e, "\"kcat -X list\" shows its settings, some of which differ from Java's");
}

static int
set_all(rd_kafka_conf_t *conf, const char *const (*settings)[2], size_t count, struct error *e)
{
	for (size_t i = 0; i < count; i++)
		if (set(conf, settings[i][0], settings[i][1], e) < 0)
			return -1;
	return 0;
}

static int
set_from_line(struct kafka *k, rd_kafka_conf_t *conf, const struct input *in, struct error *e)
{
	const char *equals = strchr(in->line, '=');

	if (strchr("#!", in->line[strspn(in->line, " \t")]))
		return 0;
	const char *name = equals ? text_trimmed(&k->arena, in->line, equals) : NULL;

	if (!name || strpbrk(name, " \t:"))
		return error_set(e, E_USAGE, "expected NAME=VALUE");
	return set(conf, name, text_trimmed(&k->arena, equals + 1, in->line + in->len), e);
}

static int
set_from_file(struct kafka *k, rd_kafka_conf_t *conf, const char *path, struct error *e)
{
	struct input in;
	int found = input_open(&in, path, e);

	while (found >= 0 && (found = input_next(&in, e)) > 0)
		if (set_from_line(k, conf, &in, e) < 0)
			found = input_fail(&in, e);
	input_close(&in);
	return found;
}

static int
set_from_variables(struct kafka *k, rd_kafka_conf_t *conf, struct error *e)
{
	for (char **entry = environ; *entry; entry++) {
		const char *equals = strchr(*entry, '=');

		if (!equals || !equals[1] || !text_starts(*entry, VARIABLE_PREFIX) ||
		    text_starts(*entry, CONFIG_VARIABLE "="))
			continue;
		char *name = arena_copy(&k->arena, *entry, (size_t)(equals - *entry));

		for (char *c = name; *c; c++)
			*c = *c == '_' ? '.' : (char)tolower((unsigned char)*c);
		if (set(conf, name + strlen(VARIABLE_PREFIX), equals + 1, e) < 0)
			return error_wrap(e, "$%.*s", (int)(equals - *entry), *entry);
	}
	return 0;
}

static void
note_error(rd_kafka_t *handle, int code, const char *reason, void *context)
{
	struct kafka *k = context;

	(void)handle;
	k->is_refused |= code == RD_KAFKA_RESP_ERR__AUTHENTICATION;
	if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
		k->is_down = true;
	else
		snprintf(k->cause, sizeof k->cause, "%s", reason);
}

static int
make_handle(struct kafka *k, const char *config, struct error *e)
{
	rd_kafka_conf_t *conf = client.rd_kafka_conf_new();
	char reason[400];

	client.rd_kafka_conf_set_log_cb(conf, NULL);
	client.rd_kafka_conf_set_error_cb(conf, note_error);
	client.rd_kafka_conf_set_opaque(conf, k);
	if (set_all(conf, defaults, COUNT_OF(defaults), e) == 0 &&
	    (!config || set_from_file(k, conf, config, e) == 0) &&
	    set_from_variables(k, conf, e) == 0 && set_all(conf, fixed, COUNT_OF(fixed), e) == 0 &&
	    set(conf, "group.id", "", e) == 0 &&
	    set(conf, "bootstrap.servers", k->brokers, e) == 0) {
		k->handle = client.rd_kafka_new(RD_KAFKA_CONSUMER, conf, reason, sizeof reason);
		if (k->handle)
			return 0;
		error_fill(e, E_USAGE, "the settings for Kafka do not work: %s", reason);
	}
	client.rd_kafka_conf_destroy(conf);
	return -1;
}

static bool
is_denial(rd_kafka_resp_err_t code)
{
	return code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
	    code == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED;
}

static int
fail_request(struct kafka *k, rd_kafka_resp_err_t code, struct error *e)
{
	client.rd_kafka_poll(k->handle, 0);
	bool is_denied = k->is_refused || is_denial(code);

	return error_set(e, is_denied ? E_DENIED : E_TRY_AGAIN, "%s " KAFKA_SCHEME "%s: %s",
	    is_denied ? "not permitted by" : "cannot read from", k->brokers,
	    k->cause[0] && !is_denial(code) ? k->cause : client.rd_kafka_err2str(code));
}

static void
add_topic(struct kafka *k, const struct rd_kafka_metadata_topic *listed)
{
	struct kafka_topic *topic = VEC_ADD(&k->topics);

	topic->name = arena_strdup(&k->arena, listed->topic);
	topic->partitions = listed->partition_cnt;
	topic->failure = listed->err ? client.rd_kafka_err2str(listed->err) : NULL;
	topic->is_denied = is_denial(listed->err);
	/* A partition that is being moved has more replicas for a while. */
	for (int i = 0; i < listed->partition_cnt; i++)
		if (i == 0 || listed->partitions[i].replica_cnt < topic->replication)
			topic->replication = listed->partitions[i].replica_cnt;
}

static int
compare_topics(const void *a, const void *b)
{
	return strcmp(((const struct kafka_topic *)a)->name, ((const struct kafka_topic *)b)->name);
}

/* The client would wait out any timeout, so the waits start short, to see an outage early. */
static int
list_topics(struct kafka *k, struct error *e)
{
	const struct rd_kafka_metadata *metadata;
	rd_kafka_resp_err_t code;
	int waited = 0;

	for (int wait = FIRST_WAIT_MS;
	     (code = client.rd_kafka_metadata(k->handle, 1, NULL, &metadata, wait)); wait *= 2) {
		waited += wait;
		client.rd_kafka_poll(k->handle, 0);
		if (k->is_refused || wait >= LONGEST_WAIT_MS ||
		    (k->is_down && waited >= OUTAGE_MS && code == RD_KAFKA_RESP_ERR__TRANSPORT))
			return fail_request(k, code, e);
	}
	for (int i = 0; i < metadata->topic_cnt; i++)
		add_topic(k, &metadata->topics[i]);
	client.rd_kafka_metadata_destroy(metadata);
	VEC_SORT(&k->topics, compare_topics);
	client.rd_kafka_poll(k->handle, 0);
	k->cause[0] = '\0';
	return 0;
}

struct kafka *
kafka_open(const char *brokers, const char *config, struct error *e)
{
	static const char *const names[] = {FUNCTIONS(LIBRARY_NAME) NULL};

	if (library_load("librdkafka.so.1", names, &client, e) < 0)
		return NULL;
	struct kafka *k = mem_alloc(sizeof *k);

	k->brokers = arena_strdup(&k->arena, brokers);
	if (make_handle(k, config ? config : path_variable(CONFIG_VARIABLE), e) == 0 &&
	    list_topics(k, e) == 0)
		return k;
	kafka_close(k);
	return NULL;
}

void
kafka_close(struct kafka *k)
{
	if (!k)
		return;
	kafka_stop(k);
	if (k->handle)
		client.rd_kafka_destroy(k->handle);
	VEC_FREE(&k->topics);
	arena_free(&k->arena);
	free(k);
}

const struct kafka_topic *
kafka_topic_at(const struct kafka *k, size_t index)
{
	return index < k->topics.count ? &k->topics.items[index] : NULL;
}

const struct kafka_topic *
kafka_topic_find(const struct kafka *k, const char *name)
{
	const struct kafka_topic key = {.name = name};

	if (k->topics.count == 0)
		return NULL;
	return bsearch(&key, k->topics.items, k->topics.count, sizeof key, compare_topics);
}

int
kafka_measure(struct kafka *k, struct kafka_range *range, struct error *e)
{
	rd_kafka_resp_err_t code = client.rd_kafka_query_watermark_offsets(
	    k->handle, range->topic, range->partition, &range->next, &range->end, LONGEST_WAIT_MS);

	return code ? fail_request(k, code, e) : 0;
}

static int
start(struct kafka *k, const struct kafka_range *range, struct error *e)
{
	k->reading = client.rd_kafka_topic_new(k->handle, range->topic, NULL);
	k->partition = range->partition;
	if (k->reading && client.rd_kafka_consume_start(k->reading, k->partition, range->next) == 0)
		return 0;
	return fail_request(k, client.rd_kafka_last_error(), e);
}

static void
drop_message(struct kafka *k)
{
	if (k->message)
		client.rd_kafka_message_destroy(k->message);
	k->message = NULL;
}

static int
wait_for_message(struct kafka *k, struct error *e)
{
	k->is_down = false;
	for (int waited = 0; waited < (k->is_down ? LONGEST_WAIT_MS : SILENCE_MS);
	     waited += POLL_MS) {
		k->message = client.rd_kafka_consume(k->reading, k->partition, POLL_MS);
		if (k->message)
			return 0;
		client.rd_kafka_poll(k->handle, 0);
	}
	return fail_request(k, RD_KAFKA_RESP_ERR__TIMED_OUT, e);
}

int
kafka_read(
    struct kafka *k, struct kafka_range *range, struct kafka_message *message, struct error *e)
{
	drop_message(k);
	if (range->next >= range->end)
		return 0;
	if ((!k->reading && start(k, range, e) < 0) || wait_for_message(k, e) < 0)
		return -1;
	const rd_kafka_message_t *got = k->message;

	if (got->err && got->err != RD_KAFKA_RESP_ERR__PARTITION_EOF)
		return fail_request(k, got->err, e);
	/* Transactions and compaction leave offsets that hold no message. */
	if (got->err || got->offset >= range->end) {
		range->next = got->offset < range->end ? got->offset : range->end;
		return 0;
	}
	int64_t milliseconds = client.rd_kafka_message_timestamp(got, NULL);
	bool has_time = milliseconds > 0 && milliseconds < INT64_MAX / 1000;

	*message = (struct kafka_message){
	    got->offset, has_time ? milliseconds * 1000 : 0, got->payload, got->len};
	range->next = got->offset + 1;
	return 1;
}

void
kafka_stop(struct kafka *k)
{
	drop_message(k);
	if (!k->reading)
		return;
	client.rd_kafka_consume_stop(k->reading, k->partition);
	client.rd_kafka_topic_destroy(k->reading);
	k->reading = NULL;
}
