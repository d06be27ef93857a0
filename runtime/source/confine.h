// Makes a stranger's device code unable to name a file to the compiler.
//
// NVRTC opens whatever #include, #include_next and #embed name, and quotes the file that a #line
// names. Finding those directives would take a reader that agrees with NVRTC's about every comment,
// string and splice. So this works the other way round: wherever any reader could see a directive
// begin, only a harmless one is left standing.
#pragma once

// `device` is what extract_device_code gives. The toolkit's headers that it includes move above it,
// since some of them include what a macro names. Lines keep their numbers. Free with g_free.
char *confine_source(const char *device);
