#include "source/sql/glance.h"

#include <ctype.h>
#include <strings.h>

#include "base/mem.h"
#include "base/secret.h"
#include "base/text.h"

/* A word, a quoted text or one other character. It is empty at the end. */
struct bit {
	const char *text;
	size_t len;
};

static const char *
skip_blanks(const char *at)
{
	for (;;) {
		if (isspace((unsigned char)*at)) {
			at++;
		} else if (text_starts(at, "--") || text_starts(at, "# ")) {
			at += strcspn(at, "\n");
		} else if (text_starts(at, "/*")) {
			const char *end = strstr(at + 2, "*/");

			at = end ? end + 2 : at + strlen(at);
		} else {
			return at;
		}
	}
}

static bool
is_word_byte(char c)
{
	return isalnum((unsigned char)c) || c & 0x80 || c == '_' || c == '$' || c == '{' ||
	    c == '}';
}

static bool
is_quote(char c)
{
	return c == '\'' || c == '"' || c == '`';
}

static struct bit
next(struct bit last)
{
	const char *start = skip_blanks(last.text + last.len);
	const char *end = start + (*start != '\0');

	if (is_quote(*start)) {
		while (*end && *end != *start)
			end += end[0] == '\\' && end[1] ? 2 : 1;
		end += *end != '\0';
	} else if (is_word_byte(*start)) {
		while (is_word_byte(*end))
			end++;
	}
	return (struct bit){start, (size_t)(end - start)};
}

static struct bit
first(const char *text)
{
	return next((struct bit){text, 0});
}

/* `words` are joined by spaces. */
static bool
is(struct bit bit, const char *words)
{
	for (const char *word = words, *end; *word; word = end + (*end == ' ')) {
		for (end = word; *end && *end != ' ';)
			end++;
		if ((size_t)(end - word) == bit.len && strncasecmp(word, bit.text, bit.len) == 0)
			return true;
	}
	return false;
}

static bool
is_string(struct bit bit)
{
	return bit.len >= 2 && (bit.text[0] == '\'' || bit.text[0] == '"') &&
	    bit.text[bit.len - 1] == bit.text[0];
}

static struct bit
skip(struct bit bit, const char *words)
{
	while (is(bit, words))
		bit = next(bit);
	return bit;
}

#define CREATE_MODIFIERS "or replace external materialized transactional managed unlogged"

bool
glance_is_sql(const char *text)
{
	struct bit one = skip(first(text), ";");
	struct bit two = next(one);

	if (is(one, "use"))
		return is(next(two), "; .");
	if (is(one, "set"))
		return is(next(two), ". = :");
	if (is(one, "with"))
		return is(next(two), "as");
	if (is(one, "create drop alter truncate"))
		return is(skip(two, CREATE_MODIFIERS " temporary"), "table view database function");
	return (is(one, "insert merge") && is(two, "into overwrite")) ||
	    (is(one, "load add") && is(two, "data jar file")) ||
	    (is(one, "select from") && two.len);
}

bool
glance_writes(const char *text)
{
	bool makes_table = false;

	for (struct bit bit = first(text), after; bit.len; bit = after) {
		after = next(bit);
		if ((is(bit, "insert merge") && is(after, "into overwrite")) ||
		    (is(bit, "load") && is(after, "data")) || (makes_table && is(bit, "select")))
			return true;
		if (is(bit, "create ;"))
			makes_table =
			    is(bit, "create") && is(skip(after, CREATE_MODIFIERS), "table");
	}
	return false;
}

static const char *
unquote(struct arena *arena, struct bit bit)
{
	size_t edge = bit.len >= 2 && is_quote(bit.text[0]);

	return arena_copy(arena, bit.text + edge, bit.len - 2 * edge);
}

static bool
is_name(struct bit bit)
{
	return bit.len && (is_word_byte(bit.text[0]) || (is_quote(bit.text[0]) && bit.len > 2)) &&
	    !memchr(bit.text, '$', bit.len);
}

