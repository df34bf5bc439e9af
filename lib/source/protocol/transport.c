#include "source/protocol/transport.h"

#include <ctype.h>

#include "base/secret.h"
#include "base/text.h"

enum {
	/* A shorter one would be found by chance, in names and comments. */
	SHORTEST_IN_PAGE = 8,
	LONGEST_EXCERPT = 160,
	EXCERPT_WINDOW = 64 << 10,
};

void
transport_add_page(
    struct buf *out, const struct transport_settings *settings, const struct buf *page)
{
	bool is_long = settings->token && strlen(settings->token) >= SHORTEST_IN_PAGE;

	secret_remove(out, buf_text(page), page->len, is_long ? settings->token : NULL);
}

void
transport_add_masked(
    struct buf *out, const struct transport_settings *settings, const char *text, size_t len)
{
	struct buf first = {0};

	secret_remove(&first, text, len, settings->token);
	secret_remove(out, buf_text(&first), first.len, settings->request->password);
	buf_free(&first);
}

void
transport_add_excerpt(
    struct buf *out, const struct transport_settings *settings, const char *text, size_t len)
{
	struct buf masked = {0};
	struct buf words = {0};

	transport_add_masked(&masked, settings, text, len < EXCERPT_WINDOW ? len : EXCERPT_WINDOW);
	for (size_t i = 0; i < masked.len && words.len < LONGEST_EXCERPT; i++) {
		if (isspace((unsigned char)masked.data[i]))
			continue;
		if (words.len && isspace((unsigned char)masked.data[i - 1]))
			buf_add_char(&words, ' ');
		buf_add_char(&words, masked.data[i]);
	}
	text_add_printable(out, buf_text(&words));
	buf_free(&masked);
	buf_free(&words);
}
