#pragma once

// Optionals, sequences and maps.

#include <optional>
#include <ranges>

#include "graft/session/native/native.h"

namespace graft {
namespace native {

template <class T>
concept Growing = std::ranges::sized_range<T> && !HasUserType<T> &&
                  requires(T& all, typename T::value_type one) { all.insert(all.end(), one); };
template <class T>
concept Mapping =
    Growing<T> && NativeType<typename T::key_type> && NativeType<typename T::mapped_type> &&
    !is_nullable<typename T::key_type> && requires(T& all, T::key_type key) { all.at(key); };
template <class T>
concept Sequence =
    Growing<T> && !requires { typename T::mapped_type; } && NativeType<typename T::value_type>;

// The column of `part(element)` for the elements of all the containers.
template <class Part>
Column write_elements(DataType type, size_t size, auto get, auto part) {
  // A vector<bool> has no element to point at, and a number is as small as a pointer.
  std::vector<std::conditional_t<std::is_arithmetic_v<Part>, Part, const Part*>> parts;
  for (size_t i = 0; i < size; ++i) {
    for (const auto& element : get(i)) {
      if constexpr (std::is_arithmetic_v<Part>) {
        parts.push_back(part(element));
      } else {
        parts.push_back(&part(element));
      }
    }
  }
  if constexpr (std::is_arithmetic_v<Part>) {
    return Native<Part>::write(type, parts.size(), [&](size_t i) -> Part { return parts[i]; });
  } else {
    return Native<Part>::write(type, parts.size(), [&](size_t i) -> auto& { return *parts[i]; });
  }
}

template <class T>
T read_elements(ListRange range, auto element) {
  T all;
  if constexpr (requires { all.reserve(0); }) all.reserve(range.size);
  for (size_t i = 0; i < range.size; ++i) all.insert(all.end(), element(range.offset + i));
  return all;
}

}  // namespace native

template <NativeType T>
struct Native<std::optional<T>> {
  static constexpr bool nullable = true;
  static constexpr bool borrows = graft::borrows<T>;
  static DataType type() { return sql_type<T>(); }

  static Column write(DataType type, size_t size, auto get) {
    std::vector<uint32_t> present;
    present.reserve(size);
    for (uint32_t i = 0; i < size; ++i) {
      if (get(i)) present.push_back(i);
    }
    const auto value = [&](size_t i) -> auto& { return *get(present[i]); };
    return native::with_nulls(Native<T>::write(type, present.size(), value), present, size);
  }

  struct Reader {
    explicit Reader(const Column& column) : nulls(column->nulls), value(column) {}
    std::optional<T> operator()(size_t row) const {
      if (nulls && nulls[row]) return std::nullopt;
      return value(row);
    }
    const uint8_t* nulls;
    typename Native<T>::Reader value;
  };
};

// A vector, a deque, a list or a set.
template <native::Sequence T>
struct Native<T> {
  using Element = typename T::value_type;
  static constexpr bool borrows = graft::borrows<Element>;
  static DataType type() { return DataType::array(sql_type<Element>()); }

  static Column write(DataType type, size_t size, auto get) {
    auto column = native::new_lists(type, size, [&](size_t i) { return get(i).size(); });
    column->children = {native::write_elements<Element>(
        type.element(), size, get, [](const Element& one) -> auto& { return one; })};
    return column;
  }

  struct Reader {
    explicit Reader(const Column& column)
        : ranges(column->slots<ListRange>()), element(column->children[0]) {}
    T operator()(size_t row) const {
      return native::read_elements<T>(ranges[row], [&](size_t i) { return element(i); });
    }
    const ListRange* ranges;
    ColumnReader<Element> element;
  };
};

template <native::Mapping T>
struct Native<T> {
  using Key = typename T::key_type;
  using Mapped = typename T::mapped_type;
  static constexpr bool borrows = graft::borrows<Key> || graft::borrows<Mapped>;
  static DataType type() { return DataType::map(sql_type<Key>(), sql_type<Mapped>()); }

  static Column write(DataType type, size_t size, auto get) {
    const Column keys = native::write_elements<Key>(
        type.key(), size, get, [](const auto& entry) -> auto& { return entry.first; });
    const Column values = native::write_elements<Mapped>(
        type.value(), size, get, [](const auto& entry) -> auto& { return entry.second; });
    auto entries = new_column(type.element(), keys->size);
    entries->children = {keys, values};
    auto column = native::new_lists(type, size, [&](size_t i) { return get(i).size(); });
    column->children = {std::move(entries)};
    return column;
  }

  struct Reader {
    explicit Reader(const Column& column)
        : ranges(column->slots<ListRange>()),
          key(column->children[0]->children[0]),
          value(column->children[0]->children[1]) {}
    T operator()(size_t row) const {
      return native::read_elements<T>(
          ranges[row], [&](size_t i) { return typename T::value_type(key(i), value(i)); });
    }
    const ListRange* ranges;
    ColumnReader<Key> key;
    ColumnReader<Mapped> value;
  };
};

}  // namespace graft
