/* Seeded histories in which loads are undone, in order and out of it. */
#include "admin/undo.h"

#include "admin/prune.h"
#include "store_harness.h"

enum {
	STEPS = 10,
	SQLITE_HISTORIES = 6,
	LOOSE_STEPS = 30,
};

static int renames_undone;
static int facts_kept;

/* Returns the number of things that it left as they were, or -1 if it refused. */
static int
undo(struct catalog *c, int64_t id)
{
	struct output out = {0};
	struct amendment a = {.catalog = c, .registry = &no_registry, .out = &out};
	struct detour output = begin_detour(STDOUT_FILENO, "");
	int result =
	    output_close(&out, admin_undo(&a, arena_printf(&c->store.arena, "%jd", id), &e), &e);
	const char *text = end_detour(output);

	if (result < 0 && e.status == E_INPUT && !strstr(e.message, "damaged")) {
		must(store_lock(&c->store, &e));
		must(store_unlock(&c->store, 0, &e));
		return -1;
	}
	must(result);
	renames_undone += !strstr(text, "\"renamed\":0");
	return (int)a.problems;
}

/* Each entity that lives, with the flags that follow from facts and scopes. */
static const char *
live_entities(struct catalog *c)
{
	const char *text = "";
	const char *previous = "";
	entity_list listed = {0};

	catalog_forget(c);
	must(entities_list(&c->entities, "", NULL, INT32_MAX, &listed, &e));
	VEC_EACH(item, &listed) {
		const struct entity *entity = *item;
		unsigned flags = entity->flags & (ENTITY_LIVE | ENTITY_DESCRIBED | ENTITY_COVERED);

		CHECK(strcmp(entity->name, previous) != 0);
		previous = entity->name;
		if (flags & (ENTITY_LIVE | ENTITY_DESCRIBED))
			text = arena_printf(&arena, "%s%s %u\n", text, entity->name, flags);
	}
	VEC_FREE(&listed);
	return text;
}

static void
check_flags(struct catalog *c)
{
	struct catalog fresh;

	open_scratch(&fresh);
	load(&fresh, exported(c, true));
	CHECK_TEXT(live_entities(c), live_entities(&fresh));
	CHECK_TEXT(exported(c, false), exported(&fresh, false));
	catalog_close(&fresh);
}

/* Of two notes that a rename merges the newer stays, and one that an undo puts back is newer. */
static const char *
less_note_texts(const char *records)
{
	static const char before_text[] = "\"business\",\"value\":{\"description\":\"";
	char *text = arena_strdup(&arena, records);

	for (char *at = text; (at = strstr(at, before_text));) {
		at += strlen(before_text);
		const char *rest = strchr(at, '"');

		memmove(at, rest, strlen(rest) + 1);
	}
	return text;
}

/* Whether it is then redone or loaded again, the store ends as its twin, which undoes nothing. */
static int64_t
check_detour(struct model *m, struct catalog *c, struct catalog *twin)
{
	const char *batch = next_batch(m);
	const char *before = exported(c, true);

	load(twin, batch);
	load(c, batch);
	const char *after = exported(c, true);

	CHECK(undo(c, c->store.revision) == 0);
	CHECK_TEXT(exported(c, true), before);
	check_flags(c);
	if (pick(m, 2)) {
		CHECK(undo(c, c->store.revision) == 0);
		CHECK_TEXT(exported(c, true), after);
	} else {
		load(c, batch);
	}
	CHECK_TEXT(less_note_texts(exported(c, true)), less_note_texts(exported(twin, true)));
	return c->store.revision;
}

static void
check_history(uint64_t seed, struct catalog *c)
{
	struct model m = {.seed = seed};
	const char *before[STEPS];
	int64_t loads[STEPS];
	struct catalog twin;

	open_scratch(&twin);
	for (int step = 0; step < STEPS && !unit_failures; step++) {
		before[step] = exported(c, true);
		loads[step] = check_detour(&m, c, &twin);
	}
	for (int step = STEPS - 1; step >= 0 && !unit_failures; step--) {
		CHECK(undo(c, loads[step]) == 0);
		CHECK_TEXT(exported(c, true), before[step]);
	}
	if (unit_failures)
		printf("# with seed %ju\n", (uintmax_t)seed);
	catalog_close(&twin);
	catalog_close(c);
	arena_reset(&arena);
}

static void
an_undo_gives_the_export_from_before(void)
{
	for (uint64_t seed = 1; seed <= SQLITE_HISTORIES && !unit_failures; seed++) {
		struct catalog c;

		open_scratch(&c);
		check_history(seed, &c);
	}
	CHECK(renames_undone > SQLITE_HISTORIES);
}

static void
flags_are_a_fresh_loads_after_any_undo(void)
{
	for (uint64_t seed = 1; seed <= SQLITE_HISTORIES && !unit_failures; seed++) {
		struct model m = {.seed = seed};
		struct catalog c;

		open_scratch(&c);
		for (int step = 0; step < LOOSE_STEPS && !unit_failures; step++) {
			if (step < 3 || pick(&m, 2)) {
				load(&c, next_batch(&m));
				continue;
			}
			facts_kept += undo(&c, 1 + pick(&m, (int)c.store.revision)) > 0;
			check_flags(&c);
			if (unit_failures)
				printf("# in step %d of seed %ju\n", step, (uintmax_t)seed);
		}
		catalog_close(&c);
		arena_reset(&arena);
	}
	CHECK(facts_kept > SQLITE_HISTORIES);
}

static void
prune_history(struct catalog *c)
{
	const struct retention keep = {.runs = RETAIN_FOREVER, .dead = RETAIN_FOREVER};
	struct output out = {0};
	struct amendment a = {.catalog = c, .registry = &no_registry, .out = &out};
	struct detour output = begin_detour(STDOUT_FILENO, "");
	int result = output_close(&out, admin_prune(&a, &keep, &e), &e);

	end_detour(output);
	must(result);
}

static void
pruned_history_changes_no_later_load(void)
{
	for (uint64_t seed = 1; seed <= SQLITE_HISTORIES / 2; seed++) {
		struct model m = {.seed = seed};
		struct catalog c;
		struct catalog twin;

		open_scratch(&c);
		open_scratch(&twin);
		for (int step = 0; step < STEPS && !unit_failures; step++) {
			int64_t last = check_detour(&m, &c, &twin);

			prune_history(&c);
			CHECK(undo(&c, last) == -1);
		}
		catalog_close(&c);
		catalog_close(&twin);
		arena_reset(&arena);
	}
}

static void
mariadb_undoes_alike(void)
{
	const char *port = getenv("MARIADB_PORT");

	if (!port || !port[0]) {
		unit_lack("its server does not run (scripts/test starts them)");
		return;
	}
	struct settings settings = {.store = arena_printf(&arena,
					"mysql://root@127.0.0.1:%s/undo_%08x", port, arc4random())};
	struct catalog c = {0};
	struct detour notices = begin_detour(STDERR_FILENO, "");
	int result = catalog_open(&c, &settings, STORE_WRITE, &e);

	end_detour(notices);
	must(result);
	check_history(1000, &c);
}

int
main(void)
{
	const struct unit_test tests[] = {
	    UNIT_TEST(an_undo_gives_the_export_from_before),
	    UNIT_TEST(flags_are_a_fresh_loads_after_any_undo),
	    UNIT_TEST(pruned_history_changes_no_later_load),
	    UNIT_TEST(mariadb_undoes_alike),
	};

	must(dictionary_load(NULL, &e));
	int result = UNIT_RUN(tests);

	arena_free(&arena);
	return result;
}
