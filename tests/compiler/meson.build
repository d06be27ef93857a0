head_start_tests = executable(
  'warpwatch-head-start-tests', 'head_start.c', '../../runtime/worker/compile/compiler.c', '../../runtime/worker/compile/tools.c',
  link_args: '-Wl,--disable-new-dtags', dependencies: [core, cuda], build_rpath: cuda_rpath, build_by_default: false)
test_programs += head_start_tests
test('head-start', head_start_tests, args: ['--tap'], protocol: 'tap', timeout: 300)
