# LLVM's package tests for C headers.
enable_language(C)
find_package(LLVM 22.1 REQUIRED CONFIG)

# Linked in and hidden: it loads faster than the shared library, and cannot meet another LLVM that
# the program has.
llvm_map_components_to_libnames(llvm_libraries irreader nativecodegen orcjit passes)
graft_module(codegen FOLDERS . LIBRARIES ${llvm_libraries})
target_link_options(codegen_module PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
