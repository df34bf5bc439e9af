#include "source/lake/lake.h"

#include "base/text.h"
#include "lake/storage_open.h"
#include "model/scope.h"
#include "source/lake/pull.h"

struct lake_entity *
lake_entity(struct lake_pull *p, struct name name)
{
	buf_clear(&p->key);
	buf_add(&p->key, name.root, strlen(name.root) + 1);
	buf_add_text(&p->key, name.part);
	uint32_t number = keyset_add(&p->names, p->key.data, p->key.len);

	if (number == p->entities.count) {
		struct lake_entity *entity = arena_alloc(&p->arena, sizeof *entity);
		const char *copy = arena_copy(&p->arena, p->key.data, p->key.len);

		entity->name = (struct name){copy, copy + strlen(copy) + 1};
		VEC_PUSH(&p->entities, entity);
	}
	return p->entities.items[number];
}

static bool
is_target(const struct lake_pull *p, const char *root)
{
	struct arena arena = {0};
	struct name parent;
	bool is_in = keyset_find_text(&p->targets, root) != KEYSET_NONE ||
	    (name_parent(&arena, name_of_root(root), &parent) &&
		keyset_find_text(&p->targets, parent.root) != KEYSET_NONE);

	arena_free(&arena);
	return is_in;
}

bool
lake_admits(const struct lake_pull *p, const char *root)
{
	return patterns_admit(&p->request->patterns, root) &&
	    (p->request->mode != PULL_TARGETED || is_target(p, root));
}

int
lake_name_table(
    struct lake_pull *p, const struct found_table *table, struct name *name, struct error *e)
{
	return name_make(
	    &p->arena, name, e, "tab", p->request->source, table->database, table->table, NULL);
}

const char *
lake_url(const struct lake_pull *p, struct arena *arena, const char *path)
{
	return arena_printf(arena, "%s%s%s", p->survey.storage->url, path[0] ? "/" : "", path);
}

/* Whether some name that starts so may match the glob. */
static bool
may_match(const char *glob, const char *start)
{
	size_t fixed = strcspn(glob, "*?[\\");

	return strncmp(glob, start, fixed < strlen(start) ? fixed : strlen(start)) == 0;
}

/* A top folder is a database, or tables of the default one whose names start with its own. */
static bool
may_be_admitted(struct lake_pull *p, const char *word)
{
	const struct pull_request *request = p->request;
	const char *as_table = arena_printf(&p->arena, SURVEY_DEFAULT_DB ".%s", word);
	struct patterns excluding = {.exclude = request->patterns.exclude};
	bool is_included = request->patterns.include.count == 0;
	bool is_targeted = request->mode != PULL_TARGETED;
	struct error ignored;
	struct name name;
	struct urn urn;

	VEC_EACH(glob, &request->patterns.include)
		is_included |= may_match(*glob, arena_printf(&p->arena, "%s.", word)) ||
		    may_match(*glob, as_table);
	VEC_EACH(target, &request->targets)
		if (urn_parse(&p->arena, target->root, &urn, &ignored) == 0 && urn.count > 1)
			is_targeted |= text_equal(urn.parts[1], word) ||
			    (text_equal(urn.parts[1], SURVEY_DEFAULT_DB) &&
				(urn.count == 2 || text_starts(urn.parts[2], word)));
	return is_included && is_targeted &&
	    (name_make(&p->arena, &name, &ignored, "db", request->source, word, NULL) < 0 ||
		patterns_admit(&excluding, name.root));
}

/* Whether the folder may hold a table that has another name than its path gives. */
static bool
hides_admitted(struct lake_pull *p, const char *top)
{
	VEC_EACH(rule, &p->overrides.rules)
		if (rule->table && may_match(rule->glob, top))
			return true;
	VEC_EACH(entity, &p->entities) {
		if (!(*entity)->known)
			continue;
		const struct table_place *place =
		    &p->survey.known.items[(*entity)->known - 1].place;

		if ((text_is_within(place->path, top, '/') ||
			(!place->path[0] && place->has_plain_values)) &&
		    lake_admits(p, (*entity)->name.root))
			return true;
	}
	return false;
}

static bool
wants_top(void *context, const char *top)
{
	struct lake_pull *p = context;
	const char *database;
	const char *word;

	survey_name_place(
	    &p->survey, &(struct table_place){.path = top, .stem = ""}, &database, &word);
	return may_be_admitted(p, word) || hides_admitted(p, top);
}

static void
lake_close(void *state)
{
	struct lake_pull *p = state;

	survey_close(&p->survey);
	storage_close(p->survey.storage);
	overrides_free(&p->overrides);
	resolver_free(&p->resolver);
	sampling_free(&p->sampling);
	keyset_free(&p->targets);
	VEC_FREE(&p->spared);
	keyset_free(&p->names);
	VEC_FREE(&p->entities);
	buf_free(&p->key);
	arena_free(&p->arena);
	free(p);
}

static void *
lake_open(const struct pull_request *request, struct error *e)
{
	struct lake_pull *p = mem_alloc(sizeof *p);
	const char *overrides = json_get_text(request->options, "overrides");
	bool is_narrow = request->mode == PULL_TARGETED || !patterns_are_empty(&request->patterns);

	p->request = request;
	p->resolver.request = request;
	p->survey = (struct survey){.overrides = &p->overrides,
	    .options.encoding = json_get_text(request->options, "encoding"),
	    .wants = is_narrow ? wants_top : NULL,
	    .context = p,
	    .explains = json_is_true(json_get(request->options, "explain")),
	    .forgets_roots = json_is_true(json_get(request->options, "reclassify"))};
	VEC_EACH(target, &request->targets)
		keyset_add_text(&p->targets, target->root);
	if (sampling_open(&p->sampling, request, e) == 0 &&
	    (!overrides || overrides_read(&p->overrides, overrides, e) == 0) &&
	    (p->survey.storage = storage_open(request->location, request->options, e)))
		return p;
	lake_close(p);
	return NULL;
}

