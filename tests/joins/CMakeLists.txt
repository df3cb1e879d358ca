find_program(PYTHON python REQUIRED)

add_library(odd_enumerators MODULE odd_enumerators.cc)
target_link_libraries(odd_enumerators PRIVATE graft)
graft_precompile(odd_enumerators)

foreach(name random_trees large_graphs replaced_planner)
  add_test(NAME joins/${name} COMMAND ${PYTHON} -m unittest ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(joins/${name} PROPERTIES ENVIRONMENT GRAFT_BUILD=${PROJECT_BINARY_DIR})
endforeach()
