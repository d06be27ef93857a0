// How the runner calls a script's host function, and learns its signature. A call through a volatile pointer keeps
// the function out of line, compiled as it would be in a file of its own.
#define WW_HOST_FUNCTION(number, ...)                                                                                  \
    WW_EXPORT void warpwatch_call_##number(void **packed) {                                                            \
        auto *volatile function = &__VA_ARGS__;                                                                        \
        warpwatch::unpack(&__VA_ARGS__, packed, [&](auto... arguments) { function(arguments...); });                   \
    }                                                                                                                  \
    WW_EXPORT void warpwatch_describe_##number(decltype(warpwatch_probe::note) note, void *listener) {                 \
        warpwatch_probe::note = note;                                                                                  \
        warpwatch_probe::listener = listener;                                                                          \
        warpwatch_probe::kernel<decltype(&__VA_ARGS__)>::describe();                                                   \
    }
