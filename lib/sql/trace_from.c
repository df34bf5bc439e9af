/* The items of a FROM clause, and their joins. */
#include "sql/trace.h"

enum {
	MOST_JOINED = 2000, /* since each name is sought in all of them */
};

/* Rows of which nothing is known. */
static struct relation *
unknown_relation(struct sql_tracer *t)
{
	struct relation *relation = relation_new(&t->scratch, 1);

	relation_add(relation, (struct column){0});
	return relation;
}

/* Tables that engines provide, for a SELECT that reads nothing. */
static bool
is_dummy(struct sql_tracer *t, const struct table_name *name)
{
	if (word_is(name->db, "_dummy_database"))
		return true;
	if (name->db || !word_is(name->table, "dual"))
		return false;
	const struct table *table = table_find(t, name);

	return !table || !table->read_as->has_schema;
}

/* Spark's parquet.`/path`. A Hive table may have a slash in its name too. */
static bool
is_path(struct sql_tracer *t, const struct table_name *name)
{
	if (!dialect_is_hive_like(t->s.dialect) || !name->db || !strchr(name->table->text, '/'))
		return false;
	const struct table *table = name->has_variable ? NULL : table_find(t, name);

	return !table || !table->read_as->has_schema;
}

static struct binding
bind_table(struct sql_tracer *t, const struct table_name *name)
{
	struct binding binding = {.alias = name->table, .relation = trace_cte(t, name)};

	if (binding.relation)
		return binding;
	if (t->s.dialect == SQL_BIGQUERY)
		binding.alias = name->table->lower;
	binding.db = name->db ? name->db : t->s.db;
	if (is_path(t, name))
		trace_problem(t, SQL_UNSUPPORTED, name->start, "the files at \"%s\" are not traced",
		    name->table->text);
	else if (!is_dummy(t, name))
		binding.table = table_need(t, name);
	binding.relation = binding.table ? binding.table->relation : unknown_relation(t);
	return binding;
}

static void
add_named(struct sql_tracer *t, struct relation *into, const char *name, struct value *value,
    bool stretches)
{
	relation_add(into,
	    (struct column){
		.name = word_of(&t->lexicon, name), .value = value, .stretches = stretches});
}

void
trace_generated(
    struct sql_tracer *t, const struct expr *call, struct value *value, struct relation *into)
{
	const char *name = call->name->lower->text;
	size_t count = expr_count(call->args);
	size_t rows = count && call->args->op == T_NUMBER
	    ? strtoul(t->s.text + call->args->start, NULL, 10)
	    : 0;

	if (strstr(name, "_tuple")) {
		for (size_t i = 0; i + 1 < count; i++)
			add_named(t, into, trace_numbered_name(t, "c", i)->text, value, false);
	} else if (word_is(call->name, "stack") && rows) {
		for (size_t i = 0; i * rows + 1 < count; i++)
			add_named(t, into, trace_numbered_name(t, "col", i)->text, value, false);
	} else {
		if (strncmp(name, "posexplode", strlen("posexplode")) == 0)
			add_named(t, into, "pos", value, false);
		add_named(t, into, "col", value, true);
	}
}

/* These read another system's table, which only a string names. */
static bool
reads_elsewhere(const struct word *name)
{
	static const char *const functions[] = {"cluster", "clusterallreplicas", "dblink", "hive",
	    "jdbc", "merge", "mysql", "odbc", "postgresql", "query", "remote", "remotesecure"};

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		if (word_is(name, functions[i]))
			return true;
	}
	return false;
}

/* The columns of Snowflake's table functions that take a value apart. */
static bool
add_flattened(
    struct sql_tracer *t, const struct expr *call, struct value *value, struct relation *into)
{
	static const char *const names[] = {"seq", "key", "path", "index", "value", "this"};
	bool splits =
	    word_is(call->name, "split_to_table") || word_is(call->name, "strtok_split_to_table");

	if (!splits && !word_is(call->name, "flatten"))
		return false;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (!splits || strchr("siv", names[i][0]))
			add_named(t, into, names[i], value, false);
	}
	return true;
}

static struct relation *
trace_function(struct sql_tracer *t, struct frame *frame, const struct from *from)
{
	const struct expr *call = from->exprs;

	if (reads_elsewhere(call->name)) {
		trace_problem(t, SQL_UNSUPPORTED, from->start,
		    "the table behind \"%s\" is not traced", call->name->text);
		return unknown_relation(t);
	}
	struct relation *relation = relation_new(&t->scratch, 0);
	struct value *value = value_quote(t, trace_value(t, frame, call), call);

	if (t->s.dialect == SQL_SNOWFLAKE && !from->column_aliases &&
	    add_flattened(t, call, value, relation))
		return relation;
	if (from->column_aliases || call->name->traits & WORD_GENERATOR)
		LIST_EACH(name, from->column_aliases)
			relation_add(relation, (struct column){.name = name->name, .value = value});
	else
		add_named(t, relation, (from->alias ? from->alias : call->name)->text, value, true);
	if (!relation->count)
		trace_generated(t, call, value, relation);
	return relation;
}

