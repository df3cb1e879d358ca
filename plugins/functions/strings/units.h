#pragma once

// Strings are counted in characters and binary in bytes. A kernel for both takes one of these.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/slot_types.h"
#include "graft/plugins/functions/strings/utf8.h"

namespace graft::functions {

struct Characters {
  static size_t count(std::string_view text) { return count_characters(text); }
  static std::string_view first(std::string_view text, size_t count) {
    return first_characters(text, count);
  }
  static std::string_view last(std::string_view text, size_t count) {
    return last_characters(text, count);
  }
};

struct Bytes {
  static size_t count(std::string_view bytes) { return bytes.size(); }
  static std::string_view first(std::string_view bytes, size_t count) {
    return {bytes.data(), std::min(count, bytes.size())};
  }
  static std::string_view last(std::string_view bytes, size_t count) {
    bytes.remove_prefix(bytes.size() - std::min(count, bytes.size()));
    return bytes;
  }
};

// Chooses by the type of the first argument.
template <template <class Units> class K>
KernelPtr kernel_in_units(const Binding& binding) {
  if (argument_type(binding, 0).is(TypeId::binary)) return kernel_of<K<Bytes>>(binding);
  return kernel_of<K<Characters>>(binding);
}

// For a function of strings or of binary: the second if the first `count` arguments all are.
inline DataType text_type(const Arguments& arguments, size_t count = 1) {
  count = std::min(count, arguments.size());
  for (size_t i = 0; i < count; ++i) {
    if (!arguments.type(i).is(TypeId::binary)) return TypeId::string;
  }
  return count > 0 ? TypeId::binary : TypeId::string;
}

}  // namespace graft::functions
