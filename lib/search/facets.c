#include "search/facets.h"

#include "base/text.h"
#include "io/json_write.h"

enum facet {
	FACET_TYPE,
	FACET_SOURCE,
	FACET_DB,
	FACET_OWNER,
	FACET_DOMAIN,
	FACET_DEPARTMENT,
	FACET_TAGS,
	FACETS,
};

struct counts {
	struct keyset values;
	VEC(struct count {
		const char *value;
		int64_t hits;
		const struct hit *last;
	})
	of;
};

static void
count(struct counts *c, const struct hit *hit, const char *value, size_t len)
{
	if (len == 0)
		return;
	uint32_t number = keyset_add(&c->values, value, len);
	struct count *entry = number == c->of.count ? VEC_ADD(&c->of) : &c->of.items[number];

	entry->hits += entry->last != hit;
	entry->last = hit;
}

static void
count_hit(struct counts *counts, const struct hit *hit, struct labels labels, struct buf *scratch)
{
	count(&counts[FACET_TYPE], hit, labels.root, strcspn(labels.root, ":"));
	buf_clear(scratch);
	if (name_add_source(scratch, labels.root))
		count(&counts[FACET_SOURCE], hit, scratch->data, scratch->len);
	const char *dot = strchr(labels.root, '.');

	if (dot && text_starts(labels.root, "tab:")) {
		const char *db = dot + 1;

		buf_clear(scratch);
		text_add_percent_decoded(scratch, db, strcspn(db, "."));
		count(&counts[FACET_DB], hit, scratch->data, scratch->len);
	}
	count(&counts[FACET_OWNER], hit, labels.owner, strlen(labels.owner));
	count(&counts[FACET_DOMAIN], hit, labels.domain, strlen(labels.domain));
	count(&counts[FACET_DEPARTMENT], hit, labels.department, strlen(labels.department));
	for (const char *tag = labels.tags; *tag; tag = next_text(tag))
		count(&counts[FACET_TAGS], hit, tag, strlen(tag));
}

static int
compare_counts(const void *a, const void *b)
{
	const struct count *left = a;
	const struct count *right = b;

	if (left->hits != right->hits)
		return left->hits > right->hits ? -1 : 1;
	return strcmp(left->value, right->value);
}

static void
put_counts(struct buf *out, const char *name, struct counts *c)
{
	for (uint32_t i = 0; i < c->of.count; i++)
		c->of.items[i].value = keyset_key(&c->values, i);
	VEC_SORT(&c->of, compare_counts);
	json_open_object(out, name);
	for (size_t i = 0; i < c->of.count && i < FACET_MOST_VALUES; i++)
		json_put_int(out, c->of.items[i].value, c->of.items[i].hits);
	json_close_object(out);
}

void
facets_put(struct buf *out, const struct cards *cards, const hit_list *hits)
{
	static const char *const names[FACETS] = {
	    "type", "source", "db", "owner", "domain", "department", "tags"};
	struct counts counts[FACETS] = {0};
	struct buf scratch = {0};

	VEC_EACH(hit, hits)
		count_hit(counts, hit, cards_labels(cards, hit->slot), &scratch);
	json_open_object(out, "facets");
	for (size_t i = 0; i < FACETS; i++) {
		put_counts(out, names[i], &counts[i]);
		keyset_free(&counts[i].values);
		VEC_FREE(&counts[i].of);
	}
	json_close_object(out);
	buf_free(&scratch);
}
