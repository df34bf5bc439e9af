#include "model/batch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/control.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "io/json_write.h"
#include "model/record.h"

struct batch_id
batch_new_id(void)
{
	struct batch_id id;

	snprintf(id.text, sizeof id.text, "%" PRIx64 "-%08x%08x", (uint64_t)timestamp_now(),
	    arc4random(), arc4random());
	return id;
}

void
batch_begin(struct batch_writer *b, const char *mode)
{
	struct buf *record = output_open_record(b->out, "begin");

	json_put_int(record, "format", RECORD_FORMAT);
	json_put_text(record, "source", b->source);
	json_put_text(record, "mode", mode);
	json_put_text(record, "id", batch_new_id().text);
	json_put_text(record, "started", timestamp_format(timestamp_now()).text);
	if (b->base) {
		json_open_object(record, "base");
		json_put_text(record, b->source, b->base);
		json_close_object(record);
	}
	output_close_record(b->out);
	output_flush(b->out);
	b->out->masks_urls = b->is_pulled;
}

struct buf *
batch_open_record(struct batch_writer *b, const char *kind)
{
	struct buf *record = output_open_record(b->out, kind);

	json_put_text(record, "source", b->source);
	b->count++;
	return record;
}

void
batch_put_line(struct batch_writer *b, const char *line)
{
	json_add_line(&b->out->text, line, strlen(line));
	output_end_line(b->out);
	b->count++;
}

struct buf *
batch_open_aspect(struct batch_writer *b, struct name name, const char *aspect)
{
	struct buf *record = batch_open_record(b, "aspect");

	name_put(record, "urn", name);
	json_put_text(record, "aspect", aspect);
	json_open_object(record, "value");
	return record;
}

void
batch_close_aspect(struct batch_writer *b)
{
	json_close_object(&b->out->text);
	output_close_record(b->out);
}

void
batch_put_deletion(struct batch_writer *b, const char *root, const char *aspect)
{
	struct buf *record = batch_open_record(b, aspect ? "aspect" : "entity");

	json_put_text(record, "op", "delete");
	name_put(record, "urn", name_of_root(root));
	json_put_text(record, "aspect", aspect);
	output_close_record(b->out);
}

static void
put_problem(
    struct batch_writer *b, struct name name, bool shields, const char *code, const char *message)
{
	struct buf *record = batch_open_record(b, "problem");
	struct buf text = {0};

	secret_mask(&text, message, strlen(message));
	if (name.root)
		name_put(record, "urn", name);
	if (!shields)
		json_put_bool(record, "shield", false);
	json_put_text(record, "code", code);
	json_put_text(record, "message", buf_text(&text));
	output_close_record(b->out);
	b->problems++;
	buf_clear(&text);
	if (name.root)
		name_add_id(&text, name);
	notice("%s%s%s", buf_text(&text), text.len ? ": " : "", message);
	buf_free(&text);
}

void
batch_problem(struct batch_writer *b, struct name name, const char *code, const char *message)
{
	put_problem(b, name, name.root != NULL, code, message);
}

void
batch_warning(struct batch_writer *b, struct name name, const char *code, const char *message)
{
	put_problem(b, name, false, code, message);
}

void
batch_end(struct batch_writer *b, const struct json *model)
{
	struct buf *record = output_open_record(b->out, "end");

	/* An offset goes back to its source as it came. */
	b->out->masks_urls = false;
	json_put_text(record, "source", b->source);
	json_put_int(record, "count", b->count);
	if (b->offset.len)
		json_put_raw(record, "offset", b->offset.data);
	JSON_EACH(member, model)
		if (!text_equal(member->key, "kind") && !text_equal(member->key, "source") &&
		    !text_equal(member->key, "count"))
			json_put_value(record, member->key, member);
	output_close_record(b->out);
}
