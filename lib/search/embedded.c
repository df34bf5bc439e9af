#include "search/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "search/embedded_head.h"

static const char magic[8] = "mpwords";

static const struct head *
head_of(const struct embedded *f)
{
	return (const struct head *)(const void *)f->bytes;
}

static struct bucket
section_at(const struct embedded *f, size_t place)
{
	const struct place *places = head_of(f)->places;
	size_t start = place ? places[place - 1].end : sizeof(struct head);

	return (struct bucket){f->bytes + start, places[place].end - start};
}

static bool
is_intact(const struct embedded *f, size_t place)
{
	struct bucket section = section_at(f, place);

	return hash_bytes(section.bytes, section.size) == head_of(f)->places[place].sum;
}

static int
fail_damaged(struct embedded *f, struct error *e)
{
	f->is_damaged = true;
	return error_set(e, E_TRY_AGAIN, "the search index is damaged");
}

static int
read_bucket(struct embedded *f, size_t number, struct bucket *bucket, struct error *e)
{
	*bucket = (struct bucket){"", 0};
	if (!f->bytes)
		return 0;
	*bucket = section_at(f, PLACE_BUCKETS + number);
	if (f->is_mapped && !f->is_checked[number] && !is_intact(f, PLACE_BUCKETS + number))
		return fail_damaged(f, e);
	f->is_checked[number] = true;
	return 0;
}

static int
find(struct engine *engine, const char *term, slot_list *slots, struct error *e)
{
	uint64_t hash = term_hash(term, strlen(term));
	struct embedded *f = (struct embedded *)engine;
	size_t first = slots->count;
	struct bucket bucket;

	if (read_bucket(f, term_bucket(hash), &bucket, e) < 0)
		return -1;
	bucket_find(bucket, hash, slots);
	for (size_t i = first; i < slots->count; i++)
		if (slots->items[i] >= engine->cards.all.count)
			return fail_damaged(f, e);
	return 0;
}

static struct buf
view_of(const struct embedded *f, size_t place)
{
	struct bucket section = section_at(f, place);

	return (struct buf){.data = (char *)section.bytes, .len = section.size};
}

/* Points the engine into the file. */
static void
attach(struct embedded *f)
{
	struct buf cards = view_of(f, PLACE_CARDS);

	f->engine = (struct engine){
	    .cards = {.all = {(struct card *)(void *)cards.data, cards.len / sizeof(struct card),
			  0},
		.text = view_of(f, PLACE_LABELS)},
	    .vocabulary = view_of(f, PLACE_VOCABULARY),
	    .find = find,
	};
	f->writers = view_of(f, PLACE_WRITERS);
	f->milestone = head_of(f)->milestone;
}

static bool
sections_are_in_order(const struct embedded *f)
{
	const struct place *places = head_of(f)->places;
	uint64_t end = sizeof(struct head);

	for (size_t place = 0; place < PLACES; end = places[place++].end)
		if (places[place].end < end)
			return false;
	return end == f->size;
}

static bool
texts_end(const struct buf *texts)
{
	return texts->len == 0 || texts->data[texts->len - 1] == '\0';
}

/* A checksum shows that a section is as it was written, and not that its writer was right. */
static bool
contents_fit(const struct embedded *f)
{
	return cards_fit(&f->engine.cards) && texts_end(&f->engine.vocabulary) &&
	    texts_end(&f->writers);
}

static const char *
check_file(struct embedded *f)
{
	const struct head *head = head_of(f);

	if (f->size < offsetof(struct head, milestone) ||
	    memcmp(head->magic, magic, sizeof magic) != 0)
		return "is damaged";
	if (head->version != EMBEDDED_VERSION)
		return "is of another version";
	if (f->size < sizeof *head || head->sum != hash_bytes(head, offsetof(struct head, sum)) ||
	    !sections_are_in_order(f))
		return "is damaged";
	for (size_t place = 0; place < PLACE_BUCKETS; place++)
		if (!is_intact(f, place))
			return "is damaged";
	attach(f);
	return contents_fit(f) ? NULL : "is damaged";
}

static const char *
map_file(struct embedded *f, int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0 || status.st_size == 0)
		return "is damaged";
	void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		return "cannot be read";
	f->bytes = bytes;
	f->size = (size_t)status.st_size;
	f->is_mapped = true;
	return check_file(f);
}

const char *
embedded_open(struct embedded *f, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return errno == ENOENT || errno == ENOTDIR ? "is missing" : "cannot be read";
	const char *fault = map_file(f, fd);

	close(fd);
	if (fault)
		embedded_close(f);
	return fault;
}

