#include "lineage/parse_edges.h"

#include <strings.h>

#include "io/json_write.h"
#include "lineage/parse_state.h"

/* The indirect edges from one column to one table. */
struct influence {
	struct name src;
	struct name dst;
	unsigned kinds; /* a bit for each */
	unsigned line;
	double confidence;
};

struct influences {
	struct keyset ends;
	VEC(struct influence) all;
};

struct table_schema
traced_read(struct traced *t, const char *root)
{
	struct table_schema table = schemas_find(&t->run->schemas, &t->run->arena, root);

	if (keyset_insert(&t->reads, table.root, strlen(table.root)))
		VEC_PUSH(&t->hashes, table.hash);
	return table;
}

static void
note_lack(struct traced *t, struct naming_lack lack)
{
	if (!lack.source)
		return;
	VEC_EACH(known, &t->lacks)
		if (strcmp(known->source, lack.source) == 0)
			return;
	VEC_PUSH(&t->lacks, lack);
}

/* Takes from a list, as a;b, the topic whose turn it is, or the last. */
static const char *
find_topic(struct traced *t, const struct sql_table *topic, struct naming_lack *lack)
{
	struct arena *arena = &t->run->arena;
	const char *at = topic->name.table + strspn(topic->name.table, "; ");
	const char *name = "";

	if (strlen(at) > URN_MAX_NAME)
		return NULL;
	for (size_t i = 0; i <= t->turn && *at; i++) {
		size_t len = strcspn(at, "; ");

		name = arena_copy(arena, at, len);
		at += len + strspn(at + len, "; ");
	}
	t->has_more_topics |= *at != '\0';
	return naming_topic(&t->rules, arena, topic->servers, name, lack);
}

/* The table that lies there, else the folder above any variable or wildcard. */
static const char *
find_files(struct traced *t, const char *path, struct naming_lack *lack)
{
	struct parse_run *run = t->run;
	size_t len = strcspn(path, "${*?");
	const char *root = NULL;

	while (path[len] && len && path[len] != '/')
		len--;
	if (len == 0 || (path[len] && path[len - 1] == '/'))
		return NULL;
	const char *url = folders_as_url(&run->arena, arena_copy(&run->arena, path, len));

	if (!run->schemas.has_failed)
		run->schemas.has_failed =
		    folders_find(&run->folders, url, &root, &run->schemas.error) < 0;
	return root ? root : naming_path(&t->rules, &run->arena, url, lack);
}

const char *
traced_find_remote(struct traced *t, const struct sql_remote *remote)
{
	struct naming_lack lack = {0};
	const char *root = remote->path ? find_files(t, remote->path, &lack)
					: naming_remote(&t->rules, &t->run->arena, remote, &lack);

	note_lack(t, lack);
	return root;
}

static const char *
find_root(struct traced *t, const struct sql_table *table)
{
	if (table->kind == SQL_RESULT || table->is_temporary)
		return NULL;
	const struct sql_remote *remote = table->remote;
	const char *root = remote ? traced_find_remote(t, remote) : NULL;
	struct naming_lack lack = {0};

	if (remote && !root && (remote->url || remote->host || remote->path))
		t->unlinked = table->name.table;
	if (table->kind == SQL_TOPIC)
		root = find_topic(t, table, &lack);
	else if (!root)
		root = naming_table(&t->rules, &t->run->arena, &table->name);
	note_lack(t, lack);
	if (!root)
		t->too_long = table->name.table;
	return root ? traced_read(t, root).root : NULL;
}

/* It has no root if the table has no URN. */
static struct name
name_table(struct traced *t, const struct sql_table *table)
{
	uint32_t number = keyset_add(&t->tables, &table, sizeof table);

	if (number == t->roots.count) {
		const char *root = find_root(t, table);

		VEC_PUSH(&t->roots, root);
	}
	return name_of_root(t->roots.items[number]);
}

/* The column as the real table spells it, which a connector's table need not. */
static const char *
real_column(struct traced *t, const char *root, const char *column)
{
	const struct sql_schema schema = traced_read(t, root).columns;
	const char *found = column;

	for (size_t i = 0; i < schema.count; i++) {
		if (strcmp(schema.columns[i].name, column) == 0)
			return column;
		if (strcasecmp(schema.columns[i].name, column) == 0)
			found = schema.columns[i].name;
	}
	return found;
}

static bool
has_fields(struct traced *t, const struct sql_table *table)
{
	struct name name = name_table(t, table);

	return name.root && name_is(name, "tab");
}

