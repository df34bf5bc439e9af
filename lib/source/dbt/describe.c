/* What people write of any node: descriptions, owners and tags. */
#include "base/text.h"
#include "io/json_write.h"
#include "source/dbt/project.h"

void
dbt_put_aspect(
    struct dbt_project *p, struct name name, const char *aspect, const struct json *value)
{
	if (!value)
		return;
	struct buf *out = batch_open_aspect(p->out, name, aspect);

	JSON_EACH(member, value)
		json_put_value(out, member->key, member);
	batch_close_aspect(p->out);
}

struct buf *
dbt_open_properties(struct dbt_project *p, const struct dbt_node *node, const char *kind)
{
	static const char *const keys[] = {
	    "original_file_path", "label", "type", "maturity", "access", "language"};
	struct buf *value = batch_open_aspect(p->out, node->own, "properties");

	json_put_text(value, "name", json_get_filled(node->value, "name"));
	json_put_text(value, "kind", kind);
	json_put_text(value, "description", json_get_filled(node->value, "description"));
	json_open_object(value, "parameters");
	json_put_text(value, "unique_id", node->id);
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		json_put_text(value, keys[i], json_get_filled(node->value, keys[i]));
	if (node->role == DBT_BUILT)
		json_put_text(value, "materialized",
		    json_get_filled(json_get(node->value, "config"), "materialized"));
	json_close_object(value);
	return value;
}

/* An owner is a text, a list of them, or an object with a name and an email. */
static const char *
spell_owner(const struct json *owner)
{
	if (json_is(owner, JSON_ARRAY))
		return spell_owner(owner->first);
	if (json_is(owner, JSON_OBJECT))
		return json_get_filled(owner, "name") ? json_get_filled(owner, "name")
						      : spell_owner(json_get(owner, "email"));
	return json_text(owner) && owner->len ? owner->text : NULL;
}

static const struct json *
find_group(const struct dbt_project *p, const struct json *value)
{
	const char *name = json_get_filled(value, "group");

	JSON_EACH(group, json_get(p->artifacts[ARTIFACT_MANIFEST].value, "groups"))
		if (name && json_get_filled(group, "name") &&
		    text_equal(json_get_filled(group, "name"), name))
			return group;
	return NULL;
}

static const char *
find_owner(const struct dbt_project *p, const struct json *value)
{
	const struct json *const places[] = {value, json_get(value, "meta"),
	    json_get(json_get(value, "config"), "meta"), json_get(value, "source_meta"),
	    find_group(p, value)};
	const char *owner = NULL;

	for (size_t i = 0; !owner && i < COUNT_OF(places); i++)
		owner = spell_owner(json_get(places[i], "owner"));
	return owner;
}

struct opinions {
	const char *description;
	const char *owner;
	strings tags;
};

static void
gather(const struct dbt_project *p, const struct json *value, struct opinions *into)
{
	const struct json *const lists[] = {
	    json_get(value, "tags"), json_get(json_get(value, "config"), "tags")};

	if (!into->owner)
		into->owner = find_owner(p, value);
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		JSON_EACH(tag, lists[i])
			if (json_text(tag) && tag->len && !strings_contain(&into->tags, tag->text))
				VEC_PUSH(&into->tags, tag->text);
}

static void
put_opinions(struct dbt_project *p, struct name name, struct opinions *opinions)
{
	if (opinions->description || opinions->owner || opinions->tags.count) {
		struct buf *value = batch_open_aspect(p->out, name, "business");

		json_put_text(value, "description", opinions->description);
		json_put_text(value, "owner", opinions->owner);
		json_put_strings(value, "tags", &opinions->tags);
		batch_close_aspect(p->out);
	}
	VEC_FREE(&opinions->tags);
}

void
dbt_put_business(struct dbt_project *p, const struct dbt_node *node, struct name name)
{
	struct opinions opinions = {0};

	for (; node; node = name_is(name, "tab") ? node->twin : NULL)
		gather(p, node->value, &opinions);
	put_opinions(p, name, &opinions);
}

void
dbt_put_column_docs(struct dbt_project *p, const struct dbt_node *lead)
{
	struct keyset parts = {0};
	VEC(struct opinions) all = {0};

	for (const struct dbt_node *node = lead; node; node = node->twin) {
		JSON_EACH(doc, json_get(node->value, "columns")) {
			const char *name = json_get_filled(doc, "name");
			struct name field = name ? dbt_field(p, lead, name) : (struct name){0};

			p->absent_columns += !field.root;
			if (!field.root)
				continue;
			uint32_t number = keyset_add_text(&parts, field.part);
			struct opinions *opinions =
			    number < all.count ? &all.items[number] : VEC_ADD(&all);

			if (!opinions->description)
				opinions->description = json_get_filled(doc, "description");
			gather(p, doc, opinions);
		}
	}
	for (uint32_t i = 0; i < all.count; i++)
		put_opinions(
		    p, (struct name){lead->table.root, keyset_key(&parts, i)}, &all.items[i]);
	keyset_free(&parts);
	VEC_FREE(&all);
}
