# Programs that use the C++ API. This folder also builds alone, against an installed Graft.
if(NOT TARGET graft::graft)
  cmake_minimum_required(VERSION 3.25)
  project(graft_api_examples CXX)
  find_package(graft 0.1 REQUIRED)
  enable_testing()
endif()

file(GLOB programs CONFIGURE_DEPENDS *.cc)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  add_executable(${name}_example ${program})
  target_link_libraries(${name}_example PRIVATE graft::graft)
  if(COMMAND graft_precompile)
    graft_precompile(${name}_example)
    add_dependencies(${name}_example modules)
  endif()
  # Each prints what the file beside it holds.
  add_test(NAME ApiExample.${name}
           COMMAND bash -o pipefail -c [["$0" | diff "$1" -]] $<TARGET_FILE:${name}_example>
                   ${CMAKE_CURRENT_SOURCE_DIR}/${name}.out)
endforeach()
