#include "catalog.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/path.h"
#include "fuzz.h"
#include "graph/index.h"
#include "sync/load.h"

static const struct registry no_registry;
static struct catalog catalog;
static struct buf folder;

static void
remove_catalog(void)
{
	unlink(index_path(&catalog.store, "graph"));
	unlink(index_path(&catalog.store, "search"));
	rmdir(folder.data);
	buf_free(&folder);
	catalog_close(&catalog);
}

static void
load_catalog(void)
{
	static char path[] = "t/fuzz/catalog.ndjson";
	struct store store = {0};
	struct load load = {.store = &store, .registry = &no_registry, .is_quiet = true};
	struct intake in = {0};
	struct error e = {0};

	fuzz_load_dictionary();
	if (intake_read(&in, (char *[]){path, NULL}, &no_registry, &e) < 0 ||
	    store_open_scratch(&store, &e) < 0 || load_all(&load, &in, &e) < 0 ||
	    catalog_borrow(&catalog, &store, &no_registry, &e) < 0)
		fuzz_fail(e.message, __FILE__, __LINE__);
	intake_free(&in);
}

struct catalog *
fuzz_catalog(void)
{
	if (!catalog.registry) {
		const char *place = path_variable("TMPDIR");

		buf_printf(&folder, "%s/metapipe-fuzz-XXXXXX", place ? place : P_tmpdir);
		catalog.registry = &no_registry;
		load_catalog();
		REQUIRE(mkdtemp(folder.data) && setenv("META_INDEX_DIR", folder.data, true) == 0);
		atexit(remove_catalog);
	}
	catalog_forget(&catalog);
	return &catalog;
}

void
fuzz_put_index(const char *index, const char *bytes, size_t size)
{
	int fd = open(index_path(&catalog.store, index), O_WRONLY | O_CREAT, 0600);

	REQUIRE(write_fully(fd, bytes, size) == 0 && ftruncate(fd, (off_t)size) == 0);
	close(fd);
}

void
fuzz_edit_index(char *bytes, const size_t *starts, size_t count, const char *data, size_t len)
{
	const struct fuzz_edit *edits = (const struct fuzz_edit *)data;

	for (size_t i = 0; i < len / sizeof *edits; i++) {
		const size_t *start = starts + edits[i].section % count;
		size_t offset = edits[i].offset[0] | (size_t)edits[i].offset[1] << 8;

		bytes[start[0] + offset % (start[1] - start[0])] = (char)edits[i].byte;
	}
}
