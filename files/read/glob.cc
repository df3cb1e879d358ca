#include "graft/files/read/glob.h"

#include <absl/strings/str_cat.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "graft/files/paths.h"
#include "graft/trees/error.h"

namespace graft::files {
namespace {

constexpr size_t max_choices = 100'000;
constexpr size_t max_path_size = 1 << 16;

// The places of the `{`, the commas and the `}` of the first group to close. None if there is none.
std::vector<size_t> first_group(std::string_view pattern) {
  std::vector<size_t> marks;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\') {
      ++i;
    } else if (pattern[i] == '{') {
      marks = {i};
    } else if (!marks.empty() && (pattern[i] == ',' || pattern[i] == '}')) {
      marks.push_back(i);
      if (pattern[i] == '}') return marks;
    }
  }
  return {};
}

std::vector<std::string> expand_braces(std::string_view whole) {
  std::vector<std::string> done;
  std::vector<std::string> left{std::string(whole)};
  while (!left.empty()) {
    const std::string pattern = std::move(left.back());
    left.pop_back();
    const std::vector<size_t> marks = first_group(pattern);
    if (marks.empty()) done.push_back(pattern);
    for (size_t i = 1; i < marks.size(); ++i) {
      left.push_back(absl::StrCat(pattern.substr(0, marks.front()),
                                  pattern.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1),
                                  pattern.substr(marks.back() + 1)));
    }
    if (done.size() + left.size() > max_choices || pattern.size() > max_path_size) {
      throw Error("INVALID_PATH",
                  fmt::format("A pattern may have {} bytes, and its braces {} choices.",
                              max_path_size, max_choices));
    }
  }
  return done;
}

bool has_wildcard(std::string_view path) { return path.find_first_of("*?[\\") != path.npos; }

bool name_matches(const std::string& pattern, std::string_view name) {
  return fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

std::vector<FileInfo> expand_wildcards(const FileSystem& system, std::string path) {
  // Goes up to what exists, so that a folder with `[` in its real name is no pattern.
  std::vector<std::string> names;
  auto start = system.find(path);
  while (!start && has_wildcard(path) && parent_of(path) != path) {
    names.emplace_back(name_of(path));
    path.resize(parent_of(path).size());
    start = system.find(path);
  }
  if (!start) return {};
  std::vector<FileInfo> found{*std::move(start)};
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    for (const FileInfo& folder : std::exchange(found, {})) {
      if (!folder.is_folder) continue;
      if (!has_wildcard(*name)) {
        if (auto info = system.find(child_of(folder.path, *name))) found.push_back(*info);
        continue;
      }
      for (FileInfo& entry : system.list(folder.path)) {
        const std::string_view other = name_of(entry.path);
        if (!is_hidden(other) && name_matches(*name, other)) found.push_back(std::move(entry));
      }
    }
  }
  return found;
}

}  // namespace

NamePattern::NamePattern(std::string_view pattern) : choices_(expand_braces(pattern)) {}

bool NamePattern::matches(std::string_view name) const {
  return std::ranges::any_of(choices_,
                             [&](const std::string& choice) { return name_matches(choice, name); });
}

std::vector<FileInfo> expand_glob(const FileSystem& system, const std::string& path) {
  if (auto info = system.find(path)) return {*std::move(info)};
  std::vector<FileInfo> found;
  for (const std::string& choice : expand_braces(path)) {
    std::ranges::move(expand_wildcards(system, whole_path(choice)), std::back_inserter(found));
  }
  std::ranges::sort(found, {}, &FileInfo::path);
  found.erase(std::ranges::unique(found, {}, &FileInfo::path).begin(), found.end());
  return found;
}

}  // namespace graft::files
