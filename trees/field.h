#pragma once

// What may be a field of a node: a tree, a vector of trees, or a value.
//
// A value is a bool, number, string or GRAFT_ENUM; an optional, vector or shared_ptr of values; or
// any default-constructible type with `==`, AbslHashValue, and either `to_string(const T&)` or
// `write_field(FieldWriter&, const T&)`. With `read_field(FieldReader&, T&)` as well, it can be
// loaded from JSON. A shared_ptr compares by address.

#include <absl/functional/function_ref.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "graft/trees/tree.h"

namespace graft {

class Context;

// Marks a field whose child may be absent: `(Maybe<Expr>, filter)`. A loaded tree must have all the
// others.
template <class T>
using Maybe = T;

// Receives a value piece by piece. Text and JSON are both written through it.
class FieldWriter {
 public:
  virtual ~FieldWriter() = default;
  // Text takes a type's to_string() over its write_field().
  virtual bool is_text() const = 0;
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

// Gives back one value that a FieldWriter took. Asking for another sort than is there throws.
class FieldReader {
 public:
  using Read = absl::FunctionRef<void(FieldReader&)>;

  virtual bool is_null() const = 0;
  virtual bool has(std::string_view key) const = 0;
  virtual bool boolean() const = 0;
  virtual int64_t integer() const = 0;
  virtual double real() const = 0;
  virtual std::string text() const = 0;
  virtual void each_element(Read read) const = 0;
  virtual void member(std::string_view key, Read read) const = 0;
  template <class T>
  T get(std::string_view key) const;

  // Where a name finds what it stands for.
  virtual Context& context() const = 0;
  // Throws an error that says where the value is.
  [[noreturn]] virtual void fail(std::string_view problem) const = 0;

