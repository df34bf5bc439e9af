#include "lake/survey_signs.h"

#include <strings.h>

enum {
	MOST_TWINS = 4, /* tables side by side that may have the same columns */
};

enum datafile_format
node_format(const struct name_node *node)
{
	for (enum datafile_format format = DATAFILE_PARQUET; format < SURVEY_FORMATS; format++)
		if (node->columns[format])
			return format;
	return DATAFILE_UNKNOWN;
}

const struct lake_type *
node_columns(const struct name_node *node)
{
	return node->sole->columns[node_format(node->sole)];
}

enum kinship
node_kinship(
    const struct name_node *node, const struct lake_type *columns, enum datafile_format format)
{
	if (node->table_count != 1 || node_format(node->sole) != format)
		return KIN_STRANGERS;
	return kinship_of(columns, node_columns(node), format);
}

const struct name_node *
nodes_find_typical(const name_nodes *nodes)
{
	const struct name_node *typical = NULL;
	size_t lead = 0;

	VEC_EACH(node, nodes) {
		typical = lead ? typical : *node;
		if (node_kinship(*node, node_columns(typical), node_format(typical->sole)) <
		    KIN_RELATED) {
			lead--;
			continue;
		}
		lead++;
		if (node_columns(*node)->count < node_columns(typical)->count)
			typical = *node;
	}
	return typical;
}

bool
nodes_look_like_tables(const name_nodes *nodes)
{
	VEC_EACH(node, nodes)
		if (!looks_like_table((*node)->name))
			return false;
	return true;
}

/* Returns one that is a sibling's name and more, as orders_bak is; or NULL. */
static const char *
find_namesake(const name_nodes *nodes)
{
	struct keyset names = {0};
	const char *found = NULL;

	VEC_EACH(node, nodes)
		keyset_add_text(&names, (*node)->name);
	VEC_EACH(node, nodes) {
		const char *name = (*node)->name;

		for (size_t len = 1; name[len]; len++)
			if (strchr("_-. 0123456789", name[len]) &&
			    !strchr("0123456789", name[len - 1]) &&
			    keyset_find(&names, name, len) != KEYSET_NONE)
				found = name;
		found = looks_like_copy(name) ? name : found;
	}
	keyset_free(&names);
	return found;
}

static bool
has_telling_column(const struct lake_type *columns)
{
	for (size_t i = 0; i < columns->count; i++)
		if (!looks_like_common_column(columns->members[i].name))
			return true;
	return false;
}

/* Columns can be alike by chance. A plural above them, as in events/a, makes that less likely. */
static const char *
find_doubt_in_columns(const struct name_node *node, const name_nodes *folders)
{
	const struct name_node *typical = nodes_find_typical(folders);
	enum lake_rules rules = datafile_rules(node_format(typical->sole));
	bool is_named = looks_like_table(node->name) && !looks_like_drop(node->name);

	VEC_EACH(folder, folders) {
		struct lake_overlap overlap =
		    lake_type_overlap(node_columns(typical), node_columns(*folder), rules);

		if (overlap.clashing * 4 > overlap.shared)
			return "too many of their columns differ in type";
		is_named = is_named && !looks_like_table((*folder)->name);
	}
	if (is_named || has_telling_column(node_columns(typical)))
		return NULL;
	return "they share only columns that any table may have";
}

/* Of the k=v folders in it, with the sign; or 0. */
static size_t
len_of_key(const struct name_node *node)
{
	const char *sign = node->first_value ? strchr(node->first_value, '=') : NULL;

	return sign ? (size_t)(sign - node->first_value) + 1 : 0;
}

static bool
are_partitioned_alike(const struct name_node *a, const struct name_node *b)
{
	if (!a->first_value || !b->first_value)
		return !a->first_value && !b->first_value;
	return len_of_key(a) == len_of_key(b) &&
	    strncasecmp(a->first_value, b->first_value, len_of_key(a)) == 0;
}

/*
 * A lake mostly keeps its tables at one depth, whatever their language. Many folders, numbered
 * ones, and those of a plural that were not each written apart, are more likely values.
 */
static bool
lie_where_tables_do(const struct name_node *node, const name_nodes *folders)
{
	bool is_named = looks_like_table(node->name) && !looks_like_drop(node->name);

	VEC_EACH(folder, folders)
		if (strpbrk((*folder)->name, "0123456789") || looks_like_value((*folder)->name) ||
		    (is_named && !(*folder)->has_marker))
			return false;
	return node->parent->holds_databases && folders->count <= MOST_TWINS;
}

