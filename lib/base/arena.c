#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"

#ifndef __has_feature
#define __has_feature(name) 0
#endif

/* ASan sees a block as one allocation, unless it is told which bytes are given out. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

/* The fuzzers leave this many bytes after each allocation, so that ASan sees any overrun. */
#ifndef ARENA_GAP
#define ARENA_GAP 0
#endif

enum {
	ALIGNMENT = 8,
	FIRST_BLOCK = 16 << 10,
	LARGEST_BLOCK = 4 << 20,
};

struct arena_block {
	struct arena_block *older;
	size_t size;
	char data[];
};

static __attribute__((noinline)) void
add_block(struct arena *arena, size_t needed)
{
	size_t size = arena->block ? arena->block->size * 2 : FIRST_BLOCK;

	if (size > LARGEST_BLOCK)
		size = LARGEST_BLOCK;
	if (size < needed)
		size = needed;
	struct arena_block *block = mem_resize(NULL, 1, sizeof *block + size);

	block->older = arena->block;
	block->size = size;
	ASAN_POISON_MEMORY_REGION(block->data, size);
	arena->block = block;
	arena->used = 0;
}

void *
arena_take(struct arena *arena, size_t size)
{
	size_t padded = (size + ARENA_GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);

	if (!arena->block || padded > arena->block->size - arena->used)
		add_block(arena, padded);
	void *memory = arena->block->data + arena->used;

	ASAN_UNPOISON_MEMORY_REGION(memory, size);
	arena->used += padded;
	return memory;
}

char *
arena_copy(struct arena *arena, const void *bytes, size_t len)
{
	char *copy = arena_take(arena, len + 1);

	if (len)
		memcpy(copy, bytes, len);
	copy[len] = '\0';
	return copy;
}

char *
arena_strdup(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text));
}

char *
arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);
	char *text = arena_take(arena, size);

	va_start(args, format);
	vsnprintf(text, size, format, args);
	va_end(args);
	return text;
}

static void
free_blocks(struct arena_block *block)
{
	while (block) {
		struct arena_block *older = block->older;

		free(block);
		block = older;
	}
}

void
arena_reset(struct arena *arena)
{
	if (!arena->block)
		return;
	free_blocks(arena->block->older);
	arena->block->older = NULL;
	ASAN_POISON_MEMORY_REGION(arena->block->data, arena->used);
	arena->used = 0;
}

void
arena_free(struct arena *arena)
{
	free_blocks(arena->block);
	*arena = (struct arena){0};
}
