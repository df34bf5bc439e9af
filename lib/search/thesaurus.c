#include "search/thesaurus.h"

#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "io/input.h"
#include "search/words.h"

enum {
	LARGEST_FILE = 8 << 20,
};

/* The length of the separator that the text starts with, or 0. */
static size_t
separator_len(const char *text)
{
	static const char *const separators[] = {"=", ",", ";", "\t", "＝", "，", "；", "、"};

	for (size_t i = 0; i < COUNT_OF(separators); i++)
		if (text_starts(text, separators[i]))
			return strlen(separators[i]);
	return 0;
}

static void
add_line(struct thesaurus *l, const char *text, long line, struct words *words)
{
	while (*text) {
		size_t len = 0;

		while (text[len] && !separator_len(text + len))
			len++;
		struct thesaurus_entry entry = {
		    .line = line, .text = arena_copy(&l->arena, text, len)};

		text += len + separator_len(text + len);
		words_split(words, entry.text);
		if (words->units.count == 0)
			continue;
		entry.word = keyset_add_text(&l->known, words->text.data);
		VEC_PUSH(&l->entries, entry);
	}
}

static int
read_lines(struct thesaurus *l, struct input *in, struct error *e)
{
	struct words words = {0};
	size_t size = 0;
	int found;

	while ((found = input_next(in, e)) > 0) {
		const char *line = arena_copy(&l->arena, in->line, in->len);

		size += in->len + 1;
		if (size > LARGEST_FILE) {
			error_fill(e, E_INPUT, "the synonyms come to more than the limit of %d MiB",
			    LARGEST_FILE >> 20);
			found = input_fail(in, e);
			break;
		}
		if (text_valid_len(line, in->len) < in->len || strlen(line) < in->len) {
			error_fill(e, E_INPUT, "the text is not UTF-8");
			error_add_hint(e, "save the file as UTF-8, or convert it with iconv");
			found = input_fail(in, e);
			break;
		}
		if (line[strspn(line, " \t")] != '#')
			add_line(l, line, in->line_number, &words);
	}
	words_free(&words);
	return found;
}

int
thesaurus_load(struct thesaurus *l, const char *path, struct error *e)
{
	struct input in = {0};

	if (!path)
		path = path_variable("META_SYNONYMS");
	if (!path) {
		path = path_in_xdg(&l->arena, "XDG_CONFIG_HOME", ".config", "synonyms.txt");
		if (!path || access(path, F_OK) < 0)
			return 0;
	}
	int result = input_open(&in, path, e) < 0 ? -1 : read_lines(l, &in, e);

	input_close(&in);
	return result;
}

void
thesaurus_synonyms(const struct thesaurus *l, uint32_t word, strings *synonyms)
{
	const struct thesaurus_entry *entries = l->entries.items;

	for (size_t first = 0, end = 0; first < l->entries.count; first = end) {
		bool has_word = false;

		for (; end < l->entries.count && entries[end].line == entries[first].line; end++)
			has_word = has_word || entries[end].word == word;
		for (size_t i = first; has_word && i < end; i++)
			if (entries[i].word != word)
				VEC_PUSH(synonyms, entries[i].text);
	}
}

void
thesaurus_free(struct thesaurus *l)
{
	keyset_free(&l->known);
	VEC_FREE(&l->entries);
	arena_free(&l->arena);
}
