steadyhand_library(recorder_store PUBLIC evidence recorder_sql session PRIVATE auth)

set(version 0)
foreach(migration 001_record 002_api_keys 003_results 004_history 005_views 006_routines)
  math(EXPR version "${version} + 1")
  steadyhand_embed(recorder_store ${CMAKE_CURRENT_SOURCE_DIR}/migrations/${migration}.sql
    steadyhand::recorder Migration${version})
endforeach()
