#include "io/terminal.h"

#include <unistd.h>

#include "base/control.h"
#include "io/output.h"

static bool allows_colours;

int
terminal_write(int fd, const struct buf *text)
{
	struct buf safe = {0};

	if (allows_colours || !isatty(fd))
		return write_fully(fd, text->data, text->len);
	text_add_printable_lines(&safe, text->data, text->len);
	int failure = write_fully(fd, safe.data, safe.len);

	buf_free(&safe);
	return failure;
}

void
terminal_allow_colours(void)
{
	allows_colours = true;
}
