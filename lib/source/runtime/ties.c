#include "source/runtime/ties.h"

#include <strings.h>

#include "base/text.h"
#include "io/json_write.h"

static const char *const types[] = {"consumes", "produces", "derives"};

static void
make_key(struct run_ties *t, const struct run_tie *tie)
{
	const char *const texts[] = {
	    types[tie->type], tie->src.root, tie->src.part, tie->dst.root, tie->dst.part};

	buf_clear(&t->key);
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		buf_add(&t->key, texts[i], strlen(texts[i]) + 1);
}

static void
add_tie(struct run_ties *t, struct run_tie tie)
{
	make_key(t, &tie);
	uint32_t number = keyset_add(&t->keys, t->key.data, t->key.len);

	if (number >= t->all.count) {
		VEC_PUSH(&t->all, tie);
		return;
	}
	struct run_tie *known = &t->all.items[number];

	known->traits |= tie.traits;
	if (strcmp(tie.expression, known->expression) > 0)
		known->expression = tie.expression;
}

/* Engines report a column as the query typed it, which need not be as its table has it. */
static const char *
spell_part(struct run_ties *t, const struct sql_schema *columns, const char *part)
{
	const char *found = part;

	for (size_t i = 0; i < columns->count; i++) {
		const char *name = columns->columns[i].name;

		if (strcmp(name, part + strlen(NAME_FIELD)) == 0)
			return part;
		if (strcasecmp(name, part + strlen(NAME_FIELD)) == 0 && !strpbrk(name, ".%"))
			found = arena_printf(&t->arena, NAME_FIELD "%s", name);
	}
	return found;
}

/* Only a table has fields. */
static struct name
name_end(struct run_ties *t, const struct journal *j, uint32_t number, uint32_t part)
{
	const struct subject *subject = &j->subjects.items[number];
	struct name name = name_of_root(subject->root);

	if (!name.root || !part || !name_is(name, "tab"))
		return name;
	name.part = keyset_key(&j->texts, part);
	if (subject->folds_case)
		return name_lower(&t->arena, name);
	name.part = spell_part(t, &subject->columns, name.part);
	return name;
}

static void
add_flow(struct run_ties *t, const struct journal *j, const struct flow *flow)
{
	struct run_tie tie = {flow->type, flow->traits, name_of_root(t->job),
	    name_end(t, j, flow->type == FLOW_CONSUMES ? flow->src : flow->dst, flow->dst_part),
	    keyset_key(&j->texts, flow->expression)};

	if (flow->type == FLOW_DERIVES)
		tie.src = name_end(t, j, flow->src, flow->src_part);
	if (!tie.src.root || !tie.dst.root)
		return;
	/* As in parsed lineage, a column that is sent to a topic or a file counts as indirect. */
	if (flow->dst_part && !tie.dst.part[0])
		tie.traits |= FLOW_INDIRECT;
	if (flow->type == FLOW_DERIVES && !tie.src.part[0] && !tie.dst.part[0]) {
		tie.traits = 0;
		tie.expression = "";
	}
	add_tie(t, tie);
}

void
run_ties_add_flows(
    struct run_ties *t, const struct journal *j, const struct journal_run *run, bool only_outputs)
{
	VEC_EACH(list, &run->lists) {
		const char *at = keyset_key(&j->lists, *list);
		const char *end = at + keyset_key_len(&j->lists, *list);
		struct flow flow;

		for (; at < end; at += sizeof flow) {
			memcpy(&flow, at, sizeof flow);
			if (!only_outputs || flow.type == FLOW_PRODUCES)
				add_flow(t, j, &flow);
		}
	}
}

static unsigned
kind_bit(const char *name)
{
	for (enum sql_edge_kind kind = 0; name && kind <= SQL_WINDOW; kind++)
		if (text_equal(sql_edge_kind_name(kind), name))
			return 1U << kind;
	return 0;
}

