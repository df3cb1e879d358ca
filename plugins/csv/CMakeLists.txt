find_package(Iconv REQUIRED)
find_package(utf8proc REQUIRED)
graft_module(csv FOLDERS . LIBRARIES Iconv::Iconv utf8proc::utf8proc)
