#include "store/versions.h"

#include "base/text.h"
#include "store/access.h"
#include "store/facts.h"
#include "store/screen.h"

/*
 * Runs and frees a query for entity, label, writer, value, rev_from and rev_to. It ends with the
 * column that the next ids are to be in.
 */
static int
take_versions(struct store *s, struct arena *arena, struct statement *select, const id_list *ids,
    size_t *next, version_list *versions, struct error *e)
{
	int found;

	store_add_ids(select, ids, next);
	statement_add(select, " AND rev_from <= %jd ORDER BY row_id", s->revision);
	struct db_rows *rows = store_query(s, select, e);

	while ((found = store_next(s, rows, e)) > 0)
		*VEC_ADD(versions) = (struct version){db_int(rows, 0),
		    arena_strdup(arena, db_text(rows, 1)), arena_strdup(arena, db_text(rows, 2)),
		    arena_strdup(arena, db_text(rows, 3)), db_int(rows, 4),
		    db_int(rows, 5) > s->revision ? 0 : db_int(rows, 5)};
	db_finish(rows);
	statement_free(select);
	return found;
}

static int
compare_ages(const void *a, const void *b)
{
	int64_t left = ((const struct version *)a)->from;
	int64_t right = ((const struct version *)b)->from;

	return (left > right) - (left < right);
}

/* A scan reads the ignored aspects too, but it is screened. */
static int
scan_versions(struct store *s, struct arena *arena, const id_list *ids, const char *part,
    const char *const *ignored, version_list *versions, struct error *e)
{
	struct entities entities = {.store = s};
	struct fact_scan scan = {.entities = &entities,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = ids,
	    .part = part,
	    .with_values = true,
	    .with_past = true};
	size_t first = versions->count;
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			if (!text_is_among(stored->fact.label, ignored))
				*VEC_ADD(versions) = (struct version){stored->ends.subject->id,
				    arena_strdup(arena, stored->fact.label),
				    arena_strdup(arena, stored->fact.writer),
				    arena_strdup(arena, stored->fact.value), stored->from,
				    stored->to > s->revision ? 0 : stored->to};
	if (versions->count > first)
		vec_sort(versions->items + first, versions->count - first, sizeof *versions->items,
		    compare_ages);
	fact_scan_close(&scan);
	entities_forget(&entities);
	return found;
}

int
versions_of_aspects(struct store *s, struct arena *arena, const id_list *ids, const char *part,
    const char *const *ignored, version_list *versions, struct error *e)
{
	if (s->is_screened)
		return scan_versions(s, arena, ids, part, ignored, versions, e);
	for (size_t next = 0; next < ids->count;) {
		struct statement select = {0};

		statement_add(&select, "SELECT entity, name, writer, value, rev_from, rev_to");
		store_add_from(s, &select, "mp_aspect", "mp_aspect_entity");
		statement_add(&select, " WHERE part = %s", part);
		for (const char *const *label = ignored; *label; label++)
			statement_add(&select, " AND name <> %s", *label);
		statement_add(&select, " AND entity");
		if (take_versions(s, arena, &select, ids, &next, versions, e) < 0)
			return -1;
	}
	return 0;
}

static int
read_names(struct store *s, struct arena *arena, const id_list *ids, version_list *versions,
    struct error *e)
{
	for (size_t next = 0; next < ids->count;) {
		struct statement select = {0};

		statement_add(&select,
		    "SELECT id, '', '', CASE WHEN flags & %jd THEN name ELSE '' END, rev_from, rev_to",
		    (int64_t)ENTITY_LIVE);
		store_add_from(s, &select, "mp_entity", "mp_entity_id");
		statement_add(&select, " WHERE id");
		if (take_versions(s, arena, &select, ids, &next, versions, e) < 0)
			return -1;
	}
	return 0;
}

int
versions_of_name(struct store *s, struct arena *arena, const id_list *ids, version_list *versions,
    struct error *e)
{
	id_list seen = {0};
	size_t kept = versions->count;
	int result =
	    screen_ids(s, ids, &seen, e) < 0 ? -1 : read_names(s, arena, &seen, versions, e);

	for (size_t i = kept; i < versions->count; i++) {
		const char *name = versions->items[i].value;

		if (!name[0] || store_sight(s, name_of_root(name)) != SIGHT_NONE)
			versions->items[kept++] = versions->items[i];
	}
	versions->count = kept;
	VEC_FREE(&seen);
	return result;
}

int
versions_load(struct store *s, struct arena *arena, int64_t revision, int64_t *time,
    const char **source, struct error *e)
{
	struct statement select = {0};

	statement_add(&select, "SELECT loaded, source FROM mp_load WHERE rev_from = %jd", revision);
	struct db_rows *rows = store_query(s, &select, e);
	int found = store_next(s, rows, e);

	*time = found > 0 ? db_int(rows, 0) : 0;
	*source = found > 0 ? arena_strdup(arena, db_text(rows, 1)) : "";
	db_finish(rows);
	statement_free(&select);
	return found < 0 ? -1 : 0;
}