 protected:
  ~FieldReader() = default;
};

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
inline constexpr bool is_shared = false;
template <class T>
inline constexpr bool is_shared<std::shared_ptr<T>> = true;

template <class T>
concept TreeList = is_vector<T> && AnyTree<typename T::value_type>;

namespace detail {

template <class T>
inline constexpr bool hides_tree = AnyTree<T>;
template <class T>
inline constexpr bool hides_tree<std::vector<T>> = hides_tree<T>;
template <class T>
inline constexpr bool hides_tree<std::optional<T>> = hides_tree<T>;

// Whether T has what the top of this file asks of a field.
template <class T>
inline constexpr bool is_storable =
    AnyTree<T> || is_shared<T> || std::is_arithmetic_v<T> ||
    (std::is_default_constructible_v<T> && std::is_default_constructible_v<absl::Hash<T>> &&
     requires(const T& value) { value == value; } &&
     (std::convertible_to<T, std::string_view> || requires(const T& value) { to_string(value); } ||
      requires(FieldWriter& out, const T& value) { write_field(out, value); }));
template <class T>
inline constexpr bool is_storable<std::vector<T>> = is_storable<T>;
template <class T>
inline constexpr bool is_storable<std::optional<T>> = is_storable<T>;

// The word at `index` in "a, b, c".
constexpr std::string_view listed_name(std::string_view names, size_t index) {
  for (; index > 0; --index) names.remove_prefix(names.find(',') + 1);
  names.remove_prefix(names.find_first_not_of(' '));
  return names.substr(0, names.find_first_of(" ,"));
}

// The index in "a, b, c" of the word that is read.
size_t read_enumerator(const FieldReader& in, std::string_view names);

template <class T>
concept SharesReadable =
    is_shared<T> &&
    requires(FieldReader& in, std::remove_const_t<typename T::element_type>& value) {
      read_field(in, value);
    };

}  // namespace detail

template <class T>
void write_value(FieldWriter& out, const T& value) {
  if constexpr (requires { write_field(out, value); }) {
    if constexpr (requires { to_string(value); }) {
      if (out.is_text()) return out.text(to_string(value));
    }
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
  } else if constexpr (is_optional<T>) {
    value ? write_value(out, *value) : out.null();
  } else if constexpr (requires {
                         requires !requires { to_string(value); };
                         *value;
                       }) {
    value ? write_value(out, *value) : out.null();
  } else {
    out.text(to_string(value));
  }
}

template <class T>
void read_value(FieldReader& in, T& value) {
  if constexpr (requires { read_field(in, value); }) {
    read_field(in, value);
  } else if constexpr (std::same_as<T, bool>) {
    value = in.boolean();
  } else if constexpr (std::integral<T>) {
    value = static_cast<T>(in.integer());
    if (static_cast<int64_t>(value) != in.integer()) in.fail("the number is out of range");
  } else if constexpr (std::floating_point<T>) {
    value = static_cast<T>(in.real());
  } else if constexpr (std::same_as<T, std::string>) {
    value = in.text();
  } else if constexpr (requires { enumerators(value); }) {
    value = static_cast<T>(detail::read_enumerator(in, enumerators(value)));
  } else if constexpr (is_vector<T>) {
    in.each_element([&](FieldReader& element) {
      typename T::value_type next{};
      read_value(element, next);
      value.push_back(std::move(next));
    });
  } else if constexpr (is_optional<T>) {
    if (!in.is_null()) read_value(in, value.emplace());
  } else if (is_shared<T> && in.is_null()) {
    return;
  } else if constexpr (detail::SharesReadable<T>) {
    auto shared = std::make_shared<std::remove_const_t<typename T::element_type>>();
    read_value(in, *shared);
    value = std::move(shared);
  } else {
    in.fail("its C++ type has no read_field()");
  }
}

template <class T>
T FieldReader::get(std::string_view key) const {
  T value{};
  member(key, [&](FieldReader& in) { read_value(in, value); });
  return value;
}

// Equality for fields. A rewrite that turns 0.0 into -0.0 has changed the tree, and one that leaves
// a NaN alone has not, so floating-point numbers compare by their bits.
template <class T>
bool identical(const T& a, const T& b) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<uint64_t>(double{a}) == std::bit_cast<uint64_t>(double{b});
  } else if constexpr (is_optional<T>) {
    return a && b ? identical(*a, *b) : !a && !b;
  } else if constexpr (is_vector<T>) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), identical<typename T::value_type>);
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
  void (*read)(FieldReader&, void*) = nullptr;
  // For a tree or a list of them:
  std::span<const Tree> (*trees)(const void*) = nullptr;
  bool (*accepts)(const Tree&) = nullptr;
  void (*add)(void*, const Tree&) = nullptr;  // sets a tree, or appends to a list
};

template <class T>
FieldType describe_field_type() {
  FieldType type{.type_name = typeid(T).name()};
  if constexpr (AnyTree<T>) {
    type.shape = FieldType::Shape::tree;
    type.accepts = T::holds;
    type.add = [](void* field, const Tree& tree) { *static_cast<T*>(field) = T(tree); };
    type.trees = [](const void* field) {
      return std::span<const Tree>(static_cast<const Tree*>(static_cast<const T*>(field)), 1);
    };
  } else if constexpr (TreeList<T>) {
    static_assert(sizeof(typename T::value_type) == sizeof(Tree));
    type.shape = FieldType::Shape::tree_list;
    type.accepts = T::value_type::holds;
    type.add = [](void* field, const Tree& tree) { static_cast<T*>(field)->emplace_back(tree); };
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
    type.read = [](FieldReader& in, void* field) { read_value(in, *static_cast<T*>(field)); };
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
#define GRAFT_ENUM(Name, ...)                                                            \
  enum class Name : uint8_t { __VA_ARGS__ };                                             \
  [[maybe_unused]] constexpr std::string_view to_string(Name value) {                    \
    return ::graft::detail::listed_name(#__VA_ARGS__, static_cast<size_t>(value));       \
  }                                                                                      \
  [[maybe_unused]] constexpr std::string_view enumerators(Name) { return #__VA_ARGS__; } \
  static_assert(true)
