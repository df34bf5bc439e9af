#include "io/http.h"

/* Its checks are macros, which a call through a pointer cannot take. */
#define CURL_DISABLE_TYPECHECK

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/library.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/secret.h"
#include "base/text.h"
#include "io/json_write.h"
#include "io/packed.h"

#define FUNCTIONS(F)                \
	F(curl_easy_cleanup)        \
	F(curl_easy_duphandle)      \
	F(curl_easy_getinfo)        \
	F(curl_easy_init)           \
	F(curl_easy_perform)        \
	F(curl_easy_setopt)         \
	F(curl_easy_strerror)       \
	F(curl_free)                \
	F(curl_global_cleanup)      \
	F(curl_global_init)         \
	F(curl_multi_add_handle)    \
	F(curl_multi_cleanup)       \
	F(curl_multi_info_read)     \
	F(curl_multi_init)          \
	F(curl_multi_perform)       \
	F(curl_multi_poll)          \
	F(curl_multi_remove_handle) \
	F(curl_slist_append)        \
	F(curl_slist_free_all)      \
	F(curl_url)                 \
	F(curl_url_cleanup)         \
	F(curl_url_get)             \
	F(curl_url_set)             \
	F(curl_url_strerror)

static struct {
	FUNCTIONS(LIBRARY_MEMBER)
} libcurl;

enum {
	CONNECT_SECONDS = 15,
	FIRST_PAUSE_MS = 250,
	LONGEST_PAUSE_MS = 30 * 1000,
	/* A server that asks for a longer wait is left to the next run. */
	LONGEST_RETRY_AFTER = 300,
	MOST_REDIRECTS = 3,
	/* A refusal may be longer than the few bytes that were asked for. */
	ROOM_FOR_REFUSAL = 64 << 10,
	POLL_MS = 1000,
};

/* One request under way. */
struct transfer {
	CURL *curl;
	struct curl_slist *headers;
	struct http_response *response; /* NULL while it is idle */
	size_t most_bytes;
};

struct http {
	struct http_options options;
	CURL *curl;
	CURLM *multi; /* with the next, made on first use and kept for its connections */
	struct transfer transfers[HTTP_IN_FLIGHT];
	const char *base;
	const char *base_path;
	strings secrets; /* each as a server might repeat it */
	struct http_response response;
	char failure[CURL_ERROR_SIZE];
	struct arena arena;
};

/* Returns a copy in the arena, or NULL if the URL has no such part. */
static char *
url_part(struct http *h, CURLU *url, CURLUPart part, unsigned flags)
{
	char *text = NULL;

	if (libcurl.curl_url_get(url, part, &text, flags) != CURLUE_OK)
		return NULL;
	char *copy = arena_strdup(&h->arena, text);

	libcurl.curl_free(text);
	return copy;
}

static const char *
without_last_slashes(char *text)
{
	for (size_t len = text ? strlen(text) : 0; len && text[len - 1] == '/'; len--)
		text[len - 1] = '\0';
	return text ? text : "";
}

static const char *
login_variable(struct http *h, const char *suffix)
{
	const char *prefix = h->options.login_env;

	return prefix ? path_variable(arena_printf(&h->arena, "%s_%s", prefix, suffix)) : NULL;
}

static void
note_secret(struct http *h, const char *secret)
{
	struct buf spelt = {0};

	if (!secret)
		return;
	VEC_PUSH(&h->secrets, secret);
	http_add_escaped(&spelt, secret);
	VEC_PUSH(&h->secrets, arena_strdup(&h->arena, buf_text(&spelt)));
	buf_clear(&spelt);
	json_add_string(&spelt, secret, strlen(secret));
	VEC_PUSH(&h->secrets, arena_copy(&h->arena, spelt.data + 1, spelt.len - 2));
	buf_free(&spelt);
}

