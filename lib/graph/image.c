#include "graph/image.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char magic[8] = "mpgraph";

static size_t
block_count(const struct image *image)
{
	return image->starts[SECTIONS] / IMAGE_BLOCK;
}

/* The head has the first block to itself. */
static void
lay_out(struct image *image)
{
	const struct image_counts *n = &image->head.counts;
	size_t firsts = ((size_t)n->roots + n->parts + 1) * sizeof(uint32_t);
	size_t edges = n->edges * sizeof(struct image_edge);
	const size_t sizes[SECTIONS] = {((size_t)n->roots + 1) * sizeof(struct image_root),
	    n->parts * sizeof(struct image_part), n->groups * sizeof(struct image_group),
	    n->labels * sizeof(struct edge_label), firsts, firsts, edges, edges,
	    (size_t)n->text + 1};
	size_t at = IMAGE_BLOCK;

	for (enum section section = 0; section < SECTIONS; section++) {
		image->starts[section] = at;
		at += (sizes[section] + 7) / 8 * 8;
	}
	image->starts[SECTIONS] = (at + IMAGE_BLOCK - 1) / IMAGE_BLOCK * IMAGE_BLOCK;
	image->size = image->starts[SECTIONS] + block_count(image) * sizeof(uint64_t);
}

void
image_make(struct image *image, const struct image_counts *counts)
{
	*image = (struct image){.head = {.version = IMAGE_VERSION, .counts = *counts}};
	memcpy(image->head.magic, magic, sizeof magic);
	lay_out(image);
	image->bytes = mem_alloc(image->size);
}

static uint64_t *
sums_of(const struct image *image)
{
	return (uint64_t *)(image->bytes + image->starts[SECTIONS]);
}

/* The number counts too, so that a block in another's place is noticed. */
static uint64_t
sum_block(const struct image *image, size_t block)
{
	return hash_bytes(image->bytes + block * IMAGE_BLOCK, IMAGE_BLOCK) + block +
	    (uint64_t)image->head.milestone.loaded;
}

static uint64_t
sum_head(const struct image_head *head)
{
	return hash_bytes(head, offsetof(struct image_head, head_sum));
}

void
image_seal(struct image *image, const struct milestone *milestone)
{
	struct image_head *head = &image->head;

	head->milestone = *milestone;
	for (size_t block = 1; block < block_count(image); block++)
		sums_of(image)[block] = sum_block(image, block);
	head->content_sum = hash_bytes(sums_of(image), block_count(image) * sizeof(uint64_t));
	head->head_sum = sum_head(head);
	memcpy(image->bytes, head, sizeof *head);
}

/* They must suit even the zeroes that stand in for a damaged image, where each number is 0. */
static bool
counts_fit(const struct image_counts *n)
{
	return (uint64_t)n->roots + n->parts < NODE_NONE && (n->roots || !n->parts);
}

/* Then so does every text within it. */
static bool
text_ends(const struct image *image, int fd)
{
	off_t place = (off_t)(image->starts[SECTION_TEXT] + image->head.counts.text);
	char last;

	return pread(fd, &last, 1, place) == 1 && last == '\0';
}

static const char *
map_file(struct image *image, int fd)
{
	struct image_head *head = &image->head;
	struct stat status;

	if (fstat(fd, &status) < 0 || read(fd, head, sizeof *head) != sizeof *head ||
	    memcmp(head->magic, magic, sizeof magic) != 0)
		return "is damaged";
	if (head->version != IMAGE_VERSION)
		return "is of another version";
	lay_out(image);
	if (head->head_sum != sum_head(head) || (size_t)status.st_size != image->size ||
	    !counts_fit(&head->counts) || !text_ends(image, fd))
		return "is damaged";
	void *bytes = mmap(NULL, image->size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		return "cannot be read";
	image->bytes = bytes;
	image->is_mapped = true;
	image->checked = mem_alloc(block_count(image));
	return NULL;
}

const char *
image_map(struct image *image, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	*image = (struct image){0};
	if (fd < 0)
		return errno == ENOENT ? "is missing" : "cannot be read";
	const char *fault = map_file(image, fd);

	close(fd);
	if (fault)
		*image = (struct image){0};
	return fault;
}

static bool
block_is_sound(const struct image *image, size_t block)
{
	return sums_of(image)[block] == sum_block(image, block) && image_block_fits(image, block);
}

bool
image_is_sound(const struct image *image)
{
	for (size_t block = 1; block < block_count(image); block++)
		if (!block_is_sound(image, block))
			return false;
	return true;
}

void
image_check_blocks(struct image *image, size_t start, size_t size)
{
	size_t last = (start + size - 1) / IMAGE_BLOCK;

	for (size_t block = start / IMAGE_BLOCK; image->checked && block <= last; block++) {
		if (image->checked[block] || block_is_sound(image, block))
			image->checked[block] = true;
		else
			image->on_damage(image->context);
	}
}

void
image_replace(struct image *image, struct image *sound)
{
	struct image *old = mem_alloc(sizeof *old);

	*old = *image;
	*image = *sound;
	image->replaced = old;
	*sound = (struct image){0};
}

void
image_free(struct image *image)
{
	if (image->replaced)
		image_free(image->replaced);
	free(image->replaced);
	if (image->is_mapped)
		munmap(image->bytes, image->size);
	else
		free(image->bytes);
	free(image->checked);
	*image = (struct image){0};
}

const char *
image_text(struct image *image, uint32_t position)
{
	size_t left = (size_t)image->head.counts.text + 1 - position;

	return IMAGE_ITEMS(
	    char, image, SECTION_TEXT, position, left > IMAGE_MAX_TEXT ? IMAGE_MAX_TEXT + 1 : left);
}

static uint32_t
find_root(struct image *image, int64_t entity)
{
	uint32_t low = 0;

	for (uint32_t high = image->head.counts.roots; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		int64_t id = image_root(image, middle)->id;

		if (id == entity)
			return middle;
		if (id < entity)
			low = middle + 1;
		else
			high = middle;
	}
	return NODE_NONE;
}

uint32_t
image_find(struct image *image, int64_t entity, const char *part)
{
	uint32_t root = find_root(image, entity);

	if (root == NODE_NONE || !part[0])
		return root;
	const struct image_root *pair = image_root(image, root);
	uint32_t low = pair[0].first_part;

	for (uint32_t high = pair[1].first_part; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		int order = strcmp(image_text(image, image_part(image, middle)->name), part);

		if (order == 0)
			return middle;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return NODE_NONE;
}
