find_package(simdjson REQUIRED)
graft_module(json FOLDERS . LIBRARIES simdjson::simdjson hwy::hwy)
