# The shim lives in users' programs, which are built without sanitizers and must not meet its names.
shim_sources = files(
  '../../model/product/fingerprint.c',
  '../../worker/measure/tracer.c',
  '../../model/calls/functions.c',
  'clocks.c',
  'copies.c',
  'heap.c',
  'intercept.c',
  'keep.c',
  'kernels.c',
  'process.c',
  'record.c',
  'replay.c',
  'results.c',
  'trace.c',
)
programs += shared_module(
  'warpwatch-shim', shim_sources, include_directories: includes,
  c_args: [cuda_arguments, '-fno-omit-frame-pointer', '-fno-optimize-sibling-calls'], link_args: '-Wl,-z,now',
  dependencies: [dependency('threads'), cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden', override_options: ['b_sanitize=none', 'optimization=2'],
  build_rpath: cuda_rpath, install_rpath: cuda_rpath, install: true, install_dir: library_dir)
