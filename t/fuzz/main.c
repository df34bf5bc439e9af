/* libFuzzer's way into one target, to which the linker gives the name fuzz_target. */
#include "fuzz.h"

fuzz_function fuzz_target;
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	char *copy = memcpy(mem_alloc(len + 1), data, len);

	fuzz_target(copy, len);
	free(copy);
	return 0;
}
