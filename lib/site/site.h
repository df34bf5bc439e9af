/* The data map: a catalog as static files, which meta-report-site(1) describes. */
#ifndef SITE_SITE_H
#define SITE_SITE_H

#include "query/crew.h"
#include "search/search.h"

struct site_request {
	struct crew *crew;
	const char *path;
	const char *title;
	struct ranking ranking; /* site_publish sets the day */
	const struct thesaurus *thesaurus;
};

struct site_summary {
	int64_t assets;
	int64_t files;
	int64_t bytes;
};

/* Replaces the site in the folder at once. A failure before that leaves it as it was. */
int site_publish(const struct site_request *request, struct site_summary *summary, struct error *e);

#endif
