contain_sources = files(
  'changes.c',
  'commit.c',
  'container.c',
  'landlock.c',
  'overlay.c',
  'syscalls.c',
  'tracee.c',
)
worker_sources += contain_sources
