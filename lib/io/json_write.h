/*
 * Streams JSON into a buffer. Each call writes a member when `key` is given, else an item or a
 * whole value. The buffer's last byte tells whether a comma is due, so there is no other state.
 */
#ifndef IO_JSON_WRITE_H
#define IO_JSON_WRITE_H

#include "base/buf.h"
#include "base/mem.h"
#include "io/json.h"

void json_open_object(struct buf *out, const char *key);
void json_close_object(struct buf *out);
void json_open_array(struct buf *out, const char *key);
void json_close_array(struct buf *out);

/* Writes nothing when text is NULL. Bytes that are not UTF-8 become U+FFFD. */
void json_put_text(struct buf *out, const char *key, const char *text);
void json_put_bytes(struct buf *out, const char *key, const char *text, size_t len);
/* As json_put_text, with the secrets in it masked. */
void json_put_masked(struct buf *out, const char *key, const char *text);
/* Writes nothing for 0, which stands for no time. */
void json_put_time(struct buf *out, const char *key, int64_t time);
void json_put_int(struct buf *out, const char *key, int64_t number);
/* Writes null for an infinity or a NaN, which JSON lacks. */
void json_put_number(struct buf *out, const char *key, double number);
void json_put_bool(struct buf *out, const char *key, bool value);
/* Writes nothing when the list is empty. */
void json_put_strings(struct buf *out, const char *key, const strings *list);
/* Writes nothing when value is NULL. */
void json_put_value(struct buf *out, const char *key, const struct json *value);
/* Writes a string with no key or comma before it, for a hot loop that spells those itself. */
void json_add_string(struct buf *out, const char *text, size_t len);
/* Writes text that is JSON already. */
void json_put_raw(struct buf *out, const char *key, const char *json);
/* Writes the members of an object, given as compact JSON, into the open one. */
void json_put_members(struct buf *out, const char *object);

#endif
