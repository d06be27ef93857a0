script_sources = files(
  'convert.c',
  'draft.c',
  'experiment.c',
  'guards.c',
  'host_code.c',
  'inputs.c',
  'needs.c',
  'numbers.c',
  'placeholder.c',
  'sandbox.c',
  'table.c',
  'wrap.c',
)
