#include "check/parses.h"

static void
make_key(struct parses *p, const struct entity *builder, const char *writer)
{
	buf_clear(&p->key);
	buf_add(&p->key, &builder->id, sizeof builder->id);
	buf_add_text(&p->key, writer);
}

const struct builder_parse *
parses_find(struct parses *p, const struct entity *builder, const char *writer)
{
	make_key(p, builder, writer);
	uint32_t number = keyset_find(&p->keys, p->key.data, p->key.len);

	return number < p->all.count ? &p->all.items[number] : NULL;
}

static struct builder_parse *
parse_of(struct parses *p, const struct stored_fact *stored)
{
	make_key(p, stored->ends.subject, stored->fact.writer);
	uint32_t number = keyset_add(&p->keys, p->key.data, p->key.len);

	if (number == p->all.count)
		VEC_PUSH(
		    &p->all, ((struct builder_parse){stored->ends.subject, PARSE_STALE, 0, false}));
	return &p->all.items[number];
}

static void
take_parse(struct parses *p, struct schemas *schemas, const struct stored_fact *stored)
{
	struct builder_parse *parse = parse_of(p, stored);
	struct arena arena = {0};
	const struct json *value = json_of(&arena, stored->fact.value);

	parse->sql_hash = parse_tried_hash(value);
	parse->state = parse_state_of(schemas, parse->sql_hash, value);
	arena_free(&arena);
}

static int
read_parses(struct parses *p, struct catalog *c, struct error *e)
{
	struct schemas schemas = {.catalog = c};
	struct fact_scan scan = {
	    .table = FACT_ASPECTS, .label = "parse", .part = "", .with_values = true};
	int found;

	while ((found = catalog_scan_next(c, &scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			take_parse(p, &schemas, stored);
	fact_scan_close(&scan);
	if (found == 0)
		found = schemas_check(&schemas, e);
	schemas_free(&schemas);
	return found;
}

int
parses_read(struct parses *p, struct catalog *c, struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS, .label = "sql", .part = ""};
	int found;

	if (read_parses(p, c, e) < 0)
		return -1;
	while ((found = catalog_scan_next(c, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			struct builder_parse *parse = parse_of(p, stored);

			parse->has_sql = true;
			if (parse->sql_hash != stored->fact.digest.hash)
				parse->state = PARSE_STALE;
		}
	}
	fact_scan_close(&scan);
	VEC_EACH(parse, &p->all)
		if (!parse->has_sql)
			parse->state = PARSE_STALE;
	return found;
}

void
parses_free(struct parses *p)
{
	keyset_free(&p->keys);
	VEC_FREE(&p->all);
	buf_free(&p->key);
}
