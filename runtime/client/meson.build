client_sources = files(
  'prefetch.c',
  'client.c',
  'declarations.c',
  'lab.c',
  'playback.c',
  'recording/places.c',
  'recording/recording.c',
  'worker_command.c',
)
