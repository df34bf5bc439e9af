/* What every command is told by its options, else the environment, else the XDG folders. */
#ifndef MODEL_SETTINGS_H
#define MODEL_SETTINGS_H

#include "base/opt.h"
#include "model/registry.h"

struct settings {
	const char *store;   /* the tenant's: a path or a URL; NULL only without a home folder */
	const char *tenant;  /* or NULL */
	const char *as;      /* the user or role whose view an administrator asks for, or NULL */
	const char *sources; /* the registry's path */
	bool store_is_default;
	struct error *late; /* takes a failure that shows only as the store is closed */
	struct registry registry;
	struct arena arena;
};

/* clang-format off */
#define OPT_STORE(settings) \
	OPT_TEXT("store", "STORE", &(settings)->store, "a SQLite file or mysql:// URL ($META_STORE)"), \
	OPT_TEXT("tenant", "NAME", &(settings)->tenant, "use that tenant's own store ($META_TENANT)"), \
	OPT_TEXT("as", "USER", &(settings)->as, "for an administrator: see only what that user may")
/* clang-format on */
#define OPT_SOURCES(settings) \
	OPT_TEXT("sources", "FILE", &(settings)->sources, "the source registry ($META_SOURCES)")

/* Fills in what the options left out, and loads the dictionary and the registry. */
int settings_load(struct settings *s, struct error *e);
/* Frees the settings, and returns the exit code: a late failure's, else `result`, or e's for -1. */
int settings_finish(struct settings *s, int result, const struct error *e);

#endif
