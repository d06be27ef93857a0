worker_sources += files(
  'compiler.c',
  'entries.c',
  'kernels.c',
  'library.c',
  'listing.c',
  'native.c',
  'options.c',
  'toolchain.c',
  'tools.c',
)