/* Each array gives its own column, unless a map or a row among them gives several. */
static struct relation *
trace_unnest(struct sql_tracer *t, struct frame *frame, const struct from *from)
{
	const struct expr *call = from->exprs;
	const struct expr *name = from->column_aliases;

	if (expr_count(name) != expr_count(call->args) + from->has_ordinality)
		return trace_function(t, frame, from);
	struct relation *relation = relation_new(&t->scratch, 0);
	size_t mark = t->values.count;

	for (const struct expr *array = call->args; array && name;
	     array = array->next, name = name->next) {
		struct value *value =
		    value_wrap(t, trace_value(t, frame, array), SQL_TRANSFORMATION);

		relation_add(relation,
		    (struct column){.name = name->name, .value = value_quote(t, value, call)});
		value_push(t, value);
	}
	struct value *all = value_quote(t, value_combine(t, mark, SQL_TRANSFORMATION), call);

	if (name)
		relation_add(relation, (struct column){.name = name->name, .value = all});
	return relation;
}

/* Without an alias, the element takes the array's own name, and so changes no lineage. */
static struct relation *
trace_array_join(struct sql_tracer *t, struct frame *frame, const struct from *from)
{
	struct relation *relation = relation_new(&t->scratch, 0);

	LIST_EACH(x, from->exprs) {
		struct value *value = value_wrap(t, trace_value(t, frame, x), SQL_TRANSFORMATION);

		if (x->kind == EXPR_ALIAS && x->name)
			relation_add(relation,
			    (struct column){
				.name = x->name, .value = value_quote(t, value, x->args)});
	}
	return relation;
}

/* (a JOIN b) AS c */
static struct relation *
trace_group(struct sql_tracer *t, struct frame *outer, const struct from *from)
{
	struct frame inner = {.outer = outer};
	struct relation *relation = relation_new(&t->scratch, 0);
	struct expr star = {.kind = EXPR_STAR, .start = from->start, .end = from->start};

	trace_from(t, &inner, from->inner);
	trace_star(t, &inner, &star, relation);
	return relation;
}

static struct relation *
trace_derived(struct sql_tracer *t, struct frame *frame, const struct from *from)
{
	struct frame *outer = from->is_lateral || t->s.dialect == SQL_DUCKDB ? frame : frame->outer;

	switch (from->kind) {
	case FROM_QUERY:
		return trace_renamed(t, trace_query(t, outer, from->query), from->column_aliases);
	case FROM_GROUP:
		return trace_renamed(t, trace_group(t, frame, from), from->column_aliases);
	case FROM_FUNCTION:
		return trace_function(t, frame, from);
	case FROM_UNNEST:
		return trace_unnest(t, frame, from);
	case FROM_ARRAY_JOIN:
		return trace_array_join(t, frame, from);
	default:
		return trace_renamed(t, trace_reshaped(t, outer, from), from->column_aliases);
	}
}

/* In BigQuery, FROM t, t.items is an UNNEST. Returns NULL if the name is a table's. */
static struct relation *
trace_array_path(struct sql_tracer *t, struct frame *frame, const struct from *from)
{
	const struct table_name *name = &from->table;
	const struct word *parts[] = {name->catalog, name->db, name->table};
	struct expr *path = NULL;

	if (t->s.dialect != SQL_BIGQUERY || from->kind != FROM_TABLE || !name->db)
		return NULL;
	for (size_t i = !name->catalog; i < COUNT_OF(parts); i++) {
		struct expr *x = arena_alloc(&t->scratch, sizeof *x);

		*x = (struct expr){.kind = path ? EXPR_MEMBER : EXPR_NAME,
		    .start = name->start,
		    .end = name->end,
		    .args = path,
		    .name = parts[i]->lower};
		if (!path && !frame_find(frame, x))
			return NULL;
		path = x;
	}
	struct relation *relation = relation_new(&t->scratch, 0);
	struct value *value = value_wrap(t, trace_value(t, frame, path), SQL_TRANSFORMATION);

	add_named(t, relation, (from->alias ? from->alias : name->table)->text,
	    value_quote(t, value, path), true);
	return relation;
}

static void
add_item(struct sql_tracer *t, struct frame *frame, const struct from *from)
{
	struct binding binding = {0};

	if (from->kind == FROM_GROUP && !from->alias) {
		trace_from(t, frame, from->inner);
		return;
	}
	binding.relation = trace_array_path(t, frame, from);
	if (from->kind == FROM_FUNCTION && reads_elsewhere(from->exprs->name))
		binding.table = table_behind_call(t, from->exprs);
	if (binding.table) {
		binding.relation = binding.table->relation;
	} else if (binding.relation) {
		binding.alias = from->table.table->lower;
	} else if (from->kind == FROM_TABLE) {
		binding = bind_table(t, &from->table);
		binding.relation = trace_renamed(t, binding.relation, from->column_aliases);
	} else {
		binding.relation = trace_derived(t, frame, from);
	}
	if (from->offset && !binding.table && binding.relation->count) {
		binding.relation = relation_copy(&t->scratch, binding.relation);
		add_named(t, binding.relation, from->offset->text,
		    binding.relation->columns[0].value, false);
	}
	if (from->alias)
		binding.alias = from->alias;
	else if (from->kind == FROM_WINDOW || from->kind == FROM_PARTITIONED)
		binding.alias = from->inner->alias ? from->inner->alias : from->inner->table.table;
	effect_push(t, binding.relation->effects);
	frame_add(t, frame, binding);
}

