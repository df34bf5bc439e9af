/* Pulls one database of a PostgreSQL server. */
#ifndef SOURCE_DATABASE_POSTGRES_H
#define SOURCE_DATABASE_POSTGRES_H

#include "source/connector.h"

extern const struct connector postgres_connector;

#endif
