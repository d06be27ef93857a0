# The warp simulator. It is position-independent, since the stand-in runtime is a shared object.
subdir('values')
sim_sources = files(
  'bytes.c',
  'decode/async.c',
  'decode/atomics.c',
  'decode/bulk.c',
  'decode/bypass.c',
  'decode/collectives.c',
  'decode/control.c',
  'decode/decoder.c',
  'decode/dependence.c',
  'decode/function.c',
  'decode/layout.c',
  'decode/loads.c',
  'decode/moves.c',
  'decode/operands.c',
  'decode/reach.c',
  'decode/registers.c',
  'decode/simplify.c',
  'decode/subscripts.c',
  'decode/symbols.c',
  'launch/attempt.c',
  'launch/counts.c',
  'launch/findings.c',
  'launch/footprints.c',
  'launch/launch.c',
  'launch/orders.c',
  'launch/sample.c',
  'launch/spills.c',
  'machine/access.c',
  'machine/barrier.c',
  'machine/block.c',
  'machine/bounds.c',
  'machine/choice.c',
  'machine/collective.c',
  'machine/conflict.c',
  'machine/copies.c',
  'machine/cost.c',
  'machine/count.c',
  'machine/fetch.c',
  'machine/footprint.c',
  'machine/format.c',
  'machine/frame.c',
  'machine/hazard.c',
  'machine/inputs.c',
  'machine/limits.c',
  'machine/machine.c',
  'machine/observe.c',
  'machine/order.c',
  'machine/outside.c',
  'machine/partials.c',
  'machine/race.c',
  'machine/reorder.c',
  'machine/rounding.c',
  'machine/signal.c',
  'machine/spill.c',
  'machine/stack.c',
  'machine/taint.c',
  'machine/trace.c',
  'machine/update.c',
  'machine/vector_clock.c',
  'machine/warp.c',
  'machine/watch.c',
  'memory.c',
  'module.c',
  'report.c',
)

# Registers are read as floats or integers at will, and a * b + c must round twice.
sim_arguments = ['-O3', '-fno-strict-aliasing', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math']
sim_libraries = [dependency('glib-2.0', include_type: 'system'), cc.find_library('m')]

# Sanitizers make loops over lanes many times slower to compile and to run. So in a sanitized build the
# product has the usual library, and the simulator's own tests and its fuzzing have a checked one.
sim_builds = {'sim': []}
if get_option('b_sanitize') != 'none'
  sim_builds = {'sim': ['-fno-sanitize=all'], 'sim-checked': ['-O1', '-g1', '-DSIM_ONE_WIDTH']}
endif
foreach name, arguments : sim_builds
  sim_checked = declare_dependency(
    include_directories: includes,
    dependencies: sim_libraries,
    link_with: static_library(name, sim_sources, sim_value_sources, ptx_sources, c_args: sim_arguments + arguments,
                              include_directories: includes, dependencies: sim_libraries, pic: true,
                              gnu_symbol_visibility: 'hidden'))
  if name == 'sim'
    sim = sim_checked
  endif
endforeach
