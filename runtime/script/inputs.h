// The files from which a script fills its buffers. Each is read once, and is then known by the
// digest of the bytes that its buffer gets.
#pragma once

#include "base/error.h"
#include "model/plan/type.h"

typedef struct Inputs Inputs;

// `script` is the path that files are relative to, and that errors name.
Inputs *inputs_new(const char *script);
void inputs_free(Inputs *inputs);

// What gpu.file tells a script. `wanted` has the "file_name", "line" and perhaps "header" and
// "table_options". A script may want only a file's size, so what is wrong with its numbers is no
// error yet, but the "problem".
json_t *inputs_describe(Inputs *inputs, const json_t *wanted, GError **error);
// Completes a draft's buffer that has a "file_name": its "file" becomes the digest, and "format"
// says how the file was read unless that was byte for byte. Fails unless the file suits the buffer.
bool inputs_bind(Inputs *inputs, json_t *buffer, const Type *type, GError **error);
// Keeps bytes, and takes their reference. Returns their digest; free it with g_free.
char *inputs_add(Inputs *inputs, GBytes *bytes);
// The same for the file at `path`, which is read only once. NULL with an error.
char *inputs_add_file(Inputs *inputs, const char *path, GError **error);
// The files that have been read, as the script names them, and then NULL. Free the list with
// g_free.
const char **inputs_file_names(const Inputs *inputs);
// The table from digests to GBytes, for code below script/ to add to. Borrowed.
GHashTable *inputs_table(Inputs *inputs);
// The bytes behind any of those digests. Borrowed.
GBytes *inputs_bytes(const Inputs *inputs, const char *digest);
