#pragma once

#include <memory>

#include "graft/files/file_format.h"
#include "graft/files/write/write_layout.h"

namespace graft::files {

// Null if the mode is `ignore` and there is data. The writer lasts no longer than the job.
std::unique_ptr<Writer> start_write(WriteLayout layout, FileEncoding encoding, Context& context);

}  // namespace graft::files
