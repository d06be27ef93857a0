-- expect: exit=0 result=ok says="nvrtc"
return {
  size = 30000,
  kernel_file = "lab/handout.cu",
  defines = { N = "size" },
  host = [=[
    void apply(const real *x, real *y) {
      for (int i = 0; i < N; i++) y[i] = ramp(x[i]);
    }
  ]=],
}
