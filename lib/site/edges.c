/* The edges that lead into each asset, down to columns. Each is read and written once. */
#include "base/text.h"
#include "io/json_write.h"
#include "query/twins.h"
#include "site/edition.h"
#include "site/volume.h"

/* What the edges of a bundle share. It has no padding, so it compares as bytes. */
struct bundle_key {
	struct entity *from;
	struct entity *to;
	struct entity *builder;
	int32_t confidence;
	uint8_t type;
	uint8_t origin;
	uint16_t is_indirect;
};

struct edge_bundle {
	struct bundle_key key;
	VEC(uint32_t) columns; /* four texts for each edge */
};

/* The texts that a relation's value gives. */
struct manner {
	uint32_t expression;
	uint32_t transform;
	uint32_t uses;
};

/* Where a text is in the list of a piece. */
struct listing {
	uint32_t piece; /* plus one */
	uint32_t place;
};

static const char *const types[] = {"derives", "defines", "consumes"};

struct bundler {
	struct edition *edition;
	struct catalog *catalog;
	struct keyset keys;
	VEC(struct edge_bundle) bundles;
	struct twins twins;
	struct keyset texts;
	struct keyset values;       /* all the edges of one expression have the same */
	VEC(struct manner) manners; /* by value */
	struct arena arena;
	struct buf text;

	struct buf piece;         /* an open object, with the array of bundles open in it */
	struct listing *listings; /* by text */
	VEC(uint32_t) listed;     /* the piece's texts */
};

/* All but a field stands for its whole, which is "". */
static uint32_t
add_column(struct bundler *b, const char *part)
{
	const char *path = text_starts(part, NAME_FIELD) ? part + strlen(NAME_FIELD) : "";

	if (strchr(path, '%')) {
		buf_clear(&b->text);
		text_add_percent_decoded(&b->text, path, strlen(path));
		path = buf_text(&b->text);
	}
	return keyset_add_text(&b->texts, path);
}

/* A text, or those of a list with spaces between, or else "". */
static uint32_t
add_words(struct bundler *b, const struct json *value)
{
	buf_clear(&b->text);
	JSON_EACH(item, value)
		if (json_text(item))
			buf_printf(&b->text, "%s%s", b->text.len ? " " : "", item->text);
	return keyset_add_text(&b->texts, json_text(value) ? value->text : buf_text(&b->text));
}

static struct manner
manner_of(struct bundler *b, const char *text)
{
	uint32_t number = keyset_add_text(&b->values, text);

	if (number == b->manners.count) {
		const struct json *value = json_of(&b->arena, text);
		struct manner *manner = VEC_ADD(&b->manners);

		manner->expression = add_words(b, json_get(value, "expression"));
		manner->transform = add_words(b, json_get(value, "transform"));
		manner->uses = add_words(b, json_get(value, "uses"));
		arena_reset(&b->arena);
	}
	return b->manners.items[number];
}

static struct edge_bundle *
bundle_for(struct bundler *b, const struct bundle_key *key)
{
	uint32_t number = keyset_add(&b->keys, key, sizeof *key);

	if (number == b->bundles.count)
		VEC_ADD(&b->bundles)->key = *key;
	return &b->bundles.items[number];
}

/* What consumes is the relation's src, and lies downstream. */
static void
add_edge(struct bundler *b, const struct stored_fact *stored, uint8_t type, bool is_turned)
{
	const struct fact *fact = &stored->fact;
	const struct bundle_key key = {is_turned ? stored->ends.dst : stored->ends.subject,
	    is_turned ? stored->ends.subject : stored->ends.dst, stored->ends.builder,
	    fact->digest.confidence, type, (uint8_t)fact->origin,
	    !!(fact->digest.flags & RELATION_INDIRECT)};
	struct edge_bundle *bundle = bundle_for(b, &key);
	struct manner manner = manner_of(b, fact->value);

	VEC_PUSH(&bundle->columns, add_column(b, is_turned ? fact->dst.part : fact->subject.part));
	VEC_PUSH(&bundle->columns, add_column(b, is_turned ? fact->subject.part : fact->dst.part));
	VEC_PUSH(&bundle->columns, manner.expression);
	VEC_PUSH(&bundle->columns, key.is_indirect ? manner.uses : manner.transform);
}

