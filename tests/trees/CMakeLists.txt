# trees/ and rules/ know no SQL, and neither do their tests. The library is shared so that the tests
# and their plugins see the same kinds.
add_library(graft_toy SHARED toy.cc)
target_link_libraries(graft_toy PUBLIC graft_core PRIVATE ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
add_executable(trees_test ${sources})
target_link_libraries(trees_test PRIVATE graft_toy GTest::gmock GTest::gtest_main
                                         nlohmann_json::nlohmann_json)
target_compile_options(trees_test PRIVATE -O0)
target_precompile_headers(trees_test PRIVATE [["graft/tests/trees/testing.h"]])
gtest_discover_tests(trees_test DISCOVERY_MODE PRE_TEST)
