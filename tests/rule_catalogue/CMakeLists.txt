add_test(NAME rule_catalogue_is_up_to_date
         COMMAND python -m tools.rule_catalogue --check --build ${PROJECT_BINARY_DIR}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
