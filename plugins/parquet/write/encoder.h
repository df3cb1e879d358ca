#pragma once

#include "graft/files/file_format.h"

namespace graft::parquet_source {

FileEncoding parquet_encoding(const Options& options, const Schema& schema);

}  // namespace graft::parquet_source
