#include "preload/standin/core/watch.h"

#include "preload/standin/core/call.h"
#include "preload/standin/core/notes.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>

// Protecting pages takes time, and a program that has waited rightly so often will go on doing so.
enum { MOST_WATCHES = 64, MOST_PROTECTIONS = 4000, POLLING_MS = 100 };

typedef struct {
    WatchRange range;
    Serial serial;
    int64_t call;
    bool armed;
    uint64_t touched; // The address of the host's first touch, or 0.
    const void *pc;
    uint32_t word;  // What was there before the work that is running.
    bool rechecked; // It has been protected again, to see whether the host spins.
} WatchedRange;

static struct {
    WatchedRange watches[MOST_WATCHES];
    int count, protections;
    struct sigaction previous;
    void (*run_queue)(void);
} state;

#define FOR_EACH_WATCH(watch)                                                                      \
    for (WatchedRange * (watch) = state.watches; (watch) < state.watches + state.count; (watch)++)

static void protect(WatchedRange *watch, bool armed) {
    int closed = watch->range.kind == WATCH_COPY_SOURCE ? PROT_READ : PROT_NONE;
    mprotect(host_pointer(watch->range.first_page), watch->range.end_page - watch->range.first_page,
             armed ? closed : PROT_READ | PROT_WRITE);
    watch->armed = armed;
}

static bool covers(const WatchedRange *watch, uint64_t address) {
    return address >= watch->range.first_page && address < watch->range.end_page;
}

static uint32_t touched_word(const WatchedRange *watch) {
    uint32_t word = 0;
    memcpy(&word, host_pointer(watch->touched & ~(uint64_t)3), sizeof word);
    return word;
}

static void report(const WatchedRange *watch, int64_t call) {
    static const char *const texts[] = {
        [WATCH_COPY_SOURCE] = "The host changed a pinned buffer that an asynchronous copy had not "
                              "read yet. Wait for the copy's stream first.",
        [WATCH_COPY_TARGET] =
            "The host used a buffer that an asynchronous call had not filled yet. "
            "Call cudaStreamSynchronize or cudaDeviceSynchronize first.",
        [WATCH_KERNEL_MEMORY] =
            "The host used memory that a kernel had not written yet, since a launch "
            "returns at once. Call cudaDeviceSynchronize first.",
    };
    notes_add((StandinNote){"missing-wait", call, .pc = watch->pc}, "%s", texts[watch->range.kind]);
}

static void *recheck(G_GNUC_UNUSED void *unused) {
    g_usleep(POLLING_MS * 1000);
    call_lock();
    FOR_EACH_WATCH(watch) {
        if (!watch->touched || watch->rechecked || watch->range.kind != WATCH_KERNEL_MEMORY)
            continue;
        watch->rechecked = true;
        protect(watch, true);
    }
    call_unlock();
    return NULL;
}

// Returns whether the host is spinning.
static bool touch(WatchedRange *watch, uint64_t address, const void *pc, bool surely_a_write) {
    if (watch->touched == address && watch->rechecked) {
        watch->touched = 0;
        return true;
    }
    if (watch->touched || address < watch->range.start || address >= watch->range.end) return false;
    watch->touched = address;
    watch->pc = pc;
    if (watch->range.kind == WATCH_KERNEL_MEMORY)
        g_thread_unref(g_thread_new("watch", recheck, NULL));
    else if (watch->range.kind == WATCH_COPY_TARGET || surely_a_write)
        report(watch, watch->call);
    return false;
}

static const void *instruction_of(const ucontext_t *context) {
#if defined(__x86_64__)
    return host_pointer((uint64_t)context->uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
    return host_pointer(context->uc_mcontext.pc);
#else
    return NULL;
#endif
}

// The fault comes from the program's own use of its buffer, and so never from inside malloc.
static void on_fault(int signal, siginfo_t *info, void *context) {
    static _Thread_local uint64_t retried;
    uint64_t address = (uintptr_t)info->si_addr;
    // The stand-in itself may read an argument from such memory, or store a result there.
    bool by_program = !call_is_inside(), ours = false, spins = false, readable = true;
    call_lock();
    FOR_EACH_WATCH(watch)
    readable &= !covers(watch, address) || watch->range.kind == WATCH_COPY_SOURCE;
    FOR_EACH_WATCH(watch) {
        if (!watch->armed || !covers(watch, address)) continue;
        ours = true;
        protect(watch, false);
        if (by_program) spins |= touch(watch, address, instruction_of(context), readable);
    }
    if (spins) state.run_queue();
    call_unlock();
    // Another thread may have lifted the protection meanwhile, so a fault counts the second time.
    bool again = !ours && retried == address + 1;
    retried = ours ? 0 : address + 1;
    if (again || info->si_code <= 0) sigaction(signal, &state.previous, NULL);
    if (info->si_code <= 0) raise(signal);
}

static void install_handler(void) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    struct sigaction previous;
    sigaction(SIGSEGV, &action, &previous);
    if (previous.sa_sigaction != on_fault) state.previous = previous;
}

void watch_add(WatchRange range, Serial serial, int64_t call) {
    if (range.first_page >= range.end_page || state.protections >= MOST_PROTECTIONS) return;
    FOR_EACH_WATCH(watch) {
        if (watch->touched || watch->range.kind != range.kind ||
            watch->range.start != range.start || watch->range.end != range.end)
            continue;
        watch->serial = serial;
        watch->call = call;
        return;
    }
    if (state.count == MOST_WATCHES) return;
    install_handler();
    state.watches[state.count++] = (WatchedRange){range, serial, call};
}

void watch_before_work(void) {
    FOR_EACH_WATCH(watch) {
        if (watch->armed) protect(watch, false);
    }
    FOR_EACH_WATCH(watch) {
        if (watch->touched) watch->word = touched_word(watch);
    }
}

void watch_after_work(Serial serial, int64_t call) {
    int kept = 0;
    FOR_EACH_WATCH(watch) {
        bool changed = watch->touched && watch->range.kind == WATCH_KERNEL_MEMORY &&
                       serial <= watch->serial && touched_word(watch) != watch->word;
        if (changed) report(watch, call);
        if (!changed && watch->serial != serial) state.watches[kept++] = *watch;
    }
    state.count = kept;
}

void watch_arm(void) {
    // Where ranges overlap, the stricter protection must come last.
    for (WatchKind kind = WATCH_COPY_SOURCE; state.count && kind <= WATCH_KERNEL_MEMORY; kind++) {
        FOR_EACH_WATCH(watch) {
            if (watch->range.kind != kind || watch->armed || watch->touched) continue;
            state.protections++;
            protect(watch, true);
        }
    }
}

void watch_on_polling(void (*run_queue)(void)) {
    state.run_queue = run_queue;
}
