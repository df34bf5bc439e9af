#include "lake/s3.h"

#include <strings.h>

#include "base/text.h"
#include "io/xml.h"
#include "lake/aws.h"
#include "lake/s3_listing.h"

/* S3 wants the hash of each request's body, and ours are empty. */
#define EMPTY_BODY_HEADER \
	"x-amz-content-sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
#define BUCKET_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

struct s3 {
	struct remote_storage remote;
	struct s3_listing listing;
	struct aws_settings settings;
	struct http_signing signing;
	const char *headers[3];
	const char *bucket;
	const char *key_path; /* what comes before a key in a request */
};

bool
s3_is_location(const char *location)
{
	static const char *const schemes[] = {
	    "s3://", "s3a://", "s3n://", "oss://", "cos://", "cosn://", "obs://"};

	for (size_t i = 0; i < COUNT_OF(schemes); i++)
		if (strncasecmp(location, schemes[i], strlen(schemes[i])) == 0)
			return true;
	return false;
}

static void
ask_range(const struct remote_storage *r, struct storage_range range, struct arena *arena,
    struct http_request *request)
{
	const struct s3 *s = (const struct s3 *)r;
	struct buf path = {0};

	buf_add_text(&path, s->key_path);
	http_add_escaped_path(&path, s->listing.root);
	http_add_escaped_path(&path, range.path);
	request->path = arena_strdup(arena, path.data);
	request->range =
	    arena_printf(arena, "%jd-%jd", range.offset, range.offset + (int64_t)range.len - 1);
	buf_free(&path);
}

/* Only the code is quoted: the rest of a refusal may repeat the request, with its token. */
static int
explain_refusal(const struct remote_storage *r, const struct http_request *request,
    const struct http_response *response, struct error *e)
{
	const struct s3 *s = (const struct s3 *)r;
	struct arena arena = {0};
	const struct json *answer =
	    xml_parse(&arena, buf_text(&response->body), response->body.len, e);
	const char *region = json_get_text(answer, "Region");
	const char *code = json_get_text(answer, "Code");

	http_refused(r->http, request, code, e);
	/* It would fail every request from here on, so it is no fault of one file. */
	if (code &&
	    (text_equal(code, "ExpiredToken") || text_equal(code, "SecurityTokenExpired"))) {
		e->status = E_TRY_AGAIN;
		error_add_hint(e, "renew $AWS_SESSION_TOKEN");
	}
	if (region)
		error_add_hint(e, "the bucket is in %.40s: set $AWS_REGION", region);
	else if (response->status == 301)
		error_add_hint(e, "the bucket is in another region: set $AWS_REGION");
	else if (e->status == E_DENIED && !s->settings.key)
		error_add_hint(
		    e, "set $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY, or $AWS_PROFILE");
	arena_free(&arena);
	return -1;
}

static bool
is_passing_fault(const struct http_response *response)
{
	return response->status == 500;
}

static int
list_folder(struct storage *s, const char *folder, struct arena *arena, storage_entries *entries,
    struct error *e)
{
	return s3_listing_list(&((struct s3 *)s)->listing, folder, arena, entries, e);
}

static void
close_store(struct storage *s)
{
	s3_listing_free(&((struct s3 *)s)->listing);
	remote_storage_close(s);
}

/* No message quotes the location before it is known to hold no login. */
static int
take_location(struct s3 *s, const char *location, struct error *e)
{
	struct arena *arena = &s->remote.arena;
	const char *bucket = strstr(location, "://") + strlen("://");
	const char *rest = bucket + strspn(bucket, BUCKET_LETTERS);

	if (rest == bucket || (*rest && *rest != '/'))
		return error_set(e, E_USAGE,
		    "the location must be s3://BUCKET or s3://BUCKET/PREFIX, with no host or login");
	s->bucket = arena_copy(arena, bucket, (size_t)(rest - bucket));
	const char *prefix = rest + strspn(rest, "/");
	int len = (int)strlen(prefix);

	while (len && prefix[len - 1] == '/')
		len--;
	s->listing.root = arena_printf(arena, "%.*s%s", len, prefix, len ? "/" : "");
	s->remote.storage.url = arena_printf(
	    arena, "%.*s%s%.*s", (int)(rest - location), location, len ? "/" : "", len, prefix);
	return 0;
}

