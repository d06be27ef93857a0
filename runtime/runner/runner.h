// A child of the worker. It answers requests one at a time, and may crash or hang without harm.
#pragma once

// The descriptor on which a child talks to the worker. Its standard output and error are captured.
enum { RUNNER_FD = 3 };

// The role is "gpu", "cpu", "host", "nvrtc" or "tools". Returns the exit status.
int runner_main(const char *role);
