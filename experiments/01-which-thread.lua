return {
  title = "Which thread gets which element?",
  size = knob{ 256, 1000, 4096, default = 256 },
  block = knob{ 32, 64, 128, default = 64 },
  knobs = { variant = knob{ "line", "picture", "yours" } },
  set = { transfers = false },
  host = false,

  kernel = [=[
    __global__ void number(int *out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = i;
    }

    __global__ void number_picture(int *out, int width, int height) {
      int column = blockIdx.x * blockDim.x + threadIdx.x;
      int row = blockIdx.y * blockDim.y + threadIdx.y;
      if (column < width && row < height) out[row * width + column] = row * width + column;
    }

    __global__ void yours(int *out, int n) {
      int mine = threadIdx.x;
      if (mine < n) out[mine] = mine;
    }
  ]=],

  program = function(gpu, p)
    if p.variant == "picture" then
      local width, block = 40, { 8, math.max(p.block // 8, 1) }
      local height = math.max(p.size // width, 1)
      local out = gpu.output("out", "int", width * height, { want = "i" })
      gpu.launch("number_picture", { grid = gpu.blocks({ width, height }, block), block = block }, out, width, height)
    else
      local out = gpu.output("out", "int", p.size, { want = "i" })
      local shape = { grid = gpu.blocks(p.size, p.block), block = p.block }
      gpu.launch(p.variant == "line" and "number" or "yours", shape, out, p.size)
    end
  end,

  steps = {
    { text = "\"Where is the loop?\" There is none. Starting a kernel is called a launch. It makes a grid of blocks, "
        .. "each a group of threads, and every thread runs the same lines. Here {kernels.number.blocks} blocks of "
        .. "{block} threads fill in {size} elements, one each.",
      view = "warp", line = "int i =",
      expect = function(m) return m.kernels.number.blocks * m.settings.block == m.settings.size end },

    { text = "threadIdx.x is a thread's place in its block, blockIdx.x its block's place in the grid, and blockDim.x "
        .. "the size of a block, here {block}. All count from 0.",
      view = "warp", line = "int i =",
      ask = { "Which element does thread 5 of block 1 get?", "5", "6", "69" },
      answer = function(m) return m.settings.block + 5 == 69 and 3 or 1 end,
      reveal = "Block 0 has taken the first {block} elements, so thread 5 of block 1 gets 1 × {block} + 5. That sum "
        .. "is the thread index. A GPU runs a block in warps of 32 threads, whose places are called lanes. Press W to "
        .. "go from warp to warp.",
      expect = function(m) return m.result == "ok" end },

    { text = "Now ask for {size} elements. A grid is made of whole blocks, so it takes {kernels.number.blocks} blocks "
        .. "of {block}.",
      set = { size = 1000 }, view = "warp", line = "out[i] = i", warp = "last",
      ask = { "How many threads have no element?", "none", "24", "40" },
      answer = function(m)
        local spare = m.kernels.number.blocks * m.settings.block - m.settings.size
        return spare == 0 and 1 or spare == 24 and 2 or 3
      end,
      reveal = "The last block is ragged: 24 of its threads have an index past the end. This is the last warp, and "
        .. "only 8 of its lanes store. The test i < n keeps the others from writing to memory that is not theirs.",
      expect = function(m)
        return m.kernels.number.blocks * m.settings.block - m.settings.size == 24 and m.counts.active_lanes < 32
      end },

    { text = "A picture has two dimensions, and so can blocks and grids. These blocks are 8 by 8 threads. The same "
        .. "sum in x gives a column, and in y a row. Rows lie end to end in memory, 40 elements each.",
      set = { size = 1000, variant = "picture" }, view = "warp", line = "out[row * width + column]",
      ask = { "Which elements does the first warp get?", "32 in one row", "8 in each of 4 rows", "32 in one column" },
      answer = 2,
      reveal = "A warp takes threads along x first, and then along y: 8 columns in each of 4 rows. So its elements "
        .. "start at 0, 40, 80 and 120. Both edges of a picture can be ragged, so both need a test.",
      expect = function(m) return m.kernels.number_picture.blocks == 5 * 4 and m.result == "ok" end },

    { text = "Your turn. This kernel leaves most of its elements unwritten, since every block writes the same "
        .. "ones. Press e to edit it, mend the index, and save.",
      set = { variant = "yours" }, view = "warp", line = "int mine =", result = "wrong",
      expect = function(m) return m.mismatches == m.settings.size - m.settings.block end,
      goal = function(m) return m.settings.variant == "yours" and m.kernels.yours.blocks > 1 end,
      solution = { edit = { "mine = threadIdx.x", "mine = blockIdx.x * blockDim.x + threadIdx.x" } } },
  },
}
