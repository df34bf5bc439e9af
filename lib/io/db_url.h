/* The address of a database: SCHEME://[USER[:PASSWORD]@]HOST[:PORT]/DATABASE[?KEY=VALUE&...]. */
#ifndef IO_DB_URL_H
#define IO_DB_URL_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/error.h"

/* Seconds for which a server may be silent in mid-statement, or take nothing that is sent. */
#define DB_DEFAULT_READ_TIMEOUT 900
#define DB_SHORTEST_READ_TIMEOUT 2
#define DB_LONGEST_READ_TIMEOUT (7 * 24 * 60 * 60)

struct db_url_parameter {
	const char *key;
	const char *value;
	const struct db_url_parameter *next;
};

/* What the address leaves out is NULL or 0. */
struct db_url {
	const char *user;
	const char *password;
	const char *host;
	unsigned port;
	const char *database;
	const char *socket;
	unsigned read_timeout;
	const struct db_url_parameter *parameters; /* the others, in their order */
	const char *shown; /* the address without its password, for messages */
};

/* `postgresql` is `postgres` too, and SQLAlchemy's driver, as in `mysql+pymysql`, is ignored. */
bool db_url_has_scheme(const char *text, const char *scheme);
/* Percent-escapes are decoded. A message never quotes the text, which may hold a password. */
int db_url_parse(
    struct arena *arena, const char *text, const char *scheme, struct db_url *url, struct error *e);
/* The same, but the database may be left out. */
int db_url_parse_server(
    struct arena *arena, const char *text, const char *scheme, struct db_url *url, struct error *e);

/* Whether two keys are the same but for case, - and _: `ssl-mode` is JDBC's `sslMode`. */
bool db_url_is_key(const char *typed, const char *key);
/* Reads the value of `read-timeout`, which may be NULL. */
int db_url_read_timeout(const char *value, unsigned *seconds, struct error *e);
/* Fills e for a server that has passed that time. Gives -1. */
int db_url_fail_silent(unsigned seconds, struct error *e);

#endif
