/* Runs and partitions outnumber all else many times, so indexes keep their aspects apart. */
#ifndef STORE_TIERS_H
#define STORE_TIERS_H

#include "store/facts.h"

/* Stores hold these numbers, and a sum of them is a set. */
enum tier {
	TIER_ASSETS = 1,     /* all other aspects, and every relation */
	TIER_RUNS = 2,       /* the aspect RUN_ASPECT */
	TIER_PARTITIONS = 4, /* any other aspect of a partition */
	ALL_TIERS = 7,
};

/* As the `but_label` of a scan, it spares the reading of that tier. */
#define RUN_ASPECT "run"
/*
 * As the `part_prefix` of a scan, it leaves out TIER_PARTITIONS and no more if the scan is of
 * FACTS_ALL, and else all aspects of partitions.
 */
#define BUT_PARTITIONS "!" NAME_PARTITION

enum tier fact_tier(const struct fact *fact);
/* The set in which the scan can find anything. */
unsigned tiers_of_scan(const struct fact_scan *scan);
/* Appends " AND" and the condition that an aspect is in the set, which must not be empty. */
void tiers_add_condition(struct statement *statement, unsigned tiers);

#endif
