#include "report/page.h"

#include "base/text.h"
#include "io/json.h"
#include "model/urn.h"
#include "render/html.h"

static const char *const files[] = {"base.css", "report.css", NULL};

static const struct {
	const char *code;
	const char *tone;
} tones[] = {{"unused_table", "bad"}, {"unused_column", "warn"}, {"duplicate_table", "bad"},
    {"conflicting_metric", "warn"}, {"idle", "bad"}, {"costly", "warn"}, {"fair", "good"},
    {"missed", "bad"}, {"at_risk", "warn"}, {"safe", "good"}};

static void
add_label(struct buf *out, const char *open, const char *key, const char *close)
{
	buf_add_text(out, open);
	size_t start = out->len;

	html_add_text(out, key);
	for (char *at = out->data + start; (at = strchr(at, '_'));)
		*at = ' ';
	buf_add_text(out, close);
}

static void
add_number(struct buf *out, const char *text)
{
	size_t whole = strcspn(text, ".e");

	for (size_t i = 0; i < whole; i++) {
		if (i && text[i - 1] != '-' && (whole - i) % 3 == 0)
			buf_add_char(out, ',');
		buf_add_char(out, text[i]);
	}
	buf_add_text(out, text + whole);
}

static void add_value(struct buf *out, const struct json *value);

static void
add_member(struct buf *out, const struct json *member)
{
	add_label(out, "<div><dt>", member->key, "</dt><dd>");
	add_value(out, member);
	buf_add_text(out, "</dd></div>");
}

static void
add_value(struct buf *out, const struct json *value)
{
	if (json_is(value, JSON_OBJECT)) {
		buf_add_text(out, "<dl>");
		JSON_EACH(member, value)
			add_member(out, member);
		buf_add_text(out, "</dl>");
	} else if (json_is(value, JSON_ARRAY)) {
		buf_add_text(out, "<ul>");
		JSON_EACH(item, value) {
			buf_add_text(out, "<li>");
			add_value(out, item);
		}
		buf_add_text(out, "</ul>");
	} else if (json_is(value, JSON_NUMBER)) {
		add_number(out, value->text);
	} else if (value && value->type != JSON_NULL) {
		html_add_text(out,
		    value->text + (text_starts(value->text, URN_PREFIX) ? strlen(URN_PREFIX) : 0));
	}
}

static void
add_code(struct buf *out, const char *code)
{
	const char *tone = "";

	for (size_t i = 0; i < COUNT_OF(tones); i++)
		if (text_equal(tones[i].code, code))
			tone = tones[i].tone;
	buf_printf(out, "<span class=\"badge %s\">", tone);
	add_label(out, "", code, "</span>");
}

static void
add_evidence(struct buf *out, const struct json *row, const char *const *details)
{
	buf_add_text(out, "<details><summary>");
	add_value(out, json_get(row, "message"));
	buf_add_text(out, "</summary><dl>");
	for (; *details; details++)
		if (json_get(row, *details))
			add_member(out, json_get(row, *details));
	buf_add_text(out, "</dl></details>");
}

void
report_page_open(struct output *out, const char *title, const strings *columns)
{
	html_open(&out->text, &(struct html_page){.title = title, .files = files});
	add_label(&out->text, "<main><h1>", title, "</h1><div class=\"rows\"><table><thead><tr>");
	VEC_EACH(column, columns)
		add_label(&out->text, "<th scope=\"col\">", *column, "</th>");
	buf_add_text(&out->text, "</tr></thead><tbody>");
	output_end_line(out);
}

void
report_page_add(
    struct output *out, const strings *columns, const char *const *details, const char *row)
{
	struct arena arena = {0};
	const struct json *members = json_of(&arena, row);

	buf_add_text(&out->text, "<tr>");
	VEC_EACH(column, columns) {
		const struct json *value = json_get(members, *column);

		buf_add_text(
		    &out->text, json_is(value, JSON_NUMBER) ? "<td class=\"number\">" : "<td>");
		if (text_equal(*column, "code"))
			add_code(&out->text, json_text(value));
		else if (text_equal(*column, "message"))
			add_evidence(&out->text, members, details);
		else
			add_value(&out->text, value);
	}
	buf_add_text(&out->text, "</tr>");
	output_end_line(out);
	arena_free(&arena);
}

/* The totals are known last. The style puts them first. */
void
report_page_close(struct output *out, const char *title, const char *summary)
{
	struct arena arena = {0};

	buf_add_text(&out->text, "</tbody></table></div><dl class=\"totals\">");
	JSON_EACH(member, json_of(&arena, summary))
		if (!text_equal(member->key, "kind") && !text_equal(member->key, "of"))
			add_member(&out->text, member);
	buf_add_text(&out->text, "</dl></main>");
	html_close(&out->text, &(struct html_page){.title = title, .files = files});
	output_end_line(out);
	arena_free(&arena);
}
