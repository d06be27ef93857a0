values_tests = executable(
  'warpwatch-values-tests', 'arithmetic.c', 'digests.c', 'driver.c', 'libraries.c', 'main.c', 'merging.c',
  'operands.c', 'spellings.c', 'textures.c', 'trial.c',
  dependencies: [sim, cc.find_library('dl', required: false)], build_by_default: false)
test_programs += values_tests

values_nvcc = find_program('nvcc', dirs: [fs.parent(cuda_libdir) / 'bin', cuda_libdir / '../../../bin'], required: false)
values_environment = test_environment + {'WARPWATCH_TEST_NVCC': have_cuda and values_nvcc.found() ? values_nvcc.full_path() : ''}
foreach group : ['arithmetic', 'libraries', 'merging']
  test(group, values_tests, args: ['--tap', '--keep-going', '-p', '/' + group], protocol: 'tap', env: values_environment,
       suite: 'values', timeout: 300)
endforeach

test_programs += executable('warpwatch-merging', '../../bench/merging.c', dependencies: sim, build_by_default: false)
