add_library(example_rule MODULE rule_plugin/year_to_range.cc)
set_target_properties(example_rule PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                              ${PROJECT_BINARY_DIR}/lib/examples)
target_link_libraries(example_rule PRIVATE graft::graft)
graft_precompile(example_rule)
