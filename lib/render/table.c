#include "render/table.h"

#include "base/text.h"
#include "io/csv_write.h"
#include "io/json_write.h"

#define LIST_SEPARATOR "; "
/* A reader may split a list at any of these. */
static const char *const separators[] = {";", ",", "|", "\n", "；", "，", "、"};

enum {
	GAP = 2,
};

/* Whether the item would be the same after the list is split again. */
static bool
can_be_joined(const struct json *item)
{
	if (item->type >= JSON_ARRAY || item->type == JSON_NULL || !item->len ||
	    strchr(" \t[", item->text[0]) || strchr(" \t", item->text[item->len - 1]))
		return false;
	for (size_t i = 0; i < COUNT_OF(separators); i++)
		if (strstr(item->text, separators[i]))
			return false;
	return true;
}

static void
spell(struct buf *out, const struct json *value)
{
	bool is_joined = json_is(value, JSON_ARRAY);

	buf_clear(out);
	if (!value || value->type == JSON_NULL)
		return;
	JSON_EACH(item, value)
		is_joined = is_joined && can_be_joined(item);
	if (value->type < JSON_ARRAY)
		buf_add(out, value->text, value->len);
	else if (!is_joined)
		json_put_value(out, NULL, value);
	JSON_EACH(item, is_joined ? value : NULL)
		buf_printf(
		    out, "%s%.*s", out->len ? LIST_SEPARATOR : "", (int)item->len, item->text);
}

static void
keep_cell(struct table *t, const char *text, bool is_number)
{
	struct buf shown = {0};

	text_add_printable(&shown, text);
	text = arena_strdup(&t->arena, buf_text(&shown));
	VEC_PUSH(&t->cells, ((struct table_cell){text, text_width(text), is_number}));
	buf_free(&shown);
}

static void
add_cell(struct table *t, size_t column, const char *text, bool is_number)
{
	if (!t->is_csv) {
		keep_cell(t, text, is_number);
		return;
	}
	if (column)
		buf_add_char(&t->out->text, ',');
	if (is_number)
		buf_add_text(&t->out->text, text);
	else
		csv_add_cell(&t->out->text, text);
	if (column + 1 == t->columns.count)
		output_end_line(t->out);
}

static void
add_header(struct table *t)
{
	for (size_t i = 0; !t->has_header && i < t->columns.count; i++)
		add_cell(t, i, t->columns.items[i], false);
	t->has_header = true;
}

void
table_add(void *table, const char *record)
{
	struct table *t = table;
	const struct json *members = json_of(&t->record, record);

	add_header(t);
	for (size_t i = 0; i < t->columns.count; i++) {
		const struct json *value = json_get(members, t->columns.items[i]);

		spell(&t->text, value);
		add_cell(t, i, buf_text(&t->text), json_is(value, JSON_NUMBER));
	}
	arena_reset(&t->record);
}

struct layout {
	size_t width;
	bool is_right;
};

/* Spaces wait for a text to follow them, so that no line ends in one. */
static void
write_row(struct table *t, const struct table_cell *cells, const struct layout *layouts)
{
	size_t spaces = 0;

	for (size_t i = 0; i < t->columns.count; i++) {
		size_t padding = layouts[i].width - cells[i].width;

		spaces += layouts[i].is_right ? padding : 0;
		if (cells[i].text[0]) {
			buf_printf(&t->out->text, "%*s%s", (int)spaces, "", cells[i].text);
			spaces = 0;
		}
		spaces += GAP + (layouts[i].is_right ? 0 : padding);
	}
	output_end_line(t->out);
}

void
table_finish(struct table *t)
{
	size_t count = t->columns.count;
	struct layout *layouts = arena_alloc(&t->arena, count * sizeof *layouts);

	add_header(t);
	for (size_t row = 0; row < t->cells.count; row += count) {
		for (size_t i = 0; i < count; i++) {
			const struct table_cell *cell = &t->cells.items[row + i];

			layouts[i].is_right |= cell->is_number;
			if (cell->width > layouts[i].width)
				layouts[i].width = cell->width;
		}
	}
	for (size_t row = 0; row < t->cells.count; row += count)
		write_row(t, t->cells.items + row, layouts);
}

void
table_free(struct table *t)
{
	VEC_FREE(&t->columns);
	VEC_FREE(&t->cells);
	arena_free(&t->arena);
	arena_free(&t->record);
	buf_free(&t->text);
}
