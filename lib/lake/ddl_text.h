/* Users' text within statements for Spark and Hive, spelt so that it stays text. */
#ifndef LAKE_DDL_TEXT_H
#define LAKE_DDL_TEXT_H

#include "lake/type.h"

enum ddl_dialect {
	DDL_SPARK,
	DDL_HIVE,
};

void ddl_add_string(struct buf *out, const char *text);
/* Appends the word COMMENT and the text, cut to the `most` UTF-16 units that a metastore keeps. */
void ddl_add_comment(struct buf *out, const char *text, size_t most);
/* The name with _ for each character that no quoting keeps from a client or a metastore. */
const char *ddl_column_name(struct arena *arena, const char *name);
/* The name as a metastore takes one for a table or a database: a-z, 0-9 and _. */
const char *ddl_table_name(struct arena *arena, const char *name);
/* Fails for a type that the dialect lacks. Clears *is_hives if a table of Hive cannot have it. */
int ddl_add_type(struct buf *out, const struct lake_type *type, enum ddl_dialect dialect,
    bool *is_hives, struct error *e);

#endif
