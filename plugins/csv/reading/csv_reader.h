#pragma once

#include <memory>

#include "graft/files/file_format.h"

namespace graft::csv {

std::unique_ptr<FileReader> make_reader(const ReadRequest& request, Context& context);

}  // namespace graft::csv