/* Why plain folders that are alike are tables all the same, or NULL. */
static const char *
find_sign_of_tables(struct survey *s, const struct name_node *node, const name_nodes *folders)
{
	const char *namesake = find_namesake(folders);

	if (!node->parent)
		return "they lie at the top of the lake";
	if (node_format(node))
		return "the folder has files of its own";
	if (looks_like_database(node->name))
		return "the folder is named as a database is";
	if (namesake)
		return arena_printf(
		    &s->arena, "\"%s\" is named as a copy or a variant is", namesake);
	if (nodes_look_like_tables(folders))
		return "they are named as tables are";
	VEC_EACH(folder, folders) {
		if (!are_partitioned_alike(*folder, folders->items[0]))
			return arena_printf(&s->arena,
			    "\"%s\" and \"%s\" are partitioned differently",
			    folders->items[0]->name, (*folder)->name);
		if ((*folder)->has_marker && len_of_key(*folder))
			return arena_printf(&s->arena,
			    "\"%s\" was written as a table, with its own k=v folders",
			    (*folder)->name);
	}
	if (lie_where_tables_do(node, folders))
		return "the folders beside theirs hold tables at this depth";
	return find_doubt_in_columns(node, folders);
}

const char *
find_sign_of_values(const struct name_node *node, const name_nodes *folders)
{
	size_t values = 0;
	size_t tables = 0;

	VEC_EACH(folder, folders) {
		values += looks_like_value((*folder)->name);
		tables += looks_like_table((*folder)->name);
	}
	if (values * 2 > folders->count && (node->parent || values == folders->count))
		return "they are named as values are";
	if (node->has_marker && node->parent && !node_format(node))
		return "one _SUCCESS lies above them";
	if (folders->items[0]->is_in_value && tables == 0 && !find_namesake(folders))
		return "they lie within partitions";
	return NULL;
}

static const char *
describe_difference(struct survey *s, const struct name_node *a, const struct name_node *b)
{
	enum datafile_format format = node_format(a->sole);
	const char *detail = NULL;

	if (format != node_format(b->sole))
		return arena_printf(&s->arena, "\"%s\" is %s and \"%s\" is %s", a->name,
		    datafile_format_name(format), b->name,
		    datafile_format_name(node_format(b->sole)));
	kinship_merge(&s->arena, node_columns(a), node_columns(b), format, &detail);
	if (!detail)
		detail = arena_printf(&s->arena, "of their %zu and %zu columns they share %zu",
		    node_columns(a)->count, node_columns(b)->count,
		    lake_type_overlap(node_columns(a), node_columns(b), datafile_rules(format))
			.shared);
	return arena_printf(&s->arena, "\"%s\" and \"%s\" differ: %s", a->name, b->name, detail);
}

/* Why the folders cannot be one table, or NULL. */
static const char *
find_difference(
    struct survey *s, const struct name_node *node, const name_nodes *folders, enum kinship least)
{
	bool any_has_folded = false;

	VEC_EACH(folder, folders)
		any_has_folded |= (*folder)->has_folded;
	VEC_EACH(folder, folders)
		if ((*folder)->table_count > 1 || ((*folder)->sole != *folder && !any_has_folded))
			return arena_printf(
			    &s->arena, "\"%s\" has tables under it", (*folder)->name);
	const struct name_node *typical = nodes_find_typical(folders);
	enum datafile_format format = node_format(typical->sole);

	VEC_EACH(folder, folders)
		if (node_kinship(*folder, node_columns(typical), format) < least)
			return describe_difference(s, typical, *folder);
	if (node_format(node) &&
	    (!node->columns[format] ||
		node_kinship(typical, node->columns[format], format) < least))
		return "they differ from the folder's own files";
	return NULL;
}

const char *
find_objection(
    struct survey *s, const struct name_node *node, const name_nodes *folders, const char *sign)
{
	const char *difference = find_difference(s, node, folders, sign ? KIN_RELATED : KIN_ALIKE);

	return difference || sign ? difference : find_sign_of_tables(s, node, folders);
}

/* Whether two of its folders are tables, for a reason other than their names. */
static bool
is_surely_database(const struct name_node *node)
{
	const struct name_node *first = NULL;
	size_t settled = 0;

	VEC_EACH(each, &node->folders) {
		const struct name_node *folder = *each;

		settled += folder->is_fixed || is_known_node(folder);
		if (folder->table_count != 1)
			continue;
		first = first ? first : folder;
		if (node_kinship(folder, node_columns(first), node_format(first->sole)) < KIN_ALIKE)
			return true;
	}
	return settled >= 2;
}

bool
node_holds_databases(const struct name_node *node)
{
	size_t databases = 0;
	size_t tables = 0;

	VEC_EACH(folder, &node->folders) {
		if (node_format(*folder) || (*folder)->stems.count == 1 || is_known_node(*folder))
			tables++;
		else
			databases += is_surely_database(*folder);
	}
	return databases >= 2 && databases > 2 * tables;
}
