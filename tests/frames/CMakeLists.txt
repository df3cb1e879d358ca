graft_test(frames)
add_dependencies(frames_test modules)
