/*
 * Runs random statements, by random accounts, here and on MariaDB. Each must succeed on both or on
 * neither, and each account must then be allowed the same on each column.
 */
#include <unistd.h>

#include "access/command.h"
#include "io/db_mysql.h"
#include "samples.h"

enum {
	USERS = 3,
	ROLES = 3,
	STEPS = 400,
	STEPS_PER_SURVEY = 20,
	ROOT = -1,
};

/* The same words, as meta-grant and as the server take them. */
struct pair {
	const char *ours;
	const char *theirs;
};

struct trial {
	uint64_t seed;
	const char *port;
	const char *prefix; /* of this trial's databases, accounts and roles */
	const char *top;    /* what stands for the server's *.* */
	bool with_public;
	struct db *root;
	struct grants grants;
	int outcomes[2][2]; /* by whether root ran it, and whether it succeeded */
	int answers[2];     /* denied and allowed */
};

static struct arena arena;
static struct error e;

#define TEXT(...) arena_printf(&arena, __VA_ARGS__)

static bool
server_takes(struct db *db, const char *sql)
{
	struct statement statement = {0};

	buf_add_text(&statement.sql, sql);
	int result = db_exec_statement(db, &statement, &e);

	statement_free(&statement);
	return result == 0;
}

static void
as_root(struct trial *t, const char *sql)
{
	if (!CHECK(server_takes(t->root, sql)))
		printf("# %s: %s\n", sql, e.message);
}

/* A session keeps some of its rights, so each use makes a new one. */
static struct db *
log_in(const struct trial *t, int user)
{
	const struct db_url url = {.user = user == ROOT ? "root" : TEXT("%su%d", t->prefix, user),
	    .password = user == ROOT ? NULL : "secret",
	    .host = "127.0.0.1",
	    .port = (unsigned)strtoul(t->port, NULL, 10)};
	struct db *db = db_open_mysql(&url, &e);

	if (db)
		return db;
	printf("Bail out! %s\n", e.message);
	exit(1);
}

static const char *
grantee_of(int user)
{
	return user == ROOT ? GRANTEE_USER "root" : TEXT(GRANTEE_USER "u%d", user);
}

/* A failure may leave a statement half done, so each is tried on a copy. */
static bool
we_take(struct grants *grants, const char *grantee, const char *text)
{
	struct grants copy = {0};
	struct commands list = {0};
	struct grantor who = {.grants = &copy, .grantee = grantee};

	VEC_EACH(grant, &grants->all)
		if (!grant->is_gone)
			grants_add(&copy, grant->writer, grant->grantee, grant->object)
			    ->privileges = grant->privileges;
	int result = commands_parse(&list, text, &e);

	VEC_EACH(command, &list.all)
		if (result == 0)
			result = command_apply(&who, command, &e);
	grants_free(result == 0 ? grants : &copy);
	if (result == 0)
		*grants = copy;
	rights_free(&who.rights);
	commands_free(&list);
	return result == 0;
}

/* MariaDB has one role active at a time, so each user has one that holds all the others. */
static void
set_up(struct trial *t)
{
	const char *p = t->prefix;

	for (int db = 0; db < 2; db++) {
		as_root(t, TEXT("CREATE DATABASE %sd%d", p, db));
		for (int table = 0; table < 2; table++)
			as_root(t,
			    TEXT("CREATE TABLE %sd%d.t%d (c0 int, c1 int) ENGINE = MEMORY", p, db,
				table));
	}
	for (int i = 0; i < USERS; i++) {
		as_root(t, TEXT("CREATE USER %su%d IDENTIFIED BY 'secret'", p, i));
		as_root(t, TEXT("CREATE ROLE %sw%d", p, i));
		as_root(t, TEXT("GRANT %sw%d TO %su%d", p, i, p, i));
		as_root(t, TEXT("SET DEFAULT ROLE %sw%d FOR %su%d", p, i, p, i));
	}
	for (int i = 0; i < ROLES; i++)
		as_root(t, TEXT("CREATE ROLE %sr%d", p, i));
	CHECK(we_take(&t->grants, grantee_of(ROOT),
	    "GRANT USAGE ON *.* TO u0, u1, u2; CREATE ROLE r0, r1, r2"));
}

