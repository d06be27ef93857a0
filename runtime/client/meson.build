client_sources = files(
  'ahead.c',
  'client.c',
  'hop.c',
  'lab.c',
  'playback.c',
  'recording/line.c',
  'recording/places.c',
  'recording/recording.c',
)
