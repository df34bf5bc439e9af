#include "model/settings.h"

#include <unistd.h>

#include "base/path.h"
#include "model/dictionary.h"
#include "model/tenant.h"

/* The file that a variable names, else the one in the configuration folder if it is there. */
static const char *
config_path(struct arena *arena, const char *name, const char *file)
{
	const char *path = path_variable(name);

	if (path)
		return path;
	path = path_in_xdg(arena, "XDG_CONFIG_HOME", ".config", file);
	return path && access(path, F_OK) == 0 ? path : NULL;
}

int
settings_load(struct settings *s, struct error *e)
{
	s->late = arena_alloc(&s->arena, sizeof *s->late);
	if (!s->store)
		s->store = path_variable("META_STORE");
	s->store_is_default = !s->store;
	if (!s->store)
		s->store = path_in_xdg(&s->arena, "XDG_DATA_HOME", ".local/share", "catalog.db");
	if (!s->tenant)
		s->tenant = path_variable("META_TENANT");
	if (s->tenant && tenant_find_store(&s->arena, s->tenant, &s->store, e) < 0)
		return -1;
	if (!s->sources)
		s->sources = config_path(&s->arena, "META_SOURCES", "sources.json");
	if (dictionary_load(config_path(&s->arena, "META_DICTIONARY", "dictionary.json"), e) < 0)
		return -1;
	return registry_load(&s->arena, s->sources, &s->registry, e);
}

int
settings_finish(struct settings *s, int result, const struct error *e)
{
	if (s->late && s->late->status)
		result = error_report(s->late);
	else if (result < 0)
		result = error_report(e);
	arena_free(&s->arena);
	return result;
}
