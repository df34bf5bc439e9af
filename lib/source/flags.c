#include "source/flags.h"

#include "base/text.h"

enum {
	HELP_WIDTH = 72,
};

/* Where the flag of a connector's option puts its value. */
struct slot {
	const char *key;
	bool flag;
	const char *text;
	strings list;
};

struct flags {
	struct arena *arena;
	VEC(struct opt) opts;
	VEC(struct slot *) slots;
};

static bool
has_slot(const struct flags *f, const char *key)
{
	VEC_EACH(slot, &f->slots)
		if (text_equal((*slot)->key, key))
			return true;
	return false;
}

static void
add_flag(struct flags *f, const struct connector_option *option)
{
	struct arena *arena = f->arena;
	struct slot *slot = arena_alloc(arena, sizeof *slot);
	struct opt opt = {.name = request_flag(arena, option->key),
	    .kind = option->kind,
	    .value_name = option->value_name,
	    .help = option->help};

	slot->key = option->key;
	if (option->kind == OPT_KIND_FLAG)
		opt.to.flag = &slot->flag;
	else if (option->kind == OPT_KIND_LIST)
		opt.to.list = &slot->list;
	else
		opt.to.text = &slot->text;
	VEC_PUSH(&f->slots, slot);
	VEC_PUSH(&f->opts, opt);
}

static void
add_flags(struct flags *f, const struct connector_option *options)
{
	for (; options->key; options++)
		if (!has_slot(f, options->key))
			add_flag(f, options);
}

/* NULL if the flag was not given. */
static struct json *
slot_value(struct arena *arena, const struct slot *slot)
{
	if (slot->flag)
		return json_new_bool(arena, true);
	if (slot->text)
		return json_new_text(arena, slot->text);
	if (slot->list.count == 0)
		return NULL;
	struct json *list = json_new(arena, JSON_ARRAY);

	VEC_EACH(item, &slot->list)
		json_append(list, NULL, json_new_text(arena, *item));
	return list;
}

static void
take_operands(struct pull_arguments *arguments, char *const *operands)
{
	if (!operands[0])
		opt_fail("missing the NAME of a source, or KIND and LOCATION");
	if (!operands[1]) {
		if (arguments->source || strstr(operands[0], "mysql://"))
			opt_fail("expected both KIND and LOCATION");
		arguments->source = operands[0];
		return;
	}
	if (operands[2])
		opt_fail("too many arguments; quote a glob, so that the shell leaves it alone");
	if (!arguments->source)
		opt_fail("missing --source NAME, the name that the source has in URNs");
	arguments->kind = operands[0];
	arguments->location = operands[1];
}

static struct json *
take_options(struct flags *f)
{
	struct json *options = json_new(f->arena, JSON_OBJECT);

	VEC_EACH(slot, &f->slots) {
		struct json *value = slot_value(f->arena, *slot);

		if (value)
			json_append(options, (*slot)->key, value);
		VEC_FREE(&(*slot)->list);
	}
	return options;
}

/* The shell's completions read this sentence too. */
static const char *
usage_with_kinds(struct arena *arena, const char *usage, const struct connector *const *kinds)
{
	struct buf text = {0};

	buf_printf(&text, "%s\n\n", usage);
	size_t line_start = text.len;

	buf_add_text(&text, "KIND is");
	for (size_t i = 0; kinds[i]; i++) {
		bool is_full = text.len - line_start > HELP_WIDTH;
		const char *after = !kinds[i + 1] ? "." : kinds[i + 2] ? "," : " or";

		line_start = is_full ? text.len : line_start;
		buf_printf(&text, "%c%s%s", is_full ? '\n' : ' ', kinds[i]->kind, after);
	}
	usage = arena_strdup(arena, buf_text(&text));
	buf_free(&text);
	return usage;
}

void
flags_parse_for(const struct connector *const *kinds, struct settings *settings, char **argv,
    const struct opt *own, const char *usage, struct pull_arguments *arguments)
{
	struct flags f = {.arena = &settings->arena};
	const struct opt source =
	    OPT_TEXT("source", "NAME", &arguments->source, "the source's name in URNs");

	VEC_PUSH(&f.opts, source);
	VEC_PUSH(&f.opts, (struct opt)OPT_SOURCES(settings));
	for (; own->name; own++)
		VEC_PUSH(&f.opts, *own);
	add_flags(&f, request_options);
	for (size_t i = 0; kinds[i]; i++)
		add_flags(&f, kinds[i]->options);
	VEC_PUSH(&f.opts, (struct opt)OPT_END);
	usage = usage_with_kinds(f.arena, usage, kinds);
	take_operands(arguments, opt_parse(argv, f.opts.items, usage));
	arguments->options = take_options(&f);
	VEC_FREE(&f.slots);
	VEC_FREE(&f.opts);
}

void
flags_parse(struct settings *settings, char **argv, const struct opt *own, const char *usage,
    struct pull_arguments *arguments)
{
	flags_parse_for(connectors, settings, argv, own, usage, arguments);
}
