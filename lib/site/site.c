#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "query/usage.h"
#include "render/html.h"
#include "site/edition.h"

enum {
	/* With as many of edges, a site stays below the 20,000 files that some hosts allow. */
	MOST_PIECES = 8000,
	LEAST_PIECE_WEIGHT = 400,
};

static void
cut_pieces(struct edition *ed)
{
	uint64_t total = 0;
	uint64_t filled = 0;
	uint32_t number = 0;

	VEC_EACH(asset, &ed->assets)
		total += asset->weight;
	uint64_t room = total / MOST_PIECES + 1;

	VEC_EACH(asset, &ed->assets) {
		if (filled >= room && filled >= LEAST_PIECE_WEIGHT) {
			number++;
			filled = 0;
		}
		asset->piece = number;
		filled += asset->weight;
	}
}

/* With the dot or the colon that ends it. */
static size_t
place_len(const char *root)
{
	const char *dot = text_starts(root, "tab:") ? strrchr(root, '.') : strchr(root, '.');

	return (dot ? (size_t)(dot - root) : strcspn(root, ":")) + 1;
}

uint32_t
edition_place_end(const struct edition *ed, uint32_t first)
{
	const char *root = cards_root(&ed->engine.cards, first);
	size_t len = place_len(root);
	uint32_t end = first + 1;

	while (
	    end < ed->assets.count && strncmp(cards_root(&ed->engine.cards, end), root, len) == 0)
		end++;
	return end;
}

static int
put_page(struct edition *ed, struct error *e)
{
	static const char *const files[] = {"base.css", "map.css", "site.css", "site-*.css",
	    "dom.js", "map*.js", "site-*.js", "site.js", NULL};
	const struct html_page page = {ed->request->title, files, .loads_scripts = true};
	struct buf html = {0};

	json_put_text(&ed->manifest, "title", page.title);
	json_put_text(&ed->manifest, "edition", ed->folder.edition);
	json_put_text(&ed->manifest, "made", timestamp_format(timestamp_now()).text);
	json_put_int(&ed->manifest, "count", (int64_t)ed->assets.count);
	json_close_object(&ed->manifest);
	html_open(&html, &page);
	buf_add_text(&html, "<noscript>This catalog needs JavaScript.</noscript>\n");
	html_add_data(&html, "manifest", ed->manifest.data, ed->manifest.len);
	html_close(&html, &page);
	int result = folder_publish(&ed->folder, &html, e);

	buf_free(&html);
	return result;
}

static int
put_all(struct edition *ed, struct error *e)
{
	json_open_object(&ed->manifest, NULL);
	if (folder_open(&ed->folder, ed->request->path, e) < 0 ||
	    usage_newest_day(ed->catalog, &ed->search.ranking.day, e) < 0 ||
	    edition_put_words(ed, e) < 0)
		return -1;
	cut_pieces(ed);
	if (twins_read_outline(&ed->series.twins, ed->catalog, e) < 0 ||
	    edition_put_edges(ed, e) < 0 || edition_put_profiles(ed, e) < 0 ||
	    edition_put_cards(ed, e) < 0 || edition_put_advice(ed, e) < 0 ||
	    edition_put_dashboard(ed, e) < 0)
		return -1;
	return put_page(ed, e);
}

int
site_publish(const struct site_request *request, struct site_summary *summary, struct error *e)
{
	struct edition ed = {
	    .request = request, .catalog = request->crew->catalog, .series = SERIES_EMPTY};

	ed.search = (struct search){
	    .catalog = ed.catalog, .engine = &ed.engine, .ranking = request->ranking};
	int result = put_all(&ed, e);

	*summary =
	    (struct site_summary){(int64_t)ed.assets.count, ed.folder.files, ed.folder.bytes};
	folder_close(&ed.folder);
	cards_free(&ed.engine.cards);
	VEC_FREE(&ed.assets);
	series_free(&ed.series);
	buf_free(&ed.manifest);
	return result;
}
