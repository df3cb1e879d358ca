#include "graft/files/snapshot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glob.h>

#include <algorithm>

#include "graft/trees/error.h"

namespace graft {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> matching(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&found, globfree);
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

void add_file(const fs::path& path, LocalFiles& files) {
  if (fs::is_directory(path)) {
    throw Error("UNSUPPORTED_FEATURE.NESTED_FOLDERS",
                fmt::format("{} is a folder inside a table's folder. Name the files with a glob.",
                            path.string()));
  }
  if (!fs::is_regular_file(path)) {
    throw Error("FAILED_READ_FILE", fmt::format("{} is not a regular file.", path.string()));
  }
  files.push_back({path.string(), fs::file_size(path), fs::last_write_time(path)});
}

}  // namespace

LocalFiles list_data_files(const std::string& path) try {
  const auto roots = fs::exists(path) ? std::vector<fs::path>{path} : matching(path);
  if (roots.empty()) throw Error("PATH_NOT_FOUND", fmt::format("{} does not exist.", path));
  LocalFiles files;
  for (const fs::path& root : roots) {
    if (!fs::is_directory(root)) {
      add_file(root, files);
      continue;
    }
    for (const auto& entry : fs::directory_iterator(root)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with('.') && !name.starts_with('_')) add_file(entry, files);
    }
  }
  if (files.empty()) throw Error("PATH_NOT_FOUND", fmt::format("{} holds no data files.", path));
  std::ranges::sort(files, {}, &LocalFile::path);
  return files;
} catch (const fs::filesystem_error& error) {
  throw Error("FAILED_READ_FILE", fmt::format("Cannot read {}: {}.", path, error.code().message()));
}

const std::string& checked_path(const Options& options, std::string_view source,
                                std::span<const std::string_view> known) {
  for (const auto& [key, value] : options) {
    if (std::ranges::find(known, key) != known.end()) continue;
    throw Error("INVALID_OPTIONS", fmt::format("The {} source has no option `{}`. It has: {}.",
                                               source, key, fmt::join(known, ", ")));
  }
  const auto path = options.find("path");
  if (path == options.end() || path->second.empty()) {
    throw Error("INVALID_OPTIONS", fmt::format("The {} source needs the option `path`.", source));
  }
  return path->second;
}

}  // namespace graft
