#include "preload/standin/core/watch.h"

#include "preload/standin/core/call.h"
#include "preload/standin/core/notes.h"
#include "survey/launch.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Protecting pages takes time, and a program that has waited rightly so often will go on doing so.
enum { MOST_WATCHES = 64, MOST_TOUCHES = 16, MOST_PROTECTIONS = 16000, POLLING_MS = 100 };
// A kernel that reads no more than this of a buffer may be waiting there for the host's signal.
enum { FLAG_BYTES = 8 };

typedef struct {
    uint64_t address, bytes;
    const void *pc;
    bool is_write; // False where that is not known.
    uint32_t word; // What was there before the work that is running.
} HostTouch;

typedef struct {
    WatchRange range;
    Serial serial;
    int64_t call;
    bool armed;
    HostTouch touches[MOST_TOUCHES]; // The first read and the first write of a few pages.
    int touch_count;
    bool is_spent;   // It has been opened for good.
    bool is_changed; // The work that is running has been found to conflict with a touch.
    bool recheck_is_due;
    bool rechecked; // It has been protected again since its last touch, to see if the host spins.
} WatchedRange;

static struct {
    WatchedRange watches[MOST_WATCHES];
    int count, protections;
    struct sigaction previous;
    void (*run_queue)(void);
} state;

#define FOR_EACH_WATCH(watch)                                                                      \
    for (WatchedRange * (watch) = state.watches; (watch) < state.watches + state.count; (watch)++)
#define FOR_EACH_TOUCH(touch, watch)                                                               \
    for (HostTouch * (touch) = (watch)->touches;                                                   \
         (touch) < (watch)->touches + (watch)->touch_count; (touch)++)

static void protect(WatchedRange *watch, bool armed) {
    int closed = watch->range.kind == WATCH_COPY_SOURCE ? PROT_READ : PROT_NONE;
    mprotect(host_pointer(watch->range.first_page), watch->range.end_page - watch->range.first_page,
             armed ? closed : PROT_READ | PROT_WRITE);
    watch->armed = armed;
}

static void spend(WatchedRange *watch) {
    protect(watch, false);
    watch->is_spent = true;
}

static bool overlaps(uint64_t start, uint64_t end, const HostTouch *touch) {
    return touch->address < end && touch->address + touch->bytes > start;
}

static bool guards(const WatchedRange *watch, const HostTouch *touch) {
    return watch->armed && overlaps(watch->range.first_page, watch->range.end_page, touch);
}

static void report(const HostTouch *touch, int64_t call, const char *text) {
    notes_add((StandinNote){"missing-wait", call, .pc = touch->pc}, "%s", text);
}

// ---- The host's touches ----

static void *recheck(G_GNUC_UNUSED void *unused) {
    g_usleep(POLLING_MS * 1000);
    call_lock();
    FOR_EACH_WATCH(watch) {
        if (!watch->recheck_is_due || watch->is_spent) continue;
        watch->recheck_is_due = false;
        watch->rechecked = true;
        protect(watch, true);
    }
    call_unlock();
    return NULL;
}

static void judge_for_copy(const WatchedRange *watch, const HostTouch *touch) {
    if (!overlaps(watch->range.start, watch->range.end, touch)) return;
    if (watch->range.kind == WATCH_COPY_TARGET)
        report(touch, watch->call,
               "The host used a buffer that an asynchronous call had not filled yet. Call "
               "cudaStreamSynchronize or cudaDeviceSynchronize first.");
    if (watch->range.kind == WATCH_COPY_SOURCE && touch->is_write)
        report(touch, watch->call,
               "The host changed a pinned buffer that an asynchronous copy had not read yet. Wait "
               "for the copy's stream first.");
}

static void add_touch(WatchedRange *watch, const HostTouch *touch) {
    watch->touches[watch->touch_count++] = *touch;
    watch->rechecked = false;
    if (watch->touch_count == MOST_TOUCHES) spend(watch);
    judge_for_copy(watch, touch);
}

