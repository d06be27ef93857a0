#include "config.h"
#include "worker/serve/serve.h"
#include "worker/serve/tasks.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc == 3 && g_str_equal(argv[1], "--child")) return tasks_serve(argv[2]);
    if (argc == 1 && !isatty(STDIN_FILENO)) return serve_requests();
    printf("warpwatch-worker %s\n"
           "warpwatch starts this program for itself, and talks to it in JSON lines.\n",
           WW_VERSION);
    bool asked = argc == 2 && (g_str_equal(argv[1], "--version") || g_str_equal(argv[1], "--help"));
    return asked ? 0 : 2;
}
