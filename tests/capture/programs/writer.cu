// Writes files in many ways, and rewrites its own input. Each argument changes how it ends.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <string>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

__global__ void next(int *x, int rounds) {
  unsigned sum = 0;
  for (int i = 0; i < rounds; i++) sum = sum * 3 + threadIdx.x;
  if (blockIdx.x + threadIdx.x == 0) *x += 1 + sum;
}

int main(int argc, char **argv) {
  std::string mode = argc > 1 ? argv[1] : "";
  int count = -1, *x;
  std::ifstream("count.txt") >> count;
  FILE *input = fopen("count.txt", "w");
  // A run that finds what an earlier one left launches more kernels.
  int launches = access("made", F_OK) == 0 ? 2 : 1;
  cudaMalloc(&x, sizeof count);
  cudaMemcpy(x, &count, sizeof count, cudaMemcpyHostToDevice);
  bool large = mode == "large";
  for (int i = 0; i < launches; i++) next<<<large ? 1 << 22 : 1, 256>>>(x, large ? 1000 : 0);
  cudaMemcpy(&count, x, sizeof count, cudaMemcpyDeviceToHost);
  while (mode == "hang" || access("hold", F_OK) == 0) usleep(1000);
  fprintf(input, "%d\n", count);
  fclose(input);

  mkdir("made", 0777);
  int fd = open("made/part", O_RDWR | O_CREAT, 0666);
  if (ftruncate(fd, 2) != 0) return 1;
  memcpy(mmap(nullptr, 2, PROT_WRITE, MAP_SHARED, fd, 0), "m\n", 2);
  rename("made/part", "made/mapped");
  unlink("stale.txt");
  if (system("echo shell >> shell.txt; echo far >> \"${TMPDIR:-/tmp}/far.txt\"")) return 1;
  if (mode == "later" && system("(sleep 0.3; echo later > later.txt) &")) return 1;
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  if (!freopen("log.txt", "a", stdout)) return 1;
  printf("%d on %s\n", count, card.name);
  fflush(stdout);
  if (mode == "crash") abort();
}