/* The large clouds want the bucket in the host's name, where a certificate can cover it. */
static bool
has_bucket_in_host(const struct s3 *s, const char *endpoint)
{
	static const char *const clouds[] = {
	    ".amazonaws.com", ".aliyuncs.com", ".myqcloud.com", ".myhuaweicloud.com"};

	if (s->settings.addressing)
		return text_equal(s->settings.addressing, "virtual");
	for (size_t i = 0; i < COUNT_OF(clouds); i++)
		if (strstr(endpoint, clouds[i]))
			return !strchr(s->bucket, '.');
	return false;
}

/* Returns the URL that requests are appended to. */
static const char *
choose_addressing(struct s3 *s, const char *endpoint, const char *region)
{
	struct arena *arena = &s->remote.arena;

	if (!endpoint)
		endpoint = arena_printf(arena, "s3.%s.amazonaws.com%s", region,
		    text_starts(region, "cn-") ? ".cn" : "");
	if (!strstr(endpoint, "://"))
		endpoint = arena_printf(arena, "https://%s", endpoint);
	const char *host = strstr(endpoint, "://") + strlen("://");

	if (has_bucket_in_host(s, endpoint)) {
		s->listing.bucket_path = s->key_path = "/";
		return arena_printf(
		    arena, "%.*s%s.%s", (int)(host - endpoint), endpoint, s->bucket, host);
	}
	s->listing.bucket_path = arena_printf(arena, "/%s", s->bucket);
	s->key_path = arena_printf(arena, "/%s/", s->bucket);
	return endpoint;
}

static int
connect_store(struct s3 *s, const char *endpoint, struct error *e)
{
	const struct aws_settings *settings = &s->settings;
	const char *region = settings->region ? settings->region : "us-east-1";
	struct arena *arena = &s->remote.arena;

	if (region[strspn(region, BUCKET_LETTERS)])
		return error_set(e, E_USAGE, "\"%s\" is no name of a region", region);
	if (!endpoint && strncasecmp(s->remote.storage.url, "s3", 2) != 0)
		return error_set(e, E_USAGE,
		    "%s needs its store's address: give --endpoint, or set $AWS_ENDPOINT_URL",
		    s->remote.storage.url);
	s->signing = (struct http_signing){arena_printf(arena, "aws:amz:%s:s3", region),
	    settings->key, settings->secret, settings->token};
	s->headers[0] = EMPTY_BODY_HEADER;
	if (settings->token)
		s->headers[1] = arena_printf(arena, "x-amz-security-token: %s", settings->token);
	struct http_options options = {.url = choose_addressing(s, endpoint, region),
	    .retries = HTTP_DEFAULT_RETRIES,
	    .is_busy = is_passing_fault,
	    .signing = settings->key ? &s->signing : NULL,
	    .headers = s->headers,
	    .authorities = settings->authorities,
	    .serves_files = true};

	s->remote.http = http_open(&options, e);
	return s->remote.http ? 0 : -1;
}

struct storage *
s3_open(const char *location, const char *endpoint, const char *profile, struct error *e)
{
	static const struct storage_driver driver = {.list = list_folder,
	    .read = remote_storage_read,
	    .expect = remote_storage_expect,
	    .close = close_store};
	struct s3 *s = mem_alloc(sizeof *s);

	s->remote.storage.driver = &driver;
	s->remote.ask = ask_range;
	s->remote.refused = explain_refusal;
	s->listing.remote = &s->remote;
	if (take_location(s, location, e) == 0 &&
	    aws_settings_read(&s->settings, profile, &s->remote.arena, e) == 0 &&
	    connect_store(s, endpoint ? endpoint : s->settings.endpoint, e) == 0)
		return &s->remote.storage;
	close_store(&s->remote.storage);
	return NULL;
}
