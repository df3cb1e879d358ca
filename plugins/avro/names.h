#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graft::avro {

// Finds fields by name: in the same letter case, or else in any.
class NameIndex {
 public:
  // Of anything with a `name`.
  template <class Fields>
  explicit NameIndex(const Fields& fields) {
    for (size_t position = 0; const auto& field : fields) add(field.name, position++);
  }

  // Throws if two have a name, and neither in its letter case.
  std::optional<size_t> find(std::string_view name) const;
  void add(std::string_view name, size_t position);

 private:
  static constexpr size_t ambiguous = SIZE_MAX;

  absl::flat_hash_map<std::string, size_t> exact_;
  absl::flat_hash_map<std::string, size_t> folded_;
};

// `a.b`, for messages.
inline std::string path_to(const std::string& parent, const std::string& field) {
  return parent.empty() ? field : parent + "." + field;
}

}  // namespace graft::avro
