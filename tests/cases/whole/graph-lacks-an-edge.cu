// expect: exit=1 result=wrong finding=stream-race line=15 says=node
#include <cstdio>
__global__ void add(int *v) { v[threadIdx.x] += 1; }
int main() {
  int *v, got;
  cudaMalloc(&v, 256);
  cudaMemset(v, 0, 256);
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaGraphNode_t first, second;
  void *arguments[] = {&v};
  cudaKernelNodeParams node = {(void *)add, dim3(1), dim3(64), 0, arguments};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&first, graph, NULL, 0, &node);
  cudaGraphAddKernelNode(&second, graph, NULL, 0, &node);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, 0);
  cudaMemcpy(&got, v, 4, cudaMemcpyDeviceToHost);
  puts(got == 2 ? "PASS" : "FAIL");
}