static void
tear_down(struct trial *t)
{
	const char *p = t->prefix;

	for (int db = 0; db < 2; db++) {
		for (int table = 0; t->with_public && table < 3; table++)
			server_takes(t->root,
			    TEXT(
				"REVOKE SELECT, INSERT, UPDATE, DELETE, GRANT OPTION ON %sd%d.%s FROM PUBLIC",
				p, db, table == 2 ? "*" : TEXT("t%d", table)));
		as_root(t, TEXT("DROP DATABASE %sd%d", p, db));
	}
	for (int i = 0; i < USERS; i++) {
		as_root(t, TEXT("DROP USER %su%d", p, i));
		as_root(t, TEXT("DROP ROLE %sw%d, %sr%d", p, i, p, i));
	}
	db_close(t->root);
	grants_free(&t->grants);
}

static uint32_t
pick(struct trial *t, uint32_t bound)
{
	return unit_random(&t->seed, bound);
}

static struct pair
pick_grantee(struct trial *t, bool of_role, bool may_be_public)
{
	uint32_t choice = pick(t, USERS + ROLES + (may_be_public && t->with_public));

	if (choice == USERS + ROLES)
		return (struct pair){"PUBLIC", "PUBLIC"};
	if (choice < USERS)
		return (struct pair){
		    TEXT("u%u", choice), TEXT("%s%c%u", t->prefix, of_role ? 'w' : 'u', choice)};
	return (struct pair){TEXT("r%u", choice - USERS), TEXT("%sr%u", t->prefix, choice - USERS)};
}

static struct pair
pick_role_statement(struct trial *t)
{
	static const char *const forms[][3] = {{"GRANT", "TO", ""},
	    {"GRANT", "TO", " WITH ADMIN OPTION"}, {"REVOKE", "FROM", ""}, {"REVOKE", "FROM", ""},
	    {"REVOKE ADMIN OPTION FOR", "FROM", ""}};
	const char *const *form = forms[pick(t, COUNT_OF(forms))];
	struct pair member = pick_grantee(t, true, false);
	uint32_t role = pick(t, ROLES);

	return (struct pair){TEXT("%s r%u %s %s%s", form[0], role, form[1], member.ours, form[2]),
	    TEXT("%s %sr%u %s %s%s", form[0], t->prefix, role, form[1], member.theirs, form[2])};
}

/* The server's ALL holds privileges that a catalog has no use for. */
static struct pair
pick_privileges(struct trial *t, bool of_column, bool revokes)
{
	const char *name = privilege_names[pick(t, 2) ? 0 : pick(t, of_column ? 3 : 4)];
	uint32_t form = pick(t, 6);

	if (of_column)
		name = TEXT("%s (c%u)", name, pick(t, 2));
	else if (form == 0)
		return (struct pair){"ALL PRIVILEGES", "SELECT, INSERT, UPDATE, DELETE"};
	else if (form == 1)
		name = TEXT("%s, %s", name, privilege_names[pick(t, 4)]);
	else if (form == 2 && revokes)
		name = "GRANT OPTION";
	return (struct pair){name, name};
}

static struct pair
pick_object(struct trial *t, uint32_t level)
{
	const char *rest = TEXT("d%u.%s", pick(t, 2), level <= 2 ? "*" : TEXT("t%u", pick(t, 2)));

	if (level == 0)
		return (struct pair){t->top, "*.*"};
	return (struct pair){TEXT("s.%s", rest), TEXT("%s%s", t->prefix, rest)};
}

static bool
administers(const struct trial *t, int user)
{
	struct rights rights = {0};

	rights_gather(&rights, &t->grants, grantee_of(user));
	bool result = rights_administer(&rights);

	rights_free(&rights);
	return result;
}

