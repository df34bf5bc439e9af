#include "store/screen.h"

#include "access/redact.h"
#include "store/access.h"
#include "store/sources.h"

/* What the `parse` aspects of a page's jobs and views say of their SQL. */
struct vouchers {
	struct keyset texts;    /* a builder, a hash of SQL that names nothing hidden, a writer */
	struct keyset builders; /* those that have such SQL */
	struct keyset doubted;  /* those that have other SQL */
	struct buf key;
};

static bool
sees(struct rights *rights, struct name name)
{
	return name.root[0] && rights_sight(rights, name) != SIGHT_NONE;
}

/* An edge between two visible things stays when its builder is hidden, without the builder. */
static bool
screen_ends(struct rights *rights, struct stored_fact *stored)
{
	struct fact *fact = &stored->fact;
	struct fact_ends *ends = &stored->ends;

	if (!sees(rights, fact->subject) || (ends->dst && !sees(rights, fact->dst)))
		return false;
	if (!ends->builder || sees(rights, name_of_root(fact->builder)))
		return true;
	bool is_live = ends->builder->flags & ENTITY_LIVES_HIDDEN;

	fact->builder = NULL;
	ends->builder = NULL;
	ends->anchor = ends->dst;
	return is_live;
}

static void
make_text_key(struct vouchers *v, const struct stored_fact *stored, uint64_t hash)
{
	buf_clear(&v->key);
	buf_add(&v->key, &stored->ends.subject->id, sizeof(int64_t));
	buf_add(&v->key, &hash, sizeof hash);
	buf_add_text(&v->key, stored->fact.writer);
}

static void
take_parse(struct vouchers *v, struct rights *rights, const struct stored_fact *stored)
{
	struct arena arena = {0};
	const char *value = stored->fact.value;
	const struct json *parse = json_of(&arena, value);
	const char *sql_hash = json_get_text(parse, "sql_hash");
	bool is_trusted = sql_hash && redact_trusts_parse(rights, parse);

	keyset_add(
	    is_trusted ? &v->builders : &v->doubted, &stored->ends.subject->id, sizeof(int64_t));
	if (is_trusted) {
		make_text_key(v, stored, strtoull(sql_hash, NULL, 16));
		keyset_add(&v->texts, v->key.data, v->key.len);
		make_text_key(v, stored, stored->fact.digest.hash);
		keyset_add(&v->texts, v->key.data, v->key.len);
	}
	arena_free(&arena);
}

static const struct entity *
owner_of_sql(const struct stored_fact *stored)
{
	return stored->ends.dst ? stored->ends.builder : stored->ends.subject;
}

static int
read_vouchers(struct vouchers *v, const struct fact_scan *of, struct error *e)
{
	struct entities all = {.store = of->entities->store, .sees_all = true};
	id_list ids = {0};
	struct fact_scan scan = {.entities = &all,
	    .table = FACT_ASPECTS,
	    .key = FACTS_BY_SUBJECT,
	    .ids = &ids,
	    .label = "parse",
	    .part = "",
	    .with_values = true,
	    .with_past = of->with_past};
	int found;

	VEC_EACH(stored, &of->page)
		if (owner_of_sql(stored) && redact_asks_of_sql(&stored->fact))
			VEC_PUSH(&ids, owner_of_sql(stored)->id);
	id_list_sort(&ids);
	while ((found = fact_scan_next(&scan, e)) > 0)
		VEC_EACH(stored, &scan.page)
			take_parse(v, all.store->rights, stored);
	fact_scan_close(&scan);
	entities_forget(&all);
	VEC_FREE(&ids);
	return found;
}

static bool
is_vouched_for(struct vouchers *v, const struct stored_fact *stored)
{
	const struct entity *owner = owner_of_sql(stored);

	if (!owner || keyset_count(&v->builders) == 0)
		return false;
	if (stored->ends.dst)
		return keyset_find(&v->builders, &owner->id, sizeof owner->id) != KEYSET_NONE &&
		    keyset_find(&v->doubted, &owner->id, sizeof owner->id) == KEYSET_NONE;
	make_text_key(v, stored, stored->fact.digest.hash);
	return keyset_find(&v->texts, v->key.data, v->key.len) != KEYSET_NONE;
}

/* Only then does it matter how a source spells its columns. */
static bool
has_partial_table(const struct fact_scan *scan)
{
	if (!scan->with_values || scan->table != FACT_ASPECTS)
		return false;
	VEC_EACH(stored, &scan->page)
		if (name_is(stored->fact.subject, "tab") &&
		    store_sight(scan->entities->store, stored->fact.subject) == SIGHT_PART)
			return true;
	return false;
}

static void
redact_page(struct fact_scan *scan, struct vouchers *v, struct sources *sources)
{
	struct redaction r = {.rights = scan->entities->store->rights, .arena = &scan->arena};
	size_t kept = 0;

	VEC_EACH(stored, &scan->page) {
		r.folds = sources_fold(sources, stored->fact.subject.root);
		r.shows_sql = is_vouched_for(v, stored);
		if (redact_fact(&r, &stored->fact))
			scan->page.items[kept++] = *stored;
	}
	scan->page.count = kept;
}

int
screen_page(struct fact_scan *scan, struct error *e)
{
	struct store *store = scan->entities->store;
	struct vouchers v = {0};
	struct sources sources = {0};
	size_t kept = 0;

	VEC_EACH(stored, &scan->page)
		if (screen_ends(store->rights, stored))
			scan->page.items[kept++] = *stored;
	scan->page.count = kept;
	int result = read_vouchers(&v, scan, e);

	if (result == 0 && has_partial_table(scan))
		result = sources_read(&sources, store, &(struct registry){0}, e);
	redact_page(scan, &v, &sources);
	sources_free(&sources);
	keyset_free(&v.texts);
	keyset_free(&v.builders);
	keyset_free(&v.doubted);
	buf_free(&v.key);
	return result;
}

int
screen_ids(struct store *s, const id_list *ids, id_list *seen, struct error *e)
{
	struct entities entities = {.store = s};
	id_list unread = {0};

	VEC_EACH(id, ids)
		VEC_PUSH(&unread, *id);
	int result = s->is_screened ? entities_fetch(&entities, &unread, e) : 0;

	VEC_EACH(id, ids) {
		const struct entity *entity = entities_get(&entities, *id);

		if (!s->is_screened || (entity && entity->name[0]))
			VEC_PUSH(seen, *id);
	}
	entities_forget(&entities);
	VEC_FREE(&unread);
	return result;
}
