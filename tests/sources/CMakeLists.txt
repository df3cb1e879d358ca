find_package(Parquet REQUIRED)
graft_test(sources Parquet::parquet_shared)
add_dependencies(sources_test modules)
