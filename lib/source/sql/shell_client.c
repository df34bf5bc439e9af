/* The command lines of SQL clients: hive -e, beeline -f, spark-sql --hivevar and so on. */

#include "base/text.h"
#include "source/sql/glance.h"
#include "source/sql/shell_state.h"

enum option_role {
	OPTION_OTHER,
	OPTION_SQL,
	OPTION_FILE,
	OPTION_VARIABLE,
	OPTION_DATABASE,
	OPTION_URL,
};

struct client_option {
	const char *name; /* less its one or two dashes */
	enum option_role role;
};

static const struct client_option hive_options[] = {{"e", OPTION_SQL}, {"f", OPTION_FILE},
    {"i", OPTION_FILE}, {"hivevar", OPTION_VARIABLE}, {"hiveconf", OPTION_VARIABLE},
    {"define", OPTION_VARIABLE}, {"d", OPTION_VARIABLE}, {"conf", OPTION_VARIABLE},
    {"database", OPTION_DATABASE}, {"u", OPTION_URL}, {0}};
static const struct client_option impala_options[] = {{"q", OPTION_SQL}, {"query", OPTION_SQL},
    {"f", OPTION_FILE}, {"query_file", OPTION_FILE}, {"var", OPTION_VARIABLE},
    {"d", OPTION_DATABASE}, {"database", OPTION_DATABASE}, {0}};
static const struct client_option trino_options[] = {{"execute", OPTION_SQL}, {"f", OPTION_FILE},
    {"file", OPTION_FILE}, {"schema", OPTION_DATABASE}, {0}};
static const struct client_option mysql_options[] = {{"e", OPTION_SQL}, {"execute", OPTION_SQL},
    {"D", OPTION_DATABASE}, {"database", OPTION_DATABASE}, {0}};
static const struct client_option psql_options[] = {
    {"c", OPTION_SQL}, {"command", OPTION_SQL}, {"f", OPTION_FILE}, {"file", OPTION_FILE}, {0}};
static const struct client_option clickhouse_options[] = {{"q", OPTION_SQL}, {"query", OPTION_SQL},
    {"queries-file", OPTION_FILE}, {"d", OPTION_DATABASE}, {"database", OPTION_DATABASE}, {0}};
static const struct client_option no_options[] = {{0}};

/* Those that are not the warehouse's name other tables, and count only in their own dialect. */
static const struct client {
	const char *program;
	const char *variable; /* what the name of a variable that holds the program would have */
	const char *dialect;
	bool is_warehouse;
	const struct client_option *options;
} clients[] = {
    {"spark-sql", "spark", "spark", true, hive_options},
    {"spark3-sql", NULL, "spark", true, hive_options},
    {"beeline", "beeline", "hive", true, hive_options},
    {"hive", "hive", "hive", true, hive_options},
    {"impala-shell", "impala", "hive", true, impala_options},
    {"trino", "trino", "trino", true, trino_options},
    {"presto", "presto", "trino", true, trino_options},
    {"mysql", "mysql", "mysql", false, mysql_options},
    {"mariadb", NULL, "mysql", false, mysql_options},
    {"psql", "psql", "postgres", false, psql_options},
    {"clickhouse-client", "clickhouse", "clickhouse", false, clickhouse_options},
    {"sqoop", "sqoop", "", false, no_options},
    {"sqlplus", "sqlplus", "", false, no_options},
    {"sqlite3", NULL, "", false, no_options},
};

struct invocation {
	const struct client *client;
	const char *database;
	struct json *variables;
	VEC(struct given {
		enum option_role role;
		const char *value;
	})
	given;
};

static const struct client *
find_client(const char *program)
{
	const char *name = basename(program);

	for (size_t i = 0; i < COUNT_OF(clients); i++)
		if (text_equal(name, clients[i].program) ||
		    (clients[i].variable && shell_is_unknown(name) &&
			strcasestr(name, clients[i].variable)))
			return &clients[i];
	return NULL;
}

static bool
runs_its_arguments(const char *program)
{
	static const char *const wrappers[] = {"sudo", "nohup", "exec", "command", "env", "time",
	    "timeout", "nice", "docker", "docker-compose", "kubectl", "ssh", "eval", "sh", "bash"};

	for (size_t i = 0; i < COUNT_OF(wrappers); i++)
		if (text_equal(basename(program), wrappers[i]))
			return true;
	return false;
}

