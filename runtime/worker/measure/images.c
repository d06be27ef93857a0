#include "worker/measure/images.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Copying less than this is quicker than mapping it.
enum { SMALLEST_BYTES = 1024 * 1024 };

// Returns the file, or -1 for a buffer that must be copied.
static int image_of(const Data *data, int buffer) {
    if (data->image_fds[buffer]) return data->image_fds[buffer];
    bool is_as_read = !ops_use(data->plan->setup, OP_SETUP, buffer);
    return data->file_fds[buffer] && is_as_read ? data->file_fds[buffer] : -1;
}

void images_restore(const Data *data, int buffer, char *memory, gsize offset, gsize bytes) {
    const char *contents = data->initial[buffer];
    gsize page = (gsize)getpagesize(), end = offset + bytes;
    gsize first = (offset + page - 1) / page * page, last = end / page * page;
    int fd = image_of(data, buffer);
    bool maps = fd >= 0 && bytes >= SMALLEST_BYTES &&
                mmap(memory + first, last - first, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, fd, (off_t)first) != MAP_FAILED;
    if (!maps) first = last = end;
    memcpy(memory + offset, contents + offset, first - offset);
    memcpy(memory + last, contents + last, end - last);
}
