#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "graft/files/file_system.h"

namespace graft {

// One of a table's files, as it was when it was listed.
struct DataFile {
  FileInfo info;
  std::shared_ptr<const FileSystem> system;

  const std::string& path() const { return info.path; }
  // Throws if the file is not as it was, so that no query reads new bytes by an old map.
  std::shared_ptr<const InputFile> open() const;
};
using DataFiles = std::vector<DataFile>;

// What a reader has learnt from each file, such as its footer, kept until the file changes. Threads
// share it.
template <class Learnt>
class FileCache {
 public:
  std::shared_ptr<const Learnt> get(const DataFile& file, absl::FunctionRef<Learnt()> learn) const {
    {
      const std::scoped_lock lock(mutex_);
      const auto found = known_.find(file.path());
      if (found != known_.end() && found->second.first == file.info) return found->second.second;
    }
    auto learnt = std::make_shared<const Learnt>(learn());
    const std::scoped_lock lock(mutex_);
    known_.insert_or_assign(file.path(), Entry(file.info, learnt));
    return learnt;
  }

 private:
  using Entry = std::pair<FileInfo, std::shared_ptr<const Learnt>>;

  mutable std::mutex mutex_;
  mutable absl::flat_hash_map<std::string, Entry> known_;
};

}  // namespace graft
