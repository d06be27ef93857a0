// A Lua error cannot bound a script, since pcall catches it. So at a broken limit the hook or the
// allocator jumps straight out of Lua, and the state is thrown away block by block without running
// again. The timer's signal only raises a flag for the hook.
#include "script/sandbox.h"

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "script/convert.h"
#include "script/guards.h"

#include <lauxlib.h>
#include <lualib.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Few enough that the limit is soon noticed even when each compares two huge strings.
enum { HOOK_INSTRUCTIONS = 200 };

typedef enum { WITHIN_LIMITS, OUT_OF_TIME, OUT_OF_MEMORY } Breach;

typedef struct HeapBlock {
    struct HeapBlock *previous, *next;
} HeapBlock;

struct Sandbox {
    char *path;
    lua_State *lua;
    HeapBlock blocks;
    size_t used_bytes;
    int line;     // The script's latest line, for the message.
    bool running; // Only then is there somewhere to escape to.
    jmp_buf escape;
    timer_t timer;
    Guards guards;
};

static void link_block(Sandbox *sandbox, HeapBlock *block) {
    *block = (HeapBlock){&sandbox->blocks, sandbox->blocks.next};
    block->next->previous = sandbox->blocks.next = block;
}

static void *allocate(void *data, void *old, size_t old_size, size_t size) {
    Sandbox *sandbox = data;
    HeapBlock *block = old ? (HeapBlock *)old - 1 : NULL;
    size_t others = sandbox->used_bytes - (old ? old_size : 0);
    if (sandbox->running && size > LIMIT_SCRIPT_BYTES - MIN(others, LIMIT_SCRIPT_BYTES)) {
        longjmp(sandbox->escape, OUT_OF_MEMORY);
    }
    if (block) {
        block->previous->next = block->next;
        block->next->previous = block->previous;
    }
    if (size) {
        link_block(sandbox, block = g_realloc(block, sizeof(HeapBlock) + size));
    } else {
        g_clear_pointer(&block, g_free);
    }
    sandbox->used_bytes = others + size;
    return block ? block + 1 : NULL;
}

static void note_line(Sandbox *sandbox, lua_State *lua, int most_levels) {
    lua_Debug frame;
    for (int level = 0; level < most_levels && lua_getstack(lua, level, &frame); level++) {
        if (!lua_getinfo(lua, "Sl", &frame) || !g_str_equal(frame.source, "=script")) continue;
        sandbox->line = frame.currentline;
        return;
    }
}

static void on_hook(lua_State *lua, G_GNUC_UNUSED lua_Debug *event) {
    enum { MOST_LEVELS = 20 };
    void *data = NULL;
    lua_getallocf(lua, &data);
    Sandbox *sandbox = data;
    bool expired = sandbox->guards.expired;
    note_line(sandbox, lua, expired ? MOST_LEVELS : 1);
    if (expired) longjmp(sandbox->escape, OUT_OF_TIME);
}

static void on_deadline(G_GNUC_UNUSED int number, siginfo_t *info, G_GNUC_UNUSED void *context) {
    if (info->si_code != SI_TIMER) return;
    Sandbox *sandbox = info->si_value.sival_ptr;
    guards_expire(&sandbox->guards);
    // Lua allows this one call in a handler. The very next instruction then finds the line.
    lua_sethook(sandbox->lua, on_hook, LUA_MASKCOUNT, 1);
}

static void discard_state(Sandbox *sandbox) {
    for (HeapBlock *block = sandbox->blocks.next, *next; block != &sandbox->blocks; block = next) {
        next = block->next;
        g_free(block);
    }
    sandbox->blocks = (HeapBlock){&sandbox->blocks, &sandbox->blocks};
    sandbox->used_bytes = 0;
    sandbox->lua = NULL;
    sandbox->guards = (Guards){0};
}

static int keep_bytes(G_GNUC_UNUSED lua_State *lua, const void *bytes, size_t count, void *code) {
    g_string_append_len(code, bytes, (gssize)count);
    return 0;
}

// warpwatch's own modules are parsed once for the whole process, since that is most of the time
// that a script takes.
static const GString *bytecode_of(const char *path) {
    static GData *modules;
    GString *code = g_datalist_get_data(&modules, path);
    if (code) return code;
    lua_State *lua = luaL_newstate();
    const char *text = text_asset(path);
    if (luaL_loadbufferx(lua, text, strlen(text), path, "t") != LUA_OK)
        g_error("%s", lua_tostring(lua, -1));
    code = g_string_new(NULL);
    lua_dump(lua, keep_bytes, code, false);
    lua_close(lua);
    g_datalist_set_data(&modules, path, code);
    return code;
}

static int load_module(lua_State *lua) {
    char path[64];
    g_snprintf(path, sizeof path, "script/lua/%s.lua", luaL_checkstring(lua, 1));
    const GString *code = bytecode_of(path);
    if (luaL_loadbufferx(lua, code->str, code->len, path, "b") != LUA_OK) return lua_error(lua);
    lua_call(lua, 0, 1);
    return 1;
}

static int require_module(lua_State *lua) {
    luaL_requiref(lua, luaL_checkstring(lua, 1), load_module, false);
    return 1;
}

