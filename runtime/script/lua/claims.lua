-- Calls a step's `expect`, `answer`, `goal` or `card`.
local check = require("check")

local claims = {}

-- The members of a result that hold no measured time, and mean the same with no GPU.
local UNTIMED = {
  result = true, reason = true, mismatches = true, settings = true, output = true, kernels = true, counts = true,
  estimate = true,
}

---A view of `source` that calls `on_timed` when it is asked for a key that `untimed` lacks.
---@param source table
---@param untimed table<string, boolean>
---@param on_timed function
---@return table
local function watched(source, untimed, on_timed)
  return setmetatable({}, {
    __index = function(_, key)
      if not untimed[key] then on_timed() end
      return source[key]
    end,
    __pairs = function()
      on_timed()
      return next, source
    end,
  })
end

---With no GPU a claim may still be about counts and verdicts. One that looks at anything else could come out true
---or false for lack of times alone, so it is noted, and its value is not used.
---@param result table?
---@param findings table<string, boolean> The ids of those that need no times.
---@param on_timed function
---@return table?
local function without_times(result, findings, on_timed)
  if not result then return nil end
  local view = watched(result, UNTIMED, on_timed)
  rawset(view, "found", watched(result.found, findings, on_timed))
  rawset(view, "before", without_times(result.before, findings, on_timed))
  return view
end

---@param step table
---@param field string
---@param value any
---@return table
local function reply(step, field, value)
  if field ~= "answer" then return { holds = value and true or false } end
  if check.whole(value, "what answer returns", 1) >= #step.ask then
    check.fail("answer returned %d, but there are %d choices", value, #step.ask - 1)
  end
  return { choice = math.tointeger(value) }
end

---@param step table
---@param request { field: string, m: table, untimed: table<string, boolean>? }
---@return table
function claims.judge(step, request)
  local test = step[request.field]
  if request.field == "card" then return reply(step, "card", test[2](request.m.device)) end
  if type(test) ~= "function" then return reply(step, request.field, test) end
  check.place = debug.getinfo(test, "S").linedefined
  local m = request.m
  if not request.untimed then return reply(step, request.field, test(m, m.before)) end
  local needs_times = false
  local view = without_times(m, request.untimed, function() needs_times = true end)
  pcall(test, view, rawget(view, "before"))
  if needs_times then return { needs_times = true } end
  -- Called again outside the pcall, so that a mistake in it is reported at its own line.
  return reply(step, request.field, test(m, m.before))
end

return claims
