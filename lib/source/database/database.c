#include "source/database/database.h"

#include "io/json_write.h"
#include "model/scope.h"
#include "source/database/logical.h"
#include "source/database/sampler.h"

/* If the account may know that this is missing, it would see any table of the database. */
#define NO_SUCH_TABLE "metapipe has no such table"

static const char *const covers[] = {"properties", "schema", "stats", "sql", "fingerprint", NULL};
static const char *const types[] = {"source", "db", "tab", NULL};

struct pull {
	const struct server *server;
	const struct pull_request *request;
	struct db *db;
	struct inventory inventory;
	struct sieve sieve;
	struct sampler sampler;
};

const struct connector_option database_options[] = {
    PROFILE_OPTION,
    SAMPLING_OPTIONS,
    {0},
};

void
database_pull_close(void *state)
{
	struct pull *p = state;

	db_close(p->db);
	sampling_free(&p->sampler.sampling);
	sieve_free(&p->sieve);
	inventory_free(&p->inventory);
	free(p);
}

void *
database_pull_open(const struct server *server, const struct pull_request *request, struct error *e)
{
	struct pull *p = mem_alloc(sizeof *p);
	bool needs_names = server->hides && request->mode == PULL_FULL && request->store;

	p->server = server;
	p->request = request;
	p->inventory.request = request;
	p->sieve = (struct sieve){.request = request, .covers = covers, .types = types};
	if (sampling_open(&p->sampler.sampling, request, e) == 0 && sieve_open(&p->sieve, e) == 0 &&
	    (!needs_names || roster_read(&p->sieve.roster, request, types, e) == 0) &&
	    (p->db = server->connect(&p->inventory, e)))
		return p;
	database_pull_close(p);
	return NULL;
}

/* A database that only holds shards of another's tables is folded away with them. */
static bool
is_shown(const struct inventory *inv, const struct database *database)
{
	return (database->has_own_tables || !database->has_lent_tables) &&
	    inventory_admits(inv, database->root);
}

static void
call_roll(struct pull *p)
{
	const struct inventory *inv = &p->inventory;
	struct roster *roster = &p->sieve.roster;

	VEC_EACH(roll, &roster->rolls)
		if (!inventory_admits(inv, roster_root(roster, roll)))
			*roll = (struct roll){0};
	VEC_EACH(database, &inv->databases)
		if (is_shown(inv, database))
			roster_add(roster, database->root)->is_listed = true;
	VEC_EACH(t, &inv->tables)
		if (inventory_admits(inv, (*t)->root))
			roster_add(roster, (*t)->root)->is_listed = true;
}

/* A database stands for its tables that have come or gone, and a table for its own if that has. */
static void
want_consequences(struct pull *p)
{
	struct roster *roster = &p->sieve.roster;
	struct name parent;

	VEC_EACH(target, &p->request->targets)
		if (name_is(name_of_root(target->root), "db"))
			roster_want_differences(roster, target->root);
	VEC_EACH(roll, &roster->rolls) {
		struct name name = name_of_root(roster_root(roster, roll));

		if (!roll->is_wanted || !name_parent(&p->inventory.arena, name, &parent))
			continue;
		struct roll *database = roster_find(roster, parent.root);

		if (database && database->is_listed && !database->stored)
			database->is_wanted = true;
	}
}

static bool
has_vanished(const struct pull *p, const struct roll *roll)
{
	return roll->stored && !roll->is_listed && (roll->is_wanted || !p->sieve.is_narrow);
}

/* `open` holds the databases that the account is known to see the whole of. */
static int
is_hidden(struct pull *p, const char *root, struct keyset *open, struct error *e)
{
	struct urn urn;

	if (urn_parse(&p->inventory.arena, root, &urn, e) < 0)
		return -1;
	const struct database *listed = inventory_database(&p->inventory, urn.parts[1]);
	const char *database = listed ? listed->real_name : urn.parts[1];

	if (keyset_find_text(open, database) != KEYSET_NONE)
		return 0;
	int denied = server_denies(p->server, p->db, database, NO_SUCH_TABLE, e);

	if (denied == 0)
		keyset_add_text(open, database);
	if (denied <= 0 || urn.count < 3)
		return denied;
	return server_denies(p->server, p->db, database, urn.parts[2], e);
}

