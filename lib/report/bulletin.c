#include "report/bulletin.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "io/json_write.h"
#include "query/filter.h"
#include "query/usage.h"
#include "report/page.h"

enum {
	MOST_FIGURES = 8,
};

struct bulletin_total {
	const char *name; /* NULL for the rows that have no owner or department */
	int64_t rows;
	int64_t codes[MOST_FIGURES];
	double sums[MOST_FIGURES];
	double mean_sum;
	double rank;
};

static const char *const key_names[] = {"owner", "department"};

int
bulletin_begin(struct bulletin *b, struct error *e)
{
	b->batch.out = b->out;
	b->table = (struct table){.out = b->out, .is_csv = b->options->format == BULLETIN_CSV};
	b->total = arena_alloc(&b->arena, sizeof *b->total);
	json_open_object(&b->facts, NULL);
	if (b->options->format == BULLETIN_NDJSON)
		batch_begin(&b->batch, "report");
	VEC_EACH(where, &b->options->where)
		if (!condition_parse(&b->arena, *where, OF_ENTITIES, e))
			return -1;
	return 0;
}

static bool
is_one_of(const char *name, const strings *wanted)
{
	struct buf have = {0};
	struct buf want = {0};
	bool found = wanted->count == 0;

	VEC_EACH(each, wanted) {
		usage_fold_name(&have, name ? name : "");
		usage_fold_name(&want, *each);
		found |= text_equal(buf_text(&have), buf_text(&want));
	}
	buf_free(&have);
	buf_free(&want);
	return found;
}

static int
apply_condition(struct bulletin *b, const char *where, struct error *e)
{
	struct estate *s = b->estate;
	static const char *types[] = {"tab", "metric", "baseline", "source"};
	const strings of_rows = {types, COUNT_OF(types), COUNT_OF(types)};
	bool *meets = mem_alloc(s->assets.count);
	entity_list found = {0};
	int result = filter_entities_where(&s->catalog, where, &of_rows, &found, e);

	VEC_EACH(entity, &found)
		if (estate_asset_of(s, *entity) != ASSET_NONE)
			meets[estate_asset_of(s, *entity)] = true;
	for (size_t i = 0; i < s->assets.count; i++)
		b->is_chosen[i] &= meets[i];
	VEC_FREE(&found);
	free(meets);
	return result;
}

static void
add_columns(struct bulletin *b, const char *const *names)
{
	for (; *names; names++)
		VEC_PUSH(&b->table.columns, *names);
}

/* Where they are ordered by a mean, they hold only rows of the first code. */
static bool
groups_count_codes(const struct bulletin_form *form)
{
	return !form->mean;
}

static void
choose_columns(struct bulletin *b)
{
	const struct bulletin_form *form = b->form;

	if (b->options->by == BULLETIN_BY_ROW) {
		add_columns(b, form->shown);
		if (b->table.is_csv)
			add_columns(b, form->details);
		return;
	}
	VEC_PUSH(&b->table.columns, key_names[b->options->by]);
	VEC_PUSH(&b->table.columns, "count");
	if (form->mean)
		VEC_PUSH(&b->table.columns, form->mean);
	add_columns(b, form->sums);
	if (groups_count_codes(form))
		add_columns(b, form->codes);
}

int
bulletin_choose(struct bulletin *b, struct error *e)
{
	const struct bulletin_options *o = b->options;
	struct estate *s = b->estate;

	choose_columns(b);
	b->is_chosen = mem_alloc(s->assets.count);
	for (uint32_t i = 0; i < s->assets.count; i++)
		b->is_chosen[i] = is_one_of(estate_asset(s, i)->owner, &o->owners) &&
		    is_one_of(estate_asset(s, i)->department, &o->departments);
	VEC_EACH(where, &o->where)
		if (apply_condition(b, *where, e) < 0)
			return -1;
	return 0;
}

bool
bulletin_wants(const struct bulletin *b, uint32_t asset, const char *code)
{
	return b->is_chosen[asset] &&
	    (b->options->codes.count == 0 || strings_contain(&b->options->codes, code));
}

