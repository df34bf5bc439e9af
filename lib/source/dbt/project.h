/* A dbt project: its nodes and their names, and what the files that write them share. */
#ifndef SOURCE_DBT_PROJECT_H
#define SOURCE_DBT_PROJECT_H

#include "lineage/naming.h"
#include "source/dbt/artifacts.h"
#include "source/declared.h"
#include "source/resolver.h"

enum dbt_role {
	DBT_OTHER, /* it has no place here */
	DBT_BUILT, /* a model, a seed or a snapshot */
	DBT_SOURCE,
	DBT_TEST,
	DBT_REPORT, /* an exposure or a saved query */
	DBT_METRIC,
	DBT_SEMANTIC,
};

struct dbt_node {
	const char *id;
	const char *type; /* its resource_type */
	enum dbt_role role;
	const struct json *value;
	const struct json *listing; /* in the catalog, or NULL */
	const struct json *result;  /* of an invocation that ran it, or NULL */
	struct name own;            /* its job, check and so on; no root for a source */
	struct name table;          /* no root unless it is a relation */
	const char *database;       /* this and the next as the warehouse spells them */
	const char *schema;
	bool is_left_out; /* by the patterns, or for want of a name */

	/* The nodes that are one relation form a list, which the one that builds it leads. */
	struct dbt_node *lead;
	struct dbt_node *twin;
	struct json *columns; /* of the lead: the `schema` aspect's, or NULL */
	uint32_t visit;
};

typedef VEC(struct dbt_node *) dbt_nodes;

enum dbt_casing {
	DBT_FOLDS,
	DBT_FOLDS_UNQUOTED,
	DBT_KEEPS,
};

struct dbt_project {
	const struct pull_request *request;
	struct batch_writer *out;
	struct artifact artifacts[ARTIFACT_KINDS];
	const char *adapter;
	const char *dialect;
	enum dbt_casing casing;
	struct naming_rules rules; /* its default catalog is the database with the most models */

	struct keyset ids;
	dbt_nodes nodes; /* by the id's number */
	uint32_t visit;

	struct keyset stored_keys;
	VEC(struct json *) stored; /* see dbt_stored */

	bool is_partial; /* a file or a node could not be read, so absence means nothing */
	int64_t uncompiled;
	int64_t absent_columns;
	struct resolver resolver;
	struct declared edges;
	struct arena arena;
};

/* project.c */
/* Lists and names the nodes, and joins the catalog to them. */
void dbt_survey(struct dbt_project *p);
struct dbt_node *dbt_find(const struct dbt_project *p, const char *id);
/* Appends what a node depends on. With `to_tables`, an ephemeral model gives its own in its place.
 */
void dbt_parents(
    struct dbt_project *p, const struct dbt_node *node, bool to_tables, dbt_nodes *into);
/* A name as the warehouse has it: without quotes, and in the adapter's letter case. */
const char *dbt_spell(struct dbt_project *p, const char *name, bool is_quoted);
/* The field of a node's table. It has no root if the table is known to lack the column. */
struct name dbt_field(struct dbt_project *p, const struct dbt_node *node, const char *column);

/* stored.c */
/* Reads what earlier pulls have stored of the aspects that an invocation may leave out. */
int dbt_read_stored(struct dbt_project *p, struct error *e);
struct json *dbt_stored(struct dbt_project *p, struct name name, const char *aspect);

/* describe.c */
/* Opens `properties`, with what all nodes have. */
struct buf *dbt_open_properties(
    struct dbt_project *p, const struct dbt_node *node, const char *kind);
/* Writes the owner and tags of a node and its twins, if they have any. */
void dbt_put_business(struct dbt_project *p, const struct dbt_node *node, struct name name);
void dbt_put_column_docs(struct dbt_project *p, const struct dbt_node *lead);
/* Writes an aspect that is given as a tree, unless that is NULL. */
void dbt_put_aspect(
    struct dbt_project *p, struct name name, const char *aspect, const struct json *value);

/* tables.c */
/* Sets the `columns` of a lead. */
void dbt_list_columns(struct dbt_project *p, struct dbt_node *lead);
void dbt_put_table(struct dbt_project *p, const struct dbt_node *lead);
void dbt_put_job(struct dbt_project *p, const struct dbt_node *node);

/* results.c */
/* Gives each node its result. */
void dbt_join_results(struct dbt_project *p);
void dbt_put_run(struct dbt_project *p, const struct dbt_node *node);
void dbt_put_check(struct dbt_project *p, const struct dbt_node *node);

/* semantics.c */
void dbt_put_report(struct dbt_project *p, const struct dbt_node *node);
void dbt_put_semantic(struct dbt_project *p, const struct dbt_node *node);
void dbt_put_metric(struct dbt_project *p, const struct dbt_node *node);

#endif
