#include "render/status.h"

#include "base/text.h"
#include "base/timestamp.h"

enum {
	COLUMNS = 6,
};

struct listing {
	strings cells;
	size_t widths[COLUMNS];
	struct arena arena;
};

static void
add_row(struct listing *l, const char *const row[COLUMNS])
{
	struct buf cell = {0};

	for (size_t i = 0; i < COLUMNS; i++) {
		buf_clear(&cell);
		text_add_printable(&cell, row[i][0] ? row[i] : "-");
		VEC_PUSH(&l->cells, arena_strdup(&l->arena, buf_text(&cell)));
		if (text_width(buf_text(&cell)) > l->widths[i])
			l->widths[i] = text_width(buf_text(&cell));
	}
	buf_free(&cell);
}

static void
write_listing(struct listing *l, struct output *out)
{
	for (size_t i = 0; i < l->cells.count; i++) {
		const char *cell = l->cells.items[i];

		buf_add_text(&out->text, cell);
		if (i % COLUMNS == COLUMNS - 1)
			output_end_line(out);
		else
			buf_printf(&out->text, "%*s",
			    (int)(l->widths[i % COLUMNS] - text_width(cell)) + 2, "");
	}
	VEC_FREE(&l->cells);
	arena_free(&l->arena);
}

static const char *
spell_time(struct arena *arena, int64_t time)
{
	return time ? arena_printf(arena, "%.19sZ", timestamp_format(time).text) : "";
}

/* In the largest unit of which it has two. */
static const char *
spell_span(struct arena *arena, int64_t span)
{
	static const int64_t units[] = {86400, 3600, 60, 1};
	int64_t seconds = span / TIMESTAMP_SECOND;
	size_t i = 0;

	while (units[i] > 1 && seconds < 2 * units[i])
		i++;
	return arena_printf(arena, "%jd%c", seconds / units[i], "dhms"[i]);
}

/* The counts that are not 0, or why there are none. */
static const char *
spell_result(struct arena *arena, const struct load_entry *entry)
{
	const char *text = "";

	if (!entry->revision)
		return entry->loaded ? entry->message : "";
	JSON_EACH(count, json_of(arena, entry->counts))
		if (json_number(count, 0) != 0)
			text = arena_printf(
			    arena, "%s%s%s %s", text, text[0] ? ", " : "", count->key, count->text);
	if (entry->undone_by)
		return arena_printf(arena, "(undone by %jd) %s", entry->undone_by, text);
	return text;
}

void
render_status(struct output *out, const freshness_list *sources, int64_t now)
{
	struct listing l = {0};
	struct arena *arena = &l.arena;

	add_row(&l,
	    (const char *[]){"SOURCE", "STATE", "AGE", "MAX AGE", "LAST SUCCESS", "LAST ATTEMPT"});
	VEC_EACH(f, sources)
		add_row(&l,
		    (const char *[]){f->source, status_state(f),
			f->heard.loaded ? spell_span(arena, now - f->heard.loaded) : "",
			f->max_age ? spell_span(arena, f->max_age) : "",
			spell_time(arena, f->success.loaded),
			spell_result(arena, f->failure.loaded ? &f->failure : &f->last)});
	write_listing(&l, out);
}

void
render_log(struct output *out, const load_entries *loads)
{
	struct listing l = {0};
	struct arena *arena = &l.arena;

	add_row(&l, (const char *[]){"LOAD", "TIME", "SOURCE", "MODE", "OUTCOME", "RESULT"});
	VEC_EACH(entry, loads)
		add_row(&l,
		    (const char *[]){
			entry->revision ? arena_printf(arena, "%jd", entry->revision) : "",
			spell_time(arena, entry->loaded), entry->source, log_mode(entry),
			entry->outcome, spell_result(arena, entry)});
	write_listing(&l, out);
}
