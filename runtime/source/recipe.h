// How to build and run a user's own program: its files, nvcc's options, and what it is given.
#pragma once

#include "base/error.h"
#include "base/json.h"

// What a command line or a script adds to a program's first file. Any member may be NULL.
typedef struct {
    GStrv sources;   // More files to compile or link.
    GStrv flags;     // For nvcc, each with its value joined on: "-Iinclude", "-DN=4", "-std=c++17".
    GStrv arguments; // For main().
    GBytes *input;   // Its standard input.
    char *expect;    // The pattern that its output must hold.
} Invocation;

typedef struct {
    char *name;   // As nvcc and the user spell it.
    char *path;   // Absolute.
    char *digest; // Of its contents; NULL for data that need not travel.
} RecipeFile;

typedef struct {
    char *base;   // The folder that names start from, where nvcc is run.
    char *folder; // Where the program is run.
    GStrv sources, flags, arguments;
    GArray *files;  // Of RecipeFile: the sources, their local headers, and local libraries.
    GArray *data;   // Of RecipeFile: the files that its arguments or its strings name.
    char *input;    // The digest of its standard input, or NULL.
    bool rewritten; // Some files are not to be built as they lie, but as their digests say.
    bool travelled; // It is run on another machine, where its files must be laid out again.
} Recipe;

void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

// An empty one, based in the current folder.
Recipe *recipe_new(void);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)
// Adds to `files` or `data`, and returns NULL if the path was there already. Borrowed.
RecipeFile *recipe_add(const Recipe *recipe, GArray *files, const char *name);
// Whether a file is C, C++ or CUDA text, and whether nvcc looks in it for kernels.
bool recipe_is_text(const char *name);
bool recipe_is_cuda(const char *name);

// The digests of what the worker cannot read where it lies. The strings are borrowed.
GPtrArray *recipe_digests_to_send(const Recipe *recipe);

json_t *recipe_to_json(const Recipe *recipe);
Recipe *recipe_from_json(const json_t *json, GError **error);
// The JSON of a plan for it, with no ops yet.
json_t *recipe_plan(const Recipe *recipe);
// Identifies what is built, and with `running` what it is given too, wherever its files lie. Free
// with g_free.
char *recipe_key(const Recipe *recipe, bool running);
