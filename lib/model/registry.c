#include "model/registry.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/keyset.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "io/input.h"

static size_t
len_without_slash(const char *address)
{
	size_t len = strlen(address);

	return len && address[len - 1] == '/' ? len - 1 : len;
}

static bool
same_address(const char *a, const char *b)
{
	size_t len = len_without_slash(a);

	return len == len_without_slash(b) && strncasecmp(a, b, len) == 0;
}

const char *
registry_resolve(const struct registry *r, const char *address)
{
	const struct json *named = json_get(r->entries, address);

	if (named)
		return named->key;
	JSON_EACH(entry, r->entries)
		JSON_EACH(alias, json_get(entry, "aliases"))
			if (json_text(alias) && same_address(alias->text, address))
				return entry->key;
	return NULL;
}

const char *
registry_text(const struct registry *r, const char *source, const char *key)
{
	return json_get_text(json_get(r->entries, source), key);
}

/* What the sources' names and the aliases so far stand for. */
struct claims {
	struct keyset sources;
	struct keyset aliases; /* as same_address compares them */
	strings owners;        /* of each alias */
	struct buf key;
};

/* As registry_resolve answers, but in constant time. */
static const char *
claim_alias(struct claims *c, const char *alias, const char *source)
{
	buf_clear(&c->key);
	for (size_t i = 0, len = len_without_slash(alias); i < len; i++)
		buf_add_char(&c->key, (char)tolower((unsigned char)alias[i]));
	uint32_t number = keyset_add_text(&c->aliases, buf_text(&c->key));

	if (number == c->owners.count)
		VEC_PUSH(&c->owners, source);
	return keyset_find_text(&c->sources, alias) == KEYSET_NONE ? c->owners.items[number]
								   : alias;
}

static int
check_aliases(struct claims *claims, const struct json *entry, struct error *e)
{
	const struct json *aliases = json_get(entry, "aliases");

	if (aliases && aliases->type != JSON_ARRAY)
		return error_set(e, E_INPUT, "\"aliases\" must be a list of strings");
	JSON_EACH(alias, aliases) {
		if (!json_text(alias))
			return error_set(e, E_INPUT, "\"aliases\" must be a list of strings");
		const char *owner = claim_alias(claims, alias->text, entry->key);

		if (!text_equal(owner, entry->key))
			return error_set(e, E_INPUT, "alias \"%s\" also names the source \"%s\"",
			    alias->text, owner);
	}
	return 0;
}

static bool
is_zone_file(const char *path)
{
	char magic[sizeof "TZif"] = "";
	FILE *file = fopen(path, "r");

	if (!file)
		return false;
	bool is_zone = fgets(magic, sizeof magic, file) && text_equal(magic, "TZif");

	fclose(file);
	return is_zone;
}

/* The C library would take an unknown zone for UTC. */
int
registry_check_timezone(struct arena *arena, const char *zone, struct error *e)
{
	const char *folder = getenv("TZDIR");

	if (!zone || text_equal(zone, "UTC") ||
	    is_zone_file(
		arena_printf(arena, "%s/%s", folder ? folder : "/usr/share/zoneinfo", zone)))
		return 0;
	error_fill(e, E_INPUT, "unknown time zone \"%s\"", zone);
	return error_hint(e, "name it as the tzdata package does, such as Asia/Shanghai");
}

/* Any pull option may be a key, so only a secret or a slip of the pen is refused. */
static int
check_key(const char *key, struct error *e)
{
	static const char *const known[] = {"kind", "location", "aliases", "timezone",
	    "password_env", "max_age", "shards", "same_as", "include", "exclude", "events"};
	struct suggestion nearest = {.typed = key};

	for (size_t i = 0; i < COUNT_OF(known); i++)
		suggestion_offer(&nearest, known[i]);
	if (nearest.best && !text_equal(key, nearest.best) &&
	    (nearest.distance <= 1 || text_equal(key, "alias")))
		return error_set(
		    e, E_INPUT, "unknown key \"%s\"; did you mean \"%s\"?", key, nearest.best);
	if (secret_is_key(key, strlen(key)) && !strstr(key, "_env")) {
		error_fill(e, E_INPUT, "\"%s\" does not belong in the registry", key);
		return error_hint(e, "put it in a variable, and name that in \"password_env\"");
	}
	return 0;
}

/* A kind that is spelt another way would pass for an unknown one, whose names keep their case. */
static int
check_kind(const char *kind, struct error *e)
{
	if (!kind || !kind[strspn(kind, "abcdefghijklmnopqrstuvwxyz0123456789_-")])
		return 0;
	return error_set(
	    e, E_INPUT, "kind \"%s\" must be one word in lower case, such as hms", kind);
}

static int
check_max_age(const struct json *value, struct error *e)
{
	const char *text = json_text(value);
	int64_t span;

	if (!value || (text && (text_equal(text, "never") || timestamp_parse_span(text, &span))))
		return 0;
	return error_set(
	    e, E_INPUT, "\"max_age\" must be a time such as \"26h\" or \"7d\", or \"never\"");
}

