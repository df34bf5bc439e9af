/* Hands settings to the client library, in which MariaDB's and Oracle's differ. */
#ifndef IO_DB_MYSQL_OPTIONS_H
#define IO_DB_MYSQL_OPTIONS_H

#include <mysql.h>

#include "io/db_mysql_settings.h"

#define DB_MYSQL_CONNECT_SECONDS 10

/* From TLS_REQUIRED on, the handle then gives no login to a server that offers no TLS. */
int db_mysql_set_options(MYSQL *handle, const struct db_mysql_settings *s, struct error *e);

#endif
