find_library(ODBC_LIBRARY odbc REQUIRED)
graft_module(odbc FOLDERS . LIBRARIES ${ODBC_LIBRARY})
# Debian registers its drivers by bare file names, which only its own build of unixODBC looks for here.
target_link_options(odbc_module PRIVATE LINKER:--disable-new-dtags
                    LINKER:-rpath,/usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/odbc)
