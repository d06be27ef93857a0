// The whole card's ways to L2 and to its memory, with 4 requests to a round.

// Threads go round the working set side by side, `stride` bytes apart.
#define STREAM(name, Type, ...)                                                                    \
    KERNEL(name) {                                                                                 \
        unsigned step = gridDim.x * blockDim.x * a.stride % a.bytes;                               \
        unsigned place = thread_index() * a.stride % a.bytes, sum = 0;                             \
        Type value = {};                                                                           \
        EACH_ROUND {                                                                               \
            Type *at[4];                                                                           \
            REPEAT(4) {                                                                            \
                at[k] = (Type *)(a.data + place);                                                  \
                place = place + step >= a.bytes ? place + step - a.bytes : place + step;           \
            }                                                                                      \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        keep(a, sum);                                                                              \
    }

STREAM(read_stream, uint4, REPEAT(4) sum ^= fold(__ldcg(at[k])))
STREAM(read_words, unsigned, REPEAT(4) sum ^= __ldcg(at[k]))
STREAM(read_through_l1, unsigned, REPEAT(4) sum ^= *at[k])
STREAM(write_words, unsigned, REPEAT(4) *at[k] = value)
STREAM(atomic_stream, float, REPEAT(4) atomicAdd(at[k], 1.0f))

// Each `group` of lanes goes to a random place in the working set.
#define SCATTER(name, Type, ...)                                                                   \
    KERNEL(name) {                                                                                 \
        unsigned state = thread_index() / a.group * 2654435761u + a.offset, sum = 0;               \
        unsigned places = a.bytes / sizeof(Type) / a.group, own = threadIdx.x % a.group;           \
        EACH_ROUND REPEAT(4) {                                                                     \
            state = (state ^ state >> 15) * 2246822519u + 374761393u;                              \
            Type *at = (Type *)a.data + __umulhi(state, places) * a.group + own;                   \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        keep(a, sum);                                                                              \
    }

SCATTER(gather, unsigned, sum ^= __ldcg(at))
SCATTER(scatter, unsigned, *at = round)
SCATTER(scatter_atomics, unsigned, atomicAdd(at, 1))
SCATTER(scatter_float_atomics, float, atomicAdd(at, 1.0f))
SCATTER(scatter_double_atomics, double, atomicAdd(at, 1.0))

// Each warp has one load in flight, so the time of a request is its latency under that much load.
// With barriers, it is that of the slowest of a block's.
template <class T, bool MEETS, bool COPIES = false> __device__ inline void follow(const Args &a) {
    unsigned step = gridDim.x * blockDim.x * a.stride % a.bytes;
    unsigned place = thread_index() * a.stride % a.bytes, value = 0;
    EACH_ROUND REPEAT(4) {
        value = fold(__ldcg((const T *)(a.data + (place + (value & a.zero)))));
        if (COPIES) *(unsigned *)(a.data + a.bytes + place) = value;
        place = place + step >= a.bytes ? place + step - a.bytes : place + step;
        if (MEETS) value = __syncthreads_or(value);
    }
    keep(a, value);
}

KERNEL(follow_words) { follow<unsigned, false>(a); }
KERNEL(follow_vectors) { follow<uint4, false>(a); }
KERNEL(follow_together) { follow<unsigned, true>(a); }
KERNEL(follow_copying) { follow<unsigned, false, true>(a); }

// One pass over the working set, with 64 bytes to a thread. Launches repeat, so their time shows how
// much L2 keeps from one to the next.
#define PASS(name, ...)                                                                            \
    KERNEL(name) {                                                                                 \
        uint4 *at = (uint4 *)a.data + 4 * blockIdx.x * blockDim.x + threadIdx.x, value[4] = {};    \
        __VA_ARGS__;                                                                               \
    }
#define READ REPEAT(4) value[k] = at[k * blockDim.x]
#define WRITE(after) REPEAT(4) at[(after) / sizeof(uint4) + k * blockDim.x] = value[k]

PASS(read_pass, READ; keep(a, fold(value[0]) ^ fold(value[1]) ^ fold(value[2]) ^ fold(value[3])))
PASS(write_pass, WRITE(0))
PASS(copy_pass, READ; WRITE(a.bytes))
