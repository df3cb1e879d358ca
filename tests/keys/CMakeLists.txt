graft_test(keys)
add_dependencies(keys_test modules)
