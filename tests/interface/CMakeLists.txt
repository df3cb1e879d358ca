graft_test(interface graft_testing)
add_dependencies(interface_test modules source_take_over_example)
target_compile_definitions(interface_test PRIVATE
                           SHELF_PLUGIN="$<TARGET_FILE:source_take_over_example>")
graft_add_sql_tests(PREFIX interface/ PLUGINS source_take_over_example FILES shelf.test)
