-- Checks of a script's values, with errors that name its line.
local check = { path = "script", source = "" }

---Where the next error points when the script is not running: a line of its declaration.
---@type integer
check.place = 0

---The script's line that is running now, or the present place.
---@return integer
function check.line()
  for level = 2, 40 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.source == "=script" then return frame.currentline end
  end
  return check.place
end

---@param line integer
---@param cause string
---@return string
function check.locate(line, cause)
  return line > 0 and ("%s:%d: %s"):format(check.path, line, cause) or check.path .. ": " .. cause
end

---@param format string
function check.fail(format, ...)
  error(check.locate(check.line(), format:format(...)), 0)
end

---Splits the script into lines without comments and long strings, and notes the lines on which each key is set.
local function index_lines()
  local code = check.source:gsub("%[(=*)%[(.-)%]%1%]", function(_, inside) return (inside:gsub("[^\n]+", "")) end)
  check.lines, check.setters = {}, {}
  for line in (code .. "\n"):gmatch("([^\n]*)\n") do
    line = line:sub(1, (line:find("--", 1, true) or 0) - 1)
    check.lines[#check.lines + 1] = line
    for key in (line:find("=", 1, true) and line or ""):gmatch("%f[%w_]([%w_]+)[\"'%]%s]*=%f[^=]") do
      check.setters[key] = check.setters[key] or {}
      table.insert(check.setters[key], #check.lines)
    end
  end
end

---The first line, from `from` on, that matches a pattern outside comments and long strings.
---@param pattern string
---@param from integer?
---@return integer?
function check.find(pattern, from)
  if not check.lines then index_lines() end
  for number = math.max(from or 1, 1), #check.lines do
    if check.lines[number]:find(pattern) then return number end
  end
end

---The first line, from `from` on, that sets a key. Lua keeps no lines for a table's fields, so the text is searched.
---@param key any
---@param from integer?
---@return integer?
function check.setter(key, from)
  if not check.lines then index_lines() end
  for _, number in ipairs(check.setters[tostring(key):match("([%w_]*)$")] or {}) do
    if number >= (from or 1) then return number end
  end
end

---Points later errors at the line that sets `key`.
---@param key any
---@param from integer?
---@return integer
function check.at(key, from)
  local start = from or check.find("^return") or 1
  check.place = check.setter(key, start) or check.setter(key) or start
  return check.place
end

---@param value any
---@return string
function check.show(value)
  if type(value) == "string" then return '"' .. value:sub(1, 60) .. '"' end
  if type(value) == "table" or type(value) == "function" then return "a " .. type(value) end
  return tostring(value)
end

---@param map table
---@return string[]
function check.names(map)
  local names = {}
  for name in next, map do
    if type(name) == "string" then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

---@param value any
---@param kind type
---@param what string
function check.type(value, kind, what)
  if type(value) ~= kind then check.fail("%s must be a %s, not %s", what, kind, check.show(value)) end
  return value
end

---@param value any
---@param kind type
---@param what string
function check.optional(value, kind, what)
  if value ~= nil then check.type(value, kind, what) end
  return value
end

---A finite number, as an integer if it is whole.
---@param value any
---@param what string
---@return number
function check.number(value, what)
  check.type(value, "number", what)
  if value ~= value or math.abs(value) == math.huge then check.fail("%s must be finite, not %s", what, value) end
  return math.tointeger(value) or value
end

---@param value any
---@param what string
---@param least integer
---@return integer
function check.whole(value, what, least)
  value = check.number(value, what)
  if math.type(value) ~= "integer" then
    if math.abs(value) >= 2 ^ 63 then check.fail("%s is %s, which is too large", what, value) end
    check.fail("%s must be a whole number, not %s; round down with //, or up with gpu.blocks or math.ceil", what, value)
  end
  if value < least then check.fail("%s must be at least %d, not %d", what, least, value) end
  return value
end

---@param value any
---@param choices string[]
---@param what string
---@return string
function check.choice(value, choices, what)
  for _, choice in ipairs(choices) do
    if value == choice then return value end
  end
  return check.fail("unknown %s %s%s", what, check.show(value), suggest(tostring(value), choices))
end

---Refuses keys other than `known`, and a list part unless `listed`.
---@param fields table
---@param known string[]
---@param what string
---@param listed boolean?
function check.keys(fields, known, what, listed)
  local place = check.place
  if not listed and fields[1] ~= nil then
    check.fail("%s has no name; write each %s as name = value", check.show(fields[1]), what)
  end
  for _, key in ipairs(check.names(fields)) do
    local found = false
    for _, name in ipairs(known) do found = found or name == key end
    if not found then
      check.at(key, place)
      check.choice(key, known, what)
    end
  end
end

---A list with no holes or names.
---@param value any
---@param what string
---@return any[]
function check.list(value, what)
  local count, last = 0, 0
  for key in next, check.type(value, "table", what) do
    if math.type(key) ~= "integer" then check.fail("%s must be a list, but has the key %s", what, check.show(key)) end
    count, last = count + 1, math.max(last, key)
  end
  if count ~= last then check.fail("%s has a nil in it; is a name misspelt, or are its quotes missing?", what) end
  return value
end

---@param value any
---@param what string
---@return string
function check.identifier(value, what)
  if not check.type(value, "string", what):find("^[%a_][%w_]*$") then
    check.fail("%s must be a C identifier, not %s", what, check.show(value))
  end
  return value
end

---A number, { 16, 16 } or { x = 16, y = 16 } as three integers.
---@param value any
---@param what string
---@return integer[]
function check.extent(value, what)
  if type(value) ~= "table" then return { check.whole(value, what, 0), 1, 1 } end
  check.keys(value, { "x", "y", "z" }, "dimension", true)
  if #value > 3 or next(value) == nil then check.fail("%s must have one to three dimensions", what) end
  local extent = {}
  for axis, name in ipairs({ "x", "y", "z" }) do
    extent[axis] = check.whole(value[axis] or value[name] or 1, what .. "." .. name, 0)
  end
  return extent
end

return check
