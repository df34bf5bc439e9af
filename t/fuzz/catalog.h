/* The small catalog of catalog.ndjson, for the targets that need one. */
#ifndef T_FUZZ_CATALOG_H
#define T_FUZZ_CATALOG_H

#include "query/catalog.h"

/* The same one each time. Its indexes lie in a folder that goes when the process ends. */
struct catalog *fuzz_catalog(void);
/* Makes the bytes its "graph" or "search" index. */
void fuzz_put_index(const char *index, const char *bytes, size_t size);

/* The input of an index's target is a row of these, each of which changes a byte of a sound one. */
struct fuzz_edit {
	uint8_t section;
	uint8_t offset[2];
	uint8_t byte;
};

/* The sections are those between each two of `count + 1` starts. */
void fuzz_edit_index(char *bytes, const size_t *starts, size_t count, const char *data, size_t len);

#endif
