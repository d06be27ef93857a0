source_sources = files(
  'characters.c',
  'collect.c',
  'expression.c',
  'extract.c',
  'gather.c',
  'nvcc_flags.c',
  'origin.c',
  'outline.c',
  'recipe.c',
  'statements.c',
  'tokens.c',
)
