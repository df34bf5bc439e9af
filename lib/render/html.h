/*
 * Pages that stand alone: the files of lib/web that they need are inside them, and their
 * Content-Security-Policy lets nothing else run or load. It also forbids `style` attributes and
 * inline event handlers. Scripts may still set an element's `style` properties.
 *
 *	html_open(&out, &page);
 *	... the body, with users' text through html_add_text, and data through html_add_data ...
 *	html_close(&out, &page);
 */
#ifndef RENDER_HTML_H
#define RENDER_HTML_H

#include <stdbool.h>

#include "base/buf.h"

struct html_page {
	const char *title;
	/* Globs over lib/web, such as "base.css" or "map*.js", in order and ending with NULL. */
	const char *const *files;
	/* Whether it may also load scripts from its own site or disk, as pieces of data. */
	bool loads_scripts;
};

/* Appends all up to and including <body>. The styles are in the head. */
void html_open(struct buf *out, const struct html_page *page);
/* Appends the scripts, which so run after the body is read, and the page's end. */
void html_close(struct buf *out, const struct html_page *page);

/* Appends text for an element or a quoted attribute. It does not make a URL safe. */
void html_add_text(struct buf *out, const char *text);
/* Appends an element that holds JSON, which a script reads with dom.data(id). */
void html_add_data(struct buf *out, const char *id, const char *json, size_t len);

#endif
