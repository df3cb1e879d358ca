find_library(SQLITE_LIBRARY sqlite3 REQUIRED)
graft_module(sqlite FOLDERS . LIBRARIES ${SQLITE_LIBRARY})
