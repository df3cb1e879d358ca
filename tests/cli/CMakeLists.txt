find_program(PYTHON python REQUIRED)

graft_test(cli nlohmann_json::nlohmann_json util)
add_dependencies(cli_test product example_rule)
target_compile_definitions(cli_test PRIVATE
                           GRAFT_COMMAND="$<TARGET_FILE:graft_cli>"
                           EXAMPLE_PLUGIN="$<TARGET_FILE:example_rule>"
                           BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                           SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                           CMAKE_COMMAND="${CMAKE_COMMAND}"
                           CTEST_COMMAND="${CMAKE_CTEST_COMMAND}"
                           PYTHON="${PYTHON}"
                           COMPILER="${CMAKE_CXX_COMPILER}")
