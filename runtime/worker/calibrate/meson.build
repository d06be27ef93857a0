worker_sources += files(
  'calls.c',
  'copies.c',
  'kernels.c',
  'micro.c',
)
