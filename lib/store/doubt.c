#include "store/doubt.h"

#include "store/driver.h"

enum {
	/* The server needs a moment to see that the old connection is gone. */
	LEAST_WAIT = 10,
};

static bool
reconnect(struct store *s)
{
	struct db *broken = s->db;
	struct error ignored;
	bool is_connected = s->driver->reconnect(s, &ignored) > 0;

	db_close(is_connected ? broken : s->db);
	if (!is_connected)
		s->db = broken;
	return is_connected;
}

/* The last statement may still be on its way, until the old connection has given up the lock. */
static bool
outwait_old_connection(struct store *s)
{
	struct error ignored;
	long wait = s->wait;

	s->wait = wait > LEAST_WAIT ? wait : LEAST_WAIT;
	bool is_gone = s->driver->lock(s, &ignored) == 0;

	s->wait = wait;
	return is_gone;
}

/* Returns 1, 0, or -1 if there is no telling. Another load may have taken the revision's number. */
static int
was_published(struct store *s, int64_t loaded)
{
	struct error ignored;
	int64_t found;

	if (!reconnect(s))
		return -1;
	bool is_final = outwait_old_connection(s);

	if (db_query_int(s->db, &found, &ignored,
		"SELECT loaded FROM mp_load, mp_meta WHERE rev_from = %jd AND revision >= rev_from",
		s->revision) < 0)
		return -1;
	return found || is_final ? found == loaded : -1;
}

int
doubt_settle(struct store *s, int64_t loaded, struct error *e)
{
	if (!s->driver->reconnect || e->status != E_TRY_AGAIN)
		return -1;
	int published = was_published(s, loaded);

	if (published > 0)
		return 0;
	if (published < 0)
		error_add_hint(e,
		    "load %jd may have been published, whole: meta-admin log will tell,"
		    " and a batch with an id is never loaded twice",
		    s->revision);
	return -1;
}
