find_library(ODBC_LIBRARY odbc REQUIRED)
graft_module(odbc FOLDERS . LIBRARIES ${ODBC_LIBRARY})
