#include "render/html.h"

#include <fnmatch.h>

static const struct web_file {
	const char *name;
	const char *hash; /* SHA-256, in base 64 */
	const unsigned char *text;
} web_files[] = {
#include <web.inc>
};

typedef void file_writer(struct buf *out, const struct web_file *file);

static void
add_files(struct buf *out, const struct html_page *page, const char *kind, file_writer *add)
{
	for (const char *const *glob = page->files; *glob; glob++)
		for (size_t i = 0; i < sizeof web_files / sizeof *web_files; i++)
			if (fnmatch(*glob, web_files[i].name, 0) == 0 &&
			    fnmatch(kind, web_files[i].name, 0) == 0)
				add(out, &web_files[i]);
}

static void
add_hash(struct buf *out, const struct web_file *file)
{
	buf_printf(out, " 'sha256-%s'", file->hash);
}

static void
add_style(struct buf *out, const struct web_file *file)
{
	buf_printf(out, "<style>%s</style>\n", (const char *)file->text);
}

static void
add_script(struct buf *out, const struct web_file *file)
{
	buf_printf(out, "<script>%s</script>\n", (const char *)file->text);
}

/* A directive with no source allows nothing. */
static void
add_policy(struct buf *out, const struct html_page *page)
{
	buf_add_text(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"");
	buf_add_text(out, "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:");
	buf_add_text(out, "; style-src");
	add_files(out, page, "*.css", add_hash);
	buf_add_text(out, "; script-src");
	add_files(out, page, "*.js", add_hash);
	buf_add_text(
	    out, page->loads_scripts ? " 'self' file:" : "; require-trusted-types-for 'script'");
	buf_add_text(out, "\">\n");
}

void
html_open(struct buf *out, const struct html_page *page)
{
	buf_add_text(
	    out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n");
	add_policy(out, page);
	buf_add_text(
	    out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
	/* Without an icon of its own, a browser asks the server for one. */
	buf_add_text(out, "<link rel=\"icon\" href=\"data:,\">\n<title>");
	html_add_text(out, page->title);
	buf_add_text(out, "</title>\n");
	add_files(out, page, "*.css", add_style);
	buf_add_text(out, "</head>\n<body>\n");
}

void
html_close(struct buf *out, const struct html_page *page)
{
	add_files(out, page, "*.js", add_script);
	buf_add_text(out, "</body>\n</html>\n");
}

void
html_add_text(struct buf *out, const char *text)
{
	for (; *text; text++)
		if (strchr("&<>\"'", *text))
			buf_printf(out, "&#%d;", *text);
		else
			buf_add_char(out, *text);
}

/* Nothing in it may end the script. JSON has `<` only in strings, where an escape means the same.
 */
static void
html_add_json(struct buf *out, const char *json, size_t len)
{
	const char *end = json + len;
	const char *bracket;

	while ((bracket = memchr(json, '<', (size_t)(end - json)))) {
		buf_add(out, json, (size_t)(bracket - json));
		buf_add_text(out, "\\u003c");
		json = bracket + 1;
	}
	buf_add(out, json, (size_t)(end - json));
}

void
html_add_data(struct buf *out, const char *id, const char *json, size_t len)
{
	buf_add_text(out, "<script type=\"application/json\" id=\"");
	html_add_text(out, id);
	buf_add_text(out, "\">");
	html_add_json(out, json, len);
	buf_add_text(out, "</script>\n");
}
