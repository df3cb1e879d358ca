if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/logical/CMakeLists.txt)
  add_subdirectory(logical)
endif()

graft_module(planner FOLDERS cost physical)
