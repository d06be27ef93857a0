#include "worker/serve/builds.h"

#include "base/bounds.h"

// Each blob holds a descriptor.
enum { MOST_BLOBS = 64 };

void builds_init(Builds *builds, Children *children) {
    *builds = (Builds){children, blob_table_new()};
}

void builds_clear(Builds *builds) {
    g_hash_table_unref(builds->blobs);
}

void builds_trim(Builds *builds) {
    if (g_hash_table_size(builds->blobs) > MOST_BLOBS) g_hash_table_remove_all(builds->blobs);
}

static bool start(Builds *builds, ChildId builder, const json_t *task, const char *key,
                  GError **error) {
    Child *child = &builds->children->each[builder];
    if (g_hash_table_contains(builds->blobs, key) || g_strcmp0(child->awaited, key) == 0)
        return true;
    if (!child_settle(builds->children, builder, error)) return false;
    child_send(builds->children, builder, json_incref((json_t *)task));
    child->awaited = child->process.pid ? g_strdup(key) : NULL;
    return true;
}

static bool start_task(Builds *builds, ChildId builder, const json_t *task, GError **error) {
    g_autofree char *key = json_digest(task);
    return start(builds, builder, task, key, error);
}

static json_t *receive(Builds *builds, ChildId builder, const char *script, GError **error) {
    g_autoptr(GError) failure = NULL;
    json_t *reply = child_receive(builds->children, builder, LIMIT_COMPILE_SECONDS, &failure);
    if (g_error_matches(failure, CHILD_ERROR, CHILD_TIMED_OUT)) {
        error_at(error, script, 0, "compiling took longer than the limit of %s", failure->message);
    } else if (g_error_matches(failure, CHILD_ERROR, CHILD_DIED)) {
        error_at(error, script, 0, "the compiler crashed (%s)", failure->message);
    } else if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return reply;
}

const Blob *builds_finish(Builds *builds, ChildId builder, const json_t *task, const char *member,
                          const char *script, GError **error) {
    g_autofree char *key = json_digest(task);
    if (!start(builds, builder, task, key, error)) return NULL;
    Blob *blob = g_hash_table_lookup(builds->blobs, key);
    if (blob) return blob;
    g_autoptr(json_t) reply = receive(builds, builder, script, error);
    if (!reply) return NULL;
    gsize size = 0;
    g_autofree guchar *data = g_base64_decode(json_text_or(reply, member, ""), &size);
    json_object_del(reply, member);
    blob = blob_new(key, data, size, error);
    if (!blob) return NULL;
    blob->facts = g_steal_pointer(&reply);
    g_hash_table_insert(builds->blobs, blob->key, blob);
    return blob;
}

const Blob *builds_kernels(Builds *builds, const Build *build, int arch, GError **error) {
    g_autoptr(json_t) task =
        json_pack("{s:s, s:o, s:i}", "op", "kernels", "build", build_to_json(build), "arch", arch);
    return builds_finish(builds, CHILD_NVRTC, task, "cubin", build->script, error);
}

void builds_expect_edit(Builds *builds, const Build *build, int arch) {
    const Child *child = &builds->children->each[CHILD_NVRTC];
    if (!child->process.pid || child->awaited) return;
    if (child_settle(builds->children, CHILD_NVRTC, NULL))
        child_send(builds->children, CHILD_NVRTC,
                   json_pack("{s:s, s:o, s:i}", "op", "ready", "build", build_to_json(build),
                             "arch", arch));
}

static json_t *ptx_task(const Build *build, int arch, bool debug) {
    return json_pack("{s:s, s:o, s:i, s:b}", "op", "ptx", "build", build_to_json(build), "arch",
                     arch, "debug", debug);
}

static ChildId ptx_builder(bool debug) {
    return debug ? CHILD_HAZARDS_NVRTC : CHILD_COUNTS_NVRTC;
}

const Blob *builds_ptx(Builds *builds, const Build *build, int arch, bool debug, bool apart,
                       GError **error) {
    g_autoptr(json_t) task = ptx_task(build, arch, debug);
    return builds_finish(builds, apart ? ptx_builder(debug) : CHILD_NVRTC, task, "ptx",
                         build->script, error);
}

void builds_start_ptx(Builds *builds, const Build *build, int arch) {
    for (int debug = 0; debug <= 1; debug++) {
        g_autoptr(json_t) task = ptx_task(build, arch, debug);
        if (!builds->children->each[ptx_builder(debug)].owes)
            start_task(builds, ptx_builder(debug), task, NULL);
    }
}

static json_t *native_task(const char *source, const char *script) {
    return json_pack("{s:s, s:o, s:s}", "op", "native", "source", json_from_bytes(source, -1),
                     "script", script);
}

bool builds_start_native(Builds *builds, ChildId builder, const char *source, const char *script,
                         GError **error) {
    g_autoptr(json_t) task = native_task(source, script);
    return start_task(builds, builder, task, error);
}

const Blob *builds_native(Builds *builds, ChildId builder, const char *source, const char *script,
                          GError **error) {
    g_autoptr(json_t) task = native_task(source, script);
    return builds_finish(builds, builder, task, "module", script, error);
}
