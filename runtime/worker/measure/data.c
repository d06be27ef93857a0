#include "worker/measure/data.h"

#include "base/units.h"
#include "model/plan/arguments.h"
#include "source/expression.h"
#include "source/modules.h"
#include "source/text/random.h"
#include "worker/measure/call.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

char *data_allocate(const Plan *plan, int index, GError **error) {
    const Buffer *buffer = &plan->buffers[index];
    char *memory = g_try_malloc((gsize)buffer_bytes(buffer));
    if (memory) return memory;
    error_at(error, plan->script, buffer->line,
             "the host has no %s free for %s; choose a smaller size",
             units_bytes((double)buffer_bytes(buffer)).text, buffer->name);
    return NULL;
}

void data_restore(char *memory, const char *contents, int poison, const Buffer *buffer) {
    if (contents) {
        memcpy(memory, contents, (size_t)buffer_bytes(buffer));
    } else {
        memset(memory, poison, (size_t)buffer_bytes(buffer));
    }
}

void data_evaluate(const Data *data, const char *kind, int buffer, char *out) {
    g_autoptr(json_t) sorted = modules_knobs(data->plan);
    g_autofree ModuleKnob *knobs = g_new0(ModuleKnob, json_object_size(sorted) + 1);
    ModuleKnob *knob = knobs;
    const char *name;
    json_t *value;
    json_object_foreach (sorted, name, value) {
        *knob++ = json_is_integer(value) ? (ModuleKnob){.whole = json_integer_value(value)}
                                         : (ModuleKnob){.real = json_real_value(value)};
    }
    ((ModuleFill *)module_function(&data->host, kind, buffer))(
        out, data->plan->buffers[buffer].count, data->initial, knobs);
}

static void fill_random(const Buffer *buffer, unsigned long long seed, char *out) {
    const Type *type = &buffer->type;
    Field first = type->fields[0];
    if (type->field_count == 1 &&
        type->size == 4) { // The usual case, and a part of every start-up.
        gint64 count = buffer->count;
        // The same value as random_real's, with no detour through a double.
        for (gint64 i = 0; first.kind == SCALAR_REAL && i < count; i++)
            ((float *)(void *)out)[i] = (float)(int)(random_bits(&seed) >> 40) / 16777216.0F;
        for (gint64 i = 0; first.kind != SCALAR_REAL && i < count; i++)
            ((int *)(void *)out)[i] = (int)random_whole(&seed, 0, 99);
        return;
    }
    for (gint64 i = 0; i < buffer->count; i++, out += type->size) {
        for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
            if (field_is_real(*field)) {
                field_set_real(*field, out, random_real(&seed, 0, 1));
            } else {
                field_set_whole(*field, out, random_whole(&seed, 0, expression_random_top(*field)));
            }
        }
    }
}

static void fill_number(const Buffer *buffer, char *out) {
    const Type *type = &buffer->type;
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (json_is_integer(buffer->fill)) {
            field_set_whole(*field, out, json_integer_value(buffer->fill));
        } else {
            field_set_real(*field, out, json_real_value(buffer->fill));
        }
    }
    for (gint64 done = type->size, all = buffer_bytes(buffer); done < all; done *= 2)
        memcpy(out + done, out, (size_t)MIN(done, all - done));
}

// The pages are shared with the worker and the other runners until something writes to them. They
// are mapped at once, so that no timed copy pays for that.
static bool map_file(Data *data, int index, const json_t *files, GError **error) {
    const Buffer *buffer = &data->plan->buffers[index];
    gsize bytes = (gsize)buffer_bytes(buffer);
    int fd = open(json_text_or(files, buffer->file, ""), O_RDONLY | O_CLOEXEC);
    bool whole = fd >= 0 && lseek(fd, 0, SEEK_END) >= (off_t)bytes;
    char *memory =
        whole ? mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0) : MAP_FAILED;
    data->file_fds[index] = MAX(fd, 0);
    if (memory == MAP_FAILED) {
        return error_at(error, data->plan->script, buffer->line, "%s did not reach the worker",
                        buffer->file_name);
    }
    // Populating a writable mapping would have copied every page.
    mprotect(memory, bytes, PROT_READ | PROT_WRITE);
    data->initial[index] = memory;
    data->mapped[index] = bytes;
    return true;
}

// Copying a small buffer is quicker than mapping it, and pointers to other buffers change with each
// run.
static bool make_image(Data *data, int index) {
    const Buffer *buffer = &data->plan->buffers[index];
    gsize bytes = (gsize)buffer_bytes(buffer);
    if (!data->makes_images || bytes < MIB || buffer->has_links) return false;
    int fd = memfd_create("buffer", MFD_CLOEXEC);
    bool has_room = fd >= 0 && posix_fallocate(fd, 0, (off_t)bytes) == 0;
    char *memory = has_room
                       ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        if (fd >= 0) close(fd);
        return false;
    }
    data->initial[index] = memory;
    data->mapped[index] = bytes;
    data->image_fds[index] = fd;
    return true;
}