static void
add_spelt(struct run_ties *t, const char *type, const char *src, const char *dst,
    const struct json *value)
{
	const char *expression = json_get_text(value, "expression");
	struct run_tie tie = {.traits = kind_bit(json_get_text(value, "transform")),
	    .expression = arena_strdup(&t->arena, expression ? expression : "")};
	struct error ignored;

	if (!type || !src || !dst ||
	    name_parse(&t->arena, arena_strdup(&t->arena, src), &tie.src, &ignored) < 0 ||
	    name_parse(&t->arena, arena_strdup(&t->arena, dst), &tie.dst, &ignored) < 0)
		return;
	JSON_EACH(use, json_get(value, "uses"))
		tie.traits |= kind_bit(json_text(use));
	if (json_is_true(json_get(value, "indirect")))
		tie.traits |= FLOW_INDIRECT;
	for (tie.type = 0; tie.type <= FLOW_DERIVES; tie.type++)
		if (text_equal(types[tie.type], type))
			add_tie(t, tie);
}

void
run_ties_add_json(struct run_ties *t, const struct json *tie)
{
	add_spelt(t, json_get_text(tie, "type"), json_get_text(tie, "src"),
	    json_get_text(tie, "dst"), tie);
}

void
run_ties_add_fact(struct run_ties *t, const struct fact *fact)
{
	add_spelt(t, fact->label, name_urn(&t->arena, fact->subject),
	    name_urn(&t->arena, fact->dst), json_of(&t->arena, fact->value));
}

static struct run_tie
table_tie(const char *src, const char *dst)
{
	return (struct run_tie){FLOW_DERIVES, 0, name_of_root(src), name_of_root(dst), ""};
}

/* Columns tell which inputs go to which output. An input that none cites may go to any. */
bool
run_ties_pair_tables(struct run_ties *t)
{
	struct keyset cited = {0};
	struct keyset traced = {0};
	strings inputs = {0};
	strings outputs = {0};

	VEC_EACH(tie, &t->all) {
		if (tie->type == FLOW_CONSUMES)
			VEC_PUSH(&inputs, tie->dst.root);
		if (tie->type == FLOW_PRODUCES && !(tie->traits & FLOW_IS_EXACT))
			VEC_PUSH(&outputs, tie->dst.root);
	}
	for (size_t i = 0, count = t->all.count; i < count; i++) {
		const struct run_tie tie = t->all.items[i];

		if (tie.type != FLOW_DERIVES || (!tie.src.part[0] && !tie.dst.part[0]))
			continue;
		keyset_add_text(&cited, tie.src.root);
		keyset_add_text(&traced, tie.dst.root);
		if (strings_contain(&outputs, tie.dst.root))
			add_tie(t, table_tie(tie.src.root, tie.dst.root));
	}
	bool fits = inputs.count * outputs.count <= RUN_MOST_PAIRS;

	for (size_t i = 0; fits && i < inputs.count; i++)
		VEC_EACH(output, &outputs)
			if (keyset_find_text(&cited, inputs.items[i]) == KEYSET_NONE ||
			    keyset_find_text(&traced, *output) == KEYSET_NONE)
				add_tie(t, table_tie(inputs.items[i], *output));
	keyset_free(&cited);
	keyset_free(&traced);
	VEC_FREE(&inputs);
	VEC_FREE(&outputs);
	return fits;
}

static void
put_uses(struct buf *out, unsigned traits)
{
	strings uses = {0};

	for (enum sql_edge_kind kind = SQL_FILTER; kind <= SQL_WINDOW; kind++)
		if (traits & 1U << kind)
			VEC_PUSH(&uses, sql_edge_kind_name(kind));
	json_put_bool(out, "indirect", true);
	json_put_strings(out, "uses", &uses);
	VEC_FREE(&uses);
}

void
run_tie_put(struct buf *out, const struct run_tie *tie)
{
	const char *transform = NULL;

	json_put_text(out, "type", types[tie->type]);
	name_put(out, "src", tie->src);
	name_put(out, "dst", tie->dst);
	if (tie->traits & FLOW_INDIRECT) {
		put_uses(out, tie->traits);
		return;
	}
	for (enum sql_edge_kind kind = SQL_IDENTITY; kind <= SQL_AGGREGATION; kind++)
		if (tie->traits & 1U << kind)
			transform = sql_edge_kind_name(kind);
	json_put_text(out, "transform", transform);
	json_put_text(out, "expression", tie->expression[0] ? tie->expression : NULL);
}

void
run_ties_free(struct run_ties *t)
{
	VEC_FREE(&t->all);
	keyset_free(&t->keys);
	arena_free(&t->arena);
	buf_free(&t->key);
}