/* A topic or a path has no fields. */
static struct name
name_field(struct traced *t, const struct sql_table *table, const char *column)
{
	struct name field = name_table(t, table);

	if (!has_fields(t, table))
		return name_of_root(NULL);
	if (table->remote)
		column = real_column(t, field.root, column);
	buf_clear(&t->scratch);
	buf_add_text(&t->scratch, NAME_FIELD);
	urn_add_part(&t->scratch, column);
	if (!column[0] || t->scratch.len > URN_MAX_NAME) {
		t->too_long = column;
		return name_of_root(NULL);
	}
	field.part = arena_copy(&t->run->arena, t->scratch.data, t->scratch.len);
	return sources_spell(&t->run->catalog.sources, &t->run->arena, field);
}

static void
make_key(struct buf *key, const char *type, struct name src, struct name dst)
{
	const char *const texts[] = {type, src.root, src.part, dst.root, dst.part};

	buf_clear(key);
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		buf_add(key, texts[i], strlen(texts[i]) + 1);
}

/* Returns NULL if an end has no URN, or if two spellings of a table have led to the same edge. */
static struct buf *
open_relation(struct traced *t, const char *type, struct name src, struct name dst)
{
	if (!src.root || !dst.root)
		return NULL;
	make_key(&t->scratch, type, src, dst);
	if (!keyset_insert(&t->written, t->scratch.data, t->scratch.len))
		return NULL;
	make_key(&t->scratch, "read", src, src);
	if (src.part[0])
		keyset_add(&t->written, t->scratch.data, t->scratch.len);
	struct buf *record = batch_open_record(&t->run->batch, "relation");

	json_put_text(record, "source", t->writer);
	json_put_text(record, "type", type);
	name_put(record, "src", src);
	name_put(record, "dst", dst);
	name_put(record, "builder", t->builder);
	json_put_text(record, "origin", origin_name(ORIGIN_SQL_PARSE));
	return record;
}

static void
put_relation(struct traced *t, const char *type, struct name src, struct name dst)
{
	if (open_relation(t, type, src, dst))
		output_close_record(t->run->batch.out);
}

static void
put_direct(struct traced *t, const struct sql_edge *edge)
{
	struct name src = has_fields(t, edge->from) ? name_field(t, edge->from, edge->from_column)
						    : name_table(t, edge->from);
	struct buf *record =
	    open_relation(t, "derives", src, name_field(t, edge->to, edge->to_column));

	if (!record)
		return;
	json_put_number(record, "confidence", edge->confidence);
	json_put_text(record, "transform", sql_edge_kind_name(edge->kind));
	json_put_text(record, "expression", edge->expression);
	json_put_int(record, "line", edge->line);
	output_close_record(t->run->batch.out);
}

static void
add_influence(struct traced *t, struct influences *set, const struct sql_edge *edge)
{
	struct name src = name_field(t, edge->from, edge->from_column);
	struct name dst = name_table(t, edge->to);

	if (!src.root || !dst.root)
		return;
	make_key(&t->scratch, "", src, dst);
	uint32_t number = keyset_add(&set->ends, t->scratch.data, t->scratch.len);

	if (number == set->all.count)
		VEC_PUSH(&set->all, ((struct influence){src, dst, 0, edge->line, 0}));
	struct influence *influence = &set->all.items[number];

	influence->kinds |= 1U << edge->kind;
	if (edge->line < influence->line)
		influence->line = edge->line;
	if (edge->confidence > influence->confidence)
		influence->confidence = edge->confidence;
}

static void
put_influence(struct traced *t, const struct influence *influence)
{
	struct buf *record = open_relation(t, "derives", influence->src, influence->dst);

	if (!record)
		return;
	json_put_number(record, "confidence", influence->confidence);
	json_put_bool(record, "indirect", true);
	json_open_array(record, "uses");
	for (enum sql_edge_kind kind = SQL_FILTER; kind <= SQL_WINDOW; kind++)
		if (influence->kinds & 1U << kind)
			json_put_text(record, NULL, sql_edge_kind_name(kind));
	json_close_array(record);
	json_put_int(record, "line", influence->line);
	output_close_record(t->run->batch.out);
}

/* A column that is sent to a topic or a path has no field to reach, so its edge is indirect too. */
static void
put_indirect(struct traced *t)
{
	struct influences set = {0};

	VEC_EACH(edge, &t->lineage->indirect)
		add_influence(t, &set, edge);
	VEC_EACH(edge, &t->lineage->edges)
		if (!has_fields(t, edge->to))
			add_influence(t, &set, edge);
	VEC_EACH(influence, &set.all)
		put_influence(t, influence);
	keyset_free(&set.ends);
	VEC_FREE(&set.all);
}

