base_sources = files(
  'cache.c',
  'diff.c',
  'error.c',
  'json.c',
  'room.c',
  'subprocess.c',
  'text.c',
  'units.c',
  'wire.c',
)
