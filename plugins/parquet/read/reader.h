#pragma once

#include "graft/files/file_format.h"

namespace graft::parquet_source {

std::unique_ptr<FileReader> parquet_reader(const ReadRequest& request, Context& context);

}  // namespace graft::parquet_source
