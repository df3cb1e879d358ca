add_executable(graft-manifest manifest/main.cc)
target_link_libraries(graft-manifest PRIVATE graft)

add_subdirectory(viewer)
add_subdirectory(check)
add_subdirectory(cli)
