
// A __device__ variable keeps its value from one run to the next, so its first is kept to restore.
struct Variable {
    void *address, *first;
    size_t bytes;
    template <class T> Variable(T &symbol) : bytes(sizeof symbol) {
        check(cudaGetSymbolAddress(&address, (const void *)&symbol));
        check(cudaMalloc(&first, bytes));
        check(cudaMemcpy(first, address, bytes, cudaMemcpyDeviceToDevice));
    }
    void restore() { check(cudaMemcpy(address, first, bytes, cudaMemcpyDeviceToDevice)); }
};
