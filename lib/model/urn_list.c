#include "model/urn_list.h"

#include "base/text.h"
#include "model/record.h"
#include "model/urn.h"

enum {
	MOST_LISTED_BYTES = 256 << 20,
};

/* The name on the current line, or NULL for a record that has none. */
static int
find_name(struct record_reader *r, const char **text, struct error *e)
{
	*text = r->input.line;
	if (r->record)
		return record_text(r->record, "urn", text, e);
	if (**text != '"')
		return 0;
	/* jq quotes what it prints, unless it is given -r. */
	const struct json *quoted = json_parse(&r->arena, r->input.line, r->input.len, e);

	if (!quoted)
		return -1;
	*text = quoted->text;
	return strlen(*text) == quoted->len ? 0
					    : error_set(e, E_INPUT, "a name holds a NUL character");
}

static int
read_list(struct arena *arena, const char *path, bool allow_empty, strings *urns, struct error *e)
{
	char *const paths[] = {arena_strdup(arena, path), NULL};
	struct record_reader r = {.paths = paths, .allow_bare = true, .allow_empty = allow_empty};
	size_t size = 0;
	int found;

	while ((found = record_next(&r, e)) > 0) {
		const char *text;
		struct urn urn;

		if (find_name(&r, &text, e) < 0 ||
		    (text && urn_parse(&r.arena, text, &urn, e) < 0)) {
			found = input_fail(&r.input, e);
			break;
		}
		size += text ? strlen(text) + 1 + sizeof text : 0;
		if (size > MOST_LISTED_BYTES) {
			error_fill(e, E_INPUT, "the names come to more than the limit of %d MiB",
			    MOST_LISTED_BYTES >> 20);
			error_add_hint(e, "give them in parts, as \"split --filter\" does");
			found = input_fail(&r.input, e);
			break;
		}
		/* A walk's anonymous nodes stand for nothing that can be asked about. */
		if (text && !text_equal(urn.type->name, "hidden"))
			VEC_PUSH(urns, arena_strdup(arena, text));
	}
	record_reader_close(&r);
	return found;
}

int
urn_list_read_file(struct arena *arena, const char *path, strings *urns, struct error *e)
{
	return read_list(arena, path, false, urns, e);
}

int
urn_list_read(struct arena *arena, char *const *operands, strings *urns, struct error *e)
{
	for (; *operands; operands++) {
		if (!text_equal(*operands, "-"))
			VEC_PUSH(urns, *operands);
		else if (read_list(arena, "-", true, urns, e) < 0)
			return -1;
	}
	return 0;
}
