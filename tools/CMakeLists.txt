add_executable(graft-manifest manifest/main.cc)
target_link_libraries(graft-manifest PRIVATE graft)

add_executable(graft-bench-api EXCLUDE_FROM_ALL bench/api/main.cc)
target_link_libraries(graft-bench-api PRIVATE graft)
graft_precompile(graft-bench-api)

add_executable(graft-bench-native EXCLUDE_FROM_ALL bench/native/main.cc bench/native/jobs.cc)
target_link_libraries(graft-bench-native PRIVATE graft)
graft_precompile(graft-bench-native)

add_subdirectory(viewer)
add_subdirectory(check)
add_subdirectory(cli)

add_executable(graft-bench-arrow EXCLUDE_FROM_ALL bench/arrow/main.cc)
target_link_libraries(graft-bench-arrow PRIVATE graft)
graft_precompile(graft-bench-arrow)
