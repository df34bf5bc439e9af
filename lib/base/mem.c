#include "base/mem.h"

#include <err.h>
#include <string.h>

#include "base/error.h"
#include "base/progress.h"

void
mem_exhausted(void)
{
	progress_stop();
	errx(E_TRY_AGAIN, "out of memory");
}

void *
mem_alloc(size_t size)
{
	void *block = calloc(1, size ? size : 1);

	if (!block)
		mem_exhausted();
	return block;
}

void *
mem_resize(void *old, size_t count, size_t size)
{
	void *block = reallocarray(old, count ? count : 1, size);

	if (!block)
		mem_exhausted();
	return block;
}

char *
mem_strdup(const char *text)
{
	size_t size = strlen(text) + 1;

	return memcpy(mem_alloc(size), text, size);
}

void *
vec_extend(void *items, size_t count, size_t *capacity, size_t size)
{
	if (!items || count == *capacity) {
		*capacity = count ? count * 2 : 8;
		items = mem_resize(items, *capacity, size);
	}
	memset((char *)items + count * size, 0, size);
	return items;
}

void
vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	const char *first = items;
	size_t sorted = 1;

	/* Most lists come in order already. */
	while (sorted < count && compare(first + (sorted - 1) * size, first + sorted * size) <= 0)
		sorted++;
	if (sorted < count)
		qsort(items, count, size, compare);
}

size_t
vec_sort_distinct(
    void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	char *bytes = items;
	size_t kept = count > 0;

	vec_sort(items, count, size, compare);
	for (size_t i = 1; i < count; i++) {
		if (compare(bytes + (kept - 1) * size, bytes + i * size) == 0)
			continue;
		if (kept < i)
			memcpy(bytes + kept * size, bytes + i * size, size);
		kept++;
	}
	return kept;
}

int
strings_compare(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool
strings_contain(const strings *list, const char *text)
{
	VEC_EACH(item, list)
		if (strcmp(*item, text) == 0)
			return true;
	return false;
}
