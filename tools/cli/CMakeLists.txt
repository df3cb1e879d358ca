find_package(CLI11 REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)

graft_sources(sources .)
add_executable(graft_cli ${sources})
set_target_properties(graft_cli PROPERTIES OUTPUT_NAME graft)
target_link_libraries(graft_cli PRIVATE graft graft_viewer CLI11::CLI11 ${EDIT_LIBRARY} mimalloc
                      utf8proc::utf8proc)
set_source_files_properties(arguments.cc console.cc PROPERTIES
                            COMPILE_DEFINITIONS GRAFT_VERSION="${PROJECT_VERSION}")
# These need nothing of Graft's, so they are not rebuilt when it changes.
set_source_files_properties(allocator.cc arguments.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(graft_cli PRIVATE graft_check)
graft_precompile(graft_cli)
add_dependencies(product graft_cli)