/* A catalog is dropped. */
static bool
read_table(struct arena *arena, struct bit bit, struct glanced_name *name)
{
	for (;; bit = next(next(bit))) {
		if (!is_name(bit))
			return false;
		name->db = name->table ? name->table : name->db;
		name->table = unquote(arena, bit);
		if (!is(next(bit), "."))
			return true;
	}
}

static bool
read_database(struct arena *arena, struct bit bit, struct glanced_name *name)
{
	struct bit comment = next(next(bit));

	if (!is_name(bit) || is(next(bit), "."))
		return false;
	name->db = unquote(arena, bit);
	if (is(next(bit), "comment") && is_string(comment))
		name->comment = unquote(arena, comment);
	return true;
}

bool
glance_next_name(struct arena *arena, struct glance *g, const char *end, struct glanced_name *name)
{
	for (struct bit bit = first(g->at); bit.len && bit.text < end; bit = next(bit)) {
		struct bit after = next(bit);

		g->at = bit.text + bit.len;
		*name = (struct glanced_name){.db = g->db};
		if (is(bit, "use") && is(next(after), ";"))
			g->db = unquote(arena, after);
		else if (is(bit, "create") && is(after, "database schema"))
			if (read_database(arena, skip(next(after), "if not exists"), name))
				return true;
		if (is(bit, "table view from join into update like") && !is(after, "table") &&
		    read_table(arena, skip(after, "if not exists"), name))
			return true;
	}
	return false;
}

struct masking {
	struct buf *out;
	const char *copied;
};

static void
hide(struct masking *m, const char *start, const char *end)
{
	buf_add(m->out, m->copied, (size_t)(start - m->copied));
	buf_add_text(m->out, "***");
	for (; start < end; start++)
		if (*start == '\n')
			buf_add_char(m->out, '\n');
	m->copied = end;
}

static void
mask_within(struct masking *m, const char *start, const char *end)
{
	buf_add(m->out, m->copied, (size_t)(start - m->copied));
	secret_mask(m->out, start, (size_t)(end - start));
	m->copied = end;
}

/* Where a password may start in a note such as `mysql -uetl -pX` or `password: X`, or NULL. */
static const char *
find_noted_password(const char *start, const char *end)
{
	static const char *const clients[] = {"mysql", "mariadb", "beeline", "sshpass"};
	static const char *const labels[] = {"password:", "passwd:", "pwd:", "密码:", "密码："};
	bool has_client = false;

	for (const char *at = start; at < end; at++) {
		for (size_t i = 0; i < COUNT_OF(clients); i++)
			has_client |= strncasecmp(at, clients[i], strlen(clients[i])) == 0;
		if (has_client && text_starts(at, " -p"))
			return at + strlen(" -p");
		for (size_t i = 0; i < COUNT_OF(labels); i++)
			if (strncasecmp(at, labels[i], strlen(labels[i])) == 0)
				return at + strlen(labels[i]);
	}
	return NULL;
}

/* Nothing tells where such a password ends, so the rest of the line goes. */
static void
mask_note(struct masking *m, const char *start, const char *end)
{
	const char *password = find_noted_password(start, end);

	mask_within(m, start, password && password < end ? password : end);
	if (password && password < end)
		hide(m, password, end);
}

/* In what lies between two bits. No mask may take the end of a line or of a comment. */
static void
mask_comments(struct masking *m, const char *at, const char *end)
{
	while (at < end) {
		const char *stop = at;

		while (stop < end && *stop != '\n' && !text_starts(stop, "*/"))
			stop++;
		if (stop > at + 1)
			mask_note(m, at, stop);
		at = stop + 1;
	}
}

/* SET key=value, where the value has no quotes to tell its end. Returns the last bit it took. */
static struct bit
mask_setting(struct masking *m, struct bit set)
{
	const char *key = next(set).text;
	size_t len = strcspn(key, "=;\n");

	if (key[len] != '=')
		return set;
	const char *value = key + len + 1 + strspn(key + len + 1, " \t");
	const char *end = value + strcspn(value, ";\n");

	if (is_quote(*value) || *value == '$' || value == end)
		return set;
	if (secret_is_key(key, strcspn(key, "= \t")))
		hide(m, value, end);
	else if (memmem(value, (size_t)(end - value), "://", strlen("://")))
		mask_within(m, value, end);
	else
		return set;
	return (struct bit){end, 0};
}

