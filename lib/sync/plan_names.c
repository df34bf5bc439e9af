/* Which entity each name in a unit stands for. */
#include "base/text.h"
#include "store/tiers.h"
#include "sync/plan_steps.h"

static struct naming *
note_name(struct plan *p, const char *root, bool is_written)
{
	uint32_t number = keyset_add_text(&p->names, root);

	if (number == p->namings.count)
		(void)VEC_ADD(&p->namings);
	p->namings.items[number].is_written |= is_written;
	return &p->namings.items[number];
}

static void
note_fact(struct plan *p, const struct fact *fact)
{
	bool is_written = fact->op != OP_DELETE;
	struct naming *subject = note_name(p, fact->subject.root, is_written);

	if (fact_is_own_aspect(fact)) {
		subject->is_own = true;
		subject->is_described |= is_written;
		subject->drops_properties |= !is_written && text_equal(fact->label, "properties");
		if (fact->digest.identity && is_written)
			subject->identity = fact->digest.identity;
	}
	if (is_written && !fact_is_relation(fact) && text_equal(fact->label, RUN_ASPECT))
		subject->run_hash = fact->digest.hash;
	if (fact->dst.root)
		note_name(p, fact->dst.root, is_written);
	if (fact->builder)
		note_name(p, fact->builder, is_written);
}

static int
note_names(struct plan *p, struct error *e)
{
	struct plan_reader r = {.plan = p};
	int found;

	while ((found = plan_read(&r, e)) > 0)
		note_fact(p, &r.fact);
	plan_reader_close(&r);
	VEC_EACH(item, &p->unit->scopes)
		if ((*item)->scope.under.root)
			note_name(p, (*item)->scope.under.root, false);
	VEC_EACH(rename, &p->unit->renames) {
		rename->from =
		    sources_spell(&p->sources, &p->arena, name_of_root(rename->from)).root;
		rename->to = sources_spell(&p->sources, &p->arena, name_of_root(rename->to)).root;
		note_name(p, rename->from, false);
		note_name(p, rename->to, false);
	}
	return found;
}

/* A scheduler may list a run for longer than the store keeps it. One that ran again comes back. */
static bool
stays_pruned(const struct entity *entity, const struct naming *naming)
{
	return entity && entity->flags & ENTITY_PRUNED && entity->identity == naming->run_hash;
}

/* Other writers' facts follow a rename, whereas an entity's own source means the name itself. */
static struct entity *
choose_entity(struct plan *p, uint32_t number)
{
	const struct naming *naming = &p->namings.items[number];
	const struct name_use *use = &p->uses[number];

	if (stays_pruned(use->holder, naming))
		return NULL;
	if (use->holder)
		return use->holder;
	if (use->former && !naming->is_own)
		return use->former;
	if (!naming->is_written)
		return NULL;
	return entities_add(
	    &p->entities, ++p->entities.store->last_row, keyset_key(&p->names, number));
}

int
plan_resolve_names(struct plan *p, struct error *e)
{
	if (note_names(p, e) < 0)
		return -1;
	p->uses = mem_alloc(p->namings.count * sizeof *p->uses);
	if (entities_look_up(&p->entities, &p->names, p->uses, e) < 0 || plan_renames(p, e) < 0)
		return -1;
	for (uint32_t i = 0; i < p->namings.count; i++)
		p->namings.items[i].entity = choose_entity(p, i);
	return 0;
}
