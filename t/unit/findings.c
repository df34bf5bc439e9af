/* Gives each target of t/fuzz its inputs: a few seeds, and every input that has ever broken it. */
#include <glob.h>
#include <sys/stat.h>

#include "../fuzz/fuzz.h"
#include "unit.h"

static void
replay_file(const char *path, fuzz_function *target)
{
	FILE *file = fopen(path, "r");
	struct stat status;

	if (!CHECK(file))
		return;
	size_t len = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
	char *data = mem_alloc(len + 1);

	CHECK(fread(data, 1, len, file) == len);
	fclose(file);
	fuzz_input_name = path;
	target(data, len);
	free(data);
}

static void
replay(const char *pattern, fuzz_function *target)
{
	glob_t found;

	if (!CHECK(glob(pattern, 0, NULL, &found) == 0))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		replay_file(found.gl_pathv[i], target);
	globfree(&found);
}

#define DEFINE_TEST(name)                                         \
	static void name##_inputs(void)                           \
	{                                                         \
		replay("t/fuzz/inputs/" #name "/*", fuzz_##name); \
	}
#define LIST_TEST(name) UNIT_TEST(name##_inputs),

FUZZ_EACH_TARGET(DEFINE_TEST)

int
main(void)
{
	static const struct unit_test tests[] = {FUZZ_EACH_TARGET(LIST_TEST)};

	/* Readers say there that they have mended an index. The sanitizers need no stream. */
	stderr = fopen("/dev/null", "w");
	return UNIT_RUN(tests);
}
