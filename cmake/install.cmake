# An installation, and the package that holds one:
#
#   bin/graft                 lib/graft/        the modules, with their manifests and bitcode
#   lib/libgraft.so           lib/graft/deps/   the toolchain's libraries that all these need
#   include/graft/            lib/cmake/graft/  for find_package(graft)
#   bin/graft-sql-test        share/graft/      the templates of `graft new-plugin`
#   lib/libgraft_testing.a
#
# The build folder has the same layout, and serves find_package(graft) too.

include(CMakePackageConfigHelpers)

get_property(modules TARGET modules PROPERTY MANUALLY_ADDED_DEPENDENCIES)
set_property(TARGET graft_cli graft-manifest sql_test PROPERTY INSTALL_RPATH
             $ORIGIN/../lib $ORIGIN/../lib/graft/deps)
set_property(TARGET graft PROPERTY INSTALL_RPATH $ORIGIN/graft/deps)
set_property(TARGET ${modules} PROPERTY INSTALL_RPATH $ORIGIN/.. $ORIGIN/deps)
# A path that is to be rewritten would be padded with empty entries, which load libraries from the
# working directory.
set_property(TARGET graft graft_cli graft-manifest sql_test ${modules}
             PROPERTY BUILD_WITH_INSTALL_RPATH ON)

set_target_properties(graft_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS graft graft_headers graft_testing sql_test EXPORT graft RUNTIME_DEPENDENCY_SET needed
        LIBRARY DESTINATION lib ARCHIVE DESTINATION lib RUNTIME DESTINATION bin)
install(TARGETS graft_cli graft-manifest RUNTIME_DEPENDENCY_SET needed RUNTIME DESTINATION bin)
install(TARGETS ${modules} RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION lib/graft)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/graft DESTINATION lib
        FILES_MATCHING PATTERN *.manifest PATTERN *.bc)
install(DIRECTORY trees rules algebra runtime files session DESTINATION include/graft
        FILES_MATCHING PATTERN *.h)
install(FILES testing/plan_test.h testing/source_suite.h DESTINATION include/graft/testing)
install(DIRECTORY templates DESTINATION share/graft)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/graft)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/templates ${PROJECT_BINARY_DIR}/share/graft/templates SYMBOLIC)

# The toolchain lives in a cache folder, which an installation must outlast.
install(CODE "if(POLICY CMP0207)\n cmake_policy(SET CMP0207 NEW)\n endif()" COMPONENT dependencies)
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/graft/deps COMPONENT dependencies
        POST_EXCLUDE_REGEXES "^(/usr)?/lib")

install(EXPORT graft NAMESPACE graft:: FILE graft-targets.cmake DESTINATION lib/cmake/graft)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/graft)
export(EXPORT graft NAMESPACE graft:: FILE ${package}/graft-targets.cmake)
configure_file(cmake/graft-config.cmake.in ${package}/graft-config.cmake @ONLY)
configure_file(cmake/graft-plugin.cmake ${package} COPYONLY)
write_basic_package_version_file(${package}/graft-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${package}/graft-config.cmake ${package}/graft-config-version.cmake
              ${package}/graft-plugin.cmake DESTINATION lib/cmake/graft)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME graft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
