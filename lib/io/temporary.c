#include "io/temporary.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"

static const char *
temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

int
temporary_fail_in(const char *folder, const char *cause, const char *action, struct error *e)
{
	error_fill(e, E_WRITE, "cannot %s a temporary file in \"%s\": %s", action, folder, cause);
	return error_hint(e, "TMPDIR names the folder for temporary files");
}

int
temporary_fail(int cause, const char *action, struct error *e)
{
	return temporary_fail_in(temporary_folder(), strerror(cause), action, e);
}

int
temporary_open(struct error *e)
{
	struct buf path = {0};

	buf_printf(&path, "%s/metapipe.XXXXXX", temporary_folder());
	int fd = mkstemp(path.data);

	if (fd < 0)
		temporary_fail(errno, "create", e);
	else
		unlink(path.data);
	buf_free(&path);
	return fd;
}
