#include "check/impact.h"

#include "base/text.h"
#include "io/json_write.h"
#include "model/urn_list.h"
#include "subcommands.h"
#include "walker.h"

static const char usage[] =
    "meta-lineage impact [OPTION...] [FILE...]\n"
    "       meta-lineage impact [OPTION...] --drop URN | --ddl FILE\n"
    "Writes what a diff or a proposed change would break, and exits 1 if there is anything.";

struct gate {
	struct walker w;
	strings drops;
	strings scripts;
	struct ddl_options ddl;
	bool allow_unknown;

	struct proposal proposal;
	struct impact impact;
};

/* Returns 0, E_INPUT, or -1. */
static int
propose_drops(struct gate *g)
{
	struct walker *w = &g->w;
	struct targets targets = {0};
	int result = 0;

	/* A gate must not pass because the command before it has failed. */
	VEC_EACH(drop, &g->drops) {
		if (!text_equal(*drop, "-"))
			VEC_PUSH(&w->urns, *drop);
		else if (result == 0)
			result = urn_list_read_file(&w->settings.arena, "-", &w->urns, &w->error);
	}
	if (result == 0)
		result = targets_resolve(&targets, &w->catalog, &w->urns, &w->error);
	if (result == 0)
		result = targets.unknown
		    ? E_INPUT
		    : proposal_drop(&g->proposal, &w->catalog, &targets, &w->error);
	targets_free(&targets);
	return result;
}

static int
propose(struct gate *g, char *const *paths)
{
	struct walker *w = &g->w;

	g->ddl.registry = &w->settings.registry;
	if (g->drops.count + g->scripts.count == 0)
		return proposal_read_records(
		    &g->proposal, &w->catalog, g->ddl.registry, paths, &w->error);
	VEC_EACH(path, &g->scripts)
		if (proposal_read_ddl(&g->proposal, &w->catalog, &g->ddl, *path, &w->error) < 0)
			return -1;
	return propose_drops(g);
}

/*
 * What lies downstream is read at the newest revision, where the graph index is. The walk starts at
 * hidden casualties too, and the graph keeps their names to itself.
 */
static int
open_walk(struct gate *g, int64_t newest)
{
	struct walker *w = &g->w;
	struct catalog whole;
	struct entities *entities =
	    w->catalog.store.is_screened ? &whole.entities : &w->catalog.entities;
	struct targets starts = {0};
	id_list ids = {0};

	catalog_forget(&w->catalog);
	w->catalog.store.revision = newest;
	catalog_open_whole(&whole, &w->catalog);
	VEC_EACH(casualty, &g->impact.casualties)
		VEC_PUSH(&ids, casualty->id);
	int result = entities_fetch(entities, &ids, &w->error);

	VEC_EACH(casualty, &g->impact.casualties) {
		struct entity *entity = entities_get(entities, casualty->id);

		if (entity_is_live(entity))
			VEC_PUSH(
			    &starts.found, ((struct target){entity, name_of_root(entity->name)}));
	}
	if (result == 0)
		result = walk_open(&w->walk, &w->catalog, &starts, &w->error);
	VEC_FREE(&ids);
	targets_free(&starts);
	catalog_close(&whole);
	return result;
}

static void
add_owners(struct drawing *d)
{
	struct graph *graph = d->walk->graph;
	struct buf details = {0};

	VEC_EACH(node, &d->nodes) {
		const char *owner =
		    graph_group(graph, graph_group_of(graph, graph_root(graph, node->node))).owner;

		buf_clear(&details);
		json_open_object(&details, NULL);
		json_put_text(&details, "owner", owner[0] ? owner : NULL);
		json_close_object(&details);
		node->details = arena_strdup(&d->arena, details.data);
	}
	buf_free(&details);
}

static void
draw_casualties(struct gate *g)
{
	struct walker *w = &g->w;
	node_list starts = {0};

	VEC_EACH(casualty, &g->impact.casualties)
		if (casualty->breaks && graph_find(w->walk.graph, casualty->id, "") != NODE_NONE)
			VEC_PUSH(&starts, graph_find(w->walk.graph, casualty->id, ""));
	walk_run(&w->walk, &starts);
	VEC_FREE(&starts);
	drawing_of_walk(&w->drawing, format_is_picture(w->rendering.format));
	add_owners(&w->drawing);
	VEC_EACH(casualty, &g->impact.casualties) {
		uint32_t node = graph_find(w->walk.graph, casualty->id, "");

		if (node == NODE_NONE && w->rendering.format != FORMAT_NDJSON)
			notice("%s: %s", casualty->root, impact_explain(&g->impact, casualty));
		if (node == NODE_NONE)
			continue;
		struct drawn_node *drawn = drawing_add(&w->drawing, node, 0);

		drawn->is_start = drawn->depth == 0;
		drawn->note = arena_printf(&w->drawing.arena, "%s: %s",
		    casualty->breaks ? "breaks" : "unknown", impact_explain(&g->impact, casualty));
	}
}

