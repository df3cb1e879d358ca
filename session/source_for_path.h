#pragma once

#include <filesystem>
#include <memory>

#include "graft/algebra/interfaces/source.h"
#include "graft/rules/registry.h"

namespace graft {

// The source that is named like a file's extension, or like that of the data files in a folder.
// Throws if there is none, or more than one.
std::shared_ptr<const DataSource> source_for_path(const std::filesystem::path& path,
                                                  const Registry& registry);

}  // namespace graft
