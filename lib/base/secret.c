#include "base/secret.h"

#include <ctype.h>
#include <strings.h>

#include "base/mem.h"
#include "base/text.h"

enum {
	LONGEST_KEY = 256,
	LONGEST_LOGIN = 2048,
	SHORTEST_CUT = 128,
	/* A shorter secret would be found by chance. */
	SHORTEST_REMOVED = 6,
};

/* A secret's place in a text; empty when there is none. */
struct span {
	size_t start;
	size_t end;
};

/* These are matched against a key in lower case and without its punctuation. */
static const char *const secret_words[] = {"password", "passwd", "passphrase", "secret",
    "credential", "accesskey", "accountkey", "apikey", "privatekey", "encryptionkey", "jaasconfig",
    "authorization", "userinfo"};
static const char *const secret_endings[] = {"pwd", "token", "signature"};
/* These count only as a key's whole last word: `auth.pass` is a secret, and `bypass` is none. */
static const char *const secret_last_words[] = {"pass", "sig", "sas", "auth", "delegation"};

static bool
ends_with(const char *text, size_t len, const char *ending)
{
	size_t size = strlen(ending);

	return len >= size && memcmp(text + len - size, ending, size) == 0;
}

bool
secret_is_key(const char *key, size_t len)
{
	char letters[LONGEST_KEY + 1];
	size_t count = 0;
	size_t last_word = 0;

	for (size_t i = len > LONGEST_KEY ? len - LONGEST_KEY : 0; i < len; i++) {
		if (isalnum((unsigned char)key[i]))
			letters[count++] = (char)tolower((unsigned char)key[i]);
		else
			last_word = count;
	}
	letters[count] = '\0';
	for (size_t i = 0; i < COUNT_OF(secret_words); i++)
		if (strstr(letters, secret_words[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(secret_endings); i++)
		if (ends_with(letters, count, secret_endings[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(secret_last_words); i++)
		if (strcmp(letters + last_word, secret_last_words[i]) == 0)
			return true;
	return false;
}

static bool
is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static bool
is_name_byte(char c)
{
	return isalnum((unsigned char)c) || is_one_of(c, "._-");
}

/* Whether a host stands at `at`, and then a port or, if that is enough, a path. */
static bool
is_server(const char *text, size_t len, size_t at, bool takes_path)
{
	size_t start = at;

	while (at < len && is_name_byte(text[at]))
		at++;
	if (at == start || at + 1 >= len)
		return false;
	return text[at] == ':' ? isdigit((unsigned char)text[at + 1]) != 0
			       : takes_path && is_one_of(text[at], "/(");
}

/* A message that quotes an address may have cut it short within a long token, before the @. */
static struct span
find_cut_password(const char *text, size_t len, size_t start)
{
	size_t end = start;

	while (end < len && !is_one_of(text[end], " \t\n\":"))
		end++;
	return end - start >= SHORTEST_CUT ? (struct span){start, end} : (struct span){0};
}

/*
 * From the start of a password to its @. It may itself hold @ and /. Where there is doubt, as after
 * a space or a quote, an @ counts only before a server.
 */
static struct span
find_password(const char *text, size_t len, size_t start, bool is_doubtful)
{
	size_t end = len - start > LONGEST_LOGIN ? start + LONGEST_LOGIN : len;
	size_t digits = start;
	struct span found = {0};

	while (digits < end && isdigit((unsigned char)text[digits]))
		digits++;
	bool may_be_port = digits > start && digits < end && is_one_of(text[digits], "/,;?: \"");

	if (!memchr(text + start, '@', end - start))
		return is_doubtful || may_be_port ? found : find_cut_password(text, len, start);
	for (size_t at = start; at < end && text[at] != '\n'; at++) {
		if (is_one_of(text[at], " \t\"")) {
			if (found.end || may_be_port || is_doubtful)
				break;
			is_doubtful = true;
		} else if (text[at] == ':' && at + 2 < end && text[at + 1] == '/' &&
		    text[at + 2] == '/') {
			break;
		} else if (text[at] == '@' &&
		    (!(is_doubtful || may_be_port) || is_server(text, len, at + 1, !may_be_port))) {
			found = (struct span){start, at};
		}
	}
	return found;
}

/* In `user<separator>password@`, from `at`. */
static struct span
find_login(const char *text, size_t len, size_t at, char separator)
{
	size_t end = len - at > LONGEST_KEY ? at + LONGEST_KEY : len;

	while (at < end && text[at] != separator && !is_one_of(text[at], "/:[ \"'"))
		at++;
	return at < end && text[at] == separator ? find_password(text, len, at + 1, false)
						 : (struct span){0};
}

/* At the colon that ends a scheme. */
static struct span
find_url_login(const char *text, size_t len, size_t colon)
{
	if (len - colon > 3 && text[colon + 1] == '/' && text[colon + 2] == '/')
		return find_login(text, len, colon + 3, ':');
	if (ends_with(text, colon, "oracle:thin") || ends_with(text, colon, "oracle:oci"))
		return find_login(text, len, colon + 1, '/');
	return (struct span){0};
}

/* At the colon of `user:password@host/`, with no scheme before it or a mistyped one. */
static struct span
find_bare_login(const char *text, size_t len, size_t colon)
{
	size_t start = colon;

	while (start > 0 && colon - start < LONGEST_KEY && is_name_byte(text[start - 1]))
		start--;
	bool starts_word = start == 0 || is_one_of(text[start - 1], " \"'") ||
	    ends_with(text, start, ":/") || ends_with(text, start, "//");

	if (start == colon || !starts_word || colon + 1 == len ||
	    is_one_of(text[colon + 1], "/ ") || ends_with(text, colon, "urn") ||
	    ends_with(text, colon, "jdbc"))
		return (struct span){0};
	return find_password(text, len, colon + 1, true);
}

/* Chinese prose puts no space after a value, only a mark such as ， or 。 */
static bool
is_wide_mark(const char *text, size_t len, size_t at)
{
	return at + 1 < len &&
	    (ends_with(text, at + 2, "\xe3\x80") || ends_with(text, at + 2, "\xef\xbc"));
}

static struct span
find_value(const char *text, size_t len, size_t at)
{
	while (at < len && text[at] == ' ')
		at++;
	bool quoted = at < len && is_one_of(text[at], "\"'{");
	const char closer[] = {quoted && text[at] != '{' ? text[at] : '}', '\0'};
	struct span value = {at + quoted, at + quoted};

	while (value.end < len && !is_one_of(text[value.end], quoted ? closer : "&; \t\n\"") &&
	    (quoted || !is_wide_mark(text, len, value.end)))
		value.end += text[value.end] == '\\' && value.end + 1 < len ? 2 : 1;
	return value;
}

/* Whether a secret key, perhaps quoted, ends before `at`. */
static bool
follows_secret_key(const char *text, size_t at)
{
	while (at > 0 && is_one_of(text[at - 1], " \"'"))
		at--;
	size_t start = at;

	while (start > 0 && at - start < LONGEST_KEY &&
	    (isalnum((unsigned char)text[start - 1]) || is_one_of(text[start - 1], "._-")))
		start--;
	return secret_is_key(text + start, at - start);
}

/* Whether the colon at `at` is that of `"key": "value"`, in either kind of quotes. */
static bool
joins_quoted(const char *text, size_t len, size_t at)
{
	size_t value = at + 1 + (at + 1 < len && text[at + 1] == ' ');

	return at > 0 && is_one_of(text[at - 1], "\"'") && value < len &&
	    text[value] == text[at - 1];
}

static bool
ends_with_any_case(const char *text, size_t len, const char *ending)
{
	size_t size = strlen(ending);

	return len >= size && strncasecmp(text + len - size, ending, size) == 0;
}

/* The secret that the =, : or space at `at` introduces. */
static struct span
find_secret(const char *text, size_t len, size_t at)
{
	if (text[at] == ' ')
		return ends_with(text, at, "--password") ||
			ends_with_any_case(text, at, "authorization: bearer") ||
			ends_with_any_case(text, at, "authorization: basic")
		    ? find_value(text, len, at + 1)
		    : (struct span){0};
	if (text[at] == '=' || joins_quoted(text, len, at))
		return follows_secret_key(text, at) ? find_value(text, len, at + 1)
						    : (struct span){0};
	struct span login = find_url_login(text, len, at);

	return login.end ? login : find_bare_login(text, len, at);
}

void
secret_mask(struct buf *out, const char *text, size_t len)
{
	size_t copied = 0;

	for (size_t at = 0; at < len; at++) {
		if (text[at] != '=' && text[at] != ':' && text[at] != ' ')
			continue;
		struct span secret = find_secret(text, len, at);

		if (secret.start == secret.end)
			continue;
		buf_add(out, text + copied, secret.start - copied);
		buf_add_text(out, "***");
		copied = secret.end;
		at = secret.end - 1;
	}
	buf_add(out, text + copied, len - copied);
}

/* What closes the bracket or backquote that stands before the scheme at `at`, or else a space. */
static char
find_closer(const char *text, size_t at)
{
	static const char openers[] = "([<`";
	size_t start = at;

	while (start > 0 && at - start < LONGEST_KEY &&
	    (is_name_byte(text[start - 1]) || text[start - 1] == ':'))
		start--;
	if (start == 0 || !is_one_of(text[start - 1], openers))
		return ' ';
	return ")]>`"[strchr(openers, text[start - 1]) - openers];
}

/* In prose, JSON or SQL. No mask may take the end of a string, a name or a comment. */
static size_t
find_url_end(const char *text, size_t len, size_t at)
{
	char closer = find_closer(text, at);

	while (at < len && (unsigned char)text[at] > ' ' && text[at] != closer && text[at] != '"' &&
	    text[at] != '\'' && text[at] != '\\' &&
	    !(text[at] == '*' && at + 1 < len && text[at + 1] == '/'))
		at++;
	return at;
}

static struct span
find_option_value(const char *text, size_t len, size_t at)
{
	const char *brace = at < len && text[at] == '{' ? memchr(text + at, '}', len - at) : NULL;
	struct span value = {at, brace ? (size_t)(brace - text) : at};

	while (value.end < len && !is_one_of(text[value.end], "&;") &&
	    !is_wide_mark(text, len, value.end))
		value.end++;
	return value;
}

/* An address of mail may follow a URL, or stand in a web page's path, and is no login. */
static struct span
find_login_in_prose(const char *text, size_t len, size_t colon)
{
	struct span login = find_url_login(text, len, colon);
	bool is_web = ends_with(text, colon, "http") || ends_with(text, colon, "https");

	for (size_t at = colon + strlen("://"); at < login.end; at++)
		if (is_wide_mark(text, len, at) || (is_web && is_one_of(text[at], "/?#")))
			return (struct span){0};
	return login;
}

/* The secret that the byte at `at` introduces, in a URL that ends at `len`. */
static struct span
find_url_secret(const char *text, size_t len, size_t at)
{
	size_t end = at + 1;

	if (text[at] == ':')
		return find_login_in_prose(text, len, at);
	if (text[at] != '?' && text[at] != '&' && text[at] != ';' && text[at] != '#' &&
	    text[at] != ',')
		return (struct span){0};
	while (end < len && is_name_byte(text[end]))
		end++;
	if (end == len || text[end] != '=' || !secret_is_key(text + at + 1, end - at - 1))
		return (struct span){0};
	return find_option_value(text, len, end + 1);
}

/* Of the URLs that hold `mark`. */
static void
mask_urls_with(struct buf *text, size_t start, const char *mark)
{
	struct buf masked = {0};
	size_t copied = start;
	const char *found;

	for (size_t at = start;
	     (found = memmem(text->data + at, text->len - at, mark, strlen(mark)));) {
		at = (size_t)(found - text->data);
		for (size_t end = find_url_end(text->data, text->len, at); at < end; at++) {
			struct span secret = find_url_secret(text->data, end, at);

			if (secret.start == secret.end)
				continue;
			buf_add(&masked, text->data + copied, secret.start - copied);
			buf_add_text(&masked, "***");
			copied = secret.end;
			at = secret.end - 1;
		}
	}
	if (copied > start) {
		buf_add(&masked, text->data + copied, text->len - copied);
		buf_set_len(text, start);
		buf_add(text, masked.data, masked.len);
	}
	buf_free(&masked);
}

void
secret_mask_urls(struct buf *text, size_t start)
{
	/* One byte is found many times sooner than a word, and most lines have neither. */
	if (strchr(buf_text(text) + start, '/'))
		mask_urls_with(text, start, "://");
	if (strchr(buf_text(text) + start, '@'))
		mask_urls_with(text, start, "jdbc:oracle:");
}

void
secret_remove(struct buf *out, const char *text, size_t len, const char *secret)
{
	size_t size = secret ? strlen(secret) : 0;
	const char *end = text + len;
	const char *found;

	while (size >= SHORTEST_REMOVED &&
	    (found = memmem(text, (size_t)(end - text), secret, size))) {
		buf_add(out, text, (size_t)(found - text));
		buf_add_text(out, "***");
		text = found + size;
	}
	buf_add(out, text, (size_t)(end - text));
}

char *
secret_masked(struct arena *arena, const char *text)
{
	struct buf masked = {0};

	if (!text)
		return NULL;
	secret_mask(&masked, text, strlen(text));
	return text_take(arena, &masked);
}
