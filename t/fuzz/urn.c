/* A name, read as ours and as each other system's. Whatever is taken for a URN must round-trip. */
#include "fuzz.h"
#include "model/partition.h"
#include "model/urn_convert.h"

static const struct urn_scheme *const schemes[] = {
    &urn_scheme_asset, &urn_scheme_datahub, &urn_scheme_openlineage};

static const char *
spell(struct arena *arena, const struct urn *urn)
{
	struct buf out = {0};

	urn_add(&out, urn);
	const char *text = arena_strdup(arena, out.data);

	buf_free(&out);
	return text;
}

static void
check_name(struct arena *arena, struct name name, const char *text)
{
	struct error e = {0};
	struct name other;

	REQUIRE_EQUAL(name_urn(arena, name), text);
	REQUIRE(name_parse(arena, text, &other, &e) == 0);
	REQUIRE_EQUAL(other.root, name.root);
	REQUIRE_EQUAL(other.part, name.part);
	fuzz_touch(partition_sort_key(arena, name.part));
	other = name_lower(arena, name);
	REQUIRE_EQUAL(name_urn(arena, name_lower(arena, other)), name_urn(arena, other));
	if (name_parent(arena, name, &other))
		REQUIRE(name_is_under(name, other));
}

static void
convert(struct arena *arena, const struct registry *r, const struct urn_scheme *scheme,
    const struct urn *urn)
{
	struct buf out = {0};
	struct error e = {0};
	struct urn back = {0};

	if (scheme->to(r, urn, &out, &e) < 0 ||
	    scheme->from(arena, r, buf_text(&out), &back, &e) < 0)
		fuzz_require_refusal(&e);
	buf_free(&out);
}

static void
check_urn(struct arena *arena, const struct registry *r, const struct urn *urn)
{
	const char *text = spell(arena, urn);
	struct error e = {0};
	struct urn again;
	struct name name;

	if (name_from_urn(arena, urn, &name, &e) < 0) {
		fuzz_require_refusal(&e);
		return;
	}
	REQUIRE(urn_parse(arena, text, &again, &e) == 0);
	REQUIRE(again.type == urn->type && again.count == urn->count);
	for (size_t i = 0; i < urn->count; i++)
		REQUIRE_EQUAL(again.parts[i], urn->parts[i]);
	check_name(arena, name, text);
	for (size_t i = 0; i < COUNT_OF(schemes); i++)
		convert(arena, r, schemes[i], urn);
}

void
fuzz_urn(const char *data, size_t len)
{
	const struct registry *r = fuzz_registry();
	struct arena arena = {0};
	struct error e = {0};
	struct urn urn;

	(void)len;
	fuzz_load_dictionary();
	if (urn_parse(&arena, data, &urn, &e) < 0)
		fuzz_require_refusal(&e);
	else
		check_urn(&arena, r, &urn);
	for (size_t i = 0; i < COUNT_OF(schemes); i++) {
		urn = (struct urn){0};
		if (schemes[i]->from(&arena, r, data, &urn, &e) < 0)
			fuzz_require_refusal(&e);
		else
			check_urn(&arena, r, &urn);
	}
	arena_free(&arena);
}
