#pragma once

// The names in a warehouse's folder. They are part of its format: see docs/warehouse.md.

#include <filesystem>
#include <string_view>

#include "graft/trees/error.h"

namespace graft::warehouse_layout {

inline constexpr auto version_file = "VERSION";
inline constexpr std::string_view database_suffix = ".db";
inline constexpr auto comment_file = "comment.txt";
inline constexpr auto table_file = "table.sql";
inline constexpr auto view_file = "view.sql";
inline constexpr auto data_folder = "data";
inline constexpr auto statistics_folder = "statistics";
inline constexpr auto statistics_file = "table.json";

inline constexpr auto turns_file = ".turns";
inline constexpr auto work_folder = ".work";
inline constexpr auto staged_folder = ".work/new";
inline constexpr auto dropped_folder = ".work/dropped";

// `code` is an errno.
Error failure(std::string_view verb, const std::filesystem::path& path, int code);

}  // namespace graft::warehouse_layout
