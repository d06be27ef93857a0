// The main loop of a child of the worker. It does one task at a time, and may crash or hang without
// harm.
#pragma once

// The role is one of those in child.c. Returns the exit status.
int tasks_serve(const char *role);
