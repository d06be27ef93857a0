-- What C can ask of a script. Each request is one plain table, and so is its answer.
local check = require("check")
local claims = require("claims")
local declare = require("declare")
local environment = require("environment")
local exercise = require("exercise")
local flags = require("flags")
local knobs = require("knobs")
local program = require("program")
local short = require("short")
local wrap = require("wrap")

local requests = {}

---@type Script
local script

---@param request { path: string, source: string, toggles: table[] }
---@return table
function requests.open(request)
  check.path, check.source = request.path, request.source
  local description
  script, description = declare.script(environment.run(), request.toggles)
  return description
end

---@param request { name: string, value: any }
---@return table
function requests.setting(request)
  local line_of = check.at
  check.at = function() return 0 end -- The value came from the command line, not from a line of the script.
  local valid, result = pcall(knobs.settings, script, { [request.name] = request.value })
  check.at = line_of
  return valid and result or error(result, 0)
end

---@param draft table
---@param p table
local function add_defines(draft, p)
  local line = check.at("defines")
  local defines = check.optional(script.fields.defines, "table", "defines") or {}
  check.keys(defines, check.names(defines), "macro")
  for name, value in next, defines do
    check.at(name, line)
    if type(value) == "function" then value = value(p) elseif script.knobs[value] then value = p[value] end
    program.define(draft, name, value)
  end
end

---The knobs that fills and wants mention. The others stay out, so that they do not make equal plans differ.
---@param draft table
---@param settings table
---@return table
local function mentioned_knobs(draft, settings)
  local mentioned = {}
  for _, buffer in ipairs(draft.buffers) do
    for word in (tostring(buffer.fill) .. " " .. tostring(buffer.want)):gmatch("%f[%w_][%a_][%w_]*") do
      local value = script.knobs[word] and settings[word]
      if type(value) == "number" then mentioned[word] = value end
      if script.knobs[word] and type(value) == "boolean" then mentioned[word] = value and 1 or 0 end
    end
  end
  return mentioned
end

---The short form's draft has no launch until `kernel` gives the signature.
---@param request { settings: table, kernel: table?, files: table, card: table }
---@return table
function requests.draft(request)
  local draft, gpu = program.new(request.files, request.card)
  local p = knobs.view(script, request.settings)
  add_defines(draft, p)
  draft.flags = flags.of(script.fields.flags, p)
  if script.fields.program then
    check.at("program")
    script.fields.program(gpu, p)
  elseif request.kernel then
    short.program(script, gpu, p, request.kernel)
  else
    draft.entry = check.optional(short.field(script, "entry", p), "string", "entry")
  end
  draft.knobs = mentioned_knobs(draft, request.settings)
  return draft
end

---What a script that wraps a whole program gives it.
---@param request { settings: table }
---@return table
function requests.wrap(request)
  local p = knobs.view(script, request.settings)
  local answer = { defines = {}, flags_line = check.at("flags") }
  add_defines(answer, p)
  answer.flags = wrap.words(script.fields.flags, "flags", p)
  answer.argv = wrap.words(script.fields.argv, "argv", p, script.knobs)
  return answer
end

---@param request { step: integer, field: string, m: table, untimed: table? }
---@return table
function requests.judge(request)
  return claims.judge(script.steps[request.step], request)
end

---@param request { test: integer, m: table }
---@return table
function requests.judge_test(request)
  return exercise.judge(script, request)
end

---@param name string
---@param request table
---@return table
return function(name, request)
  math.randomseed(0) -- The same settings must always give the same plan.
  check.place = 0
  program.wanted = nil
  local done, result = xpcall(requests[name], environment.explain, request)
  if program.wanted then return { wanted = program.wanted } end
  return done and result or error(result, 0)
end
