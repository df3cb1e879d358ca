#pragma once

// Paths as text, on any file system. A folder's has no slash at its end, unless it is a root.

#include <string>
#include <string_view>

namespace graft::files {

// `vault` for `vault://sales`. Empty for a path on this machine.
std::string_view scheme_of(std::string_view path);
// A user's path in the form that all the rest takes: a local one is absolute, without `file:`.
std::string whole_path(std::string_view path);

std::string child_of(std::string_view folder, std::string_view name);
// Empty for a single name.
std::string_view parent_of(std::string_view path);
std::string_view name_of(std::string_view path);
// Whether `path` is `folder`, or lies below it.
bool is_within(std::string_view path, std::string_view folder);
// The part of such a path that follows the folder's.
std::string_view relative_to(std::string_view folder, std::string_view path);

// As in Spark, markers, checksums and work in progress are not data.
bool is_hidden(std::string_view name);
// The format that a file's extension stands for: `json` for `a.jsonl.gz`. Empty if it has none.
std::string format_of(std::string_view name);

}  // namespace graft::files