static int
check_patterns(const struct json *entry, const char *key, struct error *e)
{
	const struct json *rules = json_get(entry, key);
	bool is_good = !rules || rules->type == JSON_OBJECT;

	JSON_EACH(rule, rules)
		is_good = is_good && json_text(rule) && rule->text[0];
	return is_good
	    ? 0
	    : error_set(e, E_INPUT, "\"%s\" must be an object with a name for each pattern", key);
}

static int
check_entry(struct arena *arena, struct claims *claims, const struct json *entry, struct error *e)
{
	static const char *const texts[] = {
	    "kind", "location", "timezone", "password_env", "events"};

	if (!entry->key[0])
		return error_set(e, E_INPUT, "the name is empty");
	if (entry->type != JSON_OBJECT)
		return error_set(
		    e, E_INPUT, "expected an object, found %s", json_type_name(entry->type));
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (json_get(entry, texts[i]) && !json_get_text(entry, texts[i]))
			return error_set(e, E_INPUT, "\"%s\" must be a string", texts[i]);
	JSON_EACH(member, entry)
		if (check_key(member->key, e) < 0)
			return -1;
	if (check_kind(json_get_text(entry, "kind"), e) < 0 ||
	    check_max_age(json_get(entry, "max_age"), e) < 0 ||
	    check_patterns(entry, "shards", e) < 0 || check_patterns(entry, "same_as", e) < 0 ||
	    registry_check_timezone(arena, json_get_text(entry, "timezone"), e) < 0)
		return -1;
	return check_aliases(claims, entry, e);
}

static int
check_entries(struct arena *arena, const struct registry *r, struct error *e)
{
	struct claims claims = {0};
	int result = 0;

	JSON_EACH(entry, r->entries)
		keyset_add_text(&claims.sources, entry->key);
	JSON_EACH(entry, r->entries)
		if (result == 0 && check_entry(arena, &claims, entry, e) < 0)
			result = error_wrap(e, "%s: source \"%s\"", r->path, entry->key);
	keyset_free(&claims.sources);
	keyset_free(&claims.aliases);
	VEC_FREE(&claims.owners);
	buf_free(&claims.key);
	return result;
}

/* Not an address, standard input, or a full path. */
static bool
is_relative_path(const char *text)
{
	return text[0] && text[0] != '/' && !text_equal(text, "-") &&
	    text[strcspn(text, ":/")] != ':';
}

/* `folder` is NULL for a registry that is no file. */
static void
anchor_paths(struct arena *arena, struct json *entry, const char *folder)
{
	static const char *const keys[] = {
	    "location", "events", "files", "overrides", "kafka_config"};
	const char *home = path_variable("HOME");

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *path = json_get_text(entry, keys[i]);

		/* That location is a command. */
		if (!path || !is_relative_path(path) ||
		    (i == 0 && text_same(json_get_text(entry, "kind"), "exec")))
			continue;
		if (text_starts(path, "~/") && home)
			path = arena_printf(arena, "%s%s", home, path + 1);
		else if (folder)
			path = arena_printf(arena, "%s/%s", folder, path);
		json_set(entry, keys[i], json_new_text(arena, path));
	}
}

/* NULL if the registry is no plain file, as a pipe is not. */
static const char *
find_folder(struct arena *arena, const char *path)
{
	char *real = realpath(path, NULL);
	struct stat status;
	const char *folder = real && stat(real, &status) == 0 && S_ISREG(status.st_mode)
	    ? arena_copy(arena, real, (size_t)(strrchr(real, '/') - real))
	    : NULL;

	free(real);
	return folder;
}

int
registry_load(struct arena *arena, const char *path, struct registry *r, struct error *e)
{
	*r = (struct registry){.path = path};
	if (!path)
		return 0;
	r->entries = input_read_object(path, arena, e);
	if (!r->entries || check_entries(arena, r, e) < 0)
		return -1;
	const char *folder = find_folder(arena, path);

	JSON_EACH(entry, r->entries)
		anchor_paths(arena, entry, folder);
	return 0;
}

static struct json *
copy_members(struct arena *arena, const struct json *object)
{
	struct json *copy = json_new(arena, JSON_OBJECT);

	JSON_EACH(member, object) {
		struct json *same = json_new(arena, member->type);

		*same = *member;
		same->next = NULL;
		json_append(copy, member->key, same);
	}
	return copy;
}

void
registry_add_kind(struct arena *arena, struct registry *r, const char *source, const char *kind)
{
	if (registry_text(r, source, "kind"))
		return;
	struct json *entries = copy_members(arena, r->entries);
	struct json *entry = copy_members(arena, json_get(entries, source));

	json_set(entry, "kind", json_new_text(arena, kind));
	json_set(entries, arena_strdup(arena, source), entry);
	r->entries = entries;
}
