worker_sources = files('../preload/functions.c')
foreach folder : ['contain', 'compile', 'measure', 'calibrate', 'program', 'grade', 'serve']
  subdir(folder)
endforeach
