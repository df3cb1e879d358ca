find_package(Arrow REQUIRED)
graft_test(arrow Arrow::arrow_shared)
add_dependencies(arrow_test modules)
