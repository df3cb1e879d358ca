#pragma once

#include <string_view>

#include "graft/files/file_format.h"

namespace graft::csv {

// `extension` has no dot.
FileEncoding make_encoding(const Options& options, const Schema& schema, std::string_view extension,
                           Context& context);

}  // namespace graft::csv
