graft_test(analyzer)
add_dependencies(analyzer_test modules)
