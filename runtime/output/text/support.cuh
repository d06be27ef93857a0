#pragma nv_diag_suppress 177, 1675 // Helpers that go unused, and a pragma that is meant for the host compiler.
#include <algorithm>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vector>

namespace ww { // Helpers. The experiment itself follows them.
const int POISON = 0xFD; // Marks memory that nothing has written.

inline void check(cudaError_t status, int line = __builtin_LINE()) {
    if (status == cudaSuccess) return;
    printf("result: failed at line %d: %s\n", line, cudaGetErrorString(status));
    exit(1);
}

// A pointer that converts to whichever type a parameter has.
struct any {
    void *pointer;
    any(void *p) : pointer(p) {}
    template <class T> operator T *() const { return (T *)pointer; }
};

struct Samples {
    const char *name;
    std::vector<double> ms;
    void print() {
        std::sort(ms.begin(), ms.end());
        printf("%-12s %12.4f ms\n", name, (ms[ms.size() / 2] + ms[(ms.size() - 1) / 2]) / 2);
    }
};

struct Clock : Samples {
    std::chrono::steady_clock::time_point started;
    double sum = 0;
    void start() { started = std::chrono::steady_clock::now(); }
    void stop() { sum += std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started).count(); }
    void end_run(bool keep) {
        if (keep) ms.push_back(sum);
        sum = 0;
    }
};

// Counts the elements that differ in the field of type F at `offset`. NaN never passes.
template <class F, class T>
long long differ(const T *got, const T *want, long long count, double rel, double abs, size_t offset = 0) {
    long long wrong = 0;
    F poison;
    memset((void *)&poison, POISON, sizeof poison);
    for (long long i = 0; i < count; i++) {
        const F *a = (const F *)((const char *)&got[i] + offset), *b = (const F *)((const char *)&want[i] + offset);
        if (memcmp(b, &poison, sizeof poison) == 0) continue; // The reference does not write it.
        double x = (double)*a, y = (double)*b;
        wrong += rel || abs ? !(x == y || fabs(x - y) <= abs + rel * fabs(y)) : x != x || (x != 0 ? memcmp(a, b, sizeof *a) != 0 : y != 0);
    }
    return wrong;
}
