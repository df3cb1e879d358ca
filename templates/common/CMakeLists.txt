cmake_minimum_required(VERSION 3.25)
# With no language here, find_package picks Graft's own compiler unless you name another.
project(plugin NONE)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug or Release")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# CMAKE_PREFIX_PATH comes before the hint, which is the Graft that wrote this project.
find_package(graft 0.1 REQUIRED HINTS [==[@PREFIX@]==])

graft_add_plugin(plugin plugin.cc)
set_target_properties(plugin PROPERTIES OUTPUT_NAME "@NAME@")

enable_testing()
graft_add_plugin_test(plugin_test PLUGIN plugin SOURCES plugin_test.cc)
graft_add_sql_tests(PLUGINS plugin FILES queries.test)
