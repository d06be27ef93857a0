// The CUDA functions that a capture records: one table for the shim and for whoever reads its log.
//
// CUDA's functions take integers, pointers and small structs, which x86-64 and AArch64 both pass
// as a row of 64-bit words. So one wrapper forwards any of them, whatever the toolkit's version,
// and a row need only say what each word means, with a letter for each:
//
//   t s  the address written, the address read     y Y  the same as a __device__ symbol
//   T S  their pitches                             n    bytes, or a row's bytes
//   h    rows                                      c    a 32-bit factor of the bytes
//   k    a copy's direction, a device              q    the stream
//   e E  an event, and a second one                H    a library's or a graph's handle
//   p P  where an address, and a pitch, come back  r    where a reading comes back
//   K    the kernel                                g b  the grid, the block; two words each
//   A    the kernel's arguments                    C    a cudaLaunchConfig_t
//   a    a scalar that the host passes by address  R    one that comes back, so the call waits
//   Q    where a new stream comes back             f    flags
//   v    a memset's value                          B    a cudaMemcpy3DParms
//   .    anything else
//
// A W after the last word says that the call waits for the whole device.
#pragma once

typedef enum {
    CALL_OTHER,
    CALL_CLOCK,
    CALL_ALLOCATE,
    CALL_PIN,    // Allocates or registers page-locked host memory.
    CALL_MANAGE, // Allocates managed memory.
    CALL_LOCATE, // Gives the address of memory that the program did not allocate.
    CALL_FREE,
    CALL_UNPIN,
    CALL_DESTROY, // Ends a stream, an event, a graph, a library's handle or the whole context.
    CALL_COPY,
    CALL_MEMSET,
    CALL_LAUNCH,
    CALL_GRAPH,
    CALL_LIBRARY, // Has a library queue work of its own.
    CALL_OPAQUE,  // Queues work that cannot be done again.
    CALL_WAIT,    // For its event, or else its stream, or else everything.
    CALL_QUERY,   // A wait that does not block; "not ready" is no failure.
    CALL_RECORD,
    CALL_ORDER,   // Makes a stream follow an event, or a library use a stream.
    CALL_SETTING, // Changes what a library or a graph will do from now on.
    CALL_ELAPSED,
    CALL_BEGIN_CAPTURE,
    CALL_END_CAPTURE,
    CALL_LAST_ERROR, // Returns an earlier call's error.
} CallKind;

