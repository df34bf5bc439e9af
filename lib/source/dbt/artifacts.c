#include "source/dbt/artifacts.h"

#include <sys/stat.h>

#include "base/mem.h"
#include "base/path.h"
#include "base/text.h"
#include "io/bundle.h"

enum {
	MOST_MIB = 1024,
};

static const struct {
	const char *stem;
	const char *schema; /* in its dbt_schema_version */
	const char *key;    /* which it must have */
	enum json_type type;
} kinds[ARTIFACT_KINDS] = {
    {"manifest", "/manifest/", "nodes", JSON_OBJECT},
    {"catalog", "/catalog/", "nodes", JSON_OBJECT},
    {"run_results", "/run-results/", "results", JSON_ARRAY},
};

struct search {
	struct arena *arena;
	struct artifact *artifacts;
	enum artifact_kind lone_kind; /* of a location that is no archive */
	bool is_lone;
};

static enum artifact_kind
kind_of(const char *path)
{
	static const char *const json[] = {".json", NULL};
	const char *name = path_last_part(path);
	enum artifact_kind kind = 0;

	while (kind < ARTIFACT_KINDS &&
	    !(text_starts(name, kinds[kind].stem) && name[strlen(kinds[kind].stem)] == '.'))
		kind++;
	return bundle_has_extension(name, json) ? kind : ARTIFACT_KINDS;
}

/* The packages that a project installs may bring artifacts of their own. */
static bool
wants(const char *path)
{
	return kind_of(path) != ARTIFACT_KINDS && !strstr(path, "dbt_packages/");
}

static const struct json *
parse(struct arena *arena, const struct buf *text, enum artifact_kind kind, struct error *e)
{
	size_t skip = text_mark_len(buf_text(text));

	if (text->len > (size_t)MOST_MIB << 20) {
		error_fill(e, E_INPUT, "it is larger than the limit of %d MiB", MOST_MIB);
		return NULL;
	}
	const struct json *value = json_parse(arena, buf_text(text) + skip, text->len - skip, e);
	const char *version = json_get_text(json_get(value, "metadata"), "dbt_schema_version");

	if (!value)
		return NULL;
	if (version && !strstr(version, kinds[kind].schema))
		error_fill(
		    e, E_INPUT, "it is no %s of dbt, but a %.100s", kinds[kind].stem, version);
	else if (!json_is(json_get(value, kinds[kind].key), kinds[kind].type))
		error_fill(e, E_INPUT, "it is no %s of dbt: \"%s\" is not %s", kinds[kind].stem,
		    kinds[kind].key, json_type_name(kinds[kind].type));
	else
		return value;
	return NULL;
}

static int
visit(struct bundle *b, const struct bundle_file *file, struct error *e)
{
	struct search *s = b->context;
	struct buf text = {0};
	struct error failure = {0};

	s->is_lone = text_equal(file->path, path_last_part(b->location));
	enum artifact_kind kind = s->is_lone ? s->lone_kind : kind_of(file->path);

	if (kind == ARTIFACT_KINDS)
		return error_set(e, E_INPUT, "%s: %s", file->name, file->trouble);
	struct artifact *artifact = &s->artifacts[kind];

	if (artifact->name)
		return error_set(e, E_INPUT, "there is more than one %s: %s and %s",
		    kinds[kind].stem, artifact->name, file->name);
	artifact->name = arena_strdup(s->arena, file->name);
	if (file->trouble)
		error_fill(&failure, E_INPUT, "%s", file->trouble);
	else if (bundle_read(b, (size_t)MOST_MIB << 20, &text, &failure) == 0)
		artifact->value = parse(s->arena, &text, kind, &failure);
	if (!artifact->value)
		artifact->trouble = arena_printf(s->arena, "%s: %s", file->name, failure.message);
	buf_free(&text);
	return 0;
}

static int
walk(struct search *s, const char *location, enum artifact_kind lone_kind, struct error *e)
{
	struct bundle b = {.location = location,
	    .wants = wants,
	    .visit = visit,
	    .context = s,
	    .takes_lone_file = true};

	s->lone_kind = lone_kind;
	return bundle_walk(&b, e);
}

/* The file of that name, plain or packed, or NULL. */
static const char *
find_file(struct arena *arena, const char *name)
{
	static const char *const packings[] = {"", ".gz", ".zst"};
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(packings); i++) {
		const char *path = arena_printf(arena, "%s%s", name, packings[i]);

		if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
			return path;
	}
	return NULL;
}

/* Beside shop_manifest_2.json.gz lies shop_catalog_2.json, packed or not. */
static void
read_beside(struct search *s, const char *manifest, enum artifact_kind kind)
{
	const char *stem = strstr(path_last_part(manifest), kinds[ARTIFACT_MANIFEST].stem);
	const char *extension = stem ? strstr(stem, ".json") : NULL;
	struct error failure = {0};

	if (!extension)
		return;
	const char *rest = stem + strlen(kinds[ARTIFACT_MANIFEST].stem);
	const char *path = find_file(s->arena,
	    arena_printf(s->arena, "%.*s%s%.*s.json", (int)(stem - manifest), manifest,
		kinds[kind].stem, (int)(extension - rest), rest));

	if (path && walk(s, path, kind, &failure) < 0)
		s->artifacts[kind] =
		    (struct artifact){path, NULL, arena_strdup(s->arena, failure.message)};
}

/* A folder's manifest, or NULL; else the location itself. */
static const char *
find_start(struct arena *arena, const char *location)
{
	struct stat status;

	if (stat(location, &status) < 0 || !S_ISDIR(status.st_mode))
		return location;
	if (location[strlen(location) - 1] == '/')
		location = arena_copy(arena, location, strlen(location) - 1);
	const char *path = find_file(arena, arena_printf(arena, "%s/manifest.json", location));

	return path ? path
		    : find_file(arena, arena_printf(arena, "%s/target/manifest.json", location));
}

int
artifacts_read(struct arena *arena, const char *location, struct artifact artifacts[ARTIFACT_KINDS],
    struct error *e)
{
	struct search s = {.arena = arena, .artifacts = artifacts};
	const struct artifact *manifest = &artifacts[ARTIFACT_MANIFEST];
	const char *start = find_start(arena, location);

	if (start && walk(&s, start, ARTIFACT_MANIFEST, e) < 0)
		return -1;
	if (manifest->trouble)
		return error_set(e, E_INPUT, "%s", manifest->trouble);
	if (!start || !manifest->value) {
		error_fill(e, E_INPUT, "%s: there is no manifest.json", location);
		return error_hint(e, "\"dbt docs generate\" writes it, with the catalog");
	}
	if (s.is_lone) {
		read_beside(&s, start, ARTIFACT_CATALOG);
		read_beside(&s, start, ARTIFACT_RESULTS);
	}
	return 0;
}
