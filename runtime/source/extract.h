// Cuts what each compiler needs out of an experiment's source. What goes is blanked, so lines keep
// their place. Every result is the caller's to g_free.
#pragma once

#include "model/plan/build.h"

// Sets each of `defines`, overriding the source's own `#define N` or `const int N`.
char *extract_with_defines(const char *source, const json_t *defines);
// Gives each of `defines` its value where the source has a `#define N` or a `const int N`, and
// removes those that it met from `unmet`.
char *extract_redefined(const char *source, const json_t *defines, json_t *unmet);
// The build's kernel source with its defines set and its host code gone. Host headers go too unless
// `with_headers`.
char *extract_device_code(const Build *build, bool with_headers);
// The same, and it also keeps what the text `users` mentions.
char *extract_device_code_for(const Build *build, const char *users, bool with_headers);
// The macros, types and constants of the kernel source that `user` mentions and does not declare
// itself.
char *extract_shared_with(const Build *build, const char *user);
// The CPU functions of `source` that `names` mentions, with all that they use. Lines keep their
// place.
char *extract_host_code(const char *source, const char *names);
// Text for people: no #line marks, common indentation or runs of blank lines.
char *extract_tidy(const char *source);
// `#line 12 "name"`, with its line feed.
char *extract_line_mark(const char *file, int line);
