#pragma once

#include <memory>

#include "graft/files/file_format.h"

namespace graft::json {

// Reads all of the files, unless the request has a schema.
std::unique_ptr<FileReader> json_reader(const ReadRequest& request, Context& context);

}  // namespace graft::json
