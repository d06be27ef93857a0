// cuRAND's generators. The real library, which the program has loaded, makes the same numbers on
// the host, so the stand-in asks it for those and copies them to the device.
#include "preload/standin/core/copy.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/core/submit.h"

#include <dlfcn.h>

enum { SUCCESS = 0, NOT_INITIALISED = 101, NO_ROOM = 102, LAUNCH_FAILURE = 201 };

// From each generator that the program meant for the device to its stream.
static GHashTable *streams(void) {
    static GHashTable *table;
    if (!table) table = g_hash_table_new(NULL, NULL);
    return table;
}

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

int curandCreateGeneratorHost(void **generator, int kind);
EXPORT int curandCreateGenerator(void **generator, int kind);
EXPORT int curandDestroyGenerator(void *generator);
EXPORT int curandSetStream(void *generator, cudaStream_t stream);

int curandCreateGenerator(void **generator, int kind) {
    int status = REAL(curandCreateGeneratorHost)(generator, kind);
    call_lock();
    if (status == SUCCESS) g_hash_table_insert(streams(), *generator, NULL);
    call_unlock();
    return status;
}

int curandDestroyGenerator(void *generator) {
    call_lock();
    g_hash_table_remove(streams(), generator);
    call_unlock();
    return REAL(curandDestroyGenerator)(generator);
}

int curandSetStream(void *generator, cudaStream_t stream) {
    call_lock();
    if (g_hash_table_contains(streams(), generator))
        g_hash_table_insert(streams(), generator, stream);
    call_unlock();
    return generator ? SUCCESS : NOT_INITIALISED;
}

static bool is_for_device(void *generator) {
    call_lock();
    bool known = g_hash_table_contains(streams(), generator);
    call_unlock();
    return known;
}

static int deliver(void *generator, void *to, const void *numbers, size_t bytes) {
    cudaError_t status =
        call_enter("curandGenerate", true)
            ?: copy_submit_generated(to, numbers, bytes, g_hash_table_lookup(streams(), generator));
    call_leave(cudaSuccess);
    return status ? LAUNCH_FAILURE : SUCCESS;
}

// Numbers that would take too long to make are left out, like the blocks of a large launch.
static bool is_left_out(void *to, size_t count, size_t bytes) {
    enum { INSTRUCTIONS_PER_NUMBER = 2 };
    call_lock();
    bool fits = survey_afford(memory_survey(), (double)count * INSTRUCTIONS_PER_NUMBER);
    if (!fits) {
        notes_distrust("it asks cuRAND for more numbers than can be made here in good time");
        queue_run_all();
        memory_mark_written(address_of(to), count * bytes, true);
    }
    call_unlock();
    return !fits;
}

#define SPREAD(...) __VA_ARGS__
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GENERATE(name, Type, more_parameters, more_arguments)                                      \
    EXPORT int name(void *generator, Type *to, size_t count SPREAD more_parameters);               \
    int name(void *generator, Type *to, size_t count SPREAD more_parameters) {                     \
        if (!is_for_device(generator))                                                             \
            return REAL(name)(generator, to, count SPREAD more_arguments);                         \
        if (is_left_out(to, count, sizeof(Type))) return SUCCESS;                                  \
        g_autofree Type *numbers = g_try_new(Type, MAX(count, 1));                                 \
        if (!numbers) return NO_ROOM;                                                              \
        return REAL(name)(generator, numbers, count SPREAD more_arguments)                         \
                   ?: deliver(generator, to, numbers, count * sizeof(Type));                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

GENERATE(curandGenerate, unsigned, (), ())
GENERATE(curandGenerateLongLong, unsigned long long, (), ())
GENERATE(curandGenerateUniform, float, (), ())
GENERATE(curandGenerateUniformDouble, double, (), ())
GENERATE(curandGenerateNormal, float, (, float mean, float spread), (, mean, spread))
GENERATE(curandGenerateNormalDouble, double, (, double mean, double spread), (, mean, spread))
GENERATE(curandGenerateLogNormal, float, (, float mean, float spread), (, mean, spread))
GENERATE(curandGenerateLogNormalDouble, double, (, double mean, double spread), (, mean, spread))
GENERATE(curandGeneratePoisson, unsigned, (, double lambda), (, lambda))
