find_package(BZip2 REQUIRED)
find_package(Snappy REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)
graft_module(avro FOLDERS . LIBRARIES BZip2::BZip2 Snappy::snappy ZLIB::ZLIB zstd::libzstd_shared
                                      nlohmann_json::nlohmann_json)
