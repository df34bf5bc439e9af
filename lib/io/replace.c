#include "io/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/output.h"

#define DRAFT_SUFFIX ".new"

/* While it waited for the lock, the writer before may have renamed the file. */
static bool
is_named(int fd, const char *path)
{
	struct stat held;
	struct stat named;

	return fstat(fd, &held) == 0 && stat(path, &named) == 0 && named.st_ino == held.st_ino;
}

/* Writers take turns at one temporary name, so a killed one leaves at most one file behind. */
static int
open_draft(const char *path, unsigned mode)
{
	for (;;) {
		int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, mode);

		if (fd < 0)
			return -1;
		if (flock(fd, LOCK_EX) < 0) {
			close(fd);
			return -1;
		}
		if (is_named(fd, path))
			return fd;
		close(fd);
	}
}

/*
 * Only root can give a file away, and only a member can give it to a group. Where a file system
 * has no modes, the draft stays as it was made.
 */
static void
copy_permissions(int fd, const struct stat *model)
{
	bool has_group = fchown(fd, model->st_uid, model->st_gid) == 0 ||
	    fchown(fd, (uid_t)-1, model->st_gid) == 0;

	(void)fchmod(fd, (model->st_mode & (has_group ? 0666 : 0606)) | 0600);
}

/* There is no fsync: what a crash tears, the checksums catch. */
static int
replace(const char *path, const char *bytes, size_t size, unsigned mode, const struct stat *model,
    struct error *e)
{
	struct buf draft = {0};

	buf_printf(&draft, "%s" DRAFT_SUFFIX, path);
	int fd = open_draft(buf_text(&draft), mode);
	int cause = fd < 0 || ftruncate(fd, 0) < 0 ? errno : 0;

	if (!cause && model)
		copy_permissions(fd, model);
	if (!cause)
		cause = write_fully(fd, bytes, size);
	if (!cause && rename(buf_text(&draft), path) < 0)
		cause = errno;
	if (cause && fd >= 0)
		unlink(buf_text(&draft));
	if (fd >= 0)
		close(fd);
	buf_free(&draft);
	return cause ? error_set(e, E_WRITE, "cannot write %s: %s", path, strerror(cause)) : 0;
}

int
replace_file(const char *path, const char *bytes, size_t size, unsigned mode, struct error *e)
{
	return replace(path, bytes, size, mode, NULL, e);
}

int
replace_file_like(
    const char *path, const char *bytes, size_t size, const char *model, struct error *e)
{
	struct stat status;

	return replace(
	    path, bytes, size, 0600, model && stat(model, &status) == 0 ? &status : NULL, e);
}

void
replace_clear_up(const char *path)
{
	struct buf draft = {0};

	buf_printf(&draft, "%s" DRAFT_SUFFIX, path);
	int fd = open(buf_text(&draft), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && is_named(fd, buf_text(&draft)))
		unlink(buf_text(&draft));
	if (fd >= 0)
		close(fd);
	buf_free(&draft);
}
