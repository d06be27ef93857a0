#include "explain/findings/inputs.h"

void find_file_unread(const Run *run, Findings *findings) {
    for (int i = 0; i < run->plan->buffer_count; i++) {
        const Buffer *buffer = &run->plan->buffers[i];
        gint64 taken = buffer_bytes(buffer);
        if (!buffer->file_unread) continue;
        const char *hint = buffer->file_unread == taken && buffer->type.size > 1
                               ? "Are its numbers twice as wide?"
                               : "Check the count, the type and any header.";
        char *text =
            g_strdup_printf("%s holds %s bytes, and %s takes only the first %s. %s",
                            buffer->file_name, units_count(taken + buffer->file_unread).text,
                            buffer->name, units_count(taken).text, hint);
        findings_add(
            findings,
            (Finding){.text = text, .file = g_strdup(run->origin->path), .line = buffer->line});
    }
}
