// One launch, made directly or through a graph, as BY_GRAPH says.
__global__ void fill(int *x) {
    x[threadIdx.x] = threadIdx.x;
}

int main() {
    int *x;
    cudaStream_t stream;
    cudaMalloc(&x, 32 * sizeof(int));
    cudaStreamCreate(&stream);
    if (BY_GRAPH) cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    fill<<<1, 32, 0, stream>>>(x);
    if (BY_GRAPH) {
        cudaGraph_t graph;
        cudaGraphExec_t ready;
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&ready, graph, 0);
        cudaGraphLaunch(ready, stream);
    }
    return cudaStreamSynchronize(stream);
}
