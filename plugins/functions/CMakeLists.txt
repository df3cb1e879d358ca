find_package(utf8proc REQUIRED)
graft_module(functions FOLDERS . LIBRARIES hwy::hwy utf8proc::utf8proc BITCODE)