/* Databases come first in the roster, and the problem of one stands for its tables. */
static int
shield_hidden(struct pull *p, struct error *e)
{
	struct roster *roster = &p->sieve.roster;
	struct keyset open = {0};
	struct keyset shielded = {0};
	struct name parent;
	int hidden = 0;

	VEC_EACH(roll, &roster->rolls) {
		struct name name = name_of_root(roster_root(roster, roll));

		if (hidden < 0 || !has_vanished(p, roll) ||
		    !name_parent(&p->inventory.arena, name, &parent) ||
		    keyset_find_text(&shielded, parent.root) != KEYSET_NONE ||
		    (hidden = is_hidden(p, name.root, &open, e)) <= 0)
			continue;
		keyset_add_text(&shielded, name.root);
		batch_problem(p->inventory.out, name, "hidden",
		    "the account may not see whether it still exists, so it is kept");
	}
	keyset_free(&open);
	keyset_free(&shielded);
	return hidden < 0 ? -1 : 0;
}

static int
read_catalog(struct pull *p, struct error *e)
{
	struct inventory *inv = &p->inventory;

	if (p->server->list(inv, p->db, e) < 0)
		return -1;
	if (inv->only && !inventory_database(inv, inv->only))
		return error_set(e, E_INPUT,
		    "the server has no database \"%s\" of its users' that the account may see",
		    inv->only);
	call_roll(p);
	want_consequences(p);
	VEC_EACH(t, &inv->tables)
		(*t)->is_wanted =
		    inventory_admits(inv, (*t)->root) && sieve_wants(&p->sieve, (*t)->root);
	if (p->server->describe(inv, p->db, e) < 0 || (p->server->hides && shield_hidden(p, e) < 0))
		return -1;
	return sieve_start(&p->sieve, e);
}

/* The edges that are parsed from a view's SQL have this writer too, but another origin. */
static void
put_links_scope(const struct pull *p, const char *root)
{
	const char *relations[] = {"references", "derives"};
	struct scope scope = {.writer = p->request->source,
	    .under = name_of_root(root),
	    .covers = {relations, COUNT_OF(relations), COUNT_OF(relations)},
	    .patterns = p->request->patterns,
	    .origin = ORIGIN_CONFIG,
	    .deletes = true};
	struct buf line = {0};

	scope_put(&line, &scope);
	batch_put_line(p->inventory.out, buf_text(&line));
	buf_free(&line);
}

static void
put_database(struct pull *p, const struct database *database)
{
	struct buf *value = sieve_aspect(&p->sieve, "properties");

	json_put_text(value, "name", database->name);
	json_put_text(value, "description", database->description);
	json_put_text(value, "owner", database->owner);
	sieve_put(&p->sieve, p->inventory.out, name_of_root(database->root));
}

static void
put_scopes(struct pull *p)
{
	const struct inventory *inv = &p->inventory;
	const struct roster *roster = &p->sieve.roster;
	const char *root =
	    inv->only ? inventory_database(inv, inv->only)->root : p->request->source_name.root;

	if (p->request->mode == PULL_FULL) {
		connector_put_entity_scope(inv->out, p->request, root, covers, types);
		put_links_scope(p, root);
		return;
	}
	sieve_finish(&p->sieve, inv->out);
	VEC_EACH(roll, &roster->rolls)
		if (has_vanished(p, roll))
			put_links_scope(p, roster_root(roster, roll));
}

static void
put_table(struct pull *p, struct table *first)
{
	struct inventory *inv = &p->inventory;
	const struct table *model = logical_model(inv, first);

	if (logical_put(inv, &p->sieve, p->server->dialect, first, model) &&
	    p->request->mode != PULL_FULL)
		put_links_scope(p, first->root);
	sampler_profile(&p->sampler, inv->out, first, model);
}

int
database_pull_write(void *state, struct batch_writer *out, struct error *e)
{
	struct pull *p = state;
	struct inventory *inv = &p->inventory;

	inv->out = out;
	if (read_catalog(p, e) < 0 || sampler_start(&p->sampler, p->server, p->db, e) < 0)
		return -1;
	VEC_EACH(database, &inv->databases)
		if (is_shown(inv, database))
			put_database(p, database);
	VEC_EACH(t, &inv->tables)
		if ((*t)->is_first && (*t)->is_wanted)
			put_table(p, *t);
	put_scopes(p);
	/* Fingerprints need no position, but an incremental pull must follow one that has loaded.
	 */
	buf_add_text(&out->offset, "{}");
	return 0;
}
