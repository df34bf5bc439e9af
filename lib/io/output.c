#include "io/output.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/progress.h"
#include "base/secret.h"
#include "io/json_write.h"
#include "io/terminal.h"

enum {
	FLUSH_SIZE = 64 << 10,
};

int
write_fully(int fd, const char *bytes, size_t len)
{
	while (len) {
		ssize_t written = write(fd, bytes, len);

		if (written < 0)
			return errno;
		bytes += written;
		len -= (size_t)written;
	}
	return 0;
}

void
output_flush(struct output *out)
{
	int fd = out->is_stderr ? STDERR_FILENO : STDOUT_FILENO;

	progress_make_way(fd);
	if (!out->failure)
		out->failure = terminal_write(fd, &out->text);
	buf_clear(&out->text);
	out->line = 0;
	if (out->failure == EPIPE) {
		/* The MySQL client ignores the signal that would have ended us quietly. */
		signal(SIGPIPE, SIG_DFL);
		raise(SIGPIPE);
	}
}

void
output_end_line(struct output *out)
{
	if (out->masks_urls)
		secret_mask_urls(&out->text, out->line);
	if (out->divert) {
		out->divert(out->context, buf_text(&out->text));
		buf_clear(&out->text);
		return;
	}
	progress_count(PROGRESS_LINES_WRITTEN);
	buf_add_char(&out->text, '\n');
	out->line = out->text.len;
	if (out->text.len >= FLUSH_SIZE)
		output_flush(out);
}

struct buf *
output_open_record(struct output *out, const char *kind)
{
	json_open_object(&out->text, NULL);
	json_put_text(&out->text, "kind", kind);
	return &out->text;
}

void
output_close_record(struct output *out)
{
	json_close_object(&out->text);
	output_end_line(out);
}

int
output_close(struct output *out, int result, struct error *e)
{
	output_flush(out);
	buf_free(&out->text);
	if (result < 0)
		return result;
	if (out->failure)
		return error_set(
		    e, E_WRITE, "cannot write standard output: %s", strerror(out->failure));
	return result;
}
