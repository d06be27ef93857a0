#include "worker/contain/tracee.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

typedef struct user_regs_struct Registers;
typedef unsigned long long CpuRegister;

// A function may use this much below the stack pointer without moving it.
enum { RED_ZONE_BYTES = 128 };

#if defined(__x86_64__)

enum { ARCHITECTURE = AUDIT_ARCH_X86_64 };
#define NUMBER orig_rax
#define RESULT rax
#define STACK rsp

static CpuRegister *argument_in(Registers *registers, int index) {
    CpuRegister *const places[] = {&registers->rdi, &registers->rsi, &registers->rdx,
                                   &registers->r10, &registers->r8,  &registers->r9};
    return places[index];
}

static void set_number(const Tracee *tracee, Registers *registers) {
    registers->NUMBER = (CpuRegister)tracee->number;
}

#elif defined(__aarch64__)

enum { ARCHITECTURE = AUDIT_ARCH_AARCH64 };
#define NUMBER regs[8]
#define RESULT regs[0]
#define STACK sp

static CpuRegister *argument_in(Registers *registers, int index) {
    return &registers->regs[index];
}

static void set_number(const Tracee *tracee, G_GNUC_UNUSED Registers *registers) {
    int number = (int)tracee->number;
    struct iovec place = {&number, sizeof number};
    ptrace(PTRACE_SETREGSET, tracee->id, (long)NT_ARM_SYSTEM_CALL, &place);
}

#else
#error "CUDA runs only on x86-64 and 64-bit Arm"
#endif

guint32 tracee_architecture(void) {
    return ARCHITECTURE;
}

static bool get_registers(const Tracee *tracee, Registers *registers) {
    struct iovec place = {registers, sizeof *registers};
    return ptrace(PTRACE_GETREGSET, tracee->id, (long)NT_PRSTATUS, &place) == 0;
}

static void set_registers(const Tracee *tracee, Registers *registers) {
    struct iovec place = {registers, sizeof *registers};
    ptrace(PTRACE_SETREGSET, tracee->id, (long)NT_PRSTATUS, &place);
}

bool tracee_enter(Tracee *tracee) {
    tracee->is_altered = tracee->is_answered = false;
    if (!get_registers(tracee, &tracee->entered)) return false;
    tracee->number = (long)tracee->entered.NUMBER;
    tracee->spare = tracee->entered.STACK - RED_ZONE_BYTES;
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        tracee->arguments[i] = *argument_in(&tracee->entered, i);
    return true;
}

void tracee_alter(Tracee *tracee) {
    Registers registers = tracee->entered;
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++) *argument_in(&registers, i) = tracee->arguments[i];
    set_number(tracee, &registers);
    set_registers(tracee, &registers);
}

void tracee_leave(Tracee *tracee) {
    Registers registers;
    if (!tracee->is_altered || !get_registers(tracee, &registers)) return;
    CpuRegister result = tracee->is_answered ? (CpuRegister)tracee->answer : registers.RESULT;
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        *argument_in(&registers, i) = *argument_in(&tracee->entered, i);
    registers.RESULT = result;
    set_registers(tracee, &registers);
    tracee->is_altered = false;
}

void tracee_answer(Tracee *tracee, long answer) {
    tracee->number = SYS_getpid; // It does nothing, and ends as any call does.
    tracee->is_altered = tracee->is_answered = true;
    tracee->answer = answer;
}

void tracee_point(Tracee *tracee, int argument, const void *bytes, size_t size) {
    tracee->spare = (tracee->spare - size) & ~(guint64)(sizeof(long) - 1);
    tracee->arguments[argument] = tracee->spare;
    tracee->is_altered = true;
    if (!tracee_write(tracee, tracee->spare, bytes, size)) tracee_answer(tracee, -EFAULT);
}

// Memory goes a word at a time, since ptrace alone of the ways to reach it makes a stack grow.
static bool peek(const Tracee *tracee, guint64 address, long *word) {
    errno = 0;
    *word = ptrace(PTRACE_PEEKDATA, tracee->id, address, NULL);
    return errno == 0;
}

bool tracee_read(const Tracee *tracee, guint64 address, void *bytes, size_t size) {
    for (size_t done = 0, count; done < size; done += count) {
        size_t offset = (address + done) % sizeof(long);
        long word = 0;
        if (!peek(tracee, address + done - offset, &word)) return false;
        count = MIN(sizeof word - offset, size - done);
        memcpy((char *)bytes + done, (char *)&word + offset, count);
    }
    return true;
}

bool tracee_write(const Tracee *tracee, guint64 address, const void *bytes, size_t size) {
    for (size_t done = 0, count; done < size; done += count) {
        size_t offset = (address + done) % sizeof(long);
        guint64 start = address + done - offset;
        long word = 0;
        count = MIN(sizeof word - offset, size - done);
        if (count < sizeof word && !peek(tracee, start, &word)) return false;
        memcpy((char *)&word + offset, (const char *)bytes + done, count);
        if (ptrace(PTRACE_POKEDATA, tracee->id, start, word) != 0) return false;
    }
    return true;
}

char *tracee_read_path(const Tracee *tracee, guint64 address) {
    char path[PATH_MAX + sizeof(long)];
    for (size_t done = 0, count; done < PATH_MAX; done += count) {
        count = sizeof(long) - (address + done) % sizeof(long);
        if (!tracee_read(tracee, address + done, path + done, count)) return NULL;
        if (memchr(path + done, '\0', count)) return g_strdup(path);
    }
    return NULL;
}

char *tracee_fd_path(const Tracee *tracee, int fd) {
    g_autofree char *link = fd == AT_FDCWD ? g_strdup_printf("/proc/%d/cwd", tracee->id)
                                           : g_strdup_printf("/proc/%d/fd/%d", tracee->id, fd);
    return g_file_read_link(link, NULL);
}

gint64 descriptor_fact(pid_t process, int fd, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/fdinfo/%d", process, fd);
    g_autofree char *label = g_strconcat(name, ":", NULL), *text = NULL;
    const char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return line ? g_ascii_strtoll(line + strlen(label), NULL, 10) : 0;
}
