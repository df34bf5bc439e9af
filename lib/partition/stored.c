/*
 * The index of sort keys is a tree, with a level for each key. Under one node, the values of one
 * form are a lane, which is read a page at a time, and the lanes are merged by the key's type.
 * The partitions that share a value are a group. One that fits a page is filtered and sorted in
 * memory; a larger one is a node in its turn, and is never read if its value rules it out.
 * A node is settled if its values alone meet the condition. The store can then count it.
 */
#include "partition/stored.h"

#include "base/text.h"
#include "partition/leap.h"
#include "store/partition_count.h"

enum {
	FIRST_PAGE_ROWS = 8,
	MOST_PAGE_ROWS = 4096,
	/* A group with more rows than this is quicker to search than to read. */
	SMALL_GROUP_ROWS = 256,
};

typedef VEC(struct partition_name) name_list;

struct group {
	struct key_value value;
	size_t first; /* among the lane's names */
	size_t count; /* 0 if they are not all in the page */
};

struct lane {
	const char *prefix; /* of its sort keys, up to the = */
	size_t key;         /* its place in the selection, or `key_count` */
	bool is_in_order;   /* by the type, its values ascend or descend as their sort keys do */
	bool is_backwards;  /* it is read from its end */
	struct buf from;    /* what is still to be read */
	struct buf before;
	bool is_read;
	int64_t page_rows;

	struct arena arena;
	name_list names;
	VEC(struct group) groups; /* those of the page that the condition may admit */
	size_t next_group;
};

/* What has been learnt of the groups at one depth. */
struct habit {
	int64_t page_rows; /* the size of a first page */
	bool has_large_groups;
};

/* A node of the tree. */
struct level {
	const char *prefix;
	size_t depth;
	bool is_settled;
	struct habit *habit;
	struct arena arena;
	name_list ending; /* the partitions with no further key */
	VEC(struct lane) lanes;
};

struct search {
	struct selection *selection;
	selection_visitor *visit;
	void *context;
	int64_t *count; /* if set, settled nodes are added to it and not visited */
	struct binding values[SELECTION_MOST_KEYS + 1]; /* the last is for any unknown key */
	struct habit habits[SELECTION_MOST_KEYS][2];    /* by depth, and by whether it is settled */
	struct buf text;
};

static int search_level(struct search *s, const char *prefix, size_t depth, struct error *e);

static enum key_type
type_at(const struct selection *selection, size_t place)
{
	return place < selection->key_count ? selection->keys[place].type : KEY_UNKNOWN;
}

static int
order_values(const struct selection *selection, struct key_value a, struct key_value b)
{
	int order = strcmp(a.key, b.key);

	if (order == 0 && !(a.text && b.text && text_equal(a.text, b.text)))
		order = key_order(
		    type_at(selection, selection_place_of(selection, a.key)), a.text, b.text);
	return selection->is_descending ? -order : order;
}

static int
order_names(const void *left, const void *right, void *context)
{
	const struct selection *selection = context;
	const struct partition_name *a = left;
	const struct partition_name *b = right;
	int order = 0;

	for (size_t i = 0; order == 0 && i < a->count && i < b->count; i++)
		order = order_values(selection, a->values[i], b->values[i]);
	if (order)
		return order;
	order = a->count != b->count ? (a->count < b->count ? -1 : 1) : strcmp(a->part, b->part);
	return selection->is_descending ? -order : order;
}

static int
order_groups(const void *left, const void *right, void *selection)
{
	return order_values(
	    selection, ((const struct group *)left)->value, ((const struct group *)right)->value);
}

/* Appends the names in a range. Returns the number of rows, of which one name has several, or -1.
 */
static int64_t
read_range(struct search *s, struct sorted_range range, struct arena *arena, name_list *names,
    struct error *e)
{
	struct fact_scan scan = {.table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &(id_list){&s->selection->table->id, 1, 1},
	    .sorted = &range};
	const char *last = "";
	int64_t rows = 0;
	int found;

