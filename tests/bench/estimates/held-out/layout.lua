return {
  title = "Moving data between layouts",
  size = knob{ 2^18, 2^24 },
  knobs = { variant = knob{
    "fields_apart", "one_field", "reverse", "flat_transpose", "small_blocks", "permute", "grey" } },
  host = false,
  kernel = [=[
    #define ARGS const float *in, float *out, int n, int side
    #define I int i = blockIdx.x * blockDim.x + threadIdx.x
    __global__ void fields_apart(ARGS) {
      I; if (i < n / 4) for (int k = 0; k < 4; k++) out[k * (n / 4) + i] = in[4 * i + k]; }
    __global__ void one_field(ARGS) { I; if (i < n / 8) out[8 * i] = in[8 * i] + in[8 * i + 1]; }
    __global__ void reverse(ARGS) { I; out[i] = in[n - 1 - i]; }
    __global__ void flat_transpose(ARGS) { I; out[i % side * side + i / side] = in[i]; }
    __global__ void small_blocks(ARGS) {
      int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
      out[x * side + y] = in[y * side + x];
    }
    __global__ void permute(ARGS) { I; out[i * 2654435761u % n] = in[i]; }
    __global__ void grey(ARGS) {
      I;
      const unsigned char *pixel = (const unsigned char *)in + 3 * i;
      ((unsigned char *)out)[i] = 0.21f * pixel[0] + 0.71f * pixel[1] + 0.07f * pixel[2];
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local side = math.floor(math.sqrt(n))
    local shape = { grid = n // 256 // (({ fields_apart = 4, one_field = 8 })[p.variant] or 1), block = 256 }
    if p.variant == "small_blocks" then shape = { grid = { side // 8, side // 8 }, block = { 8, 8 } } end
    gpu.launch(p.variant, shape, gpu.input("in", "float", n), gpu.output("out", "float", n, timing), n, side)
  end,
}
