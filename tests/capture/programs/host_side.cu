// Mistakes on the host's side of a call, one for each argument. With a second argument each is
// cured as its finding advises. The tests find a line by the comment at its end.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

const int N = 2048;
const cudaMemcpyKind IN = cudaMemcpyHostToDevice, OUT = cudaMemcpyDeviceToHost;
struct Table { int count; const float *values; };
__constant__ Table constant_table;
static float half_static[N / 2], whole_static[N];

template <class T> __global__ void fill(T *x, T value) { x[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void peek_float(const float *x, float *y) { *y = x[5]; }
__global__ void peek_int(const int *x, float *y) { *y = x[5]; }
__global__ void peek_constant(float *y) { *y = constant_table.values[5]; }
__global__ void peek_table(const Table *table, float *y) { *y = table->values[5]; }
__global__ void peek_rows(float *const *rows, float *y) { *y = rows[1][5]; }
__global__ void count(float *total) { atomicAdd(total, 1.0f); } // share-managed-unset
__global__ void index_of(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }
__global__ void add_four(const float *x, float *y) { *y = x[0] + x[1] + x[2] + x[3]; }
__global__ void copy_sixth(const Table *table, float *y) { const_cast<float *>(table->values)[5] = *y; }

template <class T> T *on_device(const T *host, size_t count) {
  T *device;
  cudaMalloc(&device, count * sizeof(T));
  cudaMemcpy(device, host, count * sizeof(T), IN); // twice
  return device;
}

static float fetch(const float *y) {
  float value;
  cudaMemcpy(&value, y, sizeof value, OUT);
  return value;
}

// Apart, since an optimiser gives variables of one function the same place where it can.
__attribute__((noinline)) static float from_local(bool cured, float *sevens) {
  float few[3][3] = {{7}};
  cudaMemcpy(sevens, few, (cured ? 9 : 10) * sizeof(float), IN); // local
  return fetch(sevens);
}

__attribute__((noinline)) static float from_address(bool cured, float *sevens) {
  float *pointer = new float[4]{7};
  cudaMemcpy(sevens, cured ? (void *)pointer : &pointer, 4 * sizeof(float), IN); // address
  return fetch(sevens);
}

__attribute__((noinline)) static float from_vector(bool cured, float *sevens) {
  std::vector<float> list(16, 7);
  cudaMemcpy(sevens, cured ? (void *)list.data() : &list, 16 * sizeof(float), IN); // vector
  return fetch(sevens);
}

// Each slip returns what should be 7.
static float overrun(const std::string &slip, bool cured, float *sevens, float *y) {
  const size_t bytes = N * sizeof(float);
  if (slip == "twice") {
    std::vector<float> x(N, 7);
    return fetch(on_device(x.data(), cured ? N : bytes));
  }
  if (slip == "count") {
    float *x = (float *)malloc(N);
    if (cured) x = (float *)malloc(N * sizeof(float));
    x[0] = 7;
    cudaMemcpy(sevens, x, bytes, IN); // count
    return fetch(sevens);
  }
  if (slip == "last-chunk") {
    float *x = new float[1000];
    for (int at = 0; at < 1000; at += 501)
      cudaMemcpy(x + at, sevens + at, (cured ? std::min(501, 1000 - at) : 501) * sizeof(float), OUT); // last-chunk
    return x[999];
  }
  if (slip == "rows") {
    float *x = (float *)calloc(cured ? 8 * 16 : 8 * 15, sizeof(float));
    x[0] = 7;
    cudaMemcpy2D(sevens, 32, x, 64, 32, cured ? 8 : 9, IN); // rows
    return fetch(sevens);
  }
  if (slip == "pinned") {
    float *x;
    cudaMallocHost(&x, cured ? bytes : bytes / 2);
    cudaMemcpy(x, sevens, bytes, OUT); // pinned
    return x[0];
  }
  if (slip == "static") {
    float *x = cured ? whole_static : half_static;
    x[0] = 7;
    cudaMemcpy(sevens, x, bytes, IN); // static
    return fetch(sevens);
  }
  if (slip == "local") return from_local(cured, sevens);
  if (slip == "address") return from_address(cured, sevens);
  if (slip == "vector") return from_vector(cured, sevens);
  // Blocks that are freed, grown and made by a library are held to their latest size, or to none.
  free(malloc(300));
  std::string text(310, 'x');
  cudaMemcpy(sevens + 1, text.data(), text.size(), IN);
  float *grown = (float *)realloc(malloc(400), bytes);
  cudaMemcpy(grown, sevens, bytes, OUT);
  struct { float first[2], second[2]; } both;
  cudaMemcpy(both.first, sevens, sizeof both, OUT);
  return grown[0];
}

static float set_bytes(const std::string &slip, bool cured, float *sevens, float *y) {
  float *reals;
  int *wholes;
  bool *flags;
  const size_t bytes = 4 * N;
  cudaMalloc(&reals, bytes), cudaMalloc(&wholes, bytes), cudaMalloc(&flags, bytes);
  if (slip == "memset-idioms") {
    cudaMemset(flags, 1, N * sizeof(bool));
    cudaMemset(wholes, -1, bytes);
    cudaMemset(wholes, 0x3f3f3f3f, bytes);
    cudaMemset(wholes, 127, bytes);
    cudaMemset(wholes, 0xAB, bytes);
    cudaMemset(reals, 0.0f, bytes);
  }
  if (slip == "memset-real" && !cured) cudaMemset(reals, 7.0f, bytes); // memset-real
  if (slip == "memset-half" && !cured) cudaMemset(reals, 0.5f, bytes); // memset-half
  if (slip == "memset-whole" && !cured) cudaMemset(wholes, 7, bytes); // memset-whole
  if (slip == "memset-most" && !cured) cudaMemsetAsync(wholes, INT_MAX, bytes); // memset-most
  if (slip == "memset-swapped" && !cured) cudaMemset(wholes, bytes, 0); // memset-swapped
  if (cured) fill<<<N / 256, 256>>>(reals, 7.0f), fill<<<N / 256, 256>>>(wholes, 7);
  if (slip == "memset-swapped") return 7;
  if (slip == "memset-real" || slip == "memset-half") peek_float<<<1, 1>>>(reals, y);
  else peek_int<<<1, 1>>>(wholes, y);
  return fetch(y);
}

static float follow(const std::string &slip, bool cured, float *sevens, float *y) {
  std::vector<float> own(N, 7);
  float *values = cured ? sevens : own.data();
  Table table = {N, values}, *there;
  float *rows[] = {sevens, values}, **rows_there;
  cudaMalloc(&there, sizeof table), cudaMalloc(&rows_there, sizeof rows);
  cudaMemcpyToSymbol(constant_table, &table, sizeof table); // follow-constant
  cudaMemcpy(there, &table, sizeof table, IN); // follow-struct
  cudaMemcpy(rows_there, rows, sizeof rows, IN); // follow-rows
  peek_float<<<1, 1>>>(sevens, y);
  if (slip == "follow-constant") peek_constant<<<1, 1>>>(y);
  if (slip == "follow-struct") peek_table<<<1, 1>>>(there, y);
  if (slip == "follow-rows") peek_rows<<<1, 1>>>(rows_there, y);
  if (slip == "follow-null") peek_float<<<1, 1>>>(cured ? sevens : nullptr, y); // follow-null
  fill<<<1, 1>>>(sevens, 7.0f);
  return fetch(y);
}

// Pinned memory, unless the slip names managed memory.
static float share(const std::string &slip, bool cured, float *sevens, float *y) {
  auto allocate = [&](size_t bytes) {
    void *memory;
    slip.find("managed") == slip.npos ? cudaMallocHost(&memory, bytes) : cudaMallocManaged(&memory, bytes);
    return memory;
  };
  auto is = [&](const char *kind) { return slip.find(kind) != slip.npos; };
  auto wait = [&] { if (cured) cudaDeviceSynchronize(); };
  float *x = (float *)allocate(N * sizeof(float));
  if (is("unset")) {
    if (cured) *x = 0;
    count<<<1, 7>>>(x);
    cudaDeviceSynchronize();
    return *x;
  }
  for (int i = 0; i < N; i++) x[i] = 0;
  if (is("same-value")) {
    index_of<<<1, 8>>>(x); // share-same-value
    wait();
    float first = x[0];
    return first + x[7];
  }
  if (is("input")) {
    x[0] = 7;
    add_four<<<1, 1>>>(x, y); // share-input
    wait();
    x[0] = 1;
    return fetch(y);
  }
  if (is("inside")) {
    Table *table = (Table *)allocate(sizeof(Table));
    *table = {N, x};
    copy_sixth<<<1, 1>>>(table, sevens); // share-managed-inside
    wait();
    return x[5];
  }
  if (is("file")) {
    cudaMemcpyAsync(x, sevens, N * sizeof(float), OUT); // share-file
    wait();
    FILE *file = tmpfile();
    return fwrite(x, sizeof(float), N, file) == N ? 7 : 0;
  }
  if (is("short")) {
    cudaMemcpyAsync(x + 3, sevens, sizeof(float), OUT); // share-short
    wait();
    return x[3];
  }
  if (is("registered")) {
    float *own = (float *)calloc(4 * N, sizeof(float));
    cudaHostRegister(own, 4 * N * sizeof(float), 0);
    cudaMemcpyAsync(own, sevens, 4 * N * sizeof(float), OUT); // share-registered
    wait();
    return own[N + N / 2];
  }
  // The host reads an input, and fills another part of the output, while a kernel is queued.
  index_of<<<1, 8>>>(x);
  x[N - 1] = x[N - 2] + 1;
  cudaDeviceSynchronize();
  return x[7];
}

int main(int argc, char **argv) {
  const std::string slip = argv[1];
  float *sevens, *y;
  cudaMalloc(&sevens, 4 * N * sizeof(float)), cudaMalloc(&y, sizeof(float));
  fill<<<4 * N / 256, 256>>>(sevens, 7.0f);
  cudaDeviceSynchronize();
  auto run = slip.find("memset") == 0 ? set_bytes : slip.find("follow") == 0 ? follow : slip.find("share") == 0 ? share : overrun;
  printf("got %g\n", run(slip, argc > 2, sevens, y));
}
