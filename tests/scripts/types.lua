-- expect: exit=0 result=ok
return {
  size = 777,
  kernel = [=[
    #include <cuda_fp16.h>
    struct Body { float3 place; int id; double mass; };
    struct Shift { float by; int step; };
    __global__ void move(Body *bodies, const float4 *speed, __half *halves, unsigned char *bytes, Shift shift, size_t n) {
      size_t i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i >= n) return;
      bodies[i].place.x += speed[i].w * shift.by;
      bodies[i].id += shift.step;
      halves[i] = __float2half(i % 64 * 0.5f);
      bytes[i] = i % 256;
    }
  ]=],
  host = [=[
    void prepare(Body *bodies, size_t n) {
      for (size_t i = 0; i < n; i++) bodies[i] = Body{ { 1, 2, 3 }, (int)i, 0.5 };
    }
    void move(Body *bodies, const float4 *speed, size_t n) {
      for (size_t i = 0; i < n; i++) bodies[i].place.x += speed[i].w * 0.5f, bodies[i].id += 3;
    }
  ]=],
  program = function(gpu, p)
    local bodies, speed = gpu.inout("bodies", "Body", p.size), gpu.input("speed", "float4", p.size)
    local halves = gpu.output("halves", "half", p.size, { want = "i % 64 * 0.5f" })
    local bytes = gpu.output("bytes", "unsigned char", p.size, { want = "i % 256" })
    gpu.setup("prepare", bodies, p.size)
    gpu.reference("move", bodies, speed, p.size)
    gpu.launch("move", { grid = gpu.blocks(p.size, 64), block = 64 }, bodies, speed, halves, bytes, { 0.5, 3 }, p.size)
  end,
}