static struct pair
pick_statement(struct trial *t, int user)
{
	/* An administrator here may grant any role, as on MySQL, where ALL holds ROLE_ADMIN. */
	if (pick(t, 5) == 0 && (user == ROOT || !administers(t, user)))
		return pick_role_statement(t);
	bool revokes = pick(t, 2);
	uint32_t level = pick(t, revokes ? 9 : 24) ? 1 + pick(t, 8) : 0;
	struct pair what = pick_privileges(t, level > 5, revokes);
	struct pair on = pick_object(t, level);
	struct pair who = pick_grantee(t, false, level > 0);
	const char *verb = revokes ? "REVOKE" : "GRANT";
	const char *way = revokes ? "FROM" : "TO";
	const char *option = !revokes && pick(t, 2) ? " WITH GRANT OPTION" : "";

	/* An account always has a grant on *.*, if only of nothing, but not one on each source. */
	const char *lenience = revokes && level == 0 ? " IF EXISTS" : "";

	return (struct pair){TEXT("%s%s %s ON %s %s %s%s", verb, lenience, what.ours, on.ours, way,
				 who.ours, option),
	    TEXT("%s %s ON %s %s %s%s", verb, what.theirs, on.theirs, way, who.theirs, option)};
}

static bool
step_agrees(struct trial *t)
{
	int user = pick(t, 2) ? ROOT : (int)pick(t, USERS);
	struct pair statement = pick_statement(t, user);
	struct db *db = user == ROOT ? t->root : log_in(t, user);
	bool theirs = server_takes(db, statement.theirs);
	const char *their_cause = theirs ? "done" : TEXT("%s", e.message);
	bool ours = we_take(&t->grants, grantee_of(user), statement.ours);

	if (db != t->root)
		db_close(db);
	/* MariaDB 10.11 may miss a right that a role gains in two ways, until it reads them again.
	 */
	if (theirs && !strstr(statement.ours, " ON "))
		as_root(t, "FLUSH PRIVILEGES");
	if (getenv("TEST_VERBOSE") || ours != theirs)
		printf("# %s: %s: here %s; there %s\n", grantee_of(user), statement.ours,
		    ours ? "done" : e.message, their_cause);
	t->outcomes[user == ROOT][ours]++;
	return CHECK(ours == theirs);
}

static bool
column_agrees(struct trial *t, struct db *db, struct rights *rights, int number)
{
	const char *table = TEXT("d%d.t%d", number / 4, number / 2 % 2);
	const char *there = TEXT("%s%s", t->prefix, table);
	const char *column = TEXT("c%d", number % 2);
	const char *const uses[] = {TEXT("DO (SELECT max(%s) FROM %s)", column, there),
	    TEXT("INSERT INTO %s (%s) VALUES (1)", there, column),
	    TEXT("UPDATE %s SET %s = 1", there, column), TEXT("DELETE FROM %s", there)};
	const struct name field = {TEXT("tab:s.%s", table), TEXT(NAME_FIELD "%s", column)};
	unsigned theirs = 0;

	for (size_t i = 0; i < COUNT_OF(uses); i++) {
		bool is_allowed = server_takes(db, uses[i]);

		theirs |= (unsigned)is_allowed << i;
		t->answers[is_allowed]++;
	}
	unsigned ours = rights_on(rights, field) & PRIVILEGES_ALL;
	bool sees_table = rights_sight(rights, name_of_root(field.root)) != SIGHT_NONE;

	if (ours != theirs)
		printf("# %s on %s.%s: here %u, there %u\n", rights->grantee, table, column, ours,
		    theirs);
	return CHECK(ours == theirs) &&
	    CHECK(sees_table == server_takes(db, TEXT("DO (SELECT count(*) FROM %s)", there)));
}

static bool
survey_agrees(struct trial *t)
{
	struct rights rights = {0};
	bool agrees = true;

	for (int user = 0; agrees && user < USERS; user++) {
		struct db *db = log_in(t, user);

		rights_gather(&rights, &t->grants, grantee_of(user));
		for (int number = 0; agrees && number < 8; number++)
			agrees = column_agrees(t, db, &rights, number);
		db_close(db);
	}
	rights_free(&rights);
	return agrees;
}

