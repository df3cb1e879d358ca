#include "graft/files/read/listing.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "graft/algebra/interfaces/workers.h"
#include "graft/files/paths.h"
#include "graft/trees/error.h"

namespace graft::files {

// One pass down the folders, a level at a time.
class FileListing::Walk {
 public:
  Walk(const FileListing& listing, const Workers& workers) : listing_(listing), workers_(workers) {}

  std::vector<Listed> run(Prune prune) {
    const auto roots = expand_glob(*listing_.system_, listing_.path_);
    if (roots.empty()) {
      throw Error("PATH_NOT_FOUND", fmt::format("The path {} does not exist.", listing_.path_));
    }
    for (const FileInfo& root : roots) add({root, partition_from_base(root)});
    while (!folders_.empty()) {
      prune(folders_);
      descend();
    }
    const auto path = [](const Listed& file) -> const std::string& { return file.info.path; };
    std::ranges::sort(files_, {}, path);
    files_.erase(std::ranges::unique(files_, {}, path).begin(), files_.end());
    return std::move(files_);
  }

  // Whether a write has replaced a folder that the walk went through.
  bool was_overtaken() const {
    std::atomic<bool> overtaken = false;
    workers_.for_each(visited_.size(), [&](size_t i, size_t /*worker*/) {
      const auto now = listing_.system_->find(visited_[i].path);
      if (!now || now->version != visited_[i].version) overtaken = true;
    });
    return overtaken;
  }

 private:
  Partition partition_from_base(const FileInfo& root) const {
    if (!listing_.base_ || listing_.recursive_) return {};
    const std::string& base = *listing_.base_;
    const std::string_view folder = root.is_folder ? root.path : parent_of(root.path);
    if (!is_within(folder, base)) {
      throw Error("INVALID_OPTIONS", fmt::format("The option `basePath` must name a folder above "
                                                 "{}, which {} is not.",
                                                 root.path, base));
    }
    Partition partition;
    for (const std::string_view name : absl::StrSplit(relative_to(base, folder), '/')) {
      if (auto text = parse_partition_folder(name)) partition.push_back(*std::move(text));
    }
    return partition;
  }

  bool is_wanted(const FileInfo& file) const {
    return !listing_.name_filter_ || listing_.name_filter_->matches(name_of(file.path));
  }

  void add(Listed entry) {
    if (entry.info.is_folder) {
      folders_.push_back(std::move(entry));
    } else if (is_wanted(entry.info)) {
      entry.partition = partition_of_file(std::move(entry.partition), name_of(entry.info.path));
      files_.push_back(std::move(entry));
    }
  }

  void descend() {
    const std::vector<Listed> level = std::exchange(folders_, {});
    for (const Listed& folder : level) visited_.push_back(folder.info);
    std::vector<std::vector<FileInfo>> entries(level.size());
    workers_.for_each(level.size(),
                      [&](size_t i, size_t /*worker*/) { entries[i] = visible_in(level[i].info); });
    for (size_t i = 0; i < level.size(); ++i) {
      for (FileInfo& info : entries[i]) {
        Listed entry{std::move(info), level[i].partition};
        if (entry.info.is_folder && !listing_.recursive_) {
          auto text = parse_partition_folder(name_of(entry.info.path));
          if (!text) {
            require_no_data(entry.info);
            continue;
          }
          entry.partition.push_back(*std::move(text));
        }
        add(std::move(entry));
      }
    }
  }

  std::vector<FileInfo> visible_in(const FileInfo& folder) const {
    auto entries = listing_.system_->list(folder.path);
    std::erase_if(entries, [](const FileInfo& entry) { return is_hidden(name_of(entry.path)); });
    return entries;
  }

  // Spark passes over such a folder, and so loses its rows without a word.
  void require_no_data(const FileInfo& stray) const {
    for (std::vector<FileInfo> left{stray}; !left.empty();) {
      workers_.check_cancelled();
      const FileInfo entry = std::move(left.back());
      left.pop_back();
      if (entry.is_folder) {
        std::ranges::move(visible_in(entry), std::back_inserter(left));
      } else if (is_wanted(entry)) {
        throw Error("CONFLICTING_DIRECTORY_STRUCTURES",
                    fmt::format("{} is inside a table's folder, and is not named key=value. Pick "
                                "the files with a glob, or set `recursiveFileLookup`.",
                                stray.path));
      }
    }
  }

  const FileListing& listing_;
  const Workers& workers_;
  std::vector<Listed> folders_;
  std::vector<Listed> files_;
  std::vector<FileInfo> visited_;
};

FileListing::FileListing(const Options& options, std::string_view source, Context& context)
    : path_(whole_path(options.required("path", source))),
      system_(file_system_for(path_, context)),
      recursive_(options.flag("recursiveFileLookup").value_or(false)) {
  if (const auto base = options.text("basePath")) base_ = whole_path(*base);
  if (const auto pattern = options.text("pathGlobFilter")) name_filter_.emplace(*pattern);
}

std::vector<Listed> FileListing::files(Context& context) const {
  return files(context, [](std::vector<Listed>& /*folders*/) {});
}

std::vector<Listed> FileListing::files(Context& context, Prune prune) const {
  constexpr int max_attempts = 100;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    Walk walk(*this, workers_in(context));
    try {
      auto found = walk.run(prune);
      if (!walk.was_overtaken()) return found;
    } catch (const Error&) {
      if (!walk.was_overtaken()) throw;
    }
  }
  throw Error("FAILED_READ_FILE.FILE_CHANGED",
              fmt::format("{} is replaced more quickly than it can be listed.", path_));
}

}  // namespace graft::files
