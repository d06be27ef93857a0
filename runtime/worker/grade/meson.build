worker_sources += files(
  'cell.c',
  'grading.c',
  'marker.c',
)
