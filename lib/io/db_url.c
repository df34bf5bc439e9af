#include "io/db_url.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

/* A % that starts no escape stands for itself, as it does in many passwords. */
static const char *
decode(struct arena *arena, const char *start, const char *end)
{
	struct buf decoded = {0};
	size_t len = (size_t)(end - start);

	if (len == 0)
		return NULL;
	const char *text = text_add_percent_decoded(&decoded, start, len)
	    ? arena_strdup(arena, buf_text(&decoded))
	    : arena_copy(arena, start, len);

	buf_free(&decoded);
	return text;
}

/* Returns what follows the login. */
static const char *
parse_login(struct arena *arena, const char *text, struct db_url *url)
{
	const char *at = strrchr(text, '@');

	if (!at)
		return text;
	const char *colon = memchr(text, ':', (size_t)(at - text));

	url->user = decode(arena, text, colon ? colon : at);
	if (colon)
		url->password = decode(arena, colon + 1, at);
	return at + 1;
}

/* Returns what follows the host and port, or NULL. */
static const char *
parse_host(struct arena *arena, const char *text, struct db_url *url)
{
	bool bracketed = *text == '[';
	const char *end = text + strcspn(text, bracketed ? "]" : ":/?");

	if (bracketed && !*end)
		return NULL;
	url->host = decode(arena, text + bracketed, end);
	end += bracketed;
	if (*end != ':')
		return end;
	char *rest;
	long port = strtol(end + 1, &rest, 10);

	url->port = (unsigned)port;
	return port > 0 && port <= UINT16_MAX ? rest : NULL;
}

static int
fail(const char *cause, const char *scheme, struct error *e)
{
	error_fill(e, E_USAGE, "the database address %s", cause);
	return error_hint(e, "write it as %s://USER@HOST:PORT/DATABASE", scheme);
}

bool
db_url_has_scheme(const char *text, const char *scheme)
{
	if (!text_starts(text, scheme))
		return false;
	text += strlen(scheme);
	if (text_equal(scheme, "postgres") && text_starts(text, "ql"))
		text += strlen("ql");
	if (*text == '+')
		text += 1 + strspn(text + 1, "abcdefghijklmnopqrstuvwxyz0123456789_");
	return text_starts(text, "://");
}

bool
db_url_is_key(const char *typed, const char *key)
{
	for (;; typed++, key++) {
		typed += strspn(typed, "-_");
		key += strspn(key, "-_");
		if (tolower((unsigned char)*typed) != tolower((unsigned char)*key))
			return false;
		if (!*key)
			return true;
	}
}

int
db_url_read_timeout(const char *value, unsigned *seconds, struct error *e)
{
	char *end;
	long number = strtol(value ? value : "", &end, 10);

	if (*end || number < DB_SHORTEST_READ_TIMEOUT || number > (long)DB_LONGEST_READ_TIMEOUT)
		return error_set(e, E_USAGE, "read-timeout must be from %d to %d seconds",
		    DB_SHORTEST_READ_TIMEOUT, DB_LONGEST_READ_TIMEOUT);
	*seconds = (unsigned)number;
	return 0;
}

int
db_url_fail_silent(unsigned seconds, struct error *e)
{
	error_fill(e, E_TRY_AGAIN, "the server has been silent for %u seconds", seconds);
	return error_hint(e, "if it is only slow, add ?read-timeout=SECONDS to its address");
}

/* `query` is at the ? or at the end. */
static int
parse_parameters(
    struct arena *arena, const char *query, const char *scheme, struct db_url *url, struct error *e)
{
	const struct db_url_parameter **last = &url->parameters;

	while (*query) {
		const char *end = strchrnul(query + 1, '&');
		const char *equals = memchr(query, '=', (size_t)(end - query));

		if (!equals || equals == query + 1)
			return fail("has a parameter that is not KEY=VALUE", scheme, e);
		struct db_url_parameter *p = arena_alloc(arena, sizeof *p);

		p->key = decode(arena, query + 1, equals);
		p->value = decode(arena, equals + 1, end);
		query = end;
		if (text_equal(p->key, "socket")) {
			url->socket = p->value;
		} else if (!db_url_is_key(p->key, "read-timeout")) {
			*last = p;
			last = &p->next;
		} else if (db_url_read_timeout(p->value, &url->read_timeout, e) < 0) {
			return -1;
		}
	}
	return 0;
}

int
db_url_parse_server(
    struct arena *arena, const char *text, const char *scheme, struct db_url *url, struct error *e)
{
	*url = (struct db_url){0};
	if (!db_url_has_scheme(text, scheme))
		return fail("has another scheme, or none", scheme, e);
	const char *place = parse_login(arena, strstr(text, "://") + strlen("://"), url);
	const char *path = parse_host(arena, place, url);

	if (!path || (*path && !strchr("/?", *path)))
		return fail("has a malformed host or port", scheme, e);
	const char *query = strchrnul(path, '?');

	if (*path == '/')
		url->database = decode(arena, path + 1, query);
	if (*query && !text_equal(scheme, "postgres") && !text_equal(scheme, "mysql"))
		return fail("takes no parameter", scheme, e);
	if (parse_parameters(arena, query, scheme, url, e) < 0)
		return -1;
	url->shown = arena_printf(arena, "%s://%s%s%.*s", scheme, url->user ? url->user : "",
	    url->user ? "@" : "", (int)(query - place), place);
	return 0;
}

int
db_url_parse(
    struct arena *arena, const char *text, const char *scheme, struct db_url *url, struct error *e)
{
	if (db_url_parse_server(arena, text, scheme, url, e) < 0)
		return -1;
	return url->database ? 0 : fail("names no database", scheme, e);
}
