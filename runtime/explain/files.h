// What a program did to its files, in words. Each string is the caller's to g_free.
#pragma once

#include "model/run.h"

// "It wrote out.txt and log.txt, and removed old.txt." NULL unless this run changed the disk.
char *files_kept(const Run *run);
// What it would have changed, and why that was not kept; or NULL.
char *files_not_kept(const Run *run);
