#include "fuzz.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "io/json_write.h"
#include "model/dictionary.h"

const char *fuzz_input_name = "the input";

void
fuzz_fail(const char *what, const char *file, int line)
{
	printf("# %s:%d: %s breaks the promise: %s\n", file, line, fuzz_input_name, what);
	fflush(stdout);
	abort();
}

void
fuzz_require_equal(const char *a, const char *b, const char *file, int line)
{
	if (text_equal(a, b))
		return;
	printf("#   one: %s\n# other: %s\n", a, b);
	fuzz_fail("the texts are equal", file, line);
}

void
fuzz_require_refusal(const struct error *e)
{
	REQUIRE(e->status == E_INPUT || e->status == E_USAGE);
	REQUIRE(e->message[0]);
}

void
fuzz_take_record(void *context, const char *line)
{
	struct arena arena = {0};
	struct error e;

	(void)context;
	if (!json_parse(&arena, line, strlen(line), &e))
		REQUIRE_EQUAL(line, e.message);
	arena_free(&arena);
}

void
fuzz_require_json(const struct json *value)
{
	struct buf text = {0};

	json_put_value(&text, NULL, value);
	fuzz_take_record(NULL, text.data);
	buf_free(&text);
}

void
fuzz_require_type(const struct lake_type *type)
{
	struct arena arena = {0};
	struct error e = {0};
	const char *text = lake_type_text(&arena, type);
	const struct lake_type *again = lake_type_parse(&arena, text, &e);

	REQUIRE_EQUAL(text, again ? lake_type_text(&arena, again) : e.message);
	REQUIRE(lake_type_merge(&arena, type, type, LAKE_RULES_DECLARED, &e));
	fuzz_touch(lake_type_text(&arena, lake_type_settle(&arena, type)));
	arena_free(&arena);
}

void
fuzz_load_dictionary(void)
{
	static bool is_loaded;
	struct error e;

	REQUIRE(is_loaded || dictionary_load(NULL, &e) == 0);
	is_loaded = true;
}

const struct registry *
fuzz_registry(void)
{
	static struct registry registry;
	static struct arena arena;
	struct error e;

	if (!registry.path && registry_load(&arena, "t/fuzz/sources.json", &registry, &e) < 0)
		fuzz_fail(e.message, __FILE__, __LINE__);
	return &registry;
}

void
fuzz_touch(const char *text)
{
	volatile size_t len = text ? strlen(text) : 0;

	(void)len;
}

char *
fuzz_file(const void *data, size_t len)
{
	static char path[32];
	static int fd;

	if (!path[0]) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof path, "/dev/fd/%d", fd);
	}
	REQUIRE(pwrite(fd, data, len, 0) == (ssize_t)len && ftruncate(fd, (off_t)len) == 0);
	return path;
}

void
fuzz_add_varint(struct buf *out, size_t number)
{
	for (; number >= 0x80; number >>= 7)
		buf_add_char(out, (char)(number | 0x80));
	buf_add_char(out, (char)number);
}

void
fuzz_datafile(const struct lake_file *file)
{
	struct datafile_reader *reader = datafile_reader_new(NULL);
	struct datafile found;
	struct error e = {0};

	if (datafile_read(reader, file, &found, &e) < 0) {
		fuzz_require_refusal(&e);
	} else if (found.columns) {
		REQUIRE(found.rows >= 0 && found.rows <= LAKE_MAX_FILE_ROWS);
		REQUIRE(found.columns->kind == LAKE_STRUCT);
		fuzz_require_type(found.columns);
	}
	datafile_reader_free(reader);
}
