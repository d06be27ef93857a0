// The C library's calls that hand a buffer to the system. One that is given a protected page fails
// and raises no signal, so each first tells core/watch.h that the host uses the buffer.
#include "preload/standin/core/call.h"
#include "preload/standin/core/watch.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#define NEXT(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(name) *next;                                                             \
        if (!next) next = dlsym(RTLD_NEXT, #name);                                                 \
        next;                                                                                      \
    })
// A return address may already belong to the line after the call.
#define USE(buffer, bytes, is_write)                                                               \
    watch_host_range(address_of(buffer), bytes, is_write, (char *)__builtin_return_address(0) - 1)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORT ssize_t read(int fd, void *buffer, size_t bytes) {
    USE(buffer, bytes, true);
    return NEXT(read)(fd, buffer, bytes);
}

EXPORT ssize_t write(int fd, const void *buffer, size_t bytes) {
    USE(buffer, bytes, false);
    return NEXT(write)(fd, buffer, bytes);
}

EXPORT ssize_t writev(int fd, const struct iovec *parts, int count) {
    for (int i = 0; i < count; i++) USE(parts[i].iov_base, parts[i].iov_len, false);
    return NEXT(writev)(fd, parts, count);
}

EXPORT size_t fread(void *buffer, size_t size, size_t count, FILE *file) {
    USE(buffer, size * count, true);
    return NEXT(fread)(buffer, size, count, file);
}

EXPORT size_t fwrite(const void *buffer, size_t size, size_t count, FILE *file) {
    USE(buffer, size * count, false);
    return NEXT(fwrite)(buffer, size, count, file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
