#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graft/files/file_system.h"

namespace graft::files {

// A pattern for names, with `*`, `?`, `[a-z]` and `{a,b}`.
class NamePattern {
 public:
  explicit NamePattern(std::string_view pattern);
  bool matches(std::string_view name) const;

 private:
  std::vector<std::string> choices_;
};

// What is at the path, or else all that it matches as a pattern, in order. A wildcard matches
// nothing hidden.
std::vector<FileInfo> expand_glob(const FileSystem& system, const std::string& path);

}  // namespace graft::files
