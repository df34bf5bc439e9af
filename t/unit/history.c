/* Seeded loads, undos and prunes, in a store that keeps being moved and in a twin that stays. */
#include "admin/prune.h"
#include "admin/undo.h"
#include "store_harness.h"
#include "sync/history_export.h"
#include "sync/history_load.h"

enum {
	SEEDS = 4,
	STEPS = 30,
	STEPS_BETWEEN_MOVES = 5,
};

static const char *
history_of(struct catalog *c)
{
	struct output out = {0};
	struct detour output = begin_detour(STDOUT_FILENO, "");
	int result = output_close(&out, history_export(&c->store, &out, &e), &e);
	const char *text = end_detour(output);

	must(result);
	must(db_exec(c->store.db, &e, "COMMIT"));
	return text;
}

static void
move(struct catalog *c)
{
	const char *history = history_of(c);
	struct history_intake taken = {0};
	struct intake in = {.history = &taken};
	struct load job = {.store = &c->store};

	catalog_close(c);
	open_scratch(c);
	take_in(&in, history);
	must(history_load(&job, &taken, &e));
	history_intake_free(&taken);
	intake_free(&in);
	CHECK_TEXT(history_of(c), history);
}

/* The stamp of an undo or a prune comes from the clock too. */
static const char *
less_times(const char *history)
{
	static const char *const keys[] = {"\"time\":", "\"microseconds\":", "\"stamp\":"};
	struct buf kept = {0};

	while (*history) {
		for (size_t i = 0; *history == '"' && i < COUNT_OF(keys); i++)
			if (strncmp(history, keys[i], strlen(keys[i])) == 0)
				history += strcspn(history, ",}");
		buf_add_char(&kept, *history++);
	}
	const char *text = arena_strdup(&arena, buf_text(&kept));

	buf_free(&kept);
	return text;
}

/* Undoes the load, or prunes if that is 0. Returns what it said. */
static const char *
amend(struct catalog *c, int load_id, const struct retention *keep)
{
	struct output out = {0};
	struct amendment a = {.catalog = c, .registry = &no_registry, .out = &out};
	struct detour output = begin_detour(STDOUT_FILENO, "");
	int result = load_id ? admin_undo(&a, arena_printf(&arena, "%d", load_id), &e)
			     : admin_prune(&a, keep, &e);

	result = output_close(&out, result, &e);
	const char *printed = end_detour(output);
	const char *said = result < 0 ? arena_strdup(&arena, e.message) : printed;

	CHECK(said[0] != '\0');
	/* After a refusal, the handle may be pinned to a revision that was never published. */
	must(store_lock(&c->store, &e));
	must(store_unlock(&c->store, 0, &e));
	return said;
}

static int64_t
pick_age(struct model *m)
{
	return pick(m, 2) ? 0 : RETAIN_FOREVER;
}

static void
take_step(struct model *m, struct catalog *c, struct catalog *twin)
{
	int readable = (int)(twin->store.revision - twin->store.horizon);
	int choice = pick(m, 12);

	if (choice > 3 || readable == 0) {
		const char *batch = next_batch(m);

		CHECK(load(c, batch) == load(twin, batch));
		return;
	}
	struct retention keep = {.runs = RETAIN_FOREVER, .with_dormant = pick(m, 2)};
	int load_id = choice ? (int)twin->store.revision - pick(m, readable) : 0;

	keep.dead = pick_age(m);
	keep.log = pick_age(m);
	CHECK_TEXT(amend(c, load_id, &keep), amend(twin, load_id, &keep));
}

static void
a_moved_store_goes_on_like_its_twin(void)
{
	int pruned = 0;

	for (uint64_t seed = 1; seed <= SEEDS && !unit_failures; seed++) {
		struct model m = {.seed = seed};
		struct catalog c;
		struct catalog twin;

		open_scratch(&c);
		open_scratch(&twin);
		for (int step = 1; step <= STEPS && !unit_failures; step++) {
			take_step(&m, &c, &twin);
			if (step % STEPS_BETWEEN_MOVES == 0)
				move(&c);
		}
		CHECK_TEXT(less_times(history_of(&c)), less_times(history_of(&twin)));
		if (unit_failures)
			printf("# with seed %ju\n", (uintmax_t)seed);
		pruned += c.store.horizon > 0;
		catalog_close(&c);
		catalog_close(&twin);
		arena_reset(&arena);
	}
	CHECK(pruned > 0);
}

int
main(void)
{
	const struct unit_test tests[] = {UNIT_TEST(a_moved_store_goes_on_like_its_twin)};

	must(dictionary_load(NULL, &e));
	int result = UNIT_RUN(tests);

	arena_free(&arena);
	return result;
}
