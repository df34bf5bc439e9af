#include "source/hms/privileges.h"

#include "base/text.h"
#include "source/hms/dialect.h"

/* The columns of each query. */
enum {
	PRINCIPAL,
	PRINCIPAL_TYPE,
	PRIVILEGE, /* or the role */
	DATABASE_ID,
	TABLE,
	COLUMN,
};

#define HOLDER "SELECT p.PRINCIPAL_NAME, p.PRINCIPAL_TYPE, "

struct import {
	struct grants *grants;
	struct metastore *metastore;
	const struct pull_request *request;
	size_t of_groups;
	struct arena arena;
};

/* Hive's roles have no case. NULL for a name that is too long, or none. */
static const char *
role_named(struct import *im, const char *name)
{
	if (!name || !name[0] || strlen(name) > GRANTEE_MAX_NAME)
		return NULL;
	if (text_is_word(name, "public"))
		return GRANTEE_PUBLIC;
	return arena_printf(&im->arena, GRANTEE_ROLE "%s", text_lower(&im->arena, name));
}

static const char *
grantee_of(struct import *im, const struct db_rows *row)
{
	const char *name = db_text(row, PRINCIPAL);
	const char *type = db_text(row, PRINCIPAL_TYPE);
	const char *role = role_named(im, name);

	im->of_groups += text_is_word(type, "GROUP");
	if (role && text_is_word(type, "USER"))
		return arena_printf(&im->arena, GRANTEE_USER "%s", name);
	return text_is_word(type, "ROLE") ? role : NULL;
}

/* The others, such as LOCK and CREATE, have no meaning here. */
static unsigned
privileges_named(const char *name)
{
	for (size_t i = 0; privilege_names[i]; i++)
		if (text_is_word(name, privilege_names[i]))
			return 1U << i;
	return text_is_word(name, "ALL") ? PRIVILEGES_ALL : 0;
}

/* NULL if it is of another catalog, or has a name that no URN can hold. */
static const char *
object_of(struct import *im, const struct db_rows *row)
{
	const struct hms_database *database =
	    metastore_database(im->metastore, db_int(row, DATABASE_ID));
	const char *table = row->width > TABLE ? db_text(row, TABLE) : NULL;
	const char *column = row->width > COLUMN ? db_text(row, COLUMN) : NULL;
	struct error ignored;
	struct name name;

	if (!database || !hms_is_pulled(im->request, database->catalog) ||
	    (row->width > TABLE && !table) || (row->width > COLUMN && (!column || !column[0])) ||
	    hms_name(&im->arena, im->request, database->object.name, table, &name, &ignored) < 0)
		return NULL;
	const char *id = strchr(name.root, ':') + 1;

	if (!column)
		return id;
	return arena_printf(
	    &im->arena, "%s.%s", id, object_part(&im->arena, text_lower(&im->arena, column)));
}

/*
 * Hive's GRANT OPTION is of one privilege, and MySQL's of all on the object, so it is left out:
 * what is imported is passed on at the source.
 */
static void
take_row(struct import *im, const struct db_rows *row)
{
	bool is_membership = row->width <= DATABASE_ID;
	const char *grantee = grantee_of(im, row);
	const char *object =
	    is_membership ? role_named(im, db_text(row, PRIVILEGE)) : object_of(im, row);
	unsigned privileges = is_membership ? 0 : privileges_named(db_text(row, PRIVILEGE));

	if (row->width > COLUMN)
		privileges &= PRIVILEGES_OF_COLUMN;
	if (grantee && object && (is_membership ? grantee_is_role(object) : privileges))
		grants_add(im->grants, im->request->source, grantee, object)->privileges |=
		    privileges;
}

static int
take_rows(struct import *im, const char *sql, struct error *e)
{
	struct db_rows *rows = hms_query_text(im->metastore->db, sql, e);
	int found = rows ? 1 : -1;

	while (found > 0 && (found = db_next(rows, e)) > 0) {
		arena_reset(&im->arena);
		take_row(im, rows);
	}
	db_finish(rows);
	return found;
}

int
hms_read_grants(
    struct grants *g, struct metastore *m, const struct pull_request *request, struct error *e)
{
	static const char *const queries[] = {
	    HOLDER "r.ROLE_NAME FROM ROLE_MAP p JOIN ROLES r ON r.ROLE_ID = p.ROLE_ID",
	    HOLDER "p.DB_PRIV, p.DB_ID FROM DB_PRIVS p",
	    HOLDER "p.TBL_PRIV, t.DB_ID, t.TBL_NAME FROM TBL_PRIVS p"
		   " JOIN TBLS t ON t.TBL_ID = p.TBL_ID",
	    HOLDER "p.TBL_COL_PRIV, t.DB_ID, t.TBL_NAME, p.COLUMN_NAME FROM TBL_COL_PRIVS p"
		   " JOIN TBLS t ON t.TBL_ID = p.TBL_ID",
	};
	struct import im = {.grants = g, .metastore = m, .request = request};
	int result = 0;

	for (size_t i = 0; result == 0 && i < COUNT_OF(queries); i++)
		result = take_rows(&im, queries[i], e);
	if (im.of_groups)
		notice(
		    "%s: left out %zu grant%s to groups, whose members the metastore does not know",
		    request->source, im.of_groups, im.of_groups == 1 ? "" : "s");
	arena_free(&im.arena);
	return result;
}
