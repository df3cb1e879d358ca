#pragma once

#include <memory>
#include <string>

#include "graft/algebra/interfaces/source.h"
#include "graft/rules/registry.h"

namespace graft {

// The source that is named like a file's extension, or like that of the data files in a folder or
// matching a glob. Throws if there is none, or if the files are of several kinds.
std::shared_ptr<const DataSource> source_for_path(const std::string& path,
                                                  const Registry& registry);

}  // namespace graft
