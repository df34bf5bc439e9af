/*
 * How to reach a MySQL server, from its address and the option files. The client library is not
 * left to read these: MariaDB's passes over `ssl-mode`, and lets a file win over the address.
 */
#ifndef IO_DB_MYSQL_SETTINGS_H
#define IO_DB_MYSQL_SETTINGS_H

#include "io/db_url.h"

/* MySQL's `ssl-mode`. Each asks for more than the one before. */
enum tls_mode {
	TLS_UNSTATED,
	TLS_DISABLED,
	TLS_PREFERRED,
	TLS_REQUIRED,
	TLS_VERIFY_CA,
	TLS_VERIFY_IDENTITY,
};

enum db_mysql_text {
	SETTING_USER,
	SETTING_PASSWORD,
	SETTING_HOST,
	SETTING_SOCKET,
	SETTING_PROTOCOL,
	SETTING_PLUGIN_DIR,
	SETTING_DEFAULT_AUTH,
	/* An address too may give those from here on. */
	SETTING_SERVER_PUBLIC_KEY,
	SETTING_SSL_CA,
	SETTING_SSL_CAPATH,
	SETTING_SSL_CERT,
	SETTING_SSL_KEY,
	SETTING_SSL_CRL,
	SETTING_SSL_CRLPATH,
	SETTING_SSL_CIPHER,
	SETTING_TLS_VERSION,
	SETTING_COUNT,
};

struct db_mysql_settings {
	const char *texts[SETTING_COUNT]; /* NULL where none is given */
	unsigned port;
	unsigned read_timeout;
	bool uses_tcp;
	bool needs_tls; /* by MariaDB's switch `ssl`, which counts where no mode is stated */
	/* With TLS_DISABLED, none of its texts is set; below TLS_VERIFY_CA, no authority. */
	enum tls_mode tls;
};

int db_mysql_settings_read(
    struct arena *arena, const struct db_url *url, struct db_mysql_settings *s, struct error *e);

#endif