	while ((found = catalog_scan_next(s->selection->catalog, &scan, e)) > 0) {
		VEC_EACH(stored, &scan.page) {
			if (text_equal(stored->fact.subject.part, last))
				continue;
			last = arena_strdup(arena, stored->fact.subject.part);
			VEC_PUSH(names, partition_parse(arena, last));
		}
		rows += (int64_t)scan.page.count;
	}
	fact_scan_close(&scan);
	return found < 0 ? -1 : rows;
}

static bool
is_selected(struct selection *selection, const struct partition_name *name)
{
	struct binding values[SELECTION_MOST_KEYS];

	if (!selection->where)
		return true;
	selection_bind(selection, name, values);
	return selection_may_hold(selection, values);
}

static int
visit_names(struct search *s, const struct level *level, struct partition_name *names, size_t count,
    struct error *e)
{
	size_t kept = 0;
	int result = 0;

	for (size_t i = 0; i < count; i++)
		if (level->is_settled || is_selected(s->selection, &names[i]))
			names[kept++] = names[i];
	if (kept > 1)
		qsort_r(names, kept, sizeof *names, order_names, s->selection);
	for (size_t i = 0; result == 0 && i < kept; i++)
		if (i == 0 || !text_equal(names[i].part, names[i - 1].part))
			result = s->visit(s->context, &names[i], NULL, e);
	return result;
}

static bool
may_hold_with(struct search *s, const struct lane *lane, const char *text)
{
	s->values[lane->key] = (struct binding){.is_bound = true, .text = text};
	bool may_hold = selection_may_hold(s->selection, s->values);

	s->values[lane->key].is_bound = false;
	return may_hold;
}

/* Has the lane go on from a text, with its own group or without. */
static void
move_to(struct lane *lane, const char *text, bool with_group)
{
	struct buf *bound = lane->is_backwards ? &lane->before : &lane->from;

	buf_clear(bound);
	buf_add_text(bound, lane->prefix);
	partition_add_sort_text(bound, text ? text : "");
	buf_add_char(bound, SORT_KEY_END + (with_group == lane->is_backwards));
}

/* Moves past a value that is ruled out, and past all that are bound to be so too. */
static void
leap(struct search *s, struct lane *lane, const char *text)
{
	buf_clear(&s->text);
	move_to(lane, text, false);
	if (!text || lane->key == s->selection->key_count ||
	    !leap_from(&s->selection->keys[lane->key], text, lane->is_backwards, &s->text)) {
		lane->is_read |= !text || lane->key < s->selection->key_count;
	} else if (!text_equal(buf_text(&s->text), text)) {
		move_to(lane, buf_text(&s->text), !lane->is_backwards);
		lane->page_rows = FIRST_PAGE_ROWS;
	}
}

static void
add_group(struct search *s, struct lane *lane, struct key_value value, size_t first, size_t count)
{
	if (may_hold_with(s, lane, value.text))
		VEC_PUSH(&lane->groups, ((struct group){value, first, count}));
}

/* The last group of a full page may go on. It is read again, unless it fills the page. */
static void
end_page(struct search *s, struct lane *lane, struct key_value last, bool fills_page)
{
	if (!fills_page && lane->page_rows < MOST_PAGE_ROWS)
		lane->page_rows *= 2;
	if (!may_hold_with(s, lane, last.text)) {
		leap(s, lane, last.text);
		return;
	}
	if (fills_page)
		add_group(s, lane, last, 0, 0);
	move_to(lane, last.text, !fills_page);
}

static int
read_page(struct search *s, struct lane *lane, size_t depth, struct error *e)
{
	struct sorted_range range = {
	    buf_text(&lane->from), buf_text(&lane->before), lane->is_backwards, lane->page_rows};
	size_t start = lane->names.count;
	int64_t rows = read_range(s, range, &lane->arena, &lane->names, e);

	lane->is_read = rows < range.limit;
	for (size_t first = start, end = start; rows > 0 && first < lane->names.count;
	     first = end) {
		const struct partition_name *names = lane->names.items;
		struct key_value value = names[first].values[depth];

		while (
		    end < lane->names.count && text_same(names[end].values[depth].text, value.text))
			end++;
		if (end < lane->names.count || lane->is_read)
			add_group(s, lane, value, first, end - first);
		else
			end_page(s, lane, value, first == start);
	}
	return rows < 0 ? -1 : 0;
}

