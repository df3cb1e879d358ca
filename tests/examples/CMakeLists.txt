graft_test(examples)
add_dependencies(examples_test modules extension_examples)
target_compile_definitions(examples_test PRIVATE
                           EXAMPLES_FOLDER="${PROJECT_BINARY_DIR}/lib/examples"
                           EMBEDDER="$<TARGET_FILE:embedder>"
                           SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
