#include "lake/avro_name.h"

const char *
avro_full_name(struct avro_namer *namer, const char *name, const char *space)
{
	if (strchr(name, '.') || !*space)
		return name;
	namer->bytes += strlen(space) + 1 + strlen(name);
	return arena_printf(namer->arena, "%s.%s", space, name);
}

int
avro_check_names(const struct avro_namer *namer, struct error *e)
{
	if (namer->bytes <= AVRO_MAX_NAME_BYTES)
		return 0;
	return error_set(e, E_INPUT, "the full names of its types pass the limit of %d MiB",
	    AVRO_MAX_NAME_BYTES >> 20);
}
