/* Pulls MySQL, MariaDB and the servers that speak their protocol. */
#ifndef SOURCE_DATABASE_MYSQL_H
#define SOURCE_DATABASE_MYSQL_H

#include "source/connector.h"

extern const struct connector mysql_connector;

#endif
