/* Heap memory and growing arrays. Running out of memory ends the program, so none returns NULL. */
#ifndef BASE_MEM_H
#define BASE_MEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns zeroed memory. */
void *mem_alloc(size_t size) __attribute__((returns_nonnull));
void *mem_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *mem_strdup(const char *text) __attribute__((returns_nonnull));
_Noreturn void mem_exhausted(void);

/* A growing array. All zeroes is an empty one. A push may move the items. */
#define VEC(type)                                                                        \
	struct {                                                                         \
		type *items; /* NOLINT(bugprone-macro-parentheses): a type takes none */ \
		size_t count;                                                            \
		size_t capacity;                                                         \
	}

#define VEC_EXTEND(v) \
	((v)->items = vec_extend((v)->items, (v)->count, &(v)->capacity, sizeof *(v)->items))
/* Appends a zeroed item and returns its address. */
#define VEC_ADD(v) (VEC_EXTEND(v), &(v)->items[(v)->count++])
#define VEC_PUSH(v, item) (VEC_EXTEND(v), (v)->items[(v)->count] = (item), (void)(v)->count++)
#define VEC_FREE(v) free((v)->items)
#define VEC_SORT(v, compare) vec_sort((v)->items, (v)->count, sizeof *(v)->items, compare)
/* Sorts, and keeps one of each run of items that compare equal. */
#define VEC_SORT_DISTINCT(v, compare) \
	((v)->count = vec_sort_distinct((v)->items, (v)->count, sizeof *(v)->items, compare))
/* Declares `item` as a pointer to each item in turn. The body must not push to v. */
#define VEC_EACH(item, v)                                                               \
	for (__typeof__(*(v)->items) *item = (v)->items; /* NOLINT(bugprone-macro-*) */ \
	     (item) && (item) < (v)->items + (v)->count; (item)++)

void *vec_extend(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
void vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
size_t vec_sort_distinct(
    void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* A list of strings that it does not own. */
typedef VEC(const char *) strings;

/* Orders the items of a `strings` by their bytes. */
int strings_compare(const void *a, const void *b);
bool strings_contain(const strings *list, const char *text);

#endif
