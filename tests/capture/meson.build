capture_tests = executable(
  'warpwatch-capture-tests', '../main.c', 'building.c', 'cases.c', 'causes.c', 'expect.c', 'files.c', 'host_side.c', 'mistakes.c', 'parts.c', 'results.c', 'screens.c', 'toggles.c', 'toolchain.c', support_sources,
  include_directories: include_directories('..'), dependencies: test_dependencies, build_by_default: false)
test_programs += capture_tests

foreach name, group : {'capture': 'capture', 'capture-cases': 'capture-cases', 'capture-building': 'capture-building',
                       'capture-causes': 'capture-causes', 'capture-files': 'capture-files',
                       'capture-toolchain': 'capture-toolchain', 'capture-gpu': 'gpu'}
  test(name, capture_tests, args: ['--tap', '--keep-going', '-p', '/' + group], protocol: 'tap', env: test_environment,
       depends: programs, timeout: 900, is_parallel: group != 'gpu')
endforeach
