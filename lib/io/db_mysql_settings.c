#include "io/db_mysql_settings.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/text.h"
#include "io/option_file.h"

static const char *const keys[SETTING_COUNT] = {"user", "password", "host", "socket", "protocol",
    "plugin-dir", "default-auth", "server-public-key-path", "ssl-ca", "ssl-capath", "ssl-cert",
    "ssl-key", "ssl-crl", "ssl-crlpath", "ssl-cipher", "tls-version"};
static const char *const modes[] = {
    NULL, "DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"};

static int
take_mode(struct db_mysql_settings *s, const char *value, struct error *e)
{
	for (size_t mode = TLS_DISABLED; value && mode < COUNT_OF(modes); mode++) {
		if (db_url_is_key(value, modes[mode])) {
			s->tls = (enum tls_mode)mode;
			return 0;
		}
	}
	error_fill(e, E_USAGE, "ssl-mode cannot be \"%s\"", value ? value : "");
	return error_hint(e, "it is DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY");
}

static bool
is_on(const char *value)
{
	return !value ||
	    !(text_equal(value, "0") || strcasecmp(value, "off") == 0 ||
		strcasecmp(value, "false") == 0);
}

/* Moves past a word such as "skip", and the hyphen or underscore after it. */
static bool
take_prefix(const char **key, const char *word)
{
	size_t len = strlen(word);

	if (strncasecmp(*key, word, len) != 0 || ((*key)[len] != '-' && (*key)[len] != '_'))
		return false;
	*key += len + 1;
	return true;
}

/* MariaDB's own switches. Each overrides an earlier `ssl-mode` that it contradicts. */
static void
take_switch(struct db_mysql_settings *s, const char *key, const char *value)
{
	bool on = is_on(value);

	if (take_prefix(&key, "skip") || take_prefix(&key, "disable"))
		on = !on;
	else
		take_prefix(&key, "enable");
	if (db_url_is_key(key, "ssl-verify-server-cert")) {
		if (on)
			s->tls = TLS_VERIFY_IDENTITY;
		else if (s->tls == TLS_VERIFY_IDENTITY)
			s->tls = TLS_UNSTATED;
	} else if (db_url_is_key(key, "ssl") || db_url_is_key(key, "ssl-enforce")) {
		s->needs_tls = on;
		if (on && s->tls < TLS_REQUIRED)
			s->tls = TLS_UNSTATED;
		else if (!on && db_url_is_key(key, "ssl"))
			s->tls = TLS_DISABLED;
	}
}

static bool
take_text(struct db_mysql_settings *s, size_t first, const char *key, const char *value)
{
	for (size_t i = first; i < SETTING_COUNT; i++) {
		if (db_url_is_key(key, keys[i])) {
			s->texts[i] = value && *value ? value : NULL;
			return true;
		}
	}
	return false;
}

/* Other programs share these groups, so an unknown option is no error. */
static int
take_option(void *context, const char *key, const char *value, struct error *e)
{
	struct db_mysql_settings *s = context;

	take_prefix(&key, "loose");
	if (db_url_is_key(key, "ssl-mode"))
		return take_mode(s, value, e);
	if (db_url_is_key(key, "read-timeout"))
		return db_url_read_timeout(value, &s->read_timeout, e);
	if (db_url_is_key(key, "ssl-fp") || db_url_is_key(key, "ssl-fplist"))
		return error_set(
		    e, E_USAGE, "%s is not supported: verify the server by ssl-ca", key);
	if (db_url_is_key(key, "port") && value)
		s->port = (unsigned)strtoul(value, NULL, 10);
	else if (!take_text(s, 0, key, value))
		take_switch(s, key, value);
	return 0;
}

static int
take_parameter(struct db_mysql_settings *s, const struct db_url_parameter *p, struct error *e)
{
	if (db_url_is_key(p->key, "ssl-mode"))
		return take_mode(s, p->value, e);
	if (take_text(s, SETTING_SERVER_PUBLIC_KEY, p->key, p->value))
		return 0;
	error_fill(e, E_USAGE, "the database address takes no parameter \"%s\"", p->key);
	return error_hint(
	    e, "it takes ssl-mode, ssl-ca, ssl-cert, ssl-key, read-timeout and socket");
}