/* Reads until the lane has a next group, or none is left. One out of order is read to its end. */
static int
fill_lane(struct search *s, struct lane *lane, size_t depth, struct error *e)
{
	while (lane->next_group == lane->groups.count && !lane->is_read) {
		lane->names.count = lane->groups.count = lane->next_group = 0;
		arena_reset(&lane->arena);
		do {
			if (read_page(s, lane, depth, e) < 0)
				return -1;
		} while (!lane->is_in_order && !lane->is_read);
		if (!lane->is_in_order && lane->groups.count)
			qsort_r(lane->groups.items, lane->groups.count, sizeof *lane->groups.items,
			    order_groups, s->selection);
	}
	return 0;
}

static struct lane *
add_lane(struct search *s, struct level *level, struct key_value first)
{
	const struct selection *selection = s->selection;
	struct lane *lane = VEC_ADD(&level->lanes);
	char form = partition_form(first.text);
	size_t place = selection_place_of(selection, first.key);
	enum key_type type = type_at(selection, place);
	bool is_by_number = type == KEY_NUMBER || type == KEY_UNKNOWN;

	lane->prefix = arena_printf(&level->arena, "%s%c%s=", level->prefix, form, first.key);
	lane->key = s->values[place].is_bound ? selection->key_count : place;
	lane->is_in_order =
	    is_by_number ? form != FORM_ODD_NUMBER : type == KEY_TEXT || form == FORM_TIME;
	lane->is_backwards = selection->is_descending != (is_by_number && form > FORM_NEGATIVE);
	lane->page_rows = level->habit->page_rows;
	buf_add_text(&lane->from, lane->prefix);
	buf_add_text(&lane->before, lane->prefix);
	lane->before.data[lane->before.len - 1]++;
	if (!lane->is_backwards && !may_hold_with(s, lane, first.text))
		leap(s, lane, first.text);
	return lane;
}

/* Seeks the first name of each lane. */
static int
find_lanes(struct search *s, struct level *level, struct error *e)
{
	const char *further = arena_printf(&level->arena, "%s%c", level->prefix, FORM_NULL);
	struct sorted_range range = {.from = level->prefix,
	    .before = arena_printf(&level->arena, "%s\x7f", level->prefix),
	    .limit = 1};
	name_list first = {0};
	int64_t rows;

	while ((rows = read_range(s, range, &level->arena, &first, e)) > 0 && first.items) {
		const struct partition_name *name = &first.items[first.count - 1];

		if (name->count > level->depth) {
			range.from = add_lane(s, level, name->values[level->depth])->before.data;
			continue;
		}
		rows =
		    read_range(s, (struct sorted_range){level->prefix, further, false, INT32_MAX},
			&level->arena, &level->ending, e);
		if (rows < 0)
			break;
		range.from = further;
	}
	VEC_FREE(&first);
	return rows < 0 ? -1 : 0;
}

/* After a group that its page did not hold, larger pages are tried, until that proves a waste. */
static void
resize_pages(struct habit *habit, struct lane *lane)
{
	habit->has_large_groups |= lane->page_rows >= SMALL_GROUP_ROWS;
	lane->page_rows = habit->has_large_groups ? FIRST_PAGE_ROWS : lane->page_rows * 2;
	habit->page_rows = lane->page_rows;
}

static int
search_group(
    struct search *s, struct level *level, struct lane *lane, const char *text, struct error *e)
{
	struct buf prefix = {0};

	buf_add_text(&prefix, lane->prefix);
	partition_add_sort_text(&prefix, text ? text : "");
	buf_add_char(&prefix, SORT_KEY_END);
	s->values[lane->key] = (struct binding){.is_bound = true, .text = text};
	int result = search_level(s, prefix.data, level->depth + 1, e);

	s->values[lane->key].is_bound = false;
	resize_pages(level->habit, lane);
	buf_free(&prefix);
	return result;
}

