// A Lua state with bounded time and memory. It runs warpwatch's own Lua (script/lua/), which runs
// the script.
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct Sandbox Sandbox;

// `path` names the script in errors.
Sandbox *sandbox_new(const char *path);
void sandbox_free(Sandbox *sandbox);
// Calls a function of script/lua/main.lua with one table, and returns its result.
json_t *sandbox_call(Sandbox *sandbox, const char *function, const json_t *argument,
                     GError **error);
// Whether it has lost its state, because the last call broke a limit.
bool sandbox_is_empty(const Sandbox *sandbox);
