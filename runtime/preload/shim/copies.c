// How far a copy reaches at each end, and which of the program's own memory lies there.
#include "preload/shim/shim.h"

#include <string.h>

size_t copies_span(const char *meanings, const Word *words, size_t place, const LogCall *call) {
    const char *rows = strchr(meanings, 'h');
    if (rows) {
        size_t height = words[rows - meanings], width = words[rows - meanings - 1];
        return height ? words[place + 1] * (height - 1) + width : 0;
    }
    if (*meanings != 'c' || !call->bytes) return call->bytes;
    // In cuBLAS the word after the address is a vector's stride, or the step between columns.
    size_t step = (uint32_t)words[place + 1], rows_or_count = (uint32_t)words[0];
    if (meanings[2] != 'c') return ((rows_or_count - 1) * step + 1) * (uint32_t)words[1];
    return (((uint32_t)words[1] - 1) * step + rows_or_count) * (uint32_t)words[2];
}

static void note_end(LogSite *site, bool is_target, Word address, LogHostMemory *end, void *frame) {
    if (!heap_find(address, end) && !record_find_variable(address, frame, end)) return;
    // Only a heap block's size is known here, so of other calls the one that reaches farthest is
    // kept.
    bool fits = end->kind == HOST_HEAP && end->span <= end->block_bytes - (uint64_t)end->offset;
    if (fits) return;
    uint16_t *number = &site->host_memory[is_target];
    if (!*number && shim_log->host_memory_count < LOG_HOST_MEMORY)
        *number = (uint16_t)(ADD(shim_log->host_memory_count, 1) + 1);
    if (!*number || *number > LOG_HOST_MEMORY) return;
    LogHostMemory *kept = &shim_log->host_memory[*number - 1];
    bool is_farther = end->offset + (int64_t)end->span > kept->offset + (int64_t)kept->span;
    if (kept->kind != HOST_HEAP && (end->kind != kept->kind || is_farther)) *kept = *end;
}

void copies_note_ends(const char *meanings, const Word *words, const LogCall *call, int32_t index,
                      void *frame) {
    if (index == LOG_NONE || !call->bytes) return;
    for (size_t place = 0; meanings[place]; place++) {
        if (meanings[place] != 't' && meanings[place] != 's') continue;
        LogHostMemory end = {.call = index,
                             .is_target = meanings[place] == 't',
                             .span = copies_span(meanings, words, place, call)};
        note_end(&shim_log->sites[call->site], end.is_target, words[place], &end, frame);
    }
}
