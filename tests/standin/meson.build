# The libraries that pose as a machine take the names under which the product looks for CUPTI and NVML.
cupti_name = 'libcupti.so.' + (cc.get_define('CUDA_VERSION', prefix: '#include <cuda.h>', args: cuda_arguments).to_int()
                               / 1000).to_string()
posing = []
foreach name, library : {'machine': [cupti_name, files('pose/cubins.c', 'pose/cupti.c', 'pose/machine.c')],
                         'nvml': ['libnvidia-ml.so.1', files('pose/nvml.c')]}
  posing += shared_module('pose-' + name, library[1], include_directories: includes,
                          c_args: [cuda_arguments, '-Wno-deprecated-declarations'],
                          link_args: '-Wl,-soname,' + library[0], dependencies: libraries, build_by_default: false,
                          override_options: 'b_sanitize=none')
endforeach

standin_tests = executable('warpwatch-standin-tests', 'machines.c', 'programs.c', '../main.c', support_sources,
                           include_directories: '..', c_args: cuda_arguments, dependencies: test_dependencies, build_by_default: false)
test_programs += [standin_tests, posing]
# Runners announce themselves to the whole machine, so another test's would be counted on the posed card.
foreach group : ['standin', 'posing']
  test(group, standin_tests, args: ['--tap', '--keep-going', '-p', '/' + group], protocol: 'tap', env: test_environment,
       depends: [programs, posing], timeout: 900, is_parallel: group != 'posing')
endforeach
