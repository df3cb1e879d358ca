find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
graft_module(digests FOLDERS . LIBRARIES OpenSSL::Crypto ZLIB::ZLIB)
