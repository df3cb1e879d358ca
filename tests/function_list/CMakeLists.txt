add_test(NAME function_list_is_up_to_date
         COMMAND python -m tools.function_list --check --build ${PROJECT_BINARY_DIR}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
