ptx_sources = files(
  'arena.c',
  'body.c',
  'debug.c',
  'lexer.c',
  'names.c',
  'source.c',
  'types.c',
)
