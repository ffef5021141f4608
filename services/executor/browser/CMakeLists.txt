steadyhand_add_folders(${CMAKE_CURRENT_SOURCE_DIR})
find_package(PNG REQUIRED)
steadyhand_library(browser PUBLIC browser_page screen PRIVATE observation PNG::PNG)
