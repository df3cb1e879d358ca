add_executable(graft-manifest manifest/main.cc)
target_link_libraries(graft-manifest PRIVATE graft)

add_subdirectory(cli)
