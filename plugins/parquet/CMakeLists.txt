find_package(Parquet REQUIRED)
graft_module(parquet FOLDERS . LIBRARIES Parquet::parquet_shared)
