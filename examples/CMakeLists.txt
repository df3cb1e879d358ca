add_library(example_rule MODULE rule_plugin/year_to_range.cc)
set_target_properties(example_rule PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                              ${PROJECT_BINARY_DIR}/lib/examples)
target_link_libraries(example_rule PRIVATE graft::graft)
graft_precompile(example_rule)

# One plugin for each extension point, in lib/examples/lib<folder>.so.
add_custom_target(extension_examples)
foreach(name analysis_check decimal_aggregates expression_node logical_node materialized_view
             merge_filters placement source_take_over syntax)
  graft_sources(sources ${name})
  add_library(${name}_example MODULE ${sources})
  set_target_properties(${name}_example PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/examples)
  target_link_libraries(${name}_example PRIVATE graft::graft)
  graft_precompile(${name}_example)
  add_dependencies(extension_examples ${name}_example)
endforeach()

add_executable(embedder embedder/embedder.cc)
target_link_libraries(embedder PRIVATE graft::graft)
graft_precompile(embedder)
add_dependencies(extension_examples embedder)

add_subdirectory(api)
add_subdirectory(planner)