/* An authority in the address is there to be used, whatever mode a file has given. */
static void
heed_authority(struct db_mysql_settings *s, const struct db_url *url)
{
	for (const struct db_url_parameter *p = url->parameters; p; p = p->next)
		if (s->tls < TLS_VERIFY_CA && p->value && *p->value &&
		    (db_url_is_key(p->key, "ssl-ca") || db_url_is_key(p->key, "ssl-capath")))
			s->tls = TLS_VERIFY_CA;
}

static int
take_address(struct db_mysql_settings *s, const struct db_url *url, struct error *e)
{
	const char *const given[] = {url->user, url->password, url->host, url->socket};

	for (size_t i = 0; i < COUNT_OF(given); i++)
		s->texts[i] = given[i] ? given[i] : s->texts[i];
	s->port = url->port ? url->port : s->port;
	s->read_timeout = url->read_timeout ? url->read_timeout : s->read_timeout;
	heed_authority(s, url);
	for (const struct db_url_parameter *p = url->parameters; p; p = p->next)
		if (take_parameter(s, p, e) < 0)
			return -1;
	const char *host = s->texts[SETTING_HOST];
	const char *protocol = s->texts[SETTING_PROTOCOL];

	/* As in MySQL, "localhost" alone means the socket. */
	s->uses_tcp = !url->socket &&
	    (url->port || (host && !text_equal(host, "localhost")) ||
		(protocol && strcasecmp(protocol, "tcp") == 0));
	if (!s->uses_tcp)
		s->texts[SETTING_HOST] = NULL;
	return 0;
}

/* By the rules of MySQL's client. */
static int
settle_mode(struct db_mysql_settings *s, struct error *e)
{
	bool has_authority = s->texts[SETTING_SSL_CA] || s->texts[SETTING_SSL_CAPATH];

	if (s->tls == TLS_UNSTATED && has_authority)
		s->tls = TLS_VERIFY_CA;
	else if (s->tls == TLS_UNSTATED)
		s->tls = s->needs_tls ? TLS_REQUIRED : TLS_PREFERRED;
	if (s->tls == TLS_PREFERRED && !s->uses_tcp)
		s->tls = TLS_DISABLED;
	if (s->tls >= TLS_VERIFY_CA && !has_authority) {
		error_fill(e, E_USAGE, "ssl-mode %s needs ssl-ca or ssl-capath", modes[s->tls]);
		return error_hint(
		    e, "for the machine's authorities, give ssl-capath=/etc/ssl/certs");
	}
	if (s->tls < TLS_VERIFY_CA) {
		s->texts[SETTING_SSL_CA] = NULL;
		s->texts[SETTING_SSL_CAPATH] = NULL;
	}
	for (size_t i = SETTING_SSL_CA; s->tls == TLS_DISABLED && i < SETTING_COUNT; i++)
		s->texts[i] = NULL;
	return 0;
}

/* The library's own message would not say which file it lacks. */
static int
check_files(const struct db_mysql_settings *s, struct error *e)
{
	for (size_t i = SETTING_SSL_CA; i <= SETTING_SSL_CRLPATH; i++)
		if (s->texts[i] && access(s->texts[i], R_OK) < 0)
			return error_set(
			    e, E_USAGE, "%s \"%s\": %s", keys[i], s->texts[i], strerror(errno));
	return 0;
}

int
db_mysql_settings_read(
    struct arena *arena, const struct db_url *url, struct db_mysql_settings *s, struct error *e)
{
	*s = (struct db_mysql_settings){.read_timeout = DB_DEFAULT_READ_TIMEOUT};
	if (option_files_read(arena, take_option, s, e) < 0 || take_address(s, url, e) < 0 ||
	    settle_mode(s, e) < 0)
		return -1;
	return check_files(s, e);
}
