-- The buffers of a program, and the arguments that refer to them.
local check = require("check")

local buffers = {}

buffers.TEXT_OPTIONS = { "header", "decimal", "thousands", "missing", "ragged" }
local OPTIONS = {
  "fill", "file", "format", "want", "tolerance", "unchecked", "stale", table.unpack(buffers.TEXT_OPTIONS),
}

---@class View
---@field buffer integer The buffer's index, from 0.
---@field first integer
---@field count integer

---@type table<table, View>
local views = setmetatable({}, { __mode = "k" })
local methods = {}
local handle_type = {
  __metatable = false,
  __index = function(handle, key)
    return key == "count" and views[handle].count or methods[check.choice(key, { "slice", "count" }, "buffer field")]
  end,
}

---@param view View
---@return table
local function handle_of(view)
  local handle = setmetatable({}, handle_type)
  views[handle] = view
  return handle
end

---@param handle any
---@param what string
---@return View
function buffers.view(handle, what)
  return views[handle] or check.fail("%s must be a buffer, not %s", what, check.show(handle))
end

---@param first integer
---@param count integer
---@return table
function methods:slice(first, count)
  local view = views[self] or check.fail("write x:slice(first, count), with a colon")
  first, count = check.whole(first, "a slice's first", 0), check.whole(count, "a slice's count", 1)
  if first > view.count - count then
    check.fail("a slice of %d from %d runs past the end of %d elements; first counts from 0", count, first, view.count)
  end
  return handle_of({ buffer = view.buffer, first = view.first + first, count = count })
end

---@param value any
---@param what string
---@param into table
---@param depth integer
local function flatten(value, what, into, depth)
  if #into >= 65536 or depth > 8 then check.fail("%s is too long or too deeply nested", what) end
  if type(value) == "boolean" then
    into[#into + 1] = value and 1 or 0
  elseif type(value) == "number" then
    into[#into + 1] = check.number(value, what)
  elseif views[value] then
    into[#into + 1] = views[value]
  elseif type(value) == "table" and next(value) ~= nil then
    for _, item in ipairs(check.list(value, what)) do flatten(item, what, into, depth + 1) end
  else
    check.fail("%s must be a buffer, a number or a list of them, not %s", what, check.show(value))
  end
end

---A call's arguments as a plan holds them.
---@param name string
---@return table
function buffers.arguments(name, ...)
  local given, list = table.pack(...), {}
  if given.n > 64 then check.fail("%s gets %d arguments, and the limit is 64", name, given.n) end
  for position = 1, given.n do
    local values, value = {}, given[position]
    flatten(value, ("argument %d of %s"):format(position, name), values, 0)
    list[position] = type(value) == "table" and not views[value] and values or values[1]
  end
  return list
end

---@param buffer table
---@param key string
---@param value any
local function set_expression(buffer, key, value)
  if value == nil then return end
  if type(value) ~= "string" then value = check.number(value, key) end
  if value == "" then check.fail("%s must be a number or a C expression, not an empty string", key) end
  buffer[key] = key == "want" and tostring(value) or value
  buffer[key .. "_line"] = check.setter(key, buffer.line) or buffer.line
end

---@param buffer table
---@param options table
local function set_checks(buffer, options)
  for _, key in ipairs({ "want", "tolerance", "unchecked", "stale" }) do
    if options[key] and (buffer.role == "input" or buffer.role == "scratch") then
      check.fail("%s is for outputs, and %s is never copied out", key, buffer.name)
    end
  end
  set_expression(buffer, "want", options.want)
  buffer.unchecked = check.optional(options.unchecked, "string", "unchecked, the reason,")
  buffer.stale = check.optional(options.stale, "boolean", "stale") or nil
  if buffer.stale and buffer.role ~= "output" then check.fail("stale is for gpu.output alone") end
  local tolerance = check.optional(options.tolerance, "table", "tolerance") or {}
  check.keys(tolerance, { "rel", "abs" }, "tolerance")
  for key, value in next, tolerance do
    buffer[key] = check.number(value, "tolerance." .. key)
    if value < 0 then check.fail("tolerance.%s may not be negative", key) end
  end
end

---@param buffer table
---@param options table
local function set_contents(buffer, options)
  if options.fill and options.file then check.fail("%s may have a fill or a file, but not both", buffer.name) end
  if type(options.fill) == "table" then
    buffer.values = {}
    flatten(options.fill, "the fill of " .. buffer.name, buffer.values, 0)
  else
    set_expression(buffer, "fill", options.fill)
  end
  buffer.file_name = check.optional(options.file, "string", "file")
  if options.format and not options.file then
    check.fail("format says how to read a file, and %s has none", buffer.name)
  end
  buffer.format = options.format and check.choice(options.format, { "raw", "text", "image" }, "format")
  for _, key in ipairs(buffers.TEXT_OPTIONS) do
    local given = options[key] and not (key == "header" and options[key] == 0)
    if given and not options.file then check.fail("%s says how to read a file, and %s has none", key, buffer.name) end
    if given and (buffer.format or "text") ~= "text" then check.fail("%s is for a text file", key) end
  end
  buffer.header, buffer.table_options = buffers.text_options(options)
end

---@param value any
---@param marks string[]
---@param what string
---@return string?
local function mark_of(value, marks, what)
  for _, mark in ipairs(marks) do
    if value == mark then return mark end
  end
  if value ~= nil then check.fail('%s must be "%s", not %s', what, table.concat(marks, '" or "'), check.show(value)) end
end

---The count of a text's header lines, and its other options. Each is nil if there is none.
---@param options table
---@return integer?, table?
function buffers.text_options(options)
  local lines = options.header and check.whole(options.header, "header, a count of lines,", 0)
  local missing = check.optional(options.missing, "number", "missing, the value of an empty cell,")
  local others = {
    decimal = mark_of(options.decimal, { ".", "," }, "decimal"),
    thousands = mark_of(options.thousands, { ",", ".", " ", "'", "" }, "thousands"),
    missing = missing and (math.type(missing) == "integer" and "%d" or "%.17g"):format(missing),
    ragged = check.optional(options.ragged, "boolean", "ragged") or nil,
  }
  if others.decimal and others.decimal == others.thousands then check.fail("decimal and thousands must differ") end
  return lines ~= 0 and lines or nil, next(others) and others
end

---Adds a buffer to the draft, and returns the script's handle to it.
---@param draft table
---@param role string
---@param name string
---@param type_name string
---@param count integer
---@param options table?
---@return table
function buffers.add(draft, role, name, type_name, count, options)
  check.type(name, "string", "a buffer's name")
  if #draft.buffers >= 256 then check.fail("there are more buffers than the limit of 256") end
  for _, other in ipairs(draft.buffers) do
    if other.name == name then check.fail("there is already a buffer called %s", name) end
  end
  if not check.type(type_name, "string", "a buffer's type"):find("^[%a_][%w_:<>, ]*$") then
    check.fail("%s is not a type such as \"float\" or a struct's name", check.show(type_name))
  end
  local buffer = { name = name, role = role, type = type_name, line = check.line() }
  buffer.count = check.whole(count, "the size of " .. name, 1)
  options = check.optional(options, "table", "a buffer's options") or {}
  check.keys(options, OPTIONS, "buffer option")
  set_contents(buffer, options)
  set_checks(buffer, options)
  draft.buffers[#draft.buffers + 1] = buffer
  return handle_of({ buffer = #draft.buffers - 1, first = 0, count = buffer.count })
end

return buffers
