find_program(PYTHON python REQUIRED)

add_test(NAME giants COMMAND ${PYTHON} -B -m unittest tests/giants/test_giants.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(giants PROPERTIES ENVIRONMENT GRAFT=$<TARGET_FILE:graft_cli>)
