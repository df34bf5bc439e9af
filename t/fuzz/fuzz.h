/*
 * A target gives one input to one of our parsers, and aborts if what comes back breaks a promise.
 * The input has a NUL after its last byte. metapipe-internals(7) tells how to run them.
 */
#ifndef T_FUZZ_H
#define T_FUZZ_H

#include "base/buf.h"
#include "io/json.h"
#include "lake/datafile.h"
#include "model/registry.h"

typedef void fuzz_function(const char *data, size_t len);

#define FUZZ_EACH_TARGET(X) \
	X(avro) X(condition) X(grant) X(graph) X(orc) X(parquet) X(record) X(search) X(sql) X(urn)
#define FUZZ_DECLARE(name) fuzz_function fuzz_##name;

FUZZ_EACH_TARGET(FUZZ_DECLARE)

/* For the message of a broken promise. */
extern const char *fuzz_input_name;

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
#define REQUIRE_EQUAL(a, b) fuzz_require_equal(a, b, __FILE__, __LINE__)

_Noreturn void fuzz_fail(const char *what, const char *file, int line);
void fuzz_require_equal(const char *a, const char *b, const char *file, int line);
/* A failure must give a reason, and blame the input. */
void fuzz_require_refusal(const struct error *e);
/* What we write of a value, we can read. */
void fuzz_require_json(const struct json *value);
/* For the `divert` of an output: each line must be JSON. */
void fuzz_take_record(void *context, const char *line);
/* A type's spelling reads back as the same type. */
void fuzz_require_type(const struct lake_type *type);

void fuzz_load_dictionary(void);
/* A few sources, of kinds that fold case and that do not. */
const struct registry *fuzz_registry(void);
/* Reads a text, which may be NULL, to its end, so that ASan sees whether it is still there. */
void fuzz_touch(const char *text);
/* The path of a file in memory that holds the bytes until the next call. */
char *fuzz_file(const void *data, size_t len);
/* Seven bits a byte, as Avro and Protocol Buffers write a number. */
void fuzz_add_varint(struct buf *out, size_t number);
/* Reads the file as the lake's connector does. */
void fuzz_datafile(const struct lake_file *file);

#endif
