-- The `gpu` that a program gets. Its functions run nothing: they write a draft of the plan.
local buffers = require("buffers")
local check = require("check")

local program = {}

---The file that gpu.file stopped the program for, so that C can look at it.
---@type table?
program.wanted = nil

-- These match the Watch enumeration of model/plan/plan.h and the limits of base/bounds.h.
local WATCH = { copy_in = 1, kernel = 2, copy_out = 3, label = 9 }
local MOST = { ops = 20000, labels = 32, streams = 64 }
local SHAPE_KEYS = { "grid", "block", "shared", "stream", "label", "bytes", "flops", "cooperative", "timed", "allow" }
local HAZARDS = {
  "race", "uninitialised", "out-of-bounds", "divergent-barrier", "warp-in-step", "stream-race", "unused-result",
  "rounding",
}

---The position of a name in one of the draft's lists, to which it is added if it is new.
---@param draft table
---@param list "labels"|"streams"
---@param name string
---@return integer
local function position(draft, list, name)
  for index, other in ipairs(draft[list]) do
    if other == name then return index end
  end
  if #draft[list] >= MOST[list] then check.fail("there are more %s than the limit of %d", list, MOST[list]) end
  table.insert(draft[list], name)
  return #draft[list]
end

---@param draft table
---@param stream any
---@return integer?
local function stream_of(draft, stream)
  if stream == nil then return nil end
  if type(stream) ~= "string" then stream = tostring(check.whole(stream, "a stream's name or number", 0)) end
  return position(draft, "streams", stream)
end

---@param draft table
---@param options table
---@return integer?
local function watch_of(draft, options)
  if check.optional(options.timed, "boolean", "timed") == false then return nil end
  if options.label == nil then return WATCH.kernel end
  return WATCH.label + position(draft, "labels", check.type(options.label, "string", "label")) - 1
end

---@param name any
---@param what string
---@return string
local function function_name(name, what)
  if not check.type(name, "string", what):find("^[%a_][%w_:<>,%s%.%-+*()]*$") or name:find("\n") then
    check.fail("%s must be a name such as \"add\" or \"sum<256>\", not %s", what, check.show(name))
  end
  return name
end

---@param op table
---@param options table
local function set_work(op, options)
  for _, key in ipairs({ "bytes", "flops" }) do
    op[key] = options[key] and check.number(options[key], key)
    if op[key] and op[key] <= 0 then check.fail("%s must be more than 0", key) end
  end
end

---A memset or a copy within the device.
---@param draft table
---@param kind string
---@param args table
---@param options any
---@return table
local function memory_op(draft, kind, args, options)
  options = check.optional(options, "table", "the options") or {}
  check.keys(options, { "stream", "label", "timed" }, "option")
  return { op = kind, args = args, stream = stream_of(draft, options.stream), watch = watch_of(draft, options) }
end

---@param draft table
---@param name any
---@param options any
---@return table
local function library_op(draft, name, options, ...)
  local op = { op = "library", name = function_name(name, "a function's name") }
  if type(options) ~= "table" or getmetatable(options) == false then
    check.fail("gpu.library takes a name, a table of options such as { label = \"cuBLAS\" }, and then the arguments")
  end
  check.keys(options, { "label", "bytes", "flops" }, "library option")
  set_work(op, options)
  op.watch = watch_of(draft, { label = options.label or name })
  op.args = buffers.arguments(name, ...)
  return op
end

---@param files table<string, table>
---@param name any
---@param options any
---@return table
local function file_facts(files, name, options)
  options = check.optional(options, "table", "gpu.file's options") or {}
  check.keys(options, buffers.TEXT_OPTIONS, "file option")
  local header, others = buffers.text_options(options)
  local key = check.type(name, "string", "a file's name")
  for _, option in ipairs(buffers.TEXT_OPTIONS) do key = tostring(options[option]) .. "|" .. key end
  local facts = files[key]
  if not facts then
    program.wanted = program.wanted
      or { key = key, file_name = name, header = header, table_options = others, line = check.line() }
    check.fail("%s has not been read yet", name)
  end
  local names = rawget(facts, "problem") and { "bytes", "count", "width", "height", "channels" } or check.names(facts)
  local function refuse(_, fact)
    check.choice(fact, names, "fact of " .. name .. ",")
    check.fail("file %s", facts.problem)
  end
  return setmetatable(facts, { __index = refuse })
end

---The hazards that a launch means to have, sorted so that their order is no part of the plan.
---@param allow any
---@return string[]?
local function allowed_hazards(allow)
  if allow == nil then return nil end
  local names = {}
  for index, name in ipairs(check.list(allow, "allow")) do
    names[index] = check.choice(name, HAZARDS, "a hazard in allow")
  end
  table.sort(names)
  return names[1] and names
end

---@param draft table
---@param name any
---@param shape any
---@return table
local function launch_op(draft, name, shape, ...)
  local op = { op = "launch", name = function_name(name, "a kernel's name") }
  check.keys(check.type(shape, "table", "a launch's shape"), SHAPE_KEYS, "launch option")
  if shape.grid == nil or shape.block == nil then check.fail("the launch of %s needs a grid and a block", name) end
  op.grid, op.block = check.extent(shape.grid, "grid"), check.extent(shape.block, "block")
  if shape.shared and shape.shared ~= 0 then op.shared = check.whole(shape.shared, "shared", 0) end
  set_work(op, shape)
  op.cooperative = check.optional(shape.cooperative, "boolean", "cooperative") or nil
  op.allow = allowed_hazards(shape.allow)
  op.stream, op.watch = stream_of(draft, shape.stream), watch_of(draft, shape)
  op.args = buffers.arguments(name, ...)
  return op