static void
add_piece(struct shell *sh, struct piece piece)
{
	piece.plain = shell_plain(sh, piece.marked);
	if (piece.marked[0] != MARK_OPEN) {
		struct buf text = {0};

		mark_add(&text, sh->script->number, sh->line);
		buf_add_text(&text, piece.marked);
		piece.marked = arena_strdup(sh->arena, text.data);
		buf_free(&text);
	}
	if (shell_spend(sh, strlen(piece.marked)))
		VEC_PUSH(&sh->pieces, piece);
}

void
shell_take_loose(struct shell *sh, const char *text)
{
	const char *plain = shell_plain(sh, text);

	if (glance_is_sql(plain) && (glance_writes(plain) || strcasestr(plain, "create ")))
		add_piece(sh, (struct piece){.kind = PIECE_LOOSE, .marked = text});
}

const char *
shell_read_file(struct shell *sh, const char *path)
{
	const char *text = shell_get(sh, arena_printf(sh->arena, ">%s", path));
	struct script *found = text ? NULL : files_find(sh->request->files, sh->script, path);
	struct buf marked = {0};

	if (!found || found->kind != SCRIPT_SQL)
		return text;
	if (found->trouble) {
		shell_note_trouble(sh, "%u: it reads %s", sh->line, found->trouble);
		return NULL;
	}
	text = files_text(sh->request->files, found, sh->arena, sh->error);
	sh->has_failed |= !text;
	if (!text || !shell_spend(sh, strlen(text)))
		return NULL;
	mark_add(&marked, found->number, 1);
	buf_add_text(&marked, text);
	text = arena_strdup(sh->arena, marked.data);
	buf_free(&marked);
	return text;
}

/* Replaces ${name} and ${hivevar:name}, as the client would. */
static const char *
bind(struct shell *sh, const char *text, const struct json *variables)
{
	struct buf bound = {0};

	for (const char *open; variables->len && (open = strstr(text, "${"));) {
		size_t len = 2 + strcspn(open + 2, "${}\n");
		const char *colon = memchr(open, ':', len);
		const char *name = colon ? colon + 1 : open + 2;
		const char *value = open[len] == '}'
		    ? json_get_text(
			  variables, arena_copy(sh->arena, name, (size_t)(open + len - name)))
		    : NULL;

		buf_add(&bound, text, (size_t)(open - text) + (value ? 0 : len));
		if (value && shell_spend(sh, strlen(value) + variables->len))
			buf_add_text(&bound, value);
		text = open + len + (value != NULL);
	}
	buf_add_text(&bound, text);
	text = arena_strdup(sh->arena, bound.data);
	buf_free(&bound);
	return text;
}

static bool
is_ours(const struct shell *sh, const struct client *client)
{
	const char *dialect = sh->request->dialect;

	return client->is_warehouse || (dialect && text_equal(dialect, client->dialect));
}

static void
tell_file(struct shell *sh, const struct invocation *call, struct script *script)
{
	struct arena *arena = &sh->request->files->arena;

	if (script->is_run)
		return;
	script->is_run = true;
	script->database = arena_keep(arena, call->database);
	script->variables = json_new(arena, JSON_OBJECT);
	JSON_EACH(variable, call->variables)
		if (!strchr(variable->text, '$'))
			json_append(script->variables, arena_strdup(arena, variable->key),
			    json_new_text(arena, arena_strdup(arena, variable->text)));
}

/* The marks of a text say which files it came from, by -f, cat or any other way. */
static void
tell_files(struct shell *sh, const struct invocation *call, const char *text)
{
	struct files *files = sh->request->files;

	for (const char *at = text; (at = strchr(at, MARK_OPEN)); at++) {
		size_t number = strtoul(at + 1, NULL, 10);

		if (number < files->all.count && files->all.items[number].kind == SCRIPT_SQL)
			tell_file(sh, call, &files->all.items[number]);
	}
}

static void
take_sql(struct shell *sh, const struct invocation *call, const char *text)
{
	struct piece piece = {.kind = PIECE_RUN,
	    .marked = bind(sh, text, call->variables),
	    .database = call->database,
	    .dialect = call->client->dialect};

	tell_files(sh, call, text);
	add_piece(sh, piece);
	/* The text as it stood in its variable is accounted for. */
	add_piece(sh, (struct piece){.kind = PIECE_FOREIGN, .marked = text});
}

