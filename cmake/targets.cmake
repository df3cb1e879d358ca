# The kinds of target that Graft's folders declare.

# Sets `result` to the C++ sources under the folders that follow.
function(graft_sources result)
  list(TRANSFORM ARGN APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(graft_precompile target)
  target_precompile_headers(${target} REUSE_FROM graft_precompiled)
  # The header is compiled as for a library, and its users must match.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
endfunction()

# A module that ships with Graft, built from whole folders into lib/graft/lib<name>.so, with the
# manifest that lets it load on first use. The target is <name>_module.
#   graft_module(csv FOLDERS . LIBRARIES Arrow::arrow_shared)
# With BITCODE, the row entries of its functions also go to lib<name>.bc, for the JIT to inline.
function(graft_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BITCODE" "" "FOLDERS;LIBRARIES")
  graft_sources(sources ${arg_FOLDERS})
  set(target ${name}_module)
  set(folder ${PROJECT_BINARY_DIR}/lib/graft)
  add_library(${target} MODULE ${sources})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_link_libraries(${target} PRIVATE graft ${arg_LIBRARIES})
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic LINKER:--as-needed)
  graft_precompile(${target})
  add_custom_command(TARGET ${target} POST_BUILD
                     COMMAND graft-manifest $<TARGET_FILE:${target}> ${folder}/lib${name}.manifest)
  if(arg_BITCODE)
    cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH llvm_tools)
    target_compile_options(${target} PRIVATE -fembed-bitcode)
    add_custom_command(TARGET ${target} POST_BUILD COMMAND_EXPAND_LISTS
                       COMMAND ${PROJECT_SOURCE_DIR}/cmake/kernel-bitcode ${llvm_tools}
                               ${folder}/lib${name}.bc $<TARGET_OBJECTS:${target}>
                       COMMAND ${llvm_tools}/llvm-objcopy --remove-section=.llvmbc
                               --remove-section=.llvmcmd $<TARGET_FILE:${target}>)
  endif()
  add_dependencies(${target} graft-manifest)
  add_dependencies(modules ${target})
endfunction()
