#include "io/db_mysql_options.h"

#include "base/library.h"
#include "base/mem.h"

#define FUNCTIONS(X)                    \
	X(mysql_client_register_plugin) \
	X(mysql_get_client_version)     \
	X(mysql_options)

static struct {
	FUNCTIONS(LIBRARY_MEMBER)
} client;

#ifdef MARIADB_PACKAGE_VERSION_ID

#include <mysql/plugin_auth.h>

/* As <mysql/client_plugin.h> has it, which includes a header that Debian does not ship. */
struct login_plugin {
	struct st_mysql_client_plugin head;
	int (*log_in)(MYSQL_PLUGIN_VIO *channel, MYSQL *handle);
};

enum {
	LOGIN_PLUGIN_TYPE = 2,
	LOGIN_PLUGIN_VERSION = 0x0100,
};

/* From this version on, the library checks the authority only together with the name. */
enum {
	CHECKS_BOTH_OR_NONE = 30400
};

/*
 * MariaDB's library insists on TLS only if it is also to verify the server's name. So it starts
 * with that, and this plug-in, which runs on the server's greeting, drops the name if TLS is on
 * offer. It answers with no password, and the server then asks for the account's own method.
 */
static int
waive_name(MYSQL_PLUGIN_VIO *channel, MYSQL *handle)
{
	const my_bool no = 0;

	if (handle->server_capabilities & CLIENT_SSL)
		client.mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &no);
	return channel->write_packet(channel, NULL, 0) ? CR_ERROR : CR_OK;
}

static void
use_waiver(MYSQL *handle)
{
	static struct login_plugin plugin = {
	    .head = {.type = LOGIN_PLUGIN_TYPE,
		.interface_version = LOGIN_PLUGIN_VERSION,
		.name = "metapipe_tls_first"},
	    .log_in = waive_name,
	};
	static bool is_registered;

	if (!is_registered)
		is_registered = client.mysql_client_register_plugin(handle, &plugin.head);
	if (is_registered)
		client.mysql_options(handle, MYSQL_DEFAULT_AUTH, plugin.head.name);
}

static void
set_mode(MYSQL *handle, enum tls_mode mode)
{
	const my_bool tries = (my_bool)(mode >= TLS_PREFERRED);
	const my_bool verifies = (my_bool)(mode >= TLS_REQUIRED);

	client.mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &tries);
	client.mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
	if (mode == TLS_REQUIRED ||
	    (mode == TLS_VERIFY_CA && client.mysql_get_client_version() < CHECKS_BOTH_OR_NONE))
		use_waiver(handle);
}

#else

static void
set_mode(MYSQL *handle, enum tls_mode mode)
{
	static const unsigned modes[] = {SSL_MODE_PREFERRED, SSL_MODE_DISABLED, SSL_MODE_PREFERRED,
	    SSL_MODE_REQUIRED, SSL_MODE_VERIFY_CA, SSL_MODE_VERIFY_IDENTITY};

	client.mysql_options(handle, MYSQL_OPT_SSL_MODE, &modes[mode]);
}

#endif

int
db_mysql_set_options(MYSQL *handle, const struct db_mysql_settings *s, struct error *e)
{
	static const char *const names[] = {FUNCTIONS(LIBRARY_NAME) NULL};
	/* In the order of the settings, from SETTING_PLUGIN_DIR. */
	static const enum mysql_option texts[] = {MYSQL_PLUGIN_DIR, MYSQL_DEFAULT_AUTH,
	    MYSQL_SERVER_PUBLIC_KEY, MYSQL_OPT_SSL_CA, MYSQL_OPT_SSL_CAPATH, MYSQL_OPT_SSL_CERT,
	    MYSQL_OPT_SSL_KEY, MYSQL_OPT_SSL_CRL, MYSQL_OPT_SSL_CRLPATH, MYSQL_OPT_SSL_CIPHER,
	    MYSQL_OPT_TLS_VERSION};
	const unsigned seconds = DB_MYSQL_CONNECT_SECONDS;
	const unsigned never = 0;
	const unsigned protocol = s->uses_tcp ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;

	if (library_load(MYSQL_LIBRARY, names, &client, e) < 0)
		return -1;
	client.mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
	client.mysql_options(handle, MYSQL_OPT_READ_TIMEOUT, &s->read_timeout);
	client.mysql_options(handle, MYSQL_OPT_WRITE_TIMEOUT, &s->read_timeout);
	client.mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &never);
	client.mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (s->texts[SETTING_PLUGIN_DIR + i])
			client.mysql_options(handle, texts[i], s->texts[SETTING_PLUGIN_DIR + i]);
	set_mode(handle, s->tls);
	return 0;
}
