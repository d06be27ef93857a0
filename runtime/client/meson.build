client_sources = files(
  'prefetch.c',
  'calibration.c',
  'client.c',
  'declarations.c',
  'dispatcher.c',
  'ladder.c',
  'playback.c',
  'recording/places.c',
  'recording/recording.c',
  'versions.c',
  'worker_command.c',
)
