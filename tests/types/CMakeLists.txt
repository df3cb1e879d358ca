find_program(PYTHON python REQUIRED)

add_library(sample_types MODULE plugin/sample_plugin.cc)
target_link_libraries(sample_types PRIVATE graft::graft)
graft_precompile(sample_types)

add_executable(types_test native_test.cc)
target_link_libraries(types_test PRIVATE graft GTest::gmock GTest::gtest_main)
graft_precompile(types_test)
add_dependencies(types_test modules sample_types)
gtest_discover_tests(types_test DISCOVERY_MODE PRE_TEST)

set(environment GRAFT=$<TARGET_FILE:graft_cli> SAMPLE_TYPES=$<TARGET_FILE:sample_types>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/warehouse)
foreach(name order sql storage)
  add_test(NAME types.${name} COMMAND ${PYTHON} -B -m unittest ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(types.${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
