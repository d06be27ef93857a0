// One multiprocessor's ways to memory, with 16 requests to a round.

extern __shared__ __align__(16) char shared[];
__constant__ unsigned table[16384];

// Each request is a line further on than the last. Warps have `bytes` to themselves.
#define REQUESTS(name, Type, base, ...)                                                            \
    KERNEL(name) {                                                                                 \
        auto *first = (base) + threadIdx.x / 32 * a.bytes + lane_offset<Type>(a);                  \
        unsigned sum = 0;                                                                          \
        Type value = {};                                                                           \
        EACH_ROUND {                                                                               \
            REPEAT(16) {                                                                           \
                Type *at = (Type *)(first + 128 * k);                                              \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
            first += a.zero;                                                                       \
        }                                                                                          \
        keep(a, sum);                                                                              \
    }

REQUESTS(l1_loads, unsigned, a.data, sum ^= *at)
REQUESTS(l1_loads_8, uint2, a.data, sum ^= fold(*at))
REQUESTS(l1_loads_16, uint4, a.data, sum ^= fold(*at))
REQUESTS(l2_loads, unsigned, a.data, sum ^= __ldcg(at))
REQUESTS(l2_stores, unsigned, a.data, *at = value)
REQUESTS(l2_stores_16, uint4, a.data, *at = value)
REQUESTS(l2_atomics, unsigned, a.data, atomicAdd(at, round))
REQUESTS(shared_loads, unsigned, shared, sum ^= *at)
REQUESTS(shared_loads_8, uint2, shared, sum ^= fold(*at))
REQUESTS(shared_loads_16, uint4, shared, sum ^= fold(*at))
REQUESTS(shared_stores, unsigned, shared, *at = value)
REQUESTS(shared_stores_16, uint4, shared, *at = value)
REQUESTS(shared_counts, unsigned, shared, atomicAdd(at, 1))
REQUESTS(shared_atomics, unsigned, shared, atomicAdd(at, round))
REQUESTS(shared_float_atomics, float, shared, atomicAdd(at, 1.0f))
REQUESTS(constant_loads, unsigned, (char *)table, sum ^= *at)

// Each load gives the address of the next.
KERNEL(l1_chain) {
    void **at = (void **)a.data + threadIdx.x;
    *at = (char *)at + a.zero;
    EACH_ROUND REPEAT(16) asm volatile("ld.global.u64 %0, [%0];" : "+l"(at) : : "memory");
    keep(a, (unsigned long long)at);
}

KERNEL(shared_chain) {
    unsigned at = (unsigned)__cvta_generic_to_shared(shared) + 4 * threadIdx.x;
    ((unsigned *)shared)[threadIdx.x] = at;
    __syncthreads();
    EACH_ROUND REPEAT(16) asm volatile("ld.shared.u32 %0, [%0];" : "+r"(at) : : "memory");
    keep(a, at);
}

// The table holds zeros. With a `stride`, the loads go round `bytes` of it.
KERNEL(constant_chain) {
    unsigned at = threadIdx.x & a.zero, first = 0;
    EACH_ROUND REPEAT(16) {
        first = (first + a.stride) & (a.bytes - 1);
        at = *(const unsigned *)((const char *)table + (at + first));
    }
    keep(a, at);
}

KERNEL(atomic_chain) {
    unsigned *at = (unsigned *)a.data + threadIdx.x, value = 0;
    EACH_ROUND REPEAT(16) value = atomicAdd(at + 1024 * k, value);
    keep(a, value);
}

// It goes round `bytes` by `stride`. The latency rises where L1 no longer holds them, and falls where
// one miss brings the next load's data too.
KERNEL(l1_sweep) {
    unsigned place = 4 * (threadIdx.x % a.group), value = 0;
    EACH_ROUND REPEAT(16) {
        value = *(const unsigned *)(a.data + (place + (value & a.zero)));
        place = place + a.stride >= a.bytes ? place + a.stride - a.bytes : place + a.stride;
    }
    keep(a, value);
}

// The first warp always hits, and the others always miss until it has done.
KERNEL(hits_beside_misses) {
    __shared__ volatile bool done;
    unsigned place = 4 * threadIdx.x, value = 0;
    done = false;
    __syncthreads();
    if (threadIdx.x < 32) {
        EACH_ROUND REPEAT(16) value = *(const unsigned *)(a.data + (place + (value & a.zero)));
        done = true;
    }
    while (!done) {
        place = (place + 4 * blockDim.x) % (1 << 20);
        value = *(const unsigned *)(a.data + (4096 + place + (value & a.zero)));
    }
    keep(a, value);
}

// An array that is indexed at run time lives in local memory.
KERNEL(local_updates) {
    unsigned cells[16];
    REPEAT(16) cells[k] = k;
    EACH_ROUND REPEAT(16) cells[(k + round * a.stride) % 16] += round;
    keep(a, cells[a.zero]);
}
