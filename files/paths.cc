#include "graft/files/paths.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "graft/trees/error.h"

namespace graft::files {
namespace {

constexpr auto compression_extensions = std::to_array<std::string_view>(
    {"gz", "gzip", "zst", "zstd", "bz2", "xz", "lz4", "snappy", "deflate"});

constexpr auto format_aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"jsonl", "json"},
    {"log", "text"},
    {"ndjson", "json"},
    {"parq", "parquet"},
    {"pq", "parquet"},
    {"tsv", "csv"},
    {"txt", "text"},
});

std::string local_path(std::string_view path) {
  if (absl::StartsWithIgnoreCase(path, "file:/")) {
    path.remove_prefix(std::string_view("file:").size());
    if (absl::ConsumePrefix(&path, "//") && !path.starts_with('/')) {
      throw Error("INVALID_PATH", fmt::format("file://{} names a host. A path on this machine "
                                              "starts with file:///.",
                                              path));
    }
  }
  // `..` stays: after a symbolic link, only the system knows where it leads.
  std::filesystem::path whole;
  for (const auto& name : std::filesystem::absolute(path)) {
    if (!name.empty() && name != ".") whole /= name;
  }
  return whole;
}

}  // namespace

std::string_view scheme_of(std::string_view path) {
  const std::string_view scheme = path.substr(0, path.find("://"));
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("+-_.", c);
  };
  const bool is_scheme = scheme.size() < path.size() && std::ranges::all_of(scheme, is_allowed);
  return is_scheme && !absl::EqualsIgnoreCase(scheme, "file") ? scheme : "";
}

std::string whole_path(std::string_view path) {
  if (path.empty() || absl::StrContains(path, '\0')) {
    throw Error("INVALID_PATH", "A path cannot be empty, or hold a zero byte.");
  }
  if (scheme_of(path).empty()) return local_path(path);
  while (path.ends_with('/') && !path.ends_with("://")) path.remove_suffix(1);
  return std::string(path);
}

std::string child_of(std::string_view folder, std::string_view name) {
  const bool needs_slash = !folder.empty() && !name.empty() && !folder.ends_with('/');
  return absl::StrCat(folder, needs_slash ? "/" : "", name);
}

std::string_view parent_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  const bool is_root = slash == 0 || path[slash - 1] == '/';
  return path.substr(0, is_root ? slash + 1 : slash);
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_within(std::string_view path, std::string_view folder) {
  if (!absl::ConsumePrefix(&path, folder)) return false;
  return path.empty() || path.starts_with('/') || folder.empty() || folder.ends_with('/');
}

std::string_view relative_to(std::string_view folder, std::string_view path) {
  return absl::StripPrefix(path.substr(folder.size()), "/");
}

bool is_hidden(std::string_view name) {
  if (name.starts_with('.')) return true;
  return (name.starts_with('_') || name.ends_with("._COPYING_")) && !absl::StrContains(name, '=');
}

std::string format_of(std::string_view name) {
  for (std::filesystem::path file = name; file.has_extension(); file = file.stem()) {
    std::string extension = absl::AsciiStrToLower(file.extension().string().substr(1));
    if (std::ranges::count(compression_extensions, extension) != 0) continue;
    for (const auto& [alias, format] : format_aliases) {
      if (extension == alias) return std::string(format);
    }
    return extension;
  }
  return {};
}

}  // namespace graft::files
