steadyhand_library(test_model PUBLIC process test_support PRIVATE stand_in_json)
add_dependencies(test_model steadyhand-stand-in-model)
