// Cooperative groups, for a kernel that only asks them where its thread is. The rest lets its source compile.
namespace cooperative_groups {
struct thread_group {
    unsigned width; // 0 for the whole block.
    static unsigned block_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
    static unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
    unsigned first_lane() const { return block_rank() % 32 / width * width; }
    unsigned mask() const { return ~0u >> (32 - width) << first_lane(); }
    unsigned size() const { return width ? width : block_size(); }
    unsigned num_threads() const { return size(); }
    unsigned thread_rank() const { return block_rank() % size(); }
    unsigned meta_group_rank() const { return block_rank() / size(); }
    unsigned meta_group_size() const { return block_size() / size(); }
    void sync() const { width ? __syncwarp(mask()) : __syncthreads(); }
};
struct thread_block : thread_group {
    dim3 group_index() const { return blockIdx; }
    dim3 thread_index() const { return threadIdx; }
    dim3 group_dim() const { return blockDim; }
    dim3 dim_threads() const { return blockDim; }
};
template <unsigned Width, class Parent = void> struct thread_block_tile : thread_group {
    static_assert(Width <= 32, "a tile wider than a warp");
    thread_block_tile() : thread_group{Width} {}
    template <class T> T shfl(T value, int lane) const { return __shfl_sync(mask(), value, lane, Width); }
    template <class T> T shfl_down(T value, unsigned by) const { return __shfl_down_sync(mask(), value, by, Width); }
    template <class T> T shfl_up(T value, unsigned by) const { return __shfl_up_sync(mask(), value, by, Width); }
    template <class T> T shfl_xor(T value, int flip) const { return __shfl_xor_sync(mask(), value, flip, Width); }
    unsigned ballot(int vote) const { return __ballot_sync(mask(), vote) >> first_lane(); }
    int any(int vote) const { return __any_sync(mask(), vote); }
    int all(int vote) const { return __all_sync(mask(), vote); }
};
inline thread_block this_thread_block() { return {{0}}; }
inline thread_group tiled_partition(const thread_group &, unsigned width) { return {width}; }
template <unsigned Width> inline thread_block_tile<Width> tiled_partition(const thread_group &) { return {}; }
inline void sync(const thread_group &group) { group.sync(); }
template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { T operator()(T a, T b) const { return b > a ? b : a; } };
template <unsigned Width, class T, class Fold> inline T reduce(const thread_block_tile<Width> &, T value, Fold) {
    return value;
}
} // namespace cooperative_groups
