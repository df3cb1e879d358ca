#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "graft/trees/field.h"

namespace graft {

// A pattern's structure, for tools that explain a miss or make trees that match. It points into the
// Case that it came from.
struct PatternInfo {
  enum class Form : uint8_t { anything, capture, value, predicate, node, either, has, list };

  Form form = Form::anything;
  const FieldType* type = nullptr;  // of what this part is matched against
  std::string text{};               // a capture's name, or a value
  const void* value = nullptr;      // the value itself, if it is of that type
  const Kind* kind = nullptr;       // of a node
  std::string_view field{};         // the field of the parent node that this part matches
  std::vector<PatternInfo> parts{};

  // For a value, a predicate, and `has` or `list` on values: whether a subject of `type` fits.
  bool accepts(const void* subject) const { return test(part, subject); }
  const void* part = nullptr;
  bool (*test)(const void* part, const void* subject) = nullptr;
};
std::string to_string(const PatternInfo& pattern);

}  // namespace graft
