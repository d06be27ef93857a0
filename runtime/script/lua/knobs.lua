-- knob{ ... }, and settings over knobs and toggles.
local check = require("check")

local knobs = {}

---@class Knob
---@field values (number|string|boolean)[] As settings hold them.
---@field shapes table<string, table> The block shape behind a value such as "16x16".
---@field default number|string|boolean
---@field line integer
---@field plain boolean? A bare size or block, which has no list of values.

---@type table<table, Knob>
local made = setmetatable({}, { __mode = "k" })

---@param knob Knob
---@param value any
---@return number|string|boolean
local function setting(knob, value)
  if type(value) == "table" then
    local extent = check.extent(value, "a shape")
    local name = table.concat(extent, "x", 1, extent[3] > 1 and 3 or 2)
    knob.shapes[name] = { extent[1], extent[2], extent[3], x = extent[1], y = extent[2], z = extent[3] }
    return name
  end
  if type(value) == "string" or type(value) == "boolean" then return value end
  return check.number(value, "a knob's value")
end

---@param fields table
---@return table
function knobs.new(fields)
  check.keys(check.type(fields, "table", "knob's argument"), { "default" }, "knob option", true)
  if #fields == 0 or #fields > 256 then check.fail("a knob needs 1 to 256 values, as in knob{ 64, 128, 256 }") end
  local knob, seen = { values = {}, shapes = {}, line = check.line() }, {}
  for index = 1, #fields do
    local value = setting(knob, fields[index])
    if seen[value] then check.fail("the knob lists %s twice", check.show(value)) end
    knob.values[index], seen[value] = value, true
  end
  knob.default = knob.values[1]
  if fields.default ~= nil then knob.default = setting(knob, fields.default) end
  if not seen[knob.default] then
    check.fail("the default, %s, must be one of the knob's values", check.show(knob.default))
  end
  local function misused() check.fail("a knob has no value yet; read it as p.name in program or in a function of p") end
  local handle = setmetatable({}, {
    __add = misused, __sub = misused, __mul = misused, __div = misused, __idiv = misused, __concat = misused,
    __metatable = false,
  })
  made[handle] = knob
  return handle
end

---The knob that a script's value stands for. A bare value is a knob too, which only --set and keys can change.
---@param value any
---@return Knob
function knobs.of(value)
  if made[value] then return made[value] end
  local knob = { shapes = {}, line = check.place, plain = true }
  knob.default = setting(knob, value)
  knob.values = { knob.default }
  return knob
end

---@param name string
---@param value any
function knobs.check_count(name, value)
  if name == "size" or (name == "block" and type(value) ~= "string") then check.whole(value, name, 1) end
end

---@param name string
---@param knob Knob
---@param value any
---@return number|string|boolean
local function knob_value(name, knob, value)
  local words = {}
  if name == "block" and type(value) == "string" and value:find("^%d+x%d+[x%d]*$") then
    local extent = {}
    for digits in value:gmatch("%d+") do extent[#extent + 1] = tonumber(digits) end
    value = extent
  end
  value = setting(knob, value)
  for index, choice in ipairs(knob.values) do
    if choice == value or tostring(choice) == tostring(value) then return choice end
    words[index] = tostring(choice)
  end
  if type(knob.default) == "boolean" and (value == "on" or value == "off") then return value == "on" end
  local any_number = type(knob.default) == "number" or name == "block"
  if knob.shapes[value] or (type(value) == "number" and any_number) then
    knobs.check_count(name, value)
    return value
  end
  if any_number then check.fail("%s takes a number, not %s", name, check.show(value)) end
  return check.choice(tostring(value), words, "value of " .. name .. ",")
end

---@param toggle { name: string, on: string?, off: string? }
---@param value any
---@return boolean|string
local function toggle_value(toggle, value)
  local word = type(value) == "boolean" and (value and "on" or "off") or ({ ["true"] = "on", ["false"] = "off" })[value]
  local on, off = toggle.on or "on", toggle.off or "off"
  if toggle.on then return check.choice(value, { off, on }, "value of " .. toggle.name .. ",") end
  return check.choice(word or value, { on, off }, "value of " .. toggle.name .. ",") == on
end

---Checks the values of a `set`, and returns them as settings hold them.
---@param script { knobs: table<string, Knob>, toggles: table<string, table> }
---@param set any
---@return table<string, number|string|boolean>
function knobs.settings(script, set)
  local known = table.move(check.names(script.toggles), 1, 7, 1, {})
  for _, name in ipairs(check.names(script.knobs)) do table.insert(known, 1, name) end
  check.keys(check.type(set, "table", "set"), known, "knob or toggle")
  local settings = {}
  for name, value in next, set do
    if script.toggles[name] then
      settings[name] = toggle_value(script.toggles[name], value)
    else
      settings[name] = knob_value(name, script.knobs[name], value)
    end
  end
  return settings
end

---The `p` that a script's functions get.
---@param script { knobs: table<string, Knob> }
---@param settings table
---@return table
function knobs.view(script, settings)
  local p = {}
  for name, knob in pairs(script.knobs) do p[name] = knob.shapes[settings[name]] or settings[name] end
  return setmetatable(p, {
    __index = function(_, name) check.choice(name, check.names(script.knobs), "knob") end,
  })
end

return knobs
