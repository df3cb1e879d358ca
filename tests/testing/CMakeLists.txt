graft_test(testing graft::testing)
add_dependencies(testing_test modules)