static void expect_spinning(WatchedRange *watch) {
    if (watch->range.kind != WATCH_KERNEL_MEMORY || watch->recheck_is_due) return;
    watch->recheck_is_due = true;
    g_thread_unref(g_thread_new("watch", recheck, NULL));
}

static bool is_spinning(const WatchedRange *watch, const HostTouch *touch) {
    return watch->rechecked && !touch->is_write &&
           watch->touches[watch->touch_count - 1].address == touch->address;
}

// Whether a read of this page has been let through since the range was last protected.
static bool was_read(const WatchedRange *watch, uint64_t page) {
    if (watch->rechecked || !watch->touch_count) return false;
    return watch->touches[watch->touch_count - 1].address - page < (uint64_t)getpagesize();
}

// A spin is a wait, which excuses the touches before it.
static void wait_for_spin(void) {
    FOR_EACH_WATCH(watch) {
        watch->touch_count = 0;
        watch->recheck_is_due = watch->rechecked = false;
    }
    state.run_queue();
}

// Opens the touched page, for reading alone if that will do. Returns whether it was protected.
static bool let_through(HostTouch touch, bool by_program) {
    uint64_t page_bytes = (uint64_t)getpagesize(), page = touch.address / page_bytes * page_bytes;
    bool ours = false, spins = false, may_be_write = false;
    FOR_EACH_WATCH(watch) {
        if (!guards(watch, &touch)) continue;
        ours = true;
        spins |= by_program && is_spinning(watch, &touch);
        may_be_write |= was_read(watch, page);
    }
    if (spins) wait_for_spin();
    if (spins || !ours) return ours;
    bool opens_fully = touch.is_write || may_be_write || !by_program;
    mprotect(host_pointer(page), page_bytes, opens_fully ? PROT_READ | PROT_WRITE : PROT_READ);
    FOR_EACH_WATCH(watch) {
        if (!by_program || !guards(watch, &touch)) continue;
        add_touch(watch, &touch);
        expect_spinning(watch);
    }
    return true;
}

static HostTouch touch_of(const siginfo_t *info, const ucontext_t *context) {
    HostTouch touch = {address_of(info->si_addr), 1};
#if defined(__x86_64__)
    enum { FAULT_ON_WRITE = 2 };
    touch.pc = host_pointer((uint64_t)context->uc_mcontext.gregs[REG_RIP]);
    touch.is_write = context->uc_mcontext.gregs[REG_ERR] & FAULT_ON_WRITE;
#elif defined(__aarch64__)
    touch.pc = host_pointer(context->uc_mcontext.pc);
#endif
    // A page that only a copy's source protects can be read.
    bool is_readable = true;
    FOR_EACH_WATCH(watch) {
        if (guards(watch, &touch) && watch->range.kind != WATCH_COPY_SOURCE) is_readable = false;
    }
    touch.is_write |= is_readable;
    return touch;
}

