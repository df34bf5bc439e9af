#include "check/known.h"

#include "base/text.h"
#include "io/input.h"
#include "model/name.h"

#define ANY_RELATED "*"

enum {
	MOST_KNOWN = 2000000,
};

static const char *
make_key(struct arena *arena, const char *code, const char *urn, const char *related)
{
	return arena_printf(arena, "%s %s %s", urn, related, code);
}

static int
take_record(
    struct known_findings *k, const struct json *record, struct arena *arena, struct error *e)
{
	const char *kind = json_get_text(record, "kind");
	const char *code = json_get_text(record, "code");
	const char *typed = json_get_text(record, "urn");
	const struct json *related = json_get(record, "related");
	struct name name;

	if (kind && !text_equal(kind, "finding"))
		return 0;
	if (!code || !typed)
		return error_set(e, E_INPUT, "a known finding needs a \"code\" and a \"urn\"");
	if (name_parse(arena, typed, &name, e) < 0)
		return -1;
	if (keyset_count(&k->keys) >= MOST_KNOWN)
		return error_set(
		    e, E_INPUT, "there are more known findings than the limit of %d", MOST_KNOWN);
	const char *urn = name_urn(arena, name);

	keyset_add_text(&k->keys, make_key(arena, code, urn, related ? "" : ANY_RELATED));
	JSON_EACH(other, related)
		if (json_text(other))
			keyset_add_text(&k->keys, make_key(arena, code, urn, other->text));
	return 0;
}

int
known_findings_read(struct known_findings *k, const char *path, struct error *e)
{
	struct arena arena = {0};
	struct input in;
	int found = input_open(&in, path, e);

	while (found >= 0 && (found = input_next(&in, e)) > 0) {
		const struct json *record = input_object(&in, &arena, e);

		if (!record)
			found = -1;
		else if (take_record(k, record, &arena, e) < 0)
			found = input_fail(&in, e);
		arena_reset(&arena);
	}
	input_close(&in);
	arena_free(&arena);
	return found;
}

static bool
has_key(const struct known_findings *k, struct arena *arena, const char *code, const char *urn,
    const char *related)
{
	return keyset_find_text(&k->keys, make_key(arena, code, urn, related)) != KEYSET_NONE;
}

bool
known_findings_have(const struct known_findings *k, struct arena *scratch, const char *code,
    const char *urn, const strings *related)
{
	if (keyset_count(&k->keys) == 0)
		return false;
	if (has_key(k, scratch, code, urn, ANY_RELATED))
		return true;
	VEC_EACH(other, related)
		if (!has_key(k, scratch, code, urn, *other))
			return false;
	return has_key(k, scratch, code, urn, "");
}

void
known_findings_free(struct known_findings *k)
{
	keyset_free(&k->keys);
}
