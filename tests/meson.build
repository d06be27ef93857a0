support_sources = files('support/cases.c', 'support/screen.c', 'support/stalls.c', 'support/support.c')
test_dependencies = [front, vterm, cc.find_library('util', required: false)]

test_sources = files(
  'main.c', 'program/estimates.c',
  'program/comparing.c', 'unit/changes.c',
  'exercises/confinement.c', 'exercises/exercises.c', 'exercises/instructor.c', 'exercises/shipped.c', 'exercises/student.c',
  'unit/analysis.c', 'unit/container.c', 'unit/findings.c', 'unit/fuzz.c', 'unit/plans.c', 'unit/protocol.c', 'unit/ranking.c', 'unit/tables.c',
  'program/commands.c', 'program/course.c', 'program/cures.c', 'program/docs.c', 'program/editing.c', 'program/gpu.c',
  'program/mistakes.c', 'program/released.c', 'program/remote.c', 'program/reviews.c', 'program/screens.c', 'program/scripts.c', 'program/soak.c',
  'program/terminals.c', 'program/walk.c', 'program/warps.c', 'program/lectures.c',
  'program/inputs.c', 'program/verdicts.c', 'program/worker.c', 'unit/ptx.c', 'unit/queue.c', 'unit/stream_order.c',
  'program/cases.c', 'program/inspect.c', 'program/kernels.c', 'program/macros.c',
  'program/estimated_bars.c', 'program/route_errors.c',
  'program/one_path.c', 'program/values.c', 'program/whole_cures.c', 'program/call_cures.c',
)
# Parts of the worker that have unit tests, and need no toolkit.
test_sources += contain_sources + files('../runtime/worker/measure/turn.c')
tests = executable('warpwatch-tests', test_sources, support_sources, dependencies: test_dependencies, build_by_default: false)
bench = executable('warpwatch-bench', 'bench/accuracy.c', 'bench/latency.c', 'bench/load.c', 'bench/main.c', 'bench/recording.c', support_sources,
                   'bench/grading.c', 'bench/inspection.c', 'bench/programs.c', 'bench/simulator.c',
                   dependencies: test_dependencies, build_by_default: false)
rungs = executable('warpwatch-rungs', 'bench/rungs.c', dependencies: core, build_by_default: false)
test_programs = [tests, bench, rungs]

test_environment = {'WARPWATCH_TEST_SOURCE': meson.project_source_root(), 'WARPWATCH_TEST_BUILD': meson.project_build_root()}
foreach group : ['cures', 'values', 'cases', 'one-path', 'whole', 'calls', 'route', 'kernels', 'inspect',
                 'exercises', 'grading', 'confinement', 'practice', 'estimates',
                 'unit', 'container', 'fuzz', 'commands', 'mistakes', 'scripts', 'export', 'course', 'released', 'screen', 'walk', 'warp', 'remote', 'inputs', 'verdicts', 'worker', 'docs', 'soak', 'gpu']
  test(group, tests, args: ['--tap', '--keep-going', '-p', '/' + group], protocol: 'tap', env: test_environment, depends: programs,
       timeout: 900, is_parallel: group != 'gpu')
endforeach
foreach name : ['ssh', 'slurm', 'install', 'browser', 'wheel']
  test(name, find_program('system' / name + '.sh'), suite: 'system', env: test_environment, depends: programs, timeout: 900)
endforeach

subdir('sim')
if have_cuda
  subdir('compiler')
  subdir('standin')
  subdir('capture')
endif
alias_target('build-tests', test_programs, programs)
