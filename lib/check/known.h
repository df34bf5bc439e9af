/* The findings of an earlier run, which are not to fail this one. */
#ifndef CHECK_KNOWN_H
#define CHECK_KNOWN_H

#include "base/arena.h"
#include "base/error.h"
#include "base/keyset.h"

/* All zeroes is empty. */
struct known_findings {
	/* A code, a URN, and one of what is related, or "", or "*" for a finding that lists none.
	 */
	struct keyset keys;
};

int known_findings_read(struct known_findings *k, const char *path, struct error *e);
/* Whether one has that code and URN, and all that is related. */
bool known_findings_have(const struct known_findings *k, struct arena *scratch, const char *code,
    const char *urn, const strings *related);
void known_findings_free(struct known_findings *k);

#endif