static int
merge_lanes(struct search *s, struct level *level, struct error *e)
{
	int result = 0;

	while (result == 0) {
		const struct group *group = NULL;
		struct lane *chosen = NULL;

		VEC_EACH(lane, &level->lanes) {
			if (fill_lane(s, lane, level->depth, e) < 0)
				return -1;
			if (lane->next_group == lane->groups.count)
				continue;
			const struct group *next = &lane->groups.items[lane->next_group];

			if (!group || order_groups(next, group, s->selection) < 0) {
				group = next;
				chosen = lane;
			}
		}
		if (!chosen)
			break;
		chosen->next_group++;
		if (group->count)
			result = visit_names(
			    s, level, chosen->names.items + group->first, group->count, e);
		else
			result = search_group(s, level, chosen, group->value.text, e);
	}
	return result;
}

static void
free_level(struct level *level)
{
	VEC_EACH(lane, &level->lanes) {
		buf_free(&lane->from);
		buf_free(&lane->before);
		arena_free(&lane->arena);
		VEC_FREE(&lane->names);
		VEC_FREE(&lane->groups);
	}
	VEC_FREE(&level->lanes);
	VEC_FREE(&level->ending);
	arena_free(&level->arena);
}

static int
count_level(struct search *s, const char *prefix, struct error *e)
{
	int64_t count =
	    store_count_partitions(&s->selection->catalog->store, s->selection->table, prefix, e);

	if (count < 0)
		return -1;
	*s->count += count;
	return 0;
}

static int
search_level(struct search *s, const char *prefix, size_t depth, struct error *e)
{
	bool is_settled = selection_must_hold(s->selection, s->values);
	struct level level = {.prefix = prefix,
	    .depth = depth,
	    .is_settled = is_settled,
	    .habit = &s->habits[depth % SELECTION_MOST_KEYS][is_settled]};
	bool is_descending = s->selection->is_descending;

	if (is_settled && s->count)
		return count_level(s, prefix, e);
	if (level.habit->page_rows == 0)
		level.habit->page_rows =
		    is_settled && s->selection->is_unlimited ? MOST_PAGE_ROWS : FIRST_PAGE_ROWS;
	int result = find_lanes(s, &level, e);

	if (result == 0 && !is_descending)
		result = visit_names(s, &level, level.ending.items, level.ending.count, e);
	if (result == 0)
		result = merge_lanes(s, &level, e);
	if (result == 0 && is_descending)
		result = visit_names(s, &level, level.ending.items, level.ending.count, e);
	free_level(&level);
	return result;
}

static int
search_all(struct search *s, struct error *e)
{
	int result = search_level(s, "", 0, e);

	buf_free(&s->text);
	return result;
}

int
stored_partitions_visit(
    struct selection *selection, selection_visitor *visit, void *context, struct error *e)
{
	struct search s = {.selection = selection, .visit = visit, .context = context};

	return search_all(&s, e);
}

static int
count_name(void *count, const struct partition_name *name, const char *location, struct error *e)
{
	(void)name;
	(void)location;
	(void)e;
	++*(int64_t *)count;
	return 0;
}

int64_t
stored_partitions_count(struct selection *selection, struct error *e)
{
	int64_t count = 0;
	struct search s = {
	    .selection = selection, .visit = count_name, .context = &count, .count = &count};

	return search_all(&s, e) < 0 ? -1 : count;
}

int
stored_partitions_exist(struct catalog *c, struct entity *table, struct error *e)
{
	struct search s = {.selection = &(struct selection){.catalog = c, .table = table}};
	struct arena arena = {0};
	name_list first = {0};
	int64_t rows =
	    read_range(&s, (struct sorted_range){"", "\x7f", false, 1}, &arena, &first, e);

	VEC_FREE(&first);
	arena_free(&arena);
	return (int)rows;
}

struct part_list {
	struct arena *arena;
	size_t left;
	strings *parts;
};

static int
keep_part(void *context, const struct partition_name *name, const char *location, struct error *e)
{
	struct part_list *list = context;

	(void)location;
	(void)e;
	VEC_PUSH(list->parts, arena_strdup(list->arena, name->part));
	return --list->left == 0;
}

int
stored_partitions_list(
    struct selection *s, struct arena *arena, size_t limit, strings *parts, struct error *e)
{
	struct part_list list = {arena, limit, parts};

	return stored_partitions_visit(s, keep_part, &list, e) < 0 ? -1 : 0;
}
