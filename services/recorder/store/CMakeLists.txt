steadyhand_library(recorder_store PUBLIC recorder_sql session PRIVATE auth)
steadyhand_embed(recorder_store ${CMAKE_CURRENT_SOURCE_DIR}/migrations/001_record.sql
  steadyhand::recorder Migration1)
steadyhand_embed(recorder_store ${CMAKE_CURRENT_SOURCE_DIR}/migrations/002_api_keys.sql
  steadyhand::recorder Migration2)
steadyhand_embed(recorder_store ${CMAKE_CURRENT_SOURCE_DIR}/migrations/003_results.sql
  steadyhand::recorder Migration3)
