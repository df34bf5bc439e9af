#include "source/connector.h"

#include "base/text.h"
#include "model/scope.h"
#include "source/airflow/airflow.h"
#include "source/clickhouse/clickhouse.h"
#include "source/csv/csv.h"
#include "source/database/mysql.h"
#include "source/database/postgres.h"
#include "source/datahub/datahub.h"
#include "source/datax/datax.h"
#include "source/dbt/dbt.h"
#include "source/dolphin/dolphin.h"
#include "source/hive_lineage.h"
#include "source/hms/hms.h"
#include "source/kafka/topics.h"
#include "source/lake/lake.h"
#include "source/openlineage/openlineage.h"
#include "source/protocol/protocol.h"
#include "source/querylog/querylog.h"
#include "source/sql/scripts.h"
#include "source/superset/superset.h"

const struct connector *const connectors[] = {
    &hms_connector,
    &mysql_connector,
    &postgres_connector,
    &clickhouse_connector,
    &scripts_connector,
    &http_connector,
    &exec_connector,
    &topics_connector,
    &openlineage_connector,
    &hive_lineage_connector,
    &csv_connector,
    &querylog_connector,
    &datax_connector,
    &dolphin_connector,
    &airflow_connector,
    &superset_connector,
    &dbt_connector,
    &datahub_connector,
    &lake_connector,
    NULL,
};

const struct connector *
connector_find(const char *kind, struct error *e)
{
	struct buf known = {0};

	for (size_t i = 0; connectors[i]; i++)
		if (text_equal(connectors[i]->kind, kind))
			return connectors[i];
	for (size_t i = 0; connectors[i]; i++)
		buf_printf(&known, "%s%s", i ? ", " : "", connectors[i]->kind);
	error_fill(e, E_USAGE, "no connector pulls the kind \"%s\"", kind);
	error_add_hint(e, "the kinds are: %s", buf_text(&known));
	buf_free(&known);
	return NULL;
}

const char *
pull_mode_name(enum pull_mode mode)
{
	switch (mode) {
	case PULL_INCREMENTAL:
		return "incremental";
	case PULL_BACKFILL:
		return "backfill";
	case PULL_TARGETED:
		return "targeted";
	default:
		return "full";
	}
}

bool
connector_offers(const struct connector *connector, enum pull_mode mode)
{
	if (connector->modes & mode)
		return true;
	notice("the kind \"%s\" has no %s pull: it pulls in full", connector->kind,
	    pull_mode_name(mode));
	return false;
}

void
connector_put_scope(struct batch_writer *out, const struct pull_request *request,
    const char *const *covers, const char *const *types)
{
	connector_put_entity_scope(out, request, request->source_name.root, covers, types);
}

void
connector_put_entity_scope(struct batch_writer *out, const struct pull_request *request,
    const char *root, const char *const *covers, const char *const *types)
{
	struct scope scope = {.writer = request->source,
	    .under = name_of_root(root),
	    .patterns = request->patterns,
	    .deletes = true};
	struct buf line = {0};

	for (; *covers; covers++)
		VEC_PUSH(&scope.covers, *covers);
	for (; *types; types++)
		VEC_PUSH(&scope.types, *types);
	scope_put(&line, &scope);
	batch_put_line(out, buf_text(&line));
	buf_free(&line);
	VEC_FREE(&scope.covers);
	VEC_FREE(&scope.types);
}