static bool
has_column(const struct frame *frame, size_t first, size_t end, const struct word *name)
{
	for (size_t i = first; i < end; i++) {
		if (!frame->bindings[i].is_hidden &&
		    relation_find(frame->bindings[i].relation, name, NULL))
			return true;
	}
	return false;
}

/* The sides of a join are bindings[left] up to bindings[right], and those from there on. */
struct sides {
	size_t left;
	size_t right;
};

static void
add_key(struct sql_tracer *t, const struct frame *frame, const struct from *from,
    struct sides sides, const struct word *name, struct relation *keys)
{
	struct value *left = frame_column(t, frame, sides.left, sides.right, name, from->start);
	struct value *right = frame_column(t, frame, sides.right, frame->count, name, from->start);
	struct column key = {.name = name, .value = left};

	if (from->join == JOIN_FULL)
		key.value = value_merge(t, left, right);
	else if (from->join == JOIN_RIGHT || from->join == JOIN_RIGHT_SEMI)
		key.value = right;
	relation_add(keys, key);
	value_push(t, left);
	value_push(t, right);
}

/* The columns that USING or NATURAL makes the two sides share. */
static struct relation *
trace_shared_keys(
    struct sql_tracer *t, const struct frame *frame, const struct from *from, struct sides sides)
{
	struct relation *keys = relation_new(&t->scratch, 0);
	size_t mark = t->values.count;

	LIST_EACH(x, from->using) {
		if (x->kind == EXPR_NAME)
			add_key(t, frame, from, sides, x->name, keys);
	}
	for (size_t i = sides.left; from->is_natural && i < sides.right; i++) {
		if (frame->bindings[i].is_hidden)
			continue;
		COLUMN_EACH(column, frame->bindings[i].relation) {
			if (column->name &&
			    has_column(frame, sides.right, frame->count, column->name))
				add_key(t, frame, from, sides, column->name, keys);
		}
	}
	effect_add(t, mark, SQL_JOIN, from->start);
	return keys;
}

static void
hide(struct frame *frame, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		frame->bindings[i].is_hidden = true;
}

/* Bare names and `*` now see one relation: the keys, then the other columns of each side. */
static void
merge_sides(struct sql_tracer *t, struct frame *frame, size_t first, struct relation *keys)
{
	/* ClickHouse leaves the keys where the left side has them. */
	bool keys_lead = t->s.dialect != SQL_CLICKHOUSE;
	struct relation *merged =
	    keys_lead ? relation_copy(&t->scratch, keys) : relation_new(&t->scratch, 0);

	for (size_t i = first; i < frame->count; i++) {
		const struct binding *side = &frame->bindings[i];

		if (side->is_hidden)
			continue;
		COLUMN_EACH(column, side->relation) {
			const struct column *key =
			    column->name ? relation_find(keys, column->name, NULL) : NULL;

			if (!key)
				relation_add(merged, *column);
			else if (!relation_find(merged, key->name, NULL))
				relation_add(merged, *key);
		}
		merged->stars = value_merge(t, merged->stars, side->relation->stars);
	}
	hide(frame, first, frame->count);
	frame_add(t, frame, (struct binding){.relation = merged});
}

static void
trace_join(struct sql_tracer *t, struct frame *frame, const struct from *from, struct sides sides)
{
	struct relation *keys =
	    from->using || from->is_natural ? trace_shared_keys(t, frame, from, sides) : NULL;

	trace_effect(t, frame, from->on, SQL_JOIN);
	if (from->join == JOIN_LEFT_SEMI)
		hide(frame, sides.right, frame->count);
	if (from->join == JOIN_RIGHT_SEMI)
		hide(frame, sides.left, sides.right);
	if (keys)
		merge_sides(t, frame, sides.left, keys);
}

void
trace_from(struct sql_tracer *t, struct frame *frame, const struct from *list)
{
	struct sides sides = {.left = frame->count};

	LIST_EACH(from, list) {
		if (frame->count >= MOST_JOINED) {
			trace_problem(t, SQL_LIMIT, from->start,
			    "more tables are joined than the limit of %d", MOST_JOINED);
			return;
		}
		sides.right = frame->count;
		/* A comma binds more loosely than JOIN, but in Hive. */
		if (from->follows_comma && t->s.dialect != SQL_HIVE)
			sides.left = sides.right;
		add_item(t, frame, from);
		trace_join(t, frame, from, sides);
	}
}
