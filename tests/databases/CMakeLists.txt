# One run, so that all the tests share one PostgreSQL server.
add_test(NAME databases
         COMMAND python -m unittest discover -s tests/databases -p *_test.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(databases PROPERTIES ENVIRONMENT GRAFT=$<TARGET_FILE:graft_cli>)

add_executable(database_suite suite.cc)
target_link_libraries(database_suite PRIVATE graft_testing GTest::gtest_main)
graft_precompile(database_suite)
add_dependencies(database_suite modules)
