graft_test(check graft_check)
add_dependencies(check_test product example_rule)
target_compile_definitions(check_test PRIVATE EXAMPLE_PLUGIN="$<TARGET_FILE:example_rule>")
