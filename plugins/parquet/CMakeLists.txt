find_package(Parquet REQUIRED)
graft_module(parquet FOLDERS . LIBRARIES Parquet::parquet_shared nlohmann_json::nlohmann_json)
set_source_files_properties(write/encoder.cc PROPERTIES COMPILE_DEFINITIONS GRAFT_VERSION="${PROJECT_VERSION}")
