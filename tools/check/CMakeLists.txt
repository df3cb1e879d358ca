graft_sources(sources .)
add_library(graft_check STATIC ${sources})
target_link_libraries(graft_check PUBLIC graft)
graft_precompile(graft_check)
