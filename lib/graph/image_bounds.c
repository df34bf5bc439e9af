/*
 * A checksum shows that a block is as it was written, and not that its writer was right. So each
 * number that readers use as a position is held to the head's counts as well.
 */
#include "graph/image.h"

/* Each of these judges the items from `first` up to `end`. */
typedef bool items_test(const struct image *image, const void *items, size_t first, size_t end);

static bool
roots_fit(const struct image *image, const void *items, size_t first, size_t end)
{
	const struct image_counts *n = &image->head.counts;
	const struct image_root *roots = items;

	for (size_t i = first; i < end; i++)
		if (roots[i].first_part < n->roots || roots[i].first_part > image_nodes(image) ||
		    (i < n->roots && (roots[i].name > n->text || roots[i].group >= n->groups)))
			return false;
	return true;
}

static bool
parts_fit(const struct image *image, const void *items, size_t first, size_t end)
{
	const struct image_counts *n = &image->head.counts;
	const struct image_part *parts = items;

	for (size_t i = first; i < end; i++)
		if (parts[i].root >= n->roots || parts[i].name > n->text)
			return false;
	return true;
}

static bool
groups_fit(const struct image *image, const void *items, size_t first, size_t end)
{
	const struct image_group *groups = items;

	for (size_t i = first; i < end; i++)
		for (size_t text = 0; text < COUNT_OF(groups->texts); text++)
			if (groups[i].texts[text] > image->head.counts.text)
				return false;
	return true;
}

static bool
labels_fit(const struct image *image, const void *items, size_t first, size_t end)
{
	const struct edge_label *labels = items;

	for (size_t i = first; i < end; i++)
		if ((labels[i].builder != NODE_NONE && labels[i].builder >= image_nodes(image)) ||
		    labels[i].type > EDGE_CONSUMES || labels[i].origin > ORIGIN_SQL_PARSE)
			return false;
	return true;
}

static bool
firsts_fit(const struct image *image, const void *items, size_t first, size_t end)
{
	const uint32_t *firsts = items;

	for (size_t i = first ? first : 1; i < end; i++)
		if (firsts[i - 1] > firsts[i])
			return false;
	return firsts[end - 1] <= image->head.counts.edges;
}

static bool
edges_fit(const struct image *image, const void *items, size_t first, size_t end)
{
	const struct image_edge *edges = items;
	uint32_t nodes = image_nodes(image);
	uint32_t labels = image->head.counts.labels;

	for (size_t i = first; i < end; i++)
		if (edges[i].node >= nodes || edges[i].label >= labels)
			return false;
	return true;
}

bool
image_block_fits(const struct image *image, size_t block)
{
	const struct image_counts *n = &image->head.counts;
	const struct {
		items_test *fit;
		size_t count;
		size_t size;
	} sections[SECTION_TEXT] = {
	    {roots_fit, (size_t)n->roots + 1, sizeof(struct image_root)},
	    {parts_fit, n->parts, sizeof(struct image_part)},
	    {groups_fit, n->groups, sizeof(struct image_group)},
	    {labels_fit, n->labels, sizeof(struct edge_label)},
	    {firsts_fit, (size_t)image_nodes(image) + 1, sizeof(uint32_t)},
	    {firsts_fit, (size_t)image_nodes(image) + 1, sizeof(uint32_t)},
	    {edges_fit, n->edges, sizeof(struct image_edge)},
	    {edges_fit, n->edges, sizeof(struct image_edge)},
	};
	size_t low = block * IMAGE_BLOCK;
	size_t high = low + IMAGE_BLOCK;

	for (size_t i = 0; i < COUNT_OF(sections) && image->starts[i] < high; i++) {
		size_t start = image->starts[i];
		size_t size = sections[i].size;
		size_t first = low > start ? (low - start) / size : 0;
		size_t end = (high - start + size - 1) / size;

		if (end > sections[i].count)
			end = sections[i].count;
		if (first < end && !sections[i].fit(image, image->bytes + start, first, end))
			return false;
	}
	return true;
}
