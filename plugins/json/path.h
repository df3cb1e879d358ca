#pragma once

// The paths of get_json_object: `$`, then any of `.name`, `['name']`, `[index]` and `[*]`.

#include <optional>
#include <string>
#include <vector>

#include "graft/plugins/json/writer.h"

namespace graft::json {

struct Step {
  enum class To : uint8_t { member, element, every_element } to;
  std::string name{};
  uint64_t index = 0;
};
using Path = std::vector<Step>;

// Nothing for a path that is malformed, or can match nothing.
std::optional<Path> parse_path(std::string_view text);
// Writes what the path leads to, a lone string without its quotes. False if there is nothing.
bool extract(const Item& root, const Path& path, Writer& out);

}  // namespace graft::json
