/* A job's edges, as the inputs and outputs of its event. */
#include <ctype.h>

#include "base/text.h"
#include "io/json_write.h"
#include "query/export_openlineage_steps.h"

static int
compare_names(struct name left, struct name right)
{
	int order = strcmp(left.root ? left.root : "", right.root ? right.root : "");

	return order || !left.root ? order : strcmp(left.part, right.part);
}

int
ol_compare_edges(const void *a, const void *b)
{
	const struct ol_edge *left = a;
	const struct ol_edge *right = b;
	int order = strcmp(left->job, right->job);

	order = order ? order : compare_names(left->dst, right->dst);
	order = order ? order : compare_names(left->src, right->src);
	return order ? order : left->is_indirect - right->is_indirect;
}

static const char *
upper(struct ol_export *x, const char *text)
{
	char *copy = arena_keep(&x->arena, text);

	for (char *c = copy; c && *c; c++)
		*c = (char)toupper((unsigned char)*c);
	return copy;
}

void
ol_put_type(struct ol_export *x, const char *root, bool is_view)
{
	struct name name = name_of_root(root);
	const char *type = name_is(name, "path") ? "file" : name_type(name)->name;
	struct buf *out = &x->out->text;

	if (name_is(name, "tab"))
		type = is_view ? "view" : "table";
	ol_open_facet(out, "datasetType", "DatasetTypeDatasetFacet", "1-0-0");
	json_put_text(out, "datasetType", upper(x, type));
	json_close_object(out);
}

static void
put_step(struct ol_export *x, const struct ol_edge *edge, const char *subtype)
{
	struct buf *out = &x->out->text;

	json_open_object(out, NULL);
	json_put_text(out, "type", edge->is_indirect ? "INDIRECT" : "DIRECT");
	json_put_text(out, "subtype",
	    subtype && text_equal(subtype, "group") ? "GROUP_BY" : upper(x, subtype));
	json_put_text(out, "description", json_get_text(edge->value, "expression"));
	json_close_object(out);
}

static void
put_input_field(struct ol_export *x, const struct ol_edge *edge)
{
	const struct json *uses = edge->is_indirect ? json_get(edge->value, "uses") : NULL;
	struct buf *out = &x->out->text;

	json_open_object(out, NULL);
	ol_put_name(x, edge->src);
	json_open_array(out, "transformations");
	JSON_EACH(use, uses)
		put_step(x, edge, json_text(use));
	if (!json_first(uses))
		put_step(x, edge, json_get_text(edge->value, "transform"));
	json_close_array(out);
	json_close_object(out);
}

static bool
is_from_field(const struct ol_edge *edge)
{
	return edge->src.root && edge->src.part[0];
}

static const char *
field_of(struct ol_export *x, struct name name)
{
	struct urn urn;
	struct error ignored;

	if (urn_parse(&x->arena, name_urn(&x->arena, name), &urn, &ignored) < 0)
		return NULL;
	return openlineage_spell_field(&x->arena, &urn);
}

static void
put_fields(struct ol_export *x, const struct ol_edge *first, const struct ol_edge *end)
{
	struct buf *out = &x->out->text;
	const char *open = NULL;

	json_open_object(out, "fields");
	for (const struct ol_edge *edge = first; edge <= end; edge++) {
		if (edge < end && (!is_from_field(edge) || !edge->dst.part[0]))
			continue;
		if (open && (edge == end || !text_equal(open, edge->dst.part))) {
			json_close_array(out);
			json_close_object(out);
			open = NULL;
		}
		if (edge == end)
			break;
		if (!open) {
			json_open_object(out, field_of(x, edge->dst));
			json_open_array(out, "inputFields");
			open = edge->dst.part;
		}
		put_input_field(x, edge);
	}
	json_close_object(out);
}

static void
put_column_lineage(struct ol_export *x, const struct ol_edge *first, const struct ol_edge *end)
{
	struct buf *out = &x->out->text;
	bool has_columns = false;

	for (const struct ol_edge *edge = first; edge < end; edge++)
		has_columns |= is_from_field(edge);
	if (!has_columns)
		return;
	ol_open_facet(out, "columnLineage", "ColumnLineageDatasetFacet", "1-2-0");
	put_fields(x, first, end);
	json_open_array(out, "dataset");
	for (const struct ol_edge *edge = first; edge < end; edge++)
		if (is_from_field(edge) && !edge->dst.part[0])
			put_input_field(x, edge);
	json_close_array(out);
	json_close_object(out);
}

static void
put_exact_lineage(struct ol_export *x, const struct ol_edge *first, const struct ol_edge *end)
{
	struct buf *out = &x->out->text;

	ol_open_facet(out, OPENLINEAGE_EXACT_FACET, "DatasetFacet", NULL);
	json_open_array(out, "inputs");
	for (const struct ol_edge *edge = first; edge < end; edge++) {
		if (!edge->src.root || is_from_field(edge))
			continue;
		json_open_object(out, NULL);
		ol_put_name(x, edge->src);
		json_put_text(out, "into", field_of(x, edge->dst));
		json_close_object(out);
	}
	json_close_array(out);
	json_close_object(out);
}

/* A table's own event says whether it is a view. */
static void
open_dataset(struct ol_export *x, const char *root)
{
	json_open_object(&x->out->text, NULL);
	ol_put_name(x, name_of_root(root));
	json_open_object(&x->out->text, "facets");
	if (!name_is(name_of_root(root), "tab"))
		ol_put_type(x, root, false);
}

static void
close_dataset(struct ol_export *x)
{
	json_close_object(&x->out->text);
	json_close_object(&x->out->text);
}

static void
put_inputs(struct ol_export *x, const struct ol_edge *first, const struct ol_edge *end)
{
	struct keyset seen = {0};

	json_open_array(&x->out->text, "inputs");
	for (const struct ol_edge *edge = first; edge < end; edge++) {
		const char *root = edge->src.root;

		if (!root || !keyset_insert(&seen, root, strlen(root)))
			continue;
		open_dataset(x, root);
		close_dataset(x);
	}
	json_close_array(&x->out->text);
	keyset_free(&seen);
}

void
ol_put_datasets(struct ol_export *x, const struct ol_edge *first, const struct ol_edge *end)
{
	put_inputs(x, first, end);
	json_open_array(&x->out->text, "outputs");
	while (first < end && !first->dst.root)
		first++;
	for (const struct ol_edge *next = first; first < end; first = next) {
		while (next < end && text_equal(next->dst.root, first->dst.root))
			next++;
		open_dataset(x, first->dst.root);
		put_column_lineage(x, first, next);
		put_exact_lineage(x, first, next);
		close_dataset(x);
	}
	json_close_array(&x->out->text);
}
