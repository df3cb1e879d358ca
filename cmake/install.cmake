# An installation, and the package that holds one:
#
#   bin/graft                 lib/graft/        the modules, with their manifests and bitcode
#   lib/libgraft.so           lib/graft/deps/   the toolchain's libraries that all these need
#   include/graft/            lib/cmake/graft/  for find_package(graft)

include(CMakePackageConfigHelpers)

get_property(modules TARGET modules PROPERTY MANUALLY_ADDED_DEPENDENCIES)
set_property(TARGET graft_cli graft-manifest PROPERTY INSTALL_RPATH
             $ORIGIN/../lib $ORIGIN/../lib/graft/deps)
set_property(TARGET graft PROPERTY INSTALL_RPATH $ORIGIN/graft/deps)
set_property(TARGET ${modules} PROPERTY INSTALL_RPATH $ORIGIN/.. $ORIGIN/deps)
# The build folder has the same layout. A path that is to be rewritten would be padded with empty
# entries, which load libraries from the working directory.
set_property(TARGET graft graft_cli graft-manifest ${modules} PROPERTY BUILD_WITH_INSTALL_RPATH ON)

set_target_properties(graft_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS graft graft_headers EXPORT graft RUNTIME_DEPENDENCY_SET needed
        LIBRARY DESTINATION lib)
install(TARGETS graft_cli graft-manifest RUNTIME_DEPENDENCY_SET needed RUNTIME DESTINATION bin)
install(TARGETS ${modules} RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION lib/graft)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/graft DESTINATION lib
        FILES_MATCHING PATTERN *.manifest PATTERN *.bc)
install(DIRECTORY trees rules algebra runtime session DESTINATION include/graft
        FILES_MATCHING PATTERN *.h)

# The toolchain lives in a cache folder, which an installation must outlast.
install(CODE "if(POLICY CMP0207)\n cmake_policy(SET CMP0207 NEW)\n endif()" COMPONENT dependencies)
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/graft/deps COMPONENT dependencies
        POST_EXCLUDE_REGEXES "^(/usr)?/lib")

install(EXPORT graft NAMESPACE graft:: FILE graft-targets.cmake DESTINATION lib/cmake/graft)
configure_file(cmake/graft-config.cmake.in graft-config.cmake @ONLY)
write_basic_package_version_file(graft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/graft-config.cmake
              ${PROJECT_BINARY_DIR}/graft-config-version.cmake DESTINATION lib/cmake/graft)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME graft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
