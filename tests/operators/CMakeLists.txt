graft_test(operators)
add_dependencies(operators_test modules)
