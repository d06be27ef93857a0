base_sources = files(
  'diff.c',
  'error.c',
  'json.c',
  'room.c',
  'text.c',
  'units.c',
  'wire.c',
)
