/*
 * Decides, from the bottom up, what names alone cannot: whether the files of a folder are one
 * table, and whether plain sibling folders are tables or the values of one.
 */
#include <strings.h>

#include "lake/survey_signs.h"

static void
fold(struct survey *s, struct name_node *node)
{
	struct name_node *parent = node->parent;

	VEC_EACH(child, &node->folders)
		if (!(*child)->is_folded)
			fold(s, *child);
	VEC_EACH(child, &node->stems)
		if (!(*child)->is_folded)
			fold(s, *child);
	for (enum datafile_format format = 0; format < SURVEY_FORMATS; format++)
		parent->columns[format] = kinship_merge(
		    &s->arena, parent->columns[format], node->columns[format], format, NULL);
	parent->has_folded |= !node->is_stem;
	node->is_folded = true;
}

static bool
is_open(const struct name_node *node)
{
	return !node->is_fixed && !node->is_folded && node->table_count > 0;
}

/* The less a file's name says, the less its columns need to agree. */
static enum kinship
least_for(const struct name_node *stem)
{
	if (looks_like_table(stem->name))
		return KIN_ALIKE;
	return stem->is_in_value || strlen(stem->name) <= 2 || strpbrk(stem->name, "0123456789")
	    ? KIN_RELATED
	    : KIN_ALIKE;
}

static bool
belongs_to_folder(const struct name_node *stem)
{
	const struct known_table *known = stem->parent->known[stem->format];
	const struct lake_type *own[] = {
	    stem->parent->columns[stem->format], known ? known->columns : NULL};
	enum kinship least = looks_like_table(stem->name) ? KIN_ALIKE : KIN_RELATED;

	if (stem->is_in_value && !stem->is_crowded)
		return true;
	for (size_t i = 0; i < COUNT_OF(own) && !looks_like_copy(stem->name); i++)
		if (own[i] && node_kinship(stem, own[i], stem->format) >= least)
			return true;
	return false;
}

/* A lone uploads/customers.csv is named as it would be once orders.csv lies beside it. */
static bool
stands_for_folder(const struct name_node *stem)
{
	const struct name_node *folder = stem->parent;

	if (folder->known[stem->format] || strcasecmp(stem->name, folder->name) == 0)
		return true;
	if (!folder->parent || looks_like_database(folder->name))
		return false;
	VEC_EACH(child, &folder->folders)
		if ((*child)->table_count)
			return false;
	return folder->parent->parent || !looks_like_table(stem->name) ||
	    (looks_like_table(folder->name) && !looks_like_drop(folder->name));
}

static bool
has_open_folders(const struct name_node *node)
{
	VEC_EACH(child, &node->folders)
		if ((*child)->table_count || (*child)->is_fixed)
			return true;
	return false;
}

/* Files of different names are one table if all, or nearly all, are alike. */
static void
fold_alike_stems(struct survey *s, struct name_node *node, const name_nodes *stems)
{
	const struct name_node *typical = nodes_find_typical(stems);
	name_nodes alike = {0};

	VEC_EACH(stem, stems)
		if (!looks_like_copy((*stem)->name) &&
		    node_kinship(*stem, node_columns(typical), typical->format) >= least_for(*stem))
			VEC_PUSH(&alike, *stem);
	if (alike.count * 4 >= stems->count * 3 && !nodes_look_like_tables(&alike) &&
	    (node->parent || !has_open_folders(node))) {
		VEC_EACH(stem, &alike)
			fold(s, *stem);
		node->reason = "its files have different names, but the same columns";
	}
	VEC_FREE(&alike);
}

static void
fold_stems(struct survey *s, struct name_node *node)
{
	name_nodes open = {0};
	bool has_fixed = false;

	VEC_EACH(stem, &node->stems) {
		has_fixed |= (*stem)->is_fixed;
		if (is_open(*stem) && belongs_to_folder(*stem))
			fold(s, *stem);
		else if (is_open(*stem))
			VEC_PUSH(&open, *stem);
	}
	if (open.count && !has_fixed && !node_format(node)) {
		if (open.count > 1)
			fold_alike_stems(s, node, &open);
		else if (stands_for_folder(open.items[0]))
			fold(s, open.items[0]);
	}
	VEC_FREE(&open);
}

