// What is where in a warehouse.

#include <absl/strings/ascii.h>

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>

#include "graft/files/file_system.h"
#include "graft/session/warehouse/layout.h"
#include "graft/session/warehouse/warehouse.h"

namespace graft {
namespace {

namespace fs = std::filesystem;
using namespace warehouse_layout;

constexpr std::string_view version_prefix = "Graft warehouse, version ";
constexpr std::string_view unfinished_prefix = ".graft-new-";

// No name can leave its folder, be hidden, or be taken for a glob or a partition.
std::string escaped(std::string_view name) {
  std::string text;
  for (const char c : name) {
    const bool is_plain = absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_' ||
                          c == '-' || !absl::ascii_isascii(c);
    text += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<int>(c));
  }
  return name.empty() ? "%" : text;
}

// Absent for a name that escaped() does not give: that folder is not the warehouse's.
std::optional<std::string> unescaped(std::string_view text) {
  std::string name;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      name += text[i];
    } else if (int code = 0; absl::SimpleHexAtoi(text.substr(i + 1, 2), &code)) {
      name += static_cast<char>(code);
      i += 2;
    }
  }
  return escaped(name) == text ? std::optional(name) : std::nullopt;
}

std::optional<std::string> read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!file) throw failure("read", path, errno);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

// A folder that has just been dropped has none.
std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
  try {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
  } catch (const fs::filesystem_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory) return {};
    throw failure("read", folder, error.code().value());
  }
}

bool holds_nothing(const fs::path& folder) {
  return std::ranges::all_of(entries_of(folder), [](const fs::path& entry) {
    const std::string name = entry.filename();
    return name.starts_with(unfinished_prefix) || name == "lost+found";
  });
}

}  // namespace

Error warehouse_layout::failure(std::string_view verb, const fs::path& path, int code) {
  return {"INVALID_WAREHOUSE.ACCESS", fmt::format("Cannot {} the warehouse at {}: {}.", verb,
                                                  path.string(), std::strerror(code))};
}

void Warehouse::start_or_check() const {
  const fs::path marker = folder_ / version_file;
  if (holds_nothing(folder_)) {
    // Others may be starting it too. The first file stays, since it may be locked by now.
    const fs::path unfinished =
        folder_ / fmt::format("{}{}-{}", unfinished_prefix, getpid(), gettid());
    files_->remove(unfinished);
    write_file(unfinished, fmt::format("{}{}\n", version_prefix, version));
    const int code =
        renameat2(AT_FDCWD, unfinished.c_str(), AT_FDCWD, marker.c_str(), RENAME_NOREPLACE) == 0
            ? 0
            : errno;
    files_->remove(unfinished);
    if (code != 0 && code != EEXIST) throw failure("start", folder_, code);
  }
  const std::string text = read_file(marker).value_or("");
  std::string_view number = std::string_view(text).substr(0, text.find('\n'));
  int found = 0;
  if (!absl::ConsumePrefix(&number, version_prefix) || !absl::SimpleAtoi(number, &found) ||
      found < 1) {
    throw Error(
        "INVALID_WAREHOUSE.NOT_A_WAREHOUSE",
        fmt::format("{} is not empty, and is not a warehouse: it has no valid {} file. Name "
                    "a new or empty folder.",
                    folder_.string(), version_file));
  }
  if (found > version) {
    throw Error("INVALID_WAREHOUSE.NEWER_VERSION",
                fmt::format("The warehouse {} has version {}, and this Graft reads up to version "
                            "{}. Use a newer Graft.",
                            folder_.string(), found, version));
  }
}

void Warehouse::check_name(const std::string& name) {
  constexpr size_t limit = NAME_MAX - database_suffix.size();
  if (escaped(name).size() <= limit) return;
  throw Error(
      "INVALID_SCHEMA_OR_RELATION_NAME",
      fmt::format("A name in a warehouse has at most {} bytes, and punctuation counts as 3.",
                  limit));
}

fs::path Warehouse::folder_of(const std::string& database) const {
  check_name(database);
  return folder_ / escaped(database).append(database_suffix);
}

fs::path Warehouse::folder_of(const TableKey& key) const {
  check_name(key.name);
  return folder_of(key.database) / escaped(key.name);
}

fs::path Warehouse::definition_file(const TableKey& key, bool view) const {
  return folder_of(key) / (view ? view_file : table_file);
}

std::optional<std::string> Warehouse::definition(const TableKey& key, bool view) const {
  return read_file(definition_file(key, view));
}

fs::path Warehouse::data(const TableKey& key) const { return folder_of(key) / data_folder; }

fs::path Warehouse::staged_data() const { return folder_ / staged_folder / data_folder; }

void Warehouse::require_outside(const std::string& path) const {
  const std::string place = place_of(path);
  const std::string own = place_of(folder_);
  if (!place.starts_with(own) && !own.starts_with(place)) return;
  throw Error("INVALID_WAREHOUSE.PATH_INSIDE",
              fmt::format("The path {} is in the warehouse, or holds it. Use a table's name, or a "
                          "path outside {}.",
                          path, folder_.string()));
}

TableStore::Contents Warehouse::contents() const {
  TableStore::Contents found;
  std::error_code gone;
  for (const fs::directory_entry& database : entries_of(folder_)) {
    const auto name = unescaped(database.path().stem().string());
    if (!name || database.path().extension() != database_suffix) continue;
    if (!database.is_directory(gone)) continue;
    found.databases[*name] = read_file(database.path() / comment_file).value_or("");
    for (const fs::directory_entry& table : entries_of(database)) {
      const auto table_name = unescaped(table.path().filename().string());
      if (!table_name || !table.is_directory(gone)) continue;
      found.tables[{*name, *table_name}] =
          StoredTable::in_warehouse(fs::exists(table.path() / view_file, gone));
    }
  }
  return found;
}

void Warehouse::write_file(const fs::path& path, std::string_view text) const {
  const auto file = files_->create(path);
  file->write(text);
  file->close();
}

}  // namespace graft
