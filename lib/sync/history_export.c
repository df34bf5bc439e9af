#include "sync/history_export.h"

#include "access/grant_record.h"
#include "base/text.h"
#include "model/batch.h"
#include "store/access.h"
#include "store/dump.h"
#include "sync/history_record.h"

enum {
	/* With the longest names, a record stays within the limit on a line. */
	GRANTS_PER_RECORD = 1000,
};

static void
end_record(struct batch_writer *batch)
{
	output_end_line(batch->out);
	batch->count++;
}

static void
put_entry(void *context, const struct history_entry *entry)
{
	struct batch_writer *batch = context;

	history_put_entry(&batch->out->text, entry);
	end_record(batch);
}

/* Writes a record of one writer's grants from *next on, and moves that. */
static void
put_some_grants(struct batch_writer *batch, const grant_list *sorted, size_t *next)
{
	const char *writer = sorted->items[*next]->writer;
	struct grants some = {0};

	for (; *next < sorted->count && some.all.count < GRANTS_PER_RECORD; ++*next) {
		const struct grant *grant = sorted->items[*next];

		if (!text_equal(grant->writer, writer))
			break;
		grants_add(&some, writer, grant->grantee, grant->object)->privileges =
		    grant->privileges;
	}
	grant_record_put(&batch->out->text, &some, writer);
	end_record(batch);
	grants_free(&some);
}

static int
put_grants(struct store *s, struct batch_writer *batch, struct error *e)
{
	struct grants grants = {0};
	grant_list sorted = {0};
	int result = store_read_grants(s, &grants, e);

	grants_sort(&grants, &sorted);
	for (size_t next = 0; result == 0 && next < sorted.count;)
		put_some_grants(batch, &sorted, &next);
	VEC_FREE(&sorted);
	grants_free(&grants);
	return result;
}

int
history_export(struct store *s, struct output *out, struct error *e)
{
	struct batch_writer batch = {.out = out};
	struct history_head head;

	if (store_need_administrator(s, "export the history", e) < 0 || dump_pin(s, &head, e) < 0)
		return -1;
	history_put_begin(&out->text, &head);
	output_end_line(out);
	if (dump_visit(s, put_entry, &batch, e) < 0 || put_grants(s, &batch, e) < 0)
		return -1;
	batch_end(&batch, NULL);
	return 0;
}
