find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(name running_filters sorts)
  add_test(NAME ordering/${name} COMMAND Python::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(ordering/${name} PROPERTIES
                       ENVIRONMENT GRAFT=${PROJECT_BINARY_DIR}/bin/graft)
endforeach()