static struct map_finding
finding_of_change(struct impact *im, const struct change *change)
{
	return (struct map_finding){.name = change->name,
	    .entity = change->entity,
	    .severity = "changed",
	    .message = impact_describe(im, change)};
}

static struct map_finding
finding_of_reader(struct impact *im, const struct casualty *casualty, const struct change *cause)
{
	struct casualty alone = *casualty;

	alone.causes.items = &cause;
	alone.causes.count = 1;
	return (struct map_finding){.name = name_of_root(casualty->root),
	    .entity = casualty->id,
	    .severity = casualty->breaks ? "breaks" : "unknown",
	    .message = impact_explain(im, &alone),
	    .owner = casualty->owner,
	    .cause = cause->name};
}

/* The map shows each change, and from there an edge to each reader that it affects. */
static void
list_findings(struct gate *g)
{
	struct map_extras *map = &g->w.map;
	struct impact *im = &g->impact;
	struct keyset listed = {0};

	map->title = arena_printf(&im->arena, "Impact of the change: %zu broken, %zu unknown",
	    im->broken, im->casualties.count - im->broken);
	VEC_EACH(casualty, &im->casualties) {
		VEC_EACH(cause, &casualty->causes) {
			ptrdiff_t place = *cause - g->proposal.changes.items;

			if (keyset_insert(&listed, &place, sizeof place))
				VEC_PUSH(&map->findings, finding_of_change(im, *cause));
			VEC_PUSH(&map->findings, finding_of_reader(im, casualty, *cause));
		}
	}
	keyset_free(&listed);
}

static int
report(struct gate *g, int64_t newest)
{
	struct walker *w = &g->w;
	struct batch_writer batch = {.out = &w->out};
	bool is_batch = w->rendering.format == FORMAT_NDJSON;
	bool has_casualties = g->impact.casualties.count > 0;

	if (has_casualties && open_walk(g, newest) < 0)
		return -1;
	if (has_casualties)
		draw_casualties(g);
	if (w->rendering.format == FORMAT_HTML)
		list_findings(g);
	if (is_batch) {
		batch_begin(&batch, "impact");
		impact_write_findings(&g->impact, &batch);
	}
	VEC_EACH(node, &w->drawing.nodes)
		batch.count += !node->is_start;
	w->rendering.with_starts = !is_batch;
	if (walker_render(w) < 0)
		return -1;
	if (is_batch)
		batch_end(&batch, NULL);
	if (g->impact.broken || (has_casualties && !g->allow_unknown))
		return E_FINDINGS;
	return g->proposal.is_partly_read && !g->allow_unknown ? E_PARTIAL : 0;
}

static int
run(struct gate *g, char *const *paths)
{
	struct walker *w = &g->w;

	if (settings_load(&w->settings, &w->error) < 0 ||
	    catalog_open(&w->catalog, &w->settings, STORE_READ, &w->error) < 0)
		return -1;
	int64_t newest = w->catalog.store.revision;
	int result = propose(g, paths);

	if (result == 0)
		result = impact_judge(&g->impact, &w->catalog, &g->proposal, &w->error);
	return result == 0 ? report(g, newest) : result;
}

int
run_impact(const char *name, char **argv)
{
	struct gate g = {.w = WALKER_DEFAULTS};
	const char *dialect = "hive";
	const struct opt opts[] = {
	    OPT_LIST("drop", "URN", &g.drops, "as if this table or column were dropped"),
	    OPT_LIST("ddl", "FILE", &g.scripts, "as if these ALTER and DROP statements were run"),
	    OPT_TEXT("dialect", "NAME", &dialect, "of the statements: " SQL_DIALECTS_HELP),
	    OPT_TEXT(
		"default-db", "DB", &g.ddl.default_db, "the database of tables that name none"),
	    OPT_TEXT("default-source", "NAME", &g.ddl.default_source, "the source of their tables"),
	    OPT_FLAG("allow-unknown", &g.allow_unknown, "exit 0 if nothing is known to break"),
	    OPT_DEPTH(&g.w),
	    OPT_FORMAT(&g.w),
	    OPT_STORE(&g.w.settings),
	    OPT_SOURCES(&g.w.settings),
	    OPT_END,
	};
	char **paths = opt_parse(argv, opts, usage);

	(void)name;
	walker_check_options(&g.w);
	if (!sql_dialect_find(dialect, &g.ddl.dialect))
		opt_choose("dialect", dialect, sql_dialect_names);
	if (paths[0] && g.drops.count + g.scripts.count)
		opt_fail("unexpected operand \"%s\": repeat --drop or --ddl for each", paths[0]);
	int result = run(&g, paths);

	impact_free(&g.impact);
	proposal_free(&g.proposal);
	VEC_FREE(&g.drops);
	VEC_FREE(&g.scripts);
	return walker_close(&g.w, result);
}
