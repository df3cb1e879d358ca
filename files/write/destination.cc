#include "graft/files/write/destination.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/files/paths.h"
#include "graft/trees/error.h"

namespace graft::files {
namespace {

constexpr std::string_view success_marker = "_SUCCESS";

using Paths = absl::flat_hash_set<std::string_view>;

void insert_with_parents(Paths& paths, std::string_view path) {
  while (paths.insert(path).second) path = parent_of(path);
}

// Spark's `part-00000` and Hive's `000000_0`.
bool is_part_name(std::string_view name) {
  const auto is_numbering = [](char c) { return absl::ascii_isdigit(c) || c == '_'; };
  return name.starts_with("part-") ||
         (absl::StrContains(name, '_') && std::ranges::all_of(name, is_numbering));
}

// What writers and file browsers leave in a table's folder.
bool is_litter(const FileInfo& hidden) {
  const std::string_view name = name_of(hidden.path);
  if (absl::StrContains(name, ".graft-")) return true;
  if (hidden.is_folder) return name == "_temporary" || name.starts_with(".spark-staging");
  return name.starts_with('_') || name.starts_with("._") || name.ends_with(".crc") ||
         name == ".DS_Store";
}

}  // namespace

Destination::Destination(const Staging& staging, const WriteLayout& layout,
                         std::string_view extension, const Workers& workers)
    : staging_(staging),
      layout_(layout),
      workers_(workers),
      format_(format_of(fmt::format("part{}", extension))),
      replaces_all_(layout.mode == SaveMode::overwrite && !layout.dynamic &&
                    layout.fixed_partition.empty()) {
  const auto root = staging.system().find(staging.target());
  if (root && root->is_folder) {
    survey({*root});
  } else if (root && !replaces_all_) {
    throw Error("UNSUPPORTED_INSERT.NOT_ALLOWED",
                fmt::format("Cannot add to {}: it is a single file, not a folder.", layout.path));
  }
}

void Destination::survey(const Entry& root) {
  entries_ = {root};
  for (size_t begin = 0; begin < entries_.size();) {
    const size_t end = entries_.size();
    std::vector<std::vector<FileInfo>> found(end - begin);
    workers_.for_each(found.size(), [&](size_t i, size_t /*worker*/) {
      const Entry& entry = entries_[begin + i];
      if (entry.info.is_folder && !(entry.is_hidden && entry.info.is_link)) {
        found[i] = staging_.system().list(entry.info.path);
      }
    });
    for (size_t i = begin; i < end; ++i) {
      for (FileInfo& info : found[i - begin]) {
        Entry entry{std::move(info), entries_[i].partition, entries_[i].is_hidden};
        if (!entry.is_hidden) {
          const std::string_view name = name_of(entry.info.path);
          entry.is_hidden = is_hidden(name);
          if (!entry.info.is_folder) {
            entry.partition = partition_of_file(std::move(entry.partition), name);
          } else if (auto text = parse_partition_folder(name)) {
            entry.partition.push_back(*std::move(text));
          }
          check(entry);
        }
        entries_.push_back(std::move(entry));
      }
    }
    begin = end;
  }
}

void Destination::check(const Entry& entry) const {
  const std::string_view name = name_of(entry.info.path);
  const auto refusal = [&](const std::string& why) {
    const bool overwrites = layout_.mode == SaveMode::overwrite;
    return Error(
        overwrites ? "UNSUPPORTED_OVERWRITE.PATH" : "UNSUPPORTED_INSERT.NOT_ALLOWED",
        fmt::format("Cannot {} {}: it holds {}, which {}.", overwrites ? "overwrite" : "append to",
                    layout_.path, relative(entry), why));
  };
  if (entry.is_hidden) {
    if (replaces_all_ && !is_litter(entry.info)) throw refusal("is no part of a table");
    // Their readers go by a log of the files, and would never see the new ones.
    if (name == "_delta_log" || name == "_spark_metadata") throw refusal("Graft cannot update");
  } else if (entry.info.is_folder) {
    if (!parse_partition_folder(name)) throw refusal("is not a key=value folder of a table");
  } else {
    const std::string format = format_of(name);
    if (format != format_ && !(is_part_name(name) && (replaces_all_ || format.empty()))) {
      throw refusal(fmt::format("is not a {} file", format_));
    }
    if (!replaces_all_ && !has_keys(entry.partition, layout_.keys)) {
      throw refusal(fmt::format("is {}, while the new rows are {}",
                                describe_partitioning(keys_of(entry.partition)),
                                describe_partitioning(layout_.keys)));
    }
  }
}

std::string_view Destination::relative(const Entry& entry) const {
  return relative_to(staging_.target(), entry.info.path);
}

bool Destination::is_replaced(const Entry& file, const NewFiles& added) const {
  if (replaces_all_) return true;
  const std::string_view name = name_of(file.info.path);
  if (is_part_name(name) && absl::StrContains(name, no_rows_mark)) return !added.paths.empty();
  if (layout_.mode != SaveMode::overwrite) return false;
  const Partition partition = layout_.respelt(file.partition);
  return layout_.dynamic ? added.partitions.contains(partition)
                         : layout_.is_in_fixed_partition(partition);
}

bool Destination::keeps_data() const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.is_data() && !is_replaced(entry, {}); });
}

void Destination::commit(const NewFiles& added) const {
  // The data files of the next state and their folders; and the same for what comes or goes.
  Paths live;
  Paths changed;
  std::optional<std::string_view> scope;
  const auto change = [&](std::string_view path) {
    insert_with_parents(changed, path);
    if (!scope) scope = path;
    while (!is_within(path, *scope)) scope = parent_of(*scope);
  };
  for (const std::string& path : added.paths) {
    insert_with_parents(live, path);
    change(path);
  }
  for (const Entry& entry : entries_) {
    if (!entry.is_data()) continue;
    if (is_replaced(entry, added)) {
      change(relative(entry));
    } else {
      insert_with_parents(live, relative(entry));
    }
  }
  if (!scope) return;
  if (replaces_all_ || entries_.size() <= 1) scope = "";
  // What is published must exist, and so must the folder that it goes into.
  Paths existing;
  for (const Entry& entry : entries_) existing.insert(relative(entry));
  while (!scope->empty() && !(live.contains(*scope) && existing.contains(parent_of(*scope)))) {
    scope = parent_of(*scope);
  }

  const FileSystem& system = staging_.system();
  std::vector<const Entry*> links;
  std::vector<const Entry*> folders;
  Paths rebuilt;
  for (const Entry& entry : entries_) {
    const std::string_view path = relative(entry);
    if (path != *scope && !rebuilt.contains(parent_of(path))) continue;
    const bool is_changed = changed.contains(path);
    if (!live.contains(path) && (is_changed || replaces_all_)) continue;
    if (entry.info.is_folder && (is_changed || !entry.info.is_link)) {
      rebuilt.insert(path);
      folders.push_back(&entry);
    } else {
      links.push_back(&entry);
    }
  }
  workers_.for_each(links.size(), [&](size_t i, size_t /*worker*/) {
    system.link(links[i]->info.path, staging_.staged(relative(*links[i])));
  });
  workers_.for_each(folders.size(), [&](size_t i, size_t /*worker*/) {
    system.make_folder_like(folders[i]->info.path, staging_.staged(relative(*folders[i])));
  });
  if (const std::string marker = staging_.staged(success_marker); !system.find(marker)) {
    system.create(marker)->close();
  }
  workers_.check_cancelled();
  staging_.publish(*scope);
}

}  // namespace graft::files
