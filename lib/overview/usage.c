/* Who queries the subject, and how much. */
#include "query/usage.h"

#include "overview/gather.h"

enum {
	RECENT_DAYS = 30,
};

struct ranked {
	const char *name;
	double heat;
};

static int
compare_ranked(const void *a, const void *b)
{
	const struct ranked *left = a;
	const struct ranked *right = b;

	if (left->heat != right->heat)
		return left->heat > right->heat ? -1 : 1;
	return strcmp(left->name, right->name);
}

static void
put_ranking(struct gather *g, const char *key, const struct heats *heats)
{
	struct json *list = gather_member(g, gather_section(g, "usage"), key, JSON_ARRAY);
	VEC(struct ranked) ranking = {0};

	for (uint32_t i = 0; i < heats->of.count; i++)
		if (keyset_key(&heats->names, i)[0])
			*VEC_ADD(&ranking) =
			    (struct ranked){keyset_key(&heats->names, i), heats->of.items[i]};
	VEC_SORT(&ranking, compare_ranked);
	VEC_EACH(ranked, &ranking) {
		struct json *item = gather_item(g, list, (struct name){0}, NULL);

		gather_put_text(g, item, "name", ranked->name);
		gather_put_number(g, item, "heat", ranked->heat);
	}
	VEC_FREE(&ranking);
}

static void
put_days(struct gather *g, struct json *section, const struct usage *u)
{
	struct json *daily = json_new(g->arena, JSON_ARRAY);
	int64_t queries = 0;

	for (int age = RECENT_DAYS - 1; age >= 0; age--) {
		queries += u->daily[age];
		json_append(daily, NULL, json_new_int(g->arena, u->daily[age]));
	}
	json_append(section, "queries_30d", json_new_int(g->arena, queries));
	if (u->last_used != USAGE_NO_DAY)
		gather_put_text(g, section, "last_used", usage_day_format(u->last_used).text);
	json_append(section, "daily", daily);
}

static void
put_usage(struct gather *g, const struct usage *u, struct opinion_range logs)
{
	struct json *section = gather_section(g, "usage");

	gather_put_number(g, section, "heat", u->heat);
	buf_clear(&g->text);
	for (const struct opinion *log = logs.first; log != logs.end; log++)
		buf_printf(&g->text, "%s%s", g->text.len ? ", " : "", log->writer);
	gather_put(
	    g, section, "heat", (struct known){json_remove(section, "heat"), buf_text(&g->text)});
	gather_put_text(g, section, "as_of", usage_day_format(u->day).text);
	put_ranking(g, "departments", &u->departments);
	if (u->column)
		return;
	put_days(g, section, u);
	put_ranking(g, "users", &u->users);
	put_ranking(g, "columns", &u->columns);
}

int
gather_usage(struct gather *g, struct error *e)
{
	struct opinion_range logs = aspects_find(&g->sheaf->parts.aspects, g->entity, "", "usage");
	struct usage u = {0};

	if (name_is(g->name, "field") && !strchr(g->name.part, '.'))
		u.column = json_get_text(gather_section(g, "basics"), "name");
	if (logs.first == logs.end || (g->name.part[0] && !u.column))
		return 0;
	if (g->sheaf->usage_day == USAGE_NO_DAY &&
	    usage_newest_day(g->catalog, &g->sheaf->usage_day, e) < 0)
		return -1;
	u.day = g->sheaf->usage_day;
	usage_read(&u, logs);
	put_usage(g, &u, logs);
	usage_free(&u);
	return 0;
}
