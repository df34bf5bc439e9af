/* The search index, edited and sealed again, under questions and then an update. */
#include "search/search.h"

#include "catalog.h"
#include "fuzz.h"
#include "search/embedded_head.h"
#include "search/index.h"

static void
seal(char *bytes, size_t size)
{
	struct head *head = (struct head *)(void *)bytes;
	size_t start = sizeof *head;

	for (struct place *p = head->places; p < head->places + PLACES; start = p++->end)
		if (start < p->end && p->end <= size)
			p->sum = hash_bytes(bytes + start, p->end - start);
	head->sum = hash_bytes(head, offsetof(struct head, sum));
}

static void
put_edited_index(struct catalog *c, const char *data, size_t len)
{
	static struct embedded sound;
	struct error e;

	if (!sound.bytes)
		REQUIRE(search_index_mend(&sound, c, &e) == 0);
	const struct place *places = ((const struct head *)(void *)sound.bytes)->places;
	const size_t starts[] = {offsetof(struct head, places), sizeof(struct head),
	    places[PLACE_CARDS].end, places[PLACE_LABELS].end, places[PLACE_VOCABULARY].end,
	    places[PLACE_WRITERS].end, sound.size};
	char *bytes = memcpy(mem_alloc(sound.size), sound.bytes, sound.size);

	fuzz_edit_index(bytes, starts, COUNT_OF(starts) - 1, data, len);
	seal(bytes, sound.size);
	fuzz_put_index("search", bytes, sound.size);
	free(bytes);
}

static void
take_record(void *context, const struct buf *record)
{
	fuzz_take_record(context, record->data);
}

/* An answer may fail only for damage, which a command then mends. */
static void
ask(struct catalog *c, struct embedded *index)
{
	static const char *const questions[] = {"orders", "订单", "dayly totl", "h.ods.a", NULL};
	const struct thesaurus none = {0};
	struct search s = {.catalog = c,
	    .engine = &index->engine,
	    .ranking.day = 20000,
	    .limit = 1,
	    .explains = true,
	    .take = take_record};
	struct error e;

	REQUIRE(ranking_set_weights(&s.ranking, &(strings){0}, &e) == 0);
	for (size_t i = 0; i < COUNT_OF(questions); i++) {
		struct word_search w = {
		    .text = questions[i], .thesaurus = &none, .any = i == 2, .with_facets = true};

		REQUIRE(search_words(&s, &w, &e) == 0 || index->is_damaged);
	}
	search_browse(&s, &e);
	search_recommend(&s, "shop", 30, &e);
}

void
fuzz_search(const char *data, size_t len)
{
	struct catalog *c = fuzz_catalog();
	struct embedded index = {0};
	const char *fault;
	struct error e;

	put_edited_index(c, data, len);
	REQUIRE(search_index_load(&index, c, &fault, &e) == 0);
	REQUIRE(!fault || len);
	if (!fault)
		ask(c, &index);
	/* An update is slow, so only the inputs of odd length take it. */
	if (!fault && len % 2) {
		embedded_begin(&index);
		REQUIRE(documents_visit(c, NULL, embedded_add, &index, &e) == 0);
		if (embedded_end(&index, &e) == 0)
			ask(c, &index);
	}
	embedded_close(&index);
}
