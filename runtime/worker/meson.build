worker_sources = files('../model/calls/functions.c')
foreach folder : ['contain', 'compile', 'measure', 'calibrate', 'program', 'grade', 'serve']
  subdir(folder)
endforeach
