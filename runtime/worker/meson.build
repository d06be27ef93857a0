worker_sources = files('../preload/functions.c')
foreach folder : ['contain', 'compile', 'measure', 'program', 'grade', 'serve']
  subdir(folder)
endforeach
