graft_test(sharing)
add_dependencies(sharing_test modules)
