find_program(PYTHON python REQUIRED)

foreach(topic detection inference options parts writing text)
  add_test(NAME csv.${topic} COMMAND ${PYTHON} -B -m unittest test_${topic}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(csv.${topic} PROPERTIES ENVIRONMENT GRAFT=$<TARGET_FILE:graft_cli>
                                               TIMEOUT 120)
endforeach()
