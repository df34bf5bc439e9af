#include "source/csv/layout.h"

#include "base/text.h"

/* A slip is an error, since the rows without that column would replace those with it. */
static int
note_unknown(struct layout *l, struct arena *arena, const struct sheet *sheet, size_t column,
    const struct headings *headings, struct error *e)
{
	const char *header = sheet->headers.items[column];
	bool is_slip;
	const char *nearest = headings_nearest(headings, sheet->keys.items[column], &is_slip);

	error_fill(e, E_INPUT, "unknown header \"%.60s\"%s", header,
	    nearest ? arena_printf(arena, " (the nearest is \"%s\")", nearest) : "");
	error_add_hint(e, "rename it, or leave it out with --ignore-column");
	sheet_fail(sheet, e);
	if (is_slip)
		return -1;
	l->columns[column].complaint = arena_printf(arena, "%s; %s", e->message, e->hint);
	return 0;
}

static bool
mean_the_same(const struct heading *a, const struct heading *b)
{
	if (a->role == ROLE_IGNORED || b->role == ROLE_IGNORED)
		return false;
	if (a->role == ROLE_FIELD || b->role == ROLE_FIELD)
		return text_same(a->aspect, b->aspect) && text_same(a->field, b->field) &&
		    text_same(a->about, b->about);
	return a->role == b->role && text_same(a->names, b->names);
}

static void
settle_titles(struct layout *l, const struct headings *headings)
{
	for (size_t i = 0; i < l->count; i++) {
		struct heading *title = &l->columns[i].heading;

		for (size_t j = 0; title->is_title && j < l->count; j++) {
			const struct heading *other = &l->columns[j].heading;
			const char *about = title->about;

			if (other->is_title || !text_same(other->field, "description") ||
			    (other->about && about && !text_equal(other->about, about)))
				continue;
			*title = *headings_of_field(headings, "business.aliases");
			title->about = about;
		}
	}
}

static int
check_repeats(const struct layout *l, struct error *e)
{
	for (size_t i = 0; i < l->count; i++) {
		const struct layout_column *column = &l->columns[i];

		for (size_t j = 0; column->heading.role != ROLE_IGNORED && j < i; j++) {
			if (!mean_the_same(&l->columns[j].heading, &column->heading))
				continue;
			error_fill(e, E_INPUT,
			    "the headers \"%.60s\" and \"%.60s\" (columns %zu and %zu) mean the same",
			    l->columns[j].header, column->header, j + 1, i + 1);
			return error_hint(e, "remove one, or leave it out with --ignore-column");
		}
	}
	return 0;
}

bool
layout_names_asset(const struct layout *l, size_t column)
{
	enum role role = l->columns[column].heading.role;

	return role == ROLE_URN || role == ROLE_DB || role == ROLE_TABLE || role == ROLE_COLUMN;
}

bool
layout_names_type(const struct layout *l, const char *type)
{
	for (size_t i = 0; i < l->count; i++)
		if (text_same(l->columns[i].heading.names, type))
			return true;
	return false;
}

/* Terms are just a list, unless the sheet also describes them. */
static void
settle_terms(struct layout *l)
{
	bool are_described = false;

	for (size_t i = 0; i < l->count; i++)
		are_described |= text_same(l->columns[i].heading.about, "term");
	for (size_t i = 0; are_described && i < l->count; i++)
		if (text_same(l->columns[i].heading.names, "term"))
			l->columns[i].heading.role = ROLE_ENTITY;
}

/* How surely a column names what its row is about, if no column to its left does. */
static int
claim_of(const struct layout *l, size_t column)
{
	const struct heading *heading = &l->columns[column].heading;

	/* A database only places the names, in a sheet that has them. */
	if (heading->role == ROLE_DB && l->of[ROLE_NAME] != NO_COLUMN &&
	    l->of[ROLE_TABLE] == NO_COLUMN)
		return 0;
	if (layout_names_asset(l, column) || heading->role == ROLE_ENTITY)
		return 5;
	if (heading->role == ROLE_NAME)
		return l->of[ROLE_URN] == NO_COLUMN ? 5 : 0;
	if (heading->role == ROLE_DOMAIN)
		return 3;
	if (text_same(heading->names, "term"))
		return 5;
	return heading->names ? 1 + text_equal(heading->names, "group") : 0;
}

