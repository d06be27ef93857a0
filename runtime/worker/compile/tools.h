// The programs and folders of the CUDA toolkit and the host compiler.
#pragma once

#include "base/subprocess.h"

// The folder of CUDA's headers, beside the NVRTC that is loaded. Free with g_free.
char *tools_cuda_include(void);
// The folder of CUDA's libraries, which is that NVRTC's. Free with g_free.
char *tools_cuda_libraries(void);
// A toolkit program such as "nvcc", or NULL. Free with g_free.
char *tools_cuda_program(const char *name);
// $CXX, or the first C++ compiler on the PATH, or NULL. Free with g_free.
char *tools_host_compiler(void);
// What a cached result depends on in a program: its path, size and date. Free with g_free.
char *tools_identity(const char *program);
// Starts one in a folder, with its messages in English.
bool tools_start(Subprocess *tool, const char *folder, const char *const *argv, GError **error);

// A private folder for a tool's files, which goes when it is freed.
typedef struct {
    char *path;
} Scratch;

Scratch *scratch_new(GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
// NVIDIA's Python packages have libcudart.so.13 and no libcudart.so, which a linker asks for. This
// gives each of the toolkit's libraries its plain name in the folder, for use with -L.
void scratch_link_libraries(const Scratch *scratch);
bool scratch_write(const Scratch *scratch, const char *name, const void *data, gssize length,
                   GError **error);
// NULL when the tool did not write it. The data ends with a zero byte beyond its size.
GBytes *scratch_read(const Scratch *scratch, const char *name);
// The same in base64, as a reply carries it. Free with g_free.
char *scratch_read_base64(const Scratch *scratch, const char *name);
// Runs a tool there, and returns whether it succeeded. *log gets all that it printed; free it with
// g_free.
bool scratch_run(const Scratch *scratch, const char *const *argv, char **log);
