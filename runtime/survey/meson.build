survey_sources = files(
  'ledger.c',
  'records.c',
  'survey.c',
  'trace.c',
  'write.c',
)
