find_program(PYTHON python REQUIRED)

foreach(topic layouts shapes types malformed wide writing)
  add_test(NAME json.${topic} COMMAND ${PYTHON} -B -m unittest test_${topic}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(json.${topic} PROPERTIES ENVIRONMENT GRAFT=$<TARGET_FILE:graft_cli>)
endforeach()