/* A table that is known to have plain values takes in each newcomer that fits it. */
static bool
fold_into_known(struct survey *s, struct name_node *node)
{
	bool is_known = false;

	for (enum datafile_format format = 0; format < SURVEY_FORMATS; format++) {
		const struct known_table *known = node->known[format];

		if (!known || !known->place.has_plain_values || !known->columns)
			continue;
		is_known = true;
		VEC_EACH(folder, &node->folders)
			if (is_open(*folder) && !looks_like_copy((*folder)->name) &&
			    node_kinship(*folder, known->columns, format) >= KIN_RELATED)
				fold(s, *folder);
	}
	return is_known && node->has_folded;
}

/* A stored table keeps its name, though its new siblings may show that it was a partition. */
static void
doubt_newcomers(struct survey *s, const struct name_node *node, const name_nodes *newcomers)
{
	name_nodes all = {0};
	bool is_overridden = false;

	VEC_EACH(folder, &node->folders) {
		is_overridden |= (*folder)->is_fixed &&
		    (!is_known_node(*folder) || (*folder)->rule || !node_format(*folder));
		if ((*folder)->table_count)
			VEC_PUSH(&all, *folder);
	}
	if (!is_overridden && !find_objection(s, node, &all, find_sign_of_values(node, &all)))
		newcomers->items[0]->sole->doubt =
		    "it and the stored tables beside it look like partitions of one, which --reclassify would make them";
	VEC_FREE(&all);
}

static void
judge_folders(struct survey *s, struct name_node *node, const name_nodes *folders)
{
	const char *sign = find_sign_of_values(node, folders);

	if (!sign && folders->count == 1)
		return;
	const char *why_not = find_objection(s, node, folders, sign);

	if (why_not) {
		survey_decide(
		    s, node->path, "separate", "its folders are no partitions: %s", why_not);
		return;
	}
	VEC_EACH(folder, folders)
		fold(s, *folder);
	if (!sign)
		node->doubt =
		    "its folders are taken for partitions, since their columns agree; if they are tables, split it in --overrides";
	survey_decide(s, node->path, "merged",
	    "its folders are partitions: their columns agree%s%s", sign ? ", and " : "",
	    sign ? sign : "");
}

static void
fold_folders(struct survey *s, struct name_node *node)
{
	name_nodes open = {0};
	const struct name_node *fixed = NULL;

	if (fold_into_known(s, node))
		return;
	VEC_EACH(folder, &node->folders) {
		if ((*folder)->is_fixed)
			fixed = *folder;
		else if (is_open(*folder))
			VEC_PUSH(&open, *folder);
	}
	if (open.count && fixed) {
		survey_decide(s, node->path, "separate",
		    "its folders are no partitions: \"%s\" is settled as a table, or as holding one",
		    fixed->name);
		doubt_newcomers(s, node, &open);
	} else if (open.count) {
		judge_folders(s, node, &open);
	}
	VEC_FREE(&open);
}

static void
count_under(struct name_node *node, const name_nodes *children)
{
	VEC_EACH(each, children) {
		const struct name_node *child = *each;

		node->is_fixed |= child->is_fixed;
		node->has_trouble |= child->has_trouble;
		if (child->is_folded || child->table_count == 0)
			continue;
		node->table_count += child->table_count;
		node->sole = child->sole;
	}
}

static void
count_tables(struct name_node *node)
{
	count_under(node, &node->folders);
	count_under(node, &node->stems);
	for (enum datafile_format format = 0; format < SURVEY_FORMATS; format++) {
		if (node->columns[format]) {
			node->table_count++;
			node->sole = node;
		}
	}
	node->is_fixed |=
	    node->rule || (is_known_node(node) && (node->table_count || node->has_trouble));
}

static void
judge(struct survey *s, struct name_node *node)
{
	if (!node->is_split) {
		fold_stems(s, node);
		fold_folders(s, node);
	}
	count_tables(node);
}

/* Siblings are judged together, once all that lies under any of them has been. */
void
survey_fold(struct survey *s, struct name_tree *tree)
{
	for (size_t i = tree->nodes.count; i-- > 0;) {
		struct name_node *node = tree->nodes.items[i];

		node->holds_databases = node_holds_databases(node);
		VEC_EACH(stem, &node->stems)
			count_tables(*stem);
		VEC_EACH(folder, &node->folders)
			judge(s, *folder);
	}
	judge(s, tree->nodes.items[0]);
}