static void
set_basic_login(struct http *h, const char *user, const char *password)
{
	const char *pair = arena_printf(&h->arena, "%s:%s", user, password);
	struct buf encoded = {0};

	libcurl.curl_easy_setopt(h->curl, CURLOPT_USERNAME, user);
	libcurl.curl_easy_setopt(h->curl, CURLOPT_PASSWORD, password);
	packed_add_base64(&encoded, pair, strlen(pair));
	note_secret(h, arena_strdup(&h->arena, buf_text(&encoded)));
	note_secret(h, password);
	buf_free(&encoded);
}

/* A refusal is quoted in messages, and some servers repeat the login in theirs. */
static void
remove_secrets(const struct http *h, struct http_response *response)
{
	if (response->status >= 200 && response->status < 300)
		return;
	VEC_EACH(secret, &h->secrets) {
		struct buf rest = {0};

		secret_remove(&rest, buf_text(&response->body), response->body.len, *secret);
		buf_free(&response->body);
		response->body = rest;
	}
}

static int
set_login(struct http *h, CURLU *url, struct error *e)
{
	const char *token = h->options.token ? h->options.token : login_variable(h, "TOKEN");
	const char *user = url_part(h, url, CURLUPART_USER, CURLU_URLDECODE);
	const char *password = url_part(h, url, CURLUPART_PASSWORD, CURLU_URLDECODE);

	if (token && strpbrk(token, "\r\n"))
		return h->options.token
		    ? error_set(e, E_USAGE, "the token holds a line break")
		    : error_set(e, E_USAGE, "$%s_TOKEN holds a line break", h->options.login_env);
	if (token) {
		libcurl.curl_easy_setopt(h->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
		libcurl.curl_easy_setopt(h->curl, CURLOPT_XOAUTH2_BEARER, token);
		note_secret(h, token);
		return 0;
	}
	user = user ? user : login_variable(h, "USER");
	password = password ? password : h->options.password;
	password = password ? password : login_variable(h, "PASSWORD");
	if (user)
		set_basic_login(h, user, password ? password : "");
	return 0;
}

/* No message quotes the text, which may hold a password. */
static int
take_url(struct http *h, CURLU *url, struct error *e)
{
	CURLUcode code = libcurl.curl_url_set(url, CURLUPART_URL, h->options.url, 0);
	const char *scheme = url_part(h, url, CURLUPART_SCHEME, 0);

	if (code != CURLUE_OK)
		return error_set(e, E_USAGE,
		    "the address is no URL such as http://HOST:PORT/PATH: %s",
		    libcurl.curl_url_strerror(code));
	if (!scheme || !(text_equal(scheme, "http") || text_equal(scheme, "https")))
		return error_set(e, E_USAGE, "the address must start with http:// or https://");
	if (url_part(h, url, CURLUPART_QUERY, 0) || url_part(h, url, CURLUPART_FRAGMENT, 0))
		return error_set(e, E_USAGE, "the address may hold no ? or #");
	if (set_login(h, url, e) < 0)
		return -1;
	libcurl.curl_url_set(url, CURLUPART_USER, NULL, 0);
	libcurl.curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
	h->base = without_last_slashes(url_part(h, url, CURLUPART_URL, 0));
	h->base_path = without_last_slashes(url_part(h, url, CURLUPART_PATH, 0));
	return 0;
}

static size_t
receive(char *bytes, size_t size, size_t count, void *context)
{
	const struct transfer *t = context;

	if (t->response->body.len + size * count > t->most_bytes)
		return 0;
	buf_add(&t->response->body, bytes, size * count);
	return size * count;
}

static void
configure_for_files(struct http *h)
{
	const struct http_signing *signing = h->options.signing;
	bool is_secure = text_starts(h->options.url, "https:");

	libcurl.curl_easy_setopt(h->curl, CURLOPT_PATH_AS_IS, (long)h->options.serves_files);
	libcurl.curl_easy_setopt(
	    h->curl, CURLOPT_FOLLOWLOCATION, (long)h->options.follows_redirects);
	libcurl.curl_easy_setopt(h->curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
	libcurl.curl_easy_setopt(
	    h->curl, CURLOPT_REDIR_PROTOCOLS_STR, is_secure ? "https" : "http,https");
	if (!signing)
		return;
	libcurl.curl_easy_setopt(h->curl, CURLOPT_AWS_SIGV4, signing->provider);
	libcurl.curl_easy_setopt(h->curl, CURLOPT_USERNAME, signing->key);
	libcurl.curl_easy_setopt(h->curl, CURLOPT_PASSWORD, signing->secret);
	note_secret(h, signing->secret);
	note_secret(h, signing->token);
}

static void
configure(struct http *h)
{
	const char *authorities =
	    h->options.authorities ? h->options.authorities : path_variable("SSL_CERT_FILE");
	long timeout = h->options.timeout ? h->options.timeout : HTTP_DEFAULT_TIMEOUT;

	libcurl.curl_easy_setopt(h->curl, CURLOPT_USERAGENT, "metapipe/" METAPIPE_VERSION);
	libcurl.curl_easy_setopt(
	    h->curl, CURLOPT_ACCEPT_ENCODING, h->options.serves_files ? NULL : "");
	libcurl.curl_easy_setopt(h->curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
	libcurl.curl_easy_setopt(h->curl, CURLOPT_TIMEOUT, timeout);
	libcurl.curl_easy_setopt(h->curl, CURLOPT_ERRORBUFFER, h->failure);
	libcurl.curl_easy_setopt(h->curl, CURLOPT_WRITEFUNCTION, receive);
	if (authorities)
		libcurl.curl_easy_setopt(h->curl, CURLOPT_CAINFO, authorities);
	configure_for_files(h);
}

struct http *
http_open(const struct http_options *options, struct error *e)
{
	static const char *const names[] = {FUNCTIONS(LIBRARY_NAME) NULL};

	if (library_load("libcurl.so.4", names, &libcurl, e) < 0)
		return NULL;
	struct http *h = mem_alloc(sizeof *h);

	libcurl.curl_global_init(CURL_GLOBAL_DEFAULT);
	CURLU *url = libcurl.curl_url();

	h->options = *options;
	h->curl = libcurl.curl_easy_init();
	if (!h->curl || !url)
		mem_exhausted();
	configure(h);
	int result = take_url(h, url, e);

	libcurl.curl_url_cleanup(url);
	if (result == 0)
		return h;
	http_close(h);
	return NULL;
}

void
http_close(struct http *h)
{
	if (!h)
		return;
	for (size_t i = 0; i < HTTP_IN_FLIGHT; i++)
		libcurl.curl_easy_cleanup(h->transfers[i].curl);
	if (h->multi)
		libcurl.curl_multi_cleanup(h->multi);
	libcurl.curl_easy_cleanup(h->curl);
	libcurl.curl_global_cleanup();
	buf_free(&h->response.body);
	VEC_FREE(&h->secrets);
	arena_free(&h->arena);
	free(h);
}

const char *
http_shown(const struct http *h)
{
	return h->base;
}

const char *
http_base_path(const struct http *h)
{
	return h->base_path;
}

const char *
http_cut_last_segment(struct http *h)
{
	const char *slash = strrchr(h->base_path, '/');

	if (!slash)
		return "";
	h->base = arena_copy(&h->arena, h->base, strlen(h->base) - strlen(slash));
	h->base_path = arena_copy(&h->arena, h->base_path, (size_t)(slash - h->base_path));
	return slash + 1;
}

static void
add_header(struct transfer *t, const char *header)
{
	t->headers = libcurl.curl_slist_append(t->headers, header);
}

/* Call `conclude` after the transfer. */
static void
prepare(const struct http *h, struct transfer *t, const struct http_request *request)
{
	struct buf text = {0};

	for (const char *const *header = h->options.headers; header && *header; header++)
		add_header(t, *header);
	buf_printf(&text, "%s%s", h->base, request->path);
	libcurl.curl_easy_setopt(t->curl, CURLOPT_URL, text.data);
	libcurl.curl_easy_setopt(t->curl, CURLOPT_HTTPGET, 1L);
	libcurl.curl_easy_setopt(t->curl, CURLOPT_CUSTOMREQUEST, request->method);
	libcurl.curl_easy_setopt(t->curl, CURLOPT_RANGE, request->range);
	if (request->body) {
		buf_clear(&text);
		buf_printf(&text, "Content-Type: %s",
		    request->content_type ? request->content_type : "application/json");
		add_header(t, text.data);
		/* Only here: libcurl would sign this header, though it does not send it. */
		add_header(t, "Expect:");
		libcurl.curl_easy_setopt(t->curl, CURLOPT_POSTFIELDS, request->body);
	}
	libcurl.curl_easy_setopt(t->curl, CURLOPT_HTTPHEADER, t->headers);
	libcurl.curl_easy_setopt(t->curl, CURLOPT_WRITEDATA, t);
	t->most_bytes =
	    request->most_bytes ? request->most_bytes + ROOM_FOR_REFUSAL : HTTP_MAX_BODY;
	buf_free(&text);
}

static void
conclude(struct transfer *t)
{
	libcurl.curl_easy_setopt(t->curl, CURLOPT_HTTPHEADER, NULL);
	libcurl.curl_slist_free_all(t->headers);
	t->headers = NULL;
	t->response = NULL;
}

static bool
may_pass(CURLcode code)
{
	return code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
	    code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
	    code == CURLE_PARTIAL_FILE || code == CURLE_HTTP2_STREAM;
}

static bool
is_busy(const struct http *h)
{
	long status = h->response.status;

	return status == 408 || status == 429 || (status >= 502 && status <= 504) ||
	    (h->options.is_busy && h->options.is_busy(&h->response));
}

/* Chance keeps many clients from coming in step. */
bool
http_pause(const struct http *h, long retries_so_far)
{
	curl_off_t asked = 0;
	unsigned pause = FIRST_PAUSE_MS;

	libcurl.curl_easy_getinfo(h->curl, CURLINFO_RETRY_AFTER, &asked);
	if (asked > LONGEST_RETRY_AFTER)
		return false;
	for (long i = 0; i < retries_so_far && pause < LONGEST_PAUSE_MS; i++)
		pause *= 2;
	pause = asked > 0 ? (unsigned)asked * 1000 : pause + arc4random_uniform(pause / 4);
	sleep(pause / 1000);
	usleep(pause % 1000 * 1000);
	return true;
}

static CURLcode
try_once(struct http *h)
{
	buf_clear(&h->response.body);
	h->failure[0] = '\0';
	CURLcode code = libcurl.curl_easy_perform(h->curl);

	libcurl.curl_easy_getinfo(h->curl, CURLINFO_RESPONSE_CODE, &h->response.status);
	remove_secrets(h, &h->response);
	return code;
}

static void
explain_failure(
    const struct http *h, const struct http_request *request, CURLcode code, struct error *e)
{
	if (code == CURLE_WRITE_ERROR && request->most_bytes)
		error_fill(e, E_INPUT, "%s: an answer is longer than what was asked for", h->base);
	else if (code == CURLE_WRITE_ERROR)
		error_fill(
		    e, E_INPUT, "%s: an answer is over %d MiB", h->base, HTTP_MAX_BODY >> 20);
	else
		error_fill(e, E_TRY_AGAIN, "%s: %s", h->base,
		    h->failure[0] ? h->failure : libcurl.curl_easy_strerror(code));
	if (code == CURLE_SSL_CACERT_BADFILE)
		e->status = E_USAGE;
	if (code == CURLE_PEER_FAILED_VERIFICATION) {
		e->status = E_DENIED;
		error_add_hint(e, "$SSL_CERT_FILE can name a file of the authorities to trust");
	}
}

const struct http_response *
http_send(struct http *h, const struct http_request *request, struct error *e)
{
	struct transfer transfer = {.curl = h->curl, .response = &h->response};

	prepare(h, &transfer, request);
	CURLcode code = try_once(h);

	for (long retry = 0; retry < h->options.retries; retry++) {
		if (!(code == CURLE_OK ? is_busy(h) : may_pass(code)) || !http_pause(h, retry))
			break;
		code = try_once(h);
	}
	conclude(&transfer);
	if (code == CURLE_OK)
		return &h->response;
	explain_failure(h, request, code, e);
	return NULL;
}

static void
start_transfer(struct http *h, const struct http_request *request, struct http_response *response)
{
	struct transfer *t = h->transfers;

	while (t->response)
		t++;
	if (!t->curl)
		t->curl = libcurl.curl_easy_duphandle(h->curl);
	if (!t->curl)
		mem_exhausted();
	t->response = response;
	prepare(h, t, request);
	libcurl.curl_easy_setopt(t->curl, CURLOPT_PRIVATE, t);
	libcurl.curl_multi_add_handle(h->multi, t->curl);
}

/* Returns how many have ended, and sets *has_failed if one got no answer. */
static size_t
end_transfers(struct http *h, bool *has_failed)
{
	size_t ended = 0;
	int left;

	for (CURLMsg *done; (done = libcurl.curl_multi_info_read(h->multi, &left)); ended++) {
		struct transfer *t = NULL;

		libcurl.curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &t);
		if (done->data.result == CURLE_OK)
			libcurl.curl_easy_getinfo(
			    t->curl, CURLINFO_RESPONSE_CODE, &t->response->status);
		else
			*has_failed = true;
		remove_secrets(h, t->response);
		libcurl.curl_multi_remove_handle(h->multi, t->curl);
		conclude(t);
	}
	return ended;
}

void
http_send_many(struct http *h, const struct http_request *requests, struct http_response *responses,
    size_t count)
{
	size_t started = 0;
	size_t ended = 0;
	bool has_failed = false;
	int running;

	if (!h->multi)
		h->multi = libcurl.curl_multi_init();
	if (!h->multi)
		mem_exhausted();
	while (ended < started || (started < count && !has_failed)) {
		for (; !has_failed && started < count && started - ended < HTTP_IN_FLIGHT;
		     started++)
			start_transfer(h, &requests[started], &responses[started]);
		libcurl.curl_multi_perform(h->multi, &running);
		size_t just_ended = end_transfers(h, &has_failed);

		ended += just_ended;
		if (!just_ended)
			libcurl.curl_multi_poll(h->multi, NULL, 0, POLL_MS, NULL);
	}
}

int
http_refused(
    const struct http *h, const struct http_request *request, const char *reason, struct error *e)
{
	long status = h->response.status;
	const char *env = h->options.login_env;

	error_fill(e, is_busy(h) || status >= 500 ? E_TRY_AGAIN : E_INPUT,
	    "%s %s%.*s: HTTP %ld%s%.400s", request->method, h->base,
	    (int)strcspn(request->path, "?"), request->path, status, reason ? ": " : "",
	    reason ? reason : "");
	if (status == 401 || status == 403)
		e->status = E_DENIED;
	if (status == 401 && env)
		error_add_hint(e, "set $%s_USER and $%s_PASSWORD, or $%s_TOKEN", env, env, env);
	if (status >= 300 && status < 400)
		error_add_hint(e, "redirects are not followed: give the address that it leads to");
	return -1;
}

static void
add_escaped(struct buf *out, const char *text, const char *kept)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c < 0x80 && (isalnum(*c) || strchr(kept, *c)))
			buf_add_char(out, (char)*c);
		else
			buf_printf(out, "%%%02X", *c);
	}
}

void
http_add_escaped(struct buf *out, const char *text)
{
	add_escaped(out, text, "-._~");
}

void
http_add_escaped_path(struct buf *out, const char *path)
{
	add_escaped(out, path, "-._~/");
}
