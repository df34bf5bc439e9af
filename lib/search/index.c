#include "search/index.h"

#include "graph/index.h"
#include "store/loads.h"

enum {
	/* It is built anew once the void cards are more than this many, and a third of all. */
	FREE_VOID_CARDS = 1000,
};

/* How a writer's facts are merged and spelt. The registry can change that without any load. */
static char
manner_of(const struct catalog *c, const char *writer)
{
	const struct source_kind *kind = sources_kind(&c->sources, writer);

	return (char)('a' + kind->rank * 2 + kind->folds_case);
}

int
search_list_writers(struct buf *writers, struct catalog *c, struct error *e)
{
	struct stamps stamps = {0};
	int result = stamps_read(&stamps, &c->store, e);

	buf_clear(writers);
	for (uint32_t i = 0; i < keyset_count(&stamps.writers); i++) {
		const char *writer = keyset_key(&stamps.writers, i);

		buf_add_char(writers, manner_of(c, writer));
		buf_add(writers, writer, strlen(writer) + 1);
	}
	stamps_free(&stamps);
	return result;
}

bool
search_writers_agree(const struct buf *writers, const struct catalog *c)
{
	for (size_t at = 0; at < writers->len; at += strlen(writers->data + at) + 1)
		if (!writers->data[at] || writers->data[at] != manner_of(c, writers->data + at + 1))
			return false;
	return true;
}

int
search_index_load(struct embedded *f, struct catalog *c, const char **fault, struct error *e)
{
	const char *path = index_path(&c->store, "search");

	*fault = path ? embedded_open(f, path) : "is missing";
	if (*fault)
		return 0;
	int passed = history_passed(&c->store, &f->milestone, e);

	if (passed <= 0)
		*fault = "is of another store, or of a later or a pruned revision";
	else if (!search_writers_agree(&f->writers, c))
		*fault = "is of sources of other kinds";
	if (*fault)
		embedded_close(f);
	return passed < 0 ? -1 : 0;
}

/* Reads the entities into an index that has begun, or with NULL all, and ends it. */
static int
revise(struct embedded *f, struct catalog *c, const id_list *ids, struct error *e)
{
	if (history_now(&c->store, &f->milestone, e) < 0 ||
	    search_list_writers(&f->writers, c, e) < 0)
		return -1;
	/* Whoever writes it, an index holds everything. */
	catalog_see_all(c, true);
	int result = documents_visit(c, ids, embedded_add, f, e);

	catalog_see_all(c, false);
	return result < 0 ? -1 : embedded_end(f, e);
}

static int
build(struct embedded *f, struct catalog *c, struct search_reindexing *done, struct error *e)
{
	*done = (struct search_reindexing){.was_built = true};
	embedded_close(f);
	embedded_begin(f);
	return revise(f, c, NULL, e);
}

static size_t
count_documents(const struct embedded *f)
{
	size_t count = 0;

	VEC_EACH(card, &f->engine.cards.all)
		count += card->entity != 0;
	return count;
}

static bool
is_worn(const struct embedded *f)
{
	size_t cards = f->engine.cards.all.count;
	size_t void_cards = cards - count_documents(f);

	return void_cards > FREE_VOID_CARDS && void_cards > cards / 3;
}

int
search_index_catch_up(
    struct embedded *f, struct catalog *c, struct search_reindexing *done, struct error *e)
{
	id_list ids = {0};
	int result = documents_touched(c, &f->milestone, &ids, e);

	embedded_begin(f);
	embedded_delete(f, &ids);
	done->changed = ids.count;
	if (result == 0)
		result = is_worn(f) ? build(f, c, done, e) : revise(f, c, &ids, e);
	VEC_FREE(&ids);
	return result;
}

/* Makes a loaded index current. Unless it is still mapped, it then differs from its file. */
static int
refresh(struct embedded *f, struct catalog *c, const char **fault, struct search_reindexing *done,
    struct error *e)
{
	if (*fault)
		return build(f, c, done, e);
	if (f->milestone.revision == c->store.revision || search_index_catch_up(f, c, done, e) == 0)
		return 0;
	*fault = "is damaged";
	return f->is_damaged ? build(f, c, done, e) : -1;
}

static int
save(const struct embedded *f, struct catalog *c, struct error *e)
{
	return f->is_mapped ? 0 : index_write(&c->store, "search", f->bytes, f->size, e);
}

static int
make_ready(struct embedded *f, struct catalog *c, const char *fault, struct error *e)
{
	struct search_reindexing done = {0};
	struct error unsaved;

	if (refresh(f, c, &fault, &done, e) < 0)
		return -1;
	if (save(f, c, &unsaved) < 0)
		notice("the search index %s: read the store instead, but %s",
		    fault ? fault : "is behind", unsaved.message);
	else if (fault)
		notice("the search index %s: built it from the store", fault);
	return 0;
}

int
search_index_open(struct embedded *f, struct catalog *c, struct error *e)
{
	const char *fault;

	return search_index_load(f, c, &fault, e) < 0 ? -1 : make_ready(f, c, fault, e);
}

int
search_index_mend(struct embedded *f, struct catalog *c, struct error *e)
{
	return make_ready(f, c, "is damaged", e);
}

int
search_index_update(struct catalog *c, bool always, struct search_reindexing *done, struct error *e)
{
	struct embedded f = {0};
	const char *fault = "is unwanted";
	int result = always ? 0 : search_index_load(&f, c, &fault, e);

	*done = (struct search_reindexing){0};
	if (result == 0 && !fault && !embedded_is_sound(&f))
		fault = "is damaged";
	if (result == 0)
		result = refresh(&f, c, &fault, done, e) < 0 ? -1 : save(&f, c, e);
	done->documents = count_documents(&f);
	embedded_close(&f);
	return result;
}
