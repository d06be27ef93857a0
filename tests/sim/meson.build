# Tests of runtime/sim. They compile their kernels with NVRTC, which needs no GPU.
if have_cuda
  sim_rig = declare_dependency(
    include_directories: include_directories('.'),
    dependencies: [sim_checked, cuda],
    link_with: static_library('sim-rig', 'rig.c', dependencies: [sim_checked, cuda], build_by_default: false,
                              c_args: '-DRIG_CUDA_INCLUDE="@0@"'.format(cuda_includedir)))
  sim_locks = []
  if get_option('b_sanitize') == 'thread'
    sim_locks = declare_dependency(sources: 'locks.c', link_args: '-Wl,--wrap=g_mutex_lock,--wrap=g_mutex_unlock')
  endif
  sim_tests = executable('warpwatch-sim-tests', 'counts.c', 'footprints.c', 'fuzz.c', 'kernels.c', 'launches.c',
                         'main.c', 'threads.c',
                         dependencies: [sim_rig, sim_locks], build_rpath: cuda_rpath, build_by_default: false)
  test_programs += [sim_tests, executable('warpwatch-simulate', '../bench/simulate.c', dependencies: sim_rig,
                                          build_rpath: cuda_rpath, build_by_default: false)]
  test('sim', sim_tests, args: ['--tap', '--keep-going'], protocol: 'tap', timeout: 900)
endif
subdir('values')
