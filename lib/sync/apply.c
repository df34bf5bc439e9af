#include "sync/apply.h"

#include "base/progress.h"
#include "sync/merge.h"
#include "sync/plan_steps.h"

/* `changes` holds a sum for each writer, which stays 0 if it changes nothing. */
static void
note_change(const struct plan *p, uint64_t *changes, const char *writer, uint64_t hash)
{
	changes[keyset_find_text(&p->unit->writers, writer)] += hash >> 32 | 1;
}

static int
write_facts(struct plan *p, struct revision *revision, uint64_t *changes, struct error *e)
{
	struct plan_reader r = {.plan = p};
	int found;

	progress_stage("writing the store", PROGRESS_TIME);
	while ((found = plan_next_write(&r, e)) > 0) {
		if (r.entry->old_row)
			revision_close_row(revision, (enum revision_table)fact_table_of(&r.fact),
			    r.entry->old_row);
		note_change(p, changes, r.fact.writer, r.fact.digest.hash);
		progress_share(r.ordinal, p->entries.count);
		if ((found = revision_add_fact(revision, &r.fact, &r.ends, e)) < 0)
			break;
	}
	plan_reader_close(&r);
	return found;
}

static void
remove_facts(struct plan *p, struct revision *r, uint64_t *changes)
{
	VEC_EACH(removal, &p->removals) {
		revision_close_row(
		    r, removal->is_relation ? TABLE_RELATION : TABLE_ASPECT, removal->row);
		changes[removal->writer]++;
		for (size_t i = 0; i < COUNT_OF(removal->ends); i++)
			if (removal->ends[i])
				plan_member(p, p->entities.all.items[removal->ends[i] - 1])
				    ->loses_fact = true;
	}
}

static int
advance_stamps(const struct plan *p, struct revision *r, const struct stamps *stamps,
    uint64_t *changes, struct error *e)
{
	const struct keyset *writers = &p->unit->writers;

	VEC_EACH(rename, &p->renames)
		note_change(p, changes, rename->writer, hash_bytes(rename->to, strlen(rename->to)));
	for (uint32_t i = 0; i < keyset_count(writers); i++)
		if (changes[i] &&
		    stamps_advance(stamps, r, keyset_key(writers, i), changes[i], e) < 0)
			return -1;
	return 0;
}

/* Whether only the facts that are left can tell if the entity lives. */
static bool
is_in_doubt(struct plan *p, const struct entity *entity)
{
	const struct member *member = plan_member(p, entity);

	return member->loses_fact && !member->mentions && !plan_is_described(p, entity) &&
	    !plan_is_covered(p, entity);
}

static int
count_mentions(struct plan *p, enum fact_table table, enum fact_key key, struct error *e)
{
	id_list ids = {0};
	struct fact_scan scan = {.entities = &p->entities, .table = table, .key = key, .ids = &ids};
	int found;

	VEC_EACH(entity, &p->entities.all)
		if (is_in_doubt(p, *entity))
			VEC_PUSH(&ids, (*entity)->id);
	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			if (fact_is_derived_for_part(&p->sources, &stored->fact))
				continue;
			plan_member(p, stored->ends.subject)->mentions++;
			plan_member(p, stored->ends.anchor)->mentions++;
			if (stored->ends.dst)
				plan_member(p, stored->ends.dst)->mentions++;
		}
	}
	fact_scan_close(&scan);
	VEC_FREE(&ids);
	return found;
}

static unsigned
new_flags(struct plan *p, const struct entity *entity)
{
	unsigned flags = entity->flags & (ENTITY_WAS_DESCRIBED | ENTITY_SUPPRESSES);

	if (!plan_member(p, entity)->mentions)
		flags |= entity->flags & ENTITY_PRUNED;
	if (plan_member(p, entity)->suppresses)
		flags |= ENTITY_SUPPRESSES;
	if (plan_is_described(p, entity))
		flags |= ENTITY_LIVE | ENTITY_DESCRIBED | ENTITY_WAS_DESCRIBED;
	if (plan_is_covered(p, entity))
		return flags | ENTITY_COVERED;
	const struct member *member = plan_member(p, entity);

	if (member->mentions || (entity_is_live(entity) && !member->loses_fact))
		flags |= ENTITY_LIVE;
	return flags;
}

static int
settle_entity(struct plan *p, struct revision *r, struct entity *entity, struct error *e)
{
	unsigned flags = new_flags(p, entity);
	const struct member *member = plan_member(p, entity);
	uint64_t identity = member->identity ? member->identity : entity->identity;
	bool differs = member->is_renamed || flags != entity->flags || identity != entity->identity;

	if (member->merged_into) {
		entity->name = "";
		entity->flags = 0;
		return revision_put_entity(r, entity, e);
	}
	if (entity->row ? !differs : !member->mentions)
		return 0;
	entity->flags = flags;
	entity->identity = identity;
	return revision_put_entity(r, entity, e);
}

static int
settle_entities(struct plan *p, struct revision *r, struct error *e)
{
	if (revision_flush(r, e) < 0 || merge_stand_ins(p, r, e) < 0 ||
	    count_mentions(p, FACT_ASPECTS, FACTS_BY_SUBJECT, e) < 0 ||
	    count_mentions(p, FACT_RELATIONS, FACTS_BY_ANCHOR, e) < 0 ||
	    count_mentions(p, FACT_RELATIONS, FACTS_BY_SUBJECT, e) < 0 ||
	    count_mentions(p, FACT_RELATIONS, FACTS_BY_DST, e) < 0)
		return -1;
	VEC_EACH(entity, &p->entities.all)
		if (settle_entity(p, r, *entity, e) < 0)
			return -1;
	return 0;
}

int
plan_apply(struct plan *p, struct revision *r, const struct stamps *stamps, struct error *e)
{
	uint64_t *changes = mem_alloc(keyset_count(&p->unit->writers) * sizeof *changes);
	int result = write_facts(p, r, changes, e);

	remove_facts(p, r, changes);
	if (result == 0)
		result = advance_stamps(p, r, stamps, changes, e);
	free(changes);
	if (result < 0 || settle_entities(p, r, e) < 0)
		return -1;
	return coverage_write(&p->coverage, r, e);
}
