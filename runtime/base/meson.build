base_sources = files(
  'cache.c',
  'diff.c',
  'error.c',
  'json.c',
  'room.c',
  'text.c',
  'units.c',
  'wire.c',
)
