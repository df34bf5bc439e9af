#include "source/profile.h"

#include <math.h>

#include "base/timestamp.h"
#include "io/json_write.h"
#include "lineage/propagate_levels.h"
#include "store/facts.h"

#define DIGITS "0123456789"
#define RATE_STEPS 10000.0

bool
profile_is_wanted(const struct pull_request *request)
{
	return !request->is_audit &&
	    (json_is_true(json_get(request->options, "profile")) ||
		json_get_text(request->options, "sample"));
}

static bool
has_sensitive_tag(const struct json *tags)
{
	JSON_EACH(tag, tags)
		if (json_text(tag) && level_tag_is_sensitive(tag->text))
			return true;
	return false;
}

/* A member of a struct stands for its whole column. */
static const char *
key_of(struct profiles *p, struct name name)
{
	name = name_lower(&p->scratch, name);
	return arena_printf(
	    &p->scratch, "%s %.*s", name.root, (int)strcspn(name.part, "."), name.part);
}

static void
note_marks(struct profiles *p, const struct fact *fact, struct json *value)
{
	if (json_is_true(json_get(value, "sensitive")) ||
	    has_sensitive_tag(json_get(value, "tags")) ||
	    has_sensitive_tag(json_get(value, "inherited_tags")))
		keyset_add_text(&p->sensitive, key_of(p, fact->subject));
}

static uint64_t
hash_profile(struct profiles *p, const char *root, struct json *value)
{
	struct buf text = {0};
	struct error ignored;

	json_normalize(&p->scratch, value, &ignored);
	json_put_value(&text, NULL, value);
	buf_add_text(&text, root);
	uint64_t hash = hash_bytes(text.data, text.len);

	buf_free(&text);
	return hash;
}

static void
note_profile(struct profiles *p, const struct fact *fact, struct json *value)
{
	const char *time = json_text(json_remove(value, "profiled"));
	uint64_t hash = hash_profile(p, fact->subject.root, value);

	keyset_add_text(&p->tables, fact->subject.root);
	if (time && keyset_insert(&p->stored, &hash, sizeof hash))
		VEC_PUSH(&p->times, arena_strdup(&p->arena, time));
}

typedef void value_taker(struct profiles *p, const struct fact *fact, struct json *value);

/* Dormant facts count too: a column that comes back is as sensitive as it was. */
static int
read_aspects(struct profiles *p, const struct pull_request *request, const char *label,
    value_taker *take, struct error *e)
{
	struct entities entities = {.store = request->store};
	struct fact_scan scan = {
	    .entities = &entities, .table = FACT_ASPECTS, .label = label, .with_values = true};
	int found;

	while ((found = fact_scan_next(&scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			const struct fact *fact = &stored->fact;

			if (!name_is_of(fact->subject.root, request->source))
				continue;
			arena_reset(&p->scratch);
			struct json *value =
			    json_parse(&p->scratch, fact->value, strlen(fact->value), e);

			if (value)
				take(p, fact, value);
		}
	}
	fact_scan_close(&scan);
	entities_forget(&entities);
	return found;
}

int
profiles_read(struct profiles *p, const struct pull_request *request, struct error *e)
{
	if (read_aspects(p, request, "security", note_marks, e) < 0 ||
	    read_aspects(p, request, "business", note_marks, e) < 0)
		return -1;
	return read_aspects(p, request, "profile", note_profile, e);
}

bool
profiles_has(const struct profiles *p, const char *root)
{
	return keyset_find_text(&p->tables, root) != KEYSET_NONE;
}

bool
profiles_skip(struct profiles *p, const char *root, const char *column)
{
	struct buf part = {0};

	if (keyset_count(&p->sensitive) == 0)
		return false;
	arena_reset(&p->scratch);
	buf_add_text(&part, NAME_FIELD);
	urn_add_part(&part, column);
	struct name name = {root, part.data};
	bool is_marked;

	do {
		is_marked = keyset_find_text(&p->sensitive, key_of(p, name)) != KEYSET_NONE;
	} while (!is_marked && name_parent(&p->scratch, name, &name));
	buf_free(&part);
	return is_marked;
}

static const char *
time_of(struct profiles *p, const char *root, struct json *value)
{
	uint64_t hash = hash_profile(p, root, value);
	uint32_t number = keyset_find(&p->stored, &hash, sizeof hash);
	int64_t now = timestamp_now();

	if (number < p->times.count)
		return p->times.items[number];
	return arena_strdup(&p->scratch, timestamp_format(now - now % TIMESTAMP_SECOND).text);
}

void
profiles_put(struct profiles *p, struct batch_writer *out, const char *root, const char *value)
{
	arena_reset(&p->scratch);
	struct json *tree = json_of(&p->scratch, value);

	if (!tree || strlen(value) + sizeof(struct timestamp_text) > FACT_MAX_VALUE) {
		batch_warning(out, name_of_root(root), "no_profile",
		    "the profile is too large for a store; ask for fewer sample rows");
		return;
	}
	struct buf *record = batch_open_aspect(out, name_of_root(root), "profile");

	if (!json_get(tree, "profiled"))
		json_put_text(record, "profiled", time_of(p, root, tree));
	json_put_members(record, value);
	batch_close_aspect(out);
}

void
profiles_free(struct profiles *p)
{
	keyset_free(&p->sensitive);
	keyset_free(&p->tables);
	keyset_free(&p->stored);
	VEC_FREE(&p->times);
	arena_free(&p->scratch);
	arena_free(&p->arena);
}

/* Moves past one digit or more; or gives NULL. */
static const char *
skip_digits(const char *text)
{
	size_t len = strspn(text, DIGITS);

	return len ? text + len : NULL;
}

static bool
is_json_number(const char *text)
{
	const char *start = text + (*text == '-');
	const char *at = *start == '0' ? start + 1 : skip_digits(start);

	if (at && *at == '.')
		at = skip_digits(at + 1);
	if (at && (*at == 'e' || *at == 'E'))
		at = skip_digits(at + 1 + (at[1] == '-' || at[1] == '+'));
	return at && !*at && isfinite(strtod(text, NULL));
}

void
profile_put_value(struct buf *out, const char *key, const char *text, bool is_number)
{
	if (text && is_number && is_json_number(text))
		json_put_raw(out, key, text);
	else
		json_put_text(out, key, text);
}

void
profile_put_null_rate(struct buf *out, int64_t nulls, int64_t rows)
{
	if (nulls < 0 || nulls > rows || rows <= 0)
		return;
	double steps = round((double)nulls / (double)rows * RATE_STEPS);

	if (nulls > 0 && nulls < rows)
		steps = fmin(fmax(steps, 1), RATE_STEPS - 1);
	json_put_number(out, "null_rate", steps / RATE_STEPS);
}