/* As Hive spells it: a dynamic key has no value. */
static const char *
spell_partition(struct traced *t, const struct sql_partition *partition)
{
	buf_clear(&t->scratch);
	for (size_t i = 0; i < partition->key_count; i++) {
		const struct sql_partition_key *key = &partition->keys[i];

		buf_printf(&t->scratch, "%s%s", i ? "/" : "", key->name);
		if (key->value)
			buf_printf(&t->scratch, "=%s", key->value);
	}
	return buf_text(&t->scratch);
}

static void
put_product(struct traced *t, const struct sql_table *table)
{
	struct buf *record = open_relation(t, "produces", t->builder, name_table(t, table));
	struct keyset seen = {0};
	strings partitions = {0};

	if (!record)
		return;
	VEC_EACH(partition, &t->lineage->partitions)
		if (partition->table == table && partition->key_count)
			keyset_add_text(&seen, spell_partition(t, partition));
	for (uint32_t i = 0; i < keyset_count(&seen); i++)
		VEC_PUSH(&partitions, keyset_key(&seen, i));
	json_put_strings(record, "partitions", &partitions);
	output_close_record(t->run->batch.out);
	keyset_free(&seen);
	VEC_FREE(&partitions);
}

static void
put_turn(struct traced *t)
{
	const struct sql_lineage *lineage = t->lineage;
	bool is_view = name_is(t->builder, "tab");

	VEC_EACH(input, &lineage->inputs) {
		struct name table = name_table(t, *input);

		if (!is_view)
			put_relation(t, "consumes", t->builder, table);
	}
	VEC_EACH(output, &lineage->outputs)
		if (!is_view)
			put_product(t, *output);
	VEC_EACH(flow, &lineage->flows)
		put_relation(t, "derives", name_table(t, flow->from), name_table(t, flow->to));
	VEC_EACH(edge, &lineage->edges)
		put_direct(t, edge);
	put_indirect(t);
}

void
traced_put_relations(struct traced *t)
{
	for (t->turn = 0; t->turn == 0 || t->has_more_topics; t->turn++) {
		t->has_more_topics = false;
		t->roots.count = 0;
		keyset_free(&t->tables);
		put_turn(t);
	}
}

static void
put_star(struct traced *t, struct buf *out, const struct sql_star *star)
{
	struct name from = name_table(t, star->from);
	struct name to = name_table(t, star->to);

	if (!from.root || !to.root)
		return;
	make_key(&t->scratch, star->by_position ? "*position" : "*name", from, to);
	if (!keyset_insert(&t->written, t->scratch.data, t->scratch.len))
		return;
	json_open_object(out, NULL);
	name_put(out, "from", from);
	name_put(out, "to", to);
	json_put_bool(out, "by_position", star->by_position);
	json_close_object(out);
}

/* A column that no edge starts at still breaks the SQL that names it, if it is dropped. */
static void
put_mentions(struct traced *t, struct buf *out)
{
	strings urns = {0};

	VEC_EACH(read, &t->lineage->reads) {
		struct name field = name_field(t, read->table, read->column);

		if (!field.root)
			continue;
		make_key(&t->scratch, "read", field, field);
		if (keyset_insert(&t->written, t->scratch.data, t->scratch.len))
			VEC_PUSH(&urns, name_urn(&t->run->arena, field));
	}
	json_put_strings(out, "mentions", &urns);
	VEC_FREE(&urns);
}

void
traced_put_inputs(struct traced *t, struct buf *out)
{
	put_mentions(t, out);
	json_open_array(out, "stars");
	VEC_EACH(star, &t->lineage->stars)
		put_star(t, out, star);
	json_close_array(out);
	json_open_object(out, "reads");
	for (uint32_t i = 0; i < t->hashes.count; i++) {
		const char *urn = name_urn(&t->run->arena, name_of_root(keyset_key(&t->reads, i)));

		if (t->hashes.items[i])
			json_put_text(out, urn, parse_spell_hash(t->hashes.items[i]).text);
		else
			json_put_raw(out, urn, "null");
	}
	json_close_object(out);
}

void
traced_free(struct traced *t)
{
	keyset_free(&t->reads);
	keyset_free(&t->tables);
	keyset_free(&t->written);
	VEC_FREE(&t->hashes);
	VEC_FREE(&t->lacks);
	VEC_FREE(&t->roots);
	buf_free(&t->scratch);
}