struct buf *
bulletin_open_row(struct bulletin *b, uint32_t asset, const char *part, const char *code)
{
	const struct asset *about = estate_asset(b->estate, asset);
	struct name name = {about->entity->name, part};

	b->row_asset = asset;
	b->row_code = code;
	b->is_of_part = part[0];
	buf_clear(&b->row);
	json_open_object(&b->row, NULL);
	json_put_text(&b->row, "kind", "finding");
	name_put(&b->row, "urn", name);
	json_put_text(&b->row, "code", code);
	if (b->options->format != BULLETIN_NDJSON)
		json_put_text(&b->row, "name",
		    strchr(name_urn(&b->scratch, name) + strlen(URN_PREFIX), ':') + 1);
	json_put_text(&b->row, "owner", about->owner);
	json_put_text(&b->row, "department", about->department);
	return &b->row;
}

static void
add_to_total(const struct bulletin *b, struct bulletin_total *total, const struct json *row)
{
	const struct bulletin_form *form = b->form;

	total->rows++;
	for (size_t i = 0; form->codes[i]; i++)
		total->codes[i] += text_equal(form->codes[i], b->row_code);
	for (size_t i = 0; form->sums[i]; i++)
		total->sums[i] += json_number(json_get(row, form->sums[i]), 0);
	if (form->mean && form->codes[0] == b->row_code)
		total->mean_sum += json_number(json_get(row, form->mean), 0);
}

static struct bulletin_total *
group_of_row(struct bulletin *b)
{
	const struct asset *asset = estate_asset(b->estate, b->row_asset);
	const char *name = b->options->by == BULLETIN_BY_OWNER ? asset->owner : asset->department;
	struct buf key = {0};

	usage_fold_name(&key, name ? name : "");
	uint32_t number = keyset_add_text(&b->group_names, buf_text(&key));

	buf_free(&key);
	if (number == b->groups.count) {
		VEC_PUSH(&b->groups, arena_alloc(&b->arena, sizeof(struct bulletin_total)));
		b->groups.items[number]->name = name;
	}
	return b->groups.items[number];
}

static void
open_page(struct bulletin *b)
{
	report_page_open(b->out, b->form->title, &b->table.columns);
}

static void
write_row(struct bulletin *b)
{
	if (b->written == b->options->limit)
		return;
	if (b->options->format == BULLETIN_HTML && b->written == 0)
		open_page(b);
	b->written++;
	if (b->options->format == BULLETIN_NDJSON)
		batch_put_line(&b->batch, b->row.data);
	else if (b->options->format == BULLETIN_HTML)
		report_page_add(b->out, &b->table.columns, b->form->details, b->row.data);
	else
		table_add(&b->table, b->row.data);
}

static void
take_row(struct bulletin *b)
{
	struct error ignored; /* the record is our own */
	const struct json *row =
	    b->is_of_part ? NULL : json_parse(&b->scratch, b->row.data, b->row.len, &ignored);

	add_to_total(b, b->total, row);
	if (b->options->by == BULLETIN_BY_ROW)
		write_row(b);
	else
		add_to_total(b, group_of_row(b), row);
}

void
bulletin_close_row(struct bulletin *b, const char *format, ...)
{
	struct buf message = {0};
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(&message, format, arguments);
	va_end(arguments);
	json_put_text(&b->row, "message", buf_text(&message));
	json_close_object(&b->row);
	buf_free(&message);
	if (bulletin_wants(b, b->row_asset, b->row_code))
		take_row(b);
	arena_reset(&b->scratch);
}

static void
put_total(struct bulletin *b, const struct bulletin_total *total)
{
	const struct bulletin_form *form = b->form;

	json_put_int(&b->row, "count", total->rows);
	if (form->mean && total->codes[0])
		bulletin_put_rounded(
		    &b->row, form->mean, total->mean_sum / (double)total->codes[0], 2);
	for (size_t i = 0; form->sums[i]; i++)
		bulletin_put_rounded(&b->row, form->sums[i], total->sums[i], 2);
	for (size_t i = 0; (total == b->total || groups_count_codes(form)) && form->codes[i]; i++)
		json_put_int(&b->row, form->codes[i], total->codes[i]);
}

static void
open_record(struct bulletin *b, const char *kind)
{
	buf_clear(&b->row);
	json_open_object(&b->row, NULL);
	json_put_text(&b->row, "kind", kind);
	json_put_text(&b->row, "of", b->form->name);
}

