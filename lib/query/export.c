#include "query/export.h"

#include "access/grant_record.h"
#include "io/json_write.h"
#include "io/sorter.h"
#include "model/batch.h"
#include "model/record.h"
#include "store/access.h"
#include "store/coverage.h"

enum {
	/* More than a platform's tables and jobs, which come again and again. Runs come once. */
	MOST_KEPT_ENTITIES = 400000,
};

struct exporter {
	struct catalog *catalog;
	bool with_dormant;
	struct sorter sorter;
	struct coverage coverage;
	VEC(bool) is_named;    /* by a fact of the export, for each entity's number */
	struct keyset singles; /* the ids of the entities that have got a scope of their own */
};

/* A targeted pull or a deletion covers single entities, and leaves no stored scope. */
static int
add_single_scope(struct exporter *x, const struct entity *entity, struct error *e)
{
	if (!entity)
		return 0;
	while (x->is_named.count <= entity->number)
		VEC_PUSH(&x->is_named, false);
	if (x->is_named.items[entity->number])
		return 0;
	x->is_named.items[entity->number] = true;
	if (!(entity->flags & ENTITY_COVERED) || coverage_has(&x->coverage, entity->name) ||
	    store_sight(&x->catalog->store, name_of_root(entity->name)) != SIGHT_WHOLE ||
	    !keyset_insert(&x->singles, &entity->id, sizeof entity->id))
		return 0;
	coverage_put_one(&x->sorter.line, entity->name);
	return sorter_add(&x->sorter, e);
}

static int
add_page(struct exporter *x, const struct fact_scan *scan, struct error *e)
{
	VEC_EACH(stored, &scan->page) {
		fact_open_record(&x->sorter.line, &stored->fact);
		json_close_object(&x->sorter.line);
		if (sorter_add(&x->sorter, e) < 0 ||
		    add_single_scope(x, stored->ends.subject, e) < 0 ||
		    add_single_scope(x, stored->ends.dst, e) < 0 ||
		    add_single_scope(x, stored->ends.builder, e) < 0)
			return -1;
	}
	if (x->catalog->entities.all.count > MOST_KEPT_ENTITIES) {
		catalog_forget(x->catalog);
		x->is_named.count = 0;
	}
	return 0;
}

static int
add_facts(struct exporter *x, enum fact_table table, struct error *e)
{
	struct fact_scan scan = {
	    .entities = &x->catalog->entities, .table = table, .with_values = true};
	int found;

	do
		found = x->with_dormant ? fact_scan_next(&scan, e)
					: catalog_scan_next(x->catalog, &scan, e);
	while (found > 0 && (found = add_page(x, &scan, e)) == 0);
	fact_scan_close(&scan);
	return found;
}

static int
add_scopes(struct exporter *x, struct error *e)
{
	int result = coverage_read(&x->coverage, &x->catalog->store, e);

	for (size_t i = 0; result == 0 && i < x->coverage.all.count; i++) {
		buf_add_text(&x->sorter.line, x->coverage.all.items[i]->record);
		result = sorter_add(&x->sorter, e);
	}
	return result;
}

/* Only an administrator's export is a backup. */
static int
add_grants(struct exporter *x, struct error *e)
{
	struct store *store = &x->catalog->store;
	struct grants grants = {0};
	struct keyset writers = {0};
	int result = store->rights ? 0 : store_read_grants(store, &grants, e);

	VEC_EACH(grant, &grants.all) {
		if (result < 0 || !keyset_insert(&writers, grant->writer, strlen(grant->writer)))
			continue;
		grant_record_put(&x->sorter.line, &grants, grant->writer);
		result = sorter_add(&x->sorter, e);
	}
	keyset_free(&writers);
	grants_free(&grants);
	return result;
}

static int
write_sorted(struct exporter *x, struct output *out, struct error *e)
{
	struct batch_writer batch = {.out = out};

	if (sorter_open(&x->sorter, e) < 0 || add_scopes(x, e) < 0 ||
	    add_facts(x, FACT_ASPECTS, e) < 0 || add_facts(x, FACT_RELATIONS, e) < 0 ||
	    add_grants(x, e) < 0)
		return -1;
	/* With facts missing, its scopes would delete them wherever it is loaded. */
	if (store_check_spared(&x->catalog->store, e) < 0)
		return -1;
	struct buf *begin = output_open_record(out, "begin");

	json_put_int(begin, "format", RECORD_FORMAT);
	json_put_text(begin, "mode", "export");
	output_close_record(out);
	batch.count = sorter_drain(&x->sorter, out, e);
	if (batch.count < 0)
		return -1;
	batch_end(&batch, NULL);
	return 0;
}

int
export_records(struct catalog *c, bool with_dormant, struct output *out, struct error *e)
{
	struct exporter x = {.catalog = c, .with_dormant = with_dormant};
	int result = write_sorted(&x, out, e);

	sorter_close(&x.sorter);
	coverage_free(&x.coverage);
	VEC_FREE(&x.is_named);
	keyset_free(&x.singles);
	return result;
}