bool
embedded_is_sound(struct embedded *f)
{
	struct bucket bucket;
	struct error ignored;

	for (size_t number = 0; number < POSTINGS_BUCKETS; number++)
		if (read_bucket(f, number, &bucket, &ignored) < 0)
			return false;
	return true;
}

void
embedded_close(struct embedded *f)
{
	if (f->added) {
		postings_free(f->added);
		free(f->added);
		cards_free(&f->engine.cards);
		buf_free(&f->writers);
		keyset_free(&f->vocabulary);
		terms_free(&f->terms);
	}
	if (f->is_mapped)
		munmap(f->bytes, f->size);
	else
		free(f->bytes);
	*f = (struct embedded){0};
}

void
embedded_begin(struct embedded *f)
{
	const struct engine old = f->engine;

	f->engine = (struct engine){0};
	f->writers = (struct buf){0};
	f->added = mem_alloc(sizeof *f->added);
	f->terms.vocabulary = &f->vocabulary;
	VEC_EACH(card, &old.cards.all)
		VEC_PUSH(&f->engine.cards.all, *card);
	buf_add(&f->engine.cards.text, old.cards.text.data, old.cards.text.len);
	for (size_t at = 0; at < old.vocabulary.len; at += strlen(old.vocabulary.data + at) + 1)
		keyset_add_text(&f->vocabulary, old.vocabulary.data + at);
}

int
embedded_add(void *embedded, const struct document *d, struct error *e)
{
	struct embedded *f = embedded;

	if (f->engine.cards.all.count == POSTINGS_MAX_SLOTS)
		return error_set(
		    e, E_INPUT, "the search index takes at most %d entities", POSTINGS_MAX_SLOTS);
	terms_of_document(&f->terms, d);
	postings_add(f->added, &f->terms.text, (uint32_t)f->engine.cards.all.count);
	cards_add(&f->engine.cards, d);
	return 0;
}

void
embedded_delete(struct embedded *f, const id_list *entities)
{
	struct keyset gone = {0};

	VEC_EACH(id, entities)
		keyset_add(&gone, id, sizeof *id);
	VEC_EACH(card, &f->engine.cards.all)
		if (keyset_find(&gone, &card->entity, sizeof card->entity) != KEYSET_NONE)
			card->entity = 0;
	keyset_free(&gone);
}

/* Notes that what follows the last section, up to the file's end, is this one. */
static void
end_section(struct buf *file, size_t place)
{
	struct place *places = ((struct head *)(void *)file->data)->places;
	size_t start = place ? places[place - 1].end : sizeof(struct head);

	places[place] =
	    (struct place){file->len, hash_bytes(file->data + start, file->len - start)};
}

static int
write_sections(struct embedded *f, struct buf *file, struct error *e)
{
	const struct cards *cards = &f->engine.cards;
	const struct bucket sections[PLACE_BUCKETS] = {
	    [PLACE_CARDS] = {(const char *)cards->all.items,
		cards->all.count * sizeof(struct card)},
	    [PLACE_LABELS] = {cards->text.data, cards->text.len},
	    [PLACE_VOCABULARY] = {f->vocabulary.bytes.data, f->vocabulary.bytes.len},
	    [PLACE_WRITERS] = {f->writers.data, f->writers.len},
	};
	struct bucket old;

	for (size_t place = 0; place < PLACE_BUCKETS; place++) {
		buf_add(file, sections[place].bytes, sections[place].size);
		end_section(file, place);
	}
	for (size_t number = 0; number < POSTINGS_BUCKETS; number++) {
		if (read_bucket(f, number, &old, e) < 0)
			return -1;
		postings_merge(f->added, number, old, file);
		end_section(file, PLACE_BUCKETS + number);
	}
	return 0;
}

int
embedded_end(struct embedded *f, struct error *e)
{
	struct buf file = {0};

	memset(buf_room(&file, sizeof(struct head) + f->size), 0, sizeof(struct head));
	buf_set_len(&file, sizeof(struct head));
	if (write_sections(f, &file, e) < 0) {
		buf_free(&file);
		return -1;
	}
	struct head *head = (struct head *)(void *)file.data;

	memcpy(head->magic, magic, sizeof magic);
	head->version = EMBEDDED_VERSION;
	head->milestone = f->milestone;
	head->sum = hash_bytes(head, offsetof(struct head, sum));
	embedded_close(f);
	f->bytes = file.data;
	f->size = file.len;
	attach(f);
	return 0;
}

int
embedded_sum_terms(struct embedded *f, uint64_t *sums, struct error *e)
{
	struct bucket bucket;

	for (size_t number = 0; number < POSTINGS_BUCKETS; number++) {
		if (read_bucket(f, number, &bucket, e) < 0)
			return -1;
		bucket_sum(bucket, number, sums, f->engine.cards.all.count);
	}
	return 0;
}
