#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace graft {

// Where a node came from: a byte range of some source text. It survives rewrites and takes no part
// in equality.
struct Origin {
  uint32_t source = 0;  // source_id() of the text; 0 when the origin is unknown
  uint32_t begin = 0;
  uint32_t end = 0;

  explicit operator bool() const { return source != 0; }
  bool operator==(const Origin&) const = default;
};

// A tree can mix nodes from several texts (a query and a view that it reads). The id tells whether
// an origin points into the text at hand, without every node keeping its text alive.
inline uint32_t source_id(std::string_view text) {
  return static_cast<uint32_t>(std::hash<std::string_view>{}(text)) | 1U;
}

}  // namespace graft
