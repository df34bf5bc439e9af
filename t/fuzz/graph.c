/* The graph index, edited and sealed again, under walks, summaries, cycles and paths. */
#include "catalog.h"
#include "fuzz.h"
#include "graph/cycles.h"
#include "graph/index.h"
#include "graph/paths.h"
#include "graph/summary.h"

static void
put_edited_index(struct catalog *c, const char *data, size_t len)
{
	static struct image sound;
	struct image image;
	struct milestone now = sound.head.milestone;
	struct error e;

	if (!sound.bytes)
		REQUIRE(
		    history_now(&c->store, &now, &e) == 0 && index_build(c, &now, &sound, &e) == 0);
	size_t starts[SECTIONS + 1];

	memcpy(starts, sound.starts, sizeof starts);
	starts[SECTIONS] = starts[SECTION_TEXT] + sound.head.counts.text + 1;
	image_make(&image, &sound.head.counts);
	memcpy(image.bytes, sound.bytes, sound.size);
	/* What is left over after whole edits is one more, of the counts in the head. */
	if (len % sizeof(struct fuzz_edit) == 2)
		((char *)&image.head.counts)[(uint8_t)data[len - 2] % sizeof image.head.counts] =
		    data[len - 1];
	fuzz_edit_index(image.bytes, starts, SECTIONS, data, len);
	image_seal(&image, &now);
	fuzz_put_index("graph", image.bytes, image.size);
	image_free(&image);
}

static void
show_node(struct walk *w, uint32_t node)
{
	edge_list steps = {0};

	fuzz_touch(name_urn(&w->arena, graph_name(w->graph, node)));
	walk_steps(w, node, &steps);
	VEC_EACH(step, &steps) {
		fuzz_touch(edge_type_name(step->label.type));
		if (step->label.builder != NODE_NONE)
			fuzz_touch(graph_builder_name(w->graph, step->label.builder));
	}
	VEC_FREE(&steps);
}

static void
walk_and_sum(struct walk *w, const node_list *starts)
{
	struct output out = {.divert = fuzz_take_record};
	struct cycles cycles = {0};
	struct error e;

	walk_run(w, starts);
	VEC_EACH(node, &w->shown)
		show_node(w, *node);
	summary_write(w, &(strings){0}, &out, &e);
	output_close(&out, 0, &e);
	cycles_find(&cycles, w, NULL);
	cycles_free(&cycles);
}

static void
find_paths(struct walk *w, const node_list *starts)
{
	struct paths paths = {0};

	paths_find(&paths, w, starts, starts, 10);
	paths_free(&paths);
}

static void
ask(struct catalog *c, struct walk_rules rules, void (*question)(struct walk *, const node_list *))
{
	struct walk w = {.rules = rules, .catalog = c};
	node_list starts = {0};
	struct error e;

	REQUIRE((w.graph = graph_open(c, NULL, 0, &e)));
	for (int64_t entity = 1; entity <= 10; entity++) {
		uint32_t root = graph_find(w.graph, entity, "");
		uint32_t field = graph_find(w.graph, entity, NAME_FIELD "id");

		if (field != NODE_NONE && rules.level == LEVEL_COLUMN)
			graph_parts(w.graph, root, &starts);
		else if (root != NODE_NONE)
			VEC_PUSH(&starts, root);
	}
	question(&w, &starts);
	VEC_FREE(&starts);
	walk_close(&w);
}

void
fuzz_graph(const char *data, size_t len)
{
	static const struct walk_rules rules[] = {
	    {.direction = DOWN, .level = LEVEL_TABLE, .depth = -1},
	    {.direction = UP, .level = LEVEL_COLUMN, .depth = -1, .indirect = true, .origins = ~0U},
	};
	struct catalog *c = fuzz_catalog();

	/* A reader that meets damage writes a sound index, so each is given its own. */
	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		put_edited_index(c, data, len);
		ask(c, rules[i], walk_and_sum);
	}
	put_edited_index(c, data, len);
	ask(c, rules[0], find_paths);
}
