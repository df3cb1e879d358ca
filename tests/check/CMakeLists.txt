graft_test(check graft_check)
add_dependencies(check_test product example_rule)
target_compile_definitions(check_test PRIVATE EXAMPLE_PLUGIN="$<TARGET_FILE:example_rule>")

add_library(wrong_plugin MODULE wrong_plugin.cc)
target_link_libraries(wrong_plugin PRIVATE graft)
graft_precompile(wrong_plugin)
add_test(NAME Check.Command
         COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/command_test.sh $<TARGET_FILE:graft_cli>
                 $<TARGET_FILE:example_rule> $<TARGET_FILE:wrong_plugin>)
