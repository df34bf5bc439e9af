#include "lake/aws.h"

#include <stddef.h>
#include <strings.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/path.h"
#include "base/text.h"
#include "io/input.h"

static const struct setting {
	size_t offset;
	const char *key; /* in a profile */
	const char *variables[2];
} settings[] = {
    {offsetof(struct aws_settings, key), "aws_access_key_id", {"AWS_ACCESS_KEY_ID"}},
    {offsetof(struct aws_settings, secret), "aws_secret_access_key", {"AWS_SECRET_ACCESS_KEY"}},
    {offsetof(struct aws_settings, token), "aws_session_token", {"AWS_SESSION_TOKEN"}},
    {offsetof(struct aws_settings, region), "region", {"AWS_REGION", "AWS_DEFAULT_REGION"}},
    {offsetof(struct aws_settings, endpoint), "endpoint_url",
	{"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}},
    {offsetof(struct aws_settings, authorities), "ca_bundle", {"AWS_CA_BUNDLE"}},
    {offsetof(struct aws_settings, addressing), "addressing_style", {"AWS_S3_ADDRESSING_STYLE"}},
};

struct profile {
	const char *name;
	bool is_found;
	bool is_current; /* the line being read is in its section */
	struct aws_settings settings;
	struct arena *arena;
};

static const char **
place_of(struct aws_settings *s, const struct setting *setting)
{
	return (const char **)((char *)s + setting->offset);
}

static void
take_section(struct profile *p, const char *line)
{
	const char *name = line + strspn(line, "[ \t");

	if (text_starts(name, "profile "))
		name += strlen("profile ");
	p->is_current = text_equal(text_trimmed(p->arena, name, strchrnul(name, ']')), p->name);
	p->is_found |= p->is_current;
}

/* Settings that are indented under "s3 =" count as the profile's own. */
static void
take_line(struct profile *p, const char *line)
{
	const char *equals = strchr(line, '=');

	if (line[strspn(line, " \t")] == '[') {
		take_section(p, line);
		return;
	}
	if (!p->is_current || !equals)
		return;
	const char *key = text_trimmed(p->arena, line, equals);
	const char *value = text_trimmed(p->arena, equals + 1, equals + strlen(equals));

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		if (*value && strcasecmp(key, settings[i].key) == 0)
			*place_of(&p->settings, &settings[i]) = value;
}

static int
read_profile_file(struct profile *p, const char *variable, const char *in_home, struct error *e)
{
	const char *path = path_variable(variable);
	const char *home = path_variable("HOME");
	struct input in;

	if (!path && home)
		path = arena_printf(p->arena, "%s/.aws/%s", home, in_home);
	if (!path || access(path, F_OK) < 0)
		return 0;
	int found = input_open(&in, path, e);

	p->is_current = false;
	while (found >= 0 && (found = input_next(&in, e)) > 0)
		take_line(p, arena_copy(p->arena, in.line, in.len));
	input_close(&in);
	return found;
}

static void
read_variables(struct aws_settings *s)
{
	for (size_t i = 0; i < COUNT_OF(settings); i++) {
		const char *const *names = settings[i].variables;
		const char *value = path_variable(names[0]);

		*place_of(s, &settings[i]) = value || !names[1] ? value : path_variable(names[1]);
	}
}

/* The three parts of a login come from one place. */
static void
fill_from(struct aws_settings *s, struct aws_settings other)
{
	if (s->key || s->secret)
		other.key = other.secret = other.token = NULL;
	else
		s->token = NULL;
	for (size_t i = 0; i < COUNT_OF(settings); i++)
		if (!*place_of(s, &settings[i]))
			*place_of(s, &settings[i]) = *place_of(&other, &settings[i]);
}

static int
check_settings(struct aws_settings *s, struct error *e)
{
	const char *style = s->addressing;

	if (!s->key != !s->secret)
		return error_set(e, E_USAGE,
		    "an access key needs both $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY, or both in its profile");
	for (size_t i = 0; i < COUNT_OF(settings); i++) {
		const char *value = *place_of(s, &settings[i]);

		if (value && strpbrk(value, "\r\n"))
			return error_set(
			    e, E_USAGE, "$%s holds a line break", settings[i].variables[0]);
	}
	if (style && text_equal(style, "auto"))
		s->addressing = NULL;
	else if (style && !text_equal(style, "path") && !text_equal(style, "virtual"))
		return error_set(
		    e, E_USAGE, "the addressing style \"%s\" is not path, virtual or auto", style);
	return 0;
}

int
aws_settings_read(struct aws_settings *s, const char *profile, struct arena *arena, struct error *e)
{
	const char *asked = profile ? profile : path_variable("AWS_PROFILE");
	struct profile p = {.name = asked ? asked : "default", .arena = arena};
	struct aws_settings variables;

	if (read_profile_file(&p, "AWS_CONFIG_FILE", "config", e) < 0 ||
	    read_profile_file(&p, "AWS_SHARED_CREDENTIALS_FILE", "credentials", e) < 0)
		return -1;
	if (asked && !p.is_found)
		return error_set(e, E_USAGE,
		    "there is no profile \"%s\" in AWS's config and credentials files", asked);
	read_variables(&variables);
	*s = profile ? p.settings : variables;
	fill_from(s, profile ? variables : p.settings);
	return check_settings(s, e);
}
