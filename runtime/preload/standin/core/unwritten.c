#include "preload/standin/core/unwritten.h"

#include "model/inspection/flaw.h"
#include "preload/standin/core/memory.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/core/queue.h"

#include <link.h>
#include <signal.h>
#include <sys/mman.h>

#ifdef __x86_64__

enum {
    PAGE_BYTES = 4096,
    MOST_PAGES = 64,
    PAGES_OF_A_COPY = 4,
    MOST_FAULTS = 20 * 1000, // Of a page. One that holds a loop's variables soon has as many.
    POISON = 0xA5,           // A byte that no longer holds this has been set by the host.
    // Gaps this short and this many are the unset fields of structs, which the host copies whole.
    FIELD_BYTES = 32,
    LEAST_FIELDS = 16,
    TRAP_FLAG = 0x100,
    WRITE_FAULT = 2,
    SIGNAL_STACK_BYTES = 1 << 20,
};

typedef struct {
    uint64_t start;
    int64_t call;
    bool unwritten[PAGE_BYTES];
    int faults;
    HostUse use;
    const void *pc;
} WatchedPage;

static struct {
    WatchedPage pages[MOST_PAGES];
    int count;
    uint64_t code_start, code_end; // The program's own, without its libraries.
} state;

static void protect(const WatchedPage *page, bool closed) {
    mprotect(host_pointer(page->start), PAGE_BYTES, closed ? PROT_NONE : PROT_READ | PROT_WRITE);
}

static bool is_watched(const WatchedPage *page) {
    return page->use != HOST_USE_SEEN && page->faults < MOST_FAULTS;
}

void unwritten_arm(void) {
    for (const WatchedPage *page = state.pages; page < state.pages + state.count; page++) {
        if (is_watched(page)) protect(page, true);
    }
}

static bool has_fields(const WatchedPage *page) {
    int gaps = 0, length = 0;
    for (int at = 0; at < PAGE_BYTES; at++) {
        length = page->unwritten[at] ? length + 1 : 0;
        gaps += length == 1;
        if (length > FIELD_BYTES) return false;
    }
    return gaps >= LEAST_FIELDS;
}

static void note_read(WatchedPage *page, uint64_t address, uint64_t pc) {
    bool is_poison = *(const guint8 *)host_pointer(address) == POISON;
    if (!page->unwritten[address - page->start] || !is_poison || page->use == HOST_USE_SEEN) return;
    bool is_programs = pc >= state.code_start && pc < state.code_end;
    page->use = is_programs && !has_fields(page) ? HOST_USE_SEEN : HOST_USE_POSSIBLE;
    page->pc = host_pointer(pc);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint64_t address = address_of(info->si_addr);
    bool is_ours = false;
    for (WatchedPage *page = state.pages; page < state.pages + state.count; page++) {
        // A page that has been unmapped since would fault for ever.
        if (address - page->start >= PAGE_BYTES || page->faults++ > 2 * MOST_FAULTS) continue;
        is_ours = true;
        protect(page, false);
        if (call_is_inside()) continue;
        if (!(registers[REG_ERR] & WRITE_FAULT))
            note_read(page, address, (uint64_t)registers[REG_RIP]);
        registers[REG_EFL] |= TRAP_FLAG;
    }
    if (!is_ours) signal(number, SIG_DFL);
}

static void on_step(G_GNUC_UNUSED int number, G_GNUC_UNUSED siginfo_t *info, void *context) {
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    unwritten_arm();
}

static int find_own_code(struct dl_phdr_info *object, G_GNUC_UNUSED size_t size,
                         G_GNUC_UNUSED void *data) {
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
        state.code_start = object->dlpi_addr + segment->p_vaddr;
        state.code_end = state.code_start + segment->p_memsz;
    }
    return 1; // The first object is the program.
}

// The page may be the top of this thread's stack, where no handler could run.
static void install_handlers(void) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
        stack = (stack_t){.ss_sp = g_malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
        sigaltstack(&stack, NULL);
    }
    dl_iterate_phdr(find_own_code, NULL);
    int flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = flags}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = flags}, NULL);
}

static int pages_of(int64_t call) {
    int count = 0;
    for (int i = 0; i < state.count; i++) count += state.pages[i].call == call;
    return count;
}

// Watches the page of the first unwritten byte from `offset` on.
static void watch_from(uint64_t to, uint64_t from, uint64_t bytes, uint64_t offset) {
    uint64_t first = 0;
    if (!sim_memory_unwritten(memory_simulated(), from + offset, bytes - offset, &first)) return;
    uint64_t start = (to + offset + first) / PAGE_BYTES * PAGE_BYTES;
    int64_t call = queue_running().call;
    WatchedPage *page = state.pages;
    while (page < state.pages + state.count && (page->start != start || page->call != call)) page++;
    if (page == state.pages + state.count) {
        if (state.count == MOST_PAGES || pages_of(call) == PAGES_OF_A_COPY) return;
        *page = (WatchedPage){start, call, .use = HOST_USE_NONE};
        state.count++;
    }
    for (uint64_t at = MAX(start, to); at < MIN(start + PAGE_BYTES, to + bytes); at++) {
        page->unwritten[at - start] =
            sim_memory_unwritten(memory_simulated(), from + (at - to), 1, NULL);
        if (page->unwritten[at - start]) *(guint8 *)host_pointer(at) = POISON;
    }
    install_handlers();
}

void unwritten_watch(uint64_t to, uint64_t from, uint64_t bytes) {
    // A host that checks one element most often takes the last.
    const uint64_t offsets[] = {0, bytes - 1, bytes / 2, bytes / 4 * 3};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) watch_from(to, from, bytes, offsets[i]);
}

void unwritten_finish(void) {
    for (WatchedPage *page = state.pages; page < state.pages + state.count; page++) {
        bool was_given_up = page->use == HOST_USE_NONE && !is_watched(page);
        page->faults = MOST_FAULTS;
        protect(page, false);
        if (was_given_up) continue;
        notes_add((StandinNote){"host-use", page->call, host_use_names[page->use],
                                .line = (int)page->call, .pc = page->pc},
                  "The host's use of unwritten bytes was watched.");
    }
}

#else

// Only x86-64 lets a process step through its own instructions, so the use stays unknown.
void unwritten_watch(G_GNUC_UNUSED uint64_t to, G_GNUC_UNUSED uint64_t from,
                     G_GNUC_UNUSED uint64_t bytes) {}

void unwritten_arm(void) {}

void unwritten_finish(void) {}

#endif