static int
read_edges(struct bundler *b, const id_list *ids, uint8_t type, struct error *e)
{
	bool is_turned = text_equal(types[type], "consumes");
	bool is_flow = text_equal(types[type], "derives");
	struct fact_scan scan = {.table = FACT_RELATIONS,
	    .key = is_turned ? FACTS_BY_SUBJECT : FACTS_BY_DST,
	    .ids = ids,
	    .label = types[type],
	    .with_values = true};
	int found;

	while ((found = catalog_scan_shown(b->catalog, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			if (stored->fact.digest.flags & RELATION_SUPPRESS)
				continue;
			size_t known = b->bundles.count;

			add_edge(b, stored, type, is_turned);
			if (is_flow && b->bundles.count > known)
				series_add_flow(&b->edition->series, stored);
		}
	}
	fact_scan_close(&scan);
	return found;
}

static int
compare_bundles(const void *a, const void *b)
{
	const struct bundle_key *left = a;
	const struct bundle_key *right = b;

	return strcmp(left->to->name, right->to->name);
}

static int
read_bundles(struct bundler *b, const entity_list *page, struct error *e)
{
	id_list ids = {0};
	int result = 0;

	VEC_EACH(entity, page)
		if (!text_starts((*entity)->name, "job:"))
			VEC_PUSH(&ids, (*entity)->id);
	id_list_sort(&ids);
	for (uint8_t type = 0; result == 0 && type < (uint8_t)COUNT_OF(types); type++)
		result = read_edges(b, &ids, type, e);
	ids.count = 0;
	VEC_EACH(bundle, &b->bundles)
		if (bundle->key.builder)
			VEC_PUSH(&ids, bundle->key.builder->id);
	if (result == 0)
		result = twins_read(&b->twins, b->catalog, &ids, e);
	VEC_SORT(&b->bundles, compare_bundles);
	VEC_FREE(&ids);
	return result;
}

static void
put_texts(struct bundler *b, const struct edge_bundle *bundle, uint32_t number)
{
	buf_clear(&b->text);
	VEC_EACH(text, &bundle->columns) {
		struct listing *listing = &b->listings[*text];

		if (listing->piece != number + 1) {
			*listing = (struct listing){number + 1, (uint32_t)b->listed.count};
			VEC_PUSH(&b->listed, *text);
		}
		volume_add_number(&b->text, listing->place);
	}
	json_put_text(&b->piece, "columns", buf_text(&b->text));
}

static void
put_bundle(struct bundler *b, struct edge_bundle *bundle, uint32_t slot)
{
	const struct bundle_key *key = &bundle->key;
	const struct entity *leader =
	    key->builder ? twins_leader(&b->twins, key->builder->id) : NULL;
	struct buf *out = &b->piece;

	if (out->len == 0) {
		json_open_object(out, NULL);
		json_open_array(out, "bundles");
	}
	json_open_object(out, NULL);
	json_put_int(out, "to", slot);
	json_put_text(out, "from", key->from->name);
	if (key->type)
		json_put_text(out, "kind", types[key->type]);
	if (key->builder)
		json_put_text(out, "job", (leader ? leader : key->builder)->name);
	json_put_text(out, "origin", origin_name((enum origin)key->origin));
	if (key->confidence != CONFIDENCE_FULL)
		json_put_number(out, "confidence", (double)key->confidence / CONFIDENCE_FULL);
	if (key->is_indirect)
		json_put_bool(out, "indirect", true);
	put_texts(b, bundle, b->edition->assets.items[slot].piece);
	json_close_object(out);
}

static int
end_piece(struct bundler *b, uint32_t number, struct error *e)
{
	json_close_array(&b->piece);
	json_open_array(&b->piece, "texts");
	VEC_EACH(text, &b->listed)
		json_put_text(&b->piece, NULL, keyset_key(&b->texts, *text));
	json_close_array(&b->piece);
	json_close_object(&b->piece);
	int result = folder_put(&b->edition->folder, "edges", number, &b->piece, e);

	buf_clear(&b->piece);
	b->listed.count = 0;
	return result;
}

static int
put_bundles(struct bundler *b, uint32_t first, const entity_list *page, struct error *e)
{
	struct edition *ed = b->edition;
	size_t next = 0;

	b->listings = mem_alloc((keyset_count(&b->texts) + 1) * sizeof *b->listings);
	for (uint32_t i = 0; i < page->count; i++) {
		struct asset *asset = &ed->assets.items[first + i];

		while (next < b->bundles.count && b->bundles.items[next].key.to == page->items[i]) {
			put_bundle(b, &b->bundles.items[next++], first + i);
			asset->has_edges = true;
		}
		if (b->piece.len == 0 || (i + 1 < page->count && asset[1].piece == asset->piece))
			continue;
		if (end_piece(b, asset->piece, e) < 0)
			return -1;
	}
	return 0;
}

static int
put_page(const struct asset_page *page, struct error *e)
{
	struct bundler b = {.edition = page->edition,
	    .catalog = page->catalog,
	    .twins.outline = &page->edition->series.twins};
	int result = read_bundles(&b, &page->assets, e);

	if (result == 0)
		result = put_bundles(&b, page->first, &page->assets, e);

	VEC_EACH(bundle, &b.bundles)
		VEC_FREE(&bundle->columns);
	VEC_FREE(&b.bundles);
	keyset_free(&b.keys);
	twins_free(&b.twins);
	keyset_free(&b.texts);
	keyset_free(&b.values);
	VEC_FREE(&b.manners);
	free(b.listings);
	VEC_FREE(&b.listed);
	arena_free(&b.arena);
	buf_free(&b.text);
	buf_free(&b.piece);
	return result;
}

int
edition_put_edges(struct edition *ed, struct error *e)
{
	return edition_visit(ed, put_page, e);
}
