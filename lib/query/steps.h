/* Where a step leads from each of many subjects, found in a few queries. */
#ifndef QUERY_STEPS_H
#define QUERY_STEPS_H

#include "query/sample.h"

/* All zeroes is empty. */
struct links {
	/* In the order of their roots, and then fields as a schema has them. Each comes once. */
	subject_list ends;
	/* From the index of a subject to that of an end, in that order. Each comes once. */
	VEC(struct link {
		uint32_t from;
		uint32_t to;
	})
	all;
	struct parts fields; /* after STEP_FIELDS: those that the ends are among */

	struct keyset seen;
	struct buf key;
	struct arena arena;
};

/* Fills empty links. A subject that is all zeroes is passed over. */
int links_follow(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e);
/* The same for several steps in a row, or for none. */
int links_follow_all(struct links *links, struct catalog *c, const struct step *steps, size_t count,
    const subject_list *from, struct error *e);
void links_free(struct links *links);

/* One end of a stored relation. */
enum side {
	SIDE_SRC,
	SIDE_DST,
	SIDE_BUILDER,
};

/* A way in which a step crosses stored relations. */
struct crossing {
	const char *type;
	enum side from;
	enum side to;
};

#define STEP_MOST_CROSSINGS 2

/* Returns how many there are. */
size_t step_crossings(const struct step *step, struct crossing crossings[STEP_MOST_CROSSINGS]);

void links_add(struct links *links, size_t from, struct subject end);
/* Spells a subject as a key. */
void subject_key(struct buf *key, struct name name);
int links_cross(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e);
int links_ascend(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e);
int links_descend(struct links *links, struct catalog *c, const struct step *step,
    const subject_list *from, struct error *e);

/* Whether the step gives, or reads, all the names of a job that `same_as` joins. */
bool step_leads_to_jobs(const struct step *step);
bool step_starts_at_jobs(const struct step *step);

typedef VEC(uint32_t) owner_list;

/* Appends the jobs' other names, and gives each subject the index of the one that it stands for. */
int subjects_add_twins(
    subject_list *subjects, struct catalog *c, owner_list *owners, struct error *e);
/* Links to each other name of a job too; the second leaves just the name that readers show. */
int links_add_twins(struct links *links, struct catalog *c, struct error *e);
int links_keep_leaders(struct links *links, struct catalog *c, struct error *e);

/* The subjects by name, some of which may come twice. All zeroes is empty. */
struct starts {
	struct keyset names;
	VEC(uint32_t) last;     /* by name: a subject's index */
	VEC(uint32_t) previous; /* by subject: another of the same name, or KEYSET_NONE */
	struct buf key;
};

void starts_fill(struct starts *s, const subject_list *from);
/* Links each subject of that name, if any, to the end. */
void starts_link(struct starts *s, struct name name, struct links *links, struct subject end);
void starts_free(struct starts *s);

#endif
