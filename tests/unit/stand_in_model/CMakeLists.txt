find_package(CURL REQUIRED)
find_package(PNG REQUIRED)
steadyhand_tests(stand_in_model_test stand_in_router test_model CURL::libcurl PNG::PNG)
