graft_test(runtime hwy::hwy)
add_dependencies(runtime_test functions_module)
