graft_test(session nlohmann_json::nlohmann_json)
add_dependencies(session_test modules)
