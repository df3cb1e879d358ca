file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.test)
graft_add_sql_tests(FILES ${files} PREFIX sql/)
