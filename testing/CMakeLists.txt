find_package(GTest REQUIRED CONFIG)

graft_sources(sources source)
add_library(graft_testing STATIC plan_test.cc source_suite.cc ${sources})
add_library(graft::testing ALIAS graft_testing)
set_target_properties(graft_testing PROPERTIES EXPORT_NAME testing
                                               ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(graft_testing PUBLIC graft GTest::gmock)
graft_precompile(graft_testing)

graft_sources(sources sql)
add_executable(sql_test ${sources})
add_executable(graft::sql_test ALIAS sql_test)
set_target_properties(sql_test PROPERTIES OUTPUT_NAME graft-sql-test)
target_link_libraries(sql_test PRIVATE graft)
graft_precompile(sql_test)
add_dependencies(sql_test modules)
add_custom_command(TARGET sql_test POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
                   graft-sql-test ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sql_test)

add_dependencies(product graft_testing sql_test)
include(${PROJECT_SOURCE_DIR}/cmake/graft-plugin.cmake)
