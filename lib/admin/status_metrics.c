/* Prometheus's text format, 0.0.4: all samples of a metric stand together, after its type. */
#include <math.h>

#include "admin/status.h"
#include "base/timestamp.h"

static double
seconds(int64_t microseconds)
{
	return (double)microseconds / TIMESTAMP_SECOND;
}

static double
overdue(const struct freshness *f)
{
	return f->is_overdue;
}

static double
failed(const struct freshness *f)
{
	return f->failure.loaded != 0;
}

static double
held(const struct freshness *f)
{
	return f->is_held;
}

static double
max_age(const struct freshness *f)
{
	return f->max_age ? seconds(f->max_age) : NAN;
}

static double
last_load(const struct freshness *f)
{
	return seconds(f->heard.loaded);
}

static double
last_success(const struct freshness *f)
{
	return seconds(f->success.loaded);
}

static double
duration(const struct freshness *f)
{
	return f->heard.loaded ? seconds(f->heard.duration) : NAN;
}

static double
problems(const struct freshness *f)
{
	struct arena arena = {0};
	const char *text = f->heard.loaded ? f->heard.counts : "{}";
	const struct json *counts = json_of(&arena, text);
	double count = json_number(json_get(counts, "problems"), NAN);

	arena_free(&arena);
	return count;
}

static const struct metric {
	const char *name;
	double (*value)(const struct freshness *f); /* NAN if the source has none */
	const char *help;
} metrics[] = {
    {"overdue", overdue, "1 if the last whole load is older than max_age."},
    {"failed", failed, "1 if the last pull or drain loaded nothing."},
    {"held", held, "1 if deletions wait for --force."},
    {"max_age_seconds", max_age, "How old the last whole load may be."},
    {"last_load_timestamp_seconds", last_load, "When the last whole load was made, or 0."},
    {"last_success_timestamp_seconds", last_success, "The same for one with no problem."},
    {"last_load_duration_seconds", duration, "How long the last whole load took."},
    {"last_load_problems", problems, "The problems that it reported."},
};

static void
add_label_value(struct buf *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\\"\n", *text))
			buf_add_char(out, '\\');
		buf_add(out, *text == '\n' ? "n" : text, 1);
	}
}

static void
put_head(struct output *out, const char *prefix, const char *name, const char *help)
{
	buf_printf(
	    &out->text, "# HELP %s%s %s\n# TYPE %s%s gauge", prefix, name, help, prefix, name);
	output_end_line(out);
}

void
status_put_metrics(struct output *out, const freshness_list *sources, int64_t revision)
{
	put_head(out, "metapipe_", "revision", "The number of the last load.");
	buf_printf(&out->text, "metapipe_revision %jd", revision);
	output_end_line(out);
	for (const struct metric *m = metrics; m < metrics + COUNT_OF(metrics); m++) {
		put_head(out, "metapipe_source_", m->name, m->help);
		VEC_EACH(f, sources) {
			if (isnan(m->value(f)))
				continue;
			buf_printf(&out->text, "metapipe_source_%s{source=\"", m->name);
			add_label_value(&out->text, f->source);
			buf_printf(&out->text, "\"} %.16g", m->value(f));
			output_end_line(out);
		}
	}
}