// The fault comes from the program's own use of its buffer, and so never from inside malloc.
static void on_fault(int signal, siginfo_t *info, void *context) {
    static _Thread_local uint64_t retried;
    uint64_t address = (uintptr_t)info->si_addr;
    // The stand-in itself may read an argument from such memory, or store a result there.
    bool by_program = !call_is_inside();
    call_lock();
    bool ours = let_through(touch_of(info, context), by_program);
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

void watch_host_range(uint64_t address, uint64_t bytes, bool is_write, const void *pc) {
    HostTouch touch = {address, bytes, pc, is_write};
    bool by_program = !call_is_inside(), is_guarded = false;
    // Nearly every call is for other memory, and must not wait for the lock.
    FOR_EACH_WATCH(watch) is_guarded |= guards(watch, &touch);
    if (!is_guarded || !bytes) return;
    call_lock();
    FOR_EACH_WATCH(watch) {
        if (!guards(watch, &touch)) continue;
        if (by_program) add_touch(watch, &touch);
        spend(watch);
    }
    call_unlock();
}

// ---- The work ----

void watch_add(WatchRange range, Serial serial, int64_t call) {
    if (range.first_page >= range.end_page || state.protections >= MOST_PROTECTIONS) return;
    FOR_EACH_WATCH(watch) {
        // A touch that came before this work was queued is no concern of it.
        if (watch->touch_count || watch->is_spent || watch->range.kind != range.kind ||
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

static uint32_t word_at(const WatchedRange *watch, const HostTouch *touch) {
    uint32_t word = 0;
    uint64_t address = MAX(touch->address, watch->range.first_page);
    memcpy(&word, host_pointer(address & ~(uint64_t)3), sizeof word);
    return word;
}

void watch_before_work(void) {
    FOR_EACH_WATCH(watch) {
        if (watch->armed) protect(watch, false);
    }
    FOR_EACH_WATCH(watch) {
        FOR_EACH_TOUCH(touch, watch) touch->word = word_at(watch, touch);
    }
}

static void report_unwritten(WatchedRange *watch, const HostTouch *touch, int64_t call) {
    watch->is_changed = true;
    report(touch, call,
           "The host used memory that a kernel had not written yet, since a launch returns at "
           "once. Call cudaDeviceSynchronize first.");
}

static bool meets(const SimFootprint *footprint, const SimTouch *use, const HostTouch *touch) {
    uint64_t start = footprint->array.address;
    SimRange run;
    return sim_bytes_next_run(use->bytes, MAX(touch->address, start) - start, &run) &&
           overlaps(start + run.start, start + run.end, touch);
}

static void judge_for_launch(WatchedRange *watch, const SimFootprint *footprint, int64_t call) {
    FOR_EACH_TOUCH(touch, watch) {
        if (meets(footprint, &footprint->written, touch) ||
            meets(footprint, &footprint->updated, touch)) {
            report_unwritten(watch, touch, call);
        } else if (touch->is_write && meets(footprint, &footprint->read, touch) &&
                   sim_bytes_count(footprint->read.bytes) > FLAG_BYTES) {
            watch->is_changed = true;
            report(touch, call,
                   "The host changed memory that a kernel had not read yet, since a launch returns "
                   "at once. Call cudaDeviceSynchronize first.");
        }
        if (watch->is_changed) return;
    }
}

static bool is_judged_by(const WatchedRange *watch, Serial serial) {
    return watch->range.kind == WATCH_KERNEL_MEMORY && serial <= watch->serial &&
           !watch->is_changed;
}

// A kernel that fences for the host, and stores a word or two here, means them to be polled.
static bool is_flag_for_host(const SimReport *report, const SimFootprint *footprint) {
    uint64_t bytes = sim_bytes_count(footprint->written.bytes);
    return report->fences_system && !footprint->updated.bytes && bytes > 0 && bytes <= FLAG_BYTES;
}

void watch_after_launch(const SimReport *report, Serial serial, int64_t call) {
    FOR_EACH_WATCH(watch) {
        const SimFootprint *footprint = footprint_at(report, watch->range.start);
        if (!footprint || !is_judged_by(watch, serial)) continue;
        if (is_flag_for_host(report, footprint)) {
            watch->is_changed = true;
        } else {
            judge_for_launch(watch, footprint, call);
        }
    }
}

void watch_after_work(Serial serial, int64_t call) {
    int kept = 0;
    FOR_EACH_WATCH(watch) {
        // A library's work has no footprint, and shows only in what it changes.
        FOR_EACH_TOUCH(touch, watch) {
            if (is_judged_by(watch, serial) && word_at(watch, touch) != touch->word)
                report_unwritten(watch, touch, call);
        }
        if (!watch->is_changed && watch->serial != serial) state.watches[kept++] = *watch;
    }
    state.count = kept;
}

void watch_arm(void) {
    // Where ranges overlap, the stricter protection must come last.
    for (WatchKind kind = WATCH_COPY_SOURCE; state.count && kind <= WATCH_KERNEL_MEMORY; kind++) {
        FOR_EACH_WATCH(watch) {
            if (watch->range.kind != kind || watch->armed || watch->is_spent) continue;
            state.protections++;
            protect(watch, true);
        }
    }
}

void watch_on_polling(void (*run_queue)(void)) {
    state.run_queue = run_queue;
}
