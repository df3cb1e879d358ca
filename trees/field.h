#pragma once

// What may be a field of a node: a tree, a vector of trees, or a value.
//
// A value is a bool, number, string, GRAFT_ENUM, optional or vector of values, or any type with
// `==`, AbslHashValue, and either `to_string(const T&)` or `write_field(FieldWriter&, const T&)`.

#include <absl/hash/hash.h>

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "graft/trees/preprocessor.h"
#include "graft/trees/tree.h"

namespace graft {

// Receives a value piece by piece. Text and JSON are both written through it.
class FieldWriter {
 public:
  virtual ~FieldWriter() = default;
  virtual void null() = 0;
  virtual void boolean(bool value) = 0;
  virtual void integer(int64_t value) = 0;
  virtual void real(double value) = 0;
  virtual void text(std::string_view value) = 0;
  virtual void begin_list() = 0;
  virtual void end_list() = 0;
  virtual void begin_record() = 0;
  virtual void key(std::string_view name) = 0;
  virtual void end_record() = 0;
};

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

template <class T>
concept TreeList = is_vector<T> && AnyTree<typename T::value_type>;

template <class T>
void write_value(FieldWriter& out, const T& value) {
  if constexpr (requires { write_field(out, value); }) {
    write_field(out, value);
  } else if constexpr (std::same_as<T, bool>) {
    out.boolean(value);
  } else if constexpr (std::integral<T>) {
    out.integer(static_cast<int64_t>(value));
  } else if constexpr (std::floating_point<T>) {
    out.real(value);
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    out.text(value);
  } else if constexpr (is_vector<T>) {
    out.begin_list();
    for (const typename T::value_type& element : value) write_value(out, element);
    out.end_list();
  } else if constexpr (requires { value.has_value(); }) {
    value.has_value() ? write_value(out, *value) : out.null();
  } else {
    out.text(to_string(value));
  }
}

// Equality for fields. A rewrite that turns 0.0 into -0.0 has changed the tree, and one that leaves
// a NaN alone has not, so floating-point numbers compare by their bits.
template <class T>
bool identical(const T& a, const T& b) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<uint64_t>(double{a}) == std::bit_cast<uint64_t>(double{b});
  } else {
    return a == b;
  }
}

// All that the core knows of a field's C++ type. Traversal, equality, printing and JSON are
// compiled once, against this.
struct FieldType {
  enum class Shape : uint8_t { value, tree, tree_list };

  Shape shape = Shape::value;
  const char* type_name = nullptr;
  // For a value:
  size_t (*hash)(const void*) = nullptr;
  bool (*equal)(const void*, const void*) = nullptr;
  void (*write)(FieldWriter&, const void*) = nullptr;
  // For a tree or a list of them:
  std::span<const Tree> (*trees)(const void*) = nullptr;
};

template <class T>
FieldType describe_field_type() {
  FieldType type{.type_name = typeid(T).name()};
  if constexpr (AnyTree<T>) {
    type.shape = FieldType::Shape::tree;
    type.trees = [](const void* field) {
      return std::span<const Tree>(static_cast<const Tree*>(static_cast<const T*>(field)), 1);
    };
  } else if constexpr (TreeList<T>) {
    static_assert(sizeof(typename T::value_type) == sizeof(Tree));
    type.shape = FieldType::Shape::tree_list;
    type.trees = [](const void* field) {
      const T& list = *static_cast<const T*>(field);
      return std::span<const Tree>(static_cast<const Tree*>(list.data()), list.size());
    };
  } else {
    type.hash = [](const void* field) { return absl::HashOf(*static_cast<const T*>(field)); };
    type.equal = [](const void* a, const void* b) {
      return identical(*static_cast<const T*>(a), *static_cast<const T*>(b));
    };
    type.write = [](FieldWriter& out, const void* field) {
      write_value(out, *static_cast<const T*>(field));
    };
  }
  return type;
}

template <class T>
const FieldType& field_type() {
  static const FieldType type = describe_field_type<T>();
  return type;
}

}  // namespace graft

// An enum class that prints by name: GRAFT_ENUM(Side, left, right);
#define GRAFT_ENUM(Name, ...)                                                       \
  enum class Name : uint8_t { __VA_ARGS__ };                                        \
  constexpr std::string_view to_string(Name value) {                                \
    constexpr std::string_view names[] = {GRAFT_PP_EACH(GRAFT_ENUM_NAME, , __VA_ARGS__)}; \
    return names[static_cast<size_t>(value)];                                       \
  }                                                                                 \
  static_assert(true)
#define GRAFT_ENUM_NAME(unused, index, name) #name,