end

---@param draft table
---@param name any
---@param value any
function program.define(draft, name, value)
  check.identifier(name, "a macro's name")
  if type(value) == "boolean" then value = value and 1 or 0 end
  if type(value) ~= "string" then
    value = check.number(value, "the macro " .. name)
    local digits = 15
    while math.type(value) == "float" and tonumber(("%." .. digits .. "g"):format(value)) ~= value do
      digits = digits + 1
    end
    value = math.type(value) == "float" and ("%." .. digits .. "g"):format(value) or tostring(value)
  end
  if value:find("\n") then check.fail("the macro %s must fit on one line", name) end
  draft.defines[name] = value
end

---@param files table<string, table> What C has found out for gpu.file.
---@param card table<string, integer>
---@return table draft
---@return table gpu
function program.new(files, card)
  local draft = { buffers = {}, setup = {}, native = {}, program = {}, labels = {}, streams = {}, defines = {} }
  local gpu, graph, count = {}, nil, 0

  local function add(list, op)
    if graph and op.op ~= "launch" then check.fail("a graph may hold only launches") end
    count = count + 1
    if count > MOST.ops then check.fail("the plan is longer than the limit of %d operations", MOST.ops) end
    op.line = check.line()
    list[#list + 1] = op
    return op
  end

  local function call(kind, name, ...)
    return { op = kind, name = function_name(name, "a function's name"), args = buffers.arguments(name, ...) }
  end

  for _, role in ipairs({ "input", "output", "inout", "scratch" }) do
    gpu[role] = function(...) return buffers.add(draft, role, ...) end
  end

  for _, kind in ipairs({ "copy_in", "copy_out" }) do
    gpu[kind] = function(handle, options)
      local view = buffers.view(handle, "what gpu." .. kind .. " copies")
      if draft.buffers[view.buffer + 1].role == "scratch" then check.fail("a scratch buffer is never copied") end
      check.keys(check.optional(options, "table", "a copy's options") or {}, { "stream" }, "copy option")
      local stream = stream_of(draft, options and options.stream)
      add(draft.program, { op = kind, watch = WATCH[kind], args = { view }, stream = stream })
    end
  end

  function gpu.launch(...)
    local op = add(draft.program, launch_op(draft, ...))
    if not graph then return end
    if op.stream or op.watch ~= WATCH.kernel then
      check.fail("a graph runs as one: give stream, label or timed to gpu.graph, after its function")
    end
    op.watch, op.stream, graph.body = graph.watch, graph.stream, graph.body + 1
  end

  function gpu.graph(body, options)
    check.type(body, "function", "gpu.graph's argument")
    options = check.optional(options, "table", "a graph's options") or {}
    check.keys(options, { "stream", "label", "timed" }, "graph option")
    local op = { op = "graph", body = 0, stream = stream_of(draft, options.stream), watch = watch_of(draft, options) }
    graph = add(draft.program, op)
    body()
    graph = nil
    if op.body == 0 then check.fail("a graph needs at least one launch") end
  end

  function gpu.memset(handle, byte, options)
    local view = buffers.view(handle, "what gpu.memset sets")
    if check.number(byte, "gpu.memset's value") % 1 ~= 0 or byte < -128 or byte > 255 then
      check.fail("gpu.memset sets each byte, so it takes a whole number up to 255, not %s; use fill for more", byte)
    end
    add(draft.program, memory_op(draft, "memset", { view, math.tointeger(byte) & 255 }, options))
  end

  function gpu.copy(target, source, options)
    local views = { buffers.view(target, "gpu.copy's target"), buffers.view(source, "gpu.copy's source") }
    add(draft.program, memory_op(draft, "copy_device", views, options))
  end

  function gpu.library(...) add(draft.program, library_op(draft, ...)) end
  function gpu.file(...) return file_facts(files, ...) end
  function gpu.host(...) table.insert(draft.native, add(draft.program, call("host", ...))) end
  function gpu.reference(...) add(draft.native, call("reference", ...)) end
  function gpu.setup(...) add(draft.setup, call("setup", ...)) end
  function gpu.constant(name, value) add(draft.setup, call("constant", name, value)) end
  function gpu.wait() add(draft.program, { op = "wait" }) end
  function gpu.define(name, value) program.define(draft, name, value) end

  function gpu.blocks(size, block)
    if type(size) ~= "table" then
      return (check.whole(size, "gpu.blocks's size", 0) - 1) // check.whole(block, "gpu.blocks's block", 1) + 1
    end
    local sizes, blocks, grid = check.extent(size, "gpu.blocks's size"), check.extent(block, "gpu.blocks's block"), {}
    for axis = 1, 3 do grid[axis] = gpu.blocks(sizes[axis], blocks[axis]) end
    return grid
  end

  gpu.card = setmetatable({}, {
    __index = function(_, name)
      draft.reads_card = true
      return card[check.choice(name, check.names(card), "fact of gpu.card,")]
    end,
  })

  local names = check.names(gpu)
  return draft, setmetatable(gpu, { __index = function(_, name) check.choice(name, names, "function of gpu,") end })
end

return program
