/* Column lineage, with its kinds. */

#include "base/secret.h"
#include "base/text.h"
#include "source/openlineage/reading.h"

/* What the transformations of an input field make of it. */
struct usage {
	bool is_direct;
	uint32_t direct;   /* traits */
	uint32_t indirect; /* traits, or 0 if it has no such use */
	const char *expression;
};

static uint32_t
subtype_bit(const char *subtype)
{
	for (enum sql_edge_kind kind = 0; kind <= SQL_WINDOW; kind++)
		if (text_is_word(subtype, sql_edge_kind_name(kind)))
			return 1U << kind;
	return text_is_word(subtype, "GROUP_BY") ? 1U << SQL_GROUP : 0;
}

/* As in parsed lineage, a column in the condition of a CASE is a part of the value. */
static struct usage
read_usage(const struct json *input, bool is_of_field)
{
	struct usage usage = {0};

	JSON_EACH(step, json_get(input, "transformations")) {
		const char *subtype = json_get_text(step, "subtype");
		const char *description = json_get_text(step, "description");

		if (is_of_field && text_is_word(subtype, "CONDITIONAL")) {
			usage.is_direct = true;
			usage.direct |= 1U << SQL_TRANSFORMATION;
		} else if (text_is_word(json_get_text(step, "type"), "INDIRECT")) {
			usage.indirect |= FLOW_INDIRECT | subtype_bit(subtype);
		} else {
			usage.is_direct = true;
			usage.direct |= subtype_bit(subtype);
			if (description && description[0] &&
			    strlen(description) <= SQL_MAX_EXPRESSION)
				usage.expression = description;
		}
	}
	if (!usage.is_direct && !usage.indirect) {
		usage.is_direct = is_of_field;
		usage.indirect = is_of_field ? 0 : FLOW_INDIRECT;
	}
	return usage;
}

static uint32_t
number_part(struct ol_reading *r, const char *field)
{
	return journal_text(&r->journal, field ? openlineage_field_part(&r->arena, field) : NULL);
}

/* `target` is the output's field, or NULL for the whole of it. */
static void
trace_input(struct ol_reading *r, uint32_t output, const char *target, const struct json *input)
{
	struct usage usage = read_usage(input, target != NULL);
	struct openlineage_name name;

	if (!ol_read_name(input, &name))
		return;
	struct flow flow = {.type = FLOW_DERIVES,
	    .traits = usage.indirect,
	    .src = ol_dataset(r, name),
	    .src_part = number_part(r, json_get_text(input, "field")),
	    .dst = output};

	if (usage.indirect)
		journal_add_flow(&r->journal, flow);
	flow.traits = usage.direct;
	flow.dst_part = number_part(r, target);
	flow.expression = journal_text(&r->journal, secret_masked(&r->arena, usage.expression));
	if (usage.is_direct)
		journal_add_flow(&r->journal, flow);
}

void
ol_trace_output(struct ol_reading *r, uint32_t number, const struct json *output)
{
	const struct json *columns = ol_facet(output, "columnLineage");
	const struct json *fields = json_get(columns, "fields");
	const struct json *exact = ol_facet(output, OPENLINEAGE_EXACT_FACET);

	journal_add_flow(&r->journal,
	    (struct flow){
		.type = FLOW_PRODUCES, .traits = exact ? FLOW_IS_EXACT : 0, .dst = number});
	JSON_EACH(field, fields)
		JSON_EACH(input, json_get(field, "inputFields"))
			trace_input(r, number,
			    field->key ? field->key : json_get_text(field, "name"), input);
	JSON_EACH(input, json_get(columns, "dataset"))
		trace_input(r, number, NULL, input);
	JSON_EACH(input, json_get(exact, "inputs"))
		trace_input(r, number, json_get_text(input, "into"), input);
}
