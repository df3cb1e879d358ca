find_program(PYTHON python REQUIRED)

foreach(name estimates keeping)
  add_test(NAME statistics.${name} COMMAND ${PYTHON} -B -m unittest ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(statistics.${name} PROPERTIES ENVIRONMENT
                       "GRAFT=$<TARGET_FILE:graft_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/warehouse")
endforeach()
