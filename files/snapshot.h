#pragma once

// For sources that read files.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graft/algebra/interfaces/source.h"

namespace graft {

struct LocalFile {
  std::string path;
  uint64_t size = 0;
  std::filesystem::file_time_type modified{};

  bool operator==(const LocalFile&) const = default;
};
using LocalFiles = std::vector<LocalFile>;

// The file at `path`, or those in that folder or matching that glob, by name. As in Spark, a
// folder's files that start with `.` or `_` are not data. Throws if there are none.
LocalFiles list_data_files(const std::string& path);

// Throws if `path` is missing, or an option is not one of `known`: ignoring it could misread the
// data.
const std::string& checked_path(const Options& options, std::string_view source,
                                std::span<const std::string_view> known);

// What a source has learnt from the files at a path, such as their footers. It is learnt again when
// they change, so that no query reads new bytes by an old map.
template <class Contents>
class FileSnapshot {
 public:
  using Load = std::function<Contents(const LocalFiles&)>;

  FileSnapshot(const std::string& path, Load load)
      : path_(std::filesystem::absolute(path)), load_(std::move(load)) {}

  std::shared_ptr<const Contents> current() const {
    LocalFiles files = list_data_files(path_);
    const std::scoped_lock lock(mutex_);
    if (files != files_) {
      contents_ = std::make_shared<const Contents>(load_(files));
      files_ = std::move(files);
    }
    return contents_;
  }
  // Without a look at the files: for estimates. Null before the first current().
  std::shared_ptr<const Contents> latest() const {
    const std::scoped_lock lock(mutex_);
    return contents_;
  }

 private:
  std::string path_;
  Load load_;
  mutable std::mutex mutex_;
  mutable LocalFiles files_;
  mutable std::shared_ptr<const Contents> contents_;
};

}  // namespace graft
