-- expect: exit=0 result=ok
return {
  size = 2^20,
  program = function(gpu, p) gpu.inout("x", "float", p.size, { fill = "i % 100", want = "i % 100" }) end,
}
