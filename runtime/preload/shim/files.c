// A program is run more than once, but must write its files only once. In the later runs, a file
// that is opened for writing is replaced by a copy in memory.
#undef _FORTIFY_SOURCE   // It would define open() as an inline function.
#undef _FILE_OFFSET_BITS // It would give the two spellings of each function one symbol.
#include "preload/shim/shim.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

// The driver's own files, and the stand-in's report, are written inside a CUDA call or by a
// library, and go through.
static bool is_diverted(const char *path, const void *caller) {
    struct stat status;
    if (!shim_log || !shim_log->repeat || shim_is_inside || !path) return false;
    if (strncmp(path, "/proc/", strlen("/proc/")) == 0) return false;
    if (caller && !record_add_frame(&(LogStack){0}, caller)) return false;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static int open_copy(const char *path, bool emptied, bool appends) {
    int copy = memfd_create("warpwatch", 0);
    int original = emptied ? -1 : openat(AT_FDCWD, path, O_RDONLY);
    while (original >= 0 && sendfile(copy, original, NULL, 1 << 30) > 0) continue;
    if (original >= 0) close(original);
    if (!appends) lseek(copy, 0, SEEK_SET);
    return copy;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// libstdc++'s file streams come through here too, so the caller may be a library.
EXPORTED FILE *fopen(const char *path, const char *mode) {
    if (!strpbrk(mode, "wa+") || !is_diverted(path, NULL)) return RUNTIME(fopen)(path, mode);
    return fdopen(open_copy(path, *mode == 'w', *mode == 'a'), mode);
}

EXPORTED int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(rest, mode_t) : 0; // NOLINT(clang-analyzer-valist.*)
    va_end(rest);
    if ((flags & O_ACCMODE) == O_RDONLY || !is_diverted(path, __builtin_return_address(0)))
        return openat(AT_FDCWD, path, flags, mode);
    return open_copy(path, flags & O_TRUNC, flags & O_APPEND);
}

EXPORTED FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));
EXPORTED int open64(const char *path, int flags, ...) __attribute__((alias("open")));
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