static void
run_trial(uint64_t seed, const char *top)
{
	/* Every account has PUBLIC's rights, so only a run that has the server to itself tries it.
	 */
	struct trial t = {.seed = seed,
	    .port = getenv("MARIADB_PORT"),
	    .prefix = TEXT("g%08x", arc4random()),
	    .top = top,
	    .with_public = getenv("TEST_PUBLIC")};
	int step = 1;

	if (!t.port || !t.port[0]) {
		unit_lack("MariaDB does not run (scripts/test starts it)");
		return;
	}
	t.root = log_in(&t, ROOT);
	set_up(&t);
	while (step <= STEPS && step_agrees(&t) && (step % STEPS_PER_SURVEY || survey_agrees(&t)))
		step++;
	tear_down(&t);
	printf(
	    "# seed %ju: %d steps; users' statements: %d done, %d refused; uses: %d allowed, %d denied\n",
	    (uintmax_t)seed, step - 1, t.outcomes[0][1], t.outcomes[0][0], t.answers[1],
	    t.answers[0]);
	CHECK(t.outcomes[0][0] && t.outcomes[0][1] && t.answers[0] && t.answers[1]);
	arena_free(&arena);
}

static void
run_trials(uint64_t first_seed, const char *top)
{
	const char *seeds = getenv("TEST_SEEDS");

	for (uint64_t i = 0; i < (seeds ? strtoull(seeds, NULL, 10) : 1); i++)
		run_trial(first_seed + i, top);
}

static void
agrees_with_mariadb_from_the_top(void)
{
	run_trials(1, "*.*");
}

static void
agrees_with_mariadb_as_one_source(void)
{
	run_trials(1001, "s.*.*");
}

static void
names_the_fault_in_a_bad_statement(void)
{
	static const char *const cases[][2] = {
	    {"GRANT SELECT ON dw.orders TO ann", "SOURCE.DB.TABLE"},
	    {"GRANT SELECT ON hive.*.orders TO ann", "expected *, not \"orders\""},
	    {"GRANT SELECT ON hive.dw.t.c TO ann", "SOURCE.DB.TABLE"},
	    {"GRANT SELECT ON hive.`dw%`.* TO ann", "no wildcard"},
	    {"GRANT SELECT hive.dw.* TO ann", "expected ON"},
	    {"GRANT ALTER ON *.* TO ann", "not \"ALTER\""},
	    {"GRANT SELECT (id) ON hive.dw.* TO ann", "only ON a table"},
	    {"GRANT DELETE (id) ON hive.dw.t TO ann", "DELETE cannot"},
	    {"GRANT SELECT ON *.* TO li.lei", "a dot follows"},
	    {"GRANT SELECT ON *.* TO ann@'10.0.0.1'", "tied to the host"},
	    {"GRANT SELECT ON *.* TO ''", "expected a user"},
	    {"GRANT SELECT ON", "at the end"},
	    {"SHOW GRANTS;\n\nGRANT r TO 'ann", "line 3: a ' is not closed"},
	    {"SHOW GRANTS /* x", "comment is not closed"},
	    {"SHOW GRANTS\nSHOW GRANTS", "line 2: expected the end"},
	    {"CREATE USER ann IDENTIFIED BY 'x'", "passwords"},
	    {"GRANT r TO ann WITH GRANT OPTION", "expected ADMIN"},
	    {"GRANT r TO \xff", "UTF-8"},
	    {"GRANT r TO ann", "there is no role"},
	    {"CREATE ROLE a, b; GRANT a TO b; GRANT b TO a", "member of itself"},
	    {"CREATE ROLE public", "PUBLIC stands for"},
	    {"GRANT SELECT ON *.* TO ann; CREATE ROLE root", "a user \"root\" already"},
	    {"GRANT SELECT ON *.* TO ann; DROP USER root", "no administrator"},
	    {"GRANT SELECT ON *.* TO ann; REVOKE UPDATE ON *.* FROM root", "no administrator"},
	    {"GRANT SELECT ON *.* TO ann; REVOKE ALL, GRANT OPTION FROM root", "no administrator"},
	    {"CREATE ROLE a; GRANT ALL ON *.* TO a WITH GRANT OPTION; GRANT a TO root;"
	     "REVOKE ALL ON *.* FROM root; DROP ROLE a",
		"no administrator"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct grants grants = {0};

		CHECK_FAILS(!we_take(&grants, GRANTEE_USER "root", cases[i][0]), &e, cases[i][1]);
		grants_free(&grants);
	}
}

int
main(void)
{
	static const struct unit_test tests[] = {
	    UNIT_TEST(agrees_with_mariadb_from_the_top),
	    UNIT_TEST(agrees_with_mariadb_as_one_source),
	    UNIT_TEST(names_the_fault_in_a_bad_statement),
	};

	return UNIT_RUN(tests);
}
