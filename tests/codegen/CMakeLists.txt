graft_test(codegen)
add_dependencies(codegen_test modules)
