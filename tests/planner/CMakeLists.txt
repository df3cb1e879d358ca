graft_test(planner)
add_dependencies(planner_test modules)
