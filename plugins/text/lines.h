#pragma once

#include <memory>

#include "graft/files/file_format.h"

namespace graft::text {

std::unique_ptr<FileReader> make_reader(const ReadRequest& request);
FileEncoding make_encoding(const Options& options);

}  // namespace graft::text
