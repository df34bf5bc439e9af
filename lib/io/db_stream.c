#include "io/db_stream.h"

void
db_stream_open(struct db_stream *s, struct db *db, size_t width)
{
	s->base.db = db;
	s->base.width = width;
	s->base.names = arena_alloc(&s->arena, width * sizeof *s->base.names);
	s->base.cells = arena_alloc(&s->arena, width * sizeof *s->base.cells);
}

int
db_stream_spool(struct db_stream *s, db_stream_fetch *fetch, struct error *e)
{
	size_t width = s->base.width;
	struct cell *current = s->base.cells;
	struct cell *cells = arena_alloc(&s->arena, width * sizeof *cells);
	int found;

	for (size_t i = 0; i < width; i++)
		if (current[i].text)
			current[i].text = arena_copy(&s->arena, current[i].text, current[i].len);
	do
		found = fetch(s, cells, e);
	while (found > 0 && (found = spool_write(&s->rest, cells, width, e)) == 0);
	if (found < 0) {
		s->failure = arena_alloc(&s->arena, sizeof *s->failure);
		*s->failure = *e;
	}
	s->reader = spool_reader(&s->rest, 0, spool_position(&s->rest));
	return found;
}

int
db_stream_next(struct db_stream *s, struct error *e)
{
	if (!s->failure)
		return spool_read(&s->reader, s->base.cells, s->base.width, e);
	*e = *s->failure;
	return -1;
}

void
db_stream_close(struct db_stream *s)
{
	spool_reader_free(&s->reader);
	spool_free(&s->rest);
	arena_free(&s->arena);
}
