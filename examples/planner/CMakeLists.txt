add_library(textbook_planner MODULE textbook.cc)
set_target_properties(textbook_planner PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                  ${PROJECT_BINARY_DIR}/lib/examples)
add_executable(compare_planners compare.cc)
foreach(target textbook_planner compare_planners)
  target_link_libraries(${target} PRIVATE graft::graft)
  graft_precompile(${target})
endforeach()
