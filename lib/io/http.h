/* An HTTP client for one service. It loads libcurl on first use. */
#ifndef IO_HTTP_H
#define IO_HTTP_H

#include <stdbool.h>

#include "base/buf.h"
#include "base/error.h"

#define HTTP_DEFAULT_TIMEOUT 120
#define HTTP_DEFAULT_RETRIES 5
#define HTTP_MAX_BODY (512 << 20)
#define HTTP_IN_FLIGHT 16

struct http_response {
	long status;
	struct buf body; /* decompressed; in a refusal, with *** for our login */
};

/* For AWS's Signature Version 4. Paths and queries must then be in its canonical spelling. */
struct http_signing {
	const char *provider; /* as libcurl takes it: aws:amz:REGION:SERVICE */
	const char *key;
	const char *secret;
	const char *token; /* of a session, or NULL; the caller sends its header */
};

struct http_options {
	const char *url; /* http:// or https://, without a query; paths are appended to it */
	/*
	 * With "X", the login is $X_TOKEN as a bearer token, else $X_USER and $X_PASSWORD, for what
	 * the URL leaves out. It may be NULL.
	 */
	const char *login_env;
	const char *token; /* these two win over the variables, and may be NULL */
	const char *password;
	long timeout; /* seconds for one try; 0 is the default */
	long retries; /* after the first try */
	/* Says that an answer means "busy", beyond 408, 429, 502, 503 and 504. It may be NULL. */
	bool (*is_busy)(const struct http_response *response);
	const struct http_signing *signing; /* or NULL */
	const char *const *headers;         /* of every request; NULL, or a list that ends so */
	const char *authorities;            /* a file that wins over $SSL_CERT_FILE, or NULL */
	bool serves_files;                  /* so a body stays as it is stored, gzip or not */
	bool follows_redirects;             /* but never from https to http */
};

struct http_request {
	const char *method;
	const char *path;         /* with any query, escaped already */
	const char *body;         /* or NULL */
	const char *content_type; /* NULL is JSON */
	const char *range;        /* of bytes, as FIRST-LAST; or NULL */
	size_t most_bytes;        /* of a successful answer; 0 is HTTP_MAX_BODY */
};

struct http;

/*
 * Connects to nothing yet. Certificates are verified, against $SSL_CERT_FILE if that is set.
 * The login goes to no other host. Returns NULL with e set.
 */
struct http *http_open(const struct http_options *options, struct error *e);
/* Takes NULL. */
void http_close(struct http *h);
/* The URL without its login and its last slash, and the path within that. */
const char *http_shown(const struct http *h);
const char *http_base_path(const struct http *h);
/* Takes the last segment off that path, and returns it, or "". */
const char *http_cut_last_segment(struct http *h);

/*
 * Returns the answer, of whatever status, which is valid until the next request; or NULL with e set
 * if none came. After a lost connection or a busy answer it waits, as Retry-After says or else
 * twice as long each time, and sends again: so a request must be safe to repeat.
 */
const struct http_response *http_send(
    struct http *h, const struct http_request *request, struct error *e);
/*
 * Sends each request once, HTTP_IN_FLIGHT at a time, and fills the responses, which start as zeroes
 * and whose bodies the caller frees. After one that gets no answer, no more are sent. All those
 * keep the status 0.
 */
void http_send_many(struct http *h, const struct http_request *requests,
    struct http_response *responses, size_t count);
/* Waits as http_send does before it sends again. False if the server asks for too long a wait. */
bool http_pause(const struct http *h, long retries_so_far);
/* Fills e for the last answer, with the exit code that suits it. `reason` may be NULL. Gives -1. */
int http_refused(
    const struct http *h, const struct http_request *request, const char *reason, struct error *e);

/* Appends text as one segment of a path, or one value in a query. */
void http_add_escaped(struct buf *out, const char *text);
/* The same for several segments, whose slashes stay. */
void http_add_escaped_path(struct buf *out, const char *path);

#endif
