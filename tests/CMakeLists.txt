find_package(GTest REQUIRED)
include(GoogleTest)

# One GoogleTest program, <folder>_test, from the sources of the current folder.
function(graft_test name)
  graft_sources(sources .)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE graft GTest::gmock GTest::gtest_main ${ARGN})
  graft_precompile(${name}_test)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file ${folders})
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Other projects build these. This target is never built: it tells clang-tidy how they compile.
graft_sources(outside_sources ${PROJECT_SOURCE_DIR}/templates ${PROJECT_SOURCE_DIR}/examples/calculator)
add_library(tidied_only OBJECT EXCLUDE_FROM_ALL ${outside_sources})
target_link_libraries(tidied_only PRIVATE graft_testing)
target_compile_definitions(tidied_only PRIVATE PLUGIN_PATH="plugin")