/* A database lasts as long as it has a table, also one that this pull has not come to. */
static void
put_databases(struct lake_pull *p)
{
	struct error ignored;
	struct name parent;
	struct urn urn;

	for (size_t i = 0; i < p->entities.count; i++) {
		const struct lake_entity *entity = p->entities.items[i];

		if (!name_is(entity->name, "tab") || !name_parent(&p->arena, entity->name, &parent))
			continue;
		bool stays = entity->is_stored &&
		    (entity->is_shielded || !lake_admits(p, entity->name.root));
		bool is_wanted = lake_admits(p, parent.root) ||
		    (entity->is_found && patterns_admit(&p->request->patterns, parent.root));

		if ((entity->is_found || stays) && is_wanted && !lake_entity(p, parent)->is_found &&
		    urn_parse(&p->arena, parent.root, &urn, &ignored) == 0)
			lake_put_database(p, parent, urn.parts[1]);
	}
}

static void
put_scope(struct lake_pull *p, struct name under)
{
	const char *covers[] = {"properties", "schema", "stats", "fingerprint", "same_as"};
	const char *types[] = {"source", "db", "tab", "partition"};
	struct scope scope = {.writer = p->request->source,
	    .under = under,
	    .covers = {covers, COUNT_OF(covers), COUNT_OF(covers)},
	    .types = {types, COUNT_OF(types), COUNT_OF(types)},
	    .patterns = {p->request->patterns.include, p->spared},
	    .deletes = true};
	struct buf line = {0};

	scope_put(&line, &scope);
	batch_put_line(p->out, line.data);
	buf_free(&line);
}

/* A partition whose table is gone goes with that. */
static bool
is_gone(struct lake_pull *p, const struct lake_entity *entity)
{
	if (!entity->is_stored || entity->is_found || name_is(entity->name, "source"))
		return false;
	const struct lake_entity *table = lake_entity(p, name_of_root(entity->name.root));

	if (table->is_shielded || !lake_admits(p, table->name.root))
		return false;
	return table == entity || (table->is_found && !table->keeps_partitions);
}

static void
put_scopes(struct lake_pull *p)
{
	const struct pull_request *request = p->request;

	VEC_EACH(glob, &request->patterns.exclude)
		VEC_PUSH(&p->spared, *glob);
	if (request->mode == PULL_FULL)
		put_scope(p, request->source_name);
	VEC_EACH(target, &request->targets)
		put_scope(p, name_of_root(target->root));
	for (size_t i = 0; request->mode == PULL_INCREMENTAL && i < p->entities.count; i++)
		if (is_gone(p, p->entities.items[i]))
			put_scope(p, p->entities.items[i]->name);
}

static int
put_tables(struct lake_pull *p, struct error *e)
{
	struct error why;
	struct name name;

	VEC_EACH(table, &p->survey.tables) {
		if (lake_name_table(p, *table, &name, &why) < 0) {
			error_add_place(&why, "%s", (*table)->path);
			batch_problem(p->out, (struct name){0}, "unreadable", why.message);
		} else if (lake_admits(p, name.root) && lake_put_table(p, *table, name, e) < 0) {
			return -1;
		}
	}
	return 0;
}

static int
lake_pull(void *state, struct batch_writer *out, struct error *e)
{
	struct lake_pull *p = state;
	struct survey *s = &p->survey;

	p->out = out;
	p->resolver.out = out;
	if (lake_recall(p, e) < 0 || survey_run(s, e) < 0)
		return -1;
	if (s->explains)
		lake_explain(p);
	lake_put_troubles(p);
	if (put_tables(p, e) < 0)
		return -1;
	put_databases(p);
	if (p->request->mode != PULL_TARGETED)
		lake_put_totals(p);
	put_scopes(p);
	if (!s->wants)
		overrides_report_unused(&p->overrides);
	if (!s->wants && s->tables.count + s->troubles.count == 0)
		notice("%s: no table is found in %s", p->request->source, s->storage->url);
	/* What a pull resumes from is in the fingerprints. */
	buf_add_text(&out->offset, "{}");
	return 0;
}

static const struct connector_option options[] = {
    {"overrides", OPT_KIND_TEXT, "FILE", "lake: the roots, names and keys that you have settled"},
    {"explain", OPT_KIND_FLAG, NULL, "lake: give the reason for each decision"},
    {"reclassify", OPT_KIND_FLAG, NULL, "lake: let stored tables lose their roots"},
    {"encoding", OPT_KIND_TEXT, "NAME", "lake: the encoding of text that is not UTF-8"},
    PROFILE_OPTION,
    SAMPLING_OPTIONS,
    {"endpoint", OPT_KIND_TEXT, "URL", "lake: the address of its object store or name node"},
    {"aws_profile", OPT_KIND_TEXT, "NAME", "lake: the profile in AWS's files to log in by"},
    {0},
};

const struct connector lake_connector = {
    .kind = "lake",
    .modes = PULL_FULL | PULL_INCREMENTAL | PULL_TARGETED,
    .reads_store = true,
    .options = options,
    .open = lake_open,
    .pull = lake_pull,
    .close = lake_close,
};
