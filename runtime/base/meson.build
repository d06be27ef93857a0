base_sources = files(
  'diff.c',
  'error.c',
  'json.c',
  'room.c',
  'sha256.c',
  'text.c',
  'units.c',
  'wire.c',
)
