/* Reads a sample's aspects. */
#include "query/sample.h"

#include "base/text.h"
#include "query/partitions.h"
#include "store/brief.h"

id_list
subjects_ids(const subject_list *subjects, const char *prefix)
{
	id_list ids = {0};

	VEC_EACH(subject, subjects) {
		const char *part = subject->name.part;

		if (subject->entity && (prefix ? text_starts(part, prefix) : !part[0]))
			VEC_PUSH(&ids, subject->entity->id);
	}
	id_list_sort(&ids);
	return ids;
}

static int
read_parts(struct sample *s, struct error *e)
{
	VEC(struct target) partitions = {0};
	id_list tables = subjects_ids(&s->subjects, NAME_FIELD);
	int result = parts_read(&s->parts, s->catalog, &tables, NAME_FIELD, e);

	VEC_EACH(subject, &s->subjects)
		if (subject->entity && name_is(subject->name, "partition"))
			VEC_PUSH(&partitions, ((struct target){subject->entity, subject->name}));
	if (result == 0 && partitions.count)
		result = partitions_read(&s->parts.aspects, s->catalog, partitions.items,
		    partitions.items + partitions.count, e);
	VEC_FREE(&partitions);
	VEC_FREE(&tables);
	return result;
}

/* `label` may be NULL for all. */
static int
need_parts(struct sample *s, const char *label, struct error *e)
{
	if (!s->has_parts && read_parts(s, e) < 0)
		return -1;
	s->has_parts = true;
	if (!label)
		parts_add_properties(&s->parts);
	else if (text_equal(label, "properties"))
		parts_add_rival_properties(&s->parts);
	return 0;
}

static int
read_wholes(struct sample *s, const char *label, struct error *e)
{
	id_list ids = subjects_ids(&s->subjects, NULL);
	int result = aspects_read(&s->wholes, s->catalog, &ids, NULL, label, e);

	VEC_FREE(&ids);
	return result;
}

int
sample_read_aspects(struct sample *s, struct error *e)
{
	if (!s->has_all_wholes) {
		s->wholes.opinions.count = 0;
		if (read_wholes(s, NULL, e) < 0)
			return -1;
	}
	s->has_all_wholes = true;
	return need_parts(s, NULL, e);
}

struct aspects *
sample_aspects(struct sample *s, const struct subject *subject)
{
	return subject->name.part[0] ? &s->parts.aspects : &s->wholes;
}

struct brief_reader {
	struct sample *sample;
	const char *label;
	id_list too_long;
};

static void
take_brief(void *reader, int64_t id, const char *writer, const char *json)
{
	struct brief_reader *r = reader;
	struct catalog *c = r->sample->catalog;
	struct aspects *briefs = &r->sample->briefs;
	const struct entity *entity = entities_get(&c->entities, id);
	const struct fact fact = {.writer = writer, .subject = name_of_root(entity->name)};

	if (!json)
		VEC_PUSH(&r->too_long, id);
	else
		aspects_add(briefs,
		    (struct opinion){entity, "", r->label, rank_of(c, &fact),
			arena_strdup(&briefs->arena, writer), arena_strdup(&briefs->arena, json), 0,
			NULL});
}

/* Where one is too long, the whole aspect stands beside the briefs, which agree with it. */
static int
read_briefs(struct sample *s, const char *label, struct error *e)
{
	struct brief_reader reader = {.sample = s, .label = label};
	id_list ids = subjects_ids(&s->subjects, NULL);
	int result = briefs_read(&s->catalog->store, label, &ids, take_brief, &reader, e);

	id_list_sort(&reader.too_long);
	if (result == 0)
		result = aspects_read(&s->briefs, s->catalog, &reader.too_long, NULL, label, e);
	VEC_FREE(&reader.too_long);
	VEC_FREE(&ids);
	return result;
}

struct json **
sample_merge(struct sample *s, const char *label, bool is_brief, struct error *e)
{
	VEC_EACH(merged, &s->merged)
		if (text_equal(merged->label, label) && (is_brief || !merged->is_brief))
			return merged->of;
	if (need_parts(s, label, e) < 0 || (is_brief && read_briefs(s, label, e) < 0) ||
	    (!is_brief && !s->has_all_wholes && read_wholes(s, label, e) < 0))
		return NULL;
	struct json **of = arena_alloc(&s->arena, (s->subjects.count + 1) * sizeof(struct json *));

	for (size_t i = 0; i < s->subjects.count; i++) {
		const struct subject *subject = &s->subjects.items[i];
		const char *part = subject->name.part;

		of[i] =
		    aspects_merge(is_brief && !part[0] ? &s->briefs : sample_aspects(s, subject),
			subject->entity, part, label);
		if (!of[i] && part[0] && subject->entity && text_equal(label, "properties"))
			of[i] = parts_implied(&s->parts, &s->arena, subject->entity, part);
	}
	VEC_PUSH(&s->merged, ((struct merged){label, is_brief, of}));
	return of;
}

void
sample_borrow_parts(struct sample *s, struct parts *parts)
{
	s->parts = *parts;
	s->has_parts = true;
	s->lender = parts;
}

void
sample_free(struct sample *s)
{
	VEC_FREE(&s->subjects);
	aspects_free(&s->wholes);
	aspects_free(&s->briefs);
	if (s->lender)
		*s->lender = s->parts;
	else
		parts_free(&s->parts);
	VEC_FREE(&s->merged);
	arena_free(&s->arena);
	*s = (struct sample){.catalog = s->catalog};
}