/* A client's own command, which may hold a login. Returns the last bit it took. */
static struct bit
mask_command(struct masking *m, struct bit mark)
{
	struct bit name = next(mark);
	const char *end = mark.text + strcspn(mark.text, ";\n");
	const char *rest = name.text + name.len;

	if (rest + 1 >= end)
		return mark;
	if (is(name, "connect") || memmem(rest, (size_t)(end - rest), " -p", strlen(" -p")))
		hide(m, rest + 1, end);
	else
		mask_within(m, rest, end);
	return (struct bit){end, 0};
}

/* Other strings stay as they are: '%token=%' is a pattern. */
static bool
may_hold_login(struct bit string)
{
	static const char *const signs[] = {
	    "://", "jdbc:", "assword=", "ASSWORD=", "pwd=", "Pwd=", "PWD="};

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (memmem(string.text, string.len, signs[i], strlen(signs[i])))
			return true;
	return false;
}

/* ADD JAR and DFS take URLs without quotes. Returns the last bit it took. */
static struct bit
mask_paths(struct masking *m, struct bit command)
{
	const char *end = command.text + strcspn(command.text, ";\n");

	mask_within(m, command.text, end);
	return (struct bit){end, 0};
}

/* How many arguments come before the password in a call of ClickHouse's, or 0. */
static int
password_argument(struct bit name)
{
	if (is(name, "mysql postgresql mongodb remote remotesecure"))
		return 4;
	return is(name, "s3 oss cosn gcs") ? 2 : 0;
}

static bool
names_secret(struct bit key)
{
	size_t edge = key.len >= 2 && is_quote(key.text[0]);

	return secret_is_key(key.text + edge, key.len - 2 * edge);
}

/* In `fs.s3a.secret.key`, the key is all of the words that dots join. */
static struct bit
extend_key(struct bit key, struct bit bit)
{
	if (key.len && key.text + key.len == bit.text && !is_quote(key.text[0]) &&
	    (is(bit, ". -") || is_word_byte(bit.text[0])) && is_word_byte(key.text[0]))
		return (struct bit){key.text, key.len + bit.len};
	return is(bit, "= by") || (is(bit, ">") && bit.text > key.text && bit.text[-1] == '=')
	    ? key
	    : bit;
}

/* The call that the last bit stands in, unless one within it has ended. */
struct call {
	int password_at;
	int commas;
};

static void
follow_call(struct call *call, struct bit last, struct bit bit)
{
	if (is(bit, "("))
		*call = (struct call){.password_at = password_argument(last)};
	else if (is(bit, ")"))
		*call = (struct call){0};
	else if (is(bit, ","))
		call->commas++;
}

static void
mask_string(struct masking *m, struct bit string, struct bit key, struct call call)
{
	const char *end = string.text + string.len - 1;

	if (names_secret(key) || is(key, "identified") ||
	    (call.password_at && call.commas == call.password_at))
		hide(m, string.text + 1, end);
	else if (may_hold_login(string))
		mask_within(m, string.text + 1, end);
}

void
glance_mask(struct buf *out, const char *text)
{
	struct masking m = {out, text};
	struct bit key = {text, 0};
	struct bit last = key;
	struct call call = {0};
	bool starts = true;

	for (struct bit bit = first(text);; last = bit, bit = next(bit)) {
		mask_comments(&m, last.text + last.len, bit.text);
		if (!bit.len)
			break;
		if (starts && is(bit, "set"))
			bit = mask_setting(&m, bit);
		else if (starts && is(bit, "!"))
			bit = mask_command(&m, bit);
		else if (starts && is(bit, "add dfs"))
			bit = mask_paths(&m, bit);
		else if (is_string(bit) && bit.len > 2)
			mask_string(&m, bit, key, call);
		follow_call(&call, last, bit);
		key = extend_key(key, bit);
		starts = is(bit, ";") || !bit.len;
	}
	buf_add_text(out, m.copied);
}
