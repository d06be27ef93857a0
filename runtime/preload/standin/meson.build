# The stand-in runtime, which is preloaded into programs in front of the toolkit's libraries.
standin_functions = custom_target(output: 'functions.inc', capture: true,
                                  command: [find_program('libraries/list-functions.sh'), cuda_libdir])
standin_sources = files(
  'api/allocation.c',
  'api/copies.c',
  'api/device.c',
  'api/driver.c',
  'api/events.c',
  'api/files.c',
  'api/graphs.c',
  'api/kernels.c',
  'api/streams.c',
  'api/textures.c',
  'core/array.c',
  'core/call.c',
  'core/copy.c',
  'core/event.c',
  'core/fatbin.c',
  'core/graph.c',
  'core/host_pointers.c',
  'core/launch.c',
  'core/limits.c',
  'core/mapped.c',
  'core/memory.c',
  'core/modules.c',
  'core/notes.c',
  'core/options.c',
  'core/properties.c',
  'core/queue.c',
  'core/report.c',
  'core/results.c',
  'core/execute.c',
  'core/submit.c',
  'core/symbols.c',
  'core/unwritten.c',
  'core/watch.c',
  'core/work.c',
  'libraries/algebra.c',
  'libraries/cublas.c',
  'libraries/curand.c',
  'libraries/missing.c',
  'libraries/numbers.c',
  'libraries/refusal.c',
)

# It is loaded into programs that have no sanitizers, so a sanitized build makes it a simulator without them.
standin_lower = lower
if get_option('b_sanitize') != 'none'
  standin_lower = declare_dependency(link_with: static_library(
    'plain-lower', sim_sources, sim_value_sources, ptx_sources, lower_sources, c_args: [sim_arguments, '-O1', '-g0'],
    include_directories: includes, dependencies: libraries, link_with: assets_library, pic: true,
    gnu_symbol_visibility: 'hidden', override_options: 'b_sanitize=none'))
endif

# CUDA fixes each function's parameters, whether or not the stand-in needs them. The library takes the driver's name, so
# that a program linked with -lcuda loads where there is no driver, and never reaches one where there is.
standin = shared_module(
  'warpwatch-standin', standin_sources, standin_functions, include_directories: includes,
  c_args: [cuda_arguments, '-Wno-unused-parameter', '-DCUDA_ENABLE_DEPRECATED', '-Wno-deprecated-declarations'],
  link_args: ['-Wl,-soname,libcuda.so.1', '-Wl,-z,now', '-Wl,--no-undefined', '-l:libstdc++.so.6'],
  dependencies: [libraries, standin_lower], gnu_symbol_visibility: 'hidden', override_options: 'b_sanitize=none',
  install: true, install_dir: library_dir)
programs += standin