static bool make_room(Data *data, int index, GError **error) {
    if (make_image(data, index)) return true;
    data->initial[index] = data_allocate(data->plan, index, error);
    if (!data->initial[index]) return false;
    memset(data->initial[index], 0, (size_t)buffer_bytes(&data->plan->buffers[index]));
    return true;
}

static void fill_buffer(Data *data, int index) {
    const Buffer *buffer = &data->plan->buffers[index];
    char *out = data->initial[index];
    if (buffer->values) {
        arguments_pack_list(buffer, out);
    } else if (json_is_string(buffer->fill)) {
        data_evaluate(data, "fill", index, out);
    } else if (buffer->fill) {
        fill_number(buffer, out);
    } else if (buffer_comes_in(buffer)) {
        fill_random(buffer, (unsigned long long)index + 1, out);
    }
}

void data_link(Data *data, char *const *addresses) {
    for (int i = 0; i < data->count; i++) buffer_link(data->plan, i, data->initial[i], addresses);
}

static bool fill_all(Data *data, const json_t *files, GError **error) {
    const Plan *plan = data->plan;
    // All exist before any is filled, since an expression may read another.
    for (int i = 0; i < plan->buffer_count; i++) {
        if (!buffer_is_filled(plan, i)) continue;
        if (plan->buffers[i].file ? !map_file(data, i, files, error) : !make_room(data, i, error))
            return false;
    }
    for (int i = 0; i < plan->buffer_count; i++) {
        if (data->initial[i] && !plan->buffers[i].file) fill_buffer(data, i);
    }
    data_link(data, data->initial);
    FOR_EACH_OP (op, plan->setup) {
        if (op->kind != OP_SETUP) continue;
        g_autofree void **arguments =
            call_arguments(&data->host, plan, op, data->initial, NULL, error);
        if (!arguments) return false;
        call_function(&data->host, plan, op)(arguments);
    }
    return true;
}

static void release_buffer(Data *data, int buffer) {
    if (data->mapped[buffer]) {
        munmap(data->initial[buffer], data->mapped[buffer]);
    } else {
        g_free(data->initial[buffer]);
    }
}

static void release_contents(Data *data) {
    for (int i = 0; i < data->count; i++) release_buffer(data, i);
    g_free(data->initial);
    g_free(data->mapped);
    for (int i = 0; i < data->count; i++) {
        if (data->file_fds[i]) close(data->file_fds[i]);
        if (data->image_fds[i]) close(data->image_fds[i]);
    }
    g_free(data->file_fds);
    g_free(data->image_fds);
    g_clear_pointer(&data->key, g_free);
}

bool data_load(Data *data, const Load *load, GError **error) {
    g_clear_pointer(&data->plan, plan_free);
    g_clear_pointer(&data->report, report_free);
    g_clear_pointer(&data->expected_file, g_mapped_file_unref);
    data->plan = plan_parse(load->plan, error);
    data->report = data->plan ? report_parse(load->report, error) : NULL;
    if (!data->report || !module_load(&data->host, load->host, error)) return false;
    if (g_strcmp0(data->key, load->data_key) == 0) return true;

    release_contents(data);
    data->generation++;
    data->count = data->plan->buffer_count;
    data->initial = g_new0(char *, (gsize)data->count + 1);
    data->mapped = g_new0(gsize, (gsize)data->count + 1);
    data->file_fds = g_new0(int, (gsize)data->count + 1);
    data->image_fds = g_new0(int, (gsize)data->count + 1);
    if (!fill_all(data, load->files, error)) return false;
    data->key = g_strdup(load->data_key);
    return true;
}

gsize data_expected_offset(const Plan *plan, int buffer) {
    gsize offset = 0;
    for (int i = 0; i < buffer; i++) {
        if (plan_expects(plan, i))
            offset += ((gsize)buffer_bytes(&plan->buffers[i]) + 63) / 64 * 64;
    }
    return offset;
}

bool data_map_expected(Data *data, const char *path, GError **error) {
    if (data->expected_file || !path) return true;
    data->expected_file = g_mapped_file_new(path, false, error);
    if (!data->expected_file) return false;
    return g_mapped_file_get_length(data->expected_file) >=
               data_expected_offset(data->plan, data->plan->buffer_count) ||
           error_set(error, ERROR_LOST, "the reference's results are incomplete");
}

const char *data_expected(const Data *data, int buffer) {
    if (!data->expected_file || !plan_expects(data->plan, buffer)) return NULL;
    return g_mapped_file_get_contents(data->expected_file) +
           data_expected_offset(data->plan, buffer);
}
