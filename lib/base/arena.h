/* Memory that is freed all at once. All zeroes is an empty arena. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>
#include <string.h>

struct arena {
	struct arena_block *block; /* the newest, which links to the older ones */
	size_t used;               /* bytes taken from the newest */
};

/* Returns memory that is not zeroed, aligned for pointers, 64-bit integers and doubles. */
void *arena_take(struct arena *arena, size_t size) __attribute__((returns_nonnull));
/* Copies len bytes and adds a NUL. */
char *arena_copy(struct arena *arena, const void *bytes, size_t len)
    __attribute__((returns_nonnull));
char *arena_strdup(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
/* Forgets every allocation, and keeps the newest block for the next ones. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

/* Returns zeroed memory. It is inline, so that zeroing a struct takes a few stores. */
static inline __attribute__((returns_nonnull)) void *
arena_alloc(struct arena *arena, size_t size)
{
	return memset(arena_take(arena, size), 0, size);
}

/* A copy, or NULL for NULL. */
static inline char *
arena_keep(struct arena *arena, const char *text)
{
	return text ? arena_strdup(arena, text) : NULL;
}

#endif