static int suggest(lua_State *lua) {
    enum { MOST = 256 };
    const char *word = luaL_checkstring(lua, 1), *choices[MOST + 1] = {0};
    luaL_checkstack(lua, MOST, NULL);
    for (int i = 0; i < MOST && lua_rawgeti(lua, 2, i + 1) == LUA_TSTRING; i++)
        choices[i] = lua_tostring(lua, -1);
    // Pushing a string may jump out of here, so nothing may be left to free.
    char suggestion[512];
    char *text = text_suggest(word, choices);
    g_strlcpy(suggestion, text, sizeof suggestion);
    g_free(text);
    lua_pushstring(lua, suggestion);
    return 1;
}

// These are for warpwatch's own Lua; environment.lua chooses the few that a script sees.
static void open_libraries(lua_State *lua) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},         {LUA_TABLIBNAME, luaopen_table},
        {LUA_STRLIBNAME, luaopen_string},  {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8},   {LUA_DBLIBNAME, luaopen_debug},
        {LUA_COLIBNAME, luaopen_coroutine}};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
    lua_register(lua, "require", require_module);
    lua_register(lua, "suggest", suggest);
    void *sandbox = NULL;
    lua_getallocf(lua, &sandbox);
    guards_install(&((Sandbox *)sandbox)->guards, lua);
    lua_sethook(lua, on_hook, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
}

static int call_main(lua_State *lua) {
    const char *function = lua_touserdata(lua, 1);
    const json_t *argument = lua_touserdata(lua, 2);
    if (lua_toboolean(lua, 3)) open_libraries(lua);
    luaL_requiref(lua, "main", load_module, false);
    lua_pushstring(lua, function);
    convert_to_lua(lua, argument);
    lua_call(lua, 2, 1);
    return 1;
}

static void set_timer(Sandbox *sandbox, time_t seconds) {
    timer_settime(sandbox->timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
}

static Breach run_bounded(Sandbox *sandbox, int *status) {
    switch (setjmp(sandbox->escape)) {
    case OUT_OF_TIME: return OUT_OF_TIME;
    case OUT_OF_MEMORY: return OUT_OF_MEMORY;
    default: break;
    }
    sandbox->running = true;
    set_timer(sandbox, LIMIT_SCRIPT_SECONDS);
    *status = lua_pcall(sandbox->lua, 3, 1, 0);
    return WITHIN_LIMITS;
}

json_t *sandbox_call(Sandbox *sandbox, const char *function, const json_t *argument,
                     GError **error) {
    bool fresh = !sandbox->lua;
    if (fresh) sandbox->lua = lua_newstate(allocate, sandbox);
    lua_settop(sandbox->lua, 0);
    lua_pushcfunction(sandbox->lua, call_main);
    lua_pushlightuserdata(sandbox->lua, (void *)function);
    lua_pushlightuserdata(sandbox->lua, (void *)argument);
    lua_pushboolean(sandbox->lua, fresh);
    sandbox->line = 0;
    int status = LUA_OK;
    Breach breach = run_bounded(sandbox, &status);
    sandbox->running = false;
    set_timer(sandbox, 0);
    // The deadline spoils the state even if it came after the last instruction.
    if (sandbox->guards.expired) breach = OUT_OF_TIME;
    if (breach == WITHIN_LIMITS && status == LUA_OK) return convert_from_lua(sandbox->lua);

    if (breach == OUT_OF_TIME) {
        error_at(error, sandbox->path, sandbox->line,
                 "the script ran past its time limit of %d s; is there an endless loop?",
                 LIMIT_SCRIPT_SECONDS);
    } else if (breach == OUT_OF_MEMORY) {
        error_at(error, sandbox->path, sandbox->line,
                 "the script passed its memory limit of %s; give data with fill, not "
                 "in Lua tables",
                 units_bytes((double)LIMIT_SCRIPT_BYTES).text);
    } else {
        bool is_text = lua_type(sandbox->lua, -1) == LUA_TSTRING;
        error_set(error, ERROR_INPUT, "%s",
                  is_text ? lua_tostring(sandbox->lua, -1) : "the script failed");
    }
    if (breach != WITHIN_LIMITS) discard_state(sandbox);
    return NULL;
}

bool sandbox_is_empty(const Sandbox *sandbox) {
    return !sandbox->lua;
}

Sandbox *sandbox_new(const char *path) {
    Sandbox *sandbox = g_new0(Sandbox, 1);
    sandbox->path = g_strdup(path);
    sandbox->blocks = (HeapBlock){&sandbox->blocks, &sandbox->blocks};
    sigaction(SIGVTALRM,
              &(struct sigaction){.sa_sigaction = on_deadline, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    // The thread's own processor time, so that a busy machine or Ctrl-Z does not count against the
    // script.
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGVTALRM,
                             .sigev_value.sival_ptr = sandbox};
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &sandbox->timer) != 0)
        g_error("cannot create a timer");
    return sandbox;
}

void sandbox_free(Sandbox *sandbox) {
    if (!sandbox) return;
    timer_delete(sandbox->timer);
    discard_state(sandbox);
    g_free(sandbox->path);
    g_free(sandbox);
}
