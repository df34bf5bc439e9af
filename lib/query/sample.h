/*
 * Some entities, or relations, that are asked the same questions. Each answer is read for all of
 * them at once, so nothing takes a query for each row.
 */
#ifndef QUERY_SAMPLE_H
#define QUERY_SAMPLE_H

#include "query/parts.h"
#include "query/path.h"

/* The most that a caller should put in one. */
#define SAMPLE_SIZE 900

struct subject {
	struct entity *entity; /* a part's table; NULL for one that only other names imply */
	struct name name;
	struct json *record; /* a relation has only this */
};

typedef VEC(struct subject) subject_list;

/* Set `catalog`, add the subjects, and leave the rest zero. */
struct sample {
	struct catalog *catalog;
	subject_list subjects;

	struct aspects wholes;
	struct aspects briefs;
	struct parts parts; /* a caller that has filled it for all its subjects sets `has_parts` */
	bool has_parts;
	struct parts *lender; /* or NULL */
	bool has_all_wholes;
	VEC(struct merged {
		const char *label;
		bool is_brief;
		struct json **of; /* by subject */
	})
	merged;
	struct arena arena;
};

/*
 * Returns an array for each subject, with the attribute's values: no nulls and no lists. They last
 * as long as the sample. With `for_tests` their texts may be folded, which is far quicker.
 * NULL with e set.
 */
struct json *sample_values(
    struct sample *s, const struct attribute *attribute, bool for_tests, struct error *e);
/* Reads all aspects, for the next. */
int sample_read_aspects(struct sample *s, struct error *e);
/* The set that holds the subject's aspects. */
struct aspects *sample_aspects(struct sample *s, const struct subject *subject);
/* That aspect of each subject, merged, or with `is_brief` perhaps only its brief. */
struct json **sample_merge(struct sample *s, const char *label, bool is_brief, struct error *e);
/* Takes the parts that all its subjects are among, and gives them back in sample_free. */
void sample_borrow_parts(struct sample *s, struct parts *parts);
/* Leaves it empty, and ready for use. */
void sample_free(struct sample *s);

/* The entities of the subjects whose part has the prefix, or with NULL of those that are whole. */
id_list subjects_ids(const subject_list *subjects, const char *prefix);

static inline struct subject
subject_of(struct entity *entity)
{
	return (struct subject){entity, name_of_root(entity->name), NULL};
}

#endif
