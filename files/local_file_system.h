#pragma once

#include <memory>

#include "graft/files/file_system.h"

namespace graft::files {

// This machine's files.
std::shared_ptr<const FileSystem> local_file_system();

}  // namespace graft::files
