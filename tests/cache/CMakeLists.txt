graft_test(cache)
add_dependencies(cache_test modules)
