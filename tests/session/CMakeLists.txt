graft_test(session)
add_dependencies(session_test modules)
