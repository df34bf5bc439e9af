#include "partition/suggest.h"

#include "io/json_write.h"
#include "partition/infer.h"
#include "partition/listing.h"
#include "partition/projected.h"

struct comparison {
	struct selection *selection;
	struct output *out;
	int64_t left; /* of the exceptions that may be written */
	struct rules rules;
	bool has_injected;
	struct keyset values[SELECTION_MOST_KEYS]; /* those that each rule gives */
	struct keyset found;                       /* the parts of projected ones that are stored */
	int64_t stored;
	int64_t extra;
	int64_t moved;
	struct buf text;
};

static void
add_quoted(struct buf *out, const char *text, char quote)
{
	buf_add_char(out, quote);
	for (; *text; text++) {
		if (*text == quote || (*text == '\\' && quote == '\''))
			buf_add_char(out, quote == '`' ? '`' : '\\');
		buf_add_char(out, *text);
	}
	buf_add_char(out, quote);
}

static int
put_rules(struct comparison *c, const struct json *parameters, struct error *e)
{
	struct buf *sql = &c->text;
	struct urn urn;

	if (urn_parse(&c->rules.arena, c->selection->table->name, &urn, e) < 0)
		return -1;
	buf_clear(sql);
	buf_add_text(sql, "ALTER TABLE ");
	add_quoted(sql, urn.parts[1], '`');
	buf_add_char(sql, '.');
	add_quoted(sql, urn.parts[2], '`');
	JSON_EACH(parameter, parameters) {
		buf_add_text(sql, parameter == parameters->first ? " SET TBLPROPERTIES (" : ", ");
		add_quoted(sql, parameter->key, '\'');
		buf_add_text(sql, " = ");
		add_quoted(sql, parameter->text, '\'');
	}
	buf_add_char(sql, ')');
	struct buf *record = output_open_record(c->out, "projection");

	name_put(record, "urn", name_of_root(c->selection->table->name));
	json_put_value(record, "parameters", parameters);
	json_put_text(record, "statement", sql->data);
	output_close_record(c->out);
	return 0;
}

static void
put_exception(
    struct comparison *c, const struct listed_partition *p, const char *code, const char *expected)
{
	if (c->left == 0)
		return;
	c->left--;
	struct buf *record = output_open_record(c->out, "partition");

	listing_put(record, c->selection, p);
	json_put_text(record, "exception", code);
	json_put_text(record, "projected_location", expected);
	output_close_record(c->out);
}

static void
list_values(struct comparison *c)
{
	for (size_t key = 0; key < c->selection->key_count; key++) {
		const struct rule *rule = &c->rules.of[key];

		c->has_injected |= rule->type == RULE_INJECTED;
		for (uint64_t i = 0; i < rule->count; i++) {
			const char *text = rule_value(rule, i, &c->text).text;

			if (text)
				keyset_add_text(&c->values[key], text);
		}
	}
}

/* Of two names for the same values, the second is not. */
static bool
take_projected(struct comparison *c, const struct binding *values)
{
	for (size_t key = 0; key < c->selection->key_count; key++) {
		const char *text = values[key].text;

		if (!text ||
		    (c->rules.of[key].type != RULE_INJECTED &&
			keyset_find_text(&c->values[key], text) == KEYSET_NONE))
			return false;
	}
	buf_clear(&c->text);
	projection_add_part(c->selection, values, &c->text);
	return keyset_insert(&c->found, c->text.data, c->text.len);
}

static int
judge_stored(void *comparison, const struct listed_partition *p, struct error *e)
{
	struct comparison *c = comparison;
	struct binding values[SELECTION_MOST_KEYS];

	(void)e;
	c->stored++;
	if (!selection_bind(c->selection, &p->name, values) || !take_projected(c, values)) {
		c->extra++;
		put_exception(c, p, "extra", NULL);
		return 0;
	}
	buf_clear(&c->text);
	rules_add_location(&c->rules, values, &c->text);
	if (p->location && !rules_same_location(p->location, buf_text(&c->text))) {
		c->moved++;
		put_exception(c, p, "odd_location", c->text.len ? c->text.data : NULL);
	}
	return 0;
}

static int
judge_projected(
    void *comparison, const struct partition_name *name, const char *location, struct error *e)
{
	struct comparison *c = comparison;

	(void)e;
	if (keyset_find_text(&c->found, name->part) == KEYSET_NONE)
		put_exception(c, &(struct listed_partition){.name = *name, .location = location},
		    "missing", NULL);
	return c->left == 0 || c->out->failure;
}

static void
put_summary(struct comparison *c, uint64_t projected)
{
	struct buf *record = output_open_record(c->out, "summary");

	json_put_text(record, "of", "suggest");
	name_put(record, "urn", name_of_root(c->selection->table->name));
	json_put_int(record, "stored", c->stored);
	if (!c->has_injected && projected <= INT64_MAX) {
		json_put_int(record, "projected", (int64_t)projected);
		json_put_int(record, "missing", (int64_t)projected - keyset_count(&c->found));
	}
	json_put_int(record, "extra", c->extra);
	json_put_int(record, "odd_location", c->moved);
	output_close_record(c->out);
}

/* An injected key has whatever value is asked for, so nothing can be missing. */
static int
compare(struct comparison *c, struct error *e)
{
	struct projection projection = {0};

	list_values(c);
	int result = listing_visit(c->selection, -1, judge_stored, c, e);

	if (result == 0 && !c->has_injected)
		result = projection_open(&projection, &c->rules, e);
	uint64_t missing = c->has_injected ? 0 : projection.count - keyset_count(&c->found);

	if (result == 0 && c->left < 0 && missing > PROJECTION_MOST_LISTED)
		notice("more than %d partitions are missing; --limit lists some",
		    PROJECTION_MOST_LISTED);
	else if (result == 0 && missing)
		result = projection_visit(&projection, judge_projected, c, e);
	if (result >= 0)
		put_summary(c, projection.count);
	projection_free(&projection);
	return result < 0 ? -1 : 0;
}

int
suggest_projection(
    struct selection *s, int64_t now, int64_t limit, struct output *out, struct error *e)
{
	struct comparison c = {.selection = s, .out = out, .left = limit};
	const struct json *parameters = infer_parameters(s, now, e);
	int result = -1;

	if (parameters && rules_read(&c.rules, s, parameters, now, e) == 0 &&
	    put_rules(&c, parameters, e) == 0)
		result = compare(&c, e);
	for (size_t key = 0; key < s->key_count; key++)
		keyset_free(&c.values[key]);
	keyset_free(&c.found);
	rules_free(&c.rules);
	buf_free(&c.text);
	return result;
}
