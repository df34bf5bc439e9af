#include "source/runtime/journal.h"

#include "base/secret.h"
#include "base/text.h"
#include "io/json_write.h"
#include "source/sql/glance.h"

uint32_t
journal_subject(struct journal *j, const void *name, size_t len)
{
	uint32_t number = keyset_add(&j->subject_names, name, len);

	if (number == j->subjects.count)
		VEC_PUSH(&j->subjects, (struct subject){0});
	return number;
}

uint32_t
journal_named(struct journal *j, const char *root)
{
	uint32_t number = journal_subject(j, root, strlen(root));

	if (!j->subjects.items[number].root)
		j->subjects.items[number].root = arena_strdup(&j->arena, root);
	return number;
}

uint32_t
journal_text(struct journal *j, const char *text)
{
	if (keyset_count(&j->texts) == 0)
		keyset_add_text(&j->texts, "");
	return text ? keyset_add_text(&j->texts, text) : 0;
}

/* At one time the bytes decide, so that the order of events cannot. */
void
subject_claim(struct subject *s, enum claim_slot slot, int64_t time, const char *json)
{
	struct claim *claim = &s->claims[slot];
	int order = claim->json ? strcmp(json, claim->json) : 1;

	if (claim->json && (time < claim->time || (time == claim->time && order < 0)))
		return;
	claim->time = time;
	if (order == 0)
		return;
	free(claim->json);
	claim->json = mem_strdup(json);
}

void
subject_claim_text(struct subject *s, enum claim_slot slot, int64_t time, const char *text)
{
	struct buf masked = {0};
	struct buf json = {0};

	if (!text || !text[0])
		return;
	secret_mask(&masked, text, strlen(text));
	json_put_text(&json, NULL, buf_text(&masked));
	subject_claim(s, slot, time, buf_text(&json));
	buf_free(&masked);
	buf_free(&json);
}

void
subject_forget(struct subject *s, enum claim_slot slot)
{
	free(s->claims[slot].json);
	s->claims[slot] = (struct claim){0};
}

const char *
journal_mask_sql(struct arena *arena, const char *sql)
{
	struct buf masked = {0};

	glance_mask(&masked, sql);
	sql = arena_strdup(arena, buf_text(&masked));
	buf_free(&masked);
	return sql;
}

const char *
journal_run_root(struct arena *arena, const char *job, const char *id, struct error *e)
{
	struct buf text = {0};
	struct name name;

	buf_printf(&text, "run%s.", strchr(job, ':'));
	urn_add_part(&text, id);
	int result = name_parse(arena, arena_strdup(arena, buf_text(&text)), &name, e);

	buf_free(&text);
	return result < 0 ? NULL : name.root;
}

void
journal_run_advance(struct journal_run *run, enum run_state state, int64_t time)
{
	bool has_ended = run->state >= RUN_SUCCESS;

	if (state >= RUN_SUCCESS && (!has_ended || time > run->ended)) {
		run->state = state;
		run->ended = time;
	} else if (state > run->state && (!has_ended || time == run->ended)) {
		run->state = state;
	}
}

struct journal_run *
journal_event(struct journal *j, uint32_t job, const char *root, enum run_state state, int64_t time)
{
	const int64_t statement[] = {job, time};
	uint32_t number = root ? keyset_add_text(&j->run_names, root)
			       : keyset_add(&j->run_names, statement, sizeof statement);

	if (number == j->runs.count)
		*VEC_ADD(&j->runs) = (struct journal_run){.job = job,
		    .root = root ? arena_strdup(&j->arena, root) : NULL,
		    .first = time,
		    .last = time,
		    .rows = -1,
		    .bytes = -1};
	struct journal_run *run = &j->runs.items[number];

	run->first = time < run->first ? time : run->first;
	run->last = time > run->last ? time : run->last;
	journal_run_advance(run, state, time);
	return run;
}

void
journal_add_flow(struct journal *j, struct flow flow)
{
	if (keyset_insert(&j->flow_keys, &flow, sizeof flow))
		VEC_PUSH(&j->flows, flow);
}

void
journal_drop_flows(struct journal *j)
{
	j->flows.count = 0;
	keyset_free(&j->flow_keys);
}

void
journal_take_flows(struct journal *j, struct journal_run *run)
{
	size_t size = j->flows.count * sizeof *j->flows.items;

	if (size == 0)
		return;
	uint32_t list = keyset_add(&j->lists, j->flows.items, size);

	journal_drop_flows(j);
	VEC_EACH(known, &run->lists)
		if (*known == list)
			return;
	/* Most runs have one list, and there may be millions of runs. */
	run->lists.items = mem_resize(run->lists.items, run->lists.count + 1, sizeof list);
	run->lists.items[run->lists.count++] = list;
}

void
journal_put_relation(struct journal *j, const char *type, struct name src, struct name dst)
{
	struct buf *record = batch_open_record(j->resolver.out, "relation");

	json_put_text(record, "type", type);
	name_put(record, "src", src);
	name_put(record, "dst", dst);
	json_put_text(record, "origin", origin_name(ORIGIN_RUNTIME));
	output_close_record(j->resolver.out->out);
}

void
journal_free(struct journal *j)
{
	VEC_EACH(subject, &j->subjects)
		for (enum claim_slot slot = 0; slot < CLAIM_SLOTS; slot++)
			subject_forget(subject, slot);
	VEC_EACH(run, &j->runs)
		VEC_FREE(&run->lists);
	VEC_FREE(&j->subjects);
	VEC_FREE(&j->runs);
	VEC_FREE(&j->flows);
	keyset_free(&j->flow_keys);
	keyset_free(&j->keys);
	keyset_free(&j->lists);
	keyset_free(&j->texts);
	keyset_free(&j->subject_names);
	keyset_free(&j->run_names);
	resolver_free(&j->resolver);
	arena_free(&j->arena);
}
