#include "source/hms/table.h"

#include <errno.h>
#include <strings.h>

#include "base/text.h"

const char *
hms_parameter(const struct hms_table *table, const char *key)
{
	const char *value = json_get_text(table->object.parameters, key);

	return value && *value ? value : NULL;
}

int64_t
hms_number(const char *text)
{
	char *end;

	if (!text)
		return -1;
	errno = 0;
	int64_t number = text_to_int(text, &end);

	return errno || end == text || *end || number < 0 ? -1 : number;
}

const char *
hms_provider(const struct hms_table *table)
{
	const char *provider = hms_parameter(table, SPARK_PROVIDER);

	return provider && strcasecmp(provider, "hive") != 0 ? provider : NULL;
}

bool
hms_is_view(const struct hms_table *table)
{
	return table->type &&
	    (text_equal(table->type, "VIRTUAL_VIEW") ||
		text_equal(table->type, "MATERIALIZED_VIEW"));
}

void
hms_add_member_name(struct buf *out, const char *name)
{
	const char *quote = strpbrk(name, ",:<>()`") ? "`" : "";

	buf_add_text(out, quote);
	for (; *name; name++) {
		if (*name == '`')
			buf_add_char(out, '`');
		buf_add_char(out, *name);
	}
	buf_printf(out, "%s:", quote);
}
