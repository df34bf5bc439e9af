/* Finds what breaks the rules of governance. */
#ifndef CHECK_RULES_H
#define CHECK_RULES_H

#include "check/known.h"
#include "check/rulebook.h"
#include "lineage/propagate_levels.h"
#include "query/crew.h"

struct rules_check {
	struct rulebook book; /* prepared */
	struct known_findings known;
	struct level_order levels;
	enum severity fails_from;
};

/*
 * Writes a batch. Returns E_FINDINGS if a new one is severe enough, else E_PARTIAL if something
 * could not be judged, else 0; or -1, and leaves it unended.
 */
int check_rules(struct rules_check *r, struct crew *crew, struct output *out, struct error *e);

#endif
