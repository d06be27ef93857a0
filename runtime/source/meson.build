source_sources = files(
  'characters.c',
  'collect.c',
  'confine.c',
  'diagnose.c',
  'expression.c',
  'extract.c',
  'gather.c',
  'modules.c',
  'nvcc_flags.c',
  'probe.c',
  'recipe.c',
  'statements.c',
)
