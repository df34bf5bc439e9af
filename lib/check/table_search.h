/*
 * Finds the names of tables in text that cannot be parsed. It errs towards finding: a name in a
 * comment counts, and so does one whose database is a variable.
 */
#ifndef CHECK_TABLE_SEARCH_H
#define CHECK_TABLE_SEARCH_H

#include "store/entities.h"

/* All zeroes seeks nothing. */
struct table_search {
	bool takes_starts;   /* a name counts if a variable may end it: for a few tables only */
	struct keyset words; /* the first of each name */
	VEC(uint32_t) firsts;
	VEC(struct sought {
		int64_t id;
		const char *db; /* in lower case, as is the name */
		const char *name;
		uint32_t next; /* another with the same first word, plus one */
	})
	tables;
	struct buf text;
	struct arena arena;
};

/* `id` is any number to know the table by. A root that is no table's is passed over. */
void table_search_add(struct table_search *s, const char *root, int64_t id);
/* Appends a table's id for each time that the text names it. */
void table_search_run(struct table_search *s, const char *sql, size_t sql_len, id_list *found);
void table_search_free(struct table_search *s);

#endif
