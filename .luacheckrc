std = "lua54"
max_line_length = 120
read_globals = { "knob" }

files["runtime/script/lua"] = { read_globals = { "suggest" } }
files["docs/warpwatch.d.lua"] = { globals = { "knob" }, unused_args = false }
-- These are frozen by checksum, so they keep the layout that they were released with.
files["tests/fixtures"] = { max_line_length = false }
files["tests/scripts"] = { max_line_length = false }
