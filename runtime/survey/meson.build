survey_sources = files(
  'doubt.c',
  'ending.c',
  'hazards.c',
  'launch.c',
  'ledger.c',
  'policy.c',
  'records.c',
  'survey.c',
  'trace.c',
  'write.c',
)
