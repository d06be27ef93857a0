-- Checks the table that a script returns, and describes it to C.
local check = require("check")
local exercise = require("exercise")
local knobs = require("knobs")
local wrap = require("wrap")

local declare = {}

local KEYS = {
  "title", "size", "block", "grid", "args", "kernel", "kernel_file", "host", "defines", "knobs", "program", "steps",
  "set", "toggles", "entry", "shared", "tolerance", "flags", "main", "argv", "library", "reference", "exercise",
  "prints",
}
local SHORT_ONLY = { "args", "grid", "entry", "shared", "tolerance", "reference" }
local STEP_KEYS = {
  "text", "set", "expect", "before", "result", "ask", "answer", "reveal", "view", "sweep", "focus", "hide",
  "goal", "solution", "card",
  "line", "lines", "warp",
}
local VIEWS = { "bars", "timeline", "sweep", "code", "assembly", "warp", "roofline", "history" }
local BARS = { "host", "copy_in", "kernel", "copy_out", "allocation", "other_calls", "total", "startup" }
local HIDDEN = { "busy", "findings", "comparison", "counts", "result", table.unpack(BARS) }

---@class Script
---@field fields table What the script returned.
---@field knobs table<string, Knob>
---@field toggles table<string, table>
---@field steps table[]

---@param value any
---@param what string
---@return string[]
local function strings(value, what)
  if value == nil or type(value) == "string" then return { value } end
  local list = {}
  for index, item in ipairs(check.list(value, what)) do list[index] = check.type(item, "string", "each of " .. what) end
  return list
end

---Parts of the screen. A label is known only once the program has run, so a script that has labels may name anything.
---@param value any
---@param what string
---@param known string[]
---@return string[]
local function parts(value, what, known)
  local list = strings(value, what)
  for _, name in ipairs(check.setter("label") and {} or list) do check.choice(name, known, "part to " .. what) end
  return list
end

---@param script Script
---@return table[]
local function declare_knobs(script)
  local fields, list = script.fields, {}
  local function add(name, value)
    if script.toggles[name] then check.fail("a knob may not be called %s, which is a toggle", name) end
    if script.knobs[name] then check.fail("the knob %s is given twice", name) end
    local knob = knobs.of(value)
    for _, choice in ipairs(knob.values) do knobs.check_count(name, choice) end
    if name == "block" and type(knob.default) == "string" and not knob.shapes[knob.default] then
      check.fail("block must be a number or a shape such as { 16, 16 }, not %s", check.show(knob.default))
    end
    script.knobs[name] = knob
    list[#list + 1] = {
      name = name, values = knob.values, default = knob.default, plain = knob.plain, line = knob.line,
    }
  end
  for _, name in ipairs({ "size", "block" }) do
    check.at(name)
    if fields[name] ~= nil then add(name, fields[name]) end
  end
  local line = check.at("knobs")
  local others = check.optional(fields.knobs, "table", "knobs") or {}
  local names = check.names(others)
  check.keys(others, names, "knob")
  local lines = {}
  for _, name in ipairs(names) do lines[name] = check.at(name, line) end
  table.sort(names, function(a, b) return lines[a] < lines[b] or (lines[a] == lines[b] and a < b) end)
  for _, name in ipairs(names) do
    check.place = lines[name]
    add(check.identifier(name, "a knob's name"), others[name])
  end
  if not fields.program and not fields.main and not script.knobs.block then add("block", 256) end
  return list
end

