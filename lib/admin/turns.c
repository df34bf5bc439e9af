#include "admin/turns.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/file.h>
#include <time.h>

#include "base/keyset.h"
#include "base/path.h"
#include "base/progress.h"
#include "base/timestamp.h"
#include "io/db_url.h"

static const char *
hashed(struct arena *arena, const char *text)
{
	return arena_printf(arena, "%016" PRIx64, hash_bytes(text, strlen(text)));
}

static const char *
folder_of_server(struct arena *arena, const char *address, struct error *e)
{
	struct db_url url;

	if (db_url_parse(arena, address, "mysql", &url, e) < 0)
		return NULL;
	const char *folder = path_in_xdg(arena, "XDG_CACHE_HOME", ".cache",
	    arena_printf(arena, "%s.sync", hashed(arena, url.shown)));

	if (!folder)
		error_fill(e, E_WRITE, "there is no home folder, and $XDG_CACHE_HOME is not set");
	return folder;
}

static const char *
folder_of_file(struct arena *arena, const char *path)
{
	char *resolved = realpath(path, NULL);
	const char *folder = arena_printf(arena, "%s.sync", resolved ? resolved : path);

	free(resolved);
	return folder;
}

const char *
turn_path(struct settings *settings, const char *source, struct error *e)
{
	struct arena *arena = &settings->arena;
	const char *store = settings->store;

	if (!store) {
		error_fill(e, E_USAGE, "no store is named: use --store or $META_STORE");
		return NULL;
	}
	const char *folder =
	    strstr(store, "://") ? folder_of_server(arena, store, e) : folder_of_file(arena, store);

	if (!folder)
		return NULL;
	const char *path = arena_printf(arena, "%s/%s", folder, hashed(arena, source));

	return path_make_folders(path, e) < 0 ? NULL : path;
}

int
turn_take(int file, long seconds, struct error *e)
{
	const struct timespec pause = {.tv_nsec = 100000000};
	int64_t began = timestamp_now();

	progress_wait("another run");
	while (flock(file, LOCK_EX | LOCK_NB) < 0) {
		if (errno != EWOULDBLOCK)
			return error_set(e, E_WRITE, "cannot take the lock: %s", strerror(errno));
		if ((timestamp_now() - began) / TIMESTAMP_SECOND >= seconds)
			return error_set(e, E_TRY_AGAIN, "another run holds the lock");
		nanosleep(&pause, NULL);
	}
	return 0;
}
