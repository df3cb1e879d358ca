find_package(PostgreSQL REQUIRED)
graft_module(postgres FOLDERS . LIBRARIES PostgreSQL::PostgreSQL)