---@param step table
---@param out table
local function declare_question(step, out)
  if step.ask == nil then
    if step.answer or step.reveal then check.fail("%s needs an ask", step.answer and "answer" or "reveal") end
    return
  end
  out.reveal = check.optional(step.reveal, "string", "reveal")
  out.ask = strings(check.type(step.ask, "table", "ask"), "ask")
  if #out.ask < 3 or #out.ask > 10 then check.fail("ask must hold a question and 2 to 9 choices") end
  if step.answer ~= nil and type(step.answer) ~= "function" and check.whole(step.answer, "answer", 1) >= #out.ask then
    check.fail("answer is %d, but there are %d choices", step.answer, #out.ask - 1)
  end
  out.has_answer = step.answer ~= nil
end

---@param script Script
---@param step table
---@param out table
local function declare_goal(script, step, out)
  out.has_goal = check.optional(step.goal, "function", "goal") ~= nil
  if step.solution == nil then return end
  if not out.has_goal then check.fail("solution needs a goal") end
  check.keys(check.type(step.solution, "table", "solution"), { "set", "edit" }, "solution field")
  out.solution = { set = knobs.settings(script, step.solution.set or {}) }
  if step.solution.edit == nil then return end
  out.solution.edit = strings(step.solution.edit, "edit")
  if #out.solution.edit ~= 2 or out.solution.edit[1] == "" then
    check.fail("edit must hold the old text and the new")
  end
end

---@param script Script
---@param step any
---@param number integer
---@param line integer
---@return table
local function declare_step(script, step, number, line)
  local function field(name)
    check.place = line
    if step[name] ~= nil then check.at(name, line) end
    return step[name]
  end
  check.place = line
  check.keys(check.type(step, "table", "each step"), STEP_KEYS, "step field")
  local out = { line = line, before = number - 1}
  out.text = check.optional(field("text"), "string", "text") or ""
  out.set = knobs.settings(script, field("set") or {})
  out.has_claim = check.optional(field("expect"), "function", "expect") ~= nil
  if field("before") ~= nil then
    out.before = check.whole(step.before, "before", 1)
    if out.before > #script.steps or out.before == number then
      check.fail("before must be the number of another step, from 1 to %d", #script.steps)
    end
  end
  if field("result") ~= nil then
    out.result = check.choice(step.result, { "ok", "wrong", "failed", "unchecked" }, "result")
  end
  if field("view") ~= nil then
    out.view = check.choice(tostring(step.view):lower(), VIEWS, "view")
  end
  if field("sweep") ~= nil then
    out.sweep = check.choice(step.sweep, check.names(script.knobs), "knob")
    out.view = out.view or "sweep"
  end
  if field("line") ~= nil then
    if step.line == "" then check.fail("line must be a line's number, or some of its text") end
    out.cue = type(step.line) == "string" and step.line or check.whole(step.line, "line", 1)
  end
  if field("lines") ~= nil then
    if not step.line then check.fail("lines needs a line to count from") end
    out.cue_lines = check.whole(step.lines, "lines", 1)
  end
  if field("warp") ~= nil then out.at_edge = check.choice(step.warp, { "first", "last" }, "warp") == "last" end
  out.focus = parts(field("focus"), "focus", BARS)
  out.hide = parts(field("hide"), "hide", HIDDEN)
  field(step.solution and "solution" or "goal")
  declare_goal(script, step, out)
  if field("card") ~= nil then
    out.card = check.type(check.type(step.card, "table", "card")[1], "string", "card's first entry")
    check.type(step.card[2], "function", "card's second entry")
  end
  field(step.ask and "ask" or "answer")
  declare_question(step, out)
  return out
end

---@param script Script
---@return table[]
local function declare_steps(script)
  local list, line = {}, check.at("steps")
  script.steps = check.list(script.fields.steps or {}, "steps")
  if #script.steps > 200 then check.fail("there are %d steps, and the limit is 200", #script.steps) end
  for number, step in ipairs(script.steps) do
    line = check.setter("text", number == 1 and line or line + 1) or line
    list[number] = declare_step(script, step, number, line)
  end
  return list
end

---@param script Script
local function check_form(script)
  local fields = script.fields
  if fields.main then return wrap.check(fields) end
  for _, key in ipairs({ "argv", "prints" }) do
    check.at(key)
    if fields[key] ~= nil then check.fail("%s is for a whole program; name its file, as in main = \"lab.cu\"", key) end
  end
  check.at("program")
  if check.optional(fields.program, "function", "program") then
    for _, key in ipairs(SHORT_ONLY) do
      check.at(key)
      if fields[key] ~= nil then check.fail("%s belongs to the short form; program says this itself", key) end
    end
  elseif fields.kernel == nil and fields.kernel_file == nil and fields.exercise == nil then
    check.fail("the script needs a kernel = [=[ ... ]=], a kernel_file, a program or a main")
  elseif not script.knobs.size then
    check.fail("the script needs a size, as in size = 1000000")
  end
end

---@param fields any What the script returned.
---@param toggles table[]
---@return Script, table
function declare.script(fields, toggles)
  check.place = check.find("^return") or check.find("%f[%w_]return%f[%W]") or 1
  if type(fields) ~= "table" then check.fail("the script must return a table, as in return { title = ... }") end
  check.keys(fields, KEYS, "key")
  local script, out = { fields = fields, knobs = {}, toggles = {} }, { lines = {} }
  for _, toggle in ipairs(toggles) do script.toggles[toggle.name] = toggle end
  for _, key in ipairs({ "title", "kernel", "host", "library", "reference", "prints" }) do
    out.lines[key] = check.at(key)
    if key ~= "host" or fields.host ~= false then out[key] = check.optional(fields[key], "string", key) end
  end
  -- No C source is a bare name, so that names a function of the kernel source.
  if out.host and out.host:find("^[%a_][%w_:<>]*$") then
    check.at("host")
    if fields.program then check.fail('with a program, call the function as gpu.host("%s", ...)', out.host) end
    out.host_function, out.host = out.host, nil
  end
  check.at("library")
  if out.library and not fields.program then check.fail("library needs a program that calls gpu.library") end
  out.kernel_as_host = fields.host == nil
  out.lines.kernel_file = check.at("kernel_file")
  out.kernel_file = strings(fields.kernel_file, "kernel_file")
  out.lines.main = check.at("main")
  out.main = strings(fields.main, "main")
  if fields.main and not out.main[1] then check.fail("main must name a file, as in main = \"lab.cu\"") end
  out.knobs = declare_knobs(script)
  check_form(script)
  check.at("toggles")
  out.toggles = strings(fields.toggles, "toggles")
  for _, name in ipairs(out.toggles) do check.choice(name, check.names(script.toggles), "toggle") end
  check.at("set")
  out.set = knobs.settings(script, fields.set or {})
  out.steps = declare_steps(script)
  if fields.exercise ~= nil then
    out.exercise = exercise.declare(script)
    out.kernel_file, out.lines.kernel_file = { out.exercise.starter }, out.exercise.starter_line
  end
  out.short = fields.program == nil
  return script, out
end

return declare
