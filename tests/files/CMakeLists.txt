find_program(PYTHON python REQUIRED)

add_library(test_file_systems MODULE file_systems.cc)
target_link_libraries(test_file_systems PRIVATE graft)
graft_precompile(test_file_systems)

foreach(name listing partitions compression writing atomicity plugins)
  add_test(NAME files.${name} COMMAND ${PYTHON} -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(files.${name} PROPERTIES ENVIRONMENT
                       "GRAFT=$<TARGET_FILE:graft_cli>;PLUGIN=$<TARGET_FILE:test_file_systems>")
endforeach()
