/* Keeps passwords and keys out of records and messages. */
#ifndef BASE_SECRET_H
#define BASE_SECRET_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
#include "base/buf.h"

/* Whether a setting of this name holds a secret, as `password` and `fs.s3a.secret.key` do. */
bool secret_is_key(const char *key, size_t len);
/*
 * Appends text with *** for each secret in it: the password of `scheme://user:password@host`, also
 * with its scheme mistyped or left out, or of Oracle's `user/password@host`; the value of
 * `key=value` or `"key":"value"` for a secret key; and what follows `Authorization:` or
 * `--password`.
 */
void secret_mask(struct buf *out, const char *text, size_t len);
/*
 * Masks likewise, in place and from `start`, but only within URLs: in prose, `pass=1` is no secret.
 * A URL ends at a quote, a backslash or the end of a comment, so JSON and SQL stay whole.
 */
void secret_mask_urls(struct buf *text, size_t start);
/* Appends text with *** wherever a secret that we hold stands in it. That may be NULL. */
void secret_remove(struct buf *out, const char *text, size_t len, const char *secret);
/* A copy that is masked likewise. NULL stays NULL. */
char *secret_masked(struct arena *arena, const char *text);

#endif