static int
choose_subject(struct layout *l, struct error *e)
{
	int best = 0;

	for (size_t i = 0; i < l->count; i++) {
		if (claim_of(l, i) <= best)
			continue;
		best = claim_of(l, i);
		l->subject = i;
	}
	if (best)
		return 0;
	error_fill(e, E_INPUT, "no header says what the rows are about");
	return error_hint(e, "add one such as urn, table, job, metric, term or domain");
}

static void
index_roles(struct layout *l)
{
	for (size_t role = 0; role < ROLES; role++)
		l->of[role] = NO_COLUMN;
	for (size_t i = l->count; i--;)
		l->of[l->columns[i].heading.role] = i;
}

/* Beside a URN, its type and name say nothing new. Elsewhere they may have been meant to. */
static void
warn_of_unused(const struct layout *l)
{
	static const enum role roles[] = {ROLE_NAME, ROLE_TYPE};
	enum role subject = l->columns[l->subject].heading.role;

	if (subject == ROLE_NAME || subject == ROLE_DOMAIN || l->of[ROLE_URN] != NO_COLUMN)
		return;
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (l->of[roles[i]] != NO_COLUMN)
			notice(
			    "warning: %s: column \"%.60s\" is left out, since \"%.60s\" names the rows",
			    l->file, l->columns[l->of[roles[i]]].header,
			    l->columns[l->subject].header);
}

static void
warn_of_left_out(const struct layout *l)
{
	for (size_t i = 0; i < l->count; i++)
		if (l->columns[i].heading.is_foreign)
			notice("%s: column \"%.60s\" is left out: sheets don't set that", l->file,
			    l->columns[i].header);
}

static bool
names_second_entity(const struct layout *l)
{
	for (size_t i = 0; i < l->count; i++)
		if (l->columns[i].heading.role == ROLE_ENTITY && i != l->subject)
			return true;
	return l->columns[l->subject].heading.role == ROLE_ENTITY &&
	    (l->of[ROLE_TABLE] != NO_COLUMN || l->of[ROLE_URN] != NO_COLUMN);
}

/* With a job and a table in each row, either may be meant by a plain "owner". */
static void
warn_of_owner(const struct layout *l)
{
	for (size_t i = 0; names_second_entity(l) && i < l->count; i++) {
		const struct layout_column *column = &l->columns[i];

		if (column->heading.about || !text_same(column->heading.aspect, "business") ||
		    !text_same(column->heading.field, "owner"))
			continue;
		notice("%s: column \"%.60s\" is taken to be about \"%.60s\", the leftmost that "
		       "names something; a header such as \"table owner\" says which",
		    l->file, column->header, l->columns[l->subject].header);
	}
}

int
layout_read(struct layout *l, struct arena *arena, const struct sheet *sheet,
    const struct headings *headings, const strings *ignored, struct error *e)
{
	l->file = arena_strdup(arena, sheet->name);
	l->count = sheet->headers.count;
	l->columns = arena_alloc(arena, l->count * sizeof *l->columns);
	for (size_t i = 0; i < l->count; i++) {
		const struct heading *heading = headings_find(headings, sheet->keys.items[i]);

		l->columns[i].header = arena_strdup(arena, sheet->headers.items[i]);
		if (!l->columns[i].header[0] || strings_contain(ignored, sheet->keys.items[i]))
			continue;
		if (heading)
			l->columns[i].heading = *heading;
		else if (note_unknown(l, arena, sheet, i, headings, e) < 0)
			return -1;
	}
	settle_titles(l, headings);
	settle_terms(l);
	index_roles(l);
	if (check_repeats(l, e) < 0 || choose_subject(l, e) < 0)
		return sheet_fail(sheet, e);
	warn_of_unused(l);
	warn_of_left_out(l);
	warn_of_owner(l);
	return 0;
}
