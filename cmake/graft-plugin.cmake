# For plugin authors, after find_package(graft).

# graft_add_plugin(TARGET SOURCE...)
# A library for `--plugin`. Graft's headers are precompiled, so an edit rebuilds only itself.
function(graft_add_plugin target)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE graft::graft)
  target_precompile_headers(${target} PRIVATE <graft/algebra/algebra.h>)
  # A missing definition is then an error of the build, and not of the first load.
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES CXX_SCAN_FOR_MODULES OFF)
endfunction()

# graft_add_plugin_test(TARGET PLUGIN plugin SOURCES source...)
# A GoogleTest program that links graft::testing. The macro PLUGIN_PATH names the plugin's file.
function(graft_add_plugin_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PLUGIN SOURCES)
  if(NOT TARGET GTest::gmock)
    message(FATAL_ERROR "graft::testing needs GoogleTest with GoogleMock. ${graft_advice}")
  endif()
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE graft::testing GTest::gtest_main)
  target_compile_definitions(${target} PRIVATE PLUGIN_PATH="$<TARGET_FILE:${arg_PLUGIN}>")
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES CXX_SCAN_FOR_MODULES OFF)
  add_dependencies(${target} ${arg_PLUGIN})
  add_test(NAME ${target} COMMAND ${target})
endfunction()

# graft_add_sql_tests(FILES file... [PLUGINS plugin...] [PREFIX text])
# A test for each data file, named PREFIX and the file's path, that runs with the plugins loaded.
function(graft_add_sql_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" PREFIX "FILES;PLUGINS")
  set(options)
  foreach(plugin ${arg_PLUGINS})
    list(APPEND options --plugin $<TARGET_FILE:${plugin}>)
  endforeach()
  foreach(file ${arg_FILES})
    cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE path)
    add_test(NAME ${arg_PREFIX}${file} COMMAND graft::sql_test ${options} ${path})
  endforeach()
endfunction()
