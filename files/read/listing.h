#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/options.h"
#include "graft/files/file_system.h"
#include "graft/files/partitions.h"
#include "graft/files/read/glob.h"

namespace graft::files {

// A file or a folder, with what the `key=value` folders down to it say.
struct Listed {
  FileInfo info;
  Partition partition{};
};

// Where a table's files are, after `path`, `basePath`, `pathGlobFilter` and `recursiveFileLookup`.
class FileListing {
 public:
  // Takes out the folders that need not be looked into.
  using Prune = absl::FunctionRef<void(std::vector<Listed>& folders)>;

  FileListing(const Options& options, std::string_view source, Context& context);

  const std::string& path() const { return path_; }
  const std::shared_ptr<const FileSystem>& system() const { return system_; }

  // The data files as they are now, by path, and never a mix from before and after a write. Throws
  // if there is nothing at the path.
  std::vector<Listed> files(Context& context) const;
  std::vector<Listed> files(Context& context, Prune prune) const;

 private:
  class Walk;

  std::string path_;
  std::shared_ptr<const FileSystem> system_;
  std::optional<std::string> base_;
  std::optional<NamePattern> name_filter_;
  bool recursive_;
};

}  // namespace graft::files
