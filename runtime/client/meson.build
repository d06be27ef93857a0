client_sources = files(
  'ahead.c',
  'client.c',
  'declarations.c',
  'hop.c',
  'lab.c',
  'playback.c',
  'recording/places.c',
  'recording/recording.c',
)
