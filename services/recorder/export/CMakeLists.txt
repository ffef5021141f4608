pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
steadyhand_library(recorder_export PUBLIC recorder_store PRIVATE json PkgConfig::ARCHIVE)

set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
steadyhand_embed(recorder_export ${page}/report.html steadyhand::recorder ReportMarkup)
steadyhand_embed(recorder_export ${page}/report.css steadyhand::recorder ReportStyle)
steadyhand_embed(recorder_export ${page}/words.js steadyhand::recorder ReportWordsScript)
steadyhand_embed(recorder_export ${page}/story.js steadyhand::recorder ReportStoryScript)
steadyhand_embed(recorder_export ${page}/player.js steadyhand::recorder ReportPlayerScript)