// With --default-stream per-thread, a program calls these by names that end in _ptds or _ptsz.
#define BLOCKING(X, name, kind, words) X(name, kind, words) X(name##_ptds, kind, words)
#define STREAMED(X, name, kind, words) X(name, kind, words) X(name##_ptsz, kind, words)
#define REALS(X, name, words)                                                                      \
    X(cublasS##name, CALL_LIBRARY, words) X(cublasD##name, CALL_LIBRARY, words)

#define CAPTURED_FUNCTIONS(X)                                                                      \
    X(cudaMalloc, CALL_ALLOCATE, "pn")                                                             \
    X(cudaMallocPitch, CALL_ALLOCATE, "pPnh")                                                      \
    STREAMED(X, cudaMallocAsync, CALL_ALLOCATE, "pnq")                                             \
    STREAMED(X, cudaMallocFromPoolAsync, CALL_ALLOCATE, "pn.q")                                    \
    X(cudaMallocManaged, CALL_MANAGE, "pn")                                                        \
    X(cudaMallocHost, CALL_PIN, "pn")                                                              \
    X(cudaHostAlloc, CALL_PIN, "pn")                                                               \
    X(cudaHostRegister, CALL_PIN, "tn")                                                            \
    X(cudaHostUnregister, CALL_UNPIN, "tW")                                                        \
    X(cudaMalloc3D, CALL_LOCATE, "p")                                                              \
    X(cudaGetSymbolAddress, CALL_LOCATE, "p")                                                      \
    X(cudaHostGetDevicePointer, CALL_OTHER, "")                                                    \
    X(cudaMallocArray, CALL_OTHER, "")                                                             \
    X(cudaMalloc3DArray, CALL_OTHER, "")                                                           \
    X(cudaFree, CALL_FREE, "tW")                                                                   \
    X(cudaFreeHost, CALL_FREE, "tW")                                                               \
    STREAMED(X, cudaFreeAsync, CALL_FREE, "tq")                                                    \
    X(cudaFreeArray, CALL_DESTROY, ".W")                                                           \
    BLOCKING(X, cudaMemcpy, CALL_COPY, "tsnk")                                                     \
    STREAMED(X, cudaMemcpyAsync, CALL_COPY, "tsnkq")                                               \
    BLOCKING(X, cudaMemcpy2D, CALL_COPY, "tTsSnhk")                                                \
    STREAMED(X, cudaMemcpy2DAsync, CALL_COPY, "tTsSnhkq")                                          \
    BLOCKING(X, cudaMemcpyToSymbol, CALL_COPY, "ysn.k")                                            \
    STREAMED(X, cudaMemcpyToSymbolAsync, CALL_COPY, "ysn.kq")                                      \
    BLOCKING(X, cudaMemcpyFromSymbol, CALL_COPY, "tYn.k")                                          \
    STREAMED(X, cudaMemcpyFromSymbolAsync, CALL_COPY, "tYn.kq")                                    \
    BLOCKING(X, cudaMemcpy3D, CALL_OPAQUE, "B")                                                    \
    STREAMED(X, cudaMemcpy3DAsync, CALL_OPAQUE, "Bq")                                              \
    BLOCKING(X, cudaMemcpy2DFromArray, CALL_OPAQUE, "t....nh")                                     \
    STREAMED(X, cudaMemcpy2DFromArrayAsync, CALL_OPAQUE, "t....nh.q")                              \
    BLOCKING(X, cudaMemcpyFromArray, CALL_OPAQUE, "t...n")                                         \
    X(cudaMemcpyPeer, CALL_OPAQUE, "....n")                                                        \
    X(cudaMemcpyPeerAsync, CALL_OPAQUE, "....nq")                                                  \
    BLOCKING(X, cudaMemset3D, CALL_OPAQUE, "")                                                     \
    BLOCKING(X, cudaMemcpy2DToArray, CALL_OPAQUE, "...s.nh")                                       \
    STREAMED(X, cudaMemcpy2DToArrayAsync, CALL_OPAQUE, "...s.nh.q")                                \
    BLOCKING(X, cudaMemcpyToArray, CALL_OPAQUE, "...sn")                                           \
    STREAMED(X, cudaLaunchHostFunc, CALL_OPAQUE, "q")                                              \
    STREAMED(X, cudaStreamAddCallback, CALL_OPAQUE, "q")                                           \
    BLOCKING(X, cudaMemset, CALL_MEMSET, "tvn")                                                    \
    STREAMED(X, cudaMemsetAsync, CALL_MEMSET, "tvnq")                                              \
    BLOCKING(X, cudaMemset2D, CALL_MEMSET, "tTvnh")                                                \
    STREAMED(X, cudaMemset2DAsync, CALL_MEMSET, "tTvnhq")                                          \
    STREAMED(X, cudaMemPrefetchAsync, CALL_OTHER, ".n")                                            \
    X(cudaMemAdvise, CALL_OTHER, "")                                                               \
    X(cudaMemGetInfo, CALL_OTHER, "")                                                              \
    STREAMED(X, cudaLaunchKernel, CALL_LAUNCH, "Kg.b.Anq")                                         \
    STREAMED(X, __cudaLaunchKernel, CALL_LAUNCH, "Kg.b.Anq")                                       \
    STREAMED(X, cudaLaunchCooperativeKernel, CALL_LAUNCH, "Kg.b.Anq")                              \
    STREAMED(X, cudaLaunchKernelExC, CALL_LAUNCH, "CKA")                                           \
    X(cudaFuncSetAttribute, CALL_OTHER, "")                                                        \
    X(cudaFuncSetCacheConfig, CALL_OTHER, "")                                                      \
    X(cudaFuncGetAttributes, CALL_OTHER, "")                                                       \
    X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, CALL_OTHER, "")                      \
    X(cudaDeviceSynchronize, CALL_WAIT, "")                                                        \
    X(cudaThreadSynchronize, CALL_WAIT, "")                                                        \
    STREAMED(X, cudaStreamSynchronize, CALL_WAIT, "q")                                             \
    X(cudaEventSynchronize, CALL_WAIT, "e")                                                        \
    STREAMED(X, cudaStreamQuery, CALL_QUERY, "q")                                                  \
    X(cudaEventQuery, CALL_QUERY, "e")                                                             \
    X(cudaStreamCreate, CALL_OTHER, "Q")                                                           \
    X(cudaStreamCreateWithFlags, CALL_OTHER, "Qf")                                                 \
    X(cudaStreamCreateWithPriority, CALL_OTHER, "Qf")                                              \
    X(cudaStreamDestroy, CALL_DESTROY, "")                                                         \
    STREAMED(X, cudaStreamWaitEvent, CALL_ORDER, "qef")                                            \
    X(cudaEventCreate, CALL_OTHER, "")                                                             \
    X(cudaEventCreateWithFlags, CALL_OTHER, "")                                                    \
    X(cudaEventDestroy, CALL_DESTROY, "")                                                          \
    STREAMED(X, cudaEventRecord, CALL_RECORD, "eq")                                                \
    STREAMED(X, cudaEventRecordWithFlags, CALL_RECORD, "eqf")                                      \
    X(cudaEventElapsedTime, CALL_ELAPSED, "reE")                                                   \
    X(cudaEventElapsedTime_v2, CALL_ELAPSED, "reE")                                                \
    STREAMED(X, cudaStreamBeginCapture, CALL_BEGIN_CAPTURE, "")                                    \
    STREAMED(X, cudaStreamEndCapture, CALL_END_CAPTURE, "")                                        \
    X(cudaGraphInstantiate, CALL_OTHER, "")                                                        \
    X(cudaGraphInstantiateWithFlags, CALL_OTHER, "")                                               \
    X(cudaGraphAddKernelNode, CALL_OTHER, "")                                                      \
    X(cudaGraphAddEventRecordNode, CALL_OTHER, "....e")                                            \
    X(cudaGraphExecUpdate, CALL_SETTING, "")                                                       \
    X(cudaGraphExecKernelNodeSetParams, CALL_SETTING, "")                                          \
    STREAMED(X, cudaGraphLaunch, CALL_GRAPH, "Hq")                                                 \
    X(cudaGraphExecDestroy, CALL_DESTROY, "")                                                      \
    X(cudaCreateTextureObject, CALL_OTHER, "")                                                     \
    X(cudaDestroyTextureObject, CALL_DESTROY, "")                                                  \
    X(cudaDestroySurfaceObject, CALL_DESTROY, "")                                                  \
    X(cudaGetDeviceCount, CALL_OTHER, "")                                                          \
    X(cudaGetDevice, CALL_OTHER, "")                                                               \
    X(cudaSetDevice, CALL_OTHER, "k")                                                              \
    X(cudaGetDeviceProperties, CALL_OTHER, "")                                                     \
    X(cudaGetDeviceProperties_v2, CALL_OTHER, "")                                                  \
    X(cudaDeviceGetAttribute, CALL_OTHER, "")                                                      \
    X(cudaDeviceSetLimit, CALL_OTHER, "")                                                          \
    X(cudaDeviceReset, CALL_DESTROY, "W")                                                          \
    X(cudaGetLastError, CALL_LAST_ERROR, "")                                                       \
    X(cudaPeekAtLastError, CALL_LAST_ERROR, "")                                                    \
    X(cublasCreate_v2, CALL_OTHER, "")                                                             \
    X(cublasDestroy_v2, CALL_DESTROY, "HW")                                                        \
    X(cublasSetStream_v2, CALL_ORDER, "Hq")                                                        \
    X(cublasSetMathMode, CALL_SETTING, "")                                                         \
    X(cublasSetPointerMode_v2, CALL_SETTING, "Hf")                                                 \
    X(cublasSetVector, CALL_COPY, "ccs.t")                                                         \
    X(cublasGetVector, CALL_COPY, "ccs.t")                                                         \
    X(cublasSetMatrix, CALL_COPY, "cccs.t")                                                        \
    X(cublasGetMatrix, CALL_COPY, "cccs.t")                                                        \
    X(cublasSetVectorAsync, CALL_COPY, "ccs.t.q")                                                  \
    X(cublasGetVectorAsync, CALL_COPY, "ccs.t.q")                                                  \
    X(cublasSetMatrixAsync, CALL_COPY, "cccs.t.q")                                                 \
    X(cublasGetMatrixAsync, CALL_COPY, "cccs.t.q")                                                 \
    REALS(X, axpy_v2, "H.a")                                                                       \
    REALS(X, scal_v2, "H.a")                                                                       \
    REALS(X, copy_v2, "H")                                                                         \
    REALS(X, swap_v2, "H")                                                                         \
    REALS(X, dot_v2, "H.....R")                                                                    \
    REALS(X, nrm2_v2, "H...R")                                                                     \
    REALS(X, asum_v2, "H...R")                                                                     \
    X(cublasIsamax_v2, CALL_LIBRARY, "H...R")                                                      \
    X(cublasIdamax_v2, CALL_LIBRARY, "H...R")                                                      \
    X(cublasIsamin_v2, CALL_LIBRARY, "H...R")                                                      \
    X(cublasIdamin_v2, CALL_LIBRARY, "H...R")                                                      \
    REALS(X, gemv_v2, "H...a....a")                                                                \
    REALS(X, ger_v2, "H..a")                                                                       \
    REALS(X, geam, "H....a..a")                                                                    \
    REALS(X, gemm_v2, "H.....a....a")                                                              \
    REALS(X, gemmBatched, "H.....a....a")                                                          \
    REALS(X, gemmStridedBatched, "H.....a......a")                                                 \
    X(cublasHgemm, CALL_LIBRARY, "H.....a....a")                                                   \
    X(cublasCgemm_v2, CALL_LIBRARY, "H.....a....a")                                                \
    X(cublasZgemm_v2, CALL_LIBRARY, "H.....a....a")                                                \
    X(cublasGemmEx, CALL_LIBRARY, "H.....a......a")                                                \
    X(cublasGemmStridedBatchedEx, CALL_LIBRARY, "H.....a........a")                                \
    X(curandDestroyGenerator, CALL_DESTROY, "")                                                    \
    X(curandSetStream, CALL_ORDER, "Hq")                                                           \
    X(curandGenerate, CALL_LIBRARY, "H")                                                           \
    X(curandGenerateUniform, CALL_LIBRARY, "H")                                                    \
    X(curandGenerateUniformDouble, CALL_LIBRARY, "H")                                              \
    X(curandGenerateNormal, CALL_LIBRARY, "H")                                                     \
    X(curandGenerateNormalDouble, CALL_LIBRARY, "H")                                               \
    X(cufftDestroy, CALL_DESTROY, "")                                                              \
    X(cufftExecC2C, CALL_LIBRARY, "")                                                              \
    X(cufftExecR2C, CALL_LIBRARY, "")                                                              \
    X(cufftExecC2R, CALL_LIBRARY, "")                                                              \
    X(cufftExecZ2Z, CALL_LIBRARY, "")                                                              \
    X(cufftExecD2Z, CALL_LIBRARY, "")                                                              \
    X(cufftExecZ2D, CALL_LIBRARY, "")

// The clocks, which have wrappers of their own.
#define CAPTURED_CLOCKS(X)                                                                         \
    X(clock_gettime, CALL_CLOCK, "")                                                               \
    X(gettimeofday, CALL_CLOCK, "")                                                                \
    X(timespec_get, CALL_CLOCK, "")                                                                \
    X(clock, CALL_CLOCK, "")                                                                       \
    X(omp_get_wtime, CALL_CLOCK, "")                                                               \
    X(_ZNSt6chrono3_V212steady_clock3nowEv, CALL_CLOCK, "")                                        \
    X(_ZNSt6chrono3_V212system_clock3nowEv, CALL_CLOCK, "")

#define FUNCTION_ID(name, kind, words) FUNCTION_##name,
typedef enum {
    CAPTURED_FUNCTIONS(FUNCTION_ID) CAPTURED_CLOCKS(FUNCTION_ID) FUNCTION_COUNT
} FunctionId;

typedef struct {
    const char *symbol;
    CallKind kind;
    const char *words;
} ApiFunction;

extern const ApiFunction functions[FUNCTION_COUNT];
