ptx_sources = files(
  'arena.c',
  'body.c',
  'debug.c',
  'facts.c',
  'lexer.c',
  'names.c',
  'source.c',
  'statements.c',
  'types.c',
)
