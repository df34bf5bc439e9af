#include "source/querylog/log.h"

uint32_t
log_table(struct log *log, const struct entity *entity)
{
	uint32_t number = keyset_add(&log->table_ids, &entity->id, sizeof entity->id);

	if (number == log->tables.count)
		VEC_ADD(&log->tables)->entity = entity;
	return number;
}

int
log_look_up(struct log *log, const char *root, const struct entity **entity, struct error *e)
{
	struct keyset names = {0};
	struct name_use use = {0};

	keyset_add_text(&names, root);
	int result = entities_look_up(&log->catalog.entities, &names, &use, e);

	*entity = use.holder ? use.holder : use.former;
	keyset_free(&names);
	return result;
}
