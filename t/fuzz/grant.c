/* The statements of meta-grant: parsed, applied, and shown as statements and as a record. */
#include "access/command.h"
#include "access/grant_record.h"
#include "access/spelling.h"
#include "fuzz.h"
#include "model/fact.h"

/* A statement that we show is one that we take, for the same grantee. */
static void
take_shown(void *context, const char *line)
{
	struct commands commands = {0};
	struct error e = {0};
	struct json *record = json_parse(&commands.arena, line, strlen(line), &e);
	const char *statement = json_get_text(record, "statement");

	(void)context;
	REQUIRE(statement);
	if (commands_parse(&commands, statement, &e) < 0)
		REQUIRE_EQUAL(statement, e.message);
	REQUIRE_EQUAL(commands.all.items->accounts.items->name, json_get_text(record, "grantee"));
	commands_free(&commands);
}

static void
show(const struct grants *g)
{
	struct output out = {.divert = take_shown};
	grant_list all = {0};
	struct error e;

	grants_sort(g, &all);
	spell_grants(&all, &out);
	output_close(&out, 0, &e);
	VEC_FREE(&all);
}

static void
check_record(struct grants *g)
{
	struct grants again = {0};
	struct buf text = {0};
	struct error e = {0};

	grant_record_put(&text, g, WRITER_MANUAL);
	const struct json *record = json_parse(&again.arena, text.data, text.len, &e);

	if (!record || grant_record_parse(&again, record, WRITER_MANUAL, &e) < 0)
		REQUIRE_EQUAL(text.data, e.message);
	REQUIRE(grants_agree(g, &again, WRITER_MANUAL));
	grants_free(&again);
	buf_free(&text);
}

static void
run(const struct commands *commands)
{
	struct grants grants = {0};
	struct grantor who = {.grants = &grants, .grantee = GRANTEE_USER "root"};

	VEC_EACH(c, &commands->all) {
		grant_list found = {0};
		struct error e = {0};

		if ((c->verb <= VERB_FLUSH ? command_apply(&who, c, &e)
					   : command_list(&who, c, &found, &e)) < 0)
			REQUIRE(e.message[0]);
		VEC_FREE(&found);
	}
	show(&grants);
	check_record(&grants);
	rights_free(&who.rights);
	grants_free(&grants);
}

void
fuzz_grant(const char *data, size_t len)
{
	struct commands commands = {0};
	struct error e = {0};

	(void)len;
	fuzz_load_dictionary();
	if (commands_parse(&commands, data, &e) < 0)
		fuzz_require_refusal(&e);
	else
		run(&commands);
	commands_free(&commands);
}
