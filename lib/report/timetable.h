/* The runs of every job, under any of its names, up to a time. */
#ifndef REPORT_TIMETABLE_H
#define REPORT_TIMETABLE_H

#include "report/estate.h"

enum outcome {
	OUTCOME_WAITING,
	OUTCOME_RUNNING,
	OUTCOME_DONE,
	OUTCOME_FAILED,
};

struct lap {
	int64_t run;    /* its entity's id: there are too many to keep their names */
	uint32_t place; /* in the order of those names */
	uint32_t job;
	uint32_t name;   /* a hash of the name that it knows the job by */
	uint8_t outcome; /* an enum outcome */
	bool is_scheduled;
	/* In microseconds. */
	int64_t due;     /* when it was scheduled, else when it started, else when it ended */
	int64_t started; /* these two may be 0 */
	int64_t ended;
};

/* The latest comes first. */
struct laps {
	const struct lap *items;
	size_t count;
};

/* All zeroes is ready to be read, with every job. */
struct timetable {
	/* If set, by asset: the tables whose jobs must have their runs. Other jobs may lack some.
	 */
	bool *is_wanted;
	int64_t now;
	VEC(struct lap) all;
	uint32_t *first;   /* by asset, and one more */
	int64_t *earliest; /* by source: when its oldest run was due, or 0 */
};

/* Runs are shown as they stood at `now`. If that is 0, it is the newest time in any run. */
int timetable_read(struct timetable *t, struct estate *s, int64_t now, struct error *e);
void timetable_free(struct timetable *t);

struct laps timetable_laps(const struct timetable *t, uint32_t job);
/*
 * The job's run time in 30 days, at its rate in the last `days`. Where its source's runs do not go
 * back so far, the rate is that of the days that they cover.
 */
double timetable_monthly_seconds(
    const struct timetable *t, const struct estate *s, uint32_t job, long days);
/* A table's share of that, for each job that writes it: a job's outputs share alike. */
double timetable_table_seconds(
    const struct timetable *t, const struct estate *s, uint32_t table, long days);

#endif
