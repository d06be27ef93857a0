client_sources = files(
  'ahead.c',
  'client.c',
  'hop.c',
  'lab.c',
  'playback.c',
  'recording/places.c',
  'recording/recording.c',
)
