/*
 * A graph as one run of bytes, in memory or mapped from a file: a head, the sections, and a
 * checksum for each block of them. A block is checked when it is first read, so a short walk in a
 * large file costs only the blocks that it touches.
 */
#ifndef GRAPH_IMAGE_H
#define GRAPH_IMAGE_H

#include "graph/edge.h"
#include "store/history.h"

/* Raise it with any change to the layout or to which edges there are. */
#define IMAGE_VERSION 1
#define IMAGE_BLOCK 4096
/* No text is longer, in bytes. */
#define IMAGE_MAX_TEXT URN_MAX_NAME

/* Nodes are numbered: first the roots, by id, then the parts, by root and name. */
enum section {
	SECTION_ROOTS, /* and one more, to end the last one's parts */
	SECTION_PARTS,
	SECTION_GROUPS,
	SECTION_LABELS,
	SECTION_FIRST, /* for each direction and node, its first edge; and one more */
	SECTION_EDGES = SECTION_FIRST + 2,
	SECTION_TEXT = SECTION_EDGES + 2,
	SECTIONS,
};

/* Each text is a position in SECTION_TEXT. */
struct image_root {
	int64_t id;
	uint32_t name;
	uint32_t first_part;
	uint32_t group;
	uint32_t is_table;
};

struct image_part {
	uint32_t root;
	uint32_t name;
};

struct image_group {
	uint32_t texts[4]; /* in the order of struct node_group */
};

struct image_edge {
	uint32_t node;
	uint32_t label;
};

struct image_counts {
	uint32_t roots;
	uint32_t parts;
	uint32_t groups;
	uint32_t labels;
	uint32_t edges;
	uint32_t text;
};

struct image_head {
	char magic[8];
	uint64_t version; /* which also tells another byte order */
	struct milestone milestone;
	struct image_counts counts;
	uint64_t content_sum; /* of the blocks' checksums */
	uint64_t head_sum;    /* of all above */
};

/* All zeroes has no nodes. */
struct image {
	struct image_head head;
	char *bytes;
	size_t size;
	size_t starts[SECTIONS + 1]; /* the last is that of the checksums */
	uint8_t *checked;            /* for each block; NULL if it needs no checks */
	bool is_mapped;

	/* Called at a bad block, to call image_replace. */
	void (*on_damage)(void *context);
	void *context;
	struct image *replaced; /* kept, since readers may hold pointers into it */
};

/* Makes zeroed sections, to be filled and then sealed. */
void image_make(struct image *image, const struct image_counts *counts);
void image_seal(struct image *image, const struct milestone *milestone);
/* Returns NULL, or what is wrong with the file: "is missing", say. */
const char *image_map(struct image *image, const char *path);
/* Checks every block. */
bool image_is_sound(const struct image *image);
/* Goes on with the bytes of an image of the same counts, which it takes over. */
void image_replace(struct image *image, struct image *sound);
void image_free(struct image *image);

/* Whether each position in the block lies within what it points into. */
bool image_block_fits(const struct image *image, size_t block);
void image_check_blocks(struct image *image, size_t start, size_t size);

/* The address of `count` items of a section, from number `first` on. */
static inline void *
image_items(struct image *image, enum section section, size_t first, size_t count, size_t item_size)
{
	size_t start = image->starts[section] + first * item_size;
	size_t size = count * item_size;

	if (image->checked && size &&
	    !(size <= IMAGE_BLOCK && image->checked[start / IMAGE_BLOCK] &&
		image->checked[(start + size - 1) / IMAGE_BLOCK]))
		image_check_blocks(image, start, size);
	return image->bytes + start;
}

#define IMAGE_ITEMS(type, image, section, first, count) \
	((type *)image_items(                           \
	    image, section, first, count, sizeof(type))) /* NOLINT(bugprone-macro-*) */

static inline struct image_root *
image_root(struct image *image, uint32_t root)
{
	return IMAGE_ITEMS(struct image_root, image, SECTION_ROOTS, root, 2);
}

/* Takes a node's number. */
static inline struct image_part *
image_part(struct image *image, uint32_t node)
{
	return IMAGE_ITEMS(
	    struct image_part, image, SECTION_PARTS, node - image->head.counts.roots, 1);
}

static inline uint32_t
image_nodes(const struct image *image)
{
	return image->head.counts.roots + image->head.counts.parts;
}

const char *image_text(struct image *image, uint32_t position);
/* The node, or NODE_NONE. */
uint32_t image_find(struct image *image, int64_t entity, const char *part);

#endif
