find_program(PYTHON python REQUIRED)

foreach(name writing warehouse crashes)
  add_test(NAME warehouse.${name} COMMAND ${PYTHON} -B -m unittest ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(warehouse.${name} PROPERTIES ENVIRONMENT GRAFT=$<TARGET_FILE:graft_cli>)
endforeach()