/* A script that runs whichever file it is given is no job, and lacks nothing. */
static void
take_file(struct shell *sh, const struct invocation *call, const char *path)
{
	const char *text = shell_read_file(sh, path);

	if (text)
		take_sql(sh, call, text);
	else if (!strchr(basename(path), '$') && script_kind_of(basename(path)) == SCRIPT_SQL)
		shell_note_trouble(
		    sh, "%u: it runs \"%s\", which is not among the scripts", sh->line, path);
}

/* In jdbc:hive2://host:port/db;setting, the database. */
static const char *
database_of(struct shell *sh, const char *url)
{
	const char *host = strstr(url, "://");
	const char *path = host ? strchr(host + strlen("://"), '/') : NULL;
	size_t len = path ? strcspn(path + 1, ";?#") : 0;

	return len ? arena_copy(sh->arena, path + 1, len) : NULL;
}

static void
take_option(struct shell *sh, struct invocation *call, enum option_role role, const char *value)
{
	const char *plain = shell_plain(sh, value);
	size_t key_len = strcspn(plain, "=");
	const char *key = arena_copy(sh->arena, plain, key_len);

	if (role == OPTION_DATABASE)
		call->database = plain;
	else if (role == OPTION_URL && !call->database)
		call->database = database_of(sh, plain);
	else if (role == OPTION_VARIABLE && plain[key_len] && shell_spend(sh, call->variables->len))
		json_set(call->variables, key,
		    json_new_text(sh->arena, shell_hide(sh, key, plain + key_len + 1)));
	else if (role == OPTION_SQL || role == OPTION_FILE)
		VEC_PUSH(&call->given, ((struct given){role, role == OPTION_SQL ? value : plain}));
}

/* Sets `value` if the field holds it too, as in --database=dw, -e"SQL" and -Se"SQL". */
static enum option_role
find_option(const struct client *client, const char *field, const char **value)
{
	size_t dashes = strspn(field, "-");
	const char *name = field + dashes + (text_starts(field, "-S") || text_starts(field, "-N"));

	for (const struct client_option *o = client->options; dashes && o->name; o++) {
		const char *rest = text_starts(name, o->name) ? name + strlen(o->name) : NULL;
		bool is_glued = rest && o->role == OPTION_SQL && dashes == 1 && !o->name[1] &&
		    *rest == MARK_OPEN;

		if (!rest || (*rest && *rest != '=' && !is_glued))
			continue;
		*value = *rest ? rest + !is_glued : NULL;
		return o->role;
	}
	return OPTION_OTHER;
}

static void
take_invocation(
    struct shell *sh, const struct client *client, const strings *fields, const char *input)
{
	struct invocation call = {.client = client, .variables = json_new(sh->arena, JSON_OBJECT)};

	for (size_t i = 1; i < fields->count; i++) {
		const char *field = fields->items[i];
		const char *value = NULL;

		/* A field that a quoted command line was split into starts with its mark. */
		if (field[0] == MARK_OPEN)
			field = strchr(field, MARK_CLOSE) + 1;
		enum option_role role = find_option(client, field, &value);

		if (role != OPTION_OTHER && !value && i + 1 < fields->count)
			value = fields->items[++i];
		if (value)
			take_option(sh, &call, role, value);
	}
	VEC_EACH(given, &call.given)
		(given->role == OPTION_SQL ? take_sql : take_file)(sh, &call, given->value);
	if (input)
		take_sql(sh, &call, input);
	VEC_FREE(&call.given);
}

static void
take_foreign(struct shell *sh, const strings *fields, const char *input)
{
	VEC_EACH(field, fields)
		add_piece(sh, (struct piece){.kind = PIECE_FOREIGN, .marked = *field});
	if (input)
		add_piece(sh, (struct piece){.kind = PIECE_FOREIGN, .marked = input});
}

bool
shell_take_client(struct shell *sh, const strings *fields, const char *input)
{
	size_t end = runs_its_arguments(shell_plain(sh, fields->items[0])) ? fields->count : 1;
	size_t before = sh->pieces.count;

	for (size_t i = 0; i < end; i++) {
		const struct client *client = find_client(shell_plain(sh, fields->items[i]));
		const strings rest = {fields->items + i, fields->count - i, fields->count - i};

		if (!client)
			continue;
		if (is_ours(sh, client))
			take_invocation(sh, client, &rest, input);
		else
			take_foreign(sh, &rest, input);
		break;
	}
	return sh->pieces.count > before;
}