static int
compare_groups(const void *left, const void *right)
{
	const struct bulletin_total *a = *(struct bulletin_total *const *)left;
	const struct bulletin_total *b = *(struct bulletin_total *const *)right;

	if (a->rank != b->rank)
		return a->rank > b->rank ? -1 : 1;
	for (size_t i = 0; i < MOST_FIGURES; i++)
		if (a->codes[i] != b->codes[i])
			return a->codes[i] > b->codes[i] ? -1 : 1;
	return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static void
write_groups(struct bulletin *b)
{
	VEC_EACH(group, &b->groups)
		(*group)->rank = b->form->mean ? -(*group)->mean_sum / (double)(*group)->rows
					       : (*group)->sums[0];
	VEC_SORT(&b->groups, compare_groups);
	VEC_EACH(group, &b->groups) {
		open_record(b, "total");
		if ((*group)->name)
			json_put_text(&b->row, key_names[b->options->by], (*group)->name);
		else
			json_put_raw(&b->row, key_names[b->options->by], "null");
		put_total(b, *group);
		json_close_object(&b->row);
		write_row(b);
	}
}

static bool
is_narrowed(const struct bulletin_options *o)
{
	return o->owners.count || o->departments.count || o->where.count || o->codes.count;
}

void
bulletin_end(struct bulletin *b)
{
	write_groups(b);
	json_close_object(&b->facts);
	open_record(b, "summary");
	json_put_members(&b->row, b->facts.data);
	put_total(b, b->total);
	json_close_object(&b->row);
	if (b->options->format == BULLETIN_NDJSON) {
		batch_put_line(&b->batch, b->row.data);
		batch_end(&b->batch, NULL);
	} else if (b->options->format == BULLETIN_HTML) {
		if (b->written == 0)
			open_page(b);
		report_page_close(b->out, b->form->title, b->row.data);
	} else {
		table_finish(&b->table);
	}
	if (b->total->rows == 0 && b->options->format != BULLETIN_NDJSON) {
		notice("no rows: %s",
		    is_narrowed(b->options) ? "none meets the options that choose rows"
					    : b->form->if_empty);
	}
}

void
bulletin_free(struct bulletin *b)
{
	table_free(&b->table);
	free(b->is_chosen);
	buf_free(&b->facts);
	buf_free(&b->row);
	keyset_free(&b->group_names);
	VEC_FREE(&b->groups);
	arena_free(&b->arena);
	arena_free(&b->scratch);
}

void
bulletin_put_asset(struct bulletin *b, const char *key, uint32_t asset)
{
	const struct entity *entity =
	    asset == ASSET_NONE ? NULL : estate_asset(b->estate, asset)->entity;

	if (entity)
		name_put(&b->row, key, name_of_root(entity->name));
}

void
bulletin_put_assets(struct bulletin *b, const char *key, asset_list *assets)
{
	asset_list_settle(assets);
	if (assets->count == 0)
		return;
	json_open_array(&b->row, key);
	for (size_t i = 0; i < assets->count && i < BULLETIN_MOST_LISTED; i++)
		bulletin_put_asset(b, NULL, assets->items[i]);
	json_close_array(&b->row);
}

void
bulletin_put_rounded(struct buf *out, const char *key, double number, int decimals)
{
	double scale = pow(10, decimals);
	double rounded = round(number * scale) / scale;

	if (rounded == floor(rounded) && fabs(rounded) < 1e18)
		json_put_int(out, key, (int64_t)rounded);
	else
		json_put_number(out, key, rounded);
}

const char *
bulletin_spell_bytes(struct bulletin *b, double bytes)
{
	static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
	size_t unit = 0;

	for (; bytes >= 1000 && unit + 1 < COUNT_OF(units); unit++)
		bytes /= 1024;
	return arena_printf(&b->scratch, "%.3g %s", bytes, units[unit]);
}

const char *
bulletin_spell_seconds(struct bulletin *b, double seconds)
{
	long long minutes = llround(seconds / 60);

	if (seconds < 60)
		return arena_printf(&b->scratch, "%.0fs", seconds);
	if (minutes < 60)
		return arena_printf(&b->scratch, "%lldm", minutes);
	return arena_printf(&b->scratch, "%lldh %02lldm", minutes / 60, minutes % 60);
}
