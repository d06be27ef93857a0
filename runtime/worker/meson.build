# The portable sources need no toolkit, so the unit tests reach them in every build.
worker_sources = files('../preload/functions.c')
portable_worker_sources = []
foreach folder : ['contain', 'compile', 'measure', 'program', 'grade', 'serve']
  subdir(folder)
endforeach
