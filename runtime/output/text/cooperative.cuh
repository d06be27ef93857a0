
template <class T> struct Same { typedef T type; };
template <class... A>
void launch_cooperative(void (*kernel)(A...), dim3 grid, dim3 block, size_t shared, cudaStream_t stream,
                        typename Same<A>::type... arguments) {
    void *list[] = {(void *)&arguments..., nullptr};
    check(cudaLaunchCooperativeKernel((void *)kernel, grid, block, list, shared, stream));
}
