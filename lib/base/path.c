#include "base/path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/mem.h"

const char *
path_variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

const char *
path_in_xdg(struct arena *arena, const char *variable, const char *in_home, const char *file)
{
	const char *folder = path_variable(variable);
	const char *home = path_variable("HOME");

	if (folder)
		return arena_printf(arena, "%s/metapipe/%s", folder, file);
	return home ? arena_printf(arena, "%s/%s/metapipe/%s", home, in_home, file) : NULL;
}

int
path_make_folders(const char *file, struct error *e)
{
	char *path = mem_strdup(file);
	int result = 0;

	for (char *slash = path; result == 0 && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(path, 0700) < 0 && errno != EEXIST)
			result = error_set(e, E_WRITE, "cannot make %s: %s", path, strerror(errno));
		*slash = '/';
	}
	free(path);
	return result;
}

const char *
path_last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
