#include "store/tiers.h"

#include "base/text.h"

enum tier
fact_tier(const struct fact *fact)
{
	if (fact_is_relation(fact))
		return TIER_ASSETS;
	if (text_equal(fact->label, RUN_ASPECT))
		return TIER_RUNS;
	return text_starts(fact->subject.part, NAME_PARTITION) ? TIER_PARTITIONS : TIER_ASSETS;
}

unsigned
tiers_of_scan(const struct fact_scan *scan)
{
	const char *part = scan->part ? scan->part : scan->part_prefix;
	unsigned tiers = ALL_TIERS;

	if (scan->table == FACT_RELATIONS)
		return TIER_ASSETS;
	if (scan->label)
		tiers &= text_equal(scan->label, RUN_ASPECT) ? TIER_RUNS : ~TIER_RUNS;
	if (scan->but_label && text_equal(scan->but_label, RUN_ASPECT))
		tiers &= ~TIER_RUNS;
	if (scan->part || (part && part[0]))
		tiers &= text_starts(part, NAME_PARTITION) ? ~TIER_ASSETS : ~TIER_PARTITIONS;
	return tiers;
}

void
tiers_add_condition(struct statement *statement, unsigned tiers)
{
	const char *before = " AND tier IN (";

	for (unsigned tier = 1; tier <= tiers; tier *= 2) {
		if (!(tiers & tier))
			continue;
		buf_printf(&statement->sql, "%s%u", before, tier);
		before = ",";
	}
	buf_add_char(&statement->sql, ')');
}
