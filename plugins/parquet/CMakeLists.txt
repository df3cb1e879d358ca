find_package(Parquet REQUIRED)
find_package(Snappy REQUIRED)
graft_module(parquet FOLDERS .
             LIBRARIES Parquet::parquet_shared Snappy::snappy nlohmann_json::nlohmann_json)
set_source_files_properties(write/encoder.cc PROPERTIES COMPILE_DEFINITIONS GRAFT_VERSION="${PROJECT_VERSION}")
