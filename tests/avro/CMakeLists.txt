find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(name random reading writing damage)
  add_test(NAME avro/${name} COMMAND Python::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(avro/${name} PROPERTIES ENVIRONMENT GRAFT=$<TARGET_FILE:graft_cli>
                                               TIMEOUT 120)
endforeach()
