// The start of every natively compiled module: the usual headers, and calls with packed arguments.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vector_functions.h>

#define restrict __restrict__
// Functions that the host shares with the kernels may carry it. An empty attribute is allowed, so later headers stay sound.
#define __noinline__
#define WW_EXPORT extern "C" __attribute__((visibility("default"), used))

namespace warpwatch {
union Knob {
    long long ww_whole;
    double ww_real;
};

template <int... I> struct Indices {};
template <int N, int... I> struct CountTo : CountTo<N - 1, N - 1, I...> {};
template <int... I> struct CountTo<0, I...> : Indices<I...> {};

// Hands `use` the arguments that `packed` points to, typed as the function's parameters.
template <class... A, class Use, int... I> inline void unpack_each(void **packed, Use use, Indices<I...>) {
    use(*(A *)packed[I]...);
}
template <class R, class... A, class Use> inline void unpack(R (*)(A...), void **packed, Use use) {
    unpack_each<A...>(packed, use, CountTo<sizeof...(A)>());
}
} // namespace warpwatch
