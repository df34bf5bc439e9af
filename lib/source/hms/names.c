#include "source/hms/names.h"

#include <strings.h>

#include "base/keyset.h"
#include "base/text.h"

static const char *
or_default(const char *catalog)
{
	return catalog ? catalog : HMS_DEFAULT_CATALOG;
}

static const char *
pulled_catalog(const struct pull_request *request)
{
	return or_default(json_get_text(request->options, "catalog"));
}

bool
hms_is_pulled(const struct pull_request *request, const char *catalog)
{
	return strcasecmp(or_default(catalog), pulled_catalog(request)) == 0;
}

int
hms_check_catalog(const struct pull_request *request, const struct metastore *m, struct error *e)
{
	struct keyset others = {0};
	struct buf listed = {0};
	bool found = false;
	int result = 0;

	VEC_EACH(database, &m->databases) {
		const char *catalog = or_default(database->catalog);

		if (hms_is_pulled(request, catalog))
			found = true;
		else if (keyset_insert(&others, catalog, strlen(catalog)))
			buf_printf(&listed, "%s\"%s\"", listed.len ? ", " : "", catalog);
	}
	if (listed.len && found) {
		notice(
		    "%s: other catalogs are left out: %s; each is a source of its own (--catalog)",
		    request->source, listed.data);
	} else if (listed.len) {
		error_fill(
		    e, E_INPUT, "no database is in the catalog \"%s\"", pulled_catalog(request));
		result = error_hint(e, "--catalog takes one of: %s", listed.data);
	}
	keyset_free(&others);
	buf_free(&listed);
	return result;
}

int
hms_name(struct arena *arena, const struct pull_request *request, const char *database,
    const char *table, struct name *name, struct error *e)
{
	const char *folded = database ? text_lower(arena, database) : "";

	if (!table)
		return name_make(arena, name, e, "db", request->source, folded, NULL);
	return name_make(
	    arena, name, e, "tab", request->source, folded, text_lower(arena, table), NULL);
}
